//! The one way to a new schedule, for a model and for an order that needs none. The owner
//! approves each.

use super::{
    apply,
    change::{changed, check_not_past, checked_task, save},
    check_editor, usage,
};
use crate::{
    schedules::Schedule,
    state::Shared,
    task::{Order, ScheduleId},
    text::{plain, untrusted},
};
use async_trait::async_trait;
use jiff::ZonedDateTime;
use parking_lot::Mutex;
use serde_json::json;
use std::sync::Arc;
use tapline_base::{Choice, Part, Words, words};
use tapline_steps::{
    Concern, Lease, Risk, ScheduleTool, Scheduling, Step, StepError, StepOutput, StoredPin, Tool, WatchKind,
    find_app,
};
use tapline_times::{Change, Days, Edit, Tells, When};

const MAX_SCHEDULES: usize = 100;

/// Carries out the `schedule` tool for one task.
pub(crate) struct TaskScheduling {
    shared: Arc<Shared>,
    order: Order,
    /// Fixed, so that "in 20 minutes" means the same after the approval as before it.
    now: ZonedDateTime,
    /// What was set, in our own words and not a model's.
    confirmation: Mutex<Vec<Part>>,
}

#[async_trait]
impl Scheduling for TaskScheduling {
    async fn run(&self, call: ScheduleTool, lease: &mut Lease) -> Result<StepOutput, StepError> {
        match (call.when, call.edit) {
            (Some(when), None) => {
                self.create(lease, &when, call.task.as_deref().unwrap_or_default(), call.watch).await
            }
            (None, Some(edit)) if edit != "list" => self.change(lease, &edit),
            (None, _) if call.task.is_none() => {
                Ok(output(words!("list schedules", "列出定时任务"), self.shared.schedules.describe()))
            }
            _ => {
                Err(words!("Give when and task, or edit alone.", "请同时提供 when 和 task，或只提供 edit。")
                    .into())
            }
        }
    }
}

impl TaskScheduling {
    pub fn new(shared: Arc<Shared>, order: Order) -> Self {
        let now = shared.services.local_time();
        Self { shared, order, now, confirmation: Mutex::default() }
    }

    /// The step that the order comes to, if it begins by saying when.
    pub fn step_without_model(&self) -> Option<Step> {
        let text = &self.order.text;
        let (when, task) = tapline_times::split_order(text, &self.now)
            .or_else(|| tapline_times::split_at_named_network(text))?;
        Some(Step::new(ScheduleTool::NAME, json!({"when": when, "task": task})))
    }

    pub fn take_confirmation(&self) -> Vec<Part> {
        std::mem::take(&mut self.confirmation.lock())
    }

    fn change(&self, lease: &mut Lease, edit: &str) -> Result<StepOutput, StepError> {
        if let Some((change, id)) = Change::parse(edit) {
            check_editor(&self.shared, &self.order.origin, id, None)?;
            let new = changed(&self.shared, &change, id, &self.now)?;
            let what = on_one_line(&new);
            let summary = words!("Change #{id} to {what}", "把 #{id} 改为 {what}"; what);
            require_approval(lease, summary, new.task.clone())?;
            return Ok(self.confirm_change(id, save(&self.shared, new)?));
        }
        let Some((
            edit @ (Edit::Cancel | Edit::Pause | Edit::Resume | Edit::Skip(_) | Edit::Also(_)),
            Some(id),
        )) = Edit::parse(edit, self.now.date())
        else {
            return Err(usage().into());
        };
        check_editor(&self.shared, &self.order.origin, id, Some(edit))?;
        let action = edit.words();
        let what = self.shared.schedules.get(id)?.summary();
        let summary = words!("{action}: #{id} {what}", "{action}：#{id} {what}"; action, what);
        require_approval(lease, summary, String::new())?;
        Ok(self.confirm_change(id, apply(&self.shared, edit, id)?))
    }

    fn confirm_change(&self, id: ScheduleId, said: Words) -> StepOutput {
        self.confirmation.lock().push(untrusted(&said, self.order.lang));
        output(words!("change schedule #{id}", "修改定时任务 #{id}"), said)
    }

    async fn create(
        &self,
        lease: &mut Lease,
        when: &str,
        task: &str,
        watch: Option<WatchKind>,
    ) -> Result<StepOutput, StepError> {
        let mut schedule = self.draft(lease, when, task, watch).await?;
        let what = on_one_line(&schedule);
        require_approval(lease, words!("Schedule {what}", "定时任务：{what}"; what), schedule.task.clone())?;
        let has_pin = lease.executor().senses().await.map(|senses| senses.has_pin);

        let id = self.shared.state.lock().scheduler.next_id();
        schedule.id = id;
        // A single time that passed while the owner was being asked is still meant.
        if !runs_once(&schedule) {
            schedule.since = self.shared.services.clock.now();
        }
        self.shared.schedules.add(schedule.clone())?;
        self.shared.state.lock().scheduler.last_mentioned = Some(id);

        let details = schedule.details(&self.shared.services.local_time());
        self.confirm(&schedule, &details, has_pin);
        Ok(output(words!("set schedule #{id}", "设置定时任务 #{id}"), details))
    }

    /// It says only what could keep the schedule from running as meant. The buttons offer the rest.
    fn confirm(&self, schedule: &Schedule, details: &Words, has_pin: Option<bool>) {
        let Schedule { id, lang, .. } = *schedule;
        let is_stored = self.shared.executor.stored_pin() == StoredPin::Ready;
        let mut parts = vec![untrusted(&words!("Scheduled: {details}", "已设置：{details}"; details), lang)];
        if schedule.when.is_timed() && !schedule.when.is_interval() {
            let zone = zone_name(&self.now);
            parts.push(plain(&words!("Time zone: {zone}.", "时区：{zone}。"), lang));
        }
        if schedule.needs_phone() {
            parts.extend(pin_warning(schedule, has_pin, is_stored).map(|warning| plain(&warning, lang)));
        }

        let mut edits = Vec::new();
        if is_stored && schedule.could_unlock() {
            edits.push(Edit::AllowUnlock);
        }
        if schedule.needs_phone() && !runs_once(schedule) && schedule.watch.is_none() {
            edits.push(Edit::Approve);
        }
        edits.push(Edit::Cancel);
        let button = |edit: Edit| Choice::new(edit.words().get(lang), edit.command(id));
        parts.push(Part::Choices(edits.into_iter().map(button).collect()));
        self.confirmation.lock().extend(parts);
    }

    /// Whatever is wrong with it is said before the owner is asked.
    async fn draft(
        &self,
        lease: &Lease,
        when: &str,
        task: &str,
        watch: Option<WatchKind>,
    ) -> Result<Schedule, StepError> {
        let now = &self.now;
        let mut when = tapline_times::parse_when(when, now)?;
        let task = checked_task(&self.shared, &when, task)?;
        let watch = match (&when, watch) {
            (When::Clock(_), Some(WatchKind::Once)) => Some(Tells::Once),
            (When::Clock(_), Some(WatchKind::Always)) => Some(Tells::EachTime),
            // Once a day, "tell me if it will rain" wants its answer either way.
            (_, None) if when.is_interval() => tapline_times::watch_in(&task),
            _ => None,
        };
        let hears_network = self.shared.services.host.network_changes().is_some();
        let needs_network = when == When::Wifi;
        match &mut when {
            When::Clock(_) => {}
            _ if self.shared.executor.signals().is_none() || needs_network && !hears_network => {
                return Err(words!(
                    "Triggers need the Tapline app running on the phone.",
                    "触发器需要在手机上运行 Tapline 应用。"
                )
                .into());
            }
            When::Notification { from, package, .. } => {
                if let Ok(app) = find_app(&lease.apps().await?, from) {
                    from.clone_from(&app.label);
                    package.clone_from(&app.package);
                }
                lease.executor().can_watch(package).await?;
            }
            When::Battery { .. } | When::Charging | When::Wifi => {}
        }
        if self.shared.schedules.all().len() >= MAX_SCHEDULES {
            return Err(words!(
                "There are {MAX_SCHEDULES} schedules already. Cancel one with /schedules.",
                "定时任务已有 {MAX_SCHEDULES} 个，请先用 /schedules 取消一个。"
            )
            .into());
        }
        let origin = self.order.origin.private();
        let schedule = Schedule {
            id: 0,
            origin,
            lang: self.order.lang,
            when,
            task,
            since: now.timestamp(),
            approved: Vec::new(),
            paused: false,
            watch,
            unlocks: false,
        };
        check_not_past(&schedule, now)?;
        Ok(schedule)
    }
}

fn on_one_line(schedule: &Schedule) -> Words {
    Schedule { task: schedule.task.replace(char::is_control, " ⏎ "), ..schedule.clone() }.summary()
}

fn require_approval(lease: &mut Lease, summary: Words, unchanged: String) -> Result<(), StepError> {
    lease.require_approval(Concern { risk: Risk::Schedule, summary, recipient: None, unchanged })
}

fn output(doing: Words, found: Words) -> StepOutput {
    StepOutput { doing, found: found.en, ..StepOutput::default() }
}

fn runs_once(schedule: &Schedule) -> bool {
    matches!(&schedule.when, When::Clock(timetable) if matches!(timetable.days, Days::Once(_)))
}

fn zone_name(now: &ZonedDateTime) -> String {
    now.time_zone().iana_name().map_or_else(|| now.strftime("UTC%:z").to_string(), str::to_owned)
}

/// What becomes of a run that meets the lock.
fn pin_warning(schedule: &Schedule, has_pin: Option<bool>, is_stored: bool) -> Option<Words> {
    let id = schedule.id;
    let lock = match has_pin {
        Some(false) => return None,
        Some(true) => words!("This phone has a PIN.", "这部手机设有锁屏密码。"),
        None => words!("This phone may have a PIN.", "这部手机可能设有锁屏密码。"),
    };
    let then = if !schedule.could_unlock() {
        words!(
            "A trigger never enters it, and waits for you to unlock.",
            "触发器不会输入密码，只会等你解锁。"
        )
    } else if is_stored {
        words!(
            "To let this schedule enter it, send /schedules unlock {id}.",
            "要让这个定时任务自动解锁，请发送 /schedules unlock {id}。"
        )
    } else {
        words!(
            "If it is locked when this is due, I can only ask you to unlock it, unless you store the PIN in the app and send /schedules unlock {id}.",
            "到时如果手机处于锁定状态，我只能请你来解锁；除非你在应用中保存密码，并发送 /schedules unlock {id}。"
        )
    };
    Some(lock.then(&then))
}
