//! What every other crate speaks: time, host services, two-language text, secrets, message
//! parts and atomic files. It knows nothing of phones, models or chat vendors.

pub mod cards;
mod clock;
pub mod files;
mod host;
mod message;
mod pattern;
mod redact;
mod secret;
pub mod text;
mod words;

pub use clock::{Clock, Elapsed, TimeSource};
pub use host::{Awake, Desktop, Host, Notice};
pub use message::{Choice, ChoiceStyle, File, Image, Part};
pub use pattern::Pattern;
pub use redact::{MASK as REDACTED, redact, redact_address};
pub use secret::Secret;
pub use words::{Lang, Words};
