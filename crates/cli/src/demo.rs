//! The agent at work with no key: a scripted model on the simulated phone. All else is the real thing.

use crate::{failure::Failure, output::Output, terminal::approving_reply};
use serde_json::json;
use std::sync::Arc;
use tapline_agent::Library;
use tapline_base::{Clock, Desktop, Lang, Part, Words, words};
use tapline_config::Source;
use tapline_daemon::{Daemon, Platform};
use tapline_gateway::{Command, CommandCall, Ending, Gateway, GatewayEvent, Order, Origin, TaskHandle};
use tapline_model::{Reply, Scripted};
use tapline_sim::SimPhone;
use tapline_steps::Event;
use tapline_storage::DataFolder;

/// An order, and what the model makes of each screen. Like a real one, it sees only their text.
struct Example {
    order: Words,
    decide: fn(&str, Lang) -> Reply,
}

/// The last repeats the first, which by then is a routine.
fn examples() -> [Example; 3] {
    let dark = || Example { order: words!("Turn on dark theme", "打开深色模式"), decide: dark_theme };
    [
        dark(),
        Example {
            order: words!("Text Mom that I am on my way", "给妈妈发短信说我在路上了"),
            decide: text_mom,
        },
        dark(),
    ]
}

fn dark_theme(screen: &str, lang: Lang) -> Reply {
    let summary = words!("Dark theme is on.", "深色模式已打开。");
    let finish = (
        "finish",
        json!({"summary": summary.get(lang), "success": true, "if_visible": "Dark theme [on]", "reusable": "steps"}),
    );
    match (number(screen, "Adaptive brightness"), number(screen, "Display")) {
        (Some(_), _) if screen.contains("Not finished") => Reply::calling([finish]),
        (Some(_), _) => Reply::calling([("tap", json!({"text": "Dark theme", "state": "on"})), finish]),
        (_, Some(display)) => Reply::calling([("tap", json!({"element": display}))]),
        _ => Reply::calling([("open_app", json!({"name": "Settings"}))]),
    }
}

fn text_mom(screen: &str, lang: Lang) -> Reply {
    let (text, summary) =
        (words!("I am on my way", "我在路上了"), words!("Mom has your message.", "短信已发给妈妈。"));
    match (number(screen, "Text message"), number(screen, "Mom")) {
        (Some(_), _) => {
            let sent = number(screen, text.get(lang)).is_some();
            let summary = if sent { summary } else { words!("It was not sent.", "短信没有发出。") };
            Reply::calling([("finish", json!({"summary": summary.get(lang), "success": sent}))])
        }
        (_, Some(mom)) => Reply::calling([
            ("tap", json!({"element": mom})),
            ("input_text", json!({"text": text.get(lang)})),
            ("tap", json!({"text": "Send"})),
        ]),
        _ => Reply::calling([("open_app", json!({"name": "Messages"}))]),
    }
}

/// The number of the line that starts with `label`.
fn number(screen: &str, label: &str) -> Option<u32> {
    let mut lines = screen.lines().filter_map(|line| line.split_once(' '));
    lines.find_map(|(number, rest)| rest.starts_with(label).then(|| number.parse().ok())?)
}

impl Example {
    fn submit(&self, gateway: &Gateway, origin: Origin, lang: Lang) -> Result<TaskHandle, Words> {
        let decide = self.decide;
        let model = Scripted::new(move |request| Ok(decide(&request.newest_text(), lang))).text_only();
        gateway.submit_to(
            Order { text: self.order.get(lang).into(), lang, origin, first: false },
            Arc::new(model),
        )
    }
}

fn label() -> Words {
    words!(
        "This is a demo: the phone is simulated and the model is a script, so no key or tokens are used.",
        "这是演示：手机是模拟的，模型只是一段脚本，不需要密钥，也不消耗 token。"
    )
}

/// `/demo`, for a gateway whose phone is simulated.
pub fn command() -> Command {
    Command::new(
        "demo",
        words!("watch a scripted model at work", "观看脚本模型的演示"),
        |gateway, call| async move {
            let played = play_in_chat(&gateway, &call).await;
            Library::new(gateway.folder().path()).forget_demo();
            played.map(|()| Vec::new())
        },
    )
}

async fn play_in_chat(gateway: &Gateway, call: &CommandCall) -> Result<(), Words> {
    gateway.post(&call.origin, vec![call.part(&label())]);
    for example in examples() {
        gateway.post(&call.origin, vec![Part::Text(format!("▶ {}", example.order.get(call.lang)))]);
        let outcome = example.submit(gateway, call.origin.clone(), call.lang)?.outcome().await;
        if outcome.is_none_or(|outcome| outcome.record.ending != Ending::Done) {
            break;
        }
    }
    Ok(())
}

/// `tapline demo`, on a phone and a data folder of its own that are gone afterwards.
pub async fn play(output: Output) -> Result<(), Failure> {
    let scratch = tempfile::tempdir().map_err(|error| Words::same(error.to_string()))?;
    let clock = Clock::system();
    let phone = SimPhone::new(clock.clone());
    let daemon = Daemon::open(Platform {
        phone: Arc::new(phone.clone()),
        clock,
        host: Arc::new(Desktop),
        folder: DataFolder::open(scratch.path()).map_err(Words::from)?,
        config: Source::new(scratch.path().join("none.toml"), []),
    })?;
    output.say(&label());
    let mut all_done = true;
    for example in examples() {
        phone.set("settings.dark", false);
        let order = &example.order;
        output.say(&words!("\nYou: {order}", "\n你：{order}"; order));
        let handle = example.submit(daemon.gateway(), Origin::command_line(), output.lang)?;
        all_done &= narrate(daemon.gateway(), handle, output).await;
    }
    daemon.shut_down().await;
    if all_done { Ok(()) } else { Err(Failure::NotDone(None)) }
}

async fn narrate(gateway: &Gateway, mut handle: TaskHandle, output: Output) -> bool {
    let mut calls = 0;
    while let Some(event) = handle.next().await {
        match event {
            GatewayEvent::Step { event: Event::Decided { .. }, .. } => {
                calls += 1;
                output.say(&words!("  model call {calls} (scripted)", "  第 {calls} 次模型调用（脚本）"));
            }
            GatewayEvent::Step { event: Event::Resolved { doing, .. }, .. } => {
                output.say(&words!("    {doing}", "    {doing}"; doing));
            }
            GatewayEvent::Asked { task, parts } => {
                bot_says(&parts, output);
                let reply = approving_reply(&parts).unwrap_or_default();
                output.say(&words!("You (scripted): {reply}", "你（脚本）：{reply}"));
                gateway.answer(task, &reply);
            }
            GatewayEvent::Ended { outcome, .. } => {
                let figures = outcome.record.figures();
                let figures = words!("({figures} · {calls} model calls)", "（{figures} · {calls} 次模型调用）"; figures);
                bot_says(
                    &[&outcome.answer[..], &[Part::Text(figures.get(output.lang).into())]].concat(),
                    output,
                );
                return outcome.record.ending == Ending::Done;
            }
            _ => {}
        }
    }
    false
}

fn bot_says(parts: &[Part], output: Output) {
    let texts = parts.iter().filter_map(Part::text);
    output.print(&format!("Tapline: {}", texts.collect::<Vec<_>>().join("\n").replace('\n', "\n         ")));
}
