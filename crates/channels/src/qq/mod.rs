//! QQ's bot platform. It allows four replies to a message, and may take more unprompted.

mod events;
mod scan;
mod send;
mod settings;

use crate::{
    Abilities, Attachment, Channel, ChannelError, Chat, Inbox, Outgoing,
    wire::{
        CALL_LIMIT, HttpResponse, JsonExt, RestClient, TRANSFER_LIMIT, Token, TokenIssuer, seconds, session,
    },
};
use async_trait::async_trait;
use bytes::Bytes;
use parking_lot::Mutex;
use reqwest::Method;
use serde_json::{Value, json};
pub use settings::Settings;
use std::{convert::Infallible, sync::Arc, time::Duration};
use tapline_base::{Part, Secret, words};

const UNLISTED_ADDRESS: [i64; 2] = [11298, 40_023_002];
/// QQ's own documents say to try again after these.
const TRY_AGAIN: [i64; 8] =
    [50_055_001, 50_055_002, 40_054_006, 40_054_016, 40_034_004, 340_067, 850_026, 850_027];
const MINUTE: Option<Duration> = Some(Duration::from_secs(60));

struct Qq {
    rest: RestClient,
    api: String,
    token_api: String,
    app_id: String,
    secret: Secret,
    token: Token,
    resume: session::Resume,
    /// The last answer of `/gateway`, and the uptime at which it came.
    gateway: Mutex<Option<(String, Duration)>>,
}

/// A failure has two codes, which may differ.
fn has_code(response: &HttpResponse, codes: &[i64]) -> bool {
    ["code", "err_code"].iter().any(|key| codes.contains(&response.json[key].number()))
}

#[async_trait]
impl TokenIssuer for Qq {
    fn parts(&self) -> (&RestClient, &Token) {
        (&self.rest, &self.token)
    }

    async fn issue(&self) -> Result<(String, Duration), ChannelError> {
        let login = json!({"appId": self.app_id, "clientSecret": self.secret});
        let response = self.rest.post(&format!("{}/app/getAppAccessToken", self.token_api), &login).await?;
        if has_code(&response, &[100_007, 100_016, 10004]) {
            return Err(ChannelError::Credentials(words!(
                "QQ does not accept qq.app_id and qq.app_secret. Copy both from the bot's page at q.qq.com, or scan the QR code.",
                "QQ 不接受 qq.app_id 和 qq.app_secret。请从 q.qq.com 的机器人页面复制，或扫码设置。"
            )));
        }
        let issued = self.parse_response(response)?;
        Ok((
            self.rest.required(&issued["access_token"])?,
            seconds(&issued["expires_in"].text()).unwrap_or_default(),
        ))
    }

    fn is_stale(response: &HttpResponse) -> bool {
        has_code(response, &[11241, 11242, 11243, 11244])
            || (response.status == 401 && !has_code(response, &UNLISTED_ADDRESS))
    }
}

impl Qq {
    async fn request_raw(
        &self,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<HttpResponse, ChannelError> {
        let request = |token: &str| {
            let request = self.rest.http().request(method.clone(), format!("{}{path}", self.api));
            let request = request.header("authorization", format!("QQBot {token}"));
            match body {
                Some(body) => request.json(body),
                None => request,
            }
        };
        self.authorised(if path.ends_with("/files") { TRANSFER_LIMIT } else { CALL_LIMIT }, &request).await
    }

    async fn call(&self, method: Method, path: &str, body: Option<&Value>) -> Result<Value, ChannelError> {
        self.parse_response(self.request_raw(method, path, body).await?)
    }

    fn parse_response(&self, response: HttpResponse) -> Result<Value, ChannelError> {
        let code = response.json["err_code"].number().max(response.json["code"].number());
        match code {
            0 if response.status.is_success() && (response.json.is_object() || response.status == 204) => {
                Ok(response.json)
            }
            // A phone may come back to a network that is listed.
            _ if has_code(&response, &UNLISTED_ADDRESS) => Err(ChannelError::Transient {
                after: None,
                why: words!(
                    "This QQ bot works only from the IP addresses listed at q.qq.com. Scan the QR code to make one that works from a phone.",
                    "这个 QQ 机器人只能从 q.qq.com 白名单中的 IP 访问。请扫码创建一个可在手机上使用的机器人。"
                ),
            }),
            _ if has_code(&response, &TRY_AGAIN) => {
                let said = self.secret.scrub(&response.error_text(&["err_code", "message"]));
                Err(ChannelError::transient(self.rest.refusal(&said)))
            }
            _ if has_code(&response, &[100_001, 100_017]) => Err(self.rest.slow_down(MINUTE)),
            40_034_100 | 40_093_001 => Err(self.rest.slow_down(None)),
            _ => Err(self.rest.failure(
                &response,
                &self.secret.scrub(&response.error_text(&["code", "err_code", "message"])),
            )),
        }
    }
}

fn quota(chat: &Chat) -> u32 {
    if chat.group { 5 } else { 4 }
}

#[async_trait]
impl Channel for Qq {
    fn abilities(&self, chat: &Chat) -> Abilities {
        Abilities {
            reply_quota: Some(quota(chat)),
            pace: Duration::from_millis(250),
            quota_is_soft: true,
            knows_repeats_by_number: true,
            splits_pastes_at: Some(4096),
            ..Abilities::default()
        }
    }

    async fn check(&self) -> Result<String, ChannelError> {
        // A token alone would not show that this address is refused.
        session::SessionProtocol::probe(self).await.map(|()| self.app_id.clone())
    }

    async fn listen(&self, inbox: Arc<dyn Inbox>) -> Result<Infallible, ChannelError> {
        session::run(self, &self.rest, &self.resume, &*inbox).await
    }

    fn split(&self, parts: Vec<Part>) -> Vec<Vec<Part>> {
        // A picture carries only plain text, and no buttons.
        crate::markup::caption_pictures(send::MARKUP.split_for_quota(parts), |words| words.choices.is_empty())
    }

    async fn send(&self, piece: Outgoing<'_>) -> Result<String, ChannelError> {
        self.send_piece(piece).await
    }

    async fn fetch(&self, attachment: &Attachment, limit: usize) -> Result<Bytes, ChannelError> {
        self.rest.download(&attachment.source, limit).await
    }
}
