use super::{
    Button, Fake, Media, Sent, SharedItem, UserMessage, Vendor,
    fake::Backend,
    markdown,
    peer::{self, Peer, PeerEvent},
};
use crate::server::{Call, inner, items, now, reply, text};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

/// The open platform, its long connection, and app registration.
#[derive(Default)]
pub struct Feishu {
    scanned_by: Option<i64>,
    refuses_cards: bool,
    unpublished: bool,
    /// What fetching these messages gives, where no event has shown it.
    fetchable: std::collections::HashMap<String, Value>,
    /// The chat of each thread, by its first message.
    threads: std::collections::HashMap<String, String>,
    is_larks: bool,
}

const APP_ID: &str = "cli_0123456789abcdef";
const BOT: &str = "ou_bot";

impl Fake<Feishu> {
    pub fn scan(&self, user: i64) {
        self.backend.vendor(|vendor| vendor.scanned_by = Some(user));
    }

    /// Until it is, the app has no bot.
    pub fn publish(&self, published: bool) {
        self.backend.vendor(|vendor| vendor.unpublished = !published);
    }

    /// The app is one of Lark's. The paths `/feishu.cn` and `/larksuite.com` stand for the hosts.
    pub fn move_to_lark(&self) {
        self.backend.vendor(|vendor| vendor.is_larks = true);
    }

    pub fn refuse_cards(&self) {
        self.backend.vendor(|vendor| vendor.refuses_cards = true);
    }
}

impl Vendor for Feishu {
    const NAME: &str = "feishu";
    const SECRET: &str = "feishuSecret0123456789abcdefABCD";
    const GROUP: Option<&str> = Some("oc_500");
    const RATE: (usize, u64) = (5, 1000);

    fn config(url: &str) -> Value {
        json!({"app_id": APP_ID, "app_secret": Self::SECRET, "api_url": url, "accounts_url": url})
    }

    fn message(backend: &Backend<Self>, id: usize, user: i64, said: &UserMessage) -> Value {
        let mentions = said.group.as_ref().is_some_and(|group| group.1);
        let words = if mentions { format!("@_user_1 {}", said.text) } else { said.text.clone() };
        let key = said.media.as_ref().map(|media| backend.store(media.clone()).to_string());
        let (kind, content) = match &said.media {
            None => ("text", json!({"text": words})),
            Some(Media::Photo(_)) if words.is_empty() => ("image", json!({"image_key": key})),
            Some(Media::Photo(_)) => (
                "post",
                json!({"title": "", "content": [[{"tag": "img", "image_key": key}], [{"tag": "text", "text": words}]]}),
            ),
            Some(Media::File(name, _)) => ("file", json!({"file_key": key, "file_name": name})),
            Some(Media::Voice(..)) => ("audio", json!({"file_key": key, "duration": 2000})),
        };
        let mention = json!({"key": "@_user_1", "id": {"open_id": BOT}, "name": "Tapline"});
        let mut message = json!({
            "message_id": format!("om_{id}"), "create_time": said.at().to_string(),
            "chat_id": said.group.as_ref().map_or("oc_direct", |group| &group.0),
            "chat_type": if said.group.is_some() { "group" } else { "p2p" },
            "message_type": kind, "content": content.to_string(), "mentions": Vec::from_iter(mentions.then_some(mention)),
        });
        if let Some(thread) = said.thread {
            let root = format!("om_root{thread}");
            message["thread_id"] = format!("omt_{thread}").into();
            message["root_id"] = root.as_str().into();
            let chat = said.group.as_ref().map_or(user.to_string(), |group| group.0.clone());
            backend.vendor(|vendor| vendor.threads.insert(root, chat));
        }
        if let Some(shared) = &said.shared {
            backend.share(shared, &mut message);
        }
        let sender = json!({"sender_id": {"open_id": user.to_string()}, "sender_type": "user"});
        event("im.message.receive_v1", id, json!({"sender": sender, "message": message}))
    }

    fn press(_: &Backend<Self>, id: usize, user: i64, on: &Sent, data: &str) -> Value {
        event(
            "card.action.trigger",
            id,
            json!({
                "operator": {"open_id": user.to_string()}, "action": {"tag": "button", "value": inner(&data.into())},
                "context": {"open_message_id": on.id.to_string(), "open_chat_id": if on.chat.starts_with("oc_") { on.chat.as_str() } else { "oc_direct" }},
            }),
        )
    }

    async fn answer(backend: Backend<Self>, mut call: Call) -> Response {
        let at_lark = call.path.starts_with("/larksuite.com");
        call.path = call.path.replace("/larksuite.com", "").replace("/feishu.cn", "");
        let body = &call.body;
        match call.route()[..] {
            ["POST", "open-apis", "auth", "v3", "tenant_access_token", "internal"] => match body {
                _ if body["app_id"] != APP_ID || body["app_secret"] != Self::SECRET => {
                    failure(200, 10014, "app secret invalid")
                }
                _ => reply(
                    200,
                    json!({"code": 0, "msg": "ok", "tenant_access_token": backend.token(), "expire": 7200}),
                ),
            },
            ["POST", "callback", ..] if at_lark != backend.vendor(|vendor| vendor.is_larks) => {
                failure(200, 1_000_040_351, "Incorrect domain name")
            }
            ["POST", "callback", "ws", "endpoint"]
                if body["AppID"] == APP_ID && body["AppSecret"] == Self::SECRET =>
            {
                let config = json!({"PingInterval": 120, "ReconnectCount": -1, "ReconnectInterval": 120, "ReconnectNonce": 30});
                success(
                    json!({"URL": backend.socket_url("/ws?device_id=1&service_id=7"), "ClientConfig": config}),
                )
            }
            ["POST", "callback", ..] => failure(200, 1_000_040_343, "internal error"),
            ["GET", "ws"] => peer::accept(backend, call, serve),
            ["POST", "oauth", "v1", "app", "registration"] => backend.register(body),
            _ if call.header("authorization") != format!("Bearer {}", backend.token()) => {
                failure(400, 99_991_663, "Invalid access token")
            }
            ["GET", "open-apis", "bot", ..] if backend.vendor(|vendor| vendor.unpublished) => {
                failure(400, 11205, "app do not have bot")
            }
            ["GET", "open-apis", "bot", "v3", "info"] => {
                reply(200, json!({"code": 0, "bot": {"open_id": BOT, "app_name": "Tapline"}}))
            }
            [method, "open-apis", "im", "v1", ref path @ ..] => backend.im(method, path, &call),
            _ => reply(404, json!({})),
        }
    }
}

impl Backend<Feishu> {
    fn register(&self, form: &Value) -> Response {
        match (form["action"].as_str(), self.vendor(|vendor| vendor.scanned_by)) {
            (Some("begin"), _) if form["archetype"] == "PersonalAgent" => reply(
                200,
                json!({"device_code": "device", "verification_uri_complete": self.url("/verify?code=1"), "interval": 1, "expires_in": 600}),
            ),
            _ if form["device_code"] != "device" => reply(400, json!({"error": "expired_token"})),
            (_, None) => reply(400, json!({"error": "authorization_pending"})),
            (_, Some(user)) => reply(
                200,
                json!({
                    "client_id": APP_ID, "client_secret": Feishu::SECRET, "user_info": {"open_id": user.to_string(), "tenant_brand": "feishu"},
                }),
            ),
        }
    }

    fn share(&self, shared: &SharedItem, message: &mut Value) {
        let id = text(&message["message_id"]);
        let item =
            |kind: &str, content: Value| json!({"msg_type": kind, "body": {"content": content.to_string()}});
        let (kind, content) = match shared {
            SharedItem::Forward(words) => {
                let mut inside = item("text", json!({"text": words}));
                inside["upper_message_id"] = id.as_str().into();
                let items = json!([item("merge_forward", Value::Null), inside]);
                self.vendor(|vendor| vendor.fetchable.insert(id, items));
                ("merge_forward", "Merged and Forwarded Message".to_owned())
            }
            SharedItem::Location => (
                "location",
                json!({"name": "Elm Cafe", "latitude": "52.52", "longitude": "13.4"}).to_string(),
            ),
            SharedItem::Contact => ("share_user", json!({"user_id": "ou_Ann"}).to_string()),
            SharedItem::QuotedPhoto(bytes) => {
                let key = self.store(Media::Photo(bytes.clone())).to_string();
                let parent = format!("{id}_quoted");
                message["parent_id"] = parent.as_str().into();
                self.vendor(|vendor| {
                    vendor.fetchable.insert(parent, json!([item("image", json!({"image_key": key}))]))
                });
                return;
            }
        };
        message["message_type"] = kind.into();
        message["content"] = content.into();
    }

    /// Only an image that was uploaded can be in a card.
    fn card(&self, card: &Value) -> Option<Sent> {
        let in_columns = items(&card["body"]["elements"]).flat_map(|set| items(&set["columns"]));
        let all: Vec<_> = items(&card["body"]["elements"])
            .chain(in_columns.flat_map(|column| items(&column["elements"])))
            .collect();
        let elements = |tag| all.iter().filter(move |element| element["tag"] == tag);
        let words: String = elements("markdown").map(|element| text(&element["content"])).collect();
        let mut sent = markdown::render(&words);
        for button in elements("button") {
            let data = button["behaviors"][0]["value"].to_string();
            sent.buttons.push(Button {
                label: text(&button["text"]["content"]),
                data,
                style: text(&button["type"]),
            });
        }
        for image in elements("img") {
            sent.media = Some(self.stored(&text(&image["img_key"]))?);
        }
        (card["schema"] == "2.0" && card["config"]["update_multi"] == true).then_some(sent)
    }

    fn find(&self, id: &str, cards_whole: bool) -> Response {
        if let Some(items) = self.vendor(|vendor| vendor.fetchable.get(id).cloned()) {
            return success(json!({"items": items}));
        }
        let said = self.state.read(|state| {
            state
                .events
                .iter()
                .map(|event| &event["event"]["message"])
                .find(|it| it["message_id"] == id)
                .cloned()
        });
        let (kind, content) = match (said, self.transcript.get(id)) {
            (Some(said), _) => (text(&said["message_type"]), inner(&said["content"])),
            (_, Some(sent)) if cards_whole => (
                "interactive".into(),
                json!({"schema": "2.0", "body": {"elements": [{"tag": "markdown", "content": sent.markup}]}}),
            ),
            (_, Some(_)) => (
                "interactive".into(),
                json!({"elements": [[{"tag": "text", "text": "请升级至最新版本客户端"}]]}),
            ),
            _ => return failure(400, 230_001, "invalid parameter"),
        };
        success(
            json!({"items": [{"message_id": id, "msg_type": kind, "body": {"content": content.to_string()}}]}),
        )
    }

    fn im(&self, method: &str, path: &[&str], call: &Call) -> Response {
        let (body, content) = (&call.body, inner(&call.body["content"]));
        match (method, path, call.file.clone().filter(|file| !file.1.is_empty())) {
            ("GET", ["messages", _, "resources", key], _) if call.query["type"].is_string() => {
                self.download(key)
            }
            ("GET", ["messages", id], _) => {
                self.find(id, call.query["card_msg_content_type"] == "user_card_content")
            }
            ("POST", ["images"], Some((_, bytes)))
                if body["image_type"] == "message" && bytes.len() <= 10 << 20 =>
            {
                success(json!({"image_key": self.store(Media::Photo(bytes)).to_string()}))
            }
            ("POST", ["files"], Some((_, bytes))) if body["file_type"] == "stream" => success(
                json!({"file_key": self.store(Media::File(text(&body["file_name"]), bytes)).to_string()}),
            ),
            _ if call.bytes.len() > 30_000 => {
                failure(400, 230_025, "The length of the message content reaches its limit.")
            }
            ("POST", ["messages"], _) if self.throttled() => (
                [("x-ogw-ratelimit-reset", "1")],
                failure(429, 99_991_400, "request trigger frequency limit"),
            )
                .into_response(),
            ("POST", ["messages"] | ["messages", _, "reply"], _) => {
                let root = path.get(1).filter(|_| body["reply_in_thread"] == true);
                let thread_chat =
                    root.and_then(|root| self.vendor(|vendor| vendor.threads.get(*root).cloned()));
                let chat = thread_chat.clone().unwrap_or_else(|| text(&body["receive_id"]));
                let id_type = if chat.starts_with("oc_") { "chat_id" } else { "open_id" };
                let sent = match body["msg_type"].as_str() {
                    _ if thread_chat.is_none() && call.query["receive_id_type"] != id_type => None,
                    _ if text(&body["uuid"]).len() > 50 => None,
                    Some("interactive") if self.vendor(|vendor| vendor.refuses_cards) => {
                        return failure(400, 230_099, "Failed to create card content");
                    }
                    Some("interactive") => self.card(&content),
                    Some("text") => content["text"].as_str().map(markdown::plain),
                    Some(kind) => self.stored(&text(&content[format!("{kind}_key")])).map(Sent::of),
                    None => None,
                };
                let Some(sent) = sent else { return failure(400, 230_001, "invalid parameter") };
                let sent =
                    Sent { thread: root.and_then(|root| root.strip_prefix("om_root")?.parse().ok()), ..sent };
                success(json!({"message_id": self.add_once(&text(&body["uuid"]), &chat, sent).to_string()}))
            }
            ("PATCH", ["messages", id], _) => {
                let Some((old, new)) = self.transcript.get(id).zip(self.card(&content)) else {
                    return failure(400, 230_001, "invalid parameter");
                };
                self.transcript.edit(old.id, new);
                success(json!({}))
            }
            _ => failure(400, 234_001, "Invalid request param."),
        }
    }
}

fn event(kind: &str, id: usize, event: Value) -> Value {
    let header = json!({"event_id": format!("event-{id}"), "event_type": kind, "create_time": now().to_string(), "app_id": APP_ID});
    json!({"schema": "2.0", "header": header, "event": event})
}

fn success(data: Value) -> Response {
    reply(200, json!({"code": 0, "msg": "success", "data": data}))
}

fn failure(status: u16, code: u32, message: &str) -> Response {
    reply(status, json!({"code": code, "msg": message}))
}

/// Every event goes in two fragments, the second first, and comes again until it is acknowledged.
async fn serve(mut peer: Peer<Feishu>) -> Option<()> {
    peer.ready(Some(peer.backend.state.read(|state| state.taken)));
    loop {
        match peer.next_event().await? {
            PeerEvent::Event(number, event) => {
                let payload = event.to_string().into_bytes();
                let inside_a_letter = payload.iter().position(|byte| byte & 0xc0 == 0x80);
                let (first, second) = payload.split_at(inside_a_letter.unwrap_or(payload.len() / 2));
                for (seq, part) in [("1", second), ("0", first)] {
                    let headers = [
                        ("type", "event"),
                        ("message_id", &number.to_string()),
                        ("sum", "2"),
                        ("seq", seq),
                        ("trace_id", "t"),
                    ];
                    peer.send(frame(number, 1, &headers, part)).await?;
                }
            }
            PeerEvent::Binary(bytes) => {
                let fields = fields(&bytes)?;
                let field = |tag| fields.iter().find(|field| field.0 == tag);
                // All four are required, even when zero.
                let (seq, _, _, method) =
                    (field(1)?.1, field(2)?, field(3).filter(|service| service.1 == 7)?, field(4)?.1);
                if method == 0 {
                    peer.send(frame(0, 0, &[("type", "pong")], b"")).await?;
                } else if serde_json::from_slice::<Value>(field(8)?.2).ok()?["code"] == 200 {
                    peer.taken(seq);
                }
            }
            PeerEvent::Json(_) => return None,
        }
    }
}

/// Protobuf by hand, so that the client's library is checked against something else.
fn frame(seq: usize, method: usize, headers: &[(&str, &str)], payload: &[u8]) -> Message {
    fn varint(value: usize) -> Vec<u8> {
        if value < 0x80 { vec![value as u8] } else { [vec![value as u8 | 0x80], varint(value >> 7)].concat() }
    }
    let sized = |tag: u8, bytes: &[u8]| [&[tag << 3 | 2], &varint(bytes.len())[..], bytes].concat();
    let numbers = [(1, seq), (2, 0), (3, 7), (4, method)]
        .into_iter()
        .flat_map(|(tag, value)| [vec![tag << 3], varint(value)]);
    let headers = headers
        .iter()
        .map(|(key, value)| sized(5, &[sized(1, key.as_bytes()), sized(2, value.as_bytes())].concat()));
    Message::binary(numbers.chain(headers).chain([sized(8, payload)]).flatten().collect::<Vec<_>>())
}

/// Each field's tag, number and bytes.
fn fields(mut bytes: &[u8]) -> Option<Vec<(usize, usize, &[u8])>> {
    fn varint(bytes: &mut &[u8]) -> Option<usize> {
        let byte = usize::from(*bytes.split_off_first()?);
        Some(if byte < 0x80 { byte } else { byte & 0x7f | varint(bytes)? << 7 })
    }
    let mut fields = Vec::new();
    while !bytes.is_empty() {
        let (key, value) = (varint(&mut bytes)?, varint(&mut bytes)?);
        fields.push((key >> 3, value, bytes.split_off(..if key & 7 == 2 { value } else { 0 })?));
    }
    Some(fields)
}
