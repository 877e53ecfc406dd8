//! What the shell can tell of the phone and its screen.

use super::ShellPhone;
use crate::{Ability, Device, PhoneError};
use std::collections::BTreeMap;
use tapline_base::words;
use tapline_screen::{Picture, Size, Tree, read_dump};

/// `uiautomator` writes only to files and exits with 0 when it fails, so each dump gets a new file.
const DUMP: &str = r#"f="${TMPDIR:-/data/local/tmp}/tapline-$$.xml"; trap 'rm -f "$f"' EXIT; trap exit HUP TERM
uiautomator dump "$f" >&2; cat "$f" 2>/dev/null"#;

impl ShellPhone {
    pub(super) async fn describe(&self) -> Result<Device, PhoneError> {
        let properties = self.run(&["getprop"]).await?.text();
        let property = |name: &str| {
            let start = format!("[{name}]: [");
            properties
                .lines()
                .find_map(|line| line.strip_prefix(&start)?.strip_suffix(']'))
                .filter(|text| !text.is_empty())
        };
        let size = self.display_size().await?;
        let features = self.run(&["pm", "list", "features"]).await?.text();
        let has = |feature| features.lines().any(|line| line.strip_prefix("feature:") == Some(feature));
        let abilities = [Ability::Screenshot, Ability::Files, Ability::Direct]
            .into_iter()
            .chain(has("android.hardware.touchscreen").then_some(Ability::Touch))
            .chain(has("android.software.leanback").then_some(Ability::Remote));
        let name: Vec<_> =
            ["ro.product.manufacturer", "ro.product.model"].into_iter().filter_map(property).collect();
        Ok(Device {
            name: name.join(" "),
            android: property("ro.build.version.release").unwrap_or_default().into(),
            size,
            locale: property("persist.sys.locale")
                .or(property("ro.product.locale"))
                .unwrap_or("en-US")
                .into(),
            abilities: abilities.collect(),
            hides_protected_buttons: false,
        })
    }

    pub(super) async fn display_size(&self) -> Result<Size, PhoneError> {
        // An override, which is what apps and `input` go by, follows the physical size.
        let sizes = self.run(&["wm", "size"]).await?;
        let size = sizes.text().lines().rev().find_map(|line| {
            let (width, height) = line.split_once("size: ")?.1.trim().split_once('x')?;
            Some(Size { width: width.parse().ok()?, height: height.parse().ok()? })
        });
        size.ok_or_else(|| sizes.failure("wm size"))
    }

    pub(super) async fn dump(&self) -> Result<Tree, PhoneError> {
        // A folding phone changes its size. Asking takes far less time than the dump beside it.
        let (size, output) = tokio::join!(self.display_size(), self.attempt(&["sh", "-c", DUMP]));
        let output = output?;
        let Size { width, height } = size?;
        if output.stderr.contains("idle state") {
            return Err(PhoneError::Failed(words!(
                "The screen never stops moving, and through the shell only a still one can be read. Pause the video or animation.",
                "屏幕一直在变化，而命令行只能读取静止的屏幕。请先暂停视频或动画。"
            )));
        }
        // Ordinary between two windows, and on one that Android hides.
        let tree = match output.status {
            _ if output.stderr.contains("null root node") => Tree::default(),
            0 => read_dump(&output.stdout).map_err(PhoneError::Failed)?,
            _ => return Err(output.failure("uiautomator")),
        };
        // A dump covers only the active window, which may be a small dialog.
        let head = String::from_utf8_lossy(&output.stdout[..output.stdout.len().min(200)]);
        let turned = head.contains(r#"rotation="1""#) || head.contains(r#"rotation="3""#);
        let size = if turned { Size { width: height, height: width } } else { Size { width, height } };
        Ok(Tree { size, ..tree })
    }

    /// The launcher's category, and by package the activity that it would start.
    pub(super) async fn entry_points(&self) -> Result<(&'static str, BTreeMap<String, String>), PhoneError> {
        let category = match self.known_device().await?.can(Ability::Remote) {
            true => "android.intent.category.LEANBACK_LAUNCHER",
            false => "android.intent.category.LAUNCHER",
        };
        let query = [
            "cmd",
            "package",
            "query-activities",
            "--brief",
            "-a",
            "android.intent.action.MAIN",
            "-c",
            category,
        ];
        let found = self.run(&query).await?.text();
        let components = found.lines().rev().map(str::trim).filter(|line| !line.contains(' '));
        Ok((
            category,
            components.filter_map(|line| Some((line.split_once('/')?.0.into(), line.into()))).collect(),
        ))
    }
}

pub(super) fn picture(output: &[u8]) -> Result<Picture, PhoneError> {
    Picture::of_screencap(output).ok_or_else(|| {
        PhoneError::Failed(words!(
            "The phone gave no screenshot. The app in front may forbid them.",
            "手机没有返回截图，当前应用可能禁止截屏。"
        ))
    })
}
