//! The question, as the owner reads it.

use tapline_base::{Choice, ChoiceStyle, Lang, Notice, Part, Words, words};
use tapline_steps::{Approval, Risk};

pub(crate) const NOTICE_TAG: &str = "approval";

#[derive(Clone, Copy)]
pub(crate) struct ApprovalPrompt<'a> {
    pub approval: &'a Approval,
    pub code: &'a str,
    pub lang: Lang,
}

impl ApprovalPrompt<'_> {
    pub fn with_code(&self) -> Vec<Part> {
        let code = self.code;
        let mut how = words!(
            "Allow it once with /approve {code}, or /deny. After 5 minutes the answer is no.",
            "回复 /approve {code} 允许一次，或 /deny 拒绝。5 分钟未回复即视为拒绝。"
        );
        if self.approval.concern().recipient.is_some() {
            how = how.then(&words!(
                "/always {code} allows every message to this recipient.",
                "回复 /always {code} 则始终允许发给此人。"
            ));
        } else if self.approval.unjudged.is_some() {
            how = how.then(&words!(
                "/always {code} says that this control is harmless for good.",
                "回复 /always {code} 则认定此控件始终无害。"
            ));
        }
        self.closing_with([Part::Text(self.said(&how)), Part::Choices(self.choices())])
    }

    /// For those who may know of the question but not approve it.
    pub fn without_code(&self) -> Vec<Part> {
        let how = if self.approval.on_phone_only {
            words!(
                "This can be allowed only on the phone itself. /deny refuses it.",
                "这一步只能在手机上批准。回复 /deny 可以拒绝。"
            )
        } else {
            words!("The owner has been asked.", "已询问主人。")
        };
        self.closing_with([Part::Text(self.said(&how))])
    }

    /// Words say all of a message or a deletion, but not of a purchase or of a control that nothing could judge.
    pub fn needs_picture(&self) -> bool {
        matches!(self.approval.concern().risk, Risk::Pay | Risk::Unsure | Risk::Flagged)
    }

    /// For the phone's notifications.
    pub fn notice(&self) -> Notice {
        let (title, text) = self.title_and_text();
        Notice {
            tag: NOTICE_TAG.into(),
            title,
            text,
            loud: true,
            page: "/#chat".into(),
            choices: self.choices(),
        }
    }

    fn title_and_text(&self) -> (String, String) {
        let concern = self.approval.concern();
        let page = &self.approval.page;
        let mut summary = concern.summary.clone();
        if !page.is_empty() {
            summary = words!("{summary}\nPage: {page}", "{summary}\n页面：{page}"; summary);
        }
        (self.said(&words!("May I?", "可以吗？").then(&self.approval.reason())), self.said(&summary))
    }

    fn choices(&self) -> Vec<Choice> {
        let choice =
            |label: Words, command: &str| Choice::new(self.said(&label), format!("/{command} {}", self.code));
        let mut choices = vec![
            choice(words!("Allow once", "允许一次"), "approve").with_style(ChoiceStyle::Allow),
            choice(words!("Deny", "拒绝"), "deny").with_style(ChoiceStyle::Deny),
        ];
        if self.approval.on_phone_only {
            return choices;
        }
        if self.approval.concern().recipient.is_some() {
            choices.push(choice(words!("Always for them", "发给此人不再询问"), "always"));
        } else if self.approval.unjudged.is_some() {
            choices.push(choice(words!("Harmless for good", "此控件始终无害"), "always"));
        }
        choices
    }

    fn closing_with(&self, closing: impl IntoIterator<Item = Part>) -> Vec<Part> {
        let (title, text) = self.title_and_text();
        let picture = self.approval.picture.clone().map(Part::Image);
        picture.into_iter().chain([Part::Text(title), Part::Untrusted(text)]).chain(closing).collect()
    }

    fn said(&self, words: &Words) -> String {
        words.get(self.lang).to_owned()
    }
}
