use super::{
    Button, Fake, Media, Sent, SharedItem, UserMessage, Vendor, fake::Backend, markdown, peer, rfc3339,
};
use crate::server::{Call, items, md5, now, number, reply, text};
use axum::response::Response;
use base64::{Engine, prelude::BASE64_STANDARD};
use ring::aead::{AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use serde_json::{Value, json};
use std::collections::HashSet;

/// The open platform, its gateway and its portal, at their strictest: no sends but replies, and no links.
#[derive(Default)]
pub struct Qq {
    /// The anchors and numbers of the replies so far.
    replies: HashSet<(String, usize)>,
    refuses_markdown: bool,
    refuses_hidden_links: bool,
    /// The code with which the next send or upload fails.
    next_failure: Option<u32>,
    /// When `/gateway` was answered.
    gateway_calls: Vec<u64>,
    scanned_by: Option<i64>,
    bind_key: Vec<u8>,
    upload: (Value, Vec<u8>),
}

const APP_ID: &str = "102000001";
const BLOCK: usize = 2 << 20;

impl Fake<Qq> {
    pub fn scan(&self, user: i64) {
        self.backend.vendor(|vendor| vendor.scanned_by = Some(user));
    }

    pub fn fail_next(&self, code: u32) {
        self.backend.vendor(|vendor| vendor.next_failure = Some(code));
    }

    /// A link is refused even with invisible characters in it.
    pub fn refuse_hidden_links(&self) {
        self.backend.vendor(|vendor| vendor.refuses_hidden_links = true);
    }

    pub fn refuse_markdown(&self) {
        self.backend.vendor(|vendor| vendor.refuses_markdown = true);
    }
}

impl Vendor for Qq {
    const NAME: &str = "qq";
    const SECRET: &str = "qqSecret0123456789abcdefABCDEF01";
    const GROUP: Option<&str> = Some("GROUP500");
    const RATE: (usize, u64) = (5, 1000);

    fn config(url: &str) -> Value {
        json!({"app_id": APP_ID, "app_secret": Self::SECRET, "api_url": url, "portal_url": url})
    }

    fn message(backend: &Backend<Self>, id: usize, user: i64, said: &UserMessage) -> Value {
        let mut message = json!({
            "id": format!("ROBOT1.0_{id}"), "author": {"user_openid": user.to_string()}, "content": said.text,
            "timestamp": rfc3339(said.at()), "message_type": 0, "message_scene": {"ext": [format!("msg_idx=REF{id}==")]},
        });
        if let Some(media) = &said.media {
            let url = backend.url(&format!("/download/{}", backend.store(media.clone())));
            message["attachments"] = json!([match media {
                Media::Photo(_) => json!({"url": url, "content_type": "image/jpeg", "filename": "a.jpg"}),
                Media::File(name, _) => json!({"url": url, "content_type": "file", "filename": name}),
                Media::Voice(_, heard) =>
                    json!({"url": backend.url("/silk"), "content_type": "voice", "voice_wav_url": url, "asr_refer_text": heard}),
            }]);
        }
        let card = |kind: &str, fields: Value| json!({"message_type": 3, "content": "[卡片消息]", "ark_data": {"ark_type": kind, "fields": fields}});
        let shared = match &said.shared {
            Some(SharedItem::Forward(words)) => json!({"message_type": 102, "content": words}),
            Some(SharedItem::Location) => {
                card("map", json!({"title": "Elm Cafe", "address": "12 Elm Street"}))
            }
            Some(SharedItem::Contact) => card("contact_card", json!({"nickname": "Ann"})),
            Some(SharedItem::QuotedPhoto(bytes)) => {
                let photo = Self::message(backend, id, user, &Media::Photo(bytes.clone()).into());
                json!({"message_type": 103, "msg_elements": [{"attachments": photo["d"]["attachments"]}]})
            }
            None => json!({}),
        };
        shared.as_object().into_iter().flatten().for_each(|(key, value)| message[key] = value.clone());
        let Some((group, mentions)) = &said.group else {
            return json!({"t": "C2C_MESSAGE_CREATE", "d": message});
        };
        (message["group_openid"], message["author"]) =
            (json!(group), json!({"member_openid": user.to_string()}));
        json!({"t": if *mentions { "GROUP_AT_MESSAGE_CREATE" } else { "GROUP_MESSAGE_CREATE" }, "d": message})
    }

    fn press(_: &Backend<Self>, id: usize, user: i64, on: &Sent, data: &str) -> Value {
        let group = Some(&on.chat).filter(|chat| chat.starts_with("GROUP"));
        json!({"t": "INTERACTION_CREATE", "id": format!("INTERACTION_CREATE:{id}"), "d": {
            "id": format!("press-{id}"), "type": 11, "timestamp": rfc3339(now()), "group_openid": group,
            if group.is_some() { "group_member_openid" } else { "user_openid" }: user.to_string(),
            "data": {"type": 11, "resolved": {"button_data": data}},
        }})
    }

    async fn answer(backend: Backend<Self>, call: Call) -> Response {
        let body = &call.body;
        match call.route()[..] {
            ["POST", "app", "getAppAccessToken"]
                if body["appId"] == APP_ID && body["clientSecret"] == Self::SECRET =>
            {
                reply(200, json!({"access_token": backend.token(), "expires_in": "7200"}))
            }
            ["POST", "app", _] => failure(200, 100_016),
            ["POST", "lite", step] => backend.bind(step, body),
            ["GET", "websocket"] => {
                let (ready, tokens) = (
                    json!({"session_id": "session", "user": {"id": "1", "username": "Tapline"}}),
                    backend.clone(),
                );
                let check_login = move |greeting: &Value| match &greeting["d"] {
                    login if login["token"] != format!("QQBot {}", tokens.token()) => Some(4004),
                    login if greeting["op"] == 2 && number(&login["intents"]) & 1 << 25 == 0 => Some(4013),
                    _ => None,
                };
                peer::accept(backend, call, |peer| peer.serve_gateway(ready, json!(""), check_login))
            }
            ["GET", "download", file] => backend.download(file),
            ["PUT", "part", _] if call.header("authorization").is_empty() => {
                backend.vendor(|vendor| vendor.upload.1.extend(&call.bytes));
                reply(200, json!({}))
            }
            _ if call.header("authorization") != format!("QQBot {}", backend.token()) => failure(500, 11244),
            ["GET", "gateway"] => backend.gateway(),
            ["GET", "users", "@me"] => reply(200, json!({"id": "1", "username": "Tapline"})),
            ["POST", "v2", ..] if backend.vendor(|vendor| vendor.next_failure.is_some()) => {
                failure(400, backend.vendor(|vendor| vendor.next_failure.take()).unwrap_or_default())
            }
            ["PUT", "interactions", _] => reply(200, json!({})),
            ["POST", "v2", kind @ ("users" | "groups"), chat, _]
                if (kind == "groups") != chat.starts_with("GROUP") =>
            {
                failure(400, 40_054_004)
            }
            ["POST", "v2", kind, chat, "messages"] => {
                match backend.post(chat, if kind == "users" { (4, 60) } else { (5, 5) }, body) {
                    Ok(id) => reply(200, json!({"id": id.to_string(), "timestamp": rfc3339(now())})),
                    Err(code) => failure(400, code),
                }
            }
            ["POST", "v2", _, _, step] => {
                backend.upload(step, body).map_or_else(|| failure(400, 850_019), |done| reply(200, done))
            }
            _ => failure(404, 11001),
        }
    }
}

impl Backend<Qq> {
    /// Two calls a minute.
    fn gateway(&self) -> Response {
        let recent =
            self.vendor(|vendor| vendor.gateway_calls.iter().filter(|at| **at + 60_000 > now()).count());
        if recent >= 2 {
            return failure(400, 100_017);
        }
        self.vendor(|vendor| vendor.gateway_calls.push(now()));
        reply(200, json!({"url": self.socket_url("/websocket")}))
    }

    fn post(&self, chat: &str, (quota, minutes): (usize, u64), body: &Value) -> Result<usize, u32> {
        let mut sent = match body["msg_type"].as_u64() {
            _ if self.throttled() => return Err(40_034_100),
            Some(0) => markdown::plain(&text(&body["content"])),
            Some(2) if self.vendor(|vendor| vendor.refuses_markdown) || body["content"].is_string() => {
                return Err(40_034_124);
            }
            Some(2) => markdown::render(&text(&body["markdown"]["content"])),
            Some(7) if body["keyboard"].is_null() => {
                let media = self.stored(&text(&body["media"]["file_info"])).ok_or(304_080u32)?;
                Sent { media: Some(media), ..markdown::plain(&text(&body["content"])) }
            }
            _ => return Err(22006),
        };
        let buttons = items(&body["keyboard"]["content"]["rows"]).flat_map(|row| items(&row["buttons"]));
        sent.buttons = buttons
            .map(|it| Button {
                label: text(&it["render_data"]["label"]),
                data: text(&it["action"]["data"]),
                style: text(&it["render_data"]["style"]),
            })
            .collect();
        let anchor = text(&body["msg_id"]) + &text(&body["event_id"]);
        let answered = self.state.read(|state| {
            state
                .events
                .iter()
                .find(|event| event["d"]["id"] == body["msg_id"] || event["id"] == anchor)
                .cloned()
        });
        let said_at =
            answered.and_then(|event| text(&event["d"]["timestamp"]).parse::<jiff::Timestamp>().ok());
        let too_late = said_at.is_some_and(|at| at.as_millisecond() as u64 + minutes * 60_000 < now());
        let link = |three: &[u8]| {
            three[0].is_ascii_alphanumeric() && three[1] == b'.' && three[2].is_ascii_alphabetic()
        };
        let this = (anchor.clone(), number(&body["msg_seq"]).max(1));
        self.vendor(|vendor| {
            let searched = if vendor.refuses_hidden_links { &sent.text } else { &sent.markup };
            // The first that applies is the answer.
            let refusals = [
                (body["is_wakeup"] == true, 40_034_123u32),
                (anchor.is_empty(), 40_034_102),
                (said_at.is_none(), 40_034_024),
                (too_late, 40_034_005),
                (vendor.replies.contains(&this), 40_054_005),
                (vendor.replies.iter().filter(|reply| reply.0 == anchor).count() >= quota, 40_034_128),
                (sent.markup.chars().count() > 4000, 40_054_007),
                (searched.as_bytes().windows(3).any(link), 304_003),
                (sent.buttons.iter().any(|button| button.label.chars().count() > 10), 40_034_029),
            ];
            match refusals.into_iter().find(|(applies, _)| *applies) {
                Some((_, code)) => Err(code),
                None => Ok(vendor.replies.insert(this)),
            }
        })?;
        Ok(self.transcript.add(chat, sent))
    }

    fn upload(&self, step: &str, body: &Value) -> Option<Value> {
        let (file, bytes) = match step {
            "upload_prepare" => {
                self.vendor(|vendor| vendor.upload = (body.clone(), Vec::new()));
                let part =
                    |index| json!({"index": index, "presigned_url": self.url(&format!("/part/{index}"))});
                let parts: Vec<_> = (1..=number(&body["file_size"]).div_ceil(BLOCK)).map(part).collect();
                return Some(json!({"upload_id": "upload", "block_size": BLOCK.to_string(), "parts": parts}));
            }
            "upload_part_finish" => {
                let digest = self.vendor(|vendor| {
                    vendor.upload.1.chunks(BLOCK).nth(number(&body["part_index"]) - 1).map(md5)
                })?;
                return (body["md5"] == digest).then(|| json!({}));
            }
            "files" if body["upload_id"] == "upload" => Some(self.vendor(|vendor| vendor.upload.clone()))
                .filter(|(file, bytes)| file["md5"] == md5(bytes))?,
            "files" => (
                body.clone(),
                BASE64_STANDARD
                    .decode(text(&body["file_data"]))
                    .ok()
                    .filter(|bytes| bytes.len() <= 5 << 20)?,
            ),
            _ => return None,
        };
        let media = if file["file_type"] == 1 {
            Media::Photo(bytes)
        } else {
            Media::File(text(&file["file_name"]), bytes)
        };
        Some(json!({"file_uuid": "uuid", "file_info": self.store(media).to_string(), "ttl": 3600}))
    }

    fn bind(&self, step: &str, body: &Value) -> Response {
        let data = self.vendor(|vendor| match (step, vendor.scanned_by) {
            ("create_bind_task", _) => {
                vendor.bind_key = BASE64_STANDARD.decode(text(&body["key"])).unwrap_or_default();
                json!({"task_id": "task"})
            }
            _ if body["task_id"] != "task" => json!({"status": 3}),
            (_, None) => json!({"status": 1}),
            (_, Some(user)) => {
                let key = LessSafeKey::new(UnboundKey::new(&AES_256_GCM, &vendor.bind_key).expect("a 32-byte key"));
                let (nonce, mut secret) = ([7; 12], Qq::SECRET.as_bytes().to_vec());
                key.seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut secret).expect("sealing");
                let sealed = BASE64_STANDARD.encode([&nonce[..], &secret].concat());
                json!({"status": 2, "bot_appid": APP_ID, "bot_encrypt_secret": sealed, "user_openid": user.to_string()})
            }
        });
        reply(200, json!({"retcode": 0, "data": data}))
    }
}

fn failure(status: u16, code: u32) -> Response {
    reply(status, json!({"code": code, "err_code": code, "message": "请求失败", "trace_id": "t"}))
}
