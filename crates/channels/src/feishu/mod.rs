//! Feishu and Lark: events over a long connection, replies as cards, which alone can be edited freely.

mod content;
mod events;
mod frames;
mod scan;
mod settings;

use crate::{
    Abilities, Attachment, Channel, ChannelError, Chat, Inbox, Outgoing,
    markup::{Code, Content, Escape, Flavour, Media, Styled, defuse},
    wire::{
        Answer, CALL_LIMIT, Loose, Rest, TRANSFER_LIMIT, Token, TokenIssuer, escaped, file_part, md5,
        seconds, too_large,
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

const MARKUP: Flavour = Flavour { limit: 4000, escape: Escape::Entity, code: Code::Drawn, line_break: "\n" };
const UPLOAD_LIMIT: usize = 30 << 20;
const CARD_REFUSED: i64 = 230_099;
const QUOTA_RETRY: Option<Duration> = Some(Duration::from_secs(3600));

struct Feishu {
    rest: Rest,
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
    fn parts(&self) -> (&Rest, &Token) {
        (&self.rest, &self.token)
    }

    async fn issue(&self) -> Result<(String, Duration), ChannelError> {
        let body = json!({"app_id": self.app_id, "app_secret": self.secret});
        let answer = self.rest.post(&self.url("/auth/v3/tenant_access_token/internal"), &body).await?;
        if matches!(answer.json["code"].number(), 10003 | 10012..=10015 | 20002) {
            return Err(wrong_credentials());
        }
        let issued = self.judge(answer)?;
        Ok((
            self.rest.needed(&issued["tenant_access_token"])?,
            seconds(&issued["expire"].text()).unwrap_or_default(),
        ))
    }

    fn is_stale(answer: &Answer) -> bool {
        matches!(answer.json["code"].number(), 99_991_661 | 99_991_663 | 99_991_664 | 99_991_671)
    }
}

fn wrong_credentials() -> ChannelError {
    ChannelError::Credentials(words!(
        "Feishu does not accept feishu.app_id and feishu.app_secret. Copy both from Credentials & Basic Info at open.feishu.cn/app (Lark: open.larksuite.com/app).",
        "飞书不接受 feishu.app_id 和 feishu.app_secret。请从 open.feishu.cn/app（Lark：open.larksuite.com/app）的“凭证与基础信息”页面复制。"
    ))
}

/// Lark has each of Feishu's hosts under a domain of its own.
fn at_brand(feishus: &str, lark: bool) -> String {
    if lark { feishus.replace("feishu.cn", "larksuite.com") } else { feishus.to_owned() }
}

impl Feishu {
    fn is_lark(&self) -> bool {
        self.lark.load(Ordering::Relaxed)
    }

    fn url(&self, path: &str) -> String {
        format!("{}/open-apis{path}", at_brand(&self.api, self.is_lark()))
    }

    async fn call(&self, method: Method, path: &str, body: Option<&Value>) -> Result<Answer, ChannelError> {
        let request = |token: &str| {
            let request = self.rest.http().request(method.clone(), self.url(path)).bearer_auth(token);
            body.into_iter().fold(request, |request, body| request.json(body))
        };
        self.authorised(CALL_LIMIT, &request).await
    }

    fn judge(&self, answer: Answer) -> Result<Value, ChannelError> {
        match answer.json["code"].as_i64() {
            Some(0) => Ok(answer.json),
            Some(99_991_400 | 230_020) => {
                Err(self.rest.slow_down(seconds(answer.header("x-ogw-ratelimit-reset"))))
            }
            Some(99_991_403) => Err(ChannelError::Passing {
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
            _ => Err(self.rest.failure(&answer, &self.secret.scrub(&answer.said(&["code", "msg"])))),
        }
    }

    async fn me(&self) -> Result<&Value, ChannelError> {
        self.me
            .get_or_try_init(async || {
                let me = self.judge(self.call(Method::GET, "/bot/v3/info", None).await?)?["bot"].take();
                self.rest.needed(&me["open_id"]).map(|_| me)
            })
            .await
    }

    async fn post(&self, piece: Outgoing<'_>, kind: &str, content: &Value) -> Result<Answer, ChannelError> {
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
        let stored = self.judge(self.authorised(TRANSFER_LIMIT, &request).await?)?["data"].take();
        self.rest.needed(&stored[format!("{kind}_key")]).map(|_| (kind, stored))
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
        let answer = match Content::of(piece.parts) {
            Content::Text(text, choices) => {
                match self.post(piece, "interactive", &card(&text, choices, piece.chat)).await? {
                    refused if refused.json["code"] == CARD_REFUSED => {
                        self.post(piece, "text", &json!({"text": defuse(&text.plain())})).await?
                    }
                    answer => answer,
                }
            }
            Content::Media(media) => {
                let (kind, content) = self.upload(&media).await?;
                self.post(piece, kind, &content).await?
            }
        };
        self.rest.needed(&self.judge(answer)?["data"]["message_id"])
    }

    async fn edit(&self, sent: &str, piece: Outgoing<'_>) -> Result<(), ChannelError> {
        let (text, choices) = Content::of(piece.parts).editable()?;
        let body = json!({"content": card(&text, choices, piece.chat).to_string()});
        self.judge(
            self.call(Method::PATCH, &format!("/im/v1/messages/{}", escaped(sent)), Some(&body)).await?,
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
        got.map_err(|answer| self.judge(answer).err().unwrap_or_else(|| self.rest.misshapen()))
    }
}

fn card(text: &Styled, choices: &[Choice], chat: &Chat) -> Value {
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
