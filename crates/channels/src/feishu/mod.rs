//! Feishu and Lark: events over a long connection, replies as cards, which alone can be edited freely.

mod content;
mod events;
mod frames;
mod scan;
mod settings;

use crate::{
    Abilities, Attachment, Channel, ChannelError, Chat, Inbox, Outgoing,
    markup::{Code, Content, Dialect, Escape, Media, StyledText, break_live_syntax},
    wire::{
        CALL_LIMIT, HttpResponse, JsonExt, RestClient, TRANSFER_LIMIT, Token, TokenIssuer, file_part, md5,
        seconds, too_large, url_encode,
    },
};
use async_trait::async_trait;
use bytes::Bytes;
use reqwest::{Method, multipart::Form};
use serde_json::{Value, json};
pub use settings::Settings;
use std::{
    convert::Infallible,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};
use tapline_base::{Choice, Part, Secret, words};
use tokio::sync::OnceCell;

const MARKUP: Dialect = Dialect { limit: 4000, escape: Escape::Entity, code: Code::Drawn, line_break: "\n" };
const UPLOAD_LIMIT: usize = 30 << 20;
const CARD_REFUSED: i64 = 230_099;
const QUOTA_RETRY: Option<Duration> = Some(Duration::from_secs(3600));

struct Feishu {
    rest: RestClient,
    api: String,
    /// Which brand the app is taken to be of. Discovery corrects it.
    lark: AtomicBool,
    app_id: String,
    secret: Secret,
    token: Token,
    /// The bot's own details. Asked for once: the free plan counts every call.
    me: OnceCell<Value>,
}

#[async_trait]
impl TokenIssuer for Feishu {
    fn parts(&self) -> (&RestClient, &Token) {
        (&self.rest, &self.token)
    }

    async fn issue(&self) -> Result<(String, Duration), ChannelError> {
        let body = json!({"app_id": self.app_id, "app_secret": self.secret});
        let response = self.rest.post(&self.url("/auth/v3/tenant_access_token/internal"), &body).await?;
        if matches!(response.json["code"].number(), 10003 | 10012..=10015 | 20002) {
            return Err(wrong_credentials());
        }
        let issued = self.parse_response(response)?;
        Ok((
            self.rest.required(&issued["tenant_access_token"])?,
            seconds(&issued["expire"].text()).unwrap_or_default(),
        ))
    }

    fn is_stale(response: &HttpResponse) -> bool {
        matches!(response.json["code"].number(), 99_991_661 | 99_991_663 | 99_991_664 | 99_991_671)
    }
}

fn wrong_credentials() -> ChannelError {
    ChannelError::Credentials(words!(
        "Feishu does not accept feishu.app_id and feishu.app_secret. Copy both from Credentials & Basic Info at open.feishu.cn/app (Lark: open.larksuite.com/app).",
        "飞书不接受 feishu.app_id 和 feishu.app_secret。请从 open.feishu.cn/app（Lark：open.larksuite.com/app）的“凭证与基础信息”页面复制。"
    ))
}

/// Lark has each of Feishu's hosts under a domain of its own.
fn brand_url(feishus: &str, lark: bool) -> String {
    if lark { feishus.replace("feishu.cn", "larksuite.com") } else { feishus.to_owned() }
}

impl Feishu {
    fn is_lark(&self) -> bool {
        self.lark.load(Ordering::Relaxed)
    }

    fn url(&self, path: &str) -> String {
        format!("{}/open-apis{path}", brand_url(&self.api, self.is_lark()))
    }

    async fn call(
        &self,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<HttpResponse, ChannelError> {
        let request = |token: &str| {
            let request = self.rest.http().request(method.clone(), self.url(path)).bearer_auth(token);
            body.into_iter().fold(request, |request, body| request.json(body))
        };
        self.authorised(CALL_LIMIT, &request).await
    }

    fn parse_response(&self, response: HttpResponse) -> Result<Value, ChannelError> {
        match response.json["code"].as_i64() {
            Some(0) => Ok(response.json),
            Some(99_991_400 | 230_020) => {
                Err(self.rest.slow_down(seconds(response.header("x-ogw-ratelimit-reset"))))
            }
            Some(99_991_403) => Err(ChannelError::Transient {
                after: QUOTA_RETRY,
                why: words!(
                    "This organisation has used up Feishu's calls for the month. They return on the 1st.",
                    "本企业本月的飞书 API 调用量已用完，下月 1 日恢复。"
                ),
            }),
            Some(99_991_672) => Err(ChannelError::Rejected(words!(
                "The Feishu app lacks a permission. Add those in the set-up steps, and publish a version.",
                "飞书应用缺少权限。请按设置步骤开通权限，并发布版本。"
            ))),
            _ => {
                Err(self.rest.failure(&response, &self.secret.scrub(&response.error_text(&["code", "msg"]))))
            }
        }
    }

    async fn me(&self) -> Result<&Value, ChannelError> {
        self.me
            .get_or_try_init(async || {
                let me =
                    self.parse_response(self.call(Method::GET, "/bot/v3/info", None).await?)?["bot"].take();
                self.rest.required(&me["open_id"]).map(|_| me)
            })
            .await
    }

    async fn post(
        &self,
        piece: Outgoing<'_>,
        kind: &str,
        content: &Value,
    ) -> Result<HttpResponse, ChannelError> {
        let path = format!(
            "/im/v1/messages?receive_id_type={}",
            if piece.chat.group { "chat_id" } else { "open_id" }
        );
        let uuid = md5(format!("{}{kind}", piece.key));
        let body = json!({"receive_id": piece.chat.id, "msg_type": kind, "content": content.to_string(), "uuid": uuid});
        self.call(Method::POST, &path, Some(&body)).await
    }

    /// Returns the kind and content of the message that shows it.
    async fn upload(&self, media: &Media<'_>) -> Result<(&'static str, Value), ChannelError> {
        if media.content.len() > UPLOAD_LIMIT {
            return Err(too_large(UPLOAD_LIMIT));
        }
        let (kind, use_as) = if media.is_image { ("image", "message") } else { ("file", "stream") };
        let request = |token: &str| {
            let mut form = Form::new().text(format!("{kind}_type"), use_as);
            if !media.is_image {
                form = form.text("file_name", media.name.to_owned());
            }
            let form = form.part(kind, file_part(media.name, media.content));
            self.rest.http().post(self.url(&format!("/im/v1/{kind}s"))).bearer_auth(token).multipart(form)
        };
        let stored = self.parse_response(self.authorised(TRANSFER_LIMIT, &request).await?)?["data"].take();
        self.rest.required(&stored[format!("{kind}_key")]).map(|_| (kind, stored))
    }
}

#[async_trait]
impl Channel for Feishu {
    fn abilities(&self, _: &Chat) -> Abilities {
        // Every edit counts against the free plan's 10,000 calls a month.
        Abilities {
            edit: true,
            pace: Duration::from_millis(250),
            progress_pace: Duration::from_secs(5),
            ..Abilities::default()
        }
    }

    async fn check(&self) -> Result<String, ChannelError> {
        self.issue().await?;
        Ok(self.me().await?["app_name"].text())
    }

    async fn listen(&self, inbox: Arc<dyn Inbox>) -> Result<Infallible, ChannelError> {
        self.receive(&*inbox).await
    }

    fn split(&self, parts: Vec<Part>) -> Vec<Vec<Part>> {
        MARKUP.split(parts)
    }

    async fn send(&self, piece: Outgoing<'_>) -> Result<String, ChannelError> {
        let response = match Content::of(piece.parts) {
            Content::Text(text, choices) => {
                match self.post(piece, "interactive", &card(&text, choices, piece.chat)).await? {
                    refused if refused.json["code"] == CARD_REFUSED => {
                        self.post(piece, "text", &json!({"text": break_live_syntax(&text.plain())})).await?
                    }
                    response => response,
                }
            }
            Content::Media(media) => {
                let (kind, content) = self.upload(&media).await?;
                self.post(piece, kind, &content).await?
            }
        };
        self.rest.required(&self.parse_response(response)?["data"]["message_id"])
    }

    async fn edit(&self, sent: &str, piece: Outgoing<'_>) -> Result<(), ChannelError> {
        let (text, choices) = Content::of(piece.parts).editable()?;
        let body = json!({"content": card(&text, choices, piece.chat).to_string()});
        self.parse_response(
            self.call(Method::PATCH, &format!("/im/v1/messages/{}", url_encode(sent)), Some(&body)).await?,
        )
        .map(drop)
    }

    async fn fetch(&self, attachment: &Attachment, limit: usize) -> Result<Bytes, ChannelError> {
        let download = async || {
            let request = self.rest.http().get(self.url(&attachment.source)).bearer_auth(self.token().await?);
            self.rest.download_with(request, limit).await
        };
        let mut got = download().await?;
        if got.as_ref().is_err_and(Self::is_stale) {
            self.forget_token().await;
            got = download().await?;
        }
        got.map_err(|response| self.parse_response(response).err().unwrap_or_else(|| self.rest.malformed()))
    }
}

fn card(text: &StyledText, choices: &[Choice], chat: &Chat) -> Value {
    // A press names its chat, but not whether that is a group.
    let button = |choice: &Choice| {
        json!({
            "tag": "button",
            "text": {"tag": "plain_text", "content": choice.label},
            "behaviors": [{"type": "callback", "value": {"reply": choice.reply, "group": chat.group}}],
        })
    };
    let words = json!({"tag": "markdown", "content": MARKUP.render(text)});
    let elements: Vec<_> = [words].into_iter().chain(choices.iter().map(button)).collect();
    let config = json!({"update_multi": true, "summary": {"content": text.preview()}});
    json!({"schema": "2.0", "config": config, "body": {"elements": elements}})
}
