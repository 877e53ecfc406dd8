//! One day from the history: what was sent, spent, deleted and missed, and what else ran.

use crate::{
    audit::AuditEvent,
    state::Shared,
    task::{Ending, TaskId},
    text::plain,
};
use jiff::civil::Date;
use std::collections::{BTreeMap, BTreeSet};
use tapline_base::{Lang, Part, Words, text::cut, words};
use tapline_steps::{Risk, Verdict};
use tapline_times::date_words;

const LINES_A_SECTION: usize = 20;
const ORDER_CHARS: usize = 80;
const RESULT_CHARS: usize = 160;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    Sent,
    Spent,
    Deleted,
    Missed,
    Done,
}

impl Section {
    fn of_risk(risk: Risk) -> Option<Self> {
        match risk {
            Risk::Send | Risk::Call => Some(Self::Sent),
            Risk::Pay => Some(Self::Spent),
            Risk::Delete => Some(Self::Deleted),
            _ => None,
        }
    }

    fn heading(self) -> Words {
        match self {
            Self::Sent => words!("Sent or called:", "发送或拨打："),
            Self::Spent => words!("Spent:", "付款："),
            Self::Deleted => words!("Deleted:", "删除："),
            Self::Missed => words!("Missed or not done:", "错过或未完成："),
            Self::Done => words!("Done:", "已完成："),
        }
    }
}

/// Repeats of one order, such as a watch's checks, make one line with the last result.
struct Line {
    order: String,
    time: String,
    result: String,
    count: usize,
}

pub(crate) fn of_day(shared: &Shared, day: Date, lang: Lang) -> Vec<Part> {
    let mut sections: BTreeMap<Section, Vec<Line>> = BTreeMap::new();
    let mut add = |section: Section, line: Line| {
        let lines = sections.entry(section).or_default();
        let may_merge = matches!(section, Section::Missed | Section::Done);
        match lines.iter_mut().find(|earlier| may_merge && earlier.order == line.order) {
            Some(earlier) => *earlier = Line { count: earlier.count + 1, ..line },
            None => lines.push(line),
        }
    };
    let zone = shared.services.clock.zone();
    let deeds = risky_deeds(shared);
    for record in shared.history.tasks(usize::MAX).into_iter().rev() {
        let started = zone.to_datetime(record.started);
        if started.date() != day || tapline_times::day_to_report(&record.text, day).is_some() {
            continue;
        }
        let mut listed_in = deeds.get(&record.task).cloned().unwrap_or_default();
        if record.ending != Ending::Done {
            listed_in.insert(Section::Missed);
        } else if listed_in.is_empty() {
            listed_in.insert(Section::Done);
        }
        for section in listed_in {
            let time = started.strftime("%R").to_string();
            add(section, Line { order: record.text.clone(), time, result: record.summary.clone(), count: 1 });
        }
    }
    for schedule in shared.schedules.all().iter() {
        let missed = shared.state.lock().scheduler.missed_runs(schedule);
        for due in missed.into_iter().filter(|due| due.date() == day) {
            let result = words!("It could not start in time.", "未能按时开始。").get(lang).to_owned();
            let time = due.strftime("%R").to_string();
            add(Section::Missed, Line { order: schedule.task.clone(), time, result, count: 1 });
        }
    }
    describe(day, &sections, lang)
}

/// For each task, the kinds of risky step that were let through and then carried out.
fn risky_deeds(shared: &Shared) -> BTreeMap<TaskId, BTreeSet<Section>> {
    let mut deeds: BTreeMap<TaskId, BTreeSet<Section>> = BTreeMap::new();
    let mut begun = None;
    for entry in shared.audit.newest(usize::MAX).into_iter().rev() {
        match entry.what {
            AuditEvent::Verdict {
                verdict: Verdict::Allowed | Verdict::Approved, risk: Some(risk), ..
            } => {
                begun = Section::of_risk(risk).map(|section| (entry.task, section));
            }
            AuditEvent::Step { ok, .. } => {
                if let Some((task, section)) = begun.take().filter(|(task, _)| ok && *task == entry.task) {
                    deeds.entry(task).or_default().insert(section);
                }
            }
            _ => {}
        }
    }
    deeds
}

fn describe(day: Date, sections: &BTreeMap<Section, Vec<Line>>, lang: Lang) -> Vec<Part> {
    let day = date_words(day);
    if sections.is_empty() {
        return vec![plain(&words!("I have no task on record for {day}.", "{day}没有任务记录。"; day), lang)];
    }
    let mut parts = vec![plain(&day, lang)];
    for (section, lines) in sections {
        parts.push(plain(&section.heading(), lang));
        let shown: Vec<_> = lines.iter().take(LINES_A_SECTION).map(Line::text).collect();
        parts.push(Part::Untrusted(shown.join("\n")));
        if let more @ 1.. = lines.len().saturating_sub(LINES_A_SECTION) {
            parts.push(plain(&words!("{more} more are in the console.", "另有 {more} 条，见控制台。"), lang));
        }
    }
    parts
}

impl Line {
    fn text(&self) -> String {
        let order = cut(&self.order, ORDER_CHARS).replace('\n', " ");
        let result = cut(self.result.lines().next().unwrap_or_default(), RESULT_CHARS);
        let times = if self.count > 1 { format!(" (×{})", self.count) } else { String::new() };
        format!("{} {order}{times} → {result}", self.time)
    }
}
