//! What all vendors' protocols share: calls, tokens, downloads, sockets and heartbeats.

mod poll_pacer;
mod rest;
pub mod session;
mod socket;
mod token;

pub use poll_pacer::PollPacer;
pub use rest::{CALL_LIMIT, HttpResponse, RestClient, TRANSFER_LIMIT, check_size, file_part, too_large};
use serde_json::Value;
pub use socket::{HeartbeatSocket, SocketEvent};
pub use token::{Token, TokenIssuer};

/// Vendors write one field as a string here and a number there, or leave it out.
pub trait JsonExt {
    /// Empty if it is neither a string nor a number.
    fn text(&self) -> String;
    fn non_empty(&self) -> Option<String> {
        Some(self.text()).filter(|text| !text.is_empty())
    }
    /// Zero if it is not a number, in either form.
    fn number(&self) -> i64;
    fn items(&self) -> &[Value];
    /// The JSON inside a string.
    fn embedded_json(&self) -> Value;
}

impl JsonExt for Value {
    fn text(&self) -> String {
        match self {
            Value::String(text) => text.clone(),
            Value::Number(number) => number.to_string(),
            _ => String::new(),
        }
    }

    fn number(&self) -> i64 {
        self.text().parse().unwrap_or(0)
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn embedded_json(&self) -> Value {
        tapline_net::json::parse(self.as_str().unwrap_or_default()).unwrap_or_default()
    }
}

/// A count of seconds from a vendor, held to a day so that nonsense cannot stall us for good.
pub fn seconds(count: &str) -> Option<std::time::Duration> {
    std::time::Duration::try_from_secs_f64(count.parse::<f64>().ok()?.clamp(0.0, 86_400.0)).ok()
}

/// Text made safe as one part of an address.
pub fn url_encode(text: &str) -> String {
    const KEPT: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC.remove(b'_').remove(b'-');
    percent_encoding::utf8_percent_encode(text, KEPT).to_string()
}

/// 32 hex digits, as vendors ask for in uploads; it also shortens our keys to fit theirs.
pub fn md5(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(<md5::Md5 as md5::Digest>::digest(bytes))
}

/// Whether an address that a vendor handed us may be trusted with a secret: it is the configured
/// server, or https under the vendor's `domain`.
pub fn is_vendor_address(address: &str, configured: &str, domain: &str) -> bool {
    let (Ok(address), Ok(configured)) = (url::Url::parse(address), url::Url::parse(configured)) else {
        return false;
    };
    let under_domain = address.host_str().is_some_and(|host| host.ends_with(&format!(".{domain}")));
    address.origin() == configured.origin() || (address.scheme() == "https" && under_domain)
}

#[cfg(test)]
mod tests {
    #[test]
    fn secrets_follow_only_the_vendors_own_addresses() {
        let trusted = |address| super::is_vendor_address(address, "http://127.0.0.1:9", "qq.com");
        assert!(trusted("https://a.qq.com/x") && trusted("http://127.0.0.1:9/y"));
        assert!(
            !["http://a.qq.com", "https://aqq.com", "https://a.qq.com@b.test", "http://127.0.0.1:8"]
                .into_iter()
                .any(trusted)
        );
    }
}
