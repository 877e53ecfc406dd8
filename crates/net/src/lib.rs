//! How Tapline reaches the network: TLS, proxies, WebSockets and backoff. It knows no vendor.

mod backoff;
mod route;

pub use backoff::Backoff;
pub use route::{NetSettings, Route};
