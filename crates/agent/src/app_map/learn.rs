//! Reads an app's pages off a task's steps. It keeps the app's own labels, and nothing of what the
//! owner has in it.

use super::Page;
use crate::{
    screen_parts::{is_menu, title_of},
    trace::TracedStep,
    wording::{keywords, stems},
};
use std::collections::BTreeSet;
use tapline_screen::{Element, Screen};

const LABEL_CHARS: usize = 30;
const MAX_CONTROLS: usize = 12;
const DEEPEST: usize = 6;
const ANY_ROW: &str = "(a row)";

struct Visited {
    package: String,
    title: Option<String>,
    page: Page,
}

/// Each with its package.
pub fn pages(steps: &[TracedStep]) -> Vec<(String, Page)> {
    let mut visited: Vec<Visited> = Vec::new();
    // The words of what was typed, and of the rows that were opened.
    let mut personal = BTreeSet::new();
    for traced in steps {
        let from = visited.iter().position(|page| page.is(&traced.before));
        let own_label =
            traced.element.as_ref().and_then(|element| used_label(&traced.before, element, &personal));
        if own_label.is_none() && !traced.opens_app() {
            personal.extend(stems(traced.label()));
        }
        if traced.step.tool != "tap" {
            let entered = ["text", "value", "detail"].into_iter().filter_map(|name| traced.step.text(name));
            personal.extend(entered.flat_map(|text| stems(&text)));
        }
        if let Some((from, label)) = from.zip(own_label.clone()) {
            add(&mut visited[from].page.controls, label);
        }
        let after = &traced.after;
        if after.tree().is_home() || visited.iter().any(|page| page.is(after)) {
            continue;
        }
        let way = match (traced.direct_job(), from) {
            _ if traced.opens_app() => Vec::new(),
            (Some(job), _) if job == "settings" => {
                vec![format!("direct settings {}", traced.step.text("value").unwrap_or_default())]
            }
            (Some(job), _) if traced.changed == Some(true) => vec![format!("direct {job}")],
            (_, Some(from)) if traced.element.is_some() && visited[from].package == after.package() => {
                [&visited[from].page.way[..], &[own_label.unwrap_or(ANY_ROW.into())]].concat()
            }
            _ => continue,
        };
        let page = Page { way, controls: seen_labels(after, &personal) };
        visited.push(Visited {
            package: after.package().to_owned(),
            title: title_of(after).map(str::to_owned),
            page,
        });
    }
    visited.retain(|visited| !visited.page.controls.is_empty() && visited.page.way.len() <= DEEPEST);
    visited.into_iter().map(|visited| (visited.package, visited.page)).collect()
}

/// The latest labels first. Another task may have seen another part of the page.
pub fn merged(mut page: Page, old: Option<Page>) -> Page {
    old.into_iter().flat_map(|old| old.controls).for_each(|label| add(&mut page.controls, label));
    page
}

fn add(controls: &mut Vec<String>, label: String) {
    if !controls.contains(&label) && controls.len() < MAX_CONTROLS {
        controls.push(label);
    }
}

impl Visited {
    fn is(&self, screen: &Screen) -> bool {
        self.package == screen.package() && self.title.as_deref() == title_of(screen)
    }
}

/// A menu's rows may be networks, devices or accounts, so only those that were used are kept.
fn used_label(screen: &Screen, element: &Element, personal: &BTreeSet<String>) -> Option<String> {
    (screen.is_fixed_control(element) || is_menu(screen)).then(|| label_of(element, personal)).flatten()
}

fn seen_labels(screen: &Screen, personal: &BTreeSet<String>) -> Vec<String> {
    // An app may open on a chat, whose buttons name the person in its title.
    let titles = screen.headings().into_iter().filter(|_| !is_menu(screen)).flat_map(stems);
    let personal = titles.chain(personal.iter().cloned()).collect();
    let fixed = screen
        .app_elements()
        .filter(|element| screen.is_fixed_control(element) || is_menu(screen) && element.checked.is_some());
    let mut labels = Vec::new();
    fixed.filter_map(|element| label_of(element, &personal)).for_each(|label| add(&mut labels, label));
    labels
}

fn label_of(element: &Element, personal: &BTreeSet<String>) -> Option<String> {
    let label = element.label();
    let is_plain = |c: char| c.is_alphabetic() || " &-/".contains(c);
    let is_own = (1..=LABEL_CHARS).contains(&label.chars().count())
        && label.chars().all(is_plain)
        && !keywords::is_among(label, keywords::WAYS_BACK)
        && stems(label).is_disjoint(personal);
    is_own.then(|| if element.editable { format!("{label} [field]") } else { label.to_owned() })
}
