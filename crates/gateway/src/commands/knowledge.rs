//! What a model is told besides its task: `/remember` and `/skills`. And `/history`, which tells the
//! owner of a past day.

use super::{CommandCall, FileCommand, Reply};
use crate::{
    digest,
    memory::keep_fact,
    state::{Shared, State},
    text::{numbered, untrusted},
};
use std::sync::Arc;
use tapline_base::{Part, Words, text::fold, words};

pub(super) async fn skills(shared: Arc<Shared>, call: CommandCall) -> Result<Vec<Part>, Words> {
    let lines = shared.skills().all().into_iter().map(|file| match file.skill {
        Ok(skill) => format!("{} – {}", skill.name, skill.description),
        Err(why) => format!("{} ✗ {}", file.name, why.get(call.lang)),
    });
    let how = words!(
        "An app's skill is used when that app is open. To choose one, say: use skill look-only: what is my next alarm?",
        "应用的技能会在该应用打开时自动使用。要指定技能，可以说：用技能 look-only：下一个闹钟是几点？"
    );
    Ok(vec![Part::Untrusted(lines.collect::<Vec<_>>().join("\n")), call.part(&how)])
}

pub(super) fn remember(shared: &Shared, call: &CommandCall) -> Result<Reply, Words> {
    let argument = fold(&call.text);
    let number_after = |verb| argument.strip_prefix(verb)?.trim().parse().ok();
    match ["forget", "忘记", "忘掉"].into_iter().find_map(number_after) {
        Some(number) => shared.facts.forget(&call.origin, number)?,
        None if matches!(&*argument, "" | "list" | "forget") => {}
        None => keep_fact(shared, &call.origin, &call.text)?,
    }
    let facts = shared.facts.of(&call.origin);
    if facts.is_empty() {
        return Ok(Reply::Private(vec![call.part(&words!(
            "I remember nothing about you. For example: /remember my office is at 5 Mill Road",
            "我还没有记住关于你的事。例如：/remember 我的公司在中山路 5 号"
        ))]));
    }
    Ok(Reply::Private(vec![
        call.part(&words!(
            "The model is told this with each of your tasks:",
            "每次执行你的任务时，模型都会知道："
        )),
        Part::Untrusted(numbered(facts)),
        call.part(&words!("To drop one: /remember forget 1", "要删除某一条：/remember 忘记 1")),
    ]))
}

pub(super) fn history(shared: &Shared, call: &CommandCall) -> Result<Reply, Words> {
    let today = shared.services.local_time().date();
    let named = tapline_times::parse_past_day(&call.text, today);
    let day = named.or(call.text.is_empty().then_some(today)).ok_or_else(|| {
        words!(
            "Name a day: /history yesterday, /history Monday or /history 2027-03-01",
            "请写明日期，例如：/history 昨天、/history 周一、/history 2027-03-01"
        )
    })?;
    Ok(Reply::Private(digest::of_day(shared, day, call.lang)))
}

/// `None` unless the whole message gives a fact to keep, or asks what was done on some day.
pub(crate) fn plain_memory_request(
    shared: &Shared,
    state: &mut State,
    call: &CommandCall,
) -> Option<FileCommand> {
    let has_data = !call.quoted.is_empty() || !call.attachments.is_empty();
    if has_data || shared.channels.is_single_order_chat(&call.origin.address) {
        return None;
    }
    let day = tapline_times::day_to_report(&call.text, shared.services.local_time().date());
    let fact = tapline_times::fact_to_remember(&call.text).map(str::to_owned);
    let text = day.map(|day| day.to_string()).or(fact)?;
    let lang = state.chats.note_lang(&call.origin.address, &call.text, call.lang);
    let call = CommandCall { lang, text, ..call.clone() };
    Some(match day {
        Some(_) => FileCommand::new(shared, "history", call, Box::new(history)),
        None => FileCommand::new(shared, "remember", call, Box::new(keep_as_said)),
    })
}

fn keep_as_said(shared: &Shared, call: &CommandCall) -> Result<Reply, Words> {
    let fact = &call.text;
    keep_fact(shared, &call.origin, fact)?;
    Ok(Reply::Private(vec![untrusted(&words!("I will remember: {fact}", "已记住：{fact}"), call.lang)]))
}
