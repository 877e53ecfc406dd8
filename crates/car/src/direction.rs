use serde::{Deserialize, Serialize};
use tapline_base::{Words, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Forward,
    Back,
    Left,
    Right,
    Stop,
}

impl Direction {
    pub fn words(self) -> Words {
        match self {
            Self::Forward => words!("Forward", "前进"),
            Self::Back => words!("Back", "后退"),
            Self::Left => words!("Left", "左转"),
            Self::Right => words!("Right", "右转"),
            Self::Stop => words!("Stop", "停止"),
        }
    }

    pub(crate) fn turns(self) -> bool {
        matches!(self, Self::Left | Self::Right)
    }

    pub(crate) fn path(self, speed: u8) -> String {
        let (name, speed) = match self {
            Self::Forward => ("forw", speed),
            Self::Back => ("back", speed),
            Self::Left => ("left", speed),
            Self::Right => ("right", speed),
            Self::Stop => ("stop", 50),
        };
        format!("/control/{name}_{speed}")
    }
}
