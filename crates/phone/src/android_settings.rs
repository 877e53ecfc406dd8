use serde::{Deserialize, Serialize};

/// The `[android]` section.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("label" = ["This phone", "本机"]))]
pub struct AndroidSettings {
    #[schemars(extend(
        "label" = ["Drive the phone through", "操作方式"],
        "options" = {"accessibility": ["Accessibility", "无障碍服务"]},
        "help" = [
            "Accessibility is much faster. Shizuku must be started again after every restart.",
            "无障碍服务快得多。Shizuku 在每次重启后都需要重新启动。"
        ]
    ))]
    pub control: Control,
    #[schemars(extend(
        "label" = ["Floating button", "悬浮按钮"],
        "help" = [
            "Keep it on screen between tasks, for quick orders. It always shows during a task.",
            "空闲时也显示，方便随时下指令。任务期间总会显示。"
        ]
    ))]
    pub floating_button: bool,
    #[schemars(range(max = 30), extend(
        "label" = ["Countdown, in seconds", "倒计时（秒）"],
        "help" = [
            "How long whoever is using the phone has to say “Not now” to a task from a chat.",
            "聊天发来任务时，正在使用手机的人有多长时间可以点“现在不行”。"
        ]
    ))]
    pub countdown_seconds: u8,
    #[schemars(range(max = 240), extend(
        "label" = ["Wait for the phone, in minutes", "等待手机（分钟）"],
        "help" = [
            "How long a task is held while the phone is locked with a PIN or in a call.",
            "手机被密码锁定或正在通话时，任务最多等待多久。"
        ]
    ))]
    pub wait_minutes: u8,
    #[schemars(extend(
        "label" = ["Never let the processor sleep", "始终保持唤醒"],
        "help" = [
            "For a phone on a charger whose bot answers late while the screen is off. It drains a battery.",
            "适用于一直充电、但熄屏后回复迟缓的手机。会明显耗电。"
        ]
    ))]
    pub stay_awake: bool,
    #[schemars(extend(
        "label" = ["Restore accessibility after a force-stop", "强行停止后恢复无障碍服务"],
        "help" = [
            "When Tapline next starts, it switches its service back on, unless you switched it off. Needs Android 11, and “Secure settings” on the Device page.",
            "Tapline 下次启动时会重新开启无障碍服务，你亲自关闭的除外。需要 Android 11，并在“设备”页面开启“安全设置”。"
        ]
    ))]
    pub restore_accessibility: bool,
    #[schemars(extend(
        "label" = ["Display", "屏幕编号"],
        "help" = [
            "0 is the built-in one. Others need Android 11 and accessibility.",
            "0 为内置屏幕。其他屏幕需要 Android 11 及无障碍服务。"
        ]
    ))]
    pub display: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Control {
    Accessibility,
    Shizuku,
}

impl Default for AndroidSettings {
    fn default() -> Self {
        Self {
            control: Control::Accessibility,
            floating_button: true,
            countdown_seconds: 5,
            wait_minutes: 10,
            stay_awake: false,
            restore_accessibility: false,
            display: 0,
        }
    }
}
