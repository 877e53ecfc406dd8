//! Setting a channel up by scanning a QR code, the same way for every vendor that offers it.

use crate::{ChannelError, wire::JsonExt};
use async_trait::async_trait;
use serde_json::{Map, Value};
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

pub enum ScanStep {
    Waiting,
    /// The app shows digits that the person must type in here. A second time, they were wrong.
    NeedsDigits,
    Done(Scanned),
}

/// Not `Debug`: the settings hold a secret.
pub struct Scanned {
    /// Keys to save in the vendor's section.
    pub settings: Map<String, Value>,
    /// Who scanned, if the vendor says.
    pub owner: Option<String>,
}

impl ScanStep {
    pub(crate) fn done(settings: &Value, owner: &Value) -> Self {
        let settings = settings.as_object().cloned().unwrap_or_default();
        Self::Done(Scanned { settings, owner: owner.non_empty() })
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
