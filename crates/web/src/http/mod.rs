//! What every listener shares: limits, the `Host` and `Origin` checks, tokens and one error shape.
//! A listener is `Listener::open(…, guarded(routes), …)`, with a [`TokenGuard`] in a middleware.

mod error;
mod guard;
mod listener;
mod socket;
mod token;
mod version;

pub use error::{ApiError, Body, Reply};
pub use guard::{guarded, lang_of};
pub use listener::{Listener, Peer};
pub use socket::{PageSocket, SocketMessage};
pub use token::{TokenGuard, new_token, stored_token};
pub(crate) use token::{check_token_length, is_token};
pub use version::{IfMatch, version_of};
