//! A step that only a person may do: the plain question, and what can be answered.

use crate::plain_words::{self, means_give_up};
use tapline_base::{Choice, Lang, Part, Pattern, Words, redact, words};
use tapline_steps::Executor;

/// How the owner gave the phone back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HandBack {
    Continue,
    /// Continue, with these words for the model.
    Tell(String),
    GiveUp,
    Unanswered,
}

impl HandBack {
    /// `None` for any other words. They may hold a password, and must go no further.
    pub fn read(said: &str) -> Option<Self> {
        let said = said.trim().trim_start_matches(['/', '／']);
        // Not "ok" or "yes", which may come before the password.
        if plain_words::is_one_of(said, &["continue", "go on", "done", "finished", "继续", "完成", "好了"])
        {
            return Some(Self::Continue);
        } else if means_give_up(said) {
            return Some(Self::GiveUp);
        }
        let told = plain_words::after(said, &["tell ", "告诉 ", "告诉:", "转告 ", "转告:"])?;
        (!told.is_empty()).then(|| Self::Tell(redact(told)))
    }

    /// For someone who has said other words.
    pub fn reminder() -> Words {
        words!(
            "I kept nothing of that. Say “continue” when it is done, “cancel” to give up, or “tell” and your words for the model.",
            "这条消息我没有保存。完成后回复“继续”，放弃请回复“取消”，要对模型说话请回复“告诉 内容”。"
        )
    }

    /// For someone who cannot drive from where they are asked.
    pub async fn question(executor: &Executor, why: &Words, lang: Lang) -> Vec<Part> {
        let how = words!(
            "Please do this on the phone, or on its picture in the console, then say “continue”.",
            "请在手机上或控制台的手机画面中完成这一步，然后回复“继续”。"
        );
        question_to_continue(executor, why, &how, lang).await
    }
}

/// A model that asks for one would be sent it, so such a question is made a hand-over.
pub(crate) fn asks_for_a_secret(question: &str) -> bool {
    static SECRET: Pattern = Pattern::new(r"(?i:\bpass(?:word|code|phrase))|\b(?:PIN|CV[VC])\b|密码|口令");
    SECRET.is_match(question)
}

pub(crate) async fn question_to_continue(
    executor: &Executor,
    why: &Words,
    how: &Words,
    lang: Lang,
) -> Vec<Part> {
    let mut parts: Vec<_> = executor.screenshot().await.map(Part::Image).into_iter().collect();
    let button = words!("Continue", "继续").get(lang).to_owned();
    parts.extend([
        Part::Untrusted(why.get(lang).to_owned()),
        Part::Text(how.get(lang).to_owned()),
        Part::Choices(vec![Choice::new(&button, button.to_lowercase())]),
    ]);
    parts
}
