//! `/schedules`, and the same in plain words: "skip tomorrow", "run it now".

use super::{Schedule, ScheduleId};
use crate::{Call, Gateway, gateway::Desk};
use jiff::civil::Date;
use tapline_base::{Choice, Part, Words, words};
use tapline_times::{Edit, When, date_words};

const MOST_DATES: usize = 100;
const MOST_BUTTONS: usize = 5;

fn suits(edit: Edit, schedule: &Schedule) -> bool {
    match (edit, &schedule.when) {
        (Edit::Skip(date), When::Clock(timetable)) => timetable.falls_on(date),
        (Edit::Also(date), When::Clock(timetable)) => !timetable.falls_on(date),
        (Edit::Skip(_) | Edit::Also(_), _) => false,
        (Edit::Run | Edit::Approve, _) => !schedule.task.is_empty(),
        (Edit::Cancel | Edit::Revoke, _) => true,
    }
}

pub(super) fn usage() -> Words {
    words!(
        "After /schedules, write: cancel 1, run 1, skip 1 tomorrow, also 1 2027-03-06, approve 1 or revoke 1.",
        "可在 /schedules 后面写：取消 1、执行 1、跳过 1 明天、另加 1 2027-03-06、批准 1、撤销 1。"
    )
}

pub(crate) fn command(desk: &mut Desk<'_>, call: Call) {
    let parts = match Edit::parse(&call.text, desk.local_time().date()) {
        Some((edit, id)) => desk.edit_from_chat(&call, edit, id),
        None if matches!(&*call.text.to_lowercase(), "" | "list") => {
            let help = (!desk.schedules.book.is_empty()).then(|| call.part(&usage()));
            [Part::Untrusted(desk.list_schedules().get(call.lang).to_owned())]
                .into_iter()
                .chain(help)
                .collect()
        }
        None => vec![call.part(&usage())],
    };
    desk.post_privately(&call.origin, call.lang, parts);
}

impl Gateway {
    /// Does what `/schedules` does with `text`, such as `cancel 2`, for a door that knows its owner.
    pub fn edit_schedule(&self, text: &str) -> Result<Words, Words> {
        let mut desk = self.desk();
        let Some((edit, Some(id))) = Edit::parse(text, desk.local_time().date()) else { return Err(usage()) };
        desk.edit_schedule(edit, id)
    }
}

impl Desk<'_> {
    pub(super) fn list_schedules(&self) -> Words {
        let now = self.local_time();
        let all = self.schedules.book.iter().map(|schedule| schedule.words(&now));
        all.reduce(|all, next| words!("{all}\n\n{next}", "{all}\n\n{next}"; all, next)).unwrap_or_else(|| {
            words!(
                "There are no schedules. Say, for example: every weekday at 8:55, clock in.",
                "还没有定时任务。可以这样说：每个工作日 8:55 打卡。"
            )
        })
    }

    /// False unless the whole message is such an edit, from someone who has a schedule.
    pub fn edit_in_plain_words(&mut self, call: &Call) -> bool {
        let theirs = |schedule: &Schedule| schedule.origin == call.origin.private();
        let edit = Edit::parse(&call.text, self.local_time().date())
            .filter(|_| self.schedules.book.iter().any(theirs));
        // Without a date or a topic, "cancel" or "run it now" may be about anything.
        let named = ["schedule", "定时任务"].iter().any(|word| call.text.to_lowercase().contains(word));
        let parts = match edit {
            Some((edit @ (Edit::Skip(_) | Edit::Also(_)), id)) => self.edit_from_chat(call, edit, id),
            Some((Edit::Run, None)) if self.schedules.topic.is_some() => {
                self.edit_from_chat(call, Edit::Run, None)
            }
            Some((edit, id)) if named => self.edit_from_chat(call, edit, id),
            _ => {
                self.schedules.topic = None;
                return false;
            }
        };
        let lang = self.hear(&call.origin.address, &call.text, Some(call.lang));
        self.post_privately(&call.origin, lang, parts);
        true
    }

    fn edit_from_chat(&mut self, call: &Call, edit: Edit, id: Option<ScheduleId>) -> Vec<Part> {
        let theirs = self.schedules.book.iter().filter(|schedule| schedule.origin == call.origin.private());
        let suited: Vec<_> = theirs.filter(|schedule| suits(edit, schedule)).collect();
        let topic =
            self.schedules.topic.filter(|id| edit == Edit::Run && suited.iter().any(|one| one.id == *id));
        let id = match (id.or(topic), &suited[..]) {
            (Some(id), _) => id,
            (None, [only]) => only.id,
            (None, []) => {
                let none = words!(
                    "None of your schedules fits that. /schedules lists them.",
                    "没有符合的定时任务。发送 /schedules 查看列表。"
                );
                return vec![call.part(&none)];
            }
            (None, several) => {
                let mut parts = vec![call.part(&words!("Which one?", "是哪一个？"))];
                for one in several {
                    parts.push(Part::Untrusted(one.words(&self.local_time()).get(call.lang).to_owned()));
                    parts.push(Part::Text(edit.command(one.id)));
                }
                let button = |one: &&Schedule| Choice::new(format!("#{}", one.id), edit.command(one.id));
                parts.push(Part::Choices(several.iter().take(MOST_BUTTONS).map(button).collect()));
                return parts;
            }
        };
        let (Ok(said) | Err(said)) = self.edit_schedule(edit, id);
        vec![Part::Untrusted(said.get(call.lang).to_owned())]
    }

    pub(super) fn edit_schedule(&mut self, edit: Edit, id: ScheduleId) -> Result<Words, Words> {
        // An edit of dates forgets the past, so the past is settled first.
        self.run_what_is_due();
        let (schedule, now) = (self.schedule(id)?.clone(), self.local_time());
        let what = schedule.words(&now);
        if !suits(edit, &schedule) {
            return Err(words!("That would change nothing:\n{what}", "这不会带来任何变化：\n{what}"; what));
        }
        self.schedules.topic = Some(id);
        match edit {
            Edit::Cancel => {
                self.remove_schedule(id)?;
                let what = super::described(&schedule.when.words(), &schedule.task);
                return Ok(words!("Cancelled #{id} {what}", "已取消 #{id} {what}"; what));
            }
            Edit::Run => {
                self.set_off(&schedule, now.timestamp(), String::new(), false);
                return Ok(words!(
                    "Running #{id} now. Its usual times stay.",
                    "现在执行 #{id}，原定时间不变。"
                ));
            }
            Edit::Approve => {
                self.change_schedule(id, |schedule| schedule.approved.clear())?;
                self.set_off(&schedule, now.timestamp(), String::new(), true);
                return Ok(words!(
                    "Running #{id} now. Each step that you allow in this run is allowed in its later runs, except money.",
                    "现在执行 #{id}。你在这次执行中批准的步骤，以后不再询问，涉及付款的除外。"
                ));
            }
            Edit::Revoke => self.change_schedule(id, |schedule| schedule.approved.clear())?,
            Edit::Skip(date) | Edit::Also(date) => {
                self.change_date(&schedule, date, edit == Edit::Also(date))?
            }
        }
        let changed = self.schedule(id)?;
        if matches!(edit, Edit::Skip(_)) && changed.info(&now).next.is_none() {
            // The timer removes whatever has no run left.
            let what = super::described(&schedule.when.words(), &schedule.task);
            return Ok(words!(
                "That was its only run, so I cancelled #{id} {what}",
                "这是它唯一的一次执行，因此已取消 #{id} {what}";
                what
            ));
        }
        let what = changed.words(&now);
        Ok(words!("Changed:\n{what}", "已修改：\n{what}"; what))
    }

    fn change_date(&mut self, schedule: &Schedule, date: Date, runs: bool) -> Result<(), Words> {
        let (When::Clock(old), now) = (&schedule.when, self.local_time()) else { return Ok(()) };
        let mut new = old.clone();
        new.forget_dates_before(now.date());
        let (undone, added) =
            if runs { (&mut new.skipped, &mut new.extra) } else { (&mut new.extra, &mut new.skipped) };
        if !undone.remove(&date) {
            added.insert(date);
        }
        if added.len() > MOST_DATES {
            return Err(words!(
                "A schedule may have at most {MOST_DATES} such dates.",
                "一个定时任务最多可设 {MOST_DATES} 个这样的日期。"
            ));
        }
        let moments = if runs { &new } else { old }.moments_on(date, now.time_zone());
        if moments.iter().all(|(_, at)| *at <= now.timestamp()) {
            let date = date_words(date);
            return Err(words!("Its time on {date} has passed.", "{date}的执行时间已经过了。"; date));
        }
        self.change_schedule(schedule.id, |schedule| {
            (schedule.when, schedule.since) = (When::Clock(new.clone()), now.timestamp());
        })
    }
}
