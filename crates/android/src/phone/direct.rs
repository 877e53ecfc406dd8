//! Intents and adjustments, through the host.

use super::Driver;
use crate::{HostError, Op};
use serde_json::json;
use std::time::Duration;
use tapline_base::words;
use tapline_phone::{Adjusted, Adjustment, Intent, MediaKey, PhoneError, brightness_level, volume_level};

const HANDLER: Op = Op::new("handler", "apps");
const TORCH: Op = Op::new("torch", "adjust");
const MOST_VOLUME: Op = Op::new("most_volume", "adjust");
const SET_VOLUME: Op = Op::new("set_volume", "adjust");
const SET_BRIGHTNESS: Op = Op::new("set_brightness", "adjust");
const MEDIA_KEY: Op = Op::new("media_key", "adjust");
/// A player may have to start, or to fade out.
const PLAYER_RESPONDS: Duration = Duration::from_secs(4);
const LOOK_AGAIN: Duration = Duration::from_millis(200);

impl Driver {
    pub async fn handler(&self, intent: &Intent) -> Result<Option<String>, PhoneError> {
        let resolved: Option<String> = self.bridge.ask(HANDLER, json!({"intent": intent})).await?;
        Ok(Intent::handler_among(&resolved.ok_or_else(PhoneError::no_handler)?))
    }

    pub async fn adjust(&self, adjustment: Adjustment) -> Result<Adjusted, PhoneError> {
        let bridge = &self.bridge;
        match adjustment {
            // Android throws if it cannot.
            Adjustment::Torch(on) => {
                Ok(bridge.ask(TORCH, json!({"on": on})).await.map(|()| Adjusted::Checked)?)
            }
            Adjustment::Volume(percent) => {
                let level = volume_level(percent, bridge.ask(MOST_VOLUME, json!({})).await?);
                Adjusted::compare(level, bridge.ask(SET_VOLUME, json!({"level": level})).await?)
            }
            Adjustment::Brightness(percent) => {
                let level = brightness_level(percent);
                let found: Option<u32> = bridge.ask(SET_BRIGHTNESS, json!({"level": level})).await?;
                Adjusted::compare(level, found.ok_or_else(may_not_write_settings)?)
            }
            Adjustment::Media(key) => Ok(self.press_media_key(key).await?),
        }
    }

    async fn press_media_key(&self, key: MediaKey) -> Result<Adjusted, HostError> {
        self.bridge.ask::<()>(MEDIA_KEY, json!({"code": key as i32})).await?;
        if matches!(key, MediaKey::Next | MediaKey::Previous) {
            return Ok(Adjusted::Sent);
        }
        let follows = self.facts.until(LOOK_AGAIN, |facts| facts.playing == (key == MediaKey::Play));
        match self.bridge.clock().timeout(PLAYER_RESPONDS, follows).await {
            Ok(facts) => facts.map(|_| Adjusted::Checked),
            Err(_) => Ok(Adjusted::Sent),
        }
    }
}

fn may_not_write_settings() -> PhoneError {
    PhoneError::Failed(words!(
        "To set the brightness in one step, allow “Modify system settings” in Tapline's app info.",
        "要一步设置亮度，请在 Tapline 的应用信息中允许“修改系统设置”。"
    ))
}
