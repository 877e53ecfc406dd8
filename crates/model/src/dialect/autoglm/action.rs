//! AutoGLM's actions, such as `do(action="Tap", element=[500,120])`. They look like Python, but
//! their texts come with raw quotes and line breaks.

use serde_json::{Value, json};

const STARTS: [&str; 2] = ["do(action", "finish(message"];
const KEYS: [&str; 10] =
    ["action", "app", "element", "start", "end", "text", "message", "duration", "instruction", "success"];

/// What comes before a reply's action, and the action. Tags go missing or trail, so they only narrow the search.
pub fn split(reply: &str) -> Option<(&str, &str)> {
    let after = |tag: &str| Some(reply.find(tag)? + tag.len());
    // An action that is only being thought about must not run.
    let thinks_to_the_end = reply.trim_start().starts_with("<think>").then_some(reply.len());
    let from = after("</think>").or_else(|| after("<answer>")).or(thinks_to_the_end).unwrap_or(0);
    let start = from + STARTS.iter().filter_map(|start| reply[from..].find(start)).min()?;
    let written = reply[start..].split("</answer>").next()?;
    let end = written.rfind(')').map_or(written.len(), |at| at + 1);
    Some((&reply[..start], &written[..end]))
}

/// The tool and its arguments. `Err` tells the model what is wrong.
pub fn to_tool_call(written: &str) -> Result<(&'static str, Value), String> {
    let arguments = Arguments::parse(written)?;
    if written.starts_with("finish") {
        let success = arguments.get("success").is_none_or(|word| word.eq_ignore_ascii_case("true"));
        return Ok(("finish", json!({"summary": arguments.text("message")?, "success": success})));
    }
    let name = arguments.text("action")?;
    let (tool, mut call) = match &*name.to_lowercase().replace('_', " ") {
        "launch" => ("open_app", json!({"name": arguments.text("app")?})),
        "tap" => ("tap", arguments.target()?),
        "double tap" => {
            let mut target = arguments.target()?;
            target["count"] = 2.into();
            ("tap", target)
        }
        "long press" => ("long_press", arguments.target()?),
        "swipe" => {
            let [x, y] = arguments.point("start")?;
            let [to_x, to_y] = arguments.point("end")?;
            ("swipe", json!({"x": x, "y": y, "to_x": to_x, "to_y": to_y}))
        }
        "type" | "type name" => ("input_text", json!({"text": arguments.text("text")?})),
        "back" => ("press_key", json!({"key": "back"})),
        "home" => ("press_key", json!({"key": "home"})),
        "wait" => {
            let seconds = numbers(arguments.get("duration").unwrap_or_default()).next().unwrap_or(1.0);
            ("wait", json!({"ms": (seconds * 1000.0) as u32}))
        }
        "take over" => {
            let question =
                arguments.text("message").unwrap_or("请在手机上接手。Please take over on the phone.".into());
            ("ask_user", json!({"question": question, "hand_over": true}))
        }
        "interact" => {
            let question =
                arguments.text("message").unwrap_or("要选哪一个？Which one should I choose?".into());
            ("ask_user", json!({"question": question}))
        }
        // It means to remember or sum up the page, for which it only needs to see it.
        "note" | "call api" => ("get_screen_info", json!({})),
        _ => return Err("there is no such action".into()),
    };
    if matches!(tool, "tap" | "long_press" | "swipe") && arguments.get("message").is_some() {
        call["risky"] = true.into();
    }
    Ok((tool, call))
}

/// Each name, with its value as written.
struct Arguments<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Arguments<'a> {
    fn parse(written: &'a str) -> Result<Self, String> {
        let inside = written.split_once('(').and_then(|(_, rest)| rest.strip_suffix(')'));
        let mut rest = inside.ok_or("the action has no closing bracket")?;
        if STARTS.iter().any(|start| rest.contains(start)) {
            return Err("give one action in a reply".into());
        }
        let mut all: Vec<(&str, &str)> = Vec::new();
        while let Some((key, after)) = key_at(rest) {
            if all.iter().any(|(known, _)| *known == key) {
                return Err(format!("{key} is given twice"));
            }
            // A value ends only where another argument begins, since its own quotes may be raw.
            let next = after.match_indices(',').map(|(at, _)| at).find(|at| {
                let is_closed =
                    !after.starts_with(['"', '\'']) || after[..*at].trim_end().ends_with(['"', '\'']);
                is_closed && key_at(&after[at + 1..]).is_some()
            });
            all.push((key, after[..next.unwrap_or(after.len())].trim()));
            rest = next.map_or("", |at| &after[at + 1..]);
        }
        Ok(Self(all))
    }

    fn get(&self, key: &str) -> Option<&'a str> {
        self.0.iter().find(|(known, _)| *known == key).map(|(_, value)| *value)
    }

    fn text(&self, key: &str) -> Result<String, String> {
        let value = self.get(key).unwrap_or_default();
        let unquoted = ['"', '\''].iter().find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote));
        let raw = unquoted.ok_or_else(|| format!("{key} must be a text in quotes"))?;
        // Its backslashes are escapes only if all of them can be.
        Ok(serde_json::from_str(&format!("\"{raw}\"")).unwrap_or_else(|_| raw.into()))
    }

    fn point(&self, key: &str) -> Result<[i32; 2], String> {
        match Vec::from_iter(numbers(self.get(key).unwrap_or_default()).take(3))[..] {
            [x, y] => Ok([x.round() as i32, y.round() as i32]),
            _ => Err(format!("{key} must be [x,y]")),
        }
    }

    fn target(&self) -> Result<Value, String> {
        let [x, y] = self.point("element")?;
        Ok(json!({"x": x, "y": y}))
    }
}

/// The argument's name that starts `text`, and what follows its `=`.
fn key_at(text: &str) -> Option<(&'static str, &str)> {
    let text = text.trim_start();
    KEYS.into_iter()
        .find_map(|key| Some((key, text.strip_prefix(key)?.trim_start().strip_prefix('=')?.trim_start())))
}

fn numbers(text: &str) -> impl Iterator<Item = f64> {
    text.split(|c: char| !c.is_ascii_digit() && c != '.' && c != '-').filter_map(|word| word.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(reply: &str) -> Option<Value> {
        Some(json!(to_tool_call(split(reply)?.1).ok()?))
    }

    #[test]
    fn each_action_becomes_a_tool_call() {
        for (reply, call) in [
            (r#"do(action="Launch", app="微信")"#, json!(["open_app", {"name": "微信"}])),
            (
                r#"do(action="Tap", element=[5, 9], message="付款")"#,
                json!(["tap", {"x": 5, "y": 9, "risky": true}]),
            ),
            (r#"do(action="Double Tap", element=[5,9])"#, json!(["tap", {"x": 5, "y": 9, "count": 2}])),
            (r#"do(action='Long Press', element=(5,9))"#, json!(["long_press", {"x": 5, "y": 9}])),
            (
                r#"do(action="Swipe", start=[1,2], end=[3,4])"#,
                json!(["swipe", {"x": 1, "y": 2, "to_x": 3, "to_y": 4}]),
            ),
            (
                "do(action=\"Type\", text=\"say \"hi\", ok\n(a, end=1)\")",
                json!(["input_text", {"text": "say \"hi\", ok\n(a, end=1)"}]),
            ),
            (r#"do(action="Type_Name", text="C:\dir")"#, json!(["input_text", {"text": "C:\\dir"}])),
            (r#"do(action="Wait", duration="1.5 seconds")"#, json!(["wait", {"ms": 1500}])),
            (
                r#"do(action="Take_over", message="登录")"#,
                json!(["ask_user", {"question": "登录", "hand_over": true}]),
            ),
            (r#"finish(message="a\nb")"#, json!(["finish", {"summary": "a\nb", "success": true}])),
            (
                r#"finish(message="no", success=False)"#,
                json!(["finish", {"summary": "no", "success": false}]),
            ),
        ] {
            assert_eq!(read(reply), Some(call), "{reply}");
        }
    }

    #[test]
    fn the_action_is_found_whatever_became_of_the_tags() {
        for reply in [
            r#"<think>not do(action="Home")</think><answer>do(action="Back")</answer>"#,
            r#"Go back (once). do(action="Back")</answer> (done)"#,
            r#"<think>go back<answer>do(action="Back")"#,
        ] {
            assert_eq!(read(reply), Some(json!(["press_key", {"key": "back"}])), "{reply}");
        }
    }

    #[test]
    fn what_is_in_doubt_is_not_an_action() {
        for reply in [
            r#"<think>maybe do(action="Back")"#,
            r#"do(action="Back") or do(action="Home")"#,
            r#"do(action="Tap", element=[1,2,3,4])"#,
            r#"do(action="Type", text="cut of"#,
            r#"do(action="Shell", text="ls")"#,
        ] {
            assert_eq!(read(reply), None, "{reply}");
        }
    }
}
