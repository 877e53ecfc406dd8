//! Errors in the owner's words: the cause, the way out, then what the server said.

use crate::error::{Cause, Refusal, RequestError};
use tapline_base::{Secret, Words, text::cut, words};
use tapline_net::Route;

const QUOTE_LIMIT: usize = 300;

pub struct ErrorContext<'a> {
    pub host: &'a str,
    pub model: &'a str,
    pub key: &'a Secret,
    pub header_secrets: &'a [Secret],
    pub route: &'a Route,
}

impl ErrorContext<'_> {
    pub fn explain(&self, error: &RequestError) -> Words {
        let Self { host, model, .. } = self;
        match error {
            RequestError::Unreachable(cause) => {
                let cause = self.quote(cause);
                words!(
                    "The model server {host} could not be reached ({cause}). Check the network, the proxy and [model] base_url.",
                    "无法连接模型服务 {host}（{cause}）。请检查网络、代理和 [model] base_url。"
                )
            }
            RequestError::Interrupted => words!(
                "The model's answer from {host} kept breaking off. Check the network and try again.",
                "来自 {host} 的模型回答多次中断。请检查网络后重试。"
            ),
            RequestError::Silent => words!(
                "The model server {host} did not answer in time. Try again, or raise [model] timeout_seconds if the model is just slow.",
                "模型服务 {host} 响应超时。请重试；如果只是模型较慢，可调大 [model] timeout_seconds。"
            ),
            RequestError::TooLong => words!(
                "The answer of the model {model} never ended. Try again, or set [model] max_tokens to keep it short.",
                "模型 {model} 的回答一直没有结束。请重试，或设置 [model] max_tokens 限制长度。"
            ),
            RequestError::Unreadable(body) => words!(
                "What {host} sent is not a model's answer. Check [model] base_url and provider.",
                "{host} 返回的内容不是模型的回答。请检查 [model] base_url 和 provider。"
            )
            .then(&self.said(body)),
            RequestError::Declined(reason) => {
                let reason = self.quote(reason);
                words!(
                    "The model {model} declined to answer ({reason}). Put the request in other words, or use another model.",
                    "模型 {model} 拒绝回答（{reason}）。请换个说法，或改用其他模型。"
                )
            }
            RequestError::Refused(refusal) => self.refused(refusal).then(&self.said(&refusal.message)),
        }
    }

    fn refused(&self, refusal: &Refusal) -> Words {
        let Self { host, model, key, .. } = self;
        let status = refusal.status;
        match refusal.cause {
            Cause::Key | Cause::Forbidden if key.is_empty() => words!(
                "The model server {host} needs an API key (HTTP {status}). Set [model] api_key.",
                "模型服务 {host} 需要 API 密钥（HTTP {status}）。请填写 [model] api_key。"
            ),
            Cause::Key => words!(
                "The model server {host} refused the API key (HTTP {status}). Check [model] api_key, and that it belongs to this provider and region.",
                "模型服务 {host} 拒绝了 API 密钥（HTTP {status}）。请检查 [model] api_key，并确认它属于这家服务商和区域。"
            ),
            Cause::Forbidden => words!(
                "The model server {host} denied access (HTTP {status}). Check that the API key may use this model, and from your country.",
                "模型服务 {host} 拒绝访问（HTTP {status}）。请确认 API 密钥有权使用该模型，且所在地区可用。"
            ),
            Cause::Workspace => words!(
                "This API key must name a workspace. Set [model] extra_headers to \"anthropic-workspace-id: \" and its id, or make a key inside one workspace.",
                "此 API 密钥需要指定工作区。请把 [model] extra_headers 设为“anthropic-workspace-id: ”加工作区 ID，或在某个工作区内新建密钥。"
            ),
            Cause::Money => words!(
                "The model account at {host} is out of credit. Top it up or raise its spending limit.",
                "{host} 的模型账户余额或额度不足。请充值或提高消费上限。"
            ),
            Cause::RateLimit => words!(
                "The model server {host} is limiting requests (HTTP {status}).",
                "模型服务 {host} 正在限流（HTTP {status}）。"
            )
            .then(&try_again(refusal)),
            Cause::Outage => words!(
                "The model server {host} is failing or overloaded (HTTP {status}).",
                "模型服务 {host} 出错或过载（HTTP {status}）。"
            )
            .then(&try_again(refusal)),
            Cause::Context => words!(
                "The task does not fit the context of the model {model}. Split the task, or give the model a larger context.",
                "任务超出了模型 {model} 的上下文长度。请拆分任务，或使用更大的上下文。"
            ),
            Cause::Signature => words!(
                "The model {model} no longer accepts this conversation. Send the task again.",
                "模型 {model} 不再接受这段对话。请重新发送任务。"
            ),
            Cause::Images => words!(
                "The model {model} refused a screenshot. Set [model] vision to auto or never, or use a model that takes images.",
                "模型 {model} 不接受截图。请把 [model] vision 设为 auto 或 never，或改用支持图片的模型。"
            ),
            Cause::Tools => words!(
                "The model {model} cannot call tools on this server. Use one that can, or turn tool calling on in the server.",
                "模型 {model} 在此服务上不能调用工具。请改用支持工具调用的模型，或在服务端开启该功能。"
            ),
            Cause::NoSuchModel => words!(
                "{host} has no model named {model}. Check [model] name against the provider's list.",
                "{host} 没有名为 {model} 的模型。请对照服务商的模型列表检查 [model] name。"
            ),
            Cause::Address => words!(
                "{host} serves no model at this address (HTTP {status}). Check [model] base_url and provider.",
                "{host} 的这个地址上没有模型服务（HTTP {status}）。请检查 [model] base_url 和 provider。"
            ),
            Cause::Other => words!(
                "The model server {host} refused the request (HTTP {status}). Check the [model] settings.",
                "模型服务 {host} 拒绝了请求（HTTP {status}）。请检查 [model] 中的设置。"
            ),
        }
    }

    fn said(&self, text: &str) -> Words {
        let text = if text.trim_start().starts_with('<') { page_title(text) } else { text };
        match self.quote(text) {
            text if text.is_empty() => words!("It gave no reason.", "服务未说明原因。"),
            text => words!("It said: {text}", "服务返回：{text}"),
        }
    }

    /// One short line. The key goes first, since a cut through it would leave its beginning.
    fn quote(&self, text: &str) -> String {
        let mut scrubbed = self.route.scrub(&self.key.scrub(text));
        for secret in self.header_secrets {
            scrubbed = secret.scrub(&scrubbed);
        }
        let pieces = scrubbed.split(|c: char| c.is_whitespace() || c.is_control());
        cut(&Vec::from_iter(pieces.filter(|piece| !piece.is_empty())).join(" "), QUOTE_LIMIT).into()
    }
}

fn try_again(refusal: &Refusal) -> Words {
    match refusal.wait.map(|wait| wait.as_secs().div_ceil(60)) {
        Some(minutes @ 2..) => words!("Try again in {minutes} minutes.", "请在 {minutes} 分钟后重试。"),
        _ => words!("Try again in a while.", "请稍后重试。"),
    }
}

fn page_title(page: &str) -> &str {
    page.split_once("<title>").and_then(|(_, rest)| rest.split('<').next()).unwrap_or("(HTML)")
}
