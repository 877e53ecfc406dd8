//! A request in the shape that all dialects want: the user and the model speak in turn, and
//! nothing is empty.

use crate::{CallResult, Content, ModelSettings, Reply, Request, ToolSpec, Turn, endpoint::Endpoint};
use base64::{Engine, prelude::BASE64_STANDARD};

const NO_SCREENSHOT: &str = "(image left out)";
const NO_PHOTO: &str = "(The owner attached a picture that could not be sent to you. Say so in your answer.)";

pub struct Prompt<'a> {
    pub settings: &'a ModelSettings,
    pub endpoint: &'a Endpoint,
    pub system: &'a str,
    pub tools: &'a [ToolSpec],
    pub messages: Vec<Message<'a>>,
}

pub enum Message<'a> {
    /// The results of the model's last calls, then what else was said.
    User(Vec<Outcome<'a>>, Contents<'a>),
    Model(&'a Reply),
}

pub struct Outcome<'a> {
    pub id: &'a str,
    pub name: &'a str,
    pub failed: bool,
    pub content: Contents<'a>,
}

#[derive(Default)]
pub struct Contents<'a>(pub Vec<Part<'a>>);

#[derive(Clone, Copy)]
pub enum Part<'a> {
    Text(&'a str),
    Image { mime: &'a str, data: &'a [u8] },
}

/// Which images are sent. A note stands in for each of the others.
#[derive(Clone, Copy, PartialEq)]
pub enum Images {
    All,
    ScreenshotsOnly,
    None,
}

impl<'a> Prompt<'a> {
    pub fn new(
        request: Request<'a>,
        settings: &'a ModelSettings,
        endpoint: &'a Endpoint,
        images: Images,
    ) -> Self {
        let mut messages = Vec::new();
        for turn in request.turns {
            let mut outcomes = Vec::new();
            let mut said = Contents::default();
            match turn {
                Turn::Assistant(reply) => {
                    if !reply.is_empty() {
                        messages.push(Message::Model(reply));
                    }
                    continue;
                }
                Turn::User(content) => said = Contents::new(content, images),
                Turn::Results(results) => {
                    outcomes.extend(results.iter().map(|result| Outcome::new(result, images)))
                }
            }
            if let Some(Message::User(earlier_outcomes, earlier)) = messages.last_mut() {
                earlier_outcomes.extend(outcomes);
                earlier.0.extend(said.0);
            } else {
                messages.push(Message::User(outcomes, said));
            }
        }
        Self { settings, endpoint, system: request.system, tools: request.tools, messages }
    }

    pub fn system(&self) -> Option<&str> {
        Some(self.system).filter(|system| !system.trim().is_empty())
    }

    /// All that the user and the tools said.
    pub fn parts(&self) -> impl Iterator<Item = Part<'a>> {
        self.messages.iter().flat_map(Message::parts)
    }

    pub fn has_images(&self) -> bool {
        self.parts().any(Part::is_image)
    }
}

impl<'a> Message<'a> {
    /// What the user and the tools said in it.
    pub fn parts(&self) -> Vec<Part<'a>> {
        let Self::User(outcomes, said) = self else { return Vec::new() };
        outcomes.iter().flat_map(|outcome| outcome.content.iter()).chain(said.iter()).collect()
    }
}

impl<'a> Outcome<'a> {
    fn new(result: &'a CallResult, images: Images) -> Self {
        let mut content = Contents::new(&result.content, images);
        if content.iter().all(Part::is_image) {
            content.0.insert(0, Part::Text(if result.failed { "failed" } else { "ok" }));
        }
        Self { id: &result.id, name: &result.name, failed: result.failed, content }
    }
}

impl Part<'_> {
    pub fn is_image(self) -> bool {
        matches!(self, Self::Image { .. })
    }
}

impl<'a> Contents<'a> {
    fn new(all: &'a [Content], images: Images) -> Self {
        let kept = all.iter().filter_map(|content| match content {
            Content::Text(text) if text.trim().is_empty() => None,
            Content::Text(text) => Some(Part::Text(text)),
            Content::Image { .. } if images == Images::None => Some(Part::Text(NO_SCREENSHOT)),
            Content::Photo { .. } if images != Images::All => Some(Part::Text(NO_PHOTO)),
            Content::Image { mime, data } | Content::Photo { mime, data } => Some(Part::Image { mime, data }),
        });
        Self(kept.collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = Part<'a>> {
        self.0.iter().copied()
    }

    pub fn text(&self) -> String {
        let texts =
            self.iter().filter_map(|part| if let Part::Text(text) = part { Some(text) } else { None });
        Vec::from_iter(texts).join("\n\n")
    }

    pub fn images(&self) -> impl Iterator<Item = Part<'a>> {
        self.iter().filter(|part| part.is_image())
    }

    pub fn is_text(&self) -> bool {
        self.images().next().is_none()
    }
}

pub fn base64(data: &[u8]) -> String {
    BASE64_STANDARD.encode(data)
}

pub fn data_url(mime: &str, data: &[u8]) -> String {
    format!("data:{mime};base64,{}", base64(data))
}
