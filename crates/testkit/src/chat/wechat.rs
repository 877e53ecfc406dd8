use super::{Fake, Media, Sent, SharedItem, UserMessage, Vendor, fake::Backend, markdown};
use crate::server::{Call, items, md5, now, number, reply, text};
use aes::{
    Aes128,
    cipher::{BlockModeDecrypt, BlockModeEncrypt, KeyInit, block_padding::Pkcs7},
};
use axum::response::{IntoResponse, Response};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use std::{collections::HashMap, time::Duration};

/// The iLink bot API and its media host. Failures come inside HTTP 200.
#[derive(Default)]
pub struct WeChat {
    /// How many replies each context token has had.
    replies: HashMap<String, usize>,
    /// What `getuploadurl` was told, by file key.
    announced: HashMap<String, Value>,
    scanned_by: Option<i64>,
}

const KEY: [u8; 16] = *b"0123456789abcdef";
const DAY_MS: u64 = 86_400_000;
const HOLD: Duration = Duration::from_secs(35);

impl Fake<WeChat> {
    /// What the app shows to whoever scans.
    pub const DIGITS: &str = "4711";

    pub fn scan(&self, user: i64) {
        self.backend.vendor(|vendor| vendor.scanned_by = Some(user));
    }
}

impl Vendor for WeChat {
    const NAME: &str = "wechat";
    const SECRET: &str = "bot@im.bot:0123456789abcdef0123456789abcdef";
    const GROUP: Option<&str> = None;
    const RATE: (usize, u64) = (2, 1000);

    fn config(url: &str) -> Value {
        json!({"token": Self::SECRET, "api_url": url, "cdn_url": format!("{url}/c2c")})
    }

    fn message(backend: &Backend<Self>, id: usize, user: i64, said: &UserMessage) -> Value {
        let words = (!said.text.is_empty()).then(|| json!({"type": 1, "text_item": {"text": said.text}}));
        let words = words.map(|mut item| {
            match &said.shared {
                Some(SharedItem::QuotedPhoto(bytes)) => {
                    let photo = Self::message(backend, id, user, &Media::Photo(bytes.clone()).into());
                    item["ref_msg"] = json!({"message_item": photo["item_list"][0]});
                }
                Some(other) => panic!("WeChat has no {other:?}"),
                None => {}
            }
            item
        });
        let attached = said.media.as_ref().map(|media| {
            let sealed = ecb::Encryptor::<Aes128>::new(&KEY.into()).encrypt_padded_vec::<Pkcs7>(media.bytes());
            let found_by = format!("{}+/=", backend.store(Media::Photo(sealed)));
            let place = |key: &[u8]| json!({"encrypt_query_param": found_by, "aes_key": BASE64_STANDARD.encode(key), "encrypt_type": 1});
            match media {
                Media::Photo(_) => json!({"type": 2, "image_item": {"media": place(b""), "aeskey": hex::encode(KEY)}}),
                Media::Voice(_, heard) => json!({"type": 3, "voice_item": {"media": place(&KEY), "text": heard}}),
                Media::File(name, _) => json!({"type": 4, "file_item": {"media": place(hex::encode(KEY).as_bytes()), "file_name": name}}),
            }
        });
        json!({
            "message_id": u64::MAX - id as u64, "seq": id, "from_user_id": user.to_string(), "to_user_id": "bot@im.bot",
            // No two messages of one person share a millisecond.
            "create_time_ms": said.at() + id as u64, "message_type": 1, "message_state": 2,
            "context_token": format!("context-{user}-{id}"), "item_list": words.into_iter().chain(attached).collect::<Vec<_>>(),
        })
    }

    fn press(_: &Backend<Self>, _: usize, _: i64, _: &Sent, _: &str) -> Value {
        unreachable!("WeChat has no buttons")
    }

    async fn answer(backend: Backend<Self>, call: Call) -> Response {
        let (body, found_by) = (&call.body, text(&call.query["encrypted_query_param"]));
        let signed = call.header("authorization") == format!("Bearer {}", Self::SECRET)
            && call.header("authorizationtype") == "ilink_bot_token";
        let answer = match call.route()[..] {
            ["GET", "c2c", "download"] => {
                return backend.download(found_by.strip_suffix("+/=").unwrap_or_default());
            }
            ["POST", "c2c", "upload"] => return backend.receive(&found_by, &call),
            _ if call.header("ilink-app-id") != "bot"
                || number(&call.header("ilink-app-clientversion").into()) < 2 << 16 =>
            {
                json!({"ret": -1})
            }
            ["POST", "ilink", "bot", "get_bot_qrcode"] => {
                json!({"qrcode": "qr", "qrcode_img_content": backend.url("/q/qr")})
            }
            ["GET", "ilink", "bot", "get_qrcode_status"] => {
                match backend.vendor(|vendor| vendor.scanned_by) {
                    _ if call.query["qrcode"] != "qr" => json!({"status": "expired"}),
                    None => json!({"status": "wait"}),
                    Some(_) if call.query["verify_code"] != Fake::<Self>::DIGITS => {
                        json!({"status": "need_verifycode"})
                    }
                    Some(user) => json!({
                        "status": "confirmed", "bot_token": Self::SECRET, "ilink_bot_id": "bot@im.bot",
                        "ilink_user_id": user.to_string(), "baseurl": backend.url(""),
                    }),
                }
            }
            _ if !signed => json!({"errcode": -14, "errmsg": "session timeout"}),
            _ if !text(&body["base_info"]["channel_version"]).starts_with("2.")
                || call.header("x-wechat-uin").is_empty() =>
            {
                json!({"ret": -1})
            }
            ["POST", "ilink", "bot", "getupdates"] => backend.poll(number(&body["get_updates_buf"])).await,
            ["POST", "ilink", "bot", "sendmessage"] => {
                backend.post(&body["msg"]).map_or(json!({"ret": -2}), |id| json!({"message_id": id}))
            }
            ["POST", "ilink", "bot", "getuploadurl"] => {
                backend.vendor(|vendor| vendor.announced.insert(text(&body["filekey"]), body.clone()));
                json!({"upload_param": "up+/="})
            }
            ["POST", "ilink", "bot", "getconfig"] if body["context_token"].is_string() => {
                json!({"typing_ticket": format!("ticket-{}", text(&body["ilink_user_id"]))})
            }
            ["POST", "ilink", "bot", "sendtyping"] => {
                let user = text(&body["ilink_user_id"]);
                let valid = body["typing_ticket"] == format!("ticket-{user}");
                if valid && body["status"] == 1 {
                    backend.show_typing(&user);
                }
                json!({"ret": if valid { 0 } else { -2 }})
            }
            ["POST", "ilink", "bot", "getconfig"] => json!({"ret": -2}),
            ["POST", "ilink", "bot", "msg", ..] => json!({}),
            _ => return reply(404, json!({})),
        };
        reply(200, answer)
    }
}

impl Backend<WeChat> {
    async fn poll(&self, cursor: usize) -> Value {
        let from = self.state.change(|state| {
            state.links += 1;
            state.taken = state.taken.max(cursor.min(state.events.len()));
            state.taken
        });
        let waiting = self
            .state
            .within(HOLD, |state| Some(state.events[from..].to_vec()).filter(|events| !events.is_empty()))
            .await;
        waiting.map_or(
            json!({}),
            |events| json!({"get_updates_buf": (from + events.len()).to_string(), "msgs": events}),
        )
    }

    fn receive(&self, param: &str, call: &Call) -> Response {
        let told = self
            .vendor(|vendor| vendor.announced.get(&text(&call.query["filekey"])).cloned())
            .unwrap_or_default();
        let plain = unseal(&text(&told["aeskey"]), &call.bytes);
        let as_told = |plain: Vec<u8>| {
            told["rawfilemd5"] == md5(&plain)
                && told["rawsize"] == plain.len()
                && told["filesize"] == call.bytes.len()
        };
        if param != "up+/=" || !plain.is_some_and(as_told) {
            return ([("x-error-message", "not as announced")], reply(400, json!({}))).into_response();
        }
        [("x-encrypted-param", format!("{}+/=", self.store(Media::Photo(call.bytes.clone()))))]
            .into_response()
    }

    fn post(&self, message: &Value) -> Option<usize> {
        let (chat, context) = (text(&message["to_user_id"]), text(&message["context_token"]));
        let [item] = items(&message["item_list"]).collect::<Vec<_>>()[..] else { return None };
        // The key must be base64 of its hex digits.
        let opened = |place: &Value| {
            let key = String::from_utf8(BASE64_STANDARD.decode(text(&place["aes_key"])).ok()?).ok()?;
            unseal(&key, self.stored(text(&place["encrypt_query_param"]).strip_suffix("+/=")?)?.bytes())
        };
        let sent = match item["type"].as_u64()? {
            1 => markdown::render(
                item["text_item"]["text"].as_str().filter(|words| words.chars().count() <= 2000)?,
            ),
            2 => Sent::of(Media::Photo(opened(&item["image_item"]["media"])?)),
            4 if item["file_item"]["len"].is_string() => Sent::of(Media::File(
                text(&item["file_item"]["file_name"]),
                opened(&item["file_item"]["media"])?,
            )),
            _ => return None,
        };
        let known = self.state.read(|state| {
            state.events.iter().any(|event| {
                event["context_token"] == context
                    && event["from_user_id"] == chat
                    && number(&event["create_time_ms"]) as u64 + DAY_MS > now()
            })
        });
        if !known || message["message_type"] != 2 || self.throttled() {
            return None;
        }
        let used =
            self.vendor(|vendor| *vendor.replies.entry(context).and_modify(|used| *used += 1).or_insert(1));
        (used <= 10).then(|| self.add_once(&text(&message["client_id"]), &chat, sent))
    }
}

fn unseal(hex_key: &str, sealed: &[u8]) -> Option<Vec<u8>> {
    ecb::Decryptor::<Aes128>::new_from_slice(&hex::decode(hex_key).ok()?)
        .ok()?
        .decrypt_padded_vec::<Pkcs7>(sealed)
        .ok()
}
