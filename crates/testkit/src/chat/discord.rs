use super::{Button, Media, Sent, SharedItem, UserMessage, Vendor, fake::Backend, markdown, peer};
use crate::server::{Call, inner, items, now, number, reply, text};
use axum::{
    http::StatusCode,
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};

/// API version 10 and its gateway.
#[derive(Default)]
pub struct Discord;

const BOT: &str = "4242";
/// A person's direct channel has their id plus this.
const DIRECT: usize = 1_000_000;
const GROUP: &str = "500";
/// Threads of that group.
const THREADS: std::ops::Range<u32> = 7000..8000;
const SILENT: usize = 1 << 12;
const PRIVILEGED: usize = 1 << 1 | 1 << 8 | 1 << 15;

impl Vendor for Discord {
    const NAME: &str = "discord";
    const SECRET: &str = "NDI0Mg.GfakeA.dG9rZW4tZm9yLXRlc3RzLW9ubHk";
    const GROUP: Option<&str> = Some(GROUP);
    const RATE: (usize, u64) = (5, 5000);

    fn config(url: &str) -> Value {
        json!({"token": Self::SECRET, "api_url": format!("{url}/api/v10")})
    }

    fn message(backend: &Backend<Self>, id: usize, user: i64, said: &UserMessage) -> Value {
        let channel = said.group.as_ref().map_or(direct(&user.to_string()), |(group, _)| group.clone());
        let channel = said.thread.map_or(channel, |thread| thread.to_string());
        let mut message =
            message_of(&snowflake(said.at(), id), &channel, &user.to_string(), &said.text, said.at());
        if let Some((_, mentions)) = said.group {
            message["guild_id"] = "900".into();
            // Without the privileged intent, only what mentions the bot has its content.
            message["content"] =
                if mentions { format!("<@{BOT}> {}", said.text) } else { String::new() }.into();
            message["mentions"] = mentions.then(|| person(BOT)).into_iter().collect();
        }
        if let Some(media) = &said.media {
            let (name, kind, flags) = match media {
                Media::Photo(_) => ("a.jpg", "image/jpeg", 0),
                Media::File(name, _) => (name.as_str(), "application/octet-stream", 0),
                Media::Voice(..) => ("voice-message.ogg", "audio/ogg", 1 << 13),
            };
            let url = backend.url(&format!("/attachments/{}", backend.store(media.clone())));
            let size = media.bytes().len();
            message["attachments"] = json!([{"id": "1", "filename": name, "content_type": kind, "size": size, "url": url, "proxy_url": url}]);
            message["flags"] = flags.into();
        }
        match &said.shared {
            Some(SharedItem::Forward(words)) => {
                message["message_snapshots"] =
                    json!([{"message": message_of("1", &channel, "9", words, said.at())}]);
            }
            Some(SharedItem::QuotedPhoto(bytes)) => {
                message["type"] = 19.into();
                message["referenced_message"] =
                    Self::message(backend, id, user, &Media::Photo(bytes.clone()).into())["d"].take();
            }
            Some(other) => panic!("Discord has no {other:?}"),
            None => {}
        }
        json!({"t": "MESSAGE_CREATE", "d": message})
    }

    fn press(_: &Backend<Self>, id: usize, user: i64, on: &Sent, data: &str) -> Value {
        let in_server = on.chat.starts_with(GROUP);
        let channel = if in_server { on.chat.clone() } else { direct(&on.chat) };
        let channel = on.thread.map_or(channel, |thread| thread.to_string());
        let mut press = json!({
            "id": snowflake(now(), id), "application_id": BOT, "type": 3, "channel_id": channel,
            "data": {"custom_id": data, "component_type": 2},
            "token": format!("press-{}", on.id), "version": 1, "locale": "en-US", "entitlements": [],
            "message": message_of(&on.id.to_string(), &channel, BOT, &on.markup, now()), "attachment_size_limit": 10 << 20,
        });
        let user = person(&user.to_string());
        // In a server a press has no `user` of its own.
        if in_server {
            press["guild_id"] = "900".into();
            press["member"] = json!({
                "user": user, "roles": [], "joined_at": super::rfc3339(now()), "deaf": false, "mute": false, "flags": 0, "permissions": "0",
            });
        } else {
            press["user"] = user;
        }
        json!({"t": "INTERACTION_CREATE", "d": press})
    }

    async fn answer(backend: Backend<Self>, call: Call) -> Response {
        let authorised = call.header("authorization") == format!("Bot {}", Self::SECRET);
        match call.route()[..] {
            ["GET", "gateway"] if call.query["v"] == "10" && call.query["encoding"] == "json" => {
                let ready = json!({
                    "v": 10, "user": person(BOT), "guilds": [], "session_id": "session", "application": {"id": BOT, "flags": 0},
                    "resume_gateway_url": backend.socket_url("/gateway"),
                });
                peer::accept(backend, call, |peer| peer.serve_gateway(ready, json!({}), check_login))
            }
            ["GET", "attachments", file] if !authorised => backend.download(file),
            _ if !call.header("user-agent").starts_with("DiscordBot (") => {
                failure(403, 40333, "internal network error")
            }
            _ if !authorised => failure(401, 0, "401: Unauthorized"),
            [method, "api", "v10", ref path @ ..] => backend.rest(method, path, &call),
            _ => failure(404, 0, "404: Not Found"),
        }
    }
}

fn check_login(greeting: &Value) -> Option<u16> {
    match &greeting["d"] {
        login if login["token"] != Discord::SECRET => Some(4004),
        login if number(&login["intents"]) & PRIVILEGED != 0 => Some(4014),
        login if greeting["op"] == 2 && number(&login["intents"]) & 1 << 12 == 0 => Some(4013),
        _ => None,
    }
}

impl Backend<Discord> {
    fn rest(&self, method: &str, path: &[&str], call: &Call) -> Response {
        let body = call.body.get("payload_json").map_or(call.body.clone(), inner);
        match (method, path) {
            ("GET", ["users", "@me"]) => reply(200, person(BOT)),
            ("GET", ["oauth2", "applications", "@me"]) => reply(
                200,
                json!({
                    "id": BOT, "name": "Tapline", "description": "", "icon": null, "bot_public": false,
                    "bot_require_code_grant": false, "owner": person("7"), "verify_key": "", "flags": 0,
                }),
            ),
            ("GET", ["gateway", "bot"]) => {
                let used =
                    self.state.read(|state| state.calls.iter().filter(|call| *call == "IDENTIFY").count());
                let limit = json!({"total": 1000, "remaining": 1000 - used, "reset_after": 3_600_000, "max_concurrency": 1});
                reply(
                    200,
                    json!({"url": self.socket_url("/gateway"), "shards": 1, "session_start_limit": limit}),
                )
            }
            ("POST", ["users", "@me", "channels"]) => {
                reply(200, json!({"id": direct(&text(&body["recipient_id"])), "type": 1}))
            }
            ("GET", ["channels", channel]) => match thread_of(channel) {
                Some(_) => reply(200, json!({"id": channel, "type": 11, "parent_id": GROUP})),
                // An ordinary channel's parent is its category.
                None => reply(200, json!({"id": channel, "type": 0, "parent_id": "400"})),
            },
            ("GET", ["channels", channel, "messages"]) => {
                let wanted = |message: &&Value| {
                    message["channel_id"] == *channel && number(&message["id"]) > number(&call.query["after"])
                };
                let limit = call.query.get("limit").map_or(50, number).min(100);
                // The oldest that are wanted, the newest of them first.
                let messages = |events: &[Value]| {
                    let page: Vec<_> = events
                        .iter()
                        .filter(|event| event["t"] == "MESSAGE_CREATE")
                        .map(|event| &event["d"])
                        .filter(wanted)
                        .take(limit)
                        .collect();
                    page.into_iter().rev().cloned().collect()
                };
                reply(200, self.state.read(|state| messages(&state.events)))
            }
            ("POST", ["channels", channel, "typing"]) => {
                self.show_typing(&chat_of(channel));
                StatusCode::NO_CONTENT.into_response()
            }
            ("POST", ["channels", _, "messages"]) if self.throttled() => reply(
                429,
                json!({"message": "You are being rate limited.", "retry_after": 0.25, "global": false}),
            ),
            ("POST" | "PATCH", ["channels", channel, "messages", edited @ ..]) => {
                let Some(sent) = parse_sent(&body, call) else {
                    return failure(400, 50035, "Invalid Form Body");
                };
                let chat = chat_of(channel);
                let sent = Sent { thread: thread_of(channel), ..sent };
                let id = match edited.first().map(|id| self.transcript.get(id)) {
                    Some(None) => return failure(404, 10008, "Unknown Message"),
                    Some(Some(old)) => {
                        self.transcript.edit(old.id, sent.clone());
                        old.id
                    }
                    None => self.add_once(
                        &if body["enforce_nonce"] == true { text(&body["nonce"]) } else { String::new() },
                        &chat,
                        sent.clone(),
                    ),
                };
                let message = message_of(&id.to_string(), channel, BOT, &sent.markup, now());
                if method == "POST" && chat != *channel && sent.thread.is_none() {
                    self.state
                        .change(|state| state.events.push(json!({"t": "MESSAGE_CREATE", "d": message})));
                }
                let limit = self.full_for().map(|ms| {
                    [
                        ("x-ratelimit-remaining", "0".into()),
                        ("x-ratelimit-reset-after", (ms as f64 / 1000.0 + 0.001).to_string()),
                    ]
                });
                (limit, reply(200, message)).into_response()
            }
            ("POST", ["interactions", _, token, "callback"]) => {
                let Some(on) = self.transcript.get(token.trim_start_matches("press-")) else {
                    return failure(404, 10062, "Unknown interaction");
                };
                if body["type"] == 7 && body["data"]["components"] == json!([]) {
                    self.transcript.edit(on.id, Sent { buttons: Vec::new(), ..on });
                }
                StatusCode::NO_CONTENT.into_response()
            }
            _ => failure(404, 0, "404: Not Found"),
        }
    }
}

fn parse_sent(body: &Value, call: &Call) -> Option<Sent> {
    let content = text(&body["content"]);
    let mut sent = markdown::render(&content);
    if body["allowed_mentions"]["parse"] != json!([]) && content.contains('@') {
        sent.live.push("pings allowed".into());
    }
    let rows: Vec<_> =
        items(&body["components"]).map(|row| items(&row["components"]).collect::<Vec<_>>()).collect();
    sent.buttons = rows
        .iter()
        .flatten()
        .map(|it| Button {
            label: text(&it["label"]),
            data: text(&it["custom_id"]),
            style: text(&it["style"]),
        })
        .collect();
    sent.silent = number(&body["flags"]) & SILENT != 0;
    sent.media =
        call.file.clone().filter(|_| body["attachments"][0]["filename"].is_string()).map(|(name, bytes)| {
            if name.ends_with(".jpg") { Media::Photo(bytes) } else { Media::File(name, bytes) }
        });
    let valid = content.chars().count() <= 2000
        && sent.media.as_ref().map_or(!content.trim().is_empty(), |media| media.bytes().len() <= 10 << 20)
        && text(&body["nonce"]).len() <= 25
        && rows.iter().all(|row| row.len() <= 5)
        && sent
            .buttons
            .iter()
            .all(|button| button.label.chars().count() <= 80 && (1..=100).contains(&button.data.len()));
    valid.then_some(sent)
}

fn failure(status: u16, code: u32, message: &str) -> Response {
    reply(status, json!({"code": code, "message": message}))
}

fn direct(user: &str) -> String {
    (number(&json!(user)) + DIRECT).to_string()
}

fn thread_of(channel: &str) -> Option<u32> {
    channel.parse().ok().filter(|id| THREADS.contains(id))
}

fn chat_of(channel: &str) -> String {
    if thread_of(channel).is_some() {
        return GROUP.into();
    }
    number(&json!(channel)).checked_sub(DIRECT).map_or(channel.into(), |user| user.to_string())
}

fn snowflake(at: u64, number: usize) -> String {
    ((at - 1_420_070_400_000) << 22 | number as u64).to_string()
}

fn person(id: &str) -> Value {
    let name = if id == BOT { "Tapline".to_owned() } else { format!("user{id}") };
    json!({"id": id, "username": name, "discriminator": "0", "avatar": null, "bot": id == BOT})
}

fn message_of(id: &str, channel: &str, author: &str, content: &str, at: u64) -> Value {
    json!({
        "id": id, "channel_id": channel, "author": person(author), "content": content, "timestamp": super::rfc3339(at),
        "edited_timestamp": null, "tts": false, "mention_everyone": false, "mentions": [], "mention_roles": [],
        "attachments": [], "embeds": [], "pinned": false, "type": 0,
    })
}
