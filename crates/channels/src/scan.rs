//! Setting a channel up by scanning a QR code, the same way for every vendor that offers it.

use crate::ChannelError;
use async_trait::async_trait;
use serde_json::Value;
use tapline_base::{Words, words};

/// One QR code, from [`ChannelSettings::scan`](crate::ChannelSettings::scan).
#[async_trait]
pub trait Scan: Send {
    /// What to draw as a QR code.
    fn url(&self) -> &str;

    /// Asks once, at the vendor's pace; call it in a loop. `digits` answers
    /// [`ScanStep::NeedsDigits`]. After an error, start again with a new code.
    async fn poll(&mut self, digits: Option<&str>) -> Result<ScanStep, Words>;
}

/// Not `Debug`: the settings hold a secret.
pub enum ScanStep {
    Waiting,
    /// The app shows digits that the person must type in here. A second time, they were wrong.
    NeedsDigits,
    /// Keys to save in the vendor's section; `owners` is the person who scanned, if the vendor says.
    Done(Value),
}

impl ScanStep {
    pub(crate) fn done(mut settings: Value, owner: String) -> Self {
        if !owner.is_empty() {
            settings["owners"] = vec![owner].into();
        }
        Self::Done(settings)
    }
}

pub fn expired() -> Words {
    words!("The QR code has expired or was declined. Get a new one.", "二维码已过期或被拒绝，请重新获取。")
}

impl From<ChannelError> for Words {
    fn from(error: ChannelError) -> Self {
        error.words().clone()
    }
}
