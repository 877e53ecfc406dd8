//! DingTalk in Stream mode. Text goes through the message's own webhook while that lasts, and
//! everything else through the robot API.

mod content;
mod settings;
mod stream;

use crate::{
    Abilities, Attachment, Channel, ChannelError, Chat, Inbox, Outgoing,
    markup::{self, Code, Content, Dialect, Escape, Media},
    wire::{
        CALL_LIMIT, HttpResponse, JsonExt, RestClient, TRANSFER_LIMIT, Token, TokenIssuer, check_size,
        file_part, is_vendor_address, seconds, url_encode,
    },
};
use async_trait::async_trait;
use bytes::Bytes;
use reqwest::multipart::Form;
use serde_json::{Value, json};
pub use settings::Settings;
use std::{convert::Infallible, sync::Arc, time::Duration};
use tapline_base::{Choice, ChoiceStyle, Part, Secret, words};

/// The limit leaves room for buttons. A text file is a late resort, since DingTalk may refuse one.
const MARKUP: Dialect = Dialect {
    limit: 3200,
    most_pieces: 10,
    escape: Escape::Backslash,
    code: Code::Unknown,
    line_break: "  \n",
};
const UPLOAD_LIMIT: usize = 20 << 20;
const RATE_LIMIT_WAIT: Option<Duration> = Some(Duration::from_secs(2));

struct DingTalk {
    rest: RestClient,
    api: String,
    oapi: String,
    /// DingTalk never tells a bot its own name, so this is what the settings say.
    account: String,
    client_id: String,
    secret: Secret,
    token: Token,
}

#[async_trait]
impl TokenIssuer for DingTalk {
    fn parts(&self) -> (&RestClient, &Token) {
        (&self.rest, &self.token)
    }

    async fn issue(&self) -> Result<(String, Duration), ChannelError> {
        let login = json!({"appKey": self.client_id, "appSecret": self.secret});
        let issued = self.parse_response(
            self.rest.post(&format!("{}/v1.0/oauth2/accessToken", self.api), &login).await?,
        )?;
        Ok((
            self.rest.required(&issued["accessToken"])?,
            seconds(&issued["expireIn"].text()).unwrap_or_default(),
        ))
    }

    fn is_stale(response: &HttpResponse) -> bool {
        response.status == 401
            || response.json["code"] == "InvalidAuthentication"
            || matches!(response.json["errcode"].number(), 40014 | 42001)
    }
}

impl DingTalk {
    /// One host fails by status and `code`, the other by `errcode` inside a 200.
    fn parse_response(&self, response: HttpResponse) -> Result<Value, ChannelError> {
        let code = response.json["code"].text() + &response.json["errcode"].text();
        match code.as_str() {
            "" | "0" if response.status.is_success() && response.json.is_object() => Ok(response.json),
            "invalidClientIdOrSecret" | "authFailed" => Err(ChannelError::Credentials(words!(
                "DingTalk does not accept dingtalk.client_id and dingtalk.client_secret. Copy both from the app's Credentials page at open-dev.dingtalk.com.",
                "钉钉不接受 dingtalk.client_id 和 dingtalk.client_secret。请从 open-dev.dingtalk.com 应用的“凭证与基础信息”页面复制。"
            ))),
            "Forbidden.AccessDenied.ApiCountLimitForOrg" => Err(ChannelError::Rejected(quota_spent())),
            // -1 means "busy".
            code if code == "-1" || code.contains("QpsLimit") || code.contains("too.fast") => {
                Err(self.rest.slow_down(RATE_LIMIT_WAIT))
            }
            _ => {
                let said = response.error_text(&["code", "errcode", "message", "errmsg"]);
                Err(self.rest.failure(&response, &self.secret.scrub(&said)))
            }
        }
    }

    async fn robot(&self, path: &str, mut body: Value) -> Result<Value, ChannelError> {
        body["robotCode"] = self.client_id.as_str().into();
        let url = format!("{}/v1.0/robot/{path}", self.api);
        let request = |token: &str| {
            self.rest.http().post(&url).header("x-acs-dingtalk-access-token", token).json(&body)
        };
        self.parse_response(self.authorised(CALL_LIMIT, &request).await?)
    }

    async fn post(&self, chat: &Chat, kind: &str, content: &Value) -> Result<String, ChannelError> {
        let mut body = json!({"msgKey": kind, "msgParam": content.to_string()});
        let (path, key, to) = match chat.group {
            true => ("groupMessages/send", "openConversationId", json!(chat.id)),
            false => ("oToMessages/batchSend", "userIds", json!([chat.id])),
        };
        body[key] = to;
        let sent = self.robot(path, body).await?;
        let lists = |list: &str| !sent[list].items().is_empty();
        if lists("flowControlledStaffIdList") {
            return Err(self.rest.slow_down(RATE_LIMIT_WAIT));
        }
        if lists("invalidStaffIdList") || lists("filteredStaffIdList") {
            return Err(ChannelError::Rejected(self.rest.refusal("unknown recipient")));
        }
        self.rest.required(&sent["processQueryKey"])
    }

    /// False if the webhook has run out or refuses.
    async fn by_webhook(&self, anchor: &str, markdown: &Value) -> Result<bool, ChannelError> {
        let Some((end, url)) = anchor.split_once(' ') else { return Ok(false) };
        if end.parse().unwrap_or(0) < self.rest.now().as_millisecond()
            || !is_vendor_address(url, &self.oapi, "dingtalk.com")
        {
            return Ok(false);
        }
        let response = self.rest.post(url, &json!({"msgtype": "markdown", "markdown": markdown})).await?;
        Ok(response.json["errcode"].text() == "0")
    }

    async fn upload(&self, media: &Media<'_>) -> Result<String, ChannelError> {
        check_size(media.content, UPLOAD_LIMIT)?;
        let kind = if media.is_image { "image" } else { "file" };
        let request = |token: &str| {
            let form = Form::new().text("type", kind).part("media", file_part(media.name, media.content));
            self.rest
                .http()
                .post(format!("{}/media/upload", self.oapi))
                .query(&[("access_token", token), ("type", kind)])
                .multipart(form)
        };
        self.rest
            .required(&self.parse_response(self.authorised(TRANSFER_LIMIT, &request).await?)?["media_id"])
    }
}

fn quota_spent() -> tapline_base::Words {
    words!(
        "This organisation has used up DingTalk's free calls for the month.",
        "本企业本月的钉钉免费调用量已用完。"
    )
}

#[async_trait]
impl Channel for DingTalk {
    fn abilities(&self, _: &Chat) -> Abilities {
        Abilities { pace: Duration::from_millis(500), splits_pastes_at: Some(4096), ..Abilities::default() }
    }

    async fn check(&self) -> Result<String, ChannelError> {
        self.issue().await.map(|_| self.account.clone())
    }

    async fn listen(&self, inbox: Arc<dyn Inbox>) -> Result<Infallible, ChannelError> {
        self.receive(&*inbox).await
    }

    fn split(&self, parts: Vec<Part>) -> Vec<Vec<Part>> {
        markup::caption_pictures(MARKUP.split(parts), |_| true)
    }

    async fn send(&self, piece: Outgoing<'_>) -> Result<String, ChannelError> {
        let content = Content::of(piece.parts);
        let mut text = MARKUP.render(&content.text);
        if let Some(media) = &content.media {
            let id = self.upload(media).await?;
            if !media.is_image {
                let ending = media.name.rsplit_once('.').map_or("file", |(_, ending)| ending);
                let file = json!({"mediaId": id, "fileName": media.name, "fileType": ending});
                return self.post(piece.chat, "sampleFile", &file).await;
            }
            if text.is_empty() {
                return self.post(piece.chat, "sampleImageMsg", &json!({"photoURL": id})).await;
            }
            text += &format!("\n\n![]({id})");
        }
        let markdown = json!({"title": content.text.preview(), "text": text + &buttons(content.choices)});
        if self.by_webhook(piece.anchor, &markdown).await? {
            return Ok(String::new());
        }
        self.post(piece.chat, "sampleMarkdown", &markdown).await
    }

    async fn fetch(&self, attachment: &Attachment, limit: usize) -> Result<Bytes, ChannelError> {
        let found = self.robot("messageFiles/download", json!({"downloadCode": attachment.source})).await?;
        self.rest.download(&self.rest.required(&found["downloadUrl"])?, limit).await
    }
}

/// Links that make the owner's app send the reply. Real buttons need a template drawn by hand.
fn buttons(choices: &[Choice]) -> String {
    let link = |choice: &Choice| {
        // A link has no colour of its own.
        let mark = match choice.style {
            ChoiceStyle::Allow => "✅ ",
            ChoiceStyle::Deny => "❌ ",
            ChoiceStyle::Plain | ChoiceStyle::Key => "",
        };
        let label = MARKUP.label(&choice.label);
        format!("[{mark}{label}](dtmd://dingtalkclient/sendMessage?content={})", url_encode(&choice.reply))
    };
    let row = |row: &[Choice]| format!("\n\n{}", row.iter().map(link).collect::<Vec<_>>().join("　"));
    markup::button_rows(choices, 1).map(row).collect()
}
