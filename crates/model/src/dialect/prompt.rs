//! A request in the shape that all dialects want: the user and the model speak in turn, and
//! nothing is empty.

use crate::{Content, ModelSettings, Reply, Request, ToolSpec, Turn, endpoint::Endpoint};
use base64::{Engine, prelude::BASE64_STANDARD};
use std::borrow::Cow;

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
pub struct Contents<'a>(pub Vec<Cow<'a, Content>>);

impl<'a> Prompt<'a> {
    pub fn new(
        request: Request<'a>,
        settings: &'a ModelSettings,
        endpoint: &'a Endpoint,
        images: bool,
    ) -> Self {
        let contents = |all| Contents::new(all, images);
        let mut messages = Vec::new();
        for turn in request.turns {
            let (results, said) = match turn {
                Turn::Assistant(reply) => {
                    if !reply.calls.is_empty() || !reply.text.trim().is_empty() {
                        messages.push(Message::Model(reply));
                    }
                    continue;
                }
                Turn::User(said) => (&[][..], contents(said)),
                Turn::Results(results) => (&results[..], Contents::default()),
            };
            let outcomes = results.iter().map(|result| {
                let mut content = contents(&result.content);
                if content.texts().next().is_none() {
                    content.0.insert(
                        0,
                        Cow::Owned(Content::Text(if result.failed { "failed" } else { "ok" }.into())),
                    );
                }
                Outcome { id: &result.id, name: &result.name, failed: result.failed, content }
            });
            if let Some(Message::User(earlier_outcomes, earlier)) = messages.last_mut() {
                earlier_outcomes.extend(outcomes);
                earlier.0.extend(said.0);
            } else {
                messages.push(Message::User(outcomes.collect(), said));
            }
        }
        Self { settings, endpoint, system: request.system, tools: request.tools, messages }
    }

    pub fn system(&self) -> Option<&str> {
        Some(self.system).filter(|system| !system.trim().is_empty())
    }

    /// All that the user and the tools said.
    pub fn contents(&self) -> impl Iterator<Item = &Content> {
        let from_user = self.messages.iter().filter_map(|message| match message {
            Message::User(outcomes, said) => {
                Some(outcomes.iter().map(|outcome| &outcome.content).chain([said]))
            }
            Message::Model(_) => None,
        });
        from_user.flatten().flat_map(Contents::iter)
    }
}

impl<'a> Contents<'a> {
    fn new(all: &'a [Content], images: bool) -> Self {
        let kept = all.iter().filter_map(|content| match content {
            Content::Text(text) if text.trim().is_empty() => None,
            Content::Image { .. } if !images => Some(Cow::Owned(Content::Text("(image left out)".into()))),
            _ => Some(Cow::Borrowed(content)),
        });
        Self(kept.collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Content> {
        self.0.iter().map(AsRef::as_ref)
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.iter().filter_map(|content| if let Content::Text(text) = content { Some(&**text) } else { None })
    }

    pub fn text(&self) -> String {
        Vec::from_iter(self.texts()).join("\n\n")
    }

    pub fn images(&self) -> impl Iterator<Item = &Content> {
        self.iter().filter(|content| matches!(content, Content::Image { .. }))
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
