//! Each vendor's client against its fake, for what is particular to that vendor. What all must
//! do alike is tested through the daemon, in the `cli` crate.
#![expect(clippy::unwrap_used, reason = "tests")]

mod clocks;
mod dingtalk;
mod discord;
mod feishu;
mod inert;
mod lossless;
mod offers;
mod qq;
mod rig;
mod shared;
mod supervisor;
mod telegram;
mod wechat;
