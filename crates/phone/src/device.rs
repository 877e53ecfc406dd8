use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use tapline_screen::Size;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Device {
    /// Make and model, such as "Google Pixel 8".
    pub name: String,
    /// Such as "14".
    pub android: String,
    pub size: Size,
    /// Such as "zh-CN".
    pub locale: String,
    pub abilities: BTreeSet<Ability>,
    /// Android 14 leaves protected buttons out of what an accessibility service reads, with no sign.
    #[serde(default)]
    pub hides_protected_buttons: bool,
}

impl Device {
    pub fn can(&self, ability: Ability) -> bool {
        self.abilities.contains(&ability)
    }
}

/// What some phones lack. A tool that needs one is offered only where it is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ability {
    Touch,
    Screenshot,
    /// Select, copy and paste.
    Clipboard,
    /// A TV's d-pad, menu and power keys.
    Remote,
    Files,
    /// Intents and adjustments.
    Direct,
    /// Reading and answering them.
    Notifications,
    Sms,
    /// Battery, screen, network, what is playing, sensors.
    Senses,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct App {
    pub label: String,
    pub package: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileEntry {
    pub name: String,
    /// `None` for a folder.
    pub bytes: Option<u64>,
    /// Unix seconds.
    pub modified: i64,
}
