//! From a base URL as people paste it to the address and dialect that are meant.

use crate::{
    ModelSettings, PRESETS, Provider,
    dialect::Dialect,
    presets::{ANTHROPIC, GEMINI},
    settings::OPENAI,
};
use tapline_base::{Words, words};
use tapline_net::{is_local, web_address};
use url::Url;

const OPENAI_HOST: &str = "api.openai.com";

#[derive(Debug)]
pub struct Endpoint {
    pub dialect: Dialect,
    pub base: Url,
}

impl Endpoint {
    pub fn of(settings: &ModelSettings) -> Result<Self, Words> {
        let chosen = match settings.provider {
            // Its hosts serve other models at the same address.
            Provider::Auto if settings.name.to_lowercase().contains("autoglm-phone") => {
                Some(Dialect::AutoGlm)
            }
            Provider::Auto => None,
            Provider::Autoglm => Some(Dialect::AutoGlm),
            Provider::Openai => Some(Dialect::Chat),
            Provider::OpenaiResponses => Some(Dialect::Responses),
            Provider::Anthropic => Some(Dialect::Anthropic),
            Provider::Gemini => Some(Dialect::Gemini),
        };
        // Whoever names a provider and leaves the address alone means that provider's address.
        let mut base = parse(match (settings.base_url.trim(), chosen) {
            ("" | OPENAI, Some(Dialect::Anthropic)) => ANTHROPIC,
            ("" | OPENAI, Some(Dialect::Gemini)) => GEMINI,
            ("", _) => OPENAI,
            (typed, _) => typed,
        })?;
        let typed_path = base.path().trim_end_matches('/').to_owned();
        let (path, called) = without_call(&typed_path);
        let host = base.host_str().unwrap_or_default();
        let dialect = chosen.unwrap_or_else(|| guess(host, path, called));
        let path = match dialect {
            _ if called.is_some() => path.to_owned(),
            // Their SDKs add the version, so manuals give addresses without it.
            Dialect::Anthropic if !ends_in_version(path) => format!("{path}/v1"),
            Dialect::Gemini if !ends_in_version(path) => format!("{path}/v1beta"),
            Dialect::Chat | Dialect::Responses | Dialect::AutoGlm if path.is_empty() => usual_path(host),
            _ => path.to_owned(),
        };
        base.set_path(&path);
        Ok(Self { dialect, base })
    }

    /// A query on the base URL stays, as Azure needs.
    pub fn url(&self, segments: &[&str]) -> Url {
        let mut url = self.base.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        url
    }

    /// For messages. The rest of an address may hold a token.
    pub fn host(&self) -> &str {
        &self.base[url::Position::BeforeHost..url::Position::AfterPort]
    }

    pub fn is_openai(&self) -> bool {
        self.base.host_str().is_some_and(is_openai)
    }

    pub fn is_local(&self) -> bool {
        is_local(&self.base)
    }

    pub fn is_encrypted(&self) -> bool {
        self.base.scheme() == "https"
    }
}

fn parse(typed: &str) -> Result<Url, Words> {
    let url = web_address(typed).ok_or_else(|| {
        words!(
            "[model] base_url is not a web address. It should look like {OPENAI}.",
            "[model] base_url 不是有效的网址，格式应类似 {OPENAI}。"
        )
    })?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(words!(
            "[model] base_url must not hold a name or password. Put the key in api_key.",
            "[model] base_url 中不能包含用户名或密码，请把密钥填在 api_key。"
        ));
    }
    Ok(url)
}

/// Splits off the end of a full address, which also tells the dialect.
fn without_call(path: &str) -> (&str, Option<Dialect>) {
    for (end, dialect) in [
        ("/chat/completions", Dialect::Chat),
        ("/responses", Dialect::Responses),
        ("/messages", Dialect::Anthropic),
    ] {
        if let Some(base) = path.strip_suffix(end) {
            return (base, Some(dialect));
        }
    }
    match path.rsplit_once("/models") {
        Some((base, call)) if call.ends_with("enerateContent") => (base, Some(Dialect::Gemini)),
        Some((base, "")) if ends_in_version(base) => (base, None),
        _ => (path, None),
    }
}

fn guess(host: &str, path: &str, called: Option<Dialect>) -> Dialect {
    match (host, called) {
        // Its chat completions refuse tools together with reasoning.
        _ if is_openai(host) => Dialect::Responses,
        (_, Some(called)) => called,
        ("api.anthropic.com", _) => Dialect::Anthropic,
        ("generativelanguage.googleapis.com", _) if !path.ends_with("/openai") => Dialect::Gemini,
        _ if path.trim_end_matches("/v1").ends_with("/anthropic") => Dialect::Anthropic,
        _ => Dialect::Chat,
    }
}

fn is_openai(host: &str) -> bool {
    host.strip_suffix(OPENAI_HOST).is_some_and(|region| region.is_empty() || region.ends_with('.'))
}

fn ends_in_version(path: &str) -> bool {
    path.rsplit('/')
        .next()
        .and_then(|last| last.strip_prefix('v'))
        .is_some_and(|n| n.starts_with(char::is_numeric))
}

fn usual_path(host: &str) -> String {
    let mut known = PRESETS.iter().filter_map(|preset| Url::parse(preset.base_url).ok());
    known.find(|url| url.host_str() == Some(host)).map_or("/v1".into(), |url| url.path().into())
}

#[cfg(test)]
mod tests {
    use super::{Dialect::*, *};

    fn endpoint(provider: Provider, base_url: &str) -> Result<Endpoint, Words> {
        Endpoint::of(&ModelSettings { provider, base_url: base_url.into(), ..ModelSettings::default() })
    }

    #[test]
    fn addresses_mean_what_their_manuals_mean() {
        for (typed, dialect, base) in [
            ("", Responses, OPENAI),
            ("API.OpenAI.com", Responses, OPENAI),
            ("https://api.openai.com/v1/chat/completions", Responses, OPENAI),
            ("https://eu.api.openai.com/v1/", Responses, "https://eu.api.openai.com/v1"),
            ("https://notapi.openai.com", Chat, "https://notapi.openai.com/v1"),
            ("https://api.anthropic.com", Anthropic, ANTHROPIC),
            ("https://api.deepseek.com/anthropic", Anthropic, "https://api.deepseek.com/anthropic/v1"),
            ("generativelanguage.googleapis.com", Gemini, GEMINI),
            (&format!("{GEMINI}/models/x:streamGenerateContent"), Gemini, GEMINI),
            (&format!("{GEMINI}/openai/"), Chat, &format!("{GEMINI}/openai")),
            ("open.bigmodel.cn", Chat, "https://open.bigmodel.cn/api/paas/v4"),
            ("\u{feff}https：//a.example/v1/models\u{3000}", Chat, "https://a.example/v1"),
            ("https://a.example/chat/completions", Chat, "https://a.example"),
            ("localhost:11434", Chat, "http://localhost:11434/v1"),
            ("192.168.1.5:8080/v1/responses", Responses, "http://192.168.1.5:8080/v1"),
        ] {
            let found = endpoint(Provider::Auto, typed).unwrap();
            assert_eq!((found.dialect, found.url(&["x"]).into()), (dialect, format!("{base}/x")), "{typed}");
        }
        let azure = endpoint(Provider::Auto, "https://a.example/d/chat/completions?api-version=1").unwrap();
        assert_eq!(azure.url(&["x"]).as_str(), "https://a.example/d/x?api-version=1");
    }

    #[test]
    fn a_named_provider_gets_its_own_address_and_not_the_default() {
        assert_eq!(endpoint(Provider::Anthropic, OPENAI).unwrap().host(), "api.anthropic.com");
        assert_eq!(endpoint(Provider::Gemini, "").unwrap().host(), "generativelanguage.googleapis.com");
    }

    #[test]
    fn presets_are_already_in_their_final_form() {
        for preset in PRESETS {
            assert_eq!(endpoint(Provider::Auto, preset.base_url).unwrap().base.as_str(), preset.base_url);
        }
    }

    #[test]
    fn only_private_addresses_are_local() {
        let local = |host| endpoint(Provider::Auto, &format!("http://{host}")).unwrap().is_local();
        for host in
            ["127.0.0.1", "[::1]", "10.0.2.2", "172.20.0.1", "100.100.1.1", "[fd00::1]", "nas", "pc.local"]
        {
            assert!(local(host), "{host}");
        }
        for host in ["203.0.113.7", "172.32.0.1", "[2001:db8::1]", "localhost.example", "10.0.0.1.example"] {
            assert!(!local(host), "{host}");
        }
    }

    #[test]
    fn what_is_no_address_is_named_but_not_repeated() {
        for typed in ["ftp://a.example", "two words", "https://", "https://me:hunter2@a.example"] {
            let why = endpoint(Provider::Auto, typed).unwrap_err().en;
            assert!(why.contains("base_url") && !why.contains("hunter2"), "{why}");
        }
    }
}
