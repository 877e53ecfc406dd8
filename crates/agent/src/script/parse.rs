//! From lines to a script, with every mistake and its mend.

use super::{
    Dismissal, Line, Op, Page, Request, Script, ScriptError, StepOptions, arguments::Arguments, trimmed,
};
use crate::wording::Wording;
use serde_json::Value;
use tapline_base::{
    REDACTED, Words,
    cards::MASK_START,
    text::{cut, fold},
    words,
};
use tapline_steps::{Executor, LONGEST_WAIT_MS, Step};

const MAX_CHARS: usize = 20_000;
/// With every repeat written out.
const MAX_STEPS: u64 = 10_000;
const DEEPEST: usize = 10;

/// Commands that stand for a tool, and the argument that their value fills.
pub const SHORT: &[(&str, &str, &str)] = &[
    ("tap", "tap", "text"),
    ("long_press", "long_press", "text"),
    ("type", "input_text", "text"),
    ("launch", "open_app", "name"),
    ("key", "press_key", "key"),
    ("scroll", "scroll_to_find", "text"),
    ("wait", "wait", "until"),
    ("direct", "direct", "action"),
    ("open_url", "open_url", "url"),
    ("search_app_in_store", "search_app_in_store", "name"),
];
pub const KEYS: [&str; 3] = ["enter", "back", "home"];
const OWN: [&str; 10] = [
    "swipe",
    "screenshot",
    "expect",
    "repeat_start",
    "repeat_end",
    "when",
    "on",
    "dismiss",
    "facts",
    "then_read",
];

#[derive(Default)]
struct Parser {
    script: Script,
    /// The blocks that are open: the index of each one's first line, and the steps before it.
    open: Vec<(usize, u64)>,
    steps: u64,
}

pub fn parse(text: &str) -> (Script, Vec<ScriptError>) {
    let (mut parser, mut mistakes) = (Parser::default(), Vec::new());
    if text.chars().count() > MAX_CHARS {
        let why = words!(
            "A script has at most {MAX_CHARS} characters. Split it, or use #repeat_start.",
            "脚本最多 {MAX_CHARS} 个字符。请拆分，或使用 #repeat_start。"
        );
        return (parser.script, vec![ScriptError { line: 1, why }]);
    }
    for (line, number) in text.replace("\r\n", "\n").split(['\n', '\r']).map(trimmed).zip(1..) {
        if !line.is_empty()
            && !line.starts_with("//")
            && let Err(why) = parser.line(line, number)
        {
            mistakes.push(ScriptError { line: number, why });
        }
    }
    for (start, _) in parser.open {
        let why = words!(
            "This block has no end. Close it with a line such as #repeat_end 3.",
            "这个循环没有结束。请用 #repeat_end 3 这样的一行来结束它。"
        );
        mistakes.push(ScriptError { line: parser.script.lines[start].number, why });
    }
    if mistakes.is_empty() && parser.script.lines.is_empty() {
        let why =
            words!("There is no step. Add one, such as #home.", "没有任何步骤。请添加一步，例如 #home。");
        mistakes.push(ScriptError { line: 1, why });
    }
    (parser.script, mistakes)
}

impl Parser {
    fn line(&mut self, line: &str, number: usize) -> Result<(), Words> {
        let (command, rest) = command_of(line).ok_or_else(|| {
            words!(
                "A line starts with # and a command, as in #tap \"Send\". A comment starts with //.",
                "每行以 # 和命令开头，例如 #tap \"发送\"。注释以 // 开头。"
            )
        })?;
        if command == "when" {
            self.script.requests.push(Request { line: number, wording: Wording::read(rest)?, facts: None });
            return Ok(());
        }
        let mut given =
            if command == "type" { Arguments::read_verbatim(rest) } else { Arguments::read(rest) }?;
        let op = match &*command {
            "repeat_start" => return self.open_block(number).and_then(|()| no_more(&command, &given)),
            "repeat_end" => self.close_block(&mut given)?,
            "expect" => Op::Expect(needed(&mut given, "#expect \"Sent\"")?),
            "on" => match (given.take("app"), given.value.take()) {
                (None, None) => return Err(write_like("#on \"Display\" app=com.android.settings")),
                (app, heading) => Op::On(Page { app, heading }),
            },
            "dismiss" => {
                let label = needed(&mut given, "#dismiss \"Not now\"")?;
                self.script.dismissals.push(Dismissal { label, heading: given.take("on") });
                return no_more(&command, &given);
            }
            "facts" => {
                let facts = fold(&needed(&mut given, "#facts none")?);
                for request in &mut self.script.requests {
                    request.facts.get_or_insert_with(|| facts.clone());
                }
                return no_more(&command, &given);
            }
            "then_read" => {
                self.script.then_read = true;
                return no_more(&command, &given);
            }
            "format" if given.value.as_deref() == Some("1") => return Ok(()),
            "format" => {
                return Err(words!("This format needs a newer Tapline.", "这种格式需要更新版本的 Tapline。"));
            }
            _ => step(&command, &mut given)?,
        };
        self.steps += u64::from(!matches!(op, Op::RepeatEnd { .. }));
        self.script.lines.push(Line { number, op });
        no_more(&command, &given)
    }

    fn open_block(&mut self, number: usize) -> Result<(), Words> {
        self.open.push((self.script.lines.len(), std::mem::take(&mut self.steps)));
        self.script.lines.push(Line { number, op: Op::RepeatStart });
        if self.open.len() == DEEPEST + 1 {
            return Err(words!("Blocks nest at most {DEEPEST} deep.", "循环最多嵌套 {DEEPEST} 层。"));
        }
        Ok(())
    }

    fn close_block(&mut self, given: &mut Arguments) -> Result<Op, Words> {
        let (start, before) = self.open.pop().ok_or_else(|| {
            words!(
                "No block is open. Put #repeat_start before the steps to repeat.",
                "前面没有循环的开头。请在要重复的步骤前加上 #repeat_start。"
            )
        })?;
        let inside = std::mem::replace(&mut self.steps, before);
        let Some(Ok(&[times @ 1..=u32::MAX])) = given.numbers().as_ref().map(|numbers| numbers.as_deref())
        else {
            return Err(write_like("#repeat_end 10"));
        };
        given.value = None;
        let all = before + inside.max(1) * u64::from(times);
        if all > MAX_STEPS {
            return Err(words!(
                "That makes {all} steps, and a script runs at most {MAX_STEPS}. Repeat less often.",
                "这样共有 {all} 步，而脚本最多执行 {MAX_STEPS} 步。请减少重复次数。"
            ));
        }
        self.steps = all;
        Ok(Op::RepeatEnd { start, times })
    }
}

/// The command in lower case, and what follows it. Chinese and numbers need no space between.
pub fn command_of(line: &str) -> Option<(String, &str)> {
    let line = line.strip_prefix(['#', '＃'])?.trim_start();
    let in_name =
        |c: char| c.is_ascii_alphabetic() || matches!(c, '_' | '-' | '＿' | 'ａ'..='ｚ' | 'Ａ'..='Ｚ');
    let (name, rest) = line.split_at(line.find(|c| !in_name(c)).unwrap_or(line.len()));
    let rest = rest.strip_prefix([':', '：']).unwrap_or(rest).trim_start();
    let name = if name.is_ascii() { name.to_ascii_lowercase() } else { fold(name) };
    (!name.is_empty()).then(|| (name.replace('-', "_"), rest))
}

fn step(command: &str, given: &mut Arguments) -> Result<Op, Words> {
    let short = SHORT.iter().find(|(short, tool, _)| [*short, *tool].contains(&command));
    let mut tool = short.map_or(command, |(_, tool, _)| tool);
    let mut args: Vec<(&str, Value)> = Vec::new();
    let mut options = StepOptions::default();
    if matches!(tool, "tap" | "long_press" | "input_text") {
        let (scroll, quiet) = (given.take_flag("scroll")?, given.take_flag("quiet")?);
        options = StepOptions { beside: given.take("beside"), scroll, quiet };
    }
    let bare = given.value.as_deref().filter(|_| !given.quoted).map(fold);
    match (tool, given.numbers(), bare.as_deref()) {
        ("tap" | "long_press", Some(numbers), _) => match numbers.as_deref() {
            Ok(&[x, y]) => args.extend([("x", x.into()), ("y", y.into())]),
            _ => return Err(write_like(&format!("#{tool} 500,800 / #{tool} \"7\""))),
        },
        ("swipe", numbers, Some(_)) => {
            match numbers.and_then(Result::ok).filter(|n| matches!(n.len(), 4 | 5)) {
                Some(n) => args
                    .extend(["x", "y", "to_x", "to_y", "ms"].into_iter().zip(n.into_iter().map(Value::from))),
                None => return Err(write_like("#swipe 500,1500,500,500")),
            }
        }
        ("wait", _, Some(length)) => args.push(("ms", milliseconds(length)?.into())),
        ("scroll_to_find", _, Some(way @ ("down" | "up" | "left" | "right"))) => {
            args.push(("direction", way.into()))
        }
        _ => {}
    }
    if !args.is_empty() {
        given.value = None;
    }
    if KEYS.contains(&tool) {
        args.push(("key", tool.into()));
        tool = "press_key";
    } else if tool == "screenshot" {
        args.push(("to_owner", true.into()));
        tool = "take_screenshot";
    }
    args.extend(short.and_then(|(.., name)| Some((*name, given.value.take()?.into()))));
    if short.is_none() && tool == command && command != "swipe" {
        // Whether the tool exists is the more useful thing to say, and the executor's to know.
        args.extend(given.value.take().map(|value| ("value", value.into())));
    }
    let mut step = Step { tool: tool.to_owned(), args: std::mem::take(&mut given.options) };
    step.args.extend(args.into_iter().map(|(name, value)| (name.to_owned(), value)));
    let has = |name| step.args.get(name).is_some_and(|value| value != "");
    let is_masked = |value: &Value| {
        value.as_str().is_some_and(|text| text.contains(REDACTED) || text.contains(MASK_START))
    };
    match tool {
        // A label may rightly show a mask, but nobody means to type one.
        _ if !matches!(tool, "tap" | "long_press" | "scroll_to_find" | "wait")
            && step.args.values().any(is_masked) =>
        {
            Err(words!(
                "This holds a mask, where a secret was not stored. Write the real text in its place, or remove the line.",
                "这一行含有掩码，原来的敏感内容没有保存。请改写为实际内容，或删除这一行。"
            ))
        }
        _ if has("element") => Err(words!(
            "A script sees no element numbers. Name the target by its text.",
            "脚本中没有元素编号，请用文字指定目标。"
        )),
        "tap" | "long_press" if !(has("text") || has("id") || has("x") && has("y")) => {
            Err(write_like(&format!("#{tool} \"Send\" / #{tool} 500,800")))
        }
        "input_text" if !step.args.contains_key("text") => Err(write_like("#type hello")),
        "open_app" if !has("name") => Err(write_like("#launch Chrome")),
        "swipe" if step.args.is_empty() => Err(write_like("#swipe 500,1500,500,500")),
        _ => Ok(Op::Step(step, options)),
    }
}

fn milliseconds(length: &str) -> Result<u32, Words> {
    let (number, unit) = length.split_at(length.find(char::is_alphabetic).unwrap_or(length.len()));
    let ms = match unit {
        "" | "ms" | "毫秒" => number.trim().parse::<u32>().ok().map(f64::from),
        "s" | "sec" | "second" | "seconds" | "秒" => number.trim().parse::<f64>().ok().map(|s| s * 1000.0),
        _ => None,
    };
    match ms.ok_or_else(|| write_like("#wait 1000 / #wait 1.5s / #wait \"Sent\""))?.round() {
        ms if (1.0..=LONGEST_WAIT_MS.into()).contains(&ms) => Ok(ms as u32),
        _ => Err(words!(
            "One #wait lasts 1 to {LONGEST_WAIT_MS} ms. Repeat it to wait longer.",
            "一次 #wait 为 1 到 {LONGEST_WAIT_MS} 毫秒。要等更久请重复使用。"
        )),
    }
}

fn needed(given: &mut Arguments, example: &str) -> Result<String, Words> {
    given.value.take().filter(|value| !value.trim().is_empty()).ok_or_else(|| write_like(example))
}

fn write_like(example: &str) -> Words {
    words!("Write it like this: {example}", "请这样写：{example}")
}

fn no_more(command: &str, given: &Arguments) -> Result<(), Words> {
    let Some(extra) = given.value.as_ref().or(given.options.keys().next()) else { return Ok(()) };
    let extra = cut(extra, 30);
    Err(match command {
        "repeat_start" => words!(
            "The count goes at the block's end, as in #repeat_end 10.",
            "次数要写在循环的结尾，例如 #repeat_end 10。"
        ),
        _ => words!("#{command} does not take “{extra}”. Remove it.", "#{command} 不需要“{extra}”，请删去。"),
    })
}

/// `None` if there is such a tool.
pub fn unknown_command(name: &str, executor: &Executor) -> Option<Words> {
    let tools = executor.tool_names();
    if tools.contains(&name) {
        return None;
    }
    let known = SHORT.iter().map(|(short, ..)| *short).chain(KEYS).chain(OWN).chain(tools);
    let name = cut(name, 30);
    let near =
        known.map(|known| (strsim::damerau_levenshtein(&name, known), known)).min_by_key(|near| near.0);
    Some(match near.filter(|(edits, _)| *edits <= name.len().div_ceil(3)) {
        Some((_, near)) => words!(
            "There is no #{name}. Did you mean #{near}?",
            "没有 #{name} 这个命令。你是想写 #{near} 吗？"
        ),
        None => words!(
            "There is no #{name}. Use #tap, #type, #swipe, #launch, #wait, #expect or a tool's name; a comment starts with //.",
            "没有 #{name} 这个命令。可用 #tap、#type、#swipe、#launch、#wait、#expect 或工具名；注释以 // 开头。"
        ),
    })
}
