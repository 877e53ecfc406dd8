use super::{
    Fake, Media, Sent, SharedItem, UserMessage, Vendor,
    fake::Backend,
    markdown,
    peer::{self, Peer, PeerEvent},
};
use crate::server::{Call, inner, items, now, number, reply, text};
use axum::response::Response;
use serde_json::{Value, json};

/// Both REST hosts and the stream.
#[derive(Default)]
pub struct DingTalk {
    issued: usize,
    /// Each works once.
    tickets: Vec<String>,
    webhooks_dead: bool,
}

const CLIENT_ID: &str = "dingtapline0123";
const MESSAGES: &str = "/v1.0/im/bot/messages/get";

impl Fake<DingTalk> {
    pub fn expire_webhooks(&self) {
        self.backend.vendor(|vendor| vendor.webhooks_dead = true);
    }
}

impl Vendor for DingTalk {
    const NAME: &str = "dingtalk";
    const SECRET: &str = "dingSecret-0123456789_abcdefABCDEF";
    const GROUP: Option<&str> = Some("cid500");
    const RATE: (usize, u64) = (20, 1000);

    fn config(url: &str) -> Value {
        json!({"client_id": CLIENT_ID, "client_secret": Self::SECRET, "api_url": url, "oapi_url": url})
    }

    fn message(backend: &Backend<Self>, id: usize, user: i64, said: &UserMessage) -> Value {
        let chat = said.group.as_ref().map_or(user.to_string(), |group| group.0.clone());
        let code = said.media.as_ref().map(|media| backend.store(media.clone()).to_string());
        let (kind, content) = match &said.media {
            None => ("text", json!({"content": format!(" {}", said.text)})),
            Some(Media::Photo(_)) if said.text.is_empty() => ("picture", json!({"downloadCode": code})),
            Some(Media::Photo(_)) => (
                "richText",
                json!({"richText": [{"type": "picture", "downloadCode": code}, {"text": said.text}]}),
            ),
            Some(Media::File(name, _)) => ("file", json!({"downloadCode": code, "fileName": name})),
            Some(Media::Voice(_, heard)) => ("audio", json!({"downloadCode": code, "recognition": heard})),
        };
        let (kind, content) = match &said.shared {
            None => (kind, content),
            Some(SharedItem::Forward(words)) => {
                let record = json!([{"msgType": "text", "senderNick": "Ann", "content": words}]);
                ("chatRecord", json!({"chatRecord": record.to_string()}))
            }
            Some(SharedItem::QuotedPhoto(bytes)) => {
                let code = backend.store(Media::Photo(bytes.clone())).to_string();
                let replied = json!({"msgType": "picture", "content": {"downloadCode": code}});
                ("text", json!({"content": said.text, "isReplyMsg": true, "repliedMsg": replied}))
            }
            Some(other) => panic!("DingTalk documents no {other:?}"),
        };
        json!({
            "msgId": format!("msg{id}"), "msgtype": kind, if kind == "text" { "text" } else { "content" }: content,
            "createAt": said.at(), "conversationId": chat, "conversationType": if said.group.is_some() { "2" } else { "1" },
            "isInAtList": said.group.as_ref().map(|group| group.1), "robotCode": CLIENT_ID, "chatbotCorpId": "corp",
            "senderStaffId": user.to_string(), "senderCorpId": "corp", "senderId": "$:opaque", "senderNick": format!("User {user}"),
            "sessionWebhook": backend.url(&format!("/robot/sendBySession?session={chat}")), "sessionWebhookExpiredTime": said.at() + 5_400_000,
        })
    }

    fn press(backend: &Backend<Self>, id: usize, user: i64, on: &Sent, data: &str) -> Value {
        let said = UserMessage::from(data);
        Self::message(
            backend,
            id,
            user,
            &if on.chat.starts_with("cid") { said.in_group(&on.chat) } else { said },
        )
    }

    async fn answer(backend: Backend<Self>, call: Call) -> Response {
        let body = &call.body;
        let knows = |id: &str, secret: &str| body[id] == CLIENT_ID && body[secret] == Self::SECRET;
        match call.route()[..] {
            ["POST", "v1.0", "oauth2", "accessToken"] if knows("appKey", "appSecret") => {
                reply(200, json!({"accessToken": backend.token(), "expireIn": 7200}))
            }
            ["POST", "v1.0", "oauth2", _] => failure(400, "invalidClientIdOrSecret"),
            ["POST", "v1.0", "gateway", ..] if !knows("clientId", "clientSecret") => {
                failure(401, "authFailed")
            }
            ["POST", "v1.0", "gateway", "connections", "open"] => {
                if call.header("accept") != "application/json"
                    || !items(&body["subscriptions"]).any(|it| it["topic"] == MESSAGES)
                {
                    return failure(400, "invalidParameter");
                }
                let ticket = backend.vendor(|vendor| {
                    vendor.issued += 1;
                    vendor.tickets.push(format!("ticket+{}/=", vendor.issued));
                    vendor.tickets.last().cloned()
                });
                reply(200, json!({"endpoint": backend.socket_url("/connect"), "ticket": ticket}))
            }
            ["GET", "connect"] => match backend.vendor(|vendor| {
                vendor.tickets.extract_if(.., |ticket| call.query["ticket"] == **ticket).next()
            }) {
                Some(_) => peer::accept(backend, call, serve),
                None => failure(401, "invalidTicket"),
            },
            ["GET", "media", file] => backend.download(file),
            ["POST", "robot", "sendBySession"] => old_style(match backend.parse_sent(&body["markdown"]) {
                _ if backend.vendor(|vendor| vendor.webhooks_dead) => 300_001,
                _ if backend.throttled() => 130_101,
                Some(sent) if body["msgtype"] == "markdown" => {
                    backend.transcript.add(&text(&call.query["session"]), sent);
                    0
                }
                _ => 400_105,
            }),
            ["POST", "media", "upload"] if call.query["access_token"] != backend.token() => old_style(40014),
            ["POST", "media", "upload"] => match (call.file.clone(), body["type"].as_str()) {
                (Some((_, bytes)), Some("image")) => uploaded(backend.store(Media::Photo(bytes))),
                (Some((name, bytes)), Some("file")) => uploaded(backend.store(Media::File(name, bytes))),
                _ => old_style(40004),
            },
            _ if call.header("x-acs-dingtalk-access-token") != backend.token() => {
                failure(400, "InvalidAuthentication")
            }
            _ if body["robotCode"] != CLIENT_ID => failure(400, "invalidParameter.robotCode.empty"),
            ["POST", "v1.0", "robot", "messageFiles", "download"] => reply(
                200,
                json!({"downloadUrl": backend.url(&format!("/media/{}", text(&body["downloadCode"])))}),
            ),
            ["POST", "v1.0", "robot", "oToMessages", "batchSend"] => backend.post(&body["userIds"][0], body),
            ["POST", "v1.0", "robot", "groupMessages", "send"] => {
                backend.post(&body["openConversationId"], body)
            }
            _ => failure(404, "InvalidAction.NotFound"),
        }
    }
}

impl Backend<DingTalk> {
    fn post(&self, chat: &Value, body: &Value) -> Response {
        let content = inner(&body["msgParam"]);
        let media = |key: &str| self.stored(text(&content[key]).strip_prefix('@')?).map(Sent::of);
        let sent = match body["msgKey"].as_str() {
            _ if self.throttled() => return failure(403, "Forbidden.AccessDenied.QpsLimitForApi"),
            _ if text(&body["msgParam"]).len() > 15_000 => None,
            Some("sampleMarkdown") => self.parse_sent(&content),
            Some("sampleImageMsg") => media("photoURL"),
            Some("sampleFile") if content["fileType"].is_string() => media("mediaId"),
            _ => None,
        };
        match sent {
            Some(sent) => reply(
                200,
                json!({"processQueryKey": self.transcript.add(&text(chat), sent).to_string(), "invalidStaffIdList": []}),
            ),
            None => failure(400, "invalidParameter.msgParam.invalid"),
        }
    }

    fn parse_sent(&self, markdown: &Value) -> Option<Sent> {
        let words = markdown["text"].as_str().filter(|words| words.chars().count() <= 3800)?;
        let mut sent = markdown::render(words);
        // An image whose address is an uploaded file's id.
        if words.contains("![](@") {
            let id = sent.live.remove(sent.live.iter().position(|address| address.starts_with('@'))?);
            sent.media = Some(self.stored(&id[1..])?);
        }
        (!text(&markdown["title"]).is_empty()).then_some(sent)
    }
}

fn failure(status: u16, code: &str) -> Response {
    reply(status, json!({"code": code, "message": code}))
}

fn old_style(code: u32) -> Response {
    reply(200, json!({"errcode": code, "errmsg": if code == 0 { "ok" } else { "refused" }}))
}

fn uploaded(number: usize) -> Response {
    reply(200, json!({"errcode": 0, "media_id": format!("@{number}")}))
}

/// Nothing is kept for a bot that is away, and one that does not echo the first ping hears nothing.
async fn serve(mut peer: Peer<DingTalk>) -> Option<()> {
    let frame = |kind: &str, topic: &str, id: String, data: Value| {
        let headers = json!({"topic": topic, "messageId": id, "contentType": "application/json", "time": now().to_string()});
        json!({"specVersion": "1.0", "type": kind, "headers": headers, "data": data.to_string()})
    };
    peer.send_json(frame("SYSTEM", "ping", "ping".into(), json!({"opaque": "echo"}))).await?;
    loop {
        match peer.next_event().await? {
            PeerEvent::Event(number, event) if event["isInAtList"] == false => peer.taken(number),
            PeerEvent::Event(number, event) => {
                peer.send_json(frame("CALLBACK", MESSAGES, number.to_string(), event)).await?
            }
            PeerEvent::Json(ack) if ack["code"] != 200 || !inner(&ack["data"]).is_object() => {}
            PeerEvent::Json(ack) if inner(&ack["data"])["opaque"] == "echo" => peer.ready(None),
            PeerEvent::Json(ack) => peer.taken(number(&ack["headers"]["messageId"])),
            PeerEvent::Binary(_) => return None,
        }
    }
}
