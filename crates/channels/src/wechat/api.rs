//! The envelope of every call to WeChat.

use crate::{
    ChannelError,
    wire::{CALL_LIMIT, HttpResponse, JsonExt, RestClient},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use std::time::Duration;
use tapline_base::{Secret, words};

const BUSY: i64 = -1;
const TOKEN_DEAD: i64 = -14;

pub struct Api {
    pub rest: RestClient,
    pub base: String,
    pub token: Secret,
    /// Of the vendor's own client; the server turns low ones away.
    pub version: String,
}

/// Failures come inside HTTP 200, and success may say nothing at all.
pub fn code(response: &HttpResponse) -> i64 {
    ["errcode", "ret"].iter().map(|key| response.json[key].number()).find(|code| *code != 0).unwrap_or(0)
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

    pub async fn request_raw(
        &self,
        limit: Duration,
        path: &str,
        mut body: Value,
    ) -> Result<HttpResponse, ChannelError> {
        let ours = env!("CARGO_PKG_VERSION");
        body["base_info"] = json!({"channel_version": format!("{}/tapline-{ours}", self.version), "bot_agent": format!("Tapline/{ours}")});
        let response = self
            .rest
            .call(limit, self.request(Method::POST, path).bearer_auth(self.token.expose()).json(&body))
            .await?;
        if code(&response) == TOKEN_DEAD {
            return Err(ChannelError::Credentials(words!(
                "WeChat has signed this bot out (wechat.token). Scan the QR code in the console again.",
                "微信已注销这个机器人（wechat.token）。请在控制台重新扫码。"
            )));
        }
        Ok(response)
    }

    fn error_text(&self, response: &HttpResponse) -> String {
        self.token.scrub(&response.error_text(&["errcode", "ret", "errmsg"]))
    }

    pub async fn call(&self, path: &str, body: Value) -> Result<Value, ChannelError> {
        self.parse_response(self.request_raw(CALL_LIMIT, path, body).await?)
    }

    pub fn parse_response(&self, response: HttpResponse) -> Result<Value, ChannelError> {
        match code(&response) {
            0 if response.status.is_success() && response.json.is_object() => Ok(response.json),
            BUSY => Err(ChannelError::transient(self.rest.refusal(&self.error_text(&response)))),
            _ => Err(self.rest.failure(&response, &self.error_text(&response))),
        }
    }
}
