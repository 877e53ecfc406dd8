use crate::{Lease, StepError, StepOutput, Tool, lease::PlannedActions};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use tapline_base::{Words, words};
use tapline_phone::{Ability, Action, Device, Key};

#[derive(Deserialize, JsonSchema)]
pub struct PressKey {
    key: Key,
}

impl Tool for PressKey {
    const NAME: &str = "press_key";
    const ACTS: bool = true;
    const DESCRIPTION: &str = "Press a system key";

    fn about() -> Words {
        words!("Press Back, Home, Enter, volume and other keys", "按返回、主屏幕、回车、音量等按键")
    }

    fn adapt_schema(schema: &mut Value, device: &Device) {
        if let Some(keys) = schema["properties"]["key"]["enum"].as_array_mut() {
            keys.retain(|name| Key::deserialize(name).is_ok_and(|key| has(device, key)));
        }
    }

    fn needs_screen(&self) -> bool {
        self.key != Key::Lock
    }

    async fn run(self, lease: &mut Lease) -> Result<StepOutput, StepError> {
        if !has(lease.device().await?, self.key) {
            return Err(words!("Only a TV has that key.", "只有电视才有这个按键。").into());
        }
        if self.key == Key::Lock && lease.is_locked().await {
            lease.current.turned_screen_off = true;
            return Ok(StepOutput { doing: describe_key(self.key), verified: true, ..StepOutput::default() });
        }
        lease.perform(PlannedActions::untargeted(describe_key(self.key), Action::Key(self.key))).await
    }
}

fn has(device: &Device, key: Key) -> bool {
    use Key::{Down, Left, Menu, Power, Right, Select, Up};
    device.can(Ability::Remote) || !matches!(key, Up | Down | Left | Right | Select | Menu | Power)
}

pub(crate) fn describe_key(key: Key) -> Words {
    match key {
        Key::Back => words!("go back", "返回"),
        Key::Home => words!("go Home", "回到主屏幕"),
        Key::Recents => words!("show recent apps", "打开最近任务"),
        Key::Enter => words!("press Enter", "按回车"),
        Key::Notifications => words!("open the notifications", "展开通知栏"),
        Key::CloseNotifications => words!("close the notifications", "收起通知栏"),
        Key::Lock => words!("lock the screen", "锁屏"),
        Key::VolumeUp => words!("turn the volume up", "调高音量"),
        Key::VolumeDown => words!("turn the volume down", "调低音量"),
        Key::Up => words!("press Up", "按上键"),
        Key::Down => words!("press Down", "按下键"),
        Key::Left => words!("press Left", "按左键"),
        Key::Right => words!("press Right", "按右键"),
        Key::Select => words!("press Select", "按确认键"),
        Key::Menu => words!("press Menu", "按菜单键"),
        Key::Power => words!("press Power", "按电源键"),
    }
}
