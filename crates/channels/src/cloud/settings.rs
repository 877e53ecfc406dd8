use super::{Cloud, SERVER};
use crate::{Channel, fields, settings::Section, wire::RestClient};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use tapline_base::{Clock, Secret, Words, words};
use tapline_net::{NetSettings, Route, clean_address, is_local, web_address};
use url::{Host, Url};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Cloud", extend(
    "label" = ["Cloud chat", "云端对话"],
    "steps" = [
        [
            "Run a WebSocket server of your own; scripts/cloud-server is an example.",
            "运行你自己的 WebSocket 服务器，可参考 scripts/cloud-server。"
        ],
        ["Enter its address here, and save.", "在这里填写它的地址并保存。"],
        ["Chat with it on the Cloud chat page.", "在“云端对话”页面与它聊天。"]
    ]
))]
pub struct Settings {
    #[schemars(extend("label" = ["Server address", "服务器地址"], "help" = ["Such as wss://example.com/phone.", "例如 wss://example.com/phone。"]))]
    url: String,
    #[schemars(extend("label" = ["Token", "令牌"], "help" = ["Sent as a bearer token, if set.", "如已填写，将作为 Bearer 令牌发送。"]))]
    token: Secret,
    #[schemars(extend(
        "label" = ["Accept tasks", "接受任务"],
        "help" = ["Makes the server an owner of this phone. It needs wss://.", "让服务器成为这部手机的主人。需要使用 wss://。"]
    ))]
    accept_tasks: bool,
    #[schemars(extend(
        "label" = ["Session id", "会话 ID"],
        "advanced" = true,
        "help" = ["Empty makes one up once, and keeps it.", "留空则自动生成一个并一直使用。"]
    ))]
    session_id: String,
    #[schemars(transform = fields::proxy)]
    proxy: Secret,
}

impl Section for Settings {
    const NAME: &'static str = "cloud";

    fn is_enabled(&self) -> bool {
        !self.url.trim().is_empty()
    }

    fn fixed_owners(&self) -> Option<Vec<String>> {
        Some(self.accept_tasks.then(|| SERVER.to_owned()).into_iter().collect())
    }

    fn build(&self, net: &NetSettings, clock: Clock) -> Result<Arc<dyn Channel>, Words> {
        let url = self.address()?;
        let host = url.host_str().unwrap_or_default().to_owned();
        Ok(Arc::new(Cloud {
            rest: RestClient::new(Words::same(&host), Route::new(net, &self.proxy)?, clock)?,
            host,
            url: url.as_str().replacen("http", "ws", 1),
            token: self.token.clone(),
            session_id: self.session_id.trim().to_owned(),
            accept_tasks: self.accept_tasks,
            chat: Arc::default(),
            frames: Default::default(),
        }))
    }
}

impl Settings {
    /// In its http form.
    fn address(&self) -> Result<Url, Words> {
        let typed = clean_address(&self.url);
        let typed = match typed.split_once("://") {
            Some((scheme, rest)) => format!("{}://{rest}", scheme.to_lowercase().replace("ws", "http")),
            None => typed,
        };
        let url = web_address(&typed).ok_or_else(|| {
            words!(
                "cloud.url must look like wss://example.com/phone.",
                "cloud.url 的格式应类似 wss://example.com/phone。"
            )
        })?;
        let on_this_device = match url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            name => name == Some(Host::Domain("localhost")),
        };
        match url.scheme() {
            "http" if self.accept_tasks && !on_this_device => Err(words!(
                "With accept_tasks, cloud.url must start with wss://. Otherwise anyone on the way could give this phone orders.",
                "打开 accept_tasks 时，cloud.url 必须以 wss:// 开头，否则网络上的其他人也能给这部手机下指令。"
            )),
            "http" if !self.token.is_empty() && !is_local(&url) => Err(words!(
                "cloud.token is not sent over ws://, where others could read it. Start cloud.url with wss://.",
                "不会通过 ws:// 明文发送 cloud.token，以免被他人截获。请把 cloud.url 改为以 wss:// 开头。"
            )),
            _ => Ok(url),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tasks_need_encryption_unless_the_server_is_on_this_device() {
        let allowed = |url: &str| {
            Settings { url: url.into(), accept_tasks: true, ..Settings::default() }.address().is_ok()
        };
        assert!(
            ["WSS://a.test/x", " a.test", "ws://127.0.0.1:9", "ws://[::1]", "ws：//localhost"]
                .into_iter()
                .all(allowed)
        );
        assert!(
            !["ws://a.test", "ws://192.168.1.2", "192.168.1.2", "ws://localhost.a.test", "ftp://a"]
                .into_iter()
                .any(allowed)
        );
    }
}
