//! The grammar of schedules, in English and Chinese: reads "every weekday at 8:55" or "when the
//! battery is low", works out when that falls, and says it back. It also reads the requests
//! that are about facts, past days and watches, and the times in any order. It has no clock and no state.

mod calendar;
mod edit;
mod leftover;
mod phrases;
mod requests;
mod scan;
mod values;
mod when;

pub use edit::{Change, Edit};
pub use phrases::{only_forwards, parse_when, reminder, retime, split_at_named_network, split_order};
pub use requests::{
    Tells, condition_of, day_to_report, fact_to_remember, involves_time, parse_past_day, watch_in,
};
pub use values::{figures_in, seconds_of, time_figures, time_of_day, weekdays_of};
pub use when::{Days, Occurrence, Times, Timetable, When, date_words, moment_words};
