//! Tells what an action changed from what changes by itself, such as a countdown.

use crate::screen_parts::title_of;
use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    time::Duration,
};
use tapline_base::Pattern;
use tapline_screen::{Element, Screen};
use tapline_steps::Lease;

/// A little longer than a second, at which most things tick.
const WATCH_FOR: Duration = Duration::from_millis(1100);

static LIKE_A_CLOCK: Pattern = Pattern::new(r"(?i)[0-9]:[0-9]{2}|[0-9] ?(?:s\b|sec|秒)|\([0-9]{1,3}\)");

/// Names an element while its text changes. Its width may change too, so that is left out.
#[derive(Clone, PartialEq, Eq, Hash)]
struct ElementKey {
    package: String,
    id: String,
    class: String,
    top: i32,
    /// Among the elements for which all else is the same.
    index: usize,
}

#[derive(Default)]
pub struct SelfChanging {
    /// For each text that was watched, whether it changed with no action.
    watched: HashMap<ElementKey, bool>,
    texts_changed_before: bool,
}

impl SelfChanging {
    /// Whether all that differs between the screens before and after an action changes by itself.
    /// Finding that out takes a second or two, so it is done once for each text, and only for what
    /// looks like a clock or when it is not the first such change.
    pub async fn explains(&mut self, before: &Screen, after: &Screen, lease: &mut Lease) -> bool {
        let changed = changed_texts(before, after);
        if changed.is_empty() {
            return false;
        }
        let unknown: Vec<_> = changed.iter().filter(|(key, _)| !self.watched.contains_key(key)).collect();
        let is_suspect = |(_, element): &&(ElementKey, &Element)| {
            self.texts_changed_before || LIKE_A_CLOCK.is_match(&element.line)
        };
        if unknown.iter().any(is_suspect) {
            let ticking = watch(after, lease).await;
            self.watched.extend(unknown.into_iter().map(|(key, _)| (key.clone(), ticking.contains(key))));
        }
        self.texts_changed_before = true;
        changed.iter().all(|(key, _)| self.watched.get(key) == Some(&true))
    }

    /// Equal for screens that differ only in what changes by itself, or looks as if it did.
    pub fn steady_hash(&self, screen: &Screen) -> u64 {
        let mut hasher = DefaultHasher::new();
        layout_hash(screen).hash(&mut hasher);
        for (key, element) in keyed_elements(screen) {
            match self.watched.get(&key) {
                Some(true) => {}
                None if LIKE_A_CLOCK.is_match(&element.line) => {
                    element.line.replace(|c: char| c.is_ascii_digit(), "").hash(&mut hasher);
                }
                _ => element.line.hash(&mut hasher),
            }
        }
        hasher.finish()
    }
}

/// Equal for screens that differ only in their labels.
pub fn layout_hash(screen: &Screen) -> u64 {
    let mut hasher = DefaultHasher::new();
    for (key, element) in keyed_elements(screen) {
        (key, &element.value, element.checked, element.selected, element.disabled, element.focused)
            .hash(&mut hasher);
    }
    hasher.finish()
}

/// The texts that change twice with no action. Once could be the action's late effect.
async fn watch(screen: &Screen, lease: &mut Lease) -> Vec<ElementKey> {
    lease.clock().sleep(WATCH_FOR).await;
    let Some(second) = lease.screen_if_unlocked().await else { return Vec::new() };
    let once = changed_texts(screen, &second);
    if once.is_empty() {
        return Vec::new();
    }
    lease.clock().sleep(WATCH_FOR).await;
    let Some(third) = lease.screen_if_unlocked().await else { return Vec::new() };
    let twice = changed_texts(&second, &third).into_iter().map(|(key, _)| key);
    twice.filter(|key| once.iter().any(|(earlier, _)| earlier == key)).collect()
}

/// Empty if more than labels differ, or if a new title says that it is another page.
fn changed_texts<'a>(before: &Screen, after: &'a Screen) -> Vec<(ElementKey, &'a Element)> {
    let title = |screen: &Screen| title_of(screen).map(|title| title.replace(char::is_numeric, ""));
    if layout_hash(before) != layout_hash(after) || title(before) != title(after) {
        return Vec::new();
    }
    let pairs = keyed_elements(before).into_iter().zip(keyed_elements(after));
    pairs.filter(|((_, was), (_, is))| was.line != is.line).map(|(_, now)| now).collect()
}

fn keyed_elements(screen: &Screen) -> Vec<(ElementKey, &Element)> {
    let mut counts = HashMap::new();
    let mut keyed = Vec::new();
    for element in screen.app_elements() {
        let Element { package, id, class, bounds, .. } = element;
        let index = *counts.entry((id, class, bounds.top)).and_modify(|count| *count += 1).or_insert(0);
        let key = ElementKey {
            package: package.clone(),
            id: id.clone(),
            class: class.clone(),
            top: bounds.top,
            index,
        };
        keyed.push((key, element));
    }
    keyed
}
