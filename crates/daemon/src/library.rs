//! The chat commands for saved scripts and routines.

use std::sync::Arc;
use tapline_agent::{Library, ScriptKind};
use tapline_base::{Part, Words, text::fold, words};
use tapline_gateway::{Command, CommandCall, Gateway, Order};

const MAX_LISTED: usize = 50;

type Handler = fn(&Library, &Gateway, CommandCall) -> Result<Vec<Part>, Words>;

pub fn commands(library: &Arc<Library>) -> [Command; 3] {
    let command = |name, help, handler: Handler| {
        let library = library.clone();
        Command::new(name, help, move |gateway, call| std::future::ready(handler(&library, &gateway, call)))
    };
    [
        command("run", words!("run a saved script by its name", "按名称运行已保存的脚本"), run),
        command("routines", words!("what I have learned to repeat", "已学会的例程"), routines),
        command("forget", words!("delete a routine, or all", "删除一个或全部例程"), forget),
    ]
}

fn run(library: &Library, gateway: &Gateway, call: CommandCall) -> Result<Vec<Part>, Words> {
    let name = match library.find(ScriptKind::Scripts, &call.text) {
        Ok(name) => name,
        Err(why) => {
            let names = library.names(ScriptKind::Scripts);
            let how = match names.len() {
                0 => words!(
                    "No script is saved. Write one in the console.",
                    "还没有保存的脚本。可以在控制台里编写。"
                ),
                _ => words!("Send /run and one of these names:", "请发送 /run 加上以下名称之一："),
            };
            let why = Some(Part::Untrusted(why.get(call.lang).to_owned())).filter(|_| !call.text.is_empty());
            return Ok(why.into_iter().chain([call.part(&how)]).chain(listed(&names, &call)).collect());
        }
    };
    let text = library.read(ScriptKind::Scripts, &name)?;
    tapline_agent::Script::checked(&text, gateway.executor())
        .map_err(|mistakes| tapline_agent::ScriptError::explain(&mistakes))?;
    gateway.submit(Order { text, lang: call.lang, origin: call.origin, first: false })?;
    Ok(Vec::new())
}

fn routines(library: &Library, gateway: &Gateway, call: CommandCall) -> Result<Vec<Part>, Words> {
    let mut names = library.names(ScriptKind::Routines);
    if names.is_empty() {
        return Ok(vec![call.part(&words!(
            "No routines yet. I note one when a task succeeds that can be repeated step by step.",
            "还没有例程。可以照原样重复的任务成功后，我会把它记下来。"
        ))]);
    }
    let mistake = |name: &String| {
        let why = library.routine(name, gateway.executor()).err()?;
        Some(Part::Untrusted(format!("✗ {}", why.get(call.lang))))
    };
    if !call.text.is_empty() {
        match routine_named(library, &call.text) {
            Ok(name) => {
                let text = Part::Untrusted(library.read(ScriptKind::Routines, &name)?);
                return Ok([text].into_iter().chain(mistake(&name)).collect());
            }
            Err(why) => {
                names.retain(|name| fold(name).contains(&fold(&call.text)));
                names.first().ok_or(why)?;
            }
        }
    }
    let how = words!(
        "/routines NAME shows its steps, and /forget NAME deletes it. A part of the name is enough.",
        "发送 /routines 名称 查看步骤，/forget 名称 删除。只写名称的一部分也可以。"
    );
    let mistakes = names.iter().take(MAX_LISTED).filter_map(mistake);
    Ok(listed(&names, &call).into_iter().chain(mistakes).chain([call.part(&how)]).collect())
}

fn forget(library: &Library, _: &Gateway, call: CommandCall) -> Result<Vec<Part>, Words> {
    let said = match &*fold(&call.text) {
        "" => words!(
            "Say which: /forget NAME, or /forget all. /routines lists them.",
            "请说明删除哪一个：/forget 名称，或 /forget all。发送 /routines 查看全部。"
        ),
        "all" | "全部" | "所有" => {
            library.forget_routines()?;
            words!("All routines are forgotten.", "已删除全部例程。")
        }
        _ => {
            let name = routine_named(library, &call.text)?;
            library.remove(ScriptKind::Routines, &name)?;
            return Ok(vec![call.part(&words!("Forgotten:", "已删除：")), Part::Untrusted(name)]);
        }
    };
    Ok(vec![call.part(&said)])
}

/// By its name, or by a part that no other has.
fn routine_named(library: &Library, text: &str) -> Result<String, Words> {
    library.find(ScriptKind::Routines, text).or_else(|_| {
        let (mut names, part) = (library.names(ScriptKind::Routines), fold(text));
        names.retain(|name| fold(name).contains(&part));
        match (names.len(), names.pop()) {
            (1, Some(name)) => Ok(name),
            (0, _) => Err(words!(
                "No routine has that name. /routines lists them.",
                "没有这个例程。发送 /routines 查看全部。"
            )),
            (count, _) => Err(words!(
                "That fits {count} routines. Give more of the name; /routines lists them.",
                "有 {count} 个例程符合，请写出更完整的名称。发送 /routines 查看全部。"
            )),
        }
    })
}

fn listed(names: &[String], call: &CommandCall) -> Vec<Part> {
    let (shown, more) = names.split_at(names.len().min(MAX_LISTED));
    let count = more.len();
    let more = call
        .part(&words!("And {count} more; the console lists all.", "另有 {count} 个，可在控制台查看全部。"));
    let shown = (!shown.is_empty()).then(|| Part::Untrusted(shown.join("\n")));
    shown.into_iter().chain((count > 0).then_some(more)).collect()
}
