use super::{
    Button, Media, Said, Sent, Transcript,
    server::{Server, Shared, fields, now, text},
};
use axum::{
    Json, Router,
    extract::{Path, Request, State},
    http::StatusCode,
    response::{IntoResponse, Response},
    routing::{any, get},
};
use serde_json::{Value, json};
use std::{ops::Deref, time::Duration};

/// The Bot API. It derefs to its [`Transcript`]:
/// `telegram.say(7, "open Settings"); telegram.wait_text(7, "Opened").await;`
pub struct FakeTelegram {
    server: Server,
    bot: Bot,
}

#[derive(Clone, Default)]
struct Bot {
    state: Shared<BotState>,
    transcript: Transcript,
}

#[derive(Default)]
struct BotState {
    updates: Vec<Value>,
    /// How many of `updates` a poll has confirmed.
    confirmed: usize,
    polls: usize,
    files: Vec<Vec<u8>>,
    /// Method, status and description.
    failures: Vec<(String, u16, String)>,
}

type Answer = Result<Value, (u16, String)>;

impl FakeTelegram {
    pub const TOKEN: &str = "4242:AAHdqTcvCH1vGWJxfSeofSAs0K5PALDsaw1";
    pub const USERNAME: &str = "tapline_test_bot";

    pub async fn start() -> Self {
        let bot = Bot::default();
        let routes =
            Router::new().route("/{bot}/{method}", any(call)).route("/file/{bot}/{*path}", get(download));
        Self { server: Server::start(routes.with_state(bot.clone())).await, bot }
    }

    pub fn url(&self) -> &str {
        &self.server.url
    }

    /// Its section of `channels.toml`; more keys, such as `owners`, may follow.
    pub fn config(&self) -> String {
        format!("[telegram]\ntoken = \"{}\"\napi_url = \"{}\"\n", Self::TOKEN, self.url())
    }

    /// Returns the message's id.
    pub fn say(&self, user: i64, said: impl Into<Said>) -> usize {
        let said: Said = said.into();
        let id = self.bot.state.read(|state| state.updates.len()) + 100_000;
        let (chat, words) = match &said.group {
            Some((group, true)) => (group.clone(), format!("@{} {}", Self::USERNAME, said.text)),
            Some((group, false)) => (group.clone(), said.text.clone()),
            None => (user.to_string(), said.text.clone()),
        };
        let mut message =
            json!({"message_id": id, "date": said.at() / 1000, "chat": chat_of(&chat), "from": person(user)});
        message[if said.media.is_some() { "caption" } else { "text" }] = words.into();
        if let Some(media) = &said.media {
            let number = self.bot.state.change(|state| {
                state.files.push(media.bytes().to_vec());
                state.files.len() - 1
            });
            let (key, value) = described(media, number);
            message[key] = value;
        }
        self.push("message", message);
        id
    }

    pub fn press(&self, user: i64, on: &Sent, label: &str) {
        let button = on.buttons.iter().find(|button| button.label == label);
        let data = &button.unwrap_or_else(|| panic!("no button {label:?} on {on:?}")).data;
        let id = self.bot.state.read(|state| state.updates.len()).to_string();
        let query = json!({"id": id, "from": person(user), "chat_instance": "1", "data": data, "message": message_of(on)});
        self.push("callback_query", query);
    }

    /// Delivers a message a second time.
    pub fn redeliver(&self, id: usize) {
        self.push("message", self.bot.state.read(|state| state.updates[id - 100_000]["message"].clone()));
    }

    /// Adds any update, such as an `edited_message`.
    pub fn push(&self, kind: &str, body: Value) {
        self.bot
            .state
            .change(|state| state.updates.push(json!({"update_id": state.updates.len() + 1, kind: body})));
    }

    /// The next call of `method` fails. A 429 asks for a wait of one second.
    pub fn fail_next(&self, method: &str, status: u16, description: &str) {
        self.bot
            .state
            .change(|state| state.failures.push((method.to_lowercase(), status, description.into())));
    }

    /// Waits until the bot is polling and has confirmed every update so far.
    pub async fn wait_taken(&self) {
        let taken =
            |state: &BotState| (state.polls > 0 && state.confirmed == state.updates.len()).then_some(());
        self.bot.state.soon(taken).await.expect("the bot did not take its updates");
    }
}

impl Deref for FakeTelegram {
    type Target = Transcript;

    fn deref(&self) -> &Transcript {
        &self.bot.transcript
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
    json!({"message_id": sent.id, "date": now() / 1000, "chat": chat_of(&sent.chat), "text": sent.text})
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

async fn download(State(bot): State<Bot>, Path((token, path)): Path<(String, String)>) -> Response {
    let number = path.strip_prefix("files/").and_then(|number| number.parse::<usize>().ok());
    let file = number.and_then(|number| bot.state.read(|state| state.files.get(number).cloned()));
    file.filter(|_| token.strip_prefix("bot") == Some(FakeTelegram::TOKEN))
        .ok_or(StatusCode::NOT_FOUND)
        .into_response()
}

async fn call(
    State(bot): State<Bot>,
    Path((token, method)): Path<(String, String)>,
    request: Request,
) -> Response {
    let method = method.to_lowercase();
    let (body, file) = fields(request).await;
    let planned = bot.state.change(|state| {
        let at = state.failures.iter().position(|failure| failure.0 == method)?;
        Some(state.failures.remove(at))
    });
    let answer = match planned {
        _ if token.strip_prefix("bot") != Some(FakeTelegram::TOKEN) => Err((401, "Unauthorized".into())),
        Some((_, status, description)) => Err((status, description)),
        None if method == "getupdates" => bot.poll(&body).await,
        None => bot.answer(&method, &body, file),
    };
    match answer {
        Ok(result) => Json(json!({"ok": true, "result": result})).into_response(),
        Err((status, description)) => {
            let mut body = json!({"ok": false, "error_code": status, "description": description});
            if status == 429 {
                body["parameters"] = json!({"retry_after": 1});
            }
            (StatusCode::from_u16(status).expect("a status"), Json(body)).into_response()
        }
    }
}

fn bad<T>(why: &str) -> Result<T, (u16, String)> {
    Err((400, format!("Bad Request: {why}")))
}

impl Bot {
    async fn poll(&self, body: &Value) -> Answer {
        let number = |key: &str| text(&body[key]).parse::<usize>().unwrap_or(0);
        let mine = self.state.change(|state| {
            // An offset that makes no sense falls back to the head of the queue.
            if number("offset") <= state.updates.len() + 1 {
                state.confirmed = state.confirmed.max(number("offset").saturating_sub(1));
            }
            state.polls += 1;
            state.polls
        });
        let hold = Duration::from_secs(number("timeout").min(50) as u64);
        let ready = self.state.within(hold, |state| match &state.updates[state.confirmed..] {
            _ if state.polls != mine => Some(Err((
                409,
                "Conflict: terminated by other getUpdates request; make sure that only one bot instance is running".into(),
            ))),
            [] => None,
            waiting => Some(Ok(waiting.iter().take(100).cloned().collect())),
        });
        ready.await.unwrap_or(Ok(json!([])))
    }

    fn answer(&self, method: &str, body: &Value, file: Option<(String, Vec<u8>)>) -> Answer {
        let chat = text(&body["chat_id"]);
        let edited = || {
            let old = self.transcript.get(&text(&body["message_id"])).filter(|old| old.chat == chat);
            old.map_or_else(|| bad("message to edit not found"), Ok)
        };
        let add = |sent: Sent| {
            let sent = Sent { chat: chat.clone(), ..sent };
            Ok(message_of(&Sent { id: self.transcript.add(sent.clone()), ..sent }))
        };
        match (method, file) {
            ("getme", _) => Ok(json!({
                "id": 4242, "is_bot": true, "first_name": "Tapline", "username": FakeTelegram::USERNAME,
                "can_join_groups": true, "can_read_all_group_messages": false,
                "supports_inline_queries": false, "has_main_web_app": false,
            })),
            ("answercallbackquery" | "setmycommands" | "deletewebhook", _) => Ok(json!(true)),
            ("getfile", _) => {
                let id = text(&body["file_id"]);
                Ok(json!({"file_id": id, "file_unique_id": id, "file_path": format!("files/{id}")}))
            }
            _ if chat.parse::<i64>().is_err() => bad("chat not found"),
            ("sendmessage", _) => add(written(body)?),
            (_, Some((_, bytes))) if bytes.is_empty() => bad("file must be non-empty"),
            ("sendphoto", Some((_, bytes))) if bytes.len() > 10 << 20 => bad("file is too big for a photo"),
            ("sendphoto", Some((_, bytes))) => {
                add(Sent { media: Some(Media::Photo(bytes)), ..Sent::default() })
            }
            ("senddocument", Some((name, bytes))) => {
                add(Sent { media: Some(Media::File(name, bytes)), ..Sent::default() })
            }
            ("editmessagetext", _) => {
                let (old, new) = (edited()?, written(body)?);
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

fn buttons(body: &Value) -> Result<Vec<Button>, (u16, String)> {
    let rows = body["reply_markup"]["inline_keyboard"].as_array().into_iter().flatten();
    let button = |button: &Value| match text(&button["callback_data"]) {
        data if (1..=64).contains(&data.len()) => Ok(Button { label: text(&button["text"]), data }),
        _ => bad("BUTTON_DATA_INVALID"),
    };
    rows.filter_map(Value::as_array).flatten().map(button).collect()
}

fn written(body: &Value) -> Result<Sent, (u16, String)> {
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
