//! How Tapline reaches the network: TLS, proxies, WebSockets and backoff. It knows no vendor.

mod address;
mod backoff;
mod body;
mod cause;
pub mod json;
mod route;
mod socket;

pub use address::{clean_address, is_local, web_address};
pub use backoff::Backoff;
pub use body::{BodyError, read_capped};
pub use cause::cause;
pub use route::{NetSettings, Route};
pub use socket::{Frame, Socket, SocketError};
