//! Pixels do not say what is a field. What was typed does: the place where it turns up is one, so
//! the policy can tell that a button would send it, and an approval can quote it exactly.

use tapline_screen::{Label, Rect, Screen, TypedField};

/// The share of letters that a reading must have right to be taken for the typed text.
const LEAST_LIKENESS: f64 = 0.6;

pub struct Draft {
    pub package: String,
    typed: String,
    /// What the screen showed before, since an older message may have the same words.
    before: Vec<Label>,
    hint: String,
    /// How and where it was last read.
    seen: Option<Label>,
}

impl Draft {
    /// `None` if the text only clears the field.
    pub fn new(typed: &str, before: &Screen) -> Option<Self> {
        let retyped = before.focused_field().filter(|field| field.is_from_pixels());
        (!typed.trim().is_empty()).then(|| Self {
            package: before.tree().input_window().map(|window| window.package.clone()).unwrap_or_default(),
            typed: typed.to_owned(),
            before: before.pixel_labels(),
            hint: retyped.map(|field| field.label().to_owned()).unwrap_or_default(),
            seen: None,
        })
    }

    pub fn was_seen(&self) -> bool {
        self.seen.is_some()
    }

    /// Takes the typed text out of `labels`, if it is still in its field. What could not be read at
    /// all, such as an emoji, is put at the foot of `area` until the next action.
    pub fn take_field(&mut self, labels: &mut Vec<Label>, area: Rect) -> Option<TypedField> {
        let index = match &self.seen {
            Some(seen) => still_there(seen, labels)?,
            None => match self.first_sight(labels, area) {
                Some(index) => index,
                None => return Some(self.field(Rect { top: area.bottom - 1, ..area }, &self.typed)),
            },
        };
        let label = labels.remove(index);
        if let Some(placeholder) = self.before.iter().find(|old| old.bounds.overlaps(label.bounds)) {
            self.hint.clone_from(&placeholder.text);
        }
        self.before.clear();
        // The field may have kept what it held. One letter more is only its cursor.
        let holds_more = letters(&label.text).chars().count() > letters(&self.typed).chars().count() + 1;
        let field = self.field(label.bounds, if holds_more { &label.text } else { &self.typed });
        self.seen = Some(label);
        Some(field)
    }

    fn field(&self, bounds: Rect, text: &str) -> TypedField {
        TypedField { bounds, text: text.to_owned(), hint: self.hint.clone() }
    }

    /// Suggestions repeat a search under its box at the top, and a chat's box is below its messages.
    fn first_sight(&self, labels: &[Label], area: Rect) -> Option<usize> {
        let was_there = |label: &Label| {
            self.before.iter().any(|old| {
                old.text == label.text && is_aligned(old, label) && old.bounds.overlaps(label.bounds)
            })
        };
        let matches = |index: &usize| !was_there(&labels[*index]) && shows(&labels[*index].text, &self.typed);
        let found: Vec<usize> = (0..labels.len()).filter(matches).collect();
        let is_at_top = |index: &&usize| labels[**index].bounds.top < area.top + area.width() / 5;
        found.first().filter(is_at_top).or(found.last()).copied()
    }
}

/// A box at the foot of the window moves with the keyboard. A message that was sent moves sideways.
fn still_there(seen: &Label, labels: &[Label]) -> Option<usize> {
    labels.iter().rposition(|label| {
        let is_lowest = || labels.iter().all(|other| other.bounds.top < label.bounds.bottom);
        is_aligned(seen, label)
            && shows(&label.text, &seen.text)
            && (label.bounds.overlaps(seen.bounds) || is_lowest())
    })
}

fn is_aligned(a: &Label, b: &Label) -> bool {
    (a.bounds.left - b.bounds.left).abs() <= a.bounds.height().min(b.bounds.height()) / 2
}

/// A field shows only a part of a long text, and may show more than was typed.
fn shows(read: &str, typed: &str) -> bool {
    let (read, typed) = (letters(read), letters(typed));
    let is_part = read.chars().count() >= 4 && typed.contains(&read);
    !typed.is_empty()
        && (is_part
            || read.contains(&typed)
            || strsim::normalized_levenshtein(&read, &typed) >= LEAST_LIKENESS)
}

fn letters(text: &str) -> String {
    tapline_base::text::fold(text).chars().filter(|c| c.is_alphanumeric()).collect()
}
