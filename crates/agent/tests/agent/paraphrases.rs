//! Orders in words that the router does not know, for a test and for the measurement of a real model.

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::json;
use std::sync::Arc;
use tapline_agent::{Agent, Consent, LocalModel, Owner, Task};
use tapline_base::{Clock, Part};
use tapline_model::{Reply, Scripted};
use tapline_sim::SimPhone;
use tapline_steps::{Approval, Event, Executor, Supervisor};

/// An order, its action, and its step.
pub fn cases() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    include_str!("paraphrases.tsv").lines().filter_map(|line| {
        let mut fields = line.split('\t');
        Some((fields.next()?, fields.next()?, fields.next()?))
    })
}

/// The step that runs, with Settings open, when the local model names `action` for `order`.
pub async fn step_taken(phone: &SimPhone, order: &str, action: &str) -> Option<String> {
    let clock = Clock::virtual_time();
    phone.unlock();
    phone.show("settings");
    let text = json!({"action": action}).to_string();
    let model = Scripted::new(move |_| Ok(Reply { text: text.clone(), ..Reply::default() }));
    let local = LocalModel::new(Arc::new(model), &Default::default());
    let agent = Agent::new(None, Default::default()).with_local(Some(local));
    let taken = Arc::new(Mutex::new(None));
    let noted = taken.clone();
    let note = move |event: &Event| {
        if let Event::Done { step, .. } = event {
            let arguments = step.args.values().filter_map(|value| value.as_str());
            *noted.lock() = Some(arguments.fold(step.tool.clone(), |all, next| format!("{all} {next}")));
        }
    };
    let mut lease = Executor::new(Arc::new(phone.clone()), clock, Default::default())
        .lease(String::new(), Arc::new(note))
        .await;
    agent.run(&Task { text: order.into(), ..Task::default() }, &mut lease, &Absent).await;
    taken.lock().take()
}

struct Absent;

#[async_trait]
impl Supervisor for Absent {
    async fn approve(&self, _: &Approval) -> Consent {
        Consent::Unanswered
    }
}

#[async_trait]
impl Owner for Absent {
    async fn ask(&self, _: Vec<Part>) -> Option<String> {
        None
    }

    async fn tell(&self, _: Vec<Part>) {}

    fn corrections(&self) -> Vec<String> {
        Vec::new()
    }
}
