//! What a phone knows without showing it on the screen.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// All of its texts were written by other people or apps.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Notification {
    /// The same for as long as the app keeps updating it.
    pub key: String,
    pub package: String,
    /// The app's label.
    pub app: String,
    /// For a conversation, its name.
    pub title: String,
    pub text: String,
    /// When what it tells of happened, in Unix seconds.
    pub at: i64,
    /// A conversation's messages, oldest first.
    pub messages: Vec<Message>,
    pub can_reply: bool,
    /// It shows a state, such as a download or a song, and so is no news.
    pub ongoing: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Message {
    /// Empty for the owner's own.
    pub sender: String,
    pub text: String,
    /// Unix seconds.
    pub at: i64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Battery {
    pub percent: u8,
    pub charging: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Senses {
    pub battery: Option<Battery>,
    pub screen_on: bool,
    pub locked: bool,
    /// Once the phone locks, only its owner can open it.
    pub has_pin: bool,
    pub network: Network,
    /// The network was seen to reach the internet.
    pub online: bool,
    pub playing: Option<Playing>,
    /// One reading of each sensor, by a name that holds its unit, such as `light_lux`.
    pub sensors: BTreeMap<String, Vec<f32>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Network {
    #[default]
    None,
    Wifi,
    Mobile,
    Other,
}

/// Its fields are empty where the phone only knows that something plays.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Playing {
    pub package: String,
    pub title: String,
    pub artist: String,
}

/// What a phone reports unasked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    /// Posted or updated.
    Notification(Notification),
    Battery(Battery),
}
