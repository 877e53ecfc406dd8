//! Schedule phrases.

use crate::{taken, text};
use jiff::{Timestamp, tz::TimeZone};
use tapline_times::{When, parse_when, split_at_named_network, split_order};

pub fn phrase(input: &[u8]) -> bool {
    let zone = TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").expect("a zone with summer time");
    let (order, now) = (text(input), Timestamp::constant(1_800_000_000, 0).to_zoned_datetime(zone.clone()));
    taken(parse_when(&order, &now));
    assert!(split_at_named_network(&order).is_none_or(|(event, _)| parse_when(event, &now).is_err()));
    let Some((time, task)) = split_order(&order, &now) else { return false };
    let when = parse_when(time, &now).expect("what is split off reads as a time");
    assert!(!task.is_empty() && !when.words().zh.is_empty());
    assert_eq!(serde_json::from_value(serde_json::json!(when)).ok().as_ref(), Some(&when));
    if let When::Clock(timetable) = when {
        assert!(timetable.after(now.timestamp(), &zone).take(3).is_sorted_by_key(|(_, at)| at));
    }
    true
}
