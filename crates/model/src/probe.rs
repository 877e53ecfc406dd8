//! Finds out, with two or three small requests, whether a model can do what a task needs.

use crate::{CallResult, Content, Failure, Model, Reply, Request, ToolSpec, Turn, Usage};
use bytes::Bytes;
use serde::Serialize;
use serde_json::json;
use tapline_base::{Words, words};

/// The model called a tool, and the server took its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Probe {
    pub images: Sight,
    pub usage: Usage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Sight {
    /// It named the colour of a picture.
    Sees,
    /// The server took the picture, but the model did not name its colour.
    Blind,
    Refuses,
    /// Turned off, or refused earlier.
    Off,
}

impl Probe {
    pub fn summary(&self) -> Words {
        match self.images {
            Sight::Sees => {
                words!("The model calls tools and sees images.", "模型可以调用工具，也能看懂图片。")
            }
            Sight::Blind => words!(
                "The model calls tools, but could not tell what a test image shows. If it is a text model, set [model] vision to never.",
                "模型可以调用工具，但没能认出测试图片。如果它是纯文本模型，请把 [model] vision 设为 never。"
            ),
            Sight::Refuses => words!(
                "The model calls tools. It takes no images, so it works from the screen's text alone.",
                "模型可以调用工具。它不接受图片，因此只依据屏幕文字操作。"
            ),
            Sight::Off => {
                words!("The model calls tools. It is sent no images.", "模型可以调用工具。不会向它发送图片。")
            }
        }
    }
}

const SYSTEM: &str = "This is a connection test. Answer only by calling the tool `report`.";
/// Long on purpose: the count of input tokens then shows whether the tool reached the model.
const DESCRIPTION: &str = "Reports one word to the program that is testing this connection. The program checks \
    that tool calls arrive, that their arguments can be read, and that their results are accepted in the next \
    request. Call it exactly once in each turn, and write nothing else. The word should be a single word in \
    lower case, in English, with no punctuation around it. When you are asked for a certain word, report that \
    word. When you are asked about a picture, report what you see in it, and if you can see no picture, report \
    the word none. The tool changes nothing, costs nothing, and is always safe to call. It needs no permission, \
    and there is no need to explain the call, to confirm it first, or to say anything after it.";
/// The tool alone is over 150 tokens; the rest, with any chat template, stays well below this.
const WITHOUT_TOOL: u64 = 120;

pub async fn probe(model: &dyn Model) -> Result<Probe, Words> {
    let parameters =
        json!({"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]});
    let tools = [ToolSpec { name: "report".into(), description: DESCRIPTION.into(), parameters }];
    let ask = async |turns: &[Turn]| model.ask(Request { system: SYSTEM, tools: &tools, turns }).await;

    let first = Turn::User(vec![Content::Text("Call report with the word \"ready\".".into())]);
    let reply = ask(std::slice::from_ref(&first)).await.map_err(|error| error.why)?;
    if !reply.calls.iter().any(|call| call.name == "report" && call.arguments.is_ok()) {
        return Err(no_call(model.name(), &reply));
    }
    let (mut usage, shown) = (reply.usage, model.takes_images());
    let with_results = |content: &[Content]| {
        let results = reply.calls.iter().map(|call| CallResult {
            id: call.id.clone(),
            name: call.name.clone(),
            content: content.into(),
            failed: false,
        });
        [first.clone(), Turn::Assistant(reply.clone()), Turn::Results(results.collect())]
    };
    let content = [
        Content::Text("Now report the colour of the picture.".into()),
        Content::Image { mime: "image/png", data: Bytes::from_static(include_bytes!("green.png")) },
    ];
    if shown {
        match ask(&with_results(&content)).await {
            Ok(reply) => {
                usage += reply.usage;
                let said =
                    reply.calls.iter().fold(reply.text, |said, call| said + &call.replayed().to_string());
                let images = if said.to_lowercase().contains("green") { Sight::Sees } else { Sight::Blind };
                return Ok(Probe { images, usage });
            }
            Err(error) if error.kind == Failure::Images => {}
            Err(error) => return Err(error.why),
        }
    }
    // A server that takes no result at all must not pass for one that only takes no images.
    usage += ask(&with_results(&content[..1])).await.map_err(|error| error.why)?.usage;
    Ok(Probe { images: if shown { Sight::Refuses } else { Sight::Off }, usage })
}

fn no_call(name: &str, reply: &Reply) -> Words {
    if reply.cut_off {
        words!(
            "The model {name} ran out of tokens before it called a tool. Raise [model] max_tokens.",
            "模型 {name} 还没调用工具就用完了 token。请调大 [model] max_tokens。"
        )
    } else if !reply.calls.is_empty() {
        words!(
            "The model {name} made a tool call that cannot be read. Use a more capable model.",
            "模型 {name} 发出的工具调用无法解析。请改用能力更强的模型。"
        )
    } else if reply.usage.input < WITHOUT_TOOL {
        words!(
            "The server dropped the tools without a word, so the model {name} never saw them. Its chat template has no place for tools: start llama.cpp with --jinja and a --chat-template-file that has, or use another model.",
            "服务悄悄丢弃了工具定义，模型 {name} 根本没有看到。它的对话模板不支持工具：请用 --jinja 和支持工具的 --chat-template-file 启动 llama.cpp，或改用其他模型。"
        )
    } else {
        words!(
            "The model {name} answered in words and called no tool. Use a model that can call tools, and check that the server has tool calling turned on.",
            "模型 {name} 只回复了文字，没有调用工具。请改用支持工具调用的模型，并确认服务端已开启该功能。"
        )
    }
}
