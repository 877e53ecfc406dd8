//! Reads the text in a screenshot, with PaddleOCR's models on `rten`, and fetches those models.
//! It knows no phone.

mod badge;
mod changes;
mod detect;
mod download;
mod engine;
mod grey;
mod ink;
mod line;
mod network;
mod paragraphs;
mod reader;
mod recognise;
mod settings;
mod weights;

pub use download::{Download, Progress};
pub use engine::Engine;
pub use reader::{Reader, State};
pub use settings::ReaderSettings;
pub use weights::{WEIGHTS, Weights};
