//! What sets a schedule off, the moments that this comes to, and how it is said.

use jiff::{
    Timestamp, ToSpan,
    civil::{Date, DateTime, Time},
    tz::TimeZone,
};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use tapline_base::{Words, words};

/// In English and Chinese, from Monday.
pub const WEEKDAYS: [(&str, &str); 7] = [
    ("Monday", "一"),
    ("Tuesday", "二"),
    ("Wednesday", "三"),
    ("Thursday", "四"),
    ("Friday", "五"),
    ("Saturday", "六"),
    ("Sunday", "日"),
];
/// How far runs are looked for, either way.
const HORIZON_DAYS: usize = 4000;
pub const MINUTES_A_DAY: i32 = 24 * 60;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum When {
    Clock(Timetable),
    /// An empty field matches anything.
    Notification {
        /// An app's label if `package` is set, and otherwise a sender's name.
        from: String,
        package: String,
        containing: String,
    },
    Battery {
        below: u8,
    },
    Charging,
    /// Any network: Android gives its name only to apps that may track the phone's location.
    Wifi,
}

/// By the phone's wall clock, in whatever zone it is in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timetable {
    pub days: Days,
    pub times: Times,
    pub extra: BTreeSet<Date>,
    pub skipped: BTreeSet<Date>,
    /// The last day on which it runs as usual.
    pub until: Option<Date>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Days {
    Once(Date),
    /// Monday is 0.
    Weekly(BTreeSet<i8>),
    /// In a shorter month, its last day.
    Monthly(i8),
    Every {
        days: i16,
        from: Date,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Times {
    At(BTreeSet<Time>),
    /// Counted from midnight.
    EveryMinutes(i32),
    /// One moment a day, which follows from the seed and the date, so that a restart keeps it.
    Random {
        from: Time,
        to: Time,
        seed: i64,
    },
}

/// One run: the local time that names it, and when that is.
pub type Occurrence = (DateTime, Timestamp);

impl Timetable {
    pub fn new(days: Days, times: Times) -> Self {
        Self { days, times, extra: BTreeSet::new(), skipped: BTreeSet::new(), until: None }
    }

    pub fn forget_dates_before(&mut self, today: Date) {
        self.extra.retain(|date| *date >= today);
        self.skipped.retain(|date| *date >= today);
    }

    pub fn falls_on(&self, date: Date) -> bool {
        let usually = match &self.days {
            Days::Once(day) => date == *day,
            Days::Weekly(days) => days.contains(&date.weekday().to_monday_zero_offset()),
            Days::Monthly(day) => date.day() == date.days_in_month().min(*day),
            Days::Every { days, from } => {
                let passed = from.duration_until(date).as_hours() / 24;
                passed >= 0 && passed.checked_rem(i64::from(*days)) == Some(0)
            }
        };
        let has_ended = self.until.is_some_and(|last| date > last);
        (usually && !has_ended || self.extra.contains(&date)) && !self.skipped.contains(&date)
    }

    /// In order. A time that the clocks jump over comes as much later as they jump, and one that
    /// they repeat comes the first time only.
    pub fn moments_on(&self, date: Date, zone: &TimeZone) -> BTreeSet<Occurrence> {
        let times: Vec<Time> = match &self.times {
            _ if !self.falls_on(date) => Vec::new(),
            Times::At(times) => times.iter().copied().collect(),
            Times::Random { from, to, seed } => vec![random_time(*from, *to, *seed, date)],
            Times::EveryMinutes(step) => (0..MINUTES_A_DAY)
                .filter(|minute| minute.checked_rem(*step) == Some(0))
                .map(|minute| Time::midnight().wrapping_add(minute.minutes()))
                .collect(),
        };
        let zoned = times.into_iter().flat_map(|time| date.to_datetime(time).to_zoned_datetime(zone.clone()));
        zoned.map(|zoned| (zoned.datetime(), zoned.timestamp())).collect()
    }

    pub fn after<'a>(&'a self, now: Timestamp, zone: &'a TimeZone) -> impl Iterator<Item = Occurrence> + 'a {
        let dates = self.dates(zone.to_datetime(now).date(), 1);
        dates.flat_map(|date| self.moments_on(date, zone)).filter(move |(_, at)| *at > now)
    }

    /// Those on which it may fall, from `today` onward or, with a `step` of -1, backward.
    fn dates(&self, today: Date, step: i8) -> Box<dyn Iterator<Item = Date>> {
        match self.days {
            Days::Once(date) => {
                let all = (&self.extra | &BTreeSet::from([date])).into_iter();
                if step > 0 { Box::new(all) } else { Box::new(all.rev()) }
            }
            _ => Box::new(today.series(step.days()).take(HORIZON_DAYS)),
        }
    }

    /// The latest first.
    pub fn between<'a>(
        &'a self,
        since: Timestamp,
        now: Timestamp,
        zone: &'a TimeZone,
    ) -> impl Iterator<Item = Occurrence> + 'a {
        let first = zone.to_datetime(since).date();
        let dates = self.dates(zone.to_datetime(now).date(), -1);
        let moments = dates.take_while(move |date| *date >= first);
        let moments = moments.flat_map(|date| self.moments_on(date, zone).into_iter().rev());
        moments.filter(move |(_, at)| since < *at && *at <= now)
    }

    fn words(&self) -> Words {
        let days = match &self.days {
            Days::Once(date) => {
                let date = date_words(*date);
                words!("on {date}", "{date}"; date)
            }
            Days::Monthly(day) => words!("on day {day} of every month", "每月 {day} 日"),
            Days::Every { days, from } => every_words(*days, *from),
            Days::Weekly(days) if days.len() == 7 => words!("every day", "每天"),
            Days::Weekly(days) if days.iter().copied().eq(0..5) => words!("Monday to Friday", "每周一至周五"),
            Days::Weekly(days) => {
                let days = listed(days.iter().map(|day| weekday_words(*day)));
                words!("every {days}", "每{days}"; days)
            }
        };
        let times = match &self.times {
            Times::At(times) => {
                let times = listed(times.iter().map(|time| Words::same(time.strftime("%R").to_string())));
                words!("at {times}", "{times}"; times)
            }
            Times::Random { from, to, .. } => {
                let from = from.strftime("%R");
                let to = to.strftime("%R");
                words!("at a random time between {from} and {to}", "{from} 至 {to} 之间的随机时刻")
            }
            Times::EveryMinutes(60) => words!("on the hour", "每个整点"),
            Times::EveryMinutes(step) if step % 60 == 0 => {
                let hours = step / 60;
                words!("every {hours} hours from midnight", "从零点起每 {hours} 小时")
            }
            Times::EveryMinutes(step) => words!("every {step} minutes", "每 {step} 分钟"),
        };
        let mut said = words!("{days} {times}", "{days} {times}"; days, times);
        if let Some(last) = self.until.map(date_words) {
            said = words!("{said}, until {last}", "{said}，到 {last}为止"; said, last);
        }
        if !self.extra.is_empty() {
            let dates = listed(self.extra.iter().copied().map(date_words));
            said = words!("{said}; also {dates}", "{said}；另加 {dates}"; said, dates);
        }
        if !self.skipped.is_empty() {
            let dates = listed(self.skipped.iter().copied().map(date_words));
            said = words!("{said}; not {dates}", "{said}；跳过 {dates}"; said, dates);
        }
        said
    }
}

impl When {
    /// False for a trigger.
    pub fn is_timed(&self) -> bool {
        matches!(self, Self::Clock(_))
    }

    pub fn is_interval(&self) -> bool {
        matches!(self, Self::Clock(Timetable { times: Times::EveryMinutes(_), .. }))
    }

    pub fn words(&self) -> Words {
        match self {
            Self::Clock(timetable) => timetable.words(),
            Self::Charging => words!("when charging starts", "开始充电时"),
            Self::Wifi => words!("when the phone joins any Wi-Fi network", "连上任意 Wi-Fi 时"),
            Self::Battery { below } => {
                words!("when the battery drops below {below}%", "电量低于 {below}% 时")
            }
            Self::Notification { from, package, containing } => {
                let from = match (from.is_empty(), package.is_empty()) {
                    (true, _) => Words::default(),
                    (false, true) => words!(" from a sender named “{from}”", "发件人名为“{from}”的"),
                    (false, false) => words!(" from the app {from}", "来自应用“{from}”的"),
                };
                let containing = match containing.is_empty() {
                    true => Words::default(),
                    false => words!(" that contains “{containing}”", "包含“{containing}”的"),
                };
                words!("on each notification{from}{containing}", "每次收到{from}{containing}通知时"; from, containing)
            }
        }
    }
}

/// The mixing is spelled out because the standard library's hashes may change with an update,
/// which would give one day two runs.
fn random_time(from: Time, to: Time, seed: i64, date: Date) -> Time {
    let day = i64::from(date.year()) * 366 + i64::from(date.day_of_year());
    let mut mixed = seed.wrapping_add(day << 32).cast_unsigned();
    for _ in 0..3 {
        mixed = (mixed ^ (mixed >> 31)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
    let window = from.duration_until(to).as_secs().max(1);
    from.wrapping_add(((mixed >> 32).cast_signed() % window).seconds())
}

fn every_words(days: i16, from: Date) -> Words {
    let weekday = weekday_words(from.weekday().to_monday_zero_offset());
    let weeks = days / 7;
    let every = match days {
        14 => words!("every other {weekday}", "每两周的{weekday}"; weekday),
        _ if days % 7 == 0 => words!("every {weeks} weeks on {weekday}", "每 {weeks} 周的{weekday}"; weekday),
        _ => words!("every {days} days", "每 {days} 天"),
    };
    let from = date_words(from);
    words!("{every} from {from}", "从 {from}起{every}"; every, from)
}

fn weekday_words(from_monday: i8) -> Words {
    let (english, chinese) = WEEKDAYS[usize::from(from_monday.unsigned_abs()) % 7];
    Words { en: english.into(), zh: format!("周{chinese}") }
}

pub fn date_words(date: Date) -> Words {
    let weekday = weekday_words(date.weekday().to_monday_zero_offset());
    let zh = format!("{}（{}）", date.strftime("%Y年%-m月%-d日"), weekday.zh);
    Words { en: date.strftime("%a %-d %b %Y").to_string(), zh }
}

pub fn moment_words(moment: DateTime) -> Words {
    let (date, time) = (date_words(moment.date()), moment.strftime("%R"));
    words!("{date} at {time}", "{date}{time}"; date)
}

fn listed(items: impl Iterator<Item = Words>) -> Words {
    items.reduce(|all, next| words!("{all}, {next}", "{all}、{next}"; all, next)).unwrap_or_default()
}
