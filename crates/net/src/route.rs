use rustls::{
    ClientConfig, RootCertStore,
    pki_types::{CertificateDer, pem::PemObject},
};
use serde::{Deserialize, Serialize};
use std::{sync::Arc, time::Duration};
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
    #[schemars(extend(
        "label" = ["CA file", "CA 证书文件"],
        "advanced" = true,
        "help" = [
            "A PEM file of certificate authorities to trust besides the public ones, for your own server or proxy.",
            "除公共证书颁发机构外还要信任的 CA（PEM 文件），用于你自己的服务器或代理。"
        ]
    ))]
    pub ca_file: String,
}

/// The way out to one server: direct, or through a proxy.
#[derive(Clone, Default)]
pub struct Route {
    pub(crate) proxy: Option<Url>,
    authorities: Vec<CertificateDer<'static>>,
}

impl Route {
    /// `own_proxy` is a section's own setting: empty follows `[network]`, and `none` goes direct.
    pub fn new(all: &NetSettings, own_proxy: &Secret) -> Result<Self, Words> {
        let address =
            crate::clean_address(if own_proxy.is_empty() { &all.proxy } else { own_proxy }.expose());
        let authorities = authorities(all.ca_file.trim())?;
        if address.is_empty() || address.eq_ignore_ascii_case("none") {
            return Ok(Self { proxy: None, authorities });
        }
        // With socks5h the proxy looks names up, as it must where the local DNS is what fails.
        let proxy = Url::parse(&address)
            .and_then(|url| Url::parse(&url.as_str().replacen("socks5://", "socks5h://", 1)))
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "socks5h") && url.has_host())
            .ok_or_else(|| {
                words!(
                    "The proxy must look like http://host:port or socks5://host:port.",
                    "代理地址的格式应为 http://主机:端口 或 socks5://主机:端口。"
                )
            })?;
        Ok(Self { proxy: Some(proxy), authorities })
    }

    /// As [`new`](Self::new), but a local server does not follow `[network]`: a proxy elsewhere
    /// cannot reach it, and would read the key on the way.
    pub fn to_server(server: &Url, all: &NetSettings, own_proxy: &Secret) -> Result<Self, Words> {
        if crate::is_local(server) && own_proxy.is_empty() {
            return Self::new(all, &"none".into());
        }
        Self::new(all, own_proxy)
    }

    /// `text` without the proxy's password, as it was typed or as it is sent.
    pub fn scrub(&self, text: &str) -> String {
        let typed = self.proxy.as_ref().and_then(Url::password).unwrap_or_default();
        let sent = percent_encoding::percent_decode_str(typed).decode_utf8_lossy();
        Secret::from(&*sent).scrub(&Secret::from(typed).scrub(text))
    }

    /// A client that follows no redirect, since one would carry a key to another host. It has no
    /// overall time limit: callers set theirs with the `Clock`.
    pub fn http(&self) -> Result<reqwest::Client, Words> {
        // Probes would keep a phone's radio awake through each long poll.
        self.client(None)
    }

    /// As [`http`](Self::http), but it probes a silent connection, to tell a slow server from a
    /// dead link.
    pub fn keepalive_http(&self) -> Result<reqwest::Client, Words> {
        self.client(Some(Duration::from_secs(15)))
    }

    fn client(&self, keepalive: Option<Duration>) -> Result<reqwest::Client, Words> {
        let mut client = reqwest::Client::builder()
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .use_preconfigured_tls(self.tls()?)
            .tcp_keepalive(keepalive)
            .connect_timeout(CONNECT_LIMIT);
        if let Some(proxy) = &self.proxy {
            client = client.proxy(reqwest::Proxy::all(proxy.clone()).map_err(cannot_start)?);
        }
        client.build().map_err(cannot_start)
    }

    #[expect(deprecated, reason = "the post-quantum provider cannot be built for Android without an NDK")]
    pub(crate) fn tls(&self) -> Result<ClientConfig, Words> {
        let mut roots = RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.to_vec() };
        roots.add_parsable_certificates(self.authorities.iter().cloned());
        let tls = ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let tls = tls.with_safe_default_protocol_versions().map_err(cannot_start)?;
        Ok(tls.with_root_certificates(roots).with_no_client_auth())
    }
}

fn authorities(path: &str) -> Result<Vec<CertificateDer<'static>>, Words> {
    if path.is_empty() {
        return Ok(Vec::new());
    }
    let read = std::fs::read_to_string(path).map_err(|error| {
        words!(
            "{path} (network.ca_file) cannot be read: {error}",
            "无法读取 {path}（network.ca_file）：{error}"
        )
    })?;
    let found: Result<Vec<_>, _> =
        CertificateDer::pem_slice_iter(read.trim_start_matches('\u{feff}').as_bytes()).collect();
    found.ok().filter(|found| !found.is_empty()).ok_or_else(|| {
        words!(
            "{path} (network.ca_file) must hold certificates that start with -----BEGIN CERTIFICATE-----.",
            "{path}（network.ca_file）必须包含以 -----BEGIN CERTIFICATE----- 开头的证书。"
        )
    })
}

fn cannot_start(error: impl std::error::Error + 'static) -> Words {
    let error = crate::cause(&error);
    words!("The network client could not start: {error}", "网络客户端无法启动：{error}")
}
