//! How Tapline reaches the network: TLS, proxies, WebSockets and backoff. It knows no vendor.

mod backoff;
mod body;
mod route;
mod socket;

pub use backoff::Backoff;
pub use body::{BodyError, cause, read_capped};
pub use route::{NetSettings, Route};
pub use socket::{Frame, Socket, SocketError};
