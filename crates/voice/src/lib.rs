//! Speech to text. It knows nothing of chats, tasks or phones.

mod speech;

pub use speech::{Speech, SpeechSettings};
