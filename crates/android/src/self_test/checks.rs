//! The checks of "Test this phone". Each is judged by what the next read shows, and timed to then.
//! They act on a screen of our own, and open only Settings, so nothing of the owner's changes.

use crate::{
    AndroidPhone, Op, Setup,
    phone::{Driver, OwnWindows, screenshots_need_shizuku},
};
use serde_json::json;
use std::time::Duration;
use tapline_base::{Host, Secret, Words, words};
use tapline_phone::{Ability, Action, Key, NodeRef, Phone, PhoneError};
use tapline_screen::{Node, Point, Tree};

const OPEN_TEST_SCREEN: Op = Op::new("open_test_screen", "main");
const READ_AGAIN: Duration = Duration::from_millis(50);
const SETTINGS_APPS: [&str; 2] = ["com.android.settings", "com.android.tv.settings"];
const SWITCH: &str = "test_switch";
const FIELD: &str = "test_field";
const LIST: &str = "test_list";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Check {
    Keystore,
    Read,
    Tap,
    Type,
    Scroll,
    Screenshot,
    OpenApp,
}

pub(super) enum NotPassed {
    Failed(Words),
    /// This phone lacks the means.
    Skipped(Words),
}

impl From<PhoneError> for NotPassed {
    fn from(error: PhoneError) -> Self {
        Self::Failed(error.words())
    }
}

impl Check {
    pub const ALL: [Self; 7] =
        [Self::Keystore, Self::Read, Self::Tap, Self::Type, Self::Scroll, Self::Screenshot, Self::OpenApp];

    pub fn name(self) -> Words {
        match self {
            Self::Keystore => words!("Protect keys", "保护密钥"),
            Self::Read => words!("Read the screen", "读取屏幕"),
            Self::Tap => words!("Tap", "点击"),
            Self::Type => words!("Type", "输入"),
            Self::Scroll => words!("Scroll", "滚动"),
            Self::Screenshot => words!("Take a screenshot", "截图"),
            Self::OpenApp => words!("Open an app", "打开应用"),
        }
    }

    pub fn needs_test_screen(self) -> bool {
        !matches!(self, Self::Keystore | Self::Read)
    }

    /// What to try when Android reported no error, and yet nothing happened.
    pub fn advice(self) -> Words {
        match self {
            Self::Read => words!(
                "The test screen could not be read. Keep Tapline in front, switch its accessibility service off and on again, and test again.",
                "无法读取测试页面。请保持 Tapline 在前台，把它的无障碍服务关闭后再打开，然后重新测试。"
            ),
            Self::Tap | Self::Scroll => words!(
                "The touch had no effect. Turn off TalkBack, magnification and any app that draws over the screen. If that does not help, drive the phone through Shizuku.",
                "触摸没有生效。请关闭 TalkBack、放大功能以及悬浮在屏幕上的应用。如果仍然无效，请改用 Shizuku 操作手机。"
            ),
            Self::Type => words!(
                "The text did not arrive. Turn off the phone's secure keyboard, if it has one, and test again.",
                "文字没有输入成功。如果手机有“安全键盘”，请关闭后重新测试。"
            ),
            Self::OpenApp => words!(
                "Settings did not open. If the phone asked whether Tapline may open it, always allow that. In Tapline's app info, allow it to open windows from the background.",
                "没能打开“设置”。如果手机询问是否允许 Tapline 打开它，请选择始终允许，并在 Tapline 的应用信息中允许“后台弹出界面”。"
            ),
            Self::Keystore | Self::Screenshot => words!(
                "Android did not answer in time. Restart the phone, and test again.",
                "Android 未能及时响应。请重启手机后重新测试。"
            ),
        }
    }
}

pub(super) struct Checker<'a> {
    pub phone: &'a AndroidPhone,
    pub host: &'a dyn Host,
    pub setup: &'a Setup,
}

impl Checker<'_> {
    /// It waits for the effect without a limit of its own.
    pub async fn run(&self, check: Check) -> Result<(), NotPassed> {
        match check {
            Check::Keystore => self.seal_a_secret().map_err(NotPassed::Failed),
            Check::Read => Ok(self.open_test_screen().await?),
            Check::Tap => Ok(self.tap().await?),
            Check::Type => Ok(self.type_text().await?),
            Check::Scroll => Ok(self.scroll().await?),
            Check::Screenshot => self.screenshot().await,
            Check::OpenApp => self.open_settings().await,
        }
    }

    pub async fn return_to_app(&self) -> Result<(), PhoneError> {
        self.phone.act(&Action::Launch { package: self.setup.package.clone() }).await
    }

    fn seal_a_secret(&self) -> Result<(), Words> {
        let sealed = self.host.seal(&Secret::from("probe"))?;
        self.host.unseal(&sealed).map(drop)
    }

    async fn open_test_screen(&self) -> Result<(), PhoneError> {
        self.phone.wake().await?;
        self.driver().bridge.ask::<()>(OPEN_TEST_SCREEN, json!({})).await?;
        // The same place twice, since a window slides in.
        let mut last_place = None;
        self.view_when(LIST, |list| last_place.replace(list.bounds) == Some(list.bounds)).await.map(drop)
    }

    async fn tap(&self) -> Result<(), PhoneError> {
        let (target, before) = self.view_when(SWITCH, |_| true).await?;
        let tap =
            if self.setup.touch { Action::Tap { at: target.at, count: 1 } } else { Action::Click(target) };
        self.phone.act(&tap).await?;
        self.view_when(SWITCH, |switch| switch.checked != before.checked).await.map(drop)
    }

    async fn type_text(&self) -> Result<(), PhoneError> {
        // The shell would paste anything but ASCII, and so replace the owner's clipboard.
        let text = if self.driver().reads_through_service() { "Tapline 测试 👍" } else { "Tapline test" };
        let (field, _) = self.view_when(FIELD, |_| true).await?;
        self.phone.act(&Action::SetText { field: Some(field), text: text.into() }).await?;
        self.view_when(FIELD, |field| field.text == text).await.map(drop)
    }

    async fn scroll(&self) -> Result<(), PhoneError> {
        let (node, before) = self.view_when(LIST, |_| true).await?;
        let reach = before.bounds.height() / 4;
        let from = Point { y: node.at.y + reach, ..node.at };
        let to = Point { y: node.at.y - reach, ..node.at };
        let swipe = Action::Swipe { from, to, ms: 300, hold_ms: 0, hover_ms: 0 };
        self.phone
            .act(&if self.setup.touch { swipe } else { Action::Scroll { node, forward: true } })
            .await?;
        let first_row = |list: &Node| list.children.first().map(|row| (row.text.clone(), row.bounds));
        self.view_when(LIST, |list| first_row(list) != first_row(&before)).await.map(drop)
    }

    async fn screenshot(&self) -> Result<(), NotPassed> {
        if !self.phone.device().await?.can(Ability::Screenshot) {
            return Err(NotPassed::Skipped(screenshots_need_shizuku()));
        }
        self.phone.screenshot().await?;
        Ok(())
    }

    /// From Home, as a task would: makers block only what is opened from the background.
    async fn open_settings(&self) -> Result<(), NotPassed> {
        let apps = self.phone.apps().await?;
        let Some(settings) = apps.into_iter().find(|app| SETTINGS_APPS.contains(&&*app.package)) else {
            return Err(NotPassed::Skipped(words!(
                "This phone lists no Settings app.",
                "手机上没有“设置”应用。"
            )));
        };
        let in_front = |tree: &Tree, package: &str| tree.foreground().map(|app| app.package == package);
        self.phone.act(&Action::Key(Key::Home)).await?;
        self.read_until(|tree| (!in_front(tree, &self.setup.package)?).then_some(())).await?;
        self.phone.act(&Action::Launch { package: settings.package.clone() }).await?;
        Ok(self.read_until(|tree| in_front(tree, &settings.package)?.then_some(())).await?)
    }

    /// A view of the test screen, once it is as wanted.
    async fn view_when(
        &self,
        name: &str,
        mut wanted: impl FnMut(&Node) -> bool,
    ) -> Result<(NodeRef, Node), PhoneError> {
        let id = format!("{}:id/{name}", self.setup.package);
        self.read_until(|tree| {
            let node = tree.nodes().find(|node| node.id == id).filter(|node| wanted(node))?;
            let at = node.bounds.centre();
            Some((NodeRef { generation: tree.generation, handle: node.handle, at }, node.clone()))
        })
        .await
    }

    /// The service reports no events from our own windows, so this reads again and again.
    async fn read_until<T>(&self, mut find: impl FnMut(&Tree) -> Option<T>) -> Result<T, PhoneError> {
        loop {
            if let Some(found) = find(&self.driver().tree(OwnWindows::Read).await?) {
                return Ok(found);
            }
            self.driver().bridge.clock().sleep(READ_AGAIN).await;
        }
    }

    fn driver(&self) -> &Driver {
        self.phone.driver()
    }
}
