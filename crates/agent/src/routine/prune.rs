//! From all that a task did to the way that led there. Only what provably just moved between
//! pages counts as a dead end: "Add to cart", then Back, also ends where it began.

use crate::{
    not_learnable::NotLearnable,
    screen_parts::title_of,
    script::{Dismissal, Locator},
    step_kinds::{only_informs_the_model, swipes_vertically},
    trace::TracedStep,
    wording::{Phrase, keywords},
};
use std::sync::Arc;
use tapline_screen::{Rect, Screen};

pub struct PathStep {
    pub traced: TracedStep,
    /// The screen before any scrolling.
    pub page: Arc<Screen>,
    pub scrolled: bool,
}

#[derive(Default)]
pub struct Pruned {
    pub path: Vec<PathStep>,
    pub dismissals: Vec<Dismissal>,
}

pub fn prune(steps: &[TracedStep], request: &Phrase) -> Result<Pruned, NotLearnable> {
    let steps: Vec<_> = steps.iter().filter(|traced| !only_informs_the_model(&traced.step)).collect();
    let mut pruned = Pruned::default();
    let mut unscrolled = None;
    for (index, &traced) in steps.iter().enumerate() {
        let next = steps.get(index + 1);
        if scrolls(traced) {
            if traced.changed == Some(true) {
                unscrolled.get_or_insert_with(|| traced.before.clone());
            }
            continue;
        }
        if next.is_some_and(|next| missed(traced, next)) {
            continue;
        }
        if let Some(dismissal) = dismissal(traced, request).filter(|_| next.is_some()) {
            if !pruned.dismissals.contains(&dismissal) {
                pruned.dismissals.push(dismissal);
            }
            // The step before it led to what lay under the pop-up.
            if let Some(last) = pruned.path.last_mut() {
                last.traced.after = traced.after.clone();
            }
            continue;
        }
        let page = unscrolled.take();
        if pruned.undoes(traced) {
            continue;
        }
        // What was in reach before needed no scrolling, so that turned a wheel or moved a slider.
        let locator = Locator { label: Some(traced.label().into()), ..Locator::default() };
        let was_in_reach = |page: &Arc<Screen>| {
            traced
                .element
                .as_ref()
                .is_none_or(|element| !traced.before.is_row(element) && locator.find(page).is_ok())
        };
        if page.as_ref().is_some_and(was_in_reach) {
            return Err(NotLearnable::ByPosition);
        }
        let scrolled = page.is_some();
        let page = page.unwrap_or_else(|| traced.before.clone());
        pruned.path.push(PathStep { traced: traced.clone(), page, scrolled });
    }
    if unscrolled.is_some() {
        return Err(NotLearnable::ByPosition);
    }
    Ok(pruned)
}

impl Pruned {
    /// Takes off the steps that this step shows to be dead ends. True if it is one itself.
    fn undoes(&mut self, traced: &TracedStep) -> bool {
        let starts_app = traced.direct_job().is_some() && traced.changed.is_some();
        if traced.is_key("home") || traced.step.tool == "open_app" || starts_app {
            // Whether the same app is opened again, and where it then stands, is not known yet.
            let kept = self.path.iter().rposition(|kept| !kept.traced.only_moves()).map_or(0, |at| at + 1);
            let in_vain = self.path[kept..].iter().position(|kept| kept.traced.opens_app());
            self.path.truncate(in_vain.map_or(self.path.len(), |at| kept + at));
            return traced.is_key("home") && self.path.is_empty();
        }
        let goes_back = traced.is_key("back")
            || traced.step.tool == "tap" && keywords::is_among(traced.label(), keywords::WAYS_BACK);
        let Some(last) = self.path.last_mut().filter(|_| goes_back) else { return false };
        if last.traced.only_moves() && last.traced.before.text() == traced.after.text() && !last.scrolled {
            self.path.pop();
            return true;
        }
        // The runner finds its own way back to an app's first page.
        let rewinds = traced.is_key("back") && last.traced.opens_app();
        if rewinds && traced.after.package() == last.traced.after.package() {
            last.traced.after = traced.after.clone();
            return true;
        }
        false
    }
}

fn scrolls(traced: &TracedStep) -> bool {
    let step = &traced.step;
    let is_sideways = step.args.get("direction").is_some_and(|way| way == "left" || way == "right");
    step.tool == "scroll_to_find" && !is_sideways || swipes_vertically(step)
}

/// A tap that was lost and made again, or that fell on a title.
fn missed(traced: &TracedStep, next: &TracedStep) -> bool {
    let Some(element) = traced.element.as_ref().filter(|_| traced.step.tool == "tap") else { return false };
    let again = traced.changed == Some(false) && next.element == traced.element && next.changed == Some(true);
    let labels =
        |screen: &Screen| screen.elements().iter().map(|e| (e.texts.clone(), e.checked)).collect::<Vec<_>>();
    let on_title = !element.clickable && title_of(&traced.before) == Some(element.label());
    again || on_title && labels(&traced.before) == labels(&traced.after)
}

fn dismissal(traced: &TracedStep, request: &Phrase) -> Option<Dismissal> {
    let label = traced.label();
    let plain = keywords::without_countdown(label);
    let gone =
        traced.after.elements().iter().all(|element| keywords::without_countdown(element.label()) != plain);
    let is_choice = traced.element.as_ref()?.checked.is_some();
    if traced.step.tool != "tap" || !gone || is_choice || traced.step.is_flagged() || request.has(&plain) {
        return None;
    }
    if keywords::skips_an_advert(label) {
        return Some(Dismissal { label: plain, heading: None });
    }
    // Only a window of its own is surely a pop-up: within a page, "Close" may close a ticket.
    let tree = traced.before.tree();
    let floats =
        tree.foreground().is_some_and(|window| window.bounds.area() < Rect::from(tree.size).area() * 9 / 10);
    let is_vague = keywords::is_among(label, "close 关闭");
    let heading = title_of(&traced.before).map(str::to_owned);
    let fits = keywords::closes_a_pop_up(label) && (!is_vague || floats && heading.is_some());
    fits.then(|| Dismissal { label: label.into(), heading })
}
