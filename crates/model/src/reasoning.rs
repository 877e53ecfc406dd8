//! Takes a model's reasoning out of what it says. A mark that the text only talks about stays.

/// The marks around reasoning, by the chat templates that write them.
const REASONING: &[(&str, &str)] = &[
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<reflection>", "</reflection>"),
    ("<scratchpad>", "</scratchpad>"),
    ("<Thought>", "</Thought>"),
    ("<THINK>", "</THINK>"),
    // Doubao's Seed, MiniMax, Kimi, Mistral, Cohere, OpenThinker, Gemma and gpt-oss.
    ("<seed:think>", "</seed:think>"),
    ("<mm:think>", "</mm:think>"),
    ("◁think▷", "◁/think▷"),
    ("[THINK]", "[/THINK]"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|channel>thought", "<channel|>"),
    ("<|channel|>analysis<|message|>", "<|end|>"),
];
pub const BOX_TOKENS: [&str; 2] = ["<|begin_of_box|>", "<|end_of_box|>"];
/// These wrap the answer itself, so only the marks go.
const WRAPPERS: &[&str] = &[
    BOX_TOKENS[0],
    BOX_TOKENS[1],
    "<|START_RESPONSE|>",
    "<|END_RESPONSE|>",
    "<|begin_of_solution|>",
    "<|end_of_solution|>",
    "<|start|>assistant",
    "<|channel|>final<|message|>",
    "<|return|>",
    "<|im_end|>",
    "<|eot_id|>",
    "<｜end▁of▁sentence｜>",
];

pub fn without_thinking(text: &str) -> String {
    let mut answer = String::new();
    let mut rest = text;
    // Each is searched for to the end only once, which keeps the time linear.
    let mut never_closed = Vec::new();
    let mut has_reasoned = false;
    while let Some(first) = rest.chars().next() {
        let mut kept = first.len_utf8();
        if first == '`' {
            kept = code_length(rest);
        } else if let Some(mark) = mark_at(rest)
            && !is_mentioned(&answer, &rest[mark.text().len()..])
        {
            let after = &rest[mark.text().len()..];
            match mark {
                Mark::Wrapper(_) => {
                    rest = after;
                    continue;
                }
                // The chat template opened it, so everything so far was reasoning.
                Mark::Close(_) if !has_reasoned && !after.trim_start().is_empty() => {
                    answer.clear();
                    has_reasoned = true;
                    rest = after;
                    continue;
                }
                Mark::Close(_) => {
                    rest = after;
                    continue;
                }
                Mark::Open { close, .. } => {
                    if !never_closed.contains(&close) {
                        if let Some(answer_on) = after_close(after, close) {
                            let pair = &rest[..rest.len() - answer_on.len()];
                            if is_within_a_sentence(&answer, pair, answer_on) {
                                answer.push_str(pair);
                            }
                            has_reasoned = true;
                            rest = answer_on;
                            continue;
                        }
                        never_closed.push(close);
                    }
                    // Reasoning that was cut off starts a line. Elsewhere the mark is a word of the answer.
                    let starts_line = answer.trim_end_matches(' ').is_empty() || answer.ends_with('\n');
                    if starts_line && !after.starts_with(' ') {
                        break;
                    }
                }
            }
        }
        answer.push_str(&rest[..kept]);
        rest = &rest[kept..];
    }
    let answer = answer.trim();
    let unwrapped = answer.strip_prefix("<answer>").and_then(|inner| inner.strip_suffix("</answer>"));
    unwrapped.unwrap_or(answer).trim().into()
}

enum Mark {
    Open { open: &'static str, close: &'static str },
    Close(&'static str),
    Wrapper(&'static str),
}

impl Mark {
    fn text(&self) -> &'static str {
        let (Self::Open { open: text, .. } | Self::Close(text) | Self::Wrapper(text)) = self;
        text
    }
}

fn mark_at(text: &str) -> Option<Mark> {
    if !text.starts_with(['<', '[', '◁']) {
        return None;
    }
    for &(open, close) in REASONING {
        if text.starts_with(open) {
            return Some(Mark::Open { open, close });
        }
        if text.starts_with(close) {
            return Some(Mark::Close(close));
        }
    }
    WRAPPERS.iter().copied().find(|wrapper| text.starts_with(wrapper)).map(Mark::Wrapper)
}

/// Whether a mark between these texts is in quotes, or stands in a sentence as a word does.
fn is_mentioned(before: &str, after: &str) -> bool {
    let is_quoted = before.ends_with(['"', '\'', '“', '‘', '「', '`', '(', '（', '*'])
        && after.starts_with(['"', '\'', '”', '’', '」', '`', ')', '）', '*']);
    // Neither reasoning nor an answer begins like this.
    let ends_clause = after.starts_with([',', ';', '，', '。', '、', '；', '？']);
    let follows_colon = before.trim_end_matches(' ').ends_with([':', '：']) && after.starts_with(' ');
    let follows_word =
        before.strip_suffix(' ').is_some_and(|sentence| sentence.ends_with(char::is_alphanumeric));
    is_quoted
        || ends_clause
        || follows_colon
        || (follows_word && (after.is_empty() || after.starts_with([' ', '.', ',', '?', '，', '。', '？'])))
}

/// Whether a sentence runs on around this pair of marks. No model stops to reason there.
fn is_within_a_sentence(before: &str, pair: &str, after: &str) -> bool {
    let is_unfinished = |last: char| last.is_alphanumeric() || [':', '：', ',', '，'].contains(&last);
    let goes_on = after.chars().next().is_some_and(|next| next != '\n');
    before.trim_end_matches(' ').ends_with(is_unfinished) && goes_on && !pair.contains('\n')
}

fn after_close<'a>(reasoning: &'a str, close: &str) -> Option<&'a str> {
    let mut closes =
        reasoning.match_indices(close).map(|(at, _)| (&reasoning[..at], &reasoning[at + close.len()..]));
    let (_, after) = closes.find(|(before, after)| !(before.ends_with('`') && after.starts_with('`')))?;
    Some(after)
}

/// The length of the code span or block that starts `text`, or of its backticks if nothing closes them.
fn code_length(text: &str) -> usize {
    let body = text.trim_start_matches('`');
    let fence = &text[..text.len() - body.len()];
    let Some(end) = body.find(fence) else { return fence.len() };
    let is_block = fence.len() >= 3;
    if is_block || !body[..end].contains('\n') { end + 2 * fence.len() } else { fence.len() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reasoning_never_reaches_the_answer() {
        for said in [
            "<think>plan</think>好了",
            "<think> it's ` odd, and `</think>` ends it </think> 好了",
            "plan\n</think>\n\n好了",
            "plan</think><answer><|begin_of_box|>好了<|end_of_box|></answer>",
            "<think>b</think>好了<thought>d</thought>",
            "好<think>\nb\n</think>了<|im_end|>",
            "好了\n<think>and then",
            "<|channel|>analysis<|message|>plan<|end|><|start|>assistant<|channel|>final<|message|>好了",
        ] {
            assert_eq!(without_thinking(said), "好了", "{said}");
        }
        for (open, close) in REASONING {
            assert_eq!(without_thinking(&format!("{open}plan{close}好了")), "好了");
            assert_eq!(without_thinking(&format!("{open}cut off")), "");
        }
    }

    #[test]
    fn an_answer_about_the_marks_stays_whole() {
        for said in [
            "1 < 2, I think>",
            "`<think>` opens it, and `</think>` ends it.",
            "Like this:\n```xml\n<think>plan</think>\n```\nThat is all.",
            "It goes between <think> and </think>, usually.",
            "模型用<think>标签开头",
            "It ends with “</think>” there.",
            "它以<think>开头，以</think>结尾。",
            "他说：</think> 是结束标记，对吗",
            "The note says: <think>buy milk</think> and more",
            "Use (<think>) and (</think>) as marks",
            "Marks: <think>, </think>, and no others",
            "**<think>** opens and **</think>** closes",
            "[THINK] is the title of the book",
        ] {
            assert_eq!(without_thinking(said), said);
        }
    }
}
