//! Changes to a schedule as people type them: "skip tomorrow", "run it now".

use crate::{calendar, scan::Scan, when::date_words};
use jiff::civil::Date;
use tapline_base::{Words, words};

#[derive(Clone, Copy, PartialEq)]
pub enum Edit {
    Cancel,
    Run,
    Approve,
    Revoke,
    /// Its runs may enter the stored PIN.
    AllowUnlock,
    ForbidUnlock,
    Pause,
    Resume,
    Skip(Date),
    Also(Date),
}

impl Edit {
    /// Such as `cancel 2` or `skip #2 tomorrow`. The number may be left out.
    pub fn parse(text: &str, today: Date) -> Option<(Self, Option<u32>)> {
        let mut scan = Scan::new(text);
        scan.skip_politeness();
        let plain = [
            ("cancel|delete|remove|取消|删除", Self::Cancel),
            ("run it now|run now|run|现在执行|立即执行|马上执行|执行", Self::Run),
            ("approve|批准", Self::Approve),
            ("revoke|撤销", Self::Revoke),
            ("unlock|允许解锁", Self::AllowUnlock),
            ("nounlock|no unlock|禁止解锁", Self::ForbidUnlock),
            ("pause|暂停", Self::Pause),
            ("resume|unpause|恢复|继续", Self::Resume),
        ];
        if let Some(edit) = scan.pick(&plain) {
            let id = scan.attempt(number);
            // "Delete my schedule" may mean a calendar, so only what is easily undone needs no number.
            if matches!(edit, Self::Pause | Self::Resume) {
                scan.has("the schedule|my schedule|schedule|定时任务");
            }
            scan.has("now");
            return scan.is_done().then_some((edit, id));
        }
        let dated = [
            ("skip it|skip|跳过|不用执行", Self::Skip as fn(Date) -> Self),
            ("also run it|also run|also|也执行|也要执行|另加", Self::Also),
        ];
        let date_first = scan.attempt(|scan| calendar::date(scan, today));
        let edit = scan.pick(&dated)?;
        let last_date = |scan: &mut Scan<'_>| {
            date_first.or_else(|| calendar::date(scan, today)).filter(|_| scan.is_done())
        };
        let numbered = scan.attempt(|scan| Some((Some(number(scan)?), last_date(scan)?)));
        let (id, date) = numbered.or_else(|| Some((None, last_date(&mut scan)?)))?;
        Some((edit(date), id))
    }

    pub fn command(self, id: u32) -> String {
        match self {
            Self::Cancel => format!("/schedules cancel {id}"),
            Self::Run => format!("/schedules run {id}"),
            Self::Approve => format!("/schedules approve {id}"),
            Self::Revoke => format!("/schedules revoke {id}"),
            Self::AllowUnlock => format!("/schedules unlock {id}"),
            Self::ForbidUnlock => format!("/schedules nounlock {id}"),
            Self::Pause => format!("/schedules pause {id}"),
            Self::Resume => format!("/schedules resume {id}"),
            Self::Skip(date) => format!("/schedules skip {id} {date}"),
            Self::Also(date) => format!("/schedules also {id} {date}"),
        }
    }

    pub fn words(self) -> Words {
        match self {
            Self::Cancel => words!("Cancel", "取消"),
            Self::Run => words!("Run now", "现在执行"),
            Self::Approve => words!("Run now, and approve ahead", "现在执行并预先批准"),
            Self::Revoke => words!("Revoke approvals", "撤销预先批准"),
            Self::AllowUnlock => words!("Let it unlock the phone", "允许它解锁手机"),
            Self::ForbidUnlock => words!("Do not let it unlock", "禁止它解锁"),
            Self::Pause => words!("Pause", "暂停"),
            Self::Resume => words!("Resume", "恢复"),
            Self::Skip(date) => {
                let date = date_words(date);
                words!("Skip {date}", "跳过 {date}"; date)
            }
            Self::Also(date) => {
                let date = date_words(date);
                words!("Also run on {date}", "另加 {date}"; date)
            }
        }
    }
}

/// A schedule's new time or task, as it was typed.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Time(String),
    Task(String),
}

impl Change {
    /// Such as `time 2 9:30`, `task 2 open Clock`, `move schedule 2 to 9:30` or `把定时任务2改到9点`.
    pub fn parse(text: &str) -> Option<(Self, u32)> {
        let kinds = [("time|时间", Self::Time as fn(String) -> Self), ("task|任务|内容", Self::Task)];
        let mut scan = Scan::new(text);
        scan.skip_politeness();
        let is_sentence = scan.has("change|move|reschedule|把|将|修改");
        scan.has("the");
        let named_first = scan.pick(&kinds);
        scan.has("of");
        let id = number(&mut scan)?;
        scan.has("'s|’s|的");
        let kind = named_first.or_else(|| scan.pick(&kinds));
        let says_to = (is_sentence || named_first.is_none()) && scan.has("to|改到|改成|改为|为");
        let kind = kind.or(says_to.then_some(Self::Time))?;
        scan.has(":");
        let value = scan.rest().trim();
        (!value.is_empty()).then(|| (kind(value.to_owned()), id))
    }
}

fn number(scan: &mut Scan<'_>) -> Option<u32> {
    scan.has("schedule|定时任务");
    scan.has("#");
    scan.digits()?.0.try_into().ok()
}
