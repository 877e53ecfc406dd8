use serde::{Deserialize, Serialize};
use tapline_base::{Words, words};

/// The `[voice]` section.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("label" = ["Voice", "语音"]))]
pub struct VoiceSettings {
    #[schemars(extend(
        "label" = ["Recognition", "识别方式"],
        "help" = [
            "System is Android's recogniser, offline where the phone can; Service is the one under Speech to text.",
            "“系统”使用 Android 自带的识别（手机支持时离线进行）；“服务”使用“语音识别”中设置的服务。"
        ],
        "options" = {"system": ["System", "系统"], "service": ["Service", "服务"]}
    ))]
    pub engine: Engine,
    #[schemars(extend("label" = ["Speak answers", "朗读回答"]))]
    pub speak: bool,
    #[schemars(extend(
        "label" = ["Listen for the wake phrase", "语音唤醒"],
        "help" = [
            "While the phone is unlocked. Anyone nearby, or a video, can then give a task.",
            "手机解锁时生效。开启后，附近的任何人甚至一段视频都能下达任务。"
        ]
    ))]
    pub wake: bool,
    #[schemars(extend("label" = ["Wake phrase", "唤醒词"]))]
    pub wake_phrase: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    System,
    Service,
}

impl Default for VoiceSettings {
    fn default() -> Self {
        Self { engine: Engine::System, speak: true, wake: false, wake_phrase: "Hey Tapline".into() }
    }
}

impl VoiceSettings {
    pub fn check(&self) -> Result<(), Words> {
        if self.wake && !crate::wake::is_usable(&self.wake_phrase) {
            return Err(words!(
                "The wake phrase needs 6 to 40 letters, or 3 to 20 Chinese characters.",
                "唤醒词需要 3 到 20 个汉字，或 6 到 40 个字母。"
            ));
        }
        Ok(())
    }
}
