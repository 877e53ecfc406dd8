//! A Wi-Fi toy car: its driver, its two sticks and its spoken phrases. It knows nothing of tasks,
//! pages or microphones.

mod car;
mod direction;
mod driver;
mod pad;
mod phrase;
mod settings;
mod sound;
mod transport;

pub use car::{Car, LONGEST_MOVE, SPOKEN_MOVE, Status};
pub use direction::Direction;
pub use pad::Pad;
pub use phrase::{Match, Phrases};
pub use settings::CarSettings;
pub use transport::{HttpTransport, Transport};
