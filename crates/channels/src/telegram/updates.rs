//! From Telegram's updates to ours.

use super::{
    entities,
    types::{Attached, Message, RawCallbackQuery, Update},
};
use crate::{AttachmentKind, Chat, Incoming, Sender, body::Body, markup::parse_button_data, wire::JsonExt};
use jiff::Timestamp;
use serde_json::Value;
use tapline_base::{Lang, text::fold};
use teloxide::types::User;

pub fn read(updates: &[Update], me: &User, now: Timestamp) -> Vec<Incoming> {
    let mut batch: Vec<Incoming> = Vec::new();
    let mut last_album = None;
    for update in updates {
        let (incoming, album) = match (&update.message, &update.callback_query) {
            (Some(sent), _) => (message(sent, me), sent.media_group_id.as_ref()),
            (_, Some(query)) => (press(query, now), None),
            _ => (update.edited_message.as_ref().and_then(|edited| edited_secret(edited, me)), None),
        };
        let Some(incoming) = incoming else { continue };
        match batch.last_mut() {
            // An album comes as one update for each picture.
            Some(first) if album.is_some() && album == last_album => {
                first.text += &incoming.text;
                if !first.quoted.contains(&incoming.quoted) {
                    first.quoted += &incoming.quoted;
                }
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
    let chat = chat(sent);
    // Every message in a topic counts as a reply to the notice that the topic was made.
    let answered = sent.reply_to_message.as_deref().filter(|it| it.forum_topic_created.is_none());
    let answers_me = answered.and_then(|it| it.from.as_ref()).is_some_and(|author| author.id == me.id);
    let bot = me.username.as_deref()?;
    let (text, mentioned) = without_mention(&entities::as_markdown(sent, bot), bot);
    if chat.group && !mentioned && !answers_me {
        return None;
    }
    let id = format!("{}:{}:{}", me.id, chat.id, sent.message_id);
    let mut incoming = begin(id, chat, from, Timestamp::from_second(sent.date).ok()?);
    if let Some(origin) = &sent.forward_origin {
        incoming.add_quoted(passed_on(text, &sent.attached).by(&author_of(origin)));
        return Some(incoming);
    }
    let text = match text.strip_prefix("/start") {
        Some("") => "/help".into(),
        Some(code) if code.starts_with(' ') => format!("/pair{code}"),
        _ => text,
    };
    incoming.set_own(with_files(text, &sent.attached));
    let passage = sent.quote["text"].non_empty();
    if let Some(answered) = answered {
        let text = passage.unwrap_or_else(|| entities::as_markdown(answered, bot));
        incoming.add_quoted(passed_on(text, &answered.attached));
    } else if let Some(elsewhere) = &sent.external_reply {
        incoming.add_quoted(passed_on(passage.unwrap_or_default(), elsewhere));
    }
    if let Some(card) = card(&sent.attached) {
        incoming.add_quoted(card);
    }
    Some(incoming)
}

/// An edit gives no order. One that brings a secret still counts, so that it is deleted.
fn edited_secret(edited: &Message, me: &User) -> Option<Incoming> {
    let incoming = message(edited, me).filter(|incoming| begins_with_secret(&incoming.text))?;
    let at = edited.edit_date?;
    let id = format!("edit:{at}:{}", incoming.id);
    Some(Incoming { id, sent_at: Timestamp::from_second(at).ok()?, ..incoming })
}

fn begins_with_secret(text: &str) -> bool {
    let folded = fold(text);
    let first_word = folded.trim_start_matches('/').split([' ', ':']).next();
    matches!(first_word, Some("secret" | "密码"))
}

fn press(query: &RawCallbackQuery, now: Timestamp) -> Option<Incoming> {
    let mut incoming = begin(format!("press:{}", query.id), chat(query.message.as_ref()?), &query.from, now);
    incoming.text = parse_button_data(query.data.as_ref()?).reply.into();
    Some(incoming)
}

fn begin(id: String, chat: Chat, from: &User, sent_at: Timestamp) -> Incoming {
    Incoming { chat, sender: sender(from), ..Incoming::new(id, String::new(), None, sent_at) }
}

fn chat(sent: &Message) -> Chat {
    let topic = sent.message_thread_id.filter(|_| sent.is_topic_message);
    Chat {
        id: sent.chat.id.to_string(),
        group: !sent.chat.is_private(),
        thread: topic.map(|id| id.to_string()),
    }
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

fn author_of(origin: &Value) -> String {
    let user = &origin["sender_user"];
    let names = [
        &user["first_name"],
        &user["last_name"],
        &origin["sender_user_name"],
        &origin["sender_chat"]["title"],
        &origin["chat"]["title"],
    ];
    names.into_iter().filter_map(JsonExt::non_empty).collect::<Vec<_>>().join(" ")
}

fn passed_on(text: String, attached: &Attached) -> Body {
    let mut body = with_files(text, attached);
    body.append(card(attached).unwrap_or_default());
    body
}

fn with_files(text: String, attached: &Attached) -> Body {
    let files = [
        (attached.photo.iter().max_by_key(|size| size.width), AttachmentKind::Photo, "photo.jpg"),
        (attached.voice.as_ref(), AttachmentKind::Voice { transcript: None }, "voice.ogg"),
        (attached.document.as_ref(), AttachmentKind::File, "file"),
        (attached.video.as_ref().or(attached.video_note.as_ref()), AttachmentKind::File, "video.mp4"),
        (attached.audio.as_ref(), AttachmentKind::File, "audio.mp3"),
    ];
    let mut body = Body::of(text);
    for (file, kind, usual_name) in files {
        if let Some(file) = file {
            body.attach(kind, file.file_name.as_deref().unwrap_or(usual_name), file.file_id.clone());
        }
    }
    body
}

fn card(attached: &Attached) -> Option<Body> {
    if let Some(location) = &attached.location {
        let mut body = Body::card("Location", location, &["latitude", "longitude"]);
        if let Some(venue) = &attached.venue {
            body.append(Body::card("Place", venue, &["title", "address"]));
        }
        return Some(body);
    }
    if let Some(contact) = &attached.contact {
        return Some(Body::card("Contact", contact, &["first_name", "last_name", "phone_number", "vcard"]));
    }
    let poll = attached.poll.as_ref()?;
    let mut body = Body::card("Poll", poll, &["question"]);
    poll["options"].items().iter().for_each(|option| body.append(Body::of(option["text"].text())));
    Some(body)
}

#[cfg(test)]
mod tests {
    use super::begins_with_secret;

    #[test]
    fn an_edit_brings_a_secret_after_any_kind_of_space() {
        for text in ["secret abc", "Secret\nabc", "密码\u{3000}abc", "／secret：abc"] {
            assert!(begins_with_secret(text), "{text}");
        }
        assert!(!begins_with_secret("secretary's number"));
    }
}
