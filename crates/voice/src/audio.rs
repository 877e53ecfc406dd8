//! What a device lends: its microphone, its recogniser and its voice.

use async_trait::async_trait;
use bytes::Bytes;
use tapline_base::{Lang, Secret, Words};
use tokio::sync::mpsc;
use url::Url;

#[async_trait]
pub trait Audio: Send + Sync {
    async fn abilities(&self) -> Abilities;

    /// Cuts off whatever is being said, which the microphone would hear.
    async fn open(&self, source: Source, lang: Lang) -> Result<Microphone, Words>;

    /// Dropping the future cuts it off.
    async fn say(&self, text: &str, lang: Lang);

    async fn is_locked(&self) -> bool;

    /// A way to `service` over mobile data, if the Wi-Fi has no internet.
    async fn mobile_data_proxy(&self, service: &Url) -> Option<MobileDataProxy>;
}

#[derive(Clone, Copy, Debug, Default, serde::Deserialize)]
pub struct Abilities {
    pub recogniser: bool,
    /// One that is sure to keep the sound on the device.
    pub on_device: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Samples,
    Recogniser,
}

#[derive(Debug)]
pub enum MicrophoneEvent {
    /// For the [`Detector`](crate::Detector).
    Samples(Bytes),
    /// These three come from a recogniser. Loudness is from 0 to 1.
    Loudness(f32),
    Partial(String),
    Recognised(String),
    Failed(Words),
}

/// Open until dropped.
pub struct Microphone {
    pub sounds: mpsc::Receiver<MicrophoneEvent>,
    /// Asks for the rest: a recogniser then gives its result, and samples end.
    pub finish: Box<dyn FnMut() + Send>,
}

/// A proxy that lasts until this is dropped.
pub struct MobileDataProxy {
    pub proxy: Secret,
    pub keep: Box<dyn Send + Sync>,
}
