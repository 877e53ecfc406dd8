use serde::{Deserialize, Serialize};
use std::time::Duration;
use tapline_base::{Secret, Words, words};
use url::Url;

const CONNECT_LIMIT: Duration = Duration::from_secs(15);

/// The `[network]` section.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("label" = ["Network", "网络"]))]
pub struct NetSettings {
    #[schemars(extend(
        "label" = ["Proxy", "代理"],
        "help" = [
            "For the model and every channel that has none of its own: http://host:port or socks5://host:port.",
            "用于模型和所有未单独设置代理的渠道：http://主机:端口 或 socks5://主机:端口。"
        ]
    ))]
    pub proxy: Secret,
}

/// The way out to one server: direct, or through a proxy.
#[derive(Clone, Default)]
pub struct Route {
    proxy: Option<Url>,
}

impl Route {
    /// `own_proxy` is a section's own setting: empty follows `[network]`, and `none` goes direct.
    pub fn new(all: &NetSettings, own_proxy: &Secret) -> Result<Self, Words> {
        let address = if own_proxy.is_empty() { &all.proxy } else { own_proxy }.expose();
        if address.is_empty() || address.eq_ignore_ascii_case("none") {
            return Ok(Self::default());
        }
        // With socks5h the proxy looks names up, as it must where the local DNS is what fails.
        let proxy = Url::parse(&address.replacen("socks5://", "socks5h://", 1))
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "socks5h") && url.has_host())
            .ok_or_else(|| {
                words!(
                    "The proxy must look like http://host:port or socks5://host:port.",
                    "代理地址的格式应为 http://主机:端口 或 socks5://主机:端口。"
                )
            })?;
        Ok(Self { proxy: Some(proxy) })
    }

    /// A client that follows no redirect, since one would carry a key to another host. It has no
    /// overall time limit: callers set theirs with the `Clock`.
    pub fn http(&self) -> Result<reqwest::Client, Words> {
        let mut client = reqwest::Client::builder()
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_LIMIT);
        if let Some(proxy) = &self.proxy {
            client = client.proxy(reqwest::Proxy::all(proxy.clone()).map_err(cannot_start)?);
        }
        client.build().map_err(cannot_start)
    }
}

fn cannot_start(error: reqwest::Error) -> Words {
    let error = error.without_url();
    words!("The network client could not start: {error}", "网络客户端无法启动：{error}")
}
