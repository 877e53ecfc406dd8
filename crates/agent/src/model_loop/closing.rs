//! Whether a `finish` that was written before its batch ran may stand.

use super::{
    batch::{Batch, ToldToModel},
    control_tools::Finish,
};
use crate::{session::Session, step_kinds::only_fills_in, wording::Phrase};
use std::{collections::HashSet, sync::Arc};
use tapline_base::Pattern;
use tapline_screen::{Element, Screen};

const UNSEEN: &str = "you have not seen what came of them";

static TROUBLE: Pattern = Pattern::new(
    r"(?i)\b(?:fail(?:s|ed|ure)?|error|invalid|incorrect|wrong|required|unable|cannot|can[’']t|could(?:n[’']t| not)
      |not (?:sent|saved|delivered|found)|no (?:results|matches)|try again|retry)\b|失败|错误|无法|无效|不能|必填|未发送|未找到|没有找到|重试",
);

impl Batch {
    /// A summary written before its actions ran stands only if the last one is seen to have worked.
    pub async fn close(&mut self, finish: Finish, session: &mut Session<'_>) -> ToldToModel {
        let doubt = if self.unseen { self.doubt(&finish, session).await } else { None };
        match doubt {
            None => {
                self.finish = Some(finish);
                Ok(String::new())
            }
            Some(why) => Err(format!(
                "Not finished: the steps ran, but {why}. Check the screen, then finish or go on."
            )),
        }
    }

    async fn doubt(&self, finish: &Finish, session: &mut Session<'_>) -> Option<&'static str> {
        if self.verified && finish.if_visible.is_none() && finish.if_gone.is_none() {
            return None;
        }
        let Some(after) = session.lease.screen_if_unlocked().await else { return Some(UNSEEN) };
        if self.verified && finish.if_visible.iter().any(|sign| shows(&after, sign)) {
            return None;
        }
        let mut left = finish.if_gone.as_ref().map(|sign| after.labels_showing(sign)).unwrap_or_default();
        // A web page's title is listed, and never drawn.
        left.retain(|element| !element.class.ends_with("WebView"));
        let is_painted_over = !left.is_empty() && session.lease.is_painted_over(&after, &left).await;
        if self.changed == Some(false) && finish.success && !is_painted_over {
            return Some("the last action changed nothing");
        }
        let Some(before) = self.before_last_action.as_deref() else { return Some(UNSEEN) };
        let traced = session.trace.steps().unwrap_or_default();
        let earlier: Vec<_> = traced.iter().map(|traced| traced.before.clone()).collect();
        let typed: Vec<_> = self.steps.iter().filter_map(|step| step.text("text")).collect();
        let has_only_filled_in = self.steps.last().is_some_and(only_fills_in);
        LastAction {
            has_only_filled_in,
            before,
            after: &after,
            earlier: &earlier,
            typed: &typed,
            is_painted_over,
        }
        .doubt(finish)
    }
}

/// What the batch's last action did.
struct LastAction<'a> {
    before: &'a Screen,
    after: &'a Screen,
    /// The screens of this task before `before`.
    earlier: &'a [Arc<Screen>],
    /// What the batch typed, which may itself speak of trouble.
    typed: &'a [String],
    /// The text of `if_gone` is still in the tree, but no longer in the picture.
    is_painted_over: bool,
    has_only_filled_in: bool,
}

impl LastAction<'_> {
    /// Why the model must look first, if it must.
    fn doubt(&self, finish: &Finish) -> Option<&'static str> {
        if finish.if_visible.is_none() && finish.if_gone.is_none() {
            return Some(UNSEEN);
        }
        let of_arrival = finish.if_visible.as_deref().and_then(|sign| self.doubt_of_arrival(sign));
        let of_leaving = finish.if_gone.as_deref().and_then(|sign| self.doubt_of_leaving(sign));
        of_arrival
            .or(of_leaving)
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
        self.after
            .app_elements()
            .filter(move |element| !element.texts.is_empty() && !old.contains(&element.texts))
    }
}

/// A time counts however the app writes it.
fn shows(screen: &Screen, sign: &str) -> bool {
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
