//! From all that a task did to the way that led there. Only what provably just moved between
//! pages counts as a dead end: "Add to cart", then Back, also ends where it began.

use super::{Unfit, cues, trail::Print, wording::Phrase};
use crate::script::{Dismissal, LOOKING, Mark, Page, is_at};
use std::sync::Arc;
use tapline_screen::{Rect, Screen};

pub struct Stride {
    pub print: Print,
    /// The screen before any scrolling.
    pub page: Arc<Screen>,
    pub scrolled: bool,
}

#[derive(Default)]
pub struct Way {
    pub strides: Vec<Stride>,
    pub dismissals: Vec<Dismissal>,
}

pub fn prune(prints: &[Print], request: &Phrase) -> Result<Way, Unfit> {
    let prints: Vec<_> = prints.iter().filter(|print| !only_looks(print)).collect();
    let (mut way, mut unscrolled) = (Way::default(), None);
    for (index, &print) in prints.iter().enumerate() {
        let next = prints.get(index + 1);
        if scrolls(print) {
            unscrolled =
                unscrolled.or(print.changed.filter(|changed| *changed).map(|_| print.before.clone()));
            continue;
        }
        if next.is_some_and(|next| missed(print, next)) {
            continue;
        }
        if let Some(dismissal) = dismissal(print, request).filter(|_| next.is_some()) {
            way.dismissals.extend((!way.dismissals.contains(&dismissal)).then_some(dismissal));
            // The step before it led to what lay under the pop-up.
            if let Some(last) = way.strides.last_mut() {
                last.print.after = print.after.clone();
            }
            continue;
        }
        let page = unscrolled.take();
        if way.undoes(print) {
            continue;
        }
        // What was in reach before needed no scrolling, so that turned a wheel or moved a slider.
        let mark = Mark { label: Some(print.label().into()), ..Mark::default() };
        let was_in_reach = |page: &Arc<Screen>| {
            print
                .element
                .as_ref()
                .is_none_or(|element| !print.before.is_row(element) && mark.find(page).is_ok())
        };
        if page.as_ref().is_some_and(was_in_reach) {
            return Err(Unfit::ByPosition);
        }
        let (scrolled, page) = (page.is_some(), page.unwrap_or_else(|| print.before.clone()));
        way.strides.push(Stride { print: print.clone(), page, scrolled });
    }
    if unscrolled.is_some() {
        return Err(Unfit::ByPosition);
    }
    Ok(way)
}

impl Way {
    /// Takes off the strides that this step shows to be dead ends. True if it is one itself.
    fn undoes(&mut self, print: &Print) -> bool {
        if print.is_key("home") || print.step.tool == "open_app" {
            // Whether the same app is opened again, and where it then stands, is not known yet.
            let kept =
                self.strides.iter().rposition(|stride| !only_moves(&stride.print)).map_or(0, |at| at + 1);
            let in_vain = self.strides[kept..].iter().position(|stride| stride.print.opens_app());
            self.strides.truncate(in_vain.map_or(self.strides.len(), |at| kept + at));
            return print.is_key("home") && self.strides.is_empty();
        }
        let goes_back = print.is_key("back")
            || print.step.tool == "tap" && cues::is_among(print.label(), cues::WAYS_BACK);
        let Some(last) = self.strides.last_mut().filter(|_| goes_back) else { return false };
        if only_moves(&last.print) && last.print.before.text() == print.after.text() && !last.scrolled {
            self.strides.pop();
            return true;
        }
        // The runner finds its own way back to an app's first page.
        let rewinds = print.is_key("back") && last.print.opens_app();
        if rewinds && print.after.package() == last.print.after.package() {
            last.print.after = print.after.clone();
            return true;
        }
        false
    }
}

/// It opened an app, or the page that its label names.
pub fn only_moves(print: &Print) -> bool {
    let page = Page { app: None, heading: Some(print.label().into()) };
    let opens_page = print.step.tool == "tap" && is_at(&print.after, &page) && !is_at(&print.before, &page);
    print.opens_app() || opens_page
}

fn only_looks(print: &Print) -> bool {
    let tool = &*print.step.tool;
    LOOKING.contains(&tool) || tool == "take_screenshot" && !print.step.is_set("to_owner")
}

fn scrolls(print: &Print) -> bool {
    let number = |name: &str| print.step.text(name)?.parse::<i64>().ok();
    let span = |from, to| Some(number(from)?.abs_diff(number(to)?));
    match &*print.step.tool {
        "scroll_to_find" => {
            print.step.args.get("direction").is_none_or(|way| way != "left" && way != "right")
        }
        "swipe" => span("y", "to_y") > span("x", "to_x") && !print.step.is_set("drag"),
        _ => false,
    }
}

/// A tap that was lost and made again, or that fell on a title.
fn missed(print: &Print, next: &Print) -> bool {
    let Some(element) = print.element.as_ref().filter(|_| print.step.tool == "tap") else { return false };
    let again = print.changed == Some(false) && next.element == print.element && next.changed == Some(true);
    let labels =
        |screen: &Screen| screen.elements().iter().map(|e| (e.texts.clone(), e.checked)).collect::<Vec<_>>();
    let on_title = !element.clickable && print.before.headings().first() == Some(&element.label());
    again || on_title && labels(&print.before) == labels(&print.after)
}

fn dismissal(print: &Print, request: &Phrase) -> Option<Dismissal> {
    let label = print.label();
    let plain = cues::without_countdown(label);
    let gone = print.after.elements().iter().all(|element| cues::without_countdown(element.label()) != plain);
    let is_choice = print.element.as_ref()?.checked.is_some();
    if print.step.tool != "tap" || !gone || is_choice || print.step.is_flagged() || request.has(&plain) {
        return None;
    }
    if cues::skips_an_advert(label) {
        return Some(Dismissal { label: plain, heading: None });
    }
    // Only a window of its own is surely a pop-up: within a page, "Close" may close a ticket.
    let tree = print.before.tree();
    let floats =
        tree.foreground().is_some_and(|window| window.bounds.area() < Rect::from(tree.size).area() * 9 / 10);
    let is_vague = cues::is_among(label, "close 关闭");
    let heading = print.before.headings().first().map(|heading| (*heading).to_owned());
    let fits = cues::closes_a_pop_up(label) && (!is_vague || floats && heading.is_some());
    fits.then(|| Dismissal { label: label.into(), heading })
}
