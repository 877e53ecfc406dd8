//! The grammar of schedules, in English and Chinese: reads "every weekday at 8:55" or "when the
//! battery is low", works out when that falls, and says it back. It has no clock and no state.

mod calendar;
mod edit;
mod phrases;
mod scan;
mod when;

pub use edit::Edit;
pub use phrases::{only_forwards, parse_when, reminder, split_order};
pub use when::{Days, Occurrence, Times, Timetable, When, date_words, moment_words};
