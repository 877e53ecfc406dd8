//! What the owner can allow, how each stands, and where it is switched.

use crate::{Bridge, HostError, Op, Setup, makers, phone::Shizuku};
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::BTreeMap;
use tapline_base::{Words, words};
use tapline_phone::Shell;

const ASK_FOR: Op = Op::new("ask_for", "main");
const GRANTS: Op = Op::new("grants", "system");

/// `Permissions.java` knows each by this name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grant {
    Accessibility,
    Battery,
    /// The maker's own switch for starting in the background, which no app can read.
    Autostart,
    /// The maker's own switches for opening other apps and showing over the lock screen.
    PopUps,
    Notifications,
    Files,
    /// Reading other apps' notifications.
    Listener,
    Sms,
    Shizuku,
    Microphone,
    /// Being the phone's default assistant.
    Assistant,
    /// To switch accessibility back on after a force-stop.
    SecureSettings,
    /// Where restricted settings are allowed.
    AppInfo,
}

/// Read from the system each time, since the owner can take any of them back.
pub async fn granted(bridge: &Bridge) -> Result<Vec<Grant>, HostError> {
    let all: BTreeMap<Grant, bool> = bridge.ask(GRANTS, json!({})).await?;
    Ok(all.into_iter().filter_map(|(grant, granted)| granted.then_some(grant)).collect())
}

/// Opens the dialog or the settings screen where the owner allows it.
pub async fn ask_for(bridge: &Bridge, grant: Grant, setup: &Setup) -> Result<(), Words> {
    let maker = makers::find(&setup.maker);
    let setting = match grant {
        Grant::SecureSettings => return grant_secure_settings(bridge, &setup.package).await,
        Grant::Autostart => maker.map(|maker| &maker.autostart),
        Grant::PopUps => maker.and_then(|maker| maker.pop_ups.as_ref()),
        _ => None,
    };
    let activities = setting.map(|setting| setting.activities).unwrap_or_default();
    let args = json!({"grant": grant, "activities": activities, "package_extras": makers::PACKAGE_EXTRAS});
    match bridge.ask(ASK_FOR, args).await {
        Err(HostError::NoApp) => Err(words!(
            "Install the Shizuku app first, from shizuku.rikka.app.",
            "请先从 shizuku.rikka.app 安装 Shizuku 应用。"
        )),
        asked => Ok(asked?),
    }
}

/// Android has no screen for this permission: only the shell can grant it.
async fn grant_secure_settings(bridge: &Bridge, package: &str) -> Result<(), Words> {
    let command = ["pm", "grant", package, "android.permission.WRITE_SECURE_SETTINGS"];
    let output = Shizuku(bridge.clone()).run(&command, Bytes::new()).await;
    if output.is_ok_and(|output| output.status == 0) {
        return Ok(());
    }
    let command = command.join(" ");
    Err(words!(
        "Start and allow Shizuku first, or run this on a computer: adb shell {command}",
        "请先启动并授权 Shizuku，或在电脑上运行：adb shell {command}"
    ))
}
