//! Listening: voice activity detection, the wake phrase and speech to text. It knows nothing of
//! chats, tasks or phones; a device comes as an [`Audio`].

mod audio;
mod detector;
mod listen;
mod settings;
mod speech;
mod wake;

pub use audio::{Abilities, Audio, Microphone, MicrophoneEvent, MobileDataProxy, Source};
pub use detector::{Detector, RATE};
pub use listen::{Progress, Until, Utterance, nothing_heard};
pub use settings::{Engine, VoiceSettings};
pub use speech::{Speech, SpeechSettings};
pub use wake::after_wake_phrase;
