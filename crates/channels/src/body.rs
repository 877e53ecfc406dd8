//! The words and files of one message, whether the owner wrote it or only passed it on.

use crate::{Attachment, AttachmentKind, Incoming};
use serde_json::Value;

/// For the model, which would otherwise guess what "this" means.
pub const UNREADABLE: &str = "(a quoted message that could not be read)";

#[derive(Clone, Default)]
pub struct Body {
    pub text: String,
    pub attachments: Vec<Attachment>,
}

impl Body {
    pub fn of(text: impl Into<String>) -> Self {
        Self { text: text.into(), attachments: Vec::new() }
    }

    /// A card, such as a location or a contact, as a line of those `keys` that it has.
    pub fn card(title: &str, fields: &Value, keys: &[&str]) -> Self {
        let describe = |key: &&str| match &fields[key] {
            Value::String(text) if !text.is_empty() => Some(format!("{key}: {text}")),
            Value::Number(number) => Some(format!("{key}: {number}")),
            _ => None,
        };
        let details: Vec<_> = keys.iter().filter_map(describe).collect();
        Self::of(format!("[{title}] {}", details.join(", ")))
    }

    pub fn is_empty(&self) -> bool {
        self.text.trim().is_empty() && self.attachments.is_empty()
    }

    pub fn attach(&mut self, kind: AttachmentKind, name: &str, source: String) {
        let usual = match kind {
            AttachmentKind::Photo => "photo.jpg",
            AttachmentKind::File => "file",
            AttachmentKind::Voice { .. } => "voice.ogg",
        };
        let name = if name.is_empty() { usual } else { name };
        self.attachments.push(Attachment { kind, name: name.into(), source, quoted: false });
    }

    /// Adds another's words on a new line, and its files.
    pub fn append(&mut self, other: Self) {
        push_line(&mut self.text, &other.text);
        self.attachments.extend(other.attachments);
    }

    /// Names who wrote it, if that is known.
    #[must_use]
    pub fn by(mut self, author: &str) -> Self {
        if !author.is_empty() {
            self.text = format!("{author}: {}", self.text);
        }
        self
    }
}

impl Incoming {
    /// Sets what the sender wrote and attached themself.
    pub(crate) fn set_own(&mut self, body: Body) {
        self.text = body.text.trim().into();
        self.attachments.extend(body.attachments);
    }

    /// Adds what the sender quoted, forwarded or shared.
    pub(crate) fn add_quoted(&mut self, body: Body) {
        push_line(&mut self.quoted, if body.is_empty() { UNREADABLE } else { &body.text });
        for mut attachment in body.attachments {
            attachment.quoted = true;
            // Another's voice must not be heard as an order.
            if let AttachmentKind::Voice { transcript } = &attachment.kind {
                if let Some(transcript) = transcript {
                    push_line(&mut self.quoted, transcript);
                    continue;
                }
                attachment.kind = AttachmentKind::File;
            }
            self.attachments.push(attachment);
        }
    }
}

fn push_line(text: &mut String, line: &str) {
    let line = line.trim();
    if !text.is_empty() && !line.is_empty() {
        text.push('\n');
    }
    text.push_str(line);
}

/// Formatting that an app sends beside the text. It is written back in as Markdown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Struck,
    Bold,
    Italic,
    Underlined,
    Code,
}

impl Format {
    /// Empty where the marks would only get in the way: emphasis says nothing if it covers the
    /// `whole` message, and would break a command or script. Striking out always counts.
    pub fn mark(self, formatted: &str, whole: &str) -> &'static str {
        let whole = whole.trim();
        let adds_nothing = formatted.trim() == whole || whole.starts_with(['/', '#', '／', '＃']);
        match self {
            _ if formatted.trim().is_empty() => "",
            Self::Struck => "~~",
            _ if adds_nothing => "",
            Self::Bold => "**",
            Self::Italic => "*",
            Self::Underlined => "__",
            Self::Code => "`",
        }
    }
}
