//! What the owner can allow, how each stands, and where it is switched.

use crate::{Bridge, Fault, Op};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::BTreeMap;
use tapline_base::{Words, words};

const ASK_FOR: Op = Op::new("ask_for", "main");
const GRANTS: Op = Op::new("grants", "system");

/// `Grants.java` knows each by this name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grant {
    Accessibility,
    Battery,
    /// The maker's own switch for starting in the background, which no app can read.
    Autostart,
    Notifications,
    Files,
    /// Reading other apps' notifications.
    Listener,
    Sms,
    Shizuku,
    Microphone,
    /// Being the phone's default assistant.
    Assistant,
    /// Where restricted settings are allowed.
    AppInfo,
}

/// Read from the system each time, since the owner can take any of them back.
pub async fn granted(bridge: &Bridge) -> Result<Vec<Grant>, Fault> {
    let all: BTreeMap<Grant, bool> = bridge.ask(GRANTS, json!({})).await?;
    Ok(all.into_iter().filter_map(|(grant, granted)| granted.then_some(grant)).collect())
}

/// Opens the dialog or the settings screen where the owner allows it.
pub async fn ask_for(bridge: &Bridge, grant: Grant, maker: &str) -> Result<(), Words> {
    let activities =
        killer(maker).filter(|_| grant == Grant::Autostart).map_or(&[][..], |killer| killer.screens);
    match bridge.ask(ASK_FOR, json!({"grant": grant, "activities": activities})).await {
        Err(Fault::NoApp) => Err(words!(
            "Install the Shizuku app first, from shizuku.rikka.app.",
            "请先从 shizuku.rikka.app 安装 Shizuku 应用。"
        )),
        asked => Ok(asked?),
    }
}

/// A maker's own way of ending apps in the background. Its screens are no public interface, so
/// the host tries each, and falls back on the app's info.
pub struct Killer {
    makers: &'static [&'static str],
    screens: &'static [&'static str],
    /// What to switch, in English and Chinese.
    pub path: [&'static str; 2],
}

const KILLERS: &[Killer] = &[
    Killer {
        makers: &["xiaomi", "redmi", "poco"],
        screens: &["com.miui.securitycenter/com.miui.permcenter.autostart.AutoStartManagementActivity"],
        path: [
            "Switch Autostart on, and set Battery saver to “No restrictions”.",
            "开启“自启动”，并把“省电策略”设为“无限制”。",
        ],
    },
    Killer {
        makers: &["huawei", "honor"],
        screens: &[
            "com.huawei.systemmanager/.startupmgr.ui.StartupNormalAppListActivity",
            "com.hihonor.systemmanager/.startupmgr.ui.StartupNormalAppListActivity",
        ],
        path: [
            "Under App launch, choose “Manage manually” and allow all three.",
            "在“应用启动管理”中选择“手动管理”，并开启全部三项。",
        ],
    },
    Killer {
        makers: &["oppo", "oneplus", "realme"],
        screens: &["com.coloros.safecenter/.startupapp.StartupAppListActivity"],
        path: [
            "Under Battery usage, allow background activity and auto launch.",
            "在“耗电管理”中允许后台行为和自启动。",
        ],
    },
    Killer {
        makers: &["vivo", "iqoo"],
        screens: &["com.vivo.permissionmanager/.activity.BgStartUpManagerActivity"],
        path: [
            "Switch Autostart on, and allow high background power use.",
            "开启“自启动”，并允许“后台高耗电”。",
        ],
    },
    Killer {
        makers: &["samsung"],
        screens: &["com.samsung.android.lool/com.samsung.android.sm.battery.ui.BatteryActivity"],
        path: [
            "Under Background usage limits, keep Tapline out of the sleeping apps.",
            "在“后台使用限制”中，不要让 Tapline 进入休眠应用列表。",
        ],
    },
];

pub fn killer(maker: &str) -> Option<&'static Killer> {
    KILLERS.iter().find(|killer| killer.makers.iter().any(|name| name.eq_ignore_ascii_case(maker)))
}
