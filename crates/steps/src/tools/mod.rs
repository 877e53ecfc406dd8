//! The tools that every phone starts with.

mod apps;
mod direct;
mod files;
mod keys;
mod look;
mod remember;
mod schedule;
mod scroll;
mod senses;
mod suggest;
mod text;
mod touch;

pub use apps::{find_app, names_of_app};
pub(crate) use keys::describe_key;
pub use look::LONGEST_WAIT_MS;
pub use remember::{RememberTool, Remembering};
pub use schedule::{ScheduleTool, Scheduling, WatchKind};
pub(crate) use touch::{HOLD_MS, LONGEST_GESTURE_MS};

use crate::Executor;

pub fn register(executor: &Executor) {
    executor.add::<apps::GetInstalledApps>();
    executor.add::<apps::OpenApp>();
    executor.add::<apps::OpenUrl>();
    executor.add::<apps::SearchAppInStore>();
    executor.add::<direct::Direct>();
    executor.add::<files::ListFiles>();
    executor.add::<files::SendFile>();
    executor.add::<keys::PressKey>();
    executor.add::<look::FindNodeInfo>();
    executor.add::<look::GetScreenInfo>();
    executor.add::<look::TakeScreenshot>();
    executor.add::<look::Wait>();
    executor.add::<scroll::ScrollToFind>();
    executor.add::<senses::ReadNotifications>();
    executor.add::<senses::ReplyToNotification>();
    executor.add::<senses::SendSms>();
    executor.add::<senses::Senses>();
    executor.add::<text::Clipboard>();
    executor.add::<text::InputText>();
    executor.add::<touch::LongPress>();
    executor.add::<touch::Swipe>();
    executor.add::<touch::Tap>();
}

/// `value`, or `default` if it is missing or 0, and a refusal past `limit`.
fn bounded(name: &str, value: Option<u32>, default: u32, limit: u32) -> Result<u32, tapline_base::Words> {
    match value.filter(|value| *value > 0).unwrap_or(default) {
        value if value <= limit => Ok(value),
        _ => Err(tapline_base::words!("{name} may be at most {limit}.", "{name} 最大为 {limit}。")),
    }
}
