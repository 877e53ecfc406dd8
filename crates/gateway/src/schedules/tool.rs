//! The one way to a new schedule, for a model and for an order that needs none. It passes the gate.

use super::{Schedule, described, edits};
use crate::{Gateway, Order, gateway::Desk};
use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use std::sync::{Arc, Mutex, PoisonError};
use tapline_agent::{Mistake, Script};
use tapline_base::{Choice, Part, Words, text::is_invisible, words};
use tapline_steps::{Concern, Lease, Risk, Step, StepError, StepOutput, Tool, find_app};
use tapline_times::{Days, Edit, When};

const MOST_SCHEDULES: usize = 100;
/// The owner must be shown all of it.
const TASK_CHARS: usize = 1000;

/// Attached to the lease of a task that an owner has just given. No other task can schedule.
pub(crate) struct Giver {
    gateway: Gateway,
    order: Order,
    /// Fixed, so that "in 20 minutes" means the same after the approval as before it.
    now: ZonedDateTime,
    /// What was set, in our own words and not a model's.
    confirmed: Mutex<Vec<Part>>,
}

impl Giver {
    pub fn new(gateway: &Gateway, order: &Order) -> Arc<Self> {
        let now = gateway.desk().local_time();
        Arc::new(Self { gateway: gateway.clone(), order: order.clone(), now, confirmed: Mutex::default() })
    }

    /// The step that the order comes to, if it begins by saying when.
    pub fn step(&self) -> Option<Step> {
        let (when, task) = tapline_times::split_order(&self.order.text, &self.now)?;
        Some(Step::new(ScheduleTool::NAME, json!({"when": when, "task": task})))
    }

    pub fn confirmation(&self) -> Vec<Part> {
        std::mem::take(&mut self.confirmed.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn confirm(&self, parts: impl IntoIterator<Item = Part>) {
        self.confirmed.lock().unwrap_or_else(PoisonError::into_inner).extend(parts);
    }

    fn said(&self, words: &Words) -> String {
        words.get(self.order.lang).to_owned()
    }
}

impl Desk<'_> {
    pub fn begins_with_when(&self, order: &str) -> bool {
        tapline_times::split_order(order, &self.local_time()).is_some()
    }
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct ScheduleTool {
    /// every Mon-Fri at 08:55 | 2027-03-01 at 19:00 | in 20 minutes | battery below 20% | notification from X contains "y"
    when: Option<String>,
    /// an order, "remind me to …" or "forward it"
    task: Option<String>,
    /// list | cancel N | skip N DATE | also N DATE
    edit: Option<String>,
}

impl Tool for ScheduleTool {
    const NAME: &str = "schedule";
    const ACTS: bool = true;
    const DESCRIPTION: &str = "";

    fn about() -> Words {
        words!(
            "Set and change schedules and triggers, once you approve",
            "经你批准后，设置和修改定时任务与触发器"
        )
    }

    async fn run(self, lease: &mut Lease) -> Result<StepOutput, StepError> {
        let giver = lease.attached::<Giver>().ok_or_else(|| {
            words!(
                "Schedules are set only by an owner's own order, in a chat or the console.",
                "定时任务只能由主人在聊天或控制台中亲自设置。"
            )
        })?;
        match (self.when, self.edit) {
            (Some(when), None) => {
                create(&giver, lease, &when, self.task.as_deref().unwrap_or_default()).await
            }
            (None, Some(edit)) if edit != "list" => change(&giver, lease, &edit),
            (None, _) if self.task.is_none() => {
                let found = giver.gateway.desk().list_schedules().en;
                Ok(StepOutput {
                    doing: words!("list schedules", "列出定时任务"),
                    found,
                    ..StepOutput::default()
                })
            }
            _ => {
                Err(words!("Give when and task, or edit alone.", "请同时提供 when 和 task，或只提供 edit。")
                    .into())
            }
        }
    }
}

fn require(lease: &mut Lease, summary: Words, unchanged: String) -> Result<(), StepError> {
    lease.require_approval(Concern { risk: Risk::Schedule, summary, recipient: None, unchanged })
}

fn change(giver: &Giver, lease: &mut Lease, edit: &str) -> Result<StepOutput, StepError> {
    let Some((edit @ (Edit::Cancel | Edit::Skip(_) | Edit::Also(_)), Some(id))) =
        Edit::parse(edit, giver.now.date())
    else {
        return Err(edits::usage().into());
    };
    let (action, what) =
        (edit.words(), giver.gateway.desk().schedule(id).map(|one| described(&one.when.words(), &one.task))?);
    require(lease, words!("{action}: #{id} {what}", "{action}：#{id} {what}"; action, what), String::new())?;
    let said = giver.gateway.desk().edit_schedule(edit, id)?;
    giver.confirm([Part::Untrusted(giver.said(&said))]);
    Ok(StepOutput {
        doing: words!("change schedule #{id}", "修改定时任务 #{id}"),
        found: said.en,
        ..StepOutput::default()
    })
}

async fn create(giver: &Giver, lease: &mut Lease, when: &str, task: &str) -> Result<StepOutput, StepError> {
    let schedule = draft(giver, lease, when, task).await?;
    let what = described(&schedule.when.words(), &schedule.task.replace(char::is_control, " ⏎ "));
    require(lease, words!("Schedule {what}", "定时任务：{what}"; what), schedule.task.clone())?;
    let has_pin = lease.executor().senses().await.map(|senses| senses.has_pin);

    let mut desk = giver.gateway.desk();
    let id = desk.next_schedule_id();
    let once = matches!(&schedule.when, When::Clock(timetable) if matches!(timetable.days, Days::Once(_)));
    // A single time that passed while the owner was being asked is still meant.
    let since = if once { schedule.since } else { desk.clock().now() };
    let schedule = Schedule { id, since, ..schedule };
    desk.change_book(|book| book.push(schedule.clone()))?;
    desk.schedules.topic = Some(id);

    let (set, zone) = (schedule.words(&desk.local_time()), zone_name(&giver.now));
    let mut notes = words!("/schedules lists and cancels.", "发送 /schedules 可查看或取消。");
    if matches!(schedule.when, When::Clock(_)) {
        notes = words!("Times are the phone's own, now {zone}.", "时间以手机的时区为准，当前为 {zone}。")
            .then(&notes);
    }
    if let Some(warning) = pin_warning(has_pin).filter(|_| schedule.needs_phone()) {
        notes = words!("{warning}\n{notes}", "{warning}\n{notes}"; warning, notes);
    }
    let mut choices = vec![Edit::Cancel];
    if schedule.needs_phone() && !once {
        notes = words!(
            "{notes}\nRisky steps will ask you each time. To approve them ahead, run it once now with /schedules approve {id}; money is always asked.",
            "{notes}\n有风险的步骤每次都会询问。要预先批准，请用 /schedules approve {id} 现在执行一次；付款始终会询问。";
            notes
        );
        choices.insert(0, Edit::Approve);
    }
    let choices = choices.into_iter().map(|edit| Choice::new(giver.said(&edit.words()), edit.command(id)));
    giver.confirm([
        Part::Untrusted(giver.said(&words!("Scheduled: {set}", "已设置：{set}"; set))),
        Part::Text(giver.said(&notes)),
        Part::Choices(choices.collect()),
    ]);
    Ok(StepOutput {
        doing: words!("set schedule #{id}", "设置定时任务 #{id}"),
        found: set.en,
        ..StepOutput::default()
    })
}

/// Whatever is wrong with it is said before the owner is asked.
async fn draft(giver: &Giver, lease: &Lease, when: &str, task: &str) -> Result<Schedule, StepError> {
    let (mut when, now) = (tapline_times::parse_when(when, &giver.now)?, &giver.now);
    let timed = matches!(when, When::Clock(_));
    let task = if !timed && tapline_times::only_forwards(task) {
        String::new()
    } else {
        task.trim().replace(is_invisible, "")
    };
    if task.chars().count() > TASK_CHARS || timed && task.is_empty() {
        return Err(words!(
            "A schedule's task has 1 to {TASK_CHARS} characters.",
            "定时任务的内容须为 1 到 {TASK_CHARS} 个字符。"
        )
        .into());
    }
    let spelt = giver.gateway.spell_out(&task)?;
    if Script::is_meant(&spelt) {
        Script::checked(&spelt, lease.executor()).map_err(|mistakes| Mistake::explain(&mistakes))?;
    }
    match &mut when {
        When::Clock(timetable) if timetable.after(now.timestamp(), now.time_zone()).next().is_none() => {
            let when = when.words();
            return Err(words!("That time has passed: {when}.", "这个时间已经过了：{when}。"; when).into());
        }
        When::Clock(_) => {}
        _ if giver.gateway.executor().signals().is_none() => {
            return Err(words!(
                "Triggers need the Tapline app running on the phone.",
                "触发器需要在手机上运行 Tapline 应用。"
            )
            .into());
        }
        When::Notification { from, package, .. } => {
            if let Ok(app) = find_app(&lease.apps().await?, from) {
                (*from, *package) = (app.label.clone(), app.package.clone());
            }
            lease.executor().can_watch(package).await?;
        }
        When::Battery { .. } => {}
    }
    if giver.gateway.desk().schedules.book.len() >= MOST_SCHEDULES {
        return Err(words!(
            "There are {MOST_SCHEDULES} schedules already. Cancel one with /schedules.",
            "定时任务已有 {MOST_SCHEDULES} 个，请先用 /schedules 取消一个。"
        )
        .into());
    }
    let (origin, lang) = (giver.order.origin.private(), giver.order.lang);
    Ok(Schedule { id: 0, origin, lang, when, task, since: now.timestamp(), approved: Vec::new() })
}

fn zone_name(now: &ZonedDateTime) -> String {
    now.time_zone().iana_name().map_or_else(|| now.strftime("UTC%:z").to_string(), str::to_owned)
}

fn pin_warning(has_pin: Option<bool>) -> Option<Words> {
    let then = words!(
        "If it is locked when this is due, I can only ask you to unlock it.",
        "到时如果手机处于锁定状态，我只能请你来解锁。"
    );
    match has_pin {
        Some(false) => None,
        Some(true) => Some(
            words!("This phone has a PIN, which I cannot enter.", "这部手机设有锁屏密码，我无法输入。")
                .then(&then),
        ),
        None => Some(
            words!("I cannot enter a PIN, should this phone have one.", "手机如果设有锁屏密码，我无法输入。")
                .then(&then),
        ),
    }
}
