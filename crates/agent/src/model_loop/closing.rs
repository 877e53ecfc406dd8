//! Whether a `finish` that was written before its batch ran may stand.

use super::control_tools::Finish;
use crate::wording::Phrase;
use std::{collections::HashSet, sync::Arc};
use tapline_base::Pattern;
use tapline_screen::{Element, Screen};

pub const UNSEEN: &str = "you have not seen what came of them";

static TROUBLE: Pattern = Pattern::new(
    r"(?i)\b(?:fail(?:s|ed|ure)?|error|invalid|incorrect|wrong|required|unable|cannot|can[’']t|could(?:n[’']t| not)
      |not (?:sent|saved|delivered|found)|no (?:results|matches)|try again|retry)\b|失败|错误|无法|无效|不能|必填|未发送|未找到|没有找到|重试",
);

/// What the batch's last action did.
pub struct LastAction<'a> {
    pub before: &'a Screen,
    pub after: &'a Screen,
    /// The screens of this task before `before`.
    pub earlier: &'a [Arc<Screen>],
    /// What the batch typed, which may itself speak of trouble.
    pub typed: &'a [String],
    /// The text of `if_gone` is still in the tree, but no longer in the picture.
    pub is_painted_over: bool,
    pub has_only_filled_in: bool,
}

impl LastAction<'_> {
    /// Why the model must look first, if it must.
    pub fn doubt(&self, finish: &Finish) -> Option<&'static str> {
        let checks = [
            finish.if_visible.as_deref().map(|sign| self.doubt_of_arrival(sign)),
            finish.if_gone.as_deref().map(|sign| self.doubt_of_leaving(sign)),
        ];
        if checks.iter().all(Option::is_none) {
            return Some(UNSEEN);
        }
        checks
            .into_iter()
            .flatten()
            .flatten()
            .next()
            .or_else(|| self.tells_of_trouble().then_some("a new text may tell of a failure"))
    }

    fn doubt_of_arrival(&self, sign: &str) -> Option<&'static str> {
        let Self { before, after, .. } = self;
        let is_new =
            !shows(before, sign) || after.labels_showing(sign).len() > before.labels_showing(sign).len();
        match shows(after, sign) {
            false => Some("if_visible is not on the screen"),
            true if self.has_only_filled_in => Some("the last action only filled something in"),
            // A search box keeps its text beside the results.
            true if is_in_field(after, sign)
                && (shows(before, sign) || after.labels_showing(sign).is_empty()) =>
            {
                Some("if_visible is still in its field, so nothing shows that it was saved or sent")
            }
            true if !is_new => Some("if_visible was there before the last action too, so it proves nothing"),
            true => None,
        }
    }

    /// A button also goes when a question or a further form takes its place.
    fn doubt_of_leaving(&self, sign: &str) -> Option<&'static str> {
        let Self { before, after, earlier, .. } = self;
        let is_page_seen = |seen: &Arc<Screen>| {
            seen.package() == after.package()
                && !after.headings().is_empty()
                && seen.headings() == after.headings()
        };
        let is_back = before.headings() != after.headings() && earlier.iter().any(is_page_seen);
        let asks_more = self.new_elements().any(|element| element.clickable || element.editable);
        match (before.shows(sign), after.shows(sign) && !self.is_painted_over) {
            (false, _) => Some("if_gone was not there before the last action, so it proves nothing"),
            (_, true) => Some("if_gone is still on the screen"),
            _ if after.package() != before.package() || asks_more && !is_back => {
                Some("a screen came up that you have not seen")
            }
            _ => None,
        }
    }

    fn tells_of_trouble(&self) -> bool {
        let is_old = |text: &str| {
            self.earlier
                .iter()
                .flat_map(|seen| seen.elements())
                .any(|old| old.texts.iter().any(|own| own == text))
        };
        let mut texts = self.new_elements().flat_map(|element| &element.texts);
        texts.any(|text| TROUBLE.is_match(text) && !self.typed.contains(text) && !is_old(text))
    }

    fn new_elements(&self) -> impl Iterator<Item = &Element> {
        let old: HashSet<_> = self.before.elements().iter().map(|element| &element.texts).collect();
        let in_app = self.after.elements().iter().filter(|element| element.package == self.after.package());
        in_app.filter(move |element| !element.texts.is_empty() && !old.contains(&element.texts))
    }
}

/// A time counts however the app writes it.
pub fn shows(screen: &Screen, sign: &str) -> bool {
    let has_time = |element: &Element| Phrase::new(&element.texts.join(" ")).has(sign);
    screen.shows(sign) || tapline_times::time_of_day(sign).is_some() && screen.elements().iter().any(has_time)
}

fn is_in_field(screen: &Screen, sign: &str) -> bool {
    screen
        .elements()
        .iter()
        .filter_map(|field| field.value.as_deref())
        .any(|value| Phrase::new(value).has(sign))
}
