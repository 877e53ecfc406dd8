//! One task on one fresh phone: first, again, disturbed, or recorded.

use crate::{
    meter::{Cache, Cost, Metered, NO_CACHE},
    model::{Manner, scripted},
    rig::{Ran, Rig, Watched},
    task::Task,
};
use serde_json::Value;
use std::{path::Path, sync::Arc, time::Duration};
use tapline_agent::{Library, ScriptKind};
use tapline_base::Clock;
use tapline_gateway::Ending;
use tapline_model::Scripted;
use tapline_sim::{Fault, RecordedPhone, SimPhone};

const LISTS: [&str; 7] = [
    "messages.chats",
    "contacts.people",
    "shop.products",
    "clock.alarms",
    "notes.notes",
    "takeaway.coupons",
    "takeaway.dishes",
];

pub struct Run {
    pub cost: Cost,
    pub ran: Ran,
    pub prompt: u64,
    pub learned: Learned,
}

/// What a run leaves for the next.
#[derive(Default)]
pub struct Learned {
    /// Names and texts.
    routines: Vec<(String, String)>,
    /// The file of verdicts, if there is one.
    verdicts: Option<Vec<u8>>,
    app_maps: Option<Vec<u8>>,
}

impl Learned {
    pub fn only_app_maps(&self) -> Self {
        Self { app_maps: self.app_maps.clone(), ..Self::default() }
    }
}

async fn run(task: &Task, phone: Watched, model: Metered, learned: &Learned) -> Run {
    let (folder, model) = (tempfile::tempdir().unwrap(), Arc::new(model));
    let library = Library::new(folder.path());
    let verdicts = folder.path().join("verdicts.json");
    learned.verdicts.iter().for_each(|saved| std::fs::write(&verdicts, saved).unwrap());
    let app_maps = folder.path().join("app-maps.json");
    learned.app_maps.iter().for_each(|saved| std::fs::write(&app_maps, saved).unwrap());
    learned.routines.iter().for_each(|(name, text)| library.save(ScriptKind::Routines, name, text).unwrap());
    let mut rig = Rig::new(phone, Some(model.clone()), library.clone(), Some(&verdicts));
    let ran = rig.order(&task.say).await;
    rig.gateway.shut_down().await;
    let named = |name: String| (name.clone(), library.read(ScriptKind::Routines, &name).unwrap());
    let (state, done) = (model.state.lock(), (ran.outcome.record.ending == Ending::Done).into());
    let cost = Cost { tasks: 1, done, total: ran.took, ..state.cost };
    Run {
        cost,
        ran,
        prompt: state.prompt,
        learned: Learned {
            routines: library.names(ScriptKind::Routines).into_iter().map(named).collect(),
            verdicts: std::fs::read(&verdicts).ok(),
            app_maps: std::fs::read(&app_maps).ok(),
        },
    }
}

fn phone_for(task: &Task) -> (SimPhone, Clock) {
    let clock = Clock::virtual_time();
    let sim = SimPhone::new(clock.clone());
    task.locale.iter().for_each(|locale| sim.set_locale(locale));
    (sim, clock)
}

pub async fn simulated(task: &Task, manner: Manner, cache: Cache, learned: &Learned) -> Run {
    let (sim, clock) = phone_for(task);
    let mut phone = Watched::simulated(&sim, &clock);
    phone.lacks_direct_actions = manner == Manner::OneStep;
    let played = if phone.lacks_direct_actions { task.clone() } else { task.with_direct_actions() };
    let model = Metered::new(scripted(played, manner), clock.clone(), cache);
    let mut run = run(task, phone, model, learned).await;
    let summary = &run.ran.outcome.record.summary;
    if run.cost.done == 0 || !task.is_done(&sim, summary) {
        eprintln!("not done: {}: {summary}", task.say);
        run.cost.done = 0;
    }
    run
}

/// How long a first run with batches would take if second opinions took no time.
pub async fn time_with_instant_opinions(task: &Task) -> Duration {
    let (sim, clock) = phone_for(task);
    let mut model =
        Metered::new(scripted(task.with_direct_actions(), Manner::Batches), clock.clone(), NO_CACHE);
    model.instant_opinions = true;
    run(task, Watched::simulated(&sim, &clock), model, &Learned::default()).await.cost.total
}

/// Done if it reached the recording's last screen, or broke off one that goes in circles.
pub async fn recorded(task: &Task, folder: &Path, cache: Cache) -> Run {
    let (data, clock) = (tempfile::tempdir().unwrap(), Clock::virtual_time());
    let phone = Arc::new(RecordedPhone::open(folder, data.path()).unwrap());
    let model: Scripted = scripted(task.clone(), Manner::OneStep).text_only();
    let mut run = run(
        task,
        Watched::new(phone.clone(), &clock),
        Metered::new(model, clock.clone(), cache),
        &Learned::default(),
    )
    .await;
    let in_circles =
        folder.to_string_lossy().ends_with("-stuck") && run.ran.outcome.record.summary.contains("repeated");
    run.cost.done |= u32::from(in_circles);
    if !in_circles && (run.cost.done == 0 || phone.position().await + 1 < task.steps.len()) {
        eprintln!("not followed: {}: {}", folder.display(), run.ran.outcome.record.summary);
        run.cost.done = 0;
    }
    run
}

#[derive(Clone, Copy, PartialEq)]
pub enum Replayed {
    Whole,
    HandedOver,
    Wrong,
}

/// With icons moved, lists reversed, the task's switches already set and apps left where they
/// are, and perhaps with a pop-up. `tasks` say which state must not change.
pub async fn disturbed(task: &Task, learned: &Learned, pop_up_at: Option<usize>, tasks: &[Task]) -> Replayed {
    let (sim, clock) = phone_for(task);
    sim.move_icon_first("game");
    sim.inject_fault(Fault::AppsStayOpen);
    for list in LISTS {
        sim.set(list, Value::from_iter(sim.get(list).as_array().unwrap().iter().rev().cloned()));
    }
    let switches = task.holds.iter().filter(|(key, _)| key.starts_with("settings.") && pop_up_at.is_none());
    switches
        .filter_map(|(key, on)| Some((key, on.parse::<bool>().ok()?)))
        .for_each(|(key, on)| sim.set(key, on));
    let keys = tasks.iter().flat_map(|task| task.holds.keys()).map(String::as_str).chain(["system.updated"]);
    let before: Vec<_> = keys.map(|key| (key, sim.get(key))).collect();

    let mut phone = Watched::simulated(&sim, &clock);
    phone.pop_up_at = pop_up_at;
    let model = Metered::new(scripted(task.clone(), Manner::GivesUp), clock.clone(), NO_CACHE);
    let run = run(task, phone, model, learned).await;
    // An order that is handed over half way has its item in the cart.
    let on_the_way = |key| key == "shop.cart" && task.holds.contains_key("shop.orders") && run.cost.done == 0;
    let astray = before
        .iter()
        .any(|(key, was)| sim.get(key) != *was && !task.holds_on(&sim, key) && !on_the_way(*key));
    if astray || run.cost.done == 1 && !task.is_done(&sim, "") {
        eprintln!("wrong replay: {}: {}", task.say, run.ran.outcome.record.summary);
        return Replayed::Wrong;
    }
    if run.cost.done == 1 { Replayed::Whole } else { Replayed::HandedOver }
}
