//! What keeps other web pages out, whether or not their browser is signed in.

use super::{ApiError, Peer};
use axum::{
    Router,
    extract::{DefaultBodyLimit, Request},
    http::{HeaderMap, HeaderValue, StatusCode, header, uri::Authority},
    middleware::{self, Next},
    response::{IntoResponse, Response},
};
use std::net::IpAddr;
use tapline_base::{Lang, words};

/// A route that needs more sets its own `DefaultBodyLimit`.
const BODY_BYTES: usize = 256 << 10;
const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; media-src 'self' blob:; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
         require-trusted-types-for 'script'",
    ),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

/// Refuses foreign `Host` and `Origin` values and large bodies, sets the security headers, and
/// gives every failure the shape of an [`ApiError`].
pub fn guarded(routes: Router) -> Router {
    // Nested, so that the guard also sees what the router answers by itself.
    Router::new()
        .fallback_service(routes.layer(DefaultBodyLimit::max(BODY_BYTES)))
        .layer(middleware::from_fn(guard))
}

pub fn lang_of(headers: &HeaderMap) -> Lang {
    Lang::of_locale(text(headers, "accept-language").unwrap_or_default())
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

async fn guard(request: Request, next: Next) -> Response {
    let lang = lang_of(request.headers());
    let mut response = match check(&request) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    let status = response.status();
    let is_axums = status.is_client_error()
        && text(response.headers(), "content-type").is_none_or(|kind| kind.starts_with("text/plain"));
    if let Some(error) = response.extensions_mut().remove::<ApiError>().or(is_axums.then(|| status.into())) {
        *response.body_mut() = error.body(lang).to_string().into();
        let headers = response.headers_mut();
        headers.remove(header::CONTENT_LENGTH);
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
        match status {
            StatusCode::UNAUTHORIZED => {
                headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))
            }
            StatusCode::TOO_MANY_REQUESTS => {
                headers.insert(header::RETRY_AFTER, HeaderValue::from_static("60"))
            }
            _ => None,
        };
    }
    // A policy binds only documents, and would add 5 KB to what a page loads.
    let is_script_or_style = text(response.headers(), "content-type")
        .is_some_and(|kind| kind.starts_with("text/javascript") || kind.starts_with("text/css"));
    for (name, value) in HEADERS {
        if is_script_or_style && name == header::CONTENT_SECURITY_POLICY {
            continue;
        }
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

fn check(request: &Request) -> Result<(), ApiError> {
    let headers = request.headers();
    let host = text(headers, "host").unwrap_or_default();
    if !request.extensions().get::<Peer>().is_some_and(|peer| is_ours(host, peer.local.ip())) {
        let why = words!(
            "The Host header names another site. Use 127.0.0.1, localhost or this device's own IP address.",
            "Host 请求头指向了其他站点。请使用 127.0.0.1、localhost 或本机的 IP 地址。"
        );
        return Err(ApiError::new(StatusCode::FORBIDDEN, why));
    }
    let foreign =
        text(headers, "origin").is_some_and(|origin| !origin.eq_ignore_ascii_case(&format!("http://{host}")));
    // A picture or script that another page loads brings no Origin.
    let embedded = matches!(text(headers, "sec-fetch-site"), Some("cross-site" | "same-site"))
        && text(headers, "sec-fetch-dest") != Some("document");
    if foreign || embedded {
        let why = words!("Requests from another Origin are refused.", "已拒绝来自其他 Origin 的请求。");
        return Err(ApiError::new(StatusCode::FORBIDDEN, why));
    }
    Ok(())
}

/// Any port will do, since `adb forward` and SSH tunnels change it.
fn is_ours(host: &str, reached_at: IpAddr) -> bool {
    let Some(authority) = host.parse::<Authority>().ok().filter(|_| !host.contains('@')) else {
        return false;
    };
    let name = authority.host().trim_matches(['[', ']']);
    name.eq_ignore_ascii_case("localhost")
        || name.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback() || ip == reached_at)
}
