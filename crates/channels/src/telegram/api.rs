//! teloxide's payloads and errors over our own calls. Its `Bot` reads an answer of any size, and
//! sleeps 10 s after each 5xx.

use super::Telegram;
use crate::{
    ChannelError,
    wire::{CALL_LIMIT, HttpResponse, JsonExt, seconds},
};
use reqwest::RequestBuilder;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tapline_base::words;
use teloxide::{ApiError, requests::Payload};

impl Telegram {
    pub(super) fn method(&self, name: &str) -> RequestBuilder {
        self.rest.http().post(format!("{}/bot{}/{name}", self.api, self.token.expose()))
    }

    pub(super) fn request<P: Payload + Serialize>(&self, payload: &P) -> RequestBuilder {
        self.method(P::NAME).json(payload)
    }

    pub(super) async fn call(&self, request: RequestBuilder) -> Result<Value, ChannelError> {
        self.parse_response(self.rest.call(CALL_LIMIT, request).await?)
    }

    pub(super) fn parse_response(&self, mut response: HttpResponse) -> Result<Value, ChannelError> {
        if response.json["ok"] == true {
            return Ok(response.json["result"].take());
        }
        if let Some(wait) = seconds(&response.json["parameters"]["retry_after"].text()) {
            return Err(self.rest.slow_down(Some(wait)));
        }
        Err(match ApiError::deserialize(&response.json["description"]) {
            Ok(ApiError::MessageNotModified) => return Ok(Value::Null),
            Ok(ApiError::InvalidToken) => ChannelError::Credentials(words!(
                "Telegram does not know this bot token (telegram.token). Send /token to @BotFather for the right one.",
                "Telegram 不认识这个机器人 Token（telegram.token）。请给 @BotFather 发送 /token 获取正确的 Token。"
            )),
            Ok(ApiError::TerminatedByOtherGetUpdates) => ChannelError::transient(words!(
                "This Telegram bot's token is in use elsewhere. Stop the other program, or make a new bot.",
                "这个 Telegram 机器人的 Token 正被别处使用。请停止另一个程序，或新建一个机器人。"
            )),
            Ok(ApiError::Unknown(text)) if text.contains("webhook is active") => {
                ChannelError::transient(words!(
                    "This Telegram bot sends its messages to a webhook. Remove that with deleteWebhook, or make a new bot.",
                    "这个 Telegram 机器人已设置 Webhook。请用 deleteWebhook 删除它，或新建一个机器人。"
                ))
            }
            _ => self.rest.failure(&response, &self.token.scrub(&response.error_text(&["description"]))),
        })
    }
}
