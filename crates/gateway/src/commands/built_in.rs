use super::{Action, Call, Command};
use crate::{Gateway, approvals, gateway::Desk, knowledge, outbox::excerpt, schedules};
use tapline_base::{Part, Words, words};
use tapline_steps::Event;

/// How many waiting orders `/status` lists.
const LISTED: usize = 10;

pub(crate) fn built_in() -> Vec<Command> {
    let at_once = |name, help, act| Command { name, help, action: Action::AtOnce(act) };
    let recorded = |name, help, act| Command { name, help, action: Action::Recorded(act) };
    vec![
        at_once("stop", Some(words!("end the task and empty the queue", "结束任务并清空队列")), stop),
        at_once("later", Some(words!("queue the order that follows", "把后面的指令加入队列")), later),
        at_once("pause", Some(words!("hold before the next step", "在下一步之前暂停")), pause),
        at_once("resume", Some(words!("go on after a pause", "从暂停处继续")), resume),
        at_once("status", Some(words!("what is running and waiting", "正在执行和排队的任务")), status),
        Command::new("screenshot", words!("the screen right now", "当前屏幕截图"), screenshot),
        Command::new("last", words!("what the last task did", "上一个任务做了什么"), last),
        at_once("usage", Some(words!("tokens used, and the daily cap", "token 用量和每日上限")), usage),
        recorded(
            "allowed",
            Some(words!("who gets messages without a question", "发消息时不再询问的对象")),
            approvals::allowed,
        ),
        at_once(
            "schedules",
            Some(words!("list and change schedules", "查看和修改定时任务")),
            schedules::command,
        ),
        recorded(
            "remember",
            Some(words!("keep a fact about you, or list them", "记住关于你的一件事，或查看已记住的")),
            knowledge::remember,
        ),
        Command::new(
            "skills",
            words!("the know-how that the model can be given", "可供模型使用的技能"),
            knowledge::skills,
        ),
        at_once("approve", None, approvals::approve),
        at_once("always", None, approvals::always),
        at_once("deny", None, approvals::deny),
        at_once("help", None, help),
        at_once("start", None, help),
        at_once("pair", None, pair),
    ]
}

fn stop(desk: &mut Desk<'_>, call: Call) {
    // Each stopped task says so in its own chat.
    let hears_anyway = desk.owes_result(&call.origin.address);
    let program_at_work = desk.programs_steps() > 0;
    let reply = match desk.stop_all() {
        0 => words!("Nothing is running.", "当前没有任务。"),
        _ if program_at_work => words!("I stopped a program's step.", "已停止某个程序正在执行的操作。"),
        _ if hears_anyway => return,
        _ => words!("Stopped, and the queue is empty.", "已停止，队列已清空。"),
    };
    desk.say(&call.origin, call.lang, &reply);
}

fn later(desk: &mut Desk<'_>, call: Call) {
    if call.text.is_empty() {
        let example =
            words!("Put the order after it: /later open Clock", "请在后面写上指令，例如：/later 打开时钟");
        return desk.say(&call.origin, call.lang, &example);
    }
    desk.take_order(call, false);
}

fn pause(desk: &mut Desk<'_>, call: Call) {
    desk.set_paused(true);
    let reply = words!(
        "Paused. Send /resume to go on, or /stop to end.",
        "已暂停。发送 /resume 继续，或 /stop 结束。"
    );
    desk.say(&call.origin, call.lang, &reply);
}

fn resume(desk: &mut Desk<'_>, call: Call) {
    let reply = if desk.paused() {
        words!("Going on.", "已继续。")
    } else {
        words!("I was not paused.", "当前没有暂停。")
    };
    desk.say(&call.origin, call.lang, &reply);
    desk.set_paused(false);
}

fn status(desk: &mut Desk<'_>, call: Call) {
    let activity = desk.activity();
    let mut parts = match &activity.running {
        Some((_, order)) => vec![call.part(&words!("Running:", "正在执行：")), excerpt(&order.text)],
        None => vec![call.part(&words!("Idle: nothing is running.", "空闲，当前没有任务。"))],
    };
    parts.extend(activity.doing.map(|doing| Part::Untrusted(doing.get(call.lang).to_owned())));
    if activity.question.is_some() {
        parts.push(call.part(&words!("It is waiting for an answer.", "正在等待回答。")));
    }
    if activity.paused {
        parts.push(call.part(&words!("Paused until /resume.", "已暂停，发送 /resume 继续。")));
    }
    if let count @ 1.. = activity.waiting.len() {
        parts.push(call.part(&words!("Waiting ({count}):", "排队中（{count}）：")));
        let listed = activity.waiting.iter().take(LISTED).zip(1..);
        parts.extend(listed.map(|((_, order), place)| excerpt(&format!("{place}. {}", order.text))));
    }
    desk.post_privately(&call.origin, call.lang, parts);
}

async fn screenshot(gateway: Gateway, _: Call) -> Result<Vec<Part>, Words> {
    Ok(vec![Part::Image(gateway.executor().screenshot().await?)])
}

async fn last(gateway: Gateway, call: Call) -> Result<Vec<Part>, Words> {
    let none = || words!("No task has run yet.", "还没有执行过任务。");
    let record = gateway.history().tasks(1).pop().ok_or_else(none)?;
    let (mut steps, mut doing) = (Vec::new(), None);
    for moment in gateway.history().timeline(record.task) {
        match moment.event {
            Event::Resolved { doing: words, .. } => doing = Some(words),
            Event::Done { ok, .. } => {
                let what = doing.take().unwrap_or_else(|| words!("A step that was refused", "被拒绝的步骤"));
                steps.push(format!(
                    "{}. {}{}",
                    steps.len() + 1,
                    what.get(call.lang),
                    if ok { "" } else { " ✗" }
                ));
            }
            _ => {}
        }
    }
    let told = [steps.join("\n"), record.summary.clone()].into_iter().filter(|text| !text.is_empty());
    let mut parts = vec![call.part(&words!("The last task:", "上一个任务：")), excerpt(&record.text)];
    parts.extend(told.map(Part::Untrusted).chain([call.part(&record.figures())]));
    Ok(parts)
}

fn usage(desk: &mut Desk<'_>, call: Call) {
    let usage = desk.usage_words();
    desk.say(&call.origin, call.lang, &usage);
}

fn help(desk: &mut Desk<'_>, call: Call) {
    let opening = words!(
        "Tell me what to do on the phone, such as \"open Settings\". Write again during a task to correct it.",
        "直接告诉我要在手机上做什么，例如“打开设置”。任务进行中再发消息，可以纠正它。"
    );
    let lines = desk.commands.iter().filter_map(|command| {
        Some(format!("\n/{} – {}", command.name, command.help.as_ref()?.get(call.lang)))
    });
    let help = format!("{}\n{}", opening.get(call.lang), lines.collect::<String>());
    desk.post(&call.origin, vec![Part::Text(help)]);
}

fn pair(desk: &mut Desk<'_>, call: Call) {
    desk.say(&call.origin, call.lang, &words!("You are an owner already.", "你已经是主人了。"));
}
