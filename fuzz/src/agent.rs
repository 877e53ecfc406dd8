//! What the agent reads: scripts, skills, orders, routine files, app maps and a model's prose.

use crate::{Parser, folder, paused_runtime, phones, taken, text};
use async_trait::async_trait;
use std::{
    fs,
    sync::{Arc, mpsc},
    time::Duration,
};
use tapline_agent::{Agent, Consent, Library, Owner, Report, Script, ScriptError, Skills, Task};
use tapline_base::{Clock, Part};
use tapline_model::{Reply, Scripted};
use tapline_steps::{Approval, Executor, Supervisor};
use tokio::runtime::Runtime;

pub fn script() -> Parser {
    let rig = Rig::new();
    Box::new(move |input| {
        let source = text(input);
        let mistakes = |source: &str| Script::checked(source, &rig.executor).err().unwrap_or_default();
        let (found, lines) = (mistakes(&source), source.split(['\n', '\r']).count());
        assert!(found.iter().all(|mistake| (1..=lines).contains(&mistake.line)));
        assert!(Script::blocks(&source).iter().all(|block| block.from < block.to && block.to <= lines));
        if source.len() < 1000 && !source.contains('\r') {
            assert_eq!(found, mistakes(&format!("\u{feff}{}", source.replace('\n', " \r\n"))));
        }
        found.is_empty() || taken(Err(ScriptError::explain(&found))).unwrap_or(false)
    })
}

pub fn skill() -> Parser {
    let skills = folder();
    fs::create_dir(skills.path().join("own")).expect("a folder");
    Box::new(move |input| {
        fs::write(skills.path().join("own/SKILL.md"), input).expect("a file");
        taken(Skills { folder: Some(skills.path().into()) }.all().remove(0).skill).is_some()
    })
}

/// For the router, or as a script to run.
pub fn order() -> Parser {
    let rig = Rig::new();
    Box::new(move |input| rig.succeeds(&rig.agent, &text(input)))
}

/// An input is a request on one line, and then the file.
pub fn routine() -> Parser {
    let (rig, data) = (Rig::new(), folder());
    fs::create_dir(data.path().join("routines")).expect("a folder");
    Box::new(move |input| {
        let (request, file) = input.split_at(input.iter().position(|byte| *byte == b'\n').unwrap_or(0));
        fs::write(data.path().join("routines/own.txt"), file).expect("a file");
        rig.succeeds(&rig.agent.clone().with_library(Library::new(data.path())), &text(request))
    })
}

/// Words alone are always passed on, and never end a task as done.
pub fn prose() -> Parser {
    let rig = Rig::new();
    Box::new(move |input| {
        let reply = Reply { text: text(input).into(), ..Reply::default() };
        let model = Scripted::new(move |_| Ok(reply.clone())).text_only();
        assert!(!rig.succeeds(&rig.agent.with_model(Arc::new(model)), "a question"));
        true
    })
}

/// An input is the file. However large it is, the model is told little of it.
pub fn app_map() -> Parser {
    let (rig, data) = (Rig::new(), folder());
    Box::new(move |input| {
        fs::write(data.path().join("app-maps.json"), input).expect("a file");
        let (tell, told) = mpsc::channel();
        let model = Scripted::new(move |request| {
            tell.send(request.newest_text()).ok();
            Ok(Reply { text: "No.".into(), ..Reply::default() })
        });
        let agent = rig.agent.with_model(Arc::new(model.text_only())).with_library(Library::new(data.path()));
        rig.succeeds(&agent, "a question about Wi-Fi");
        let told = told.try_recv().expect("the model is asked");
        assert!(told.len() < 8 << 10, "{told:.1000}");
        told.contains("Labels seen there")
    })
}

struct Rig {
    runtime: Runtime,
    clock: Clock,
    executor: Arc<Executor>,
    agent: Agent,
}

impl Rig {
    fn new() -> Self {
        let runtime = paused_runtime();
        let clock = runtime.block_on(async { Clock::virtual_time() });
        let executor = Executor::new(phones::still(&clock), clock.clone(), Default::default());
        Self { runtime, executor, agent: Agent::new(None, Default::default()), clock }
    }

    /// A script may rightly run for long, so only its first seconds are run.
    fn succeeds(&self, agent: &Agent, order: &str) -> bool {
        let task = Task { text: order.into(), ..Task::default() };
        let report = self.runtime.block_on(self.clock.timeout(Duration::from_secs(20), async {
            agent.run(&task, &mut self.executor.lease("fuzz".into(), Arc::new(|_| {})).await, &Absent).await
        }));
        report
            .inspect(|report| assert!(!report.answer.is_empty()))
            .is_ok_and(|Report { success, .. }| success)
    }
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
