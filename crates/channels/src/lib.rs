//! The [`Channel`] trait, the supervisor that keeps each one connected, markup, and one module
//! per vendor. It knows nothing of owners, tasks or phones.

mod body;
mod channel;
mod cloud;
mod dingtalk;
mod discord;
mod feishu;
mod fields;
mod ids;
mod inbox;
mod markup;
mod misconfigured;
mod qq;
mod retrying;
mod scan;
mod settings;
mod supervisor;
mod telegram;
mod wechat;
mod wire;

pub use channel::{Abilities, Channel, ChannelError, Outgoing, Purpose};
pub use cloud::{ChatLine, CloudChat, LineKind};
pub use ids::check_id;
pub use inbox::{Attachment, AttachmentKind, Chat, Inbox, Incoming, Sender};
pub use markup::{StyledText, TextKind};
pub use scan::{Scan, ScanStep, Scanned};
pub use settings::{ChannelPlan, ChannelSettings};
pub use supervisor::{ConnectionState, supervise};
