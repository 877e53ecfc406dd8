//! What every listener shares: limits, the `Host` and `Origin` checks, tokens and one error shape.
//! A listener is `Listener::open(…, guarded(routes), …)`, with a [`TokenGuard`] in a middleware.

mod error;
mod guard;
mod listener;
mod socket;
mod token;

pub use error::{ApiError, Body, Reply};
pub use guard::{guarded, lang_of};
pub use listener::{Listener, Peer};
pub use socket::{FromPage, PageSocket};
pub(crate) use token::is_token;
pub use token::{TokenGuard, new_token, stored_token};
