//! Times of day, lengths of time and counts as values in an order, however they are written.

use super::{calendar, scan::Scan};
use jiff::civil::Time;
use std::{collections::BTreeSet, ops::Range};
use tapline_base::text::is_han;

const UNITS: [(&str, u32); 3] = [
    ("seconds|second|secs|sec|s|秒钟|秒", 1),
    ("minutes|minute|mins|min|m|分钟|分", 60),
    ("hours|hour|hrs|hr|h|个小时|小时", 3600),
];
/// A number in words is taken for one only before these, since "one" and 一 mean so much else.
const COUNTED: &str = "seconds|second|minutes|minute|hours|hour|percent|秒|分钟|个小时|小时";

/// The whole text as a time of day. "7" and "7 o'clock" are none, since either may be in the evening.
pub fn time_of_day(text: &str) -> Option<Time> {
    let mut scan = Scan::new(text);
    plain_time(&mut scan).filter(|_| scan.rest().is_empty())
}

fn plain_time(scan: &mut Scan<'_>) -> Option<Time> {
    let start = scan.rest();
    let reading = scan.attempt(|scan| calendar::clock_time(scan, true, false))?;
    let read = &start[..start.len() - scan.rest().len()];
    // 3.50 is a price, and 早一点 is "a little earlier".
    let is_marked = reading.day_part.is_some() || read.contains([':', '：', '点']);
    let is_a_little = ["一点", "早一点", "晚一点"].contains(&read.trim_end());
    // 上午12点 is noon to most people, and midnight to a clock.
    let is_disputed = |time: &Time| read.starts_with("上午") && time.hour() == 0;
    reading.time(reading.day_part).filter(|time| is_marked && !is_a_little && !is_disputed(time))
}

/// As in 7:05 and 19:45.
pub fn time_figures(time: Time) -> String {
    format!("{}:{:02}", time.hour(), time.minute())
}

/// Each time of day in `text`, and each count in words before its unit, with its form in figures.
pub fn figures_in(text: &str) -> Vec<(Range<usize>, String)> {
    let lower = text.to_ascii_lowercase();
    let signs = [":", "：", "点", "时", "分", "秒", "am", "pm", ".m.", "noon", "night", "morning", "evening"];
    let mut signs = signs.into_iter().chain(["second", "minute", "hour", "percent"]);
    if !signs.any(|sign| lower.contains(sign)) {
        return Vec::new();
    }
    let mut found: Vec<(Range<usize>, String)> = Vec::new();
    for (start, letter) in text.char_indices() {
        let continues = |c: char| !is_han(c) && c.is_alphanumeric() && !is_han(letter);
        let is_taken = found.last().is_some_and(|(place, _)| start < place.end);
        // In 今晚 and 明早 the half of the day is also the day.
        let is_dated = text[..start].ends_with(['今', '明', '昨']) && ['早', '晚'].contains(&letter);
        // The whole was no clear time, so its rest is none either.
        let is_rest =
            text[..start].trim_end().ends_with(['午', '十']) || text[..start].trim_end().ends_with("晚上");
        if is_taken || is_dated || is_rest || !letter.is_alphanumeric() || text[..start].ends_with(continues)
        {
            continue;
        }
        let mut scan = Scan::new(&text[start..]);
        let time = scan.attempt(plain_time).map(time_figures);
        let Some(figures) = time.or_else(|| scan.attempt(count_in_words)) else { continue };
        let end = text[..text.len() - scan.rest().len()].trim_end().len();
        // 1:30:00 is a length.
        if !text[end..].starts_with(':') && !text[..start].ends_with(':') {
            found.push((start..end, figures));
        }
    }
    found
}

fn count_in_words(scan: &mut Scan<'_>) -> Option<String> {
    let is_in_words = !scan.rest().starts_with(char::is_numeric);
    let count = scan.number().filter(|_| is_in_words)?;
    scan.is_next(COUNTED).then(|| count.to_string())
}

/// The whole text as a length of time, such as "90 s", "1 hour 30 min" or "半小时".
pub fn seconds_of(text: &str) -> Option<u32> {
    let mut scan = Scan::new(text);
    let mut seconds = scan.attempt(length)?;
    scan.has("and");
    while let Some(more) = scan.attempt(length) {
        seconds = seconds.checked_add(more)?;
        scan.has("and");
    }
    scan.rest().is_empty().then_some(seconds)
}

fn length(scan: &mut Scan<'_>) -> Option<u32> {
    if scan.has("half an hour|半个小时|半小时") {
        return Some(1800);
    }
    let count = if scan.has("an|a") { 1 } else { scan.number()? };
    scan.has("-");
    Some(u32::try_from(count).ok()? * scan.pick(&UNITS)?)
}

/// The whole text as days of the week, from 0 for Monday: "mon, wed", "weekdays", "每天".
pub fn weekdays_of(text: &str) -> Option<BTreeSet<i8>> {
    let mut scan = Scan::new(text);
    let sets = [("every day|daily|每天", (0, 7)), ("weekdays|工作日", (0, 5)), ("weekends|周末", (5, 7))];
    if let Some((first, end)) = scan.pick(&sets) {
        return scan.is_done().then(|| (first..end).collect());
    }
    let text = format!("every {text}");
    let mut scan = Scan::new(&text);
    calendar::weekdays(&mut scan).filter(|_| scan.is_done())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_found_however_it_is_written() {
        for (text, written, figures) in [
            ("wake me at 7am", "7am", "7:00"),
            ("alarm 07:45 please", "07:45", "7:45"),
            ("at 7.45 PM sharp", "7.45 PM", "19:45"),
            ("seven in the morning", "seven in the morning", "7:00"),
            ("定晚上九点半的闹钟", "晚上九点半", "21:30"),
            ("闹钟７：０５", "７：０５", "7:05"),
            ("timer for twelve minutes", "twelve", "12"),
            ("倒计时十五分钟", "十五", "15"),
        ] {
            let [(place, found)] = &figures_in(text)[..] else { panic!("{text}") };
            assert_eq!((&text[place.clone()], &**found), (written, figures));
        }
        for text in [
            "pay 3.50 to Sam",
            "上午12点",
            "晚上十二点",
            "闹钟早一点",
            "亮一点",
            "ran 1:30:00",
            "25:99",
            "the one I am",
        ] {
            assert_eq!(figures_in(text), [], "{text}");
        }
    }

    #[test]
    fn lengths_and_weekdays_are_read_whole() {
        let lengths =
            ["90s", "1 hour and 30 min", "十分钟", "a 5-minute", "5", "5 min later"].map(seconds_of);
        assert_eq!(lengths, [Some(90), Some(5400), Some(600), None, None, None]);
        assert_eq!(weekdays_of("Mon, wed"), Some([0, 2].into()));
        assert_eq!(weekdays_of("工作日"), Some((0..5).collect()));
        assert_eq!(weekdays_of("tomorrow"), None);
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(21),
            ..Default::default()
        })]

        #[test]
        fn places_lie_in_order_within_the_text(text in "([0-9:. 点半分一十晚上７]|am|pm|one|minutes|\u{200b}){0,16}") {
            let mut from = 0;
            for (place, _) in figures_in(&text) {
                assert!(from <= place.start && text.get(place.clone()).is_some_and(|part| !part.is_empty()));
                from = place.end;
            }
        }
    }
}
