//! Feishu and Lark: events over a long connection, replies as cards, which alone can be edited freely.

mod content;
mod events;
mod frames;
mod scan;
mod settings;

use crate::{
    Abilities, Attachment, Channel, ChannelError, Chat, Inbox, Outgoing,
    markup::{self, Code, Content, Dialect, Escape, Media, break_live_syntax},
    wire::{
        CALL_LIMIT, HttpResponse, JsonExt, RestClient, TRANSFER_LIMIT, Token, TokenIssuer, check_size,
        file_part, md5, seconds, url_encode,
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
use tapline_base::{Choice, ChoiceStyle, Part, Secret, words};
use tokio::sync::OnceCell;

const MARKUP: Dialect =
    Dialect { limit: 4000, most_pieces: 4, escape: Escape::Entity, code: Code::Drawn, line_break: "\n" };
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
            match body {
                Some(body) => request.json(body),
                None => request,
            }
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
        let uuid = md5(format!("{}{kind}", piece.key));
        let mut body = json!({"msg_type": kind, "content": content.to_string(), "uuid": uuid});
        let path = if let Some(root) = &piece.chat.thread {
            body["reply_in_thread"] = true.into();
            format!("/im/v1/messages/{}/reply", url_encode(root))
        } else {
            body["receive_id"] = piece.chat.id.as_str().into();
            format!(
                "/im/v1/messages?receive_id_type={}",
                if piece.chat.group { "chat_id" } else { "open_id" }
            )
        };
        self.call(Method::POST, &path, Some(&body)).await
    }

    /// Uploads the picture, if there is one.
    async fn card(&self, content: &Content<'_>, chat: &Chat) -> Result<Value, ChannelError> {
        let mut elements = vec![json!({"tag": "markdown", "content": MARKUP.render(&content.text)})];
        if let Some(picture) = &content.media {
            let (_, stored) = self.upload(picture).await?;
            let alt = json!({"tag": "plain_text", "content": ""});
            elements.push(json!({"tag": "img", "img_key": stored["image_key"], "alt": alt, "scale_type": "fit_horizontal"}));
        }
        for row in markup::button_rows(content.choices, 1) {
            let column =
                |choice| json!({"tag": "column", "width": "auto", "elements": [button(choice, chat)]});
            elements.push(match row {
                [only] => button(only, chat),
                _ => json!({"tag": "column_set", "flex_mode": "flow", "columns": row.iter().map(column).collect::<Value>()}),
            });
        }
        let config = json!({"update_multi": true, "summary": {"content": content.text.preview()}});
        Ok(json!({"schema": "2.0", "config": config, "body": {"elements": elements}}))
    }

    /// Returns the kind and content of the message that shows it.
    async fn upload(&self, media: &Media<'_>) -> Result<(&'static str, Value), ChannelError> {
        check_size(media.content, UPLOAD_LIMIT)?;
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
        Abilities {
            buttons: true,
            edit: true,
            edit_picture: true,
            pace: Duration::from_millis(250),
            splits_pastes_at: Some(4096),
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
        markup::caption_pictures(MARKUP.split(parts), |_| true)
    }

    async fn send(&self, piece: Outgoing<'_>) -> Result<String, ChannelError> {
        let content = Content::of(piece.parts);
        let mut response = match &content.media {
            Some(media) if content.text.is_empty() => {
                let (kind, stored) = self.upload(media).await?;
                self.post(piece, kind, &stored).await?
            }
            _ => self.post(piece, "interactive", &self.card(&content, piece.chat).await?).await?,
        };
        // With a picture the refusal stands, so that the owner learns of its loss.
        if response.json["code"] == CARD_REFUSED && content.media.is_none() {
            let mut text = content.text.plain();
            text.extend(content.choices.iter().map(|choice| format!("\n{}: {}", choice.label, choice.reply)));
            response = self.post(piece, "text", &json!({"text": break_live_syntax(&text)})).await?;
        }
        self.rest.required(&self.parse_response(response)?["data"]["message_id"])
    }

    async fn edit(&self, sent: &str, piece: Outgoing<'_>) -> Result<(), ChannelError> {
        let card = self.card(&Content::of(piece.parts), piece.chat).await?;
        let path = format!("/im/v1/messages/{}", url_encode(sent));
        let response = self.call(Method::PATCH, &path, Some(&json!({"content": card.to_string()}))).await?;
        self.parse_response(response).map(drop)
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

fn button(choice: &Choice, chat: &Chat) -> Value {
    let style = match choice.style {
        ChoiceStyle::Allow => "primary",
        ChoiceStyle::Deny => "danger",
        ChoiceStyle::Plain | ChoiceStyle::Key => "default",
    };
    // A press names its chat, but neither its thread nor whether it is a group.
    let value = json!({"reply": choice.reply, "group": chat.group, "thread": chat.thread.as_deref().unwrap_or_default()});
    json!({
        "tag": "button",
        "type": style,
        "text": {"tag": "plain_text", "content": choice.label},
        "behaviors": [{"type": "callback", "value": value}],
    })
}
