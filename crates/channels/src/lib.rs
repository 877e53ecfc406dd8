//! The [`Channel`] trait, the supervisor that keeps each one connected, markup, and one module
//! per vendor. It knows nothing of owners, tasks or phones.

mod channel;
mod fields;
mod inbox;
mod markup;
mod rest;
mod settings;
mod supervisor;
mod telegram;

pub use channel::{Abilities, Channel, ChannelError, Outgoing};
pub use inbox::{Attachment, AttachmentKind, Chat, Inbox, Incoming, Sender};
pub use settings::{ChannelPlan, ChannelSettings};
pub use supervisor::{LinkState, supervise};
