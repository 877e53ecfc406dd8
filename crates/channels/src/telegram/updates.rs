//! From Telegram's updates to ours.

use super::types::{self, File, Message, Press, Update};
use crate::{Attachment, AttachmentKind, Chat, Incoming, Sender};
use jiff::Timestamp;
use tapline_base::Lang;
use teloxide::types::User;

pub fn read(updates: &[Update], me: &User, now: Timestamp) -> Vec<Incoming> {
    let mut batch: Vec<Incoming> = Vec::new();
    let mut last_album = None;
    for update in updates {
        let (incoming, album) = match (&update.message, &update.callback_query) {
            (Some(sent), _) => (message(sent, me), sent.media_group_id.as_ref()),
            (_, Some(query)) => (press(query, now), None),
            _ => continue,
        };
        let Some(incoming) = incoming else { continue };
        match batch.last_mut() {
            // An album comes as one update for each picture.
            Some(first) if album.is_some() && album == last_album => {
                first.text += &incoming.text;
                first.attachments.extend(incoming.attachments);
            }
            _ => batch.push(incoming),
        }
        last_album = album;
    }
    batch
}

fn message(sent: &Message, me: &User) -> Option<Incoming> {
    let from = sent.from.as_ref().filter(|from| !from.is_bot)?;
    let (chat, answered) = (chat(&sent.chat), sent.reply_to_message.as_deref());
    let (text, mentioned) = without_mention(&sent.text, me.username.as_deref()?);
    if chat.group && !mentioned && answered.and_then(|it| it.from.as_ref()).is_none_or(|it| it.id != me.id) {
        return None;
    }
    let (text, quoted) = match (&sent.forward_origin, text.strip_prefix("/start")) {
        (Some(_), _) => (String::new(), text),
        (None, Some("")) => ("/help".into(), String::new()),
        (None, Some(code)) if code.starts_with(' ') => (format!("/pair{code}"), String::new()),
        (None, _) => (text, answered.map(|it| it.text.clone()).unwrap_or_default()),
    };
    Some(Incoming {
        id: format!("{}:{}:{}", me.id, chat.id, sent.message_id),
        chat,
        sender: sender(from),
        sent_at: Timestamp::from_second(sent.date).ok()?,
        text,
        quoted,
        attachments: attachment(sent).into_iter().collect(),
        anchor: String::new(),
    })
}

fn press(query: &Press, now: Timestamp) -> Option<Incoming> {
    Some(Incoming {
        id: format!("press:{}", query.id),
        chat: chat(&query.message.as_ref()?.chat),
        sender: sender(&query.from),
        sent_at: now,
        text: query.data.clone()?,
        quoted: String::new(),
        attachments: Vec::new(),
        anchor: String::new(),
    })
}

fn chat(chat: &types::Chat) -> Chat {
    Chat { id: chat.id.to_string(), group: !chat.is_private(), thread: None }
}

fn sender(user: &User) -> Sender {
    Sender {
        id: user.id.to_string(),
        name: user.full_name(),
        lang: user.language_code.as_deref().map(Lang::of_locale),
    }
}

fn without_mention(text: &str, bot: &str) -> (String, bool) {
    let mention = format!("@{bot}").to_ascii_lowercase();
    let whole =
        |at: &usize| !text[at + mention.len()..].starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
    match text.to_ascii_lowercase().match_indices(&mention).map(|(at, _)| at).find(whole) {
        Some(at) => (format!("{}{}", &text[..at], &text[at + mention.len()..]).trim().to_owned(), true),
        None => (text.trim().to_owned(), false),
    }
}

fn attachment(sent: &Message) -> Option<Attachment> {
    // Another's voice must not be heard as an order.
    let voice = match sent.forward_origin {
        Some(_) => AttachmentKind::File,
        None => AttachmentKind::Voice { transcript: None },
    };
    let kinds = [
        (sent.photo.iter().max_by_key(|size| size.width), AttachmentKind::Photo, "photo.jpg"),
        (sent.voice.as_ref(), voice, "voice.ogg"),
        (sent.document.as_ref(), AttachmentKind::File, "file"),
        (sent.video.as_ref(), AttachmentKind::File, "video.mp4"),
        (sent.audio.as_ref(), AttachmentKind::File, "audio.mp3"),
    ];
    kinds.into_iter().find_map(|(file, kind, usual_name)| {
        let File { file_id, file_name, .. } = file?;
        Some(Attachment {
            kind,
            name: file_name.as_deref().unwrap_or(usual_name).into(),
            source: file_id.clone(),
            quoted: false,
        })
    })
}
