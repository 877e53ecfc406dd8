//! Switches that phone makers add to Android. No app can read how they stand.

pub(crate) struct Maker {
    names: &'static [&'static str],
    /// Keeps the maker's own rules from ending the app in the background.
    pub autostart: Setting,
    /// Lets the app open other apps, and show over the lock screen.
    pub pop_ups: Option<Setting>,
}

pub(crate) struct Setting {
    /// These are no public interface, so the host tries each, and falls back on the app's info.
    pub activities: &'static [&'static str],
    /// What to switch, in English and Chinese.
    pub instructions: [&'static str; 2],
}

/// The extras by which Xiaomi's and Vivo's screens learn which app is meant.
pub(crate) const PACKAGE_EXTRAS: [&str; 2] = ["extra_pkgname", "packagename"];

const MAKERS: &[Maker] = &[
    Maker {
        names: &["xiaomi", "redmi", "poco"],
        autostart: Setting {
            activities: &[
                "com.miui.securitycenter/com.miui.permcenter.autostart.AutoStartManagementActivity",
            ],
            instructions: [
                "Switch Autostart on, and set Battery saver to “No restrictions”.",
                "开启“自启动”，并把“省电策略”设为“无限制”。",
            ],
        },
        pop_ups: Some(Setting {
            activities: &[
                "com.miui.securitycenter/com.miui.permcenter.permissions.PermissionsEditorActivity",
            ],
            instructions: [
                "Under Other permissions, allow “Show on Lock screen” and opening windows in the background. If asked whether Tapline may open an app, choose “Always allow”.",
                "在“其他权限”中允许“锁屏显示”和“后台弹出界面”。询问是否允许 Tapline 打开应用时，请选择“始终允许”。",
            ],
        }),
    },
    Maker {
        names: &["huawei", "honor"],
        autostart: Setting {
            activities: &[
                "com.huawei.systemmanager/.startupmgr.ui.StartupNormalAppListActivity",
                "com.hihonor.systemmanager/.startupmgr.ui.StartupNormalAppListActivity",
            ],
            instructions: [
                "Under App launch, choose “Manage manually” and allow all three.",
                "在“应用启动管理”中选择“手动管理”，并开启全部三项。",
            ],
        },
        pop_ups: Some(Setting {
            activities: &[],
            instructions: [
                "Under Permissions, allow pop-ups in the background. If asked whether Tapline may open an app, allow it.",
                "在“权限”中允许“后台弹窗”。询问是否允许 Tapline 打开应用时，请选择允许。",
            ],
        }),
    },
    Maker {
        names: &["oppo", "oneplus", "realme"],
        autostart: Setting {
            activities: &["com.coloros.safecenter/.startupapp.StartupAppListActivity"],
            instructions: [
                "Under Battery usage, allow background activity and auto launch.",
                "在“耗电管理”中允许后台行为和自启动。",
            ],
        },
        pop_ups: Some(Setting {
            activities: &[],
            instructions: [
                "Allow “Display over other apps” and showing on the lock screen, where they are listed. If asked whether Tapline may open an app, choose to always allow it.",
                "如有“悬浮窗”和“锁屏显示”，请允许。询问是否允许 Tapline 打开应用时，请选择始终允许。",
            ],
        }),
    },
    Maker {
        names: &["vivo", "iqoo"],
        autostart: Setting {
            activities: &["com.vivo.permissionmanager/.activity.BgStartUpManagerActivity"],
            instructions: [
                "Switch Autostart on, and allow high background power use.",
                "开启“自启动”，并允许“后台高耗电”。",
            ],
        },
        pop_ups: Some(Setting {
            activities: &["com.vivo.permissionmanager/.activity.SoftPermissionDetailActivity"],
            instructions: [
                "Allow showing on the lock screen and pop-ups in the background.",
                "允许“锁屏显示”和“后台弹出界面”。",
            ],
        }),
    },
    Maker {
        names: &["samsung"],
        autostart: Setting {
            activities: &["com.samsung.android.lool/com.samsung.android.sm.battery.ui.BatteryActivity"],
            instructions: [
                "Under Background usage limits, keep Tapline out of the sleeping apps.",
                "在“后台使用限制”中，不要让 Tapline 进入休眠应用列表。",
            ],
        },
        pop_ups: None,
    },
];

pub(crate) fn find(name: &str) -> Option<&'static Maker> {
    MAKERS.iter().find(|maker| maker.names.iter().any(|known| known.eq_ignore_ascii_case(name)))
}
