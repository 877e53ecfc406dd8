//! Finds out whether a model can do what a task needs. It sends what a task sends: the real
//! prompt and tools, then a result with a screenshot and a remark after it. No call is carried out.

use crate::{CallResult, Content, Coordinates, Failure, Model, ModelError, Reply, Request, ToolSpec, Turn};
use bytes::Bytes;
use serde_json::Value;
use tapline_base::{Words, words};

/// The model called a tool, and the server took its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    /// It named a colour in a picture.
    Sees(Aim),
    /// The server took the picture, but the model did not name the colour.
    Blind,
    RefusesImages,
    /// Turned off, or refused earlier.
    ImagesOff,
}

/// Where a model's taps on two buttons of a picture landed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    Hits,
    /// They would hit, if they were read in this frame.
    NeedsFrame(Coordinates),
    Misses,
    /// It gave no points.
    Unknown,
}

impl Probe {
    /// Whether tasks would tap the wrong places until a setting is changed.
    pub fn needs_attention(self) -> bool {
        matches!(self, Self::Sees(Aim::NeedsFrame(_)))
    }

    pub fn summary(self) -> Words {
        match self {
            Self::Sees(aim) => {
                let sees =
                    words!("The model calls tools and sees images.", "模型可以调用工具，也能看懂图片。");
                aim.summary().iter().fold(sees, Words::then)
            }
            Self::Blind => words!(
                "The model calls tools, but could not tell what a test image shows. If it is a text model, set [model] vision to never.",
                "模型可以调用工具，但没能认出测试图片。如果它是纯文本模型，请把 [model] vision 设为 never。"
            ),
            Self::RefusesImages => words!(
                "The model calls tools. It takes no images, so it works from the screen's text alone.",
                "模型可以调用工具。它不接受图片，因此只依据屏幕文字操作。"
            ),
            Self::ImagesOff => {
                words!("The model calls tools. It is sent no images.", "模型可以调用工具。不会向它发送图片。")
            }
        }
    }
}

impl Aim {
    fn summary(self) -> Option<Words> {
        Some(match self {
            Self::Hits => words!("Its taps land where it means them to.", "它给出的点击位置准确。"),
            Self::NeedsFrame(Coordinates::Thousandths) => words!(
                "It gives points from 0 to 1000, so its taps would miss. Set [model] coordinates to thousandths.",
                "它给出的坐标范围是 0 到 1000，点击会偏离目标。请把 [model] coordinates 设为 thousandths。"
            ),
            Self::NeedsFrame(Coordinates::Pixels) => words!(
                "It gives points in pixels, so its taps would miss. Set [model] coordinates to pixels.",
                "它给出的坐标是像素，点击会偏离目标。请把 [model] coordinates 设为 pixels。"
            ),
            Self::Misses => words!(
                "It missed the buttons of a test image, so it may fail on screens that have no numbered elements.",
                "它没有点中测试图片里的按钮，在没有编号元素的界面上可能会失败。"
            ),
            Self::Unknown => return None,
        })
    }
}

const PICTURE: &[u8] = include_bytes!("buttons.png");
const PICTURE_SIZE: [f64; 2] = [576.0, 1280.0];
/// Their middles are far apart in the two frames, and with x and y swapped.
const BUTTONS: [(&str, [f64; 2]); 2] = [("green", [460.0, 220.0]), ("purple", [120.0, 1100.0])];
/// As a share of the picture's side.
const TOLERANCE: f64 = 0.04;

pub async fn probe(model: &dyn Model, system: &str, tools: &[ToolSpec]) -> Result<Probe, Words> {
    let task =
        "This is a connection test, with nothing to do on the phone. Call finish with the summary \"ready\".";
    let mut test = Conversation { model, system, tools, turns: Vec::new() };
    let screen = if model.needs_screenshots() { test.screen() } else { Vec::new() };
    test.turns.push(Turn::User([vec![text(task)], screen].concat()));
    let first = test.ask().await.map_err(|error| error.why)?;
    if !first.calls.iter().any(|call| call.arguments.is_ok()) {
        return Err(test.why_no_call(&first));
    }
    let question = "Call finish again. As its summary, name in English the colour of the upper button in the screenshot.";
    let sends_images = model.takes_images();
    test.answer(first, test.screen(), question);
    let second = match test.ask().await {
        Ok(reply) => reply,
        Err(error) if error.kind == Failure::Images => {
            // A server that takes no result at all must not pass for one that only takes no images.
            test.ask().await.map_err(|error| error.why)?;
            return Ok(Probe::RefusesImages);
        }
        Err(error) => return Err(error.why),
    };
    if !sends_images {
        return Ok(Probe::ImagesOff);
    }
    let arguments = String::from_iter(second.calls.iter().map(|call| call.replayed().to_string()));
    let said = (arguments + &second.text).to_lowercase();
    if !said.contains("green") && !said.contains('绿') {
        return Ok(Probe::Blind);
    }
    Ok(Probe::Sees(test.measure_aim(second).await.unwrap_or(Aim::Unknown)))
}

struct Conversation<'a> {
    model: &'a dyn Model,
    system: &'a str,
    tools: &'a [ToolSpec],
    turns: Vec<Turn>,
}

impl Conversation<'_> {
    async fn ask(&self) -> Result<Reply, ModelError> {
        self.model.ask(Request { system: self.system, tools: self.tools, turns: &self.turns }).await
    }

    fn screen(&self) -> Vec<Content> {
        let [width, height] = frame_size(self.model.coordinates());
        let picture = Content::Image { mime: "image/png", data: Bytes::from_static(PICTURE) };
        vec![Content::Text(format!("Screen (x,y within {width}x{height}):")), picture]
    }

    /// Gives `content` as the result of the last call of `reply`, and then says `remark`.
    fn answer(&mut self, reply: Reply, content: Vec<Content>, remark: &str) {
        let mut results = Vec::from_iter(reply.calls.iter().map(|call| CallResult {
            id: call.id.clone(),
            name: call.name.clone(),
            content: Vec::new(),
            failed: false,
        }));
        if let Some(last) = results.last_mut() {
            last.content = content;
        }
        self.turns.extend([Turn::Assistant(reply), Turn::Results(results), Turn::User(vec![text(remark)])]);
    }

    async fn measure_aim(&mut self, mut last: Reply) -> Option<Aim> {
        let mut fitting = vec![Coordinates::Pixels, Coordinates::Thousandths];
        for (colour, middle) in BUTTONS {
            self.answer(last, Vec::new(), &format!("Now tap the middle of the {colour} button, by x and y."));
            last = self.ask().await.ok()?;
            let arguments = last.calls.first()?.arguments.as_ref().ok()?;
            let point = [number(arguments.get("x")?)?, number(arguments.get("y")?)?];
            fitting.retain(|frame| hits(point, *frame, middle));
        }
        Some(match fitting.first() {
            Some(frame) if *frame == self.model.coordinates() => Aim::Hits,
            Some(frame) => Aim::NeedsFrame(*frame),
            None => Aim::Misses,
        })
    }

    fn why_no_call(&self, reply: &Reply) -> Words {
        let name = self.model.name();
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
        } else if !self.model.needs_screenshots() && reply.usage.input < self.fewest_tokens_with_tools() {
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

    /// A token is about four bytes. Only a third of the tools is counted, as servers rewrite schemas.
    fn fewest_tokens_with_tools(&self) -> u64 {
        let tool_bytes: usize = self.tools.iter().map(ToolSpec::bytes).sum();
        (self.system.len() + tool_bytes / 3) as u64 / 4
    }
}

fn text(text: &str) -> Content {
    Content::Text(text.into())
}

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())
}

fn frame_size(frame: Coordinates) -> [f64; 2] {
    match frame {
        Coordinates::Pixels => PICTURE_SIZE,
        Coordinates::Thousandths => [1000.0; 2],
    }
}

fn hits(point: [f64; 2], frame: Coordinates, middle: [f64; 2]) -> bool {
    let size = frame_size(frame);
    (0..2).all(|axis| (point[axis] / size[axis] - middle[axis] / PICTURE_SIZE[axis]).abs() <= TOLERANCE)
}
