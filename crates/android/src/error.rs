use serde::Deserialize;
use tapline_base::{Words, words};
use tapline_phone::PhoneError;

/// Why the host did not carry out a request. The codes are those of `Refusal.java`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HostError {
    ServiceOff,
    ShizukuOff,
    ListenerOff,
    SmsOff,
    Stale,
    Unsupported,
    NoApp,
    Interrupted,
    TooSoon,
    Secure,
    /// A Java exception, or a reply that could not be read.
    Threw(String),
    Late,
    Closed,
}

impl From<HostError> for PhoneError {
    fn from(error: HostError) -> Self {
        Self::Failed(match error {
            HostError::Stale => return Self::Stale,
            HostError::ServiceOff => {
                return Self::Unreachable(words!(
                    "Tapline's accessibility service is off. On the phone, open Settings → Accessibility → Tapline and switch it on. If it is on already, switch it off and on again.",
                    "Tapline 的无障碍服务未开启。请在手机上打开 设置 → 无障碍 → Tapline 并开启；如果已经开启，请关闭后再打开一次。"
                ));
            }
            HostError::ShizukuOff => {
                return Self::Unreachable(words!(
                    "Shizuku is not running, or has not allowed Tapline. Start it in the Shizuku app (again after every restart), then allow it on Tapline's Device page.",
                    "Shizuku 未运行，或尚未授权 Tapline。请在 Shizuku 应用中启动它（每次重启后都需要），再到 Tapline 的“设备”页面授权。"
                ));
            }
            HostError::Closed => {
                return Self::Unreachable(words!("Tapline is shutting down.", "Tapline 正在关闭。"));
            }
            HostError::ListenerOff => words!(
                "Tapline may not read notifications. Allow it on the Device page of the app.",
                "Tapline 没有读取通知的权限。请在应用的“设备”页面开启。"
            ),
            HostError::SmsOff => words!(
                "Tapline may not send SMS. Allow it on the Device page of the app.",
                "Tapline 没有发送短信的权限。请在应用的“设备”页面开启。"
            ),
            HostError::Unsupported => words!(
                "Android does not offer that on this device or display.",
                "Android 在此设备或屏幕上不支持该操作。"
            ),
            HostError::NoApp => words!("No app on this phone opens that.", "手机上没有能打开它的应用。"),
            HostError::Interrupted => words!(
                "The touch was cut short: someone touched the screen, or Android blocks touches here. If it happens again, this step needs a hand.",
                "触摸被中断：有人碰了屏幕，或 Android 在此处禁止模拟触摸。如果再次发生，这一步需要你亲自操作。"
            ),
            HostError::TooSoon => {
                words!("Android refused another screenshot so soon.", "截图过于频繁，被 Android 拒绝。")
            }
            HostError::Secure => {
                words!("This app forbids screenshots of this screen.", "该应用禁止对此页面截图。")
            }
            HostError::Threw(error) => {
                words!("Android reported an error: {error}", "Android 报告了错误：{error}")
            }
            HostError::Late => words!("The phone did not answer in time.", "手机未能及时响应。"),
        })
    }
}

impl From<HostError> for Words {
    fn from(error: HostError) -> Self {
        PhoneError::from(error).words()
    }
}
