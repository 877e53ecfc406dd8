use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::{collections::VecDeque, sync::Arc};
use tapline_agent::{Agent, AgentSettings, Consent, Library, Owner, Report, Task};
use tapline_base::{Clock, Lang, Part};
use tapline_model::{Content, Model, ModelError, Reply, Request, Scripted, Turn};
use tapline_sim::SimPhone;
use tapline_steps::{Approval, Executor, Sink, Supervisor, ToolSettings};

type Answer = Box<dyn FnOnce() -> &'static str + Send>;

#[derive(Default)]
pub struct Person {
    pub asked: Mutex<Vec<Vec<Part>>>,
    pub told: Mutex<Vec<Part>>,
    pub corrections: Mutex<Vec<String>>,
    answers: Mutex<VecDeque<Answer>>,
}

impl Person {
    /// Queues what they do and say at a question. With none queued, they stay silent.
    pub fn will(&self, answer: impl FnOnce() -> &'static str + Send + 'static) {
        self.answers.lock().push_back(Box::new(answer));
    }
}

#[async_trait]
impl Owner for Person {
    async fn ask(&self, question: Vec<Part>) -> Option<String> {
        self.asked.lock().push(question);
        self.answers.lock().pop_front().map(|answer| answer().to_owned())
    }

    async fn tell(&self, parts: Vec<Part>) {
        self.told.lock().extend(parts);
    }

    fn corrections(&self) -> Vec<String> {
        std::mem::take(&mut self.corrections.lock())
    }
}

#[async_trait]
impl Supervisor for Person {
    async fn approve(&self, approval: &Approval) -> Consent {
        match self.ask(vec![Part::Untrusted(approval.concern().summary.en.clone())]).await.as_deref() {
            Some("yes") => Consent::Given,
            Some("no") => Consent::Denied,
            Some(words) => {
                self.corrections.lock().push(words.into());
                Consent::Corrected
            }
            None => Consent::Unanswered,
        }
    }
}

/// One request, as the model got it.
#[derive(Clone)]
pub struct Sent {
    pub text: String,
    pub picture: bool,
    pub turns: Vec<Turn>,
}

pub struct Rig {
    pub clock: Clock,
    pub phone: SimPhone,
    pub executor: Arc<Executor>,
    pub owner: Arc<Person>,
    pub settings: AgentSettings,
    pub sees: bool,
    pub data: tempfile::TempDir,
    pub library: Arc<Library>,
    pub sink: Sink,
    model: Option<Arc<dyn Model>>,
    sent: Arc<Mutex<Vec<Sent>>>,
}

impl Rig {
    pub fn new() -> Self {
        let clock = Clock::virtual_time();
        let phone = SimPhone::new(clock.clone());
        let executor = Executor::new(Arc::new(phone.clone()), clock.clone(), ToolSettings::default());
        let (owner, settings, sent) = Default::default();
        let data = tempfile::tempdir().unwrap();
        let (library, sink): (_, Sink) = (Library::new(data.path()), Arc::new(|_| {}));
        Self { clock, phone, executor, owner, settings, sees: true, data, library, sink, model: None, sent }
    }

    /// `decide` gets the call's number, from 0, and the newest text.
    pub fn model(
        &mut self,
        mut decide: impl FnMut(usize, &str) -> Result<Reply, ModelError> + Send + 'static,
    ) {
        let sent = self.sent.clone();
        sent.lock().clear();
        let model = Scripted::new(move |request: Request| {
            let text = request.newest_text();
            let picture = request.newest().iter().any(|content| matches!(content, Content::Image { .. }));
            let mut sent = sent.lock();
            sent.push(Sent { text: text.clone(), picture, turns: request.turns.to_vec() });
            decide(sent.len() - 1, &text)
        });
        self.model = Some(Arc::new(if self.sees { model } else { model.text_only() }));
    }

    /// Gives these replies in order, and the last for ever.
    pub fn replies(&mut self, replies: impl IntoIterator<Item = Reply>) {
        let replies = Vec::from_iter(replies);
        self.model(move |call, _| Ok(replies[call.min(replies.len() - 1)].clone()));
    }

    pub fn sent(&self) -> Vec<Sent> {
        self.sent.lock().clone()
    }

    pub async fn order(&self, text: &str) -> Report {
        self.run(Task { text: text.into(), lang: Lang::of_text(text).unwrap_or_default(), ..Task::default() })
            .await
    }

    pub async fn run(&self, task: Task) -> Report {
        let mut lease = self.executor.lease("test".into(), self.sink.clone()).await;
        Agent::new(self.model.clone(), self.settings.clone())
            .with_library(self.library.clone())
            .run(&task, &mut lease, &*self.owner)
            .await
    }
}

/// The model's own words, without what Tapline adds below them.
pub fn claim(report: &Report) -> &str {
    report.summary.lines().next().unwrap()
}

pub type Call = (&'static str, Value);

pub fn calls(calls: impl IntoIterator<Item = Call>) -> Reply {
    Reply::calling(calls)
}

pub fn prose(text: &str) -> Reply {
    Reply { text: text.into(), ..Reply::default() }
}

pub fn open(name: &str) -> Call {
    ("open_app", json!({"name": name}))
}

pub fn tap(text: &str) -> Call {
    ("tap", json!({"text": text}))
}

pub fn key(key: &str) -> Call {
    ("press_key", json!({"key": key}))
}

pub fn finish(summary: &str) -> Call {
    ("finish", json!({"summary": summary, "success": true}))
}

pub fn finish_if(sign: &str) -> Call {
    ("finish", json!({"summary": "as foreseen", "success": true, "if_visible": sign}))
}

/// The number on the line that holds `text`.
pub fn number(screen: &str, text: &str) -> u32 {
    let mut lines = screen.lines().filter(|line| line.contains(text));
    lines.find_map(|line| line.split(' ').next()?.parse().ok()).unwrap()
}
