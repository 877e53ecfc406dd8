//! Days and times as people say them. What is not understood whole is not understood.

use super::{
    scan::Scan,
    when::{Days, MINUTES_A_DAY, Times, Timetable, WEEKDAYS},
};
use jiff::{
    ToSpan, ZonedDateTime,
    civil::{Date, Time},
};
use std::collections::BTreeSet;

const SHORTEST_INTERVAL: i32 = 5;
const MONTHS: [&str; 12] = [
    "january|jan",
    "february|feb",
    "march|mar",
    "april|apr",
    "may",
    "june|jun",
    "july|jul",
    "august|aug",
    "september|sept|sep",
    "october|oct",
    "november|nov",
    "december|dec",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum DayPart {
    Morning,
    Noon,
    Afternoon,
    Evening,
}

const DAY_PARTS: [(&str, DayPart); 4] = [
    ("a.m.|am|in the morning|morning|早上|早晨|上午|凌晨|早", DayPart::Morning),
    ("中午", DayPart::Noon),
    ("p.m.|pm|in the afternoon|afternoon|下午", DayPart::Afternoon),
    ("in the evening|evening|at night|night|晚上|傍晚|晚", DayPart::Evening),
];

/// Such as "every weekday at 8:55", "at 9 pm tomorrow", "in 20 minutes" or "每周一三早上八点半".
pub(super) fn timetable(scan: &mut Scan<'_>, now: &ZonedDateTime) -> Option<Timetable> {
    let mut timetable = days_and_times(scan, now)?;
    if !matches!(timetable.days, Days::Once(_)) {
        timetable.until = scan.attempt(|scan| last_day(scan, &timetable, now));
    }
    Some(timetable)
}

/// Such as "until March 1", or "for 10 days", which counts from the first run.
fn last_day(scan: &mut Scan<'_>, timetable: &Timetable, now: &ZonedDateTime) -> Option<Date> {
    scan.has(",");
    if scan.has("until|till|through|直到|截至|截止到|到") {
        let last = date(scan, now.date())?;
        scan.has("为止|止|结束");
        return Some(last);
    }
    scan.need("for|持续|连续")?;
    let (first, _) = timetable.after(now.timestamp(), now.time_zone()).next()?;
    first.date().checked_add((length_in_days(scan)? - 1).days()).ok()
}

fn length_in_days(scan: &mut Scan<'_>) -> Option<i16> {
    let count = if scan.has("a") { 1 } else { scan.number()? };
    let unit = scan.pick(&[("days|day|天", 1), ("weeks|week|个星期|星期|周", 7)])?;
    count.checked_mul(unit).filter(|days| (1..=366).contains(days))
}

/// Such as "every 3 days", "every other Friday" or "每两周的周五". It begins on the next such day.
fn every_few_days(scan: &mut Scan<'_>, today: Date) -> Option<Days> {
    let on_weekday = |scan: &mut Scan<'_>| {
        scan.has("on|的");
        let ahead = weekday_offset(scan, today)?;
        today.checked_add(ahead.rem_euclid(7).days()).ok()
    };
    // With a larger number, people disagree on whether 每隔 counts the days between.
    if scan.has("every other day|every second day|每隔一天|隔天") {
        return Some(Days::Every { days: 2, from: today });
    }
    if scan.has("every other week|every other|每隔一周|隔周") {
        return Some(Days::Every { days: 14, from: on_weekday(scan)? });
    }
    scan.need("every|每隔|每")?;
    let days = length_in_days(scan).filter(|days| *days > 1)?;
    let named = if days % 7 == 0 { scan.attempt(on_weekday) } else { None };
    Some(Days::Every { days, from: named.unwrap_or(today) })
}

/// Such as "at a random time between 8:40 and 8:55" or "8点到9点之间".
fn window(scan: &mut Scan<'_>, day_part: Option<DayPart>) -> Option<(Time, Time)> {
    scan.has("at a random time|at a random moment|at random|randomly|sometime|some time|在");
    let opened = scan.has("between");
    let first = clock_time(scan, true, opened)?;
    scan.need("and|-|到|至|和")?;
    let last = clock_time(scan, true, opened)?;
    let closed = scan.has("之间");
    let says_random = scan.has("at random|randomly|的随机时间|的随机时刻|随机时间|随机");
    let from = first.time(first.day_part.or(day_part).or(last.day_part))?;
    let to = last.time(last.day_part.or(first.day_part).or(day_part))?;
    ((opened || closed || says_random) && from < to).then_some((from, to))
}

/// A time with no day, such as "9:30" or "between 8 and 9", for a schedule that keeps its days.
pub(super) fn times_alone(text: &str, now: &ZonedDateTime) -> Option<Times> {
    let on_any_day = ["every day", "every day at"].into_iter().find_map(|days| {
        let text = format!("{days} {text}");
        let mut scan = Scan::new(&text);
        days_and_times(&mut scan, now).filter(|_| scan.is_done())
    });
    on_any_day.map(|timetable| timetable.times)
}

fn days_and_times(scan: &mut Scan<'_>, now: &ZonedDateTime) -> Option<Timetable> {
    if let Some(minutes) = scan.attempt(delay) {
        let then = now.checked_add(minutes.minutes()).ok()?;
        let time = then.time().with().subsec_nanosecond(0).build().ok()?;
        return Some(Timetable::new(Days::Once(then.date()), Times::At([time].into())));
    }
    let today = now.date();
    let first = scan.attempt(|scan| days(scan, today));
    if first.is_some() {
        scan.has(",");
    }
    let days_after = |scan: &mut Scan<'_>| first.clone().or_else(|| scan.attempt(|scan| days(scan, today)));
    if let Some(step) = scan.attempt(interval) {
        let days = days_after(scan).map_or(Days::Weekly((0..7).collect()), |(days, _)| days);
        return Some(Timetable::new(days, Times::EveryMinutes(step)));
    }
    let part_named_with_days = first.as_ref().and_then(|(_, day_part)| *day_part);
    if let Some((mut from, to)) = scan.attempt(|scan| window(scan, part_named_with_days)) {
        let (days, _) = days_after(scan)?;
        if days == Days::Once(today) && now.time() < to {
            from = from.max(now.time().saturating_add(1.second()));
        }
        let seed = now.timestamp().as_second();
        return Some(Timetable::new(days, Times::Random { from, to, seed }));
    }
    let readings = clock_times(scan, first.is_some())?;
    // 每天早晚8点 names two times with one hour.
    let is_morning = |part| part == DayPart::Morning;
    if part_named_with_days
        .zip(readings.first()?.day_part)
        .is_some_and(|(a, b)| is_morning(a) != is_morning(b))
    {
        return None;
    }
    let (days, mut day_part) =
        days_after(scan).map_or((None, None), |(days, day_part)| (Some(days), day_part));
    let mut times = BTreeSet::new();
    for (index, reading) in readings.iter().enumerate() {
        // "8 and 9 pm" and "晚上8点和9点" share their part of the day; "9:00 and 6 pm" do not.
        if day_part.is_none()
            && reading.day_part.is_none()
            && readings[index..].iter().any(|later| later.day_part.is_some())
        {
            return None;
        }
        day_part = reading.day_part.or(day_part);
        times.insert(reading.time(day_part)?);
    }
    let or_afternoon = |reading: Reading| {
        let either = day_part.is_none() && !reading.padded && (1..12).contains(&reading.hour);
        reading.time(Some(DayPart::Afternoon)).filter(|_| either)
    };
    // Once the morning's has passed, "today at 4" can only be the afternoon's.
    if days == Some(Days::Once(today)) && times.iter().all(|time| *time <= now.time()) {
        let later: Option<BTreeSet<Time>> = readings.iter().copied().map(or_afternoon).collect();
        times = later.unwrap_or(times);
    }
    let Some(days) = days else {
        // With no day it is the next such time: at noon, "at 3" is this afternoon.
        let [reading] = readings[..] else { return None };
        times.extend(or_afternoon(reading));
        let later_today = times.iter().find(|time| **time > now.time()).map(|time| (today, *time));
        let (date, time) = later_today.or(today.tomorrow().ok().zip(times.first().copied()))?;
        return Some(Timetable::new(Days::Once(date), Times::At([time].into())));
    };
    Some(Timetable::new(days, Times::At(times)))
}

fn delay(scan: &mut Scan<'_>) -> Option<i32> {
    let opened = scan.has("in|过");
    let mut minutes = length(scan)?;
    let more = scan.attempt(|scan| {
        scan.has("and");
        length(scan)
    });
    minutes += more.unwrap_or(0);
    (scan.has("from now|之后|以后|后") || opened).then_some(minutes)
}

fn interval(scan: &mut Scan<'_>) -> Option<i32> {
    if scan.has("hourly|every hour|每个小时|每小时") {
        return Some(60);
    }
    scan.need("every|每隔|每")?;
    length(scan).filter(|step| *step >= SHORTEST_INTERVAL && MINUTES_A_DAY % step == 0)
}

/// In minutes.
fn length(scan: &mut Scan<'_>) -> Option<i32> {
    if scan.has("half an hour|half hour|半个小时|半小时") {
        return Some(30);
    }
    let count = if scan.has("an|a") { 1 } else { scan.number()? };
    let unit = scan.pick(&[("minutes|minute|mins|min|分钟", 1), ("hours|hour|hrs|hr|个小时|小时", 60)])?;
    Some(i32::from(count) * unit)
}

fn days(scan: &mut Scan<'_>, today: Date) -> Option<(Days, Option<DayPart>)> {
    let weekly = |days: std::ops::Range<i8>| Days::Weekly(days.collect());
    let days = if let Some(day_part) = scan.pick(&[("tonight|今晚", DayPart::Evening), ("今早", DayPart::Morning)]) {
        return Some((Days::Once(today), Some(day_part)));
    } else if let Some(day_part) = scan.attempt(|scan| scan.need("this").and_then(|()| scan.pick(&DAY_PARTS))) {
        return Some((Days::Once(today), Some(day_part)));
    } else if let Some(day_part) = scan.pick(&[("明晚", DayPart::Evening), ("明早", DayPart::Morning)]) {
        return Some((Days::Once(today.tomorrow().ok()?), Some(day_part)));
    } else if let Some(day_part) = scan.attempt(|scan| scan.need("every|each|每").and_then(|()| scan.pick(&DAY_PARTS))) {
        return Some((weekly(0..7), Some(day_part)));
    } else if scan.has("every day|everyday|each day|daily|每天|每日|天天") {
        weekly(0..7)
    } else if scan.has("every weekday|each weekday|every workday|every working day|on weekdays|weekdays|每个工作日|每工作日|工作日") {
        weekly(0..5)
    } else if scan.has("every weekend|on weekends|at weekends|weekends|每个周末|每周末") {
        weekly(5..7)
    } else if let Some(days) = scan.attempt(|scan| every_few_days(scan, today)) {
        days
    } else if let Some(days) = scan.attempt(weekdays) {
        Days::Weekly(days)
    } else if let Some(day) = scan.attempt(monthly) {
        Days::Monthly(day)
    } else {
        Days::Once(date(scan, today)?)
    };
    Some((days, scan.pick(&DAY_PARTS)))
}

/// Monday is 0. `true` if it is said in the plural.
fn weekday(scan: &mut Scan<'_>, may_be_bare_numeral: bool) -> Option<(i8, bool)> {
    scan.attempt(|scan| {
        let chinese = scan.has("周|星期|礼拜") || may_be_bare_numeral;
        (0..).zip(WEEKDAYS).find_map(|(day, (name, numeral))| {
            let short = ["mon", "tues|tue", "wed", "thurs|thur|thu", "fri", "sat", "sun"][day as usize];
            if chinese {
                (scan.has(numeral) || (day == 6 && scan.has("天"))).then_some((day, false))
            } else if scan.has(&format!("{name}s")) {
                Some((day, true))
            } else {
                (scan.has(name) || scan.has(short)).then_some((day, false))
            }
        })
    })
}

pub(super) fn weekdays(scan: &mut Scan<'_>) -> Option<BTreeSet<i8>> {
    let every = scan.has("every week on|weekly on|every|each|每个|每逢|每");
    scan.has("on|from");
    let chinese = !scan.rest().starts_with(|c: char| c.is_ascii());
    let (mut last, plural) = weekday(scan, false)?;
    let (mut days, mut range) = (BTreeSet::from([last]), false);
    while let Some((through, day)) = scan.attempt(|scan| {
        let through = scan.has("to|through|-|到|至");
        while !through && scan.has(",|and|&|、|和") {}
        let (day, _) = weekday(scan, chinese)?;
        // In 每周一八点 and 每周一三点, the second numeral is an hour.
        (!scan.is_next("点|时|十")).then_some((through, day))
    }) {
        let from = if through { last } else { day };
        days.extend((0..=(day - from).rem_euclid(7)).map(|step| (from + step) % 7));
        (last, range) = (day, range || through);
    }
    (every || plural || range).then_some(days)
}

fn monthly(scan: &mut Scan<'_>) -> Option<i8> {
    let opened = scan.has("every month|each month|monthly|每个月|每月");
    scan.has("on|的");
    let day = day_of_month(scan)?;
    (opened || scan.has("of every month|of each month")).then_some(day)
}

fn day_of_month(scan: &mut Scan<'_>) -> Option<i8> {
    scan.has("the|day");
    let day = scan.number()?;
    scan.has("st|nd|rd|th|号|日");
    i8::try_from(day).ok().filter(|day| (1..=31).contains(day))
}

/// A single date. With no year or week it is the next such day. `1/2` is not read: it could be either.
pub(super) fn date(scan: &mut Scan<'_>, today: Date) -> Option<Date> {
    scan.has("on|在");
    let near = [("today|今天", 0), ("tomorrow|明天", 1), ("the day after tomorrow|后天", 2), ("大后天", 3)];
    if let Some(days) = scan.pick(&near) {
        return today.checked_add(days.days()).ok();
    }
    if let Some(days) = scan.attempt(|scan| days_to_weekday(scan, today)) {
        return today.checked_add(days.days()).ok();
    }
    let (year, month, day) = month_and_day(scan)?;
    let year = year.unwrap_or(today.year() + i16::from((month, day) < (today.month(), today.day())));
    Date::new(year, month, day).ok()
}

/// The same looking back: with no year or week it is the latest such day.
pub(super) fn past_date(scan: &mut Scan<'_>, today: Date) -> Option<Date> {
    scan.has("on|在");
    let near = [("today|今天", 0), ("yesterday|昨天", 1), ("the day before yesterday|前天", 2)];
    let days_since_weekday = |scan: &mut Scan<'_>| {
        scan.has("this|这个|这|本");
        Some((-weekday_offset(scan, today)?).rem_euclid(7))
    };
    if let Some(days) = scan.pick(&near).or_else(|| scan.attempt(days_since_weekday)) {
        return today.checked_sub(days.days()).ok();
    }
    let (year, month, day) = month_and_day(scan)?;
    let year = year.unwrap_or(today.year() - i16::from((month, day) > (today.month(), today.day())));
    Date::new(year, month, day).ok()
}

/// A year if one is given, a month and a day.
fn month_and_day(scan: &mut Scan<'_>) -> Option<(Option<i16>, i8, i8)> {
    let year = |scan: &mut Scan<'_>| scan.attempt(|scan| scan.exact_digits(4));
    let in_figures = scan.attempt(|scan| {
        let year = year(scan);
        if year.is_some() {
            scan.need("-|/|年")?;
        }
        let month = scan.number()?;
        scan.need(if year.is_some() { "-|/|月" } else { "月" })?;
        Some((year, i8::try_from(month).ok()?, day_of_month(scan)?))
    });
    if in_figures.is_some() {
        return in_figures;
    }
    let (month, day) = match scan.position(&MONTHS) {
        Some(month) => (month, day_of_month(scan)?),
        None => {
            let day = day_of_month(scan)?;
            scan.has("of");
            (scan.position(&MONTHS)?, day)
        }
    };
    let year = scan.attempt(|scan| {
        scan.has(",");
        year(scan)
    });
    Some((year, month + 1, day))
}

/// Days from `today` to the named day of the same week, which may have passed.
fn weekday_offset(scan: &mut Scan<'_>, today: Date) -> Option<i8> {
    Some(weekday(scan, false)?.0 - today.weekday().to_monday_zero_offset())
}

fn days_to_weekday(scan: &mut Scan<'_>, today: Date) -> Option<i8> {
    let weeks = scan.pick(&[("下个|下", 1), ("这个|这|本", 0)]);
    let next = scan.has("next");
    scan.has("this");
    let ahead = weekday_offset(scan, today)?;
    Some(match weeks {
        Some(weeks) => ahead + 7 * weeks,
        None if next && ahead == 0 => 7,
        None => ahead.rem_euclid(7),
    })
}

/// A time of day as it was written.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    hour: i16,
    minute: i16,
    pub day_part: Option<DayPart>,
    /// As in 08:00, which is on the 24-hour clock.
    padded: bool,
}

impl Reading {
    pub fn time(self, day_part: Option<DayPart>) -> Option<Time> {
        let hour = match (day_part, self.hour) {
            // Which day is "twelve at night" or "one at night" on?
            (Some(DayPart::Evening), 0..=4 | 12) | (Some(DayPart::Morning), 13..) => return None,
            (Some(DayPart::Morning), 12) => 0,
            (Some(DayPart::Afternoon | DayPart::Evening), hour @ 1..12)
            | (Some(DayPart::Noon), hour @ 1..=2) => hour + 12,
            (_, hour) => hour,
        };
        Time::new(hour.try_into().ok()?, self.minute.try_into().ok()?, 0, 0).ok()
    }
}

fn clock_times(scan: &mut Scan<'_>, after_days: bool) -> Option<Vec<Reading>> {
    let announced = scan.has("at|@|在");
    let mut readings = vec![clock_time(scan, announced || after_days, announced)?];
    while let Some(next) = scan.attempt(|scan| {
        let and = scan.has(", and|and|和|、");
        (and || scan.has(",")).then_some(())?;
        scan.has("at");
        clock_time(scan, true, and)
    }) {
        readings.push(next);
    }
    Some(readings)
}

/// `expected`: the words before call for a time. `bare`: even a number alone is one.
pub(super) fn clock_time(scan: &mut Scan<'_>, expected: bool, bare: bool) -> Option<Reading> {
    if let Some((hour, day_part)) =
        scan.pick(&[("noon|midday", (12, DayPart::Noon)), ("midnight", (0, DayPart::Morning))])
    {
        return expected.then_some(Reading { hour, minute: 0, day_part: Some(day_part), padded: true });
    }
    let before = scan.pick(&DAY_PARTS);
    let padded = scan.rest().starts_with(['0', '０']);
    let hour = scan.number()?;
    let after_colon = |scan: &mut Scan<'_>| {
        scan.need(":|.")?;
        scan.exact_digits(2)
    };
    let in_figures = scan.attempt(after_colon);
    let in_chinese = in_figures.is_none() && scan.has("点钟|点|时");
    let minute = if in_chinese {
        let counted = |scan: &mut Scan<'_>| scan.number().filter(|minute| scan.has("分") || *minute >= 10);
        scan.pick(&[("半", 30), ("一刻", 15), ("三刻", 45), ("整", 0)]).or_else(|| scan.attempt(counted))
    } else {
        in_figures
    };
    let marked = scan.has("o'clock");
    let day_part = before.or_else(|| (!in_chinese).then(|| scan.pick(&DAY_PARTS)).flatten());
    let is_time = bare || marked || in_chinese || day_part.is_some() || (expected && in_figures.is_some());
    is_time.then_some(Reading { hour, minute: minute.unwrap_or(0), day_part, padded })
}
