//! The [`Phone`] trait, waiting for a screen to settle, and the back end that drives a phone
//! through its shell. It carries out actions and never decides whether they are wise.

mod action;
mod adjustment;
mod android_settings;
mod black_picture;
mod device;
mod error;
mod intent;
mod labels;
mod pixels;
mod senses;
mod settle;
mod shell;
pub mod storage;
mod visit;

pub use action::{Action, Key, NodeRef};
pub use adjustment::{Adjusted, Adjustment, MediaKey, brightness_level, volume_level};
pub use android_settings::{AndroidSettings, Control};
pub use black_picture::AppArea;
pub use device::{Ability, App, Device, FileEntry};
pub use error::PhoneError;
pub use intent::{Extra, Intent};
pub use pixels::PixelWatch;
pub use senses::{Battery, Message, Network, Notification, Playing, Senses, Signal};
pub use settle::{REACTION, Settler};
pub use shell::{Adb, Output, Shell, ShellPhone};
pub use visit::{Visit, VisitHandle};

use async_trait::async_trait;
use bytes::Bytes;
use tapline_base::Secret;
use tapline_screen::{Picture, Tree};
use tokio::sync::{broadcast, watch};

/// Every call ends within a deadline of the back end's own, and may be dropped at any moment.
#[async_trait]
pub trait Phone: Send + Sync {
    async fn device(&self) -> Result<Device, PhoneError>;

    /// One read, without waiting for anything.
    async fn tree(&self) -> Result<Tree, PhoneError>;

    async fn screenshot(&self) -> Result<Picture, PhoneError>;

    /// For the live picture. Tapline's floating button stays in view, where hiding it for each
    /// picture would make it flicker and keep Stop out of reach.
    async fn live_screenshot(&self) -> Result<Picture, PhoneError> {
        self.screenshot().await
    }

    /// `Ok` means handed over. Only the next screen tells whether it worked.
    async fn act(&self, action: &Action) -> Result<(), PhoneError>;

    /// As [`Action::SetText`], but a password field takes it too. The secret reaches no clipboard,
    /// record or error.
    async fn type_secret(&self, _field: Option<&NodeRef>, _secret: &Secret) -> Result<(), PhoneError> {
        Err(PhoneError::secret_refused())
    }

    /// The apps that can be launched.
    async fn apps(&self) -> Result<Vec<App>, PhoneError>;

    /// The package that would take an intent; `None` if the user would choose among several. It
    /// fails if there is none.
    async fn handler(&self, _intent: &Intent) -> Result<Option<String>, PhoneError> {
        Err(PhoneError::no_handler())
    }

    /// It works on a locked phone too. An error means that it did not happen.
    async fn adjust(&self, _adjustment: Adjustment) -> Result<Adjusted, PhoneError> {
        Err(PhoneError::only_in_the_app())
    }

    /// A value that changes whenever the app is updated. `None` if that cannot be told.
    async fn app_version(&self, _package: &str) -> Option<String> {
        None
    }

    /// Ticks whenever the screen reports a change; `None` on a back end that has no events.
    fn changes(&self) -> Option<watch::Receiver<()>>;

    /// False if an action's result is there as soon as it returns, as in a recording.
    fn animates(&self) -> bool {
        true
    }

    /// Waits until the phone's people can spare it, which may take minutes or be refused. A
    /// PIN is left for the caller to get past.
    async fn admit(&self, _visit: &Visit) -> Result<VisitHandle, PhoneError> {
        Ok(Box::new(()))
    }

    /// Whether it takes a PIN, pattern or password to get to the screen now.
    async fn is_locked(&self) -> Result<bool, PhoneError> {
        Ok(false)
    }

    /// How long a task waits for someone to unlock it.
    fn wait_minutes(&self) -> u8 {
        AndroidSettings::default().wait_minutes
    }

    /// Turns the screen on, and asks the lock screen for its pad.
    async fn show_pin_pad(&self) -> Result<(), PhoneError> {
        Err(PhoneError::Locked)
    }

    /// Clicks a node of the lock screen, where [`act`](Phone::act) may do nothing.
    async fn press_pin_key(&self, _key: NodeRef) -> Result<(), PhoneError> {
        Err(PhoneError::Locked)
    }

    /// Turns the screen on and clears a swipe lock. Behind a PIN: [`PhoneError::Locked`].
    async fn wake(&self) -> Result<(), PhoneError>;

    /// The return to Home before a task.
    async fn start_from_home(&self) -> Result<(), PhoneError> {
        self.act(&Action::Key(Key::Home)).await
    }

    /// File paths are relative to shared storage, such as `Download/a.pdf`.
    async fn list_files(&self, folder: &str) -> Result<Vec<FileEntry>, PhoneError>;

    /// Fails, without reading it all, if the file has more than `limit` bytes.
    async fn read_file(&self, path: &str, limit: u64) -> Result<Bytes, PhoneError>;

    /// Saves under `Download` without replacing another file, and returns the path.
    async fn save_download(&self, name: &str, content: Bytes) -> Result<String, PhoneError>;

    /// Those in the shade now, the newest first.
    async fn notifications(&self) -> Result<Vec<Notification>, PhoneError> {
        Err(PhoneError::only_in_the_app())
    }

    /// Answers a notification inline. `Ok` means handed to its app, not delivered.
    async fn reply(&self, _key: &str, _text: &str) -> Result<(), PhoneError> {
        Err(PhoneError::only_in_the_app())
    }

    /// `Ok` once the network has taken every part of it.
    async fn send_sms(&self, _number: &str, _text: &str) -> Result<(), PhoneError> {
        Err(PhoneError::only_in_the_app())
    }

    /// Sensors take a moment to read, so they are read only if wanted.
    async fn senses(&self, _with_sensors: bool) -> Result<Senses, PhoneError> {
        Err(PhoneError::only_in_the_app())
    }

    /// `None` on a back end that reports nothing unasked.
    fn signals(&self) -> Option<broadcast::Receiver<Signal>> {
        None
    }
}
