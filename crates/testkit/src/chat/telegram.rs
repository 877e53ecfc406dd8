use super::{Button, Fake, FakeTelegram, Media, Sent, SharedItem, UserMessage, Vendor, fake::Backend};
use crate::server::{Call, inner, items, now, number, reply, text};
use axum::response::Response;
use serde_json::{Value, json};
use std::{collections::BTreeMap, time::Duration};

/// The Bot API.
#[derive(Default)]
pub struct Telegram {
    polls: usize,
    /// The commands' names and lines, by language.
    menus: BTreeMap<String, Vec<(String, String)>>,
    /// Method, status and description.
    failures: Vec<(String, u16, String)>,
}

type ApiResult = Result<Value, (u16, String)>;

impl Fake<Telegram> {
    pub const TOKEN: &str = Telegram::SECRET;
    pub const USERNAME: &str = "tapline_test_bot";

    /// The next call of `method` fails. A 429 asks for a wait of one second.
    pub fn fail_next(&self, method: &str, status: u16, description: &str) {
        self.backend
            .vendor(|vendor| vendor.failures.push((method.to_lowercase(), status, description.into())));
    }

    /// The names and lines of the command menu that a user of this language sees.
    pub fn menu(&self, language: &str) -> Vec<(String, String)> {
        self.backend
            .vendor(|vendor| vendor.menus.get(language).or(vendor.menus.get("")).cloned().unwrap_or_default())
    }

    /// Adds any update, such as an `edited_message`.
    pub fn push(&self, kind: &str, body: Value) {
        self.add_event(json!({kind: body}));
    }
}

impl Vendor for Telegram {
    const NAME: &str = "telegram";
    const SECRET: &str = "4242:AAHdqTcvCH1vGWJxfSeofSAs0K5PALDsaw1";
    const GROUP: Option<&str> = Some("-500");
    const RATE: (usize, u64) = (30, 1000);

    fn config(url: &str) -> Value {
        json!({"token": Self::SECRET, "api_url": url})
    }

    fn message(backend: &Backend<Self>, id: usize, user: i64, said: &UserMessage) -> Value {
        let (chat, words) = match &said.group {
            Some((group, true)) => (group.clone(), format!("@{} {}", FakeTelegram::USERNAME, said.text)),
            Some((group, false)) => (group.clone(), said.text.clone()),
            None => (user.to_string(), said.text.clone()),
        };
        let mut message = json!({"message_id": id + 100_000, "date": said.at() / 1000, "chat": chat_of(&chat), "from": person(user)});
        message[if said.media.is_some() { "caption" } else { "text" }] = words.into();
        if let Some(media) = &said.media {
            let (key, value) = described(media, backend.store(media.clone()));
            message[key] = value;
        }
        if let Some(topic) = said.thread {
            message["is_topic_message"] = true.into();
            message["message_thread_id"] = topic.into();
            message["reply_to_message"] = json!({"message_id": topic, "date": 1, "chat": chat_of(&chat), "forum_topic_created": {"name": "Topic"}});
        }
        match &said.shared {
            Some(SharedItem::Forward(words)) => {
                message["text"] = words.as_str().into();
                message["forward_origin"] =
                    json!({"type": "hidden_user", "date": 1, "sender_user_name": "Ann"});
            }
            Some(SharedItem::Location) => {
                message["location"] = json!({"latitude": 52.52, "longitude": 13.4});
                message["venue"] =
                    json!({"location": message["location"], "title": "Elm Cafe", "address": "12 Elm Street"});
            }
            Some(SharedItem::Contact) => {
                message["contact"] = json!({"first_name": "Ann", "phone_number": "+15550100"})
            }
            Some(SharedItem::QuotedPhoto(bytes)) => {
                let photo = Media::Photo(bytes.clone());
                let (_, sizes) = described(&photo, backend.store(photo.clone()));
                message["reply_to_message"] =
                    json!({"message_id": 1, "date": 1, "chat": chat_of(&chat), "photo": sizes});
            }
            None => {}
        }
        json!({"message": message})
    }

    fn press(_: &Backend<Self>, id: usize, user: i64, on: &Sent, data: &str) -> Value {
        json!({"callback_query": {
            "id": id.to_string(), "from": person(user), "chat_instance": "1", "data": data, "message": message_of(on),
        }})
    }

    async fn answer(backend: Backend<Self>, call: Call) -> Response {
        let bot = format!("bot{}", Self::SECRET);
        let answer = match call.route()[1..] {
            ["file", token, _, file] if token == bot => return backend.download(file),
            [token, method] if token == bot => {
                let method = method.to_lowercase();
                match backend
                    .vendor(|vendor| vendor.failures.extract_if(.., |failure| failure.0 == method).next())
                {
                    Some((_, status, description)) => Err((status, description)),
                    None if method == "getupdates" => backend.poll(&call.body).await,
                    None => backend.answer(&method, &call.body, call.file.clone()),
                }
            }
            _ => Err((401, "Unauthorized".into())),
        };
        match answer {
            Ok(result) => reply(200, json!({"ok": true, "result": result})),
            Err((status, description)) => {
                let mut body = json!({"ok": false, "error_code": status, "description": description});
                if status == 429 {
                    body["parameters"] = json!({"retry_after": 1});
                }
                reply(status, body)
            }
        }
    }
}

fn person(id: i64) -> Value {
    json!({"id": id, "is_bot": false, "first_name": format!("User {id}")})
}

fn chat_of(id: &str) -> Value {
    let id: i64 = id.parse().expect("a numeric chat id");
    if id > 0 {
        json!({"id": id, "type": "private"})
    } else {
        json!({"id": id, "type": "group", "title": "Group"})
    }
}

fn message_of(sent: &Sent) -> Value {
    json!({
        "message_id": sent.id, "date": now() / 1000, "chat": chat_of(&sent.chat), "text": sent.text,
        "is_topic_message": sent.thread.is_some(), "message_thread_id": sent.thread,
    })
}

fn described(media: &Media, number: usize) -> (&'static str, Value) {
    let id = number.to_string();
    match media {
        Media::Photo(_) => {
            ("photo", json!([{"file_id": id, "file_unique_id": id, "width": 720, "height": 1280}]))
        }
        Media::File(name, _) => ("document", json!({"file_id": id, "file_unique_id": id, "file_name": name})),
        Media::Voice(..) => {
            ("voice", json!({"file_id": id, "file_unique_id": id, "duration": 2, "mime_type": "audio/ogg"}))
        }
    }
}

fn bad<T>(why: &str) -> Result<T, (u16, String)> {
    Err((400, format!("Bad Request: {why}")))
}

impl Backend<Telegram> {
    async fn poll(&self, body: &Value) -> ApiResult {
        const CONFLICT: &str = "Conflict: terminated by other getUpdates request; make sure that only one bot instance is running";
        let offset = number(&body["offset"]);
        let mine = self.state.change(|state| {
            // An offset that makes no sense falls back to the head of the queue.
            if offset <= state.events.len() + 1 {
                state.taken = state.taken.max(offset.saturating_sub(1));
            }
            state.links += 1;
            state.vendor.polls += 1;
            state.vendor.polls
        });
        let update = |(at, event): (usize, &Value)| {
            let mut update = json!({"update_id": at + 1});
            event.as_object().into_iter().flatten().for_each(|(kind, body)| update[kind] = body.clone());
            update
        };
        let limit = body["limit"].as_u64().map_or(100, |limit| limit.clamp(1, 100) as usize);
        let hold = Duration::from_secs(number(&body["timeout"]).min(50) as u64);
        let ready = self.state.within(hold, |state| match state.events.len() - state.taken {
            _ if state.vendor.polls != mine => Some(Err((409, CONFLICT.into()))),
            0 => None,
            _ => {
                Some(Ok(state.events.iter().enumerate().skip(state.taken).take(limit).map(update).collect()))
            }
        });
        ready.await.unwrap_or(Ok(json!([])))
    }

    fn delete(&self, chat: &str, id: &Value) -> ApiResult {
        let is_it = |event: &Value| {
            event["message"]["message_id"] == *id && text(&event["message"]["chat"]["id"]) == chat
        };
        let Some(number) = self.state.read(|state| state.events.iter().position(is_it)) else {
            return bad("message to delete not found");
        };
        // The bot is no group's administrator.
        if chat.starts_with('-') {
            return bad("message can't be deleted");
        }
        self.state.change(|state| state.deleted.insert(number));
        Ok(json!(true))
    }

    fn answer(&self, method: &str, body: &Value, file: Option<(String, Vec<u8>)>) -> ApiResult {
        let chat = text(&body["chat_id"]);
        let edited = || {
            let old = self.transcript.get(&text(&body["message_id"])).filter(|old| old.chat == chat);
            old.map_or_else(|| bad("message to edit not found"), Ok)
        };
        let add = |mut sent: Sent| {
            sent.silent = body["disable_notification"] == true || body["disable_notification"] == "true";
            sent.thread = text(&body["message_thread_id"]).parse().ok();
            Ok(message_of(&Sent { id: self.transcript.add(&chat, sent.clone()), chat: chat.clone(), ..sent }))
        };
        match (method, file) {
            ("getme", _) => Ok(json!({
                "id": 4242, "is_bot": true, "first_name": "Tapline", "username": FakeTelegram::USERNAME,
                "can_join_groups": true, "can_read_all_group_messages": false,
                "supports_inline_queries": false, "has_main_web_app": false,
            })),
            ("answercallbackquery" | "deletewebhook", _) => Ok(json!(true)),
            ("setmycommands", _) => {
                let menu = items(&body["commands"]).map(command).collect::<Result<_, _>>()?;
                self.vendor(|vendor| vendor.menus.insert(text(&body["language_code"]), menu));
                Ok(json!(true))
            }
            ("getfile", _) => {
                let id = text(&body["file_id"]);
                Ok(json!({"file_id": id, "file_unique_id": id, "file_path": format!("files/{id}")}))
            }
            _ if chat.parse::<i64>().is_err() => bad("chat not found"),
            ("sendchataction", _) if body["action"] == "typing" => {
                self.show_typing(&chat);
                Ok(json!(true))
            }
            ("sendmessage" | "sendphoto" | "senddocument", _) if self.throttled() => {
                Err((429, "Too Many Requests: retry after 1".into()))
            }
            ("sendmessage", _) => add(parse_sent(body)?),
            ("deletemessage", _) => self.delete(&chat, &body["message_id"]),
            (_, Some((_, bytes))) if bytes.is_empty() => bad("file must be non-empty"),
            ("sendphoto", Some((_, bytes))) if bytes.len() > 10 << 20 => bad("file is too big for a photo"),
            ("sendphoto", Some((_, bytes))) => add(captioned(body, body, Media::Photo(bytes))?),
            ("senddocument", Some((name, bytes))) => add(captioned(body, body, Media::File(name, bytes))?),
            ("editmessagemedia", Some((_, bytes))) => {
                let media = inner(&body["media"]);
                if media["type"] != "photo" || !text(&media["media"]).starts_with("attach://") {
                    return bad("can't parse InputMedia");
                }
                self.transcript.edit(edited()?.id, captioned(body, &media, Media::Photo(bytes))?);
                Ok(message_of(&edited()?))
            }
            ("editmessagetext", _) if edited()?.media.is_some() => {
                bad("there is no text in the message to edit")
            }
            ("editmessagetext", _) => {
                let (old, new) = (edited()?, parse_sent(body)?);
                if (&old.markup, &old.buttons) == (&new.markup, &new.buttons) {
                    return bad(
                        "message is not modified: specified new message content and reply markup are exactly the same as a current content and reply markup of the message",
                    );
                }
                self.transcript.edit(old.id, new);
                Ok(message_of(&edited()?))
            }
            ("editmessagereplymarkup", _) => {
                let old = edited()?;
                self.transcript.edit(old.id, Sent { buttons: buttons(body)?, ..old.clone() });
                Ok(message_of(&old))
            }
            _ => Err((404, "Not Found: method not found".into())),
        }
    }
}

fn command(command: &Value) -> Result<(String, String), (u16, String)> {
    let (name, line) = (text(&command["command"]), text(&command["description"]));
    let plain = name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
    if plain && (1..=32).contains(&name.len()) && (1..=256).contains(&line.chars().count()) {
        Ok((name, line))
    } else {
        bad("BOT_COMMAND_INVALID")
    }
}

fn buttons(body: &Value) -> Result<Vec<Button>, (u16, String)> {
    // In a form it is JSON inside a string.
    let given = &body["reply_markup"];
    let markup = if given.is_string() { inner(given) } else { given.clone() };
    let button = |button: &Value| {
        let data = text(&button["callback_data"]);
        let style = text(&button["style"]);
        if !(1..=64).contains(&data.len()) || !["", "primary", "success", "danger"].contains(&style.as_str())
        {
            return bad("BUTTON_DATA_INVALID");
        }
        Ok(Button { label: text(&button["text"]), data, style })
    };
    items(&markup["inline_keyboard"]).flat_map(items).map(button).collect()
}

/// `holder` has the caption, and `body` the buttons.
fn captioned(body: &Value, holder: &Value, media: Media) -> Result<Sent, (u16, String)> {
    let mut sent = Sent::default();
    if !text(&holder["caption"]).is_empty() {
        sent = parse_sent(&json!({"text": holder["caption"], "parse_mode": holder["parse_mode"]}))?;
    }
    if sent.text.encode_utf16().count() > 1024 {
        return bad("message caption is too long");
    }
    Ok(Sent { media: Some(media), buttons: buttons(body)?, ..sent })
}

fn parse_sent(body: &Value) -> Result<Sent, (u16, String)> {
    let markup = text(&body["text"]);
    let (shown, outside_code) = match body["parse_mode"].as_str() {
        None => (markup.clone(), markup.clone()),
        Some("HTML") => parse_html(&markup).map_or_else(|| bad("can't parse entities: bad tag"), Ok)?,
        Some(_) => return bad("unsupported parse_mode"),
    };
    let words = outside_code.split(|c: char| !c.is_ascii_alphanumeric() && !"_/@.:".contains(c));
    let is_live = |word: &&str| {
        word.len() > 1 && word.starts_with(['/', '@']) || word.contains("t.me/") || word.contains("tg:")
    };
    let live = words.filter(is_live).map(Into::into).collect();
    match shown.trim().encode_utf16().count() {
        0 => bad("message text is empty"),
        4097.. => bad("message is too long"),
        _ => Ok(Sent { text: shown, markup, live, buttons: buttons(body)?, ..Sent::default() }),
    }
}

/// The text shown, and the part of it in which Telegram looks for commands and mentions.
fn parse_html(markup: &str) -> Option<(String, String)> {
    const TAGS: [&str; 9] = ["b", "i", "u", "s", "a", "code", "pre", "blockquote", "tg-spoiler"];
    let (mut shown, mut outside_code, mut open, mut entities) = (String::new(), String::new(), Vec::new(), 0);
    for (at, piece) in markup.split('<').enumerate() {
        let (tag, words) = if at == 0 { ("", piece) } else { piece.split_once('>')? };
        match tag.strip_prefix('/') {
            Some(closed) if open.pop() != Some(closed) => return None,
            None if at > 0 => {
                let (name, attributes) = tag.split_once(' ').unwrap_or((tag, ""));
                open.push(TAGS.into_iter().find(|known| *known == name)?);
                outside_code += attributes;
                entities += 1;
            }
            _ => {}
        }
        let words =
            words.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&");
        let in_code = entities <= 100 && open.iter().any(|tag| matches!(*tag, "code" | "pre"));
        outside_code += if in_code { " " } else { &words };
        shown += &words;
    }
    open.is_empty().then_some((shown, outside_code))
}
