//! What a phone changes with no screen.

use crate::PhoneError;
use serde::{Deserialize, Serialize};
use tapline_base::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Adjustment {
    Torch(bool),
    /// Of music and video, in percent.
    Volume(u8),
    /// In percent of Android's own slider.
    Brightness(u8),
    Media(MediaKey),
}

/// The values are Android's key codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MediaKey {
    Next = 87,
    Previous = 88,
    Play = 126,
    Pause = 127,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Adjusted {
    /// It was read back, and is as asked.
    Checked,
    /// It was handed over, and nothing tells what came of it.
    Sent,
}

impl Adjusted {
    /// From the level that was asked for, and the one that the phone then had.
    pub fn compare(wanted: u32, found: u32) -> Result<Self, PhoneError> {
        // Android rounds a brightness on its way to a fraction and back.
        if wanted.abs_diff(found) <= wanted / 50 {
            return Ok(Self::Checked);
        }
        Err(PhoneError::Failed(words!(
            "The phone did not take the new level. Do Not Disturb, or a limit for headphones, may hold it.",
            "手机没有接受新的数值，可能受到了勿扰模式或耳机音量上限的限制。"
        )))
    }
}

/// The nearest of a stream's steps. Only 0% is silent.
pub fn volume_level(percent: u8, most: u32) -> u32 {
    ((u32::from(percent) * most + 50) / 100).max(u32::from(percent > 0))
}

/// `screen_brightness`, from 1 to 255. Since Android 9 the slider follows the hybrid log-gamma curve.
pub fn brightness_level(percent: u8) -> u32 {
    let place = f64::from(percent) / 100.0;
    let twelfths = match place <= 0.5 {
        true => (place * 2.0).powi(2),
        false => ((place - 0.559_910_73) / 0.178_832_77).exp() + 0.284_668_92,
    };
    1 + (254.0 * twelfths / 12.0).round() as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentages_span_the_whole_range() {
        assert_eq!([0, 1, 50, 100].map(|percent| volume_level(percent, 15)), [0, 1, 8, 15]);
        assert_eq!([0, 50, 100].map(brightness_level), [1, 22, 255]);
    }
}
