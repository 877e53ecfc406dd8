//! Schedule phrases. The gateway keeps their reader private, and it needs nothing else of the
//! gateway, so its files are compiled here too.
#![expect(dead_code)]

#[path = "../../crates/gateway/src/schedules/phrases.rs"]
mod phrases;
#[path = "../../crates/gateway/src/schedules/scan.rs"]
mod scan;
#[path = "../../crates/gateway/src/schedules/times.rs"]
mod times;
#[path = "../../crates/gateway/src/schedules/when.rs"]
mod when;

use crate::{taken, text};
use jiff::{Timestamp, tz::TimeZone};
use when::When;

pub fn phrase(input: &[u8]) -> bool {
    let zone = TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").expect("a zone with summer time");
    let (order, now) = (text(input), Timestamp::constant(1_800_000_000, 0).to_zoned_datetime(zone.clone()));
    taken(phrases::when(&order, &now));
    let Some((time, task)) = phrases::split(&order, &now) else { return false };
    let when = phrases::when(time, &now).expect("what is split off reads as a time");
    assert!(!task.is_empty() && !when.words().zh.is_empty());
    assert_eq!(serde_json::from_value(serde_json::json!(when)).ok().as_ref(), Some(&when));
    if let When::Clock(timetable) = when {
        assert!(timetable.after(now.timestamp(), &zone).take(3).is_sorted_by_key(|(_, at)| at));
    }
    true
}
