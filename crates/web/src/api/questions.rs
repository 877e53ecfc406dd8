//! A program's yes-or-no question to the owner. It approves nothing, and does not hold the phone.

use super::{
    Api,
    request::{Args, HourlyLimit, Wait},
};
use crate::http::{ApiError, Reply, lang_of, new_token};
use axum::{
    Extension, Json,
    extract::Path,
    http::{HeaderMap, StatusCode},
};
use schemars::JsonSchema;
use serde::Serialize;
use std::{collections::VecDeque, sync::Arc};
use tapline_agent::{means_give_up, means_go_on};
use tapline_base::{Choice, Lang, Notice, Part, Words, text::fold, words};
use tapline_gateway::{Command, CommandCall};
use tokio::sync::watch;

pub const TEXT_CHARS: usize = 500;
const PER_HOUR: usize = 6;
const OPEN_MINUTES: u64 = 30;
const CODE_LENGTH: usize = 6;
const KEPT: usize = 50;

#[derive(Default)]
pub struct Questions {
    /// Each with the code that answers it, which only the owner gets.
    all: VecDeque<(String, watch::Sender<Question>)>,
    asked: HourlyLimit,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Question {
    id: String,
    answer: OwnerAnswer,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Answer")]
enum OwnerAnswer {
    Pending,
    Yes,
    No,
    Expired,
}

impl Question {
    fn is_closed(&self) -> bool {
        self.answer != OwnerAnswer::Pending
    }

    /// False if it was closed already.
    fn close(&mut self, answer: OwnerAnswer) -> bool {
        let was_open = !self.is_closed();
        if was_open {
            self.answer = answer;
        }
        was_open
    }
}

fn reply(code: &str, word: &str) -> String {
    format!("/answer {code} {word}")
}

impl Api {
    /// What the buttons of programs' open questions send.
    pub(crate) fn open_replies(&self) -> Vec<String> {
        let questions = self.0.questions.lock();
        let open = questions.all.iter().filter(|(_, question)| !question.borrow().is_closed());
        open.flat_map(|(code, _)| [reply(code, "yes"), reply(code, "no")]).collect()
    }
}

pub async fn ask(
    Extension(api): Extension<Api>,
    headers: HeaderMap,
    args: Args,
) -> Result<(StatusCode, Json<Question>), ApiError> {
    let text = args.text(TEXT_CHARS)?;
    api.reach_owner()?;
    let first = Question { id: new_token().expose().to_owned(), answer: OwnerAnswer::Pending };
    let code = new_token().expose()[..CODE_LENGTH].to_uppercase();
    let question = watch::Sender::new(first.clone());
    {
        let mut questions = api.0.questions.lock();
        let now = api.0.clock.uptime();
        let why = words!(
            "The owner can be asked {PER_HOUR} questions an hour.",
            "每小时最多向主人提问 {PER_HOUR} 次。"
        );
        questions.asked.allow(PER_HOUR, now, why)?;
        questions.asked.count(now);
        questions.all.truncate(KEPT - 1);
        questions.all.push_front((code.clone(), question.clone()));
    }
    api.0.gateway.add_command(command(api.clone()));

    let lang = Lang::of_text(text).unwrap_or(lang_of(&headers));
    let tag = format!("ask-{}", first.id);
    let title = words!("A program asks:", "有程序向你提问：");
    let how = Arc::new(words!(
        "Reply /answer {code} yes, or /answer {code} no, within {OPEN_MINUTES} minutes.",
        "请在 {OPEN_MINUTES} 分钟内回复 /answer {code} yes（是）或 /answer {code} no（否）。"
    ));
    let choices = |lang| {
        let choice = |(label, word): (Words, &str)| Choice::new(label.get(lang), reply(&code, word));
        Vec::from([(words!("Yes", "是"), "yes"), (words!("No", "否"), "no")].map(choice))
    };
    api.0.gateway.ask_everyone(lang, &how, |lang| {
        let said = |words: &Words| Part::Text(words.get(lang).into());
        vec![said(&title), Part::Untrusted(text.into()), said(&how), Part::Choices(choices(lang))]
    });
    api.0.host.notify(&Notice {
        tag: tag.clone(),
        title: title.get(lang).into(),
        text: text.into(),
        loud: true,
        page: "/#chat".into(),
        choices: choices(lang),
    });
    api.clone().spawn(async move {
        Wait::minutes(OPEN_MINUTES).until(&api.0.clock, question.subscribe(), Question::is_closed).await;
        question.send_if_modified(|question| question.close(OwnerAnswer::Expired));
        drop(how);
        api.0.host.withdraw(&tag);
        api.tell_console("question_closed");
    });
    Ok((StatusCode::ACCEPTED, Json(first)))
}

pub async fn poll(Extension(api): Extension<Api>, Path(id): Path<String>, wait: Wait) -> Reply<Question> {
    let question = {
        let questions = api.0.questions.lock();
        questions.all.iter().find(|(_, one)| one.borrow().id == id).map(|(_, one)| one.subscribe())
    };
    Ok(Json(wait.until(&api.0.clock, question.ok_or(StatusCode::NOT_FOUND)?, Question::is_closed).await))
}

fn command(api: Api) -> Command {
    Command::new("answer", words!("Answer a program's question", "回答程序的提问"), move |_, call| {
        std::future::ready(record_answer(&api, &call).map(|said| vec![call.part(&said)]))
    })
}

fn record_answer(api: &Api, call: &CommandCall) -> Result<Words, Words> {
    let typed = fold(&call.text);
    let (code, word) = typed.split_at_checked(CODE_LENGTH).unwrap_or_default();
    let answer = match word.trim() {
        word if word == "是" || means_go_on(word) => OwnerAnswer::Yes,
        word if word == "否" || means_give_up(word) => OwnerAnswer::No,
        _ => {
            return Err(words!(
                "Send /answer with the code in the question, then yes or no.",
                "请发送 /answer，加上问题中的代码，再加上 yes 或 no。"
            ));
        }
    };
    let questions = api.0.questions.lock();
    let question = questions.all.iter().find(|(its, _)| its.eq_ignore_ascii_case(code));
    if question.is_some_and(|(_, question)| question.send_if_modified(|question| question.close(answer))) {
        Ok(words!("I have passed your answer on.", "已转告你的回答。"))
    } else {
        Err(words!("No question with that code is open.", "没有使用该代码的待回答问题。"))
    }
}
