//! A phone driven through its shell, by `uiautomator`, `input`, `screencap` and `am`.
//!
//! Whatever comes from outside is an argument of its own. The few scripts are constants that
//! take theirs as `$1`, `$2` and so on, so no text is ever read as a command.

mod adb;
mod direct;
mod files;
mod input;
mod read;

pub use adb::Adb;

use crate::{
    Action, Adjusted, Adjustment, App, AppArea, Device, FileEntry, Intent, NodeRef, Phone, PhoneError,
};
use async_trait::async_trait;
use bytes::Bytes;
use std::time::Duration;
use tapline_base::{Clock, Lang, Secret, text::cut, words};
use tapline_screen::{Picture, Tree};
use tokio::sync::{Mutex, OnceCell, watch};

/// `uiautomator` alone waits up to 10 s for a screen to come to rest.
const DEADLINE: Duration = Duration::from_secs(30);
const FILE_DEADLINE: Duration = Duration::from_secs(180);

/// A way to run programs on the phone as its shell user.
#[async_trait]
pub trait Shell: Send + Sync {
    /// Runs `arguments[0]` with exactly these arguments and `input` on its standard input. An
    /// error means that it could not be run. Dropping the call ends the program.
    async fn run(&self, arguments: &[&str], input: Bytes) -> Result<Output, PhoneError>;

    /// Whether [`type_text`](Shell::type_text) works.
    fn types_any_text(&self) -> bool {
        false
    }

    /// Types at the input focus what `input` cannot: other scripts, emoji, line breaks.
    async fn type_text(&self, text: &str) -> Result<(), PhoneError> {
        Err(input::untypable(text))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    pub status: i32,
    pub stdout: Bytes,
    pub stderr: String,
}

impl Output {
    fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }

    fn failure(&self, program: &str) -> PhoneError {
        if self.stderr.contains("INJECT_EVENTS") {
            return PhoneError::Unreachable(words!(
                "The phone does not let its shell tap or type. In Developer options, turn on “USB debugging (Security settings)”.",
                "手机不允许通过命令行点按或输入。请在开发者选项中打开“USB 调试（安全设置）”。"
            ));
        }
        let why = cut(self.stderr.trim(), 200);
        PhoneError::Failed(words!(
            "`{program}` failed on the phone: {why}",
            "手机上的 `{program}` 执行失败：{why}"
        ))
    }
}

pub struct ShellPhone {
    shell: Box<dyn Shell>,
    clock: Clock,
    device: OnceCell<Device>,
    /// The last read. Holding it also keeps two dumps apart, which would crash each other.
    latest: Mutex<Tree>,
}

impl ShellPhone {
    /// Nothing is run until the phone is first used.
    pub fn new(shell: impl Shell + 'static, clock: Clock) -> Self {
        Self { shell: Box::new(shell), clock, device: OnceCell::new(), latest: Mutex::default() }
    }

    /// As it was when first asked.
    async fn known_device(&self) -> Result<&Device, PhoneError> {
        self.device.get_or_try_init(|| self.describe()).await
    }

    async fn within<T>(
        &self,
        limit: Duration,
        work: impl Future<Output = Result<T, PhoneError>>,
    ) -> Result<T, PhoneError> {
        let seconds = limit.as_secs();
        self.clock.timeout(limit, work).await.unwrap_or_else(|_| {
            Err(PhoneError::Failed(words!(
                "The phone did not answer within {seconds} s.",
                "手机在 {seconds} 秒内没有响应。"
            )))
        })
    }

    async fn attempt(&self, arguments: &[&str]) -> Result<Output, PhoneError> {
        self.within(DEADLINE, self.shell.run(arguments, Bytes::new())).await
    }

    async fn run(&self, arguments: &[&str]) -> Result<Output, PhoneError> {
        let output = self.attempt(arguments).await?;
        if output.status == 0 { Ok(output) } else { Err(output.failure(arguments.first().unwrap_or(&""))) }
    }
}

#[async_trait]
impl Phone for ShellPhone {
    async fn device(&self) -> Result<Device, PhoneError> {
        match self.device.get() {
            // A folding phone changes its size.
            Some(known) => Ok(Device { size: self.display_size().await?, ..known.clone() }),
            None => self.known_device().await.cloned(),
        }
    }

    async fn tree(&self) -> Result<Tree, PhoneError> {
        let mut latest = self.latest.lock().await;
        *latest = Tree { generation: latest.generation + 1, ..self.dump().await? };
        Ok(latest.clone())
    }

    async fn screenshot(&self) -> Result<Picture, PhoneError> {
        let picture = read::picture(&self.run(&["screencap", "-p"]).await?.stdout)?;
        AppArea::of(&*self.latest.lock().await).refuse_if_black(picture)
    }

    async fn act(&self, action: &Action) -> Result<(), PhoneError> {
        self.run_action(action).await
    }

    async fn type_secret(&self, field: Option<&NodeRef>, secret: &Secret) -> Result<(), PhoneError> {
        self.set_secret(field, secret).await
    }

    async fn apps(&self) -> Result<Vec<App>, PhoneError> {
        let lang = Lang::of_locale(&self.known_device().await?.locale);
        Ok(App::from_packages(self.entry_points().await?.1.keys().map(String::as_str), lang))
    }

    async fn handler(&self, intent: &Intent) -> Result<Option<String>, PhoneError> {
        self.resolve_intent(intent).await
    }

    async fn adjust(&self, adjustment: Adjustment) -> Result<Adjusted, PhoneError> {
        self.run_adjustment(adjustment).await
    }

    fn changes(&self) -> Option<watch::Receiver<()>> {
        None
    }

    async fn is_locked(&self) -> Result<bool, PhoneError> {
        let trust = self.run(&["dumpsys", "trust"]).await?.text();
        Ok(trust.lines().any(|user| user.contains("(current)") && user.contains("deviceLocked=1")))
    }

    async fn show_pin_pad(&self) -> Result<(), PhoneError> {
        self.run(&["input", "keyevent", "KEYCODE_WAKEUP"]).await?;
        self.run(&["wm", "dismiss-keyguard"]).await.map(drop)
    }

    async fn press_pin_key(&self, key: NodeRef) -> Result<(), PhoneError> {
        self.run_action(&Action::Click(key)).await
    }

    async fn wake(&self) -> Result<(), PhoneError> {
        self.run(&["input", "keyevent", "KEYCODE_WAKEUP"]).await?;
        if self.is_locked().await? {
            return Err(PhoneError::Locked);
        }
        self.run(&["wm", "dismiss-keyguard"]).await.map(drop)
    }

    async fn list_files(&self, folder: &str) -> Result<Vec<FileEntry>, PhoneError> {
        self.list(folder).await
    }

    async fn read_file(&self, path: &str, limit: u64) -> Result<Bytes, PhoneError> {
        self.fetch(path, limit).await
    }

    async fn save_download(&self, name: &str, content: Bytes) -> Result<String, PhoneError> {
        self.save(name, content).await
    }
}
