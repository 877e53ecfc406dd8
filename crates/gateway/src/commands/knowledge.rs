//! What a model is told besides its task: `/remember` and `/skills`.

use super::{CommandCall, Reply};
use crate::{state::Shared, text::numbered};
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
        None => {
            let for_everyone = shared.channels.is_local(&call.origin.address.channel);
            shared.facts.add(&call.origin, for_everyone, &call.text)?;
        }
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
