//! The envelope of every call to WeChat.

use crate::{
    ChannelError,
    wire::{Answer, CALL_LIMIT, Loose, Rest},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use std::time::Duration;
use tapline_base::{Secret, words};

const BUSY: i64 = -1;
const TOKEN_DEAD: i64 = -14;

pub struct Api {
    pub rest: Rest,
    pub base: String,
    pub token: Secret,
    /// Of the vendor's own client; the server turns low ones away.
    pub version: String,
}

/// Failures come inside HTTP 200, and success may say nothing at all.
pub fn code(answer: &Answer) -> i64 {
    ["errcode", "ret"].iter().map(|key| answer.json[key].number()).find(|code| *code != 0).unwrap_or(0)
}

impl Api {
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let version = self
            .version
            .split('.')
            .take(3)
            .fold(0, |all, part| all << 8 | u32::from(part.parse().unwrap_or(0u8)));
        let request = self.rest.http().request(method.clone(), format!("{}/ilink/bot/{path}", self.base));
        let request = request.header("ilink-app-id", "bot").header("ilink-app-clientversion", version);
        if method == Method::GET {
            return request;
        }
        let uin = BASE64_STANDARD.encode(rand::random::<u32>().to_string());
        request.header("authorizationtype", "ilink_bot_token").header("x-wechat-uin", uin)
    }

    pub async fn ask(&self, limit: Duration, path: &str, mut body: Value) -> Result<Answer, ChannelError> {
        let ours = env!("CARGO_PKG_VERSION");
        body["base_info"] = json!({"channel_version": format!("{}/tapline-{ours}", self.version), "bot_agent": format!("Tapline/{ours}")});
        let answer = self
            .rest
            .call(limit, self.request(Method::POST, path).bearer_auth(self.token.expose()).json(&body))
            .await?;
        if code(&answer) == TOKEN_DEAD {
            return Err(ChannelError::Credentials(words!(
                "WeChat has signed this bot out (wechat.token). Scan the QR code in the console again.",
                "微信已注销这个机器人（wechat.token）。请在控制台重新扫码。"
            )));
        }
        Ok(answer)
    }

    fn said(&self, answer: &Answer) -> String {
        self.token.scrub(&answer.said(&["errcode", "ret", "errmsg"]))
    }

    pub async fn call(&self, path: &str, body: Value) -> Result<Value, ChannelError> {
        self.judge(self.ask(CALL_LIMIT, path, body).await?)
    }

    pub fn judge(&self, answer: Answer) -> Result<Value, ChannelError> {
        match code(&answer) {
            0 if answer.status.is_success() && answer.json.is_object() => Ok(answer.json),
            BUSY => Err(ChannelError::passing(self.rest.refusal(&self.said(&answer)))),
            _ => Err(self.rest.failure(&answer, &self.said(&answer))),
        }
    }
}
