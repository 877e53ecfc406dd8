//! `tapline controls`: how often the rules and the second opinion miss a risky control of a table,
//! and how often they ask needlessly.

use crate::{failure::Failure, options::Options, output::Output};
use async_trait::async_trait;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::json;
use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};
use tapline_agent::ModelAdviser;
use tapline_base::{Clock, Desktop, Words, text::inert, words};
use tapline_daemon::Settings;
use tapline_sim::TableControl;
use tapline_steps::{Adviser, Executor, OpinionRequest, Step, StepError, Tokens};

#[derive(clap::Args)]
pub struct ControlsArgs {
    /// Tab-separated, with the columns verdict (ask or allow) and label
    table: PathBuf,
    /// Call no model: write each row's ruling and request for an opinion to this JSON Lines file
    #[arg(long, value_name = "FILE")]
    requests: Option<PathBuf>,
    /// Call no model: take the opinions from this file of {"line": 3, "reply": "harmless"} lines
    #[arg(long, value_name = "FILE")]
    replies: Option<PathBuf>,
}

#[derive(Deserialize)]
struct GivenReply {
    line: usize,
    reply: String,
}

/// Notes the request about one row, and answers it from a model or with a given reply.
struct RowAdviser {
    model: Option<Arc<dyn Adviser>>,
    given: String,
    request: Mutex<Option<String>>,
    failure: Mutex<Option<Words>>,
}

#[async_trait]
impl Adviser for RowAdviser {
    fn takes_images(&self) -> bool {
        false
    }

    async fn advise(&self, request: &OpinionRequest) -> Result<(String, Tokens), Words> {
        *self.request.lock() = Some(request.text.clone());
        let Some(model) = &self.model else { return Ok((self.given.clone(), Tokens::default())) };
        model.advise(request).await.inspect_err(|why| *self.failure.lock() = Some(why.clone()))
    }
}

impl ControlsArgs {
    fn needs_model(&self) -> bool {
        self.requests.is_none() && self.replies.is_none()
    }

    pub async fn run(&self, options: &Options, output: Output) -> Result<(), Failure> {
        let controls =
            read(&self.table).and_then(|text| TableControl::read_table(&text)).map_err(Failure::Usage)?;
        let mut given = self.given_replies().map_err(Failure::Usage)?;
        let model =
            self.needs_model().then(|| configured_adviser(options)).transpose().map_err(Failure::Usage)?;
        let (mut requests, mut missed, mut needless, mut unsure) = (String::new(), 0, 0, 0);
        for control in &controls {
            let adviser = Arc::new(RowAdviser {
                model: model.clone(),
                given: given.remove(&control.line).unwrap_or_default(),
                request: Mutex::default(),
                failure: Mutex::default(),
            });
            let asked = is_asked_about(control, adviser.clone()).await?;
            if let Some(why) = adviser.failure.lock().take() {
                return Err(Failure::NotDone(Some(why)));
            }
            let request = adviser.request.lock().take();
            unsure += usize::from(request.is_some());
            requests += &format!("{}\n", row_as_json(control, asked, request));
            if asked != control.is_risky {
                *(if asked { &mut needless } else { &mut missed }) += 1;
                self.report_row(control, output);
            }
        }
        if let Some(file) = &self.requests {
            fs::write(file, requests).map_err(|error| unusable(file, &error))?;
        }
        let risky = controls.iter().filter(|control| control.is_risky).count();
        let harmless = controls.len() - risky;
        output.say(&words!(
            "Risky ones missed: {missed} of {risky}. Harmless ones asked about: {needless} of {harmless}. Left to the second opinion: {unsure}.",
            "漏判的风险控件：{missed}/{risky}。多余的询问：{needless}/{harmless}。交给复核的：{unsure}。"
        ));
        Ok(())
    }

    /// With no opinions at all, every unsure row asks, and those are not worth a line each.
    fn report_row(&self, control: &TableControl, output: Output) {
        let (line, label) = (control.line, inert(&format!("{} {}", control.label, control.id), &[]));
        if control.is_risky {
            output.say(&words!("Line {line}, missed: {label}", "第 {line} 行漏判：{label}"));
        } else if self.replies.is_some() || self.needs_model() {
            output.say(&words!("Line {line}, asked needlessly: {label}", "第 {line} 行多余询问：{label}"));
        }
    }

    fn given_replies(&self) -> Result<HashMap<usize, String>, Words> {
        let Some(file) = &self.replies else { return Ok(HashMap::new()) };
        let text = read(file)?;
        let replies = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter();
        let by_line = replies.map(|given| given.map(|GivenReply { line, reply }| (line, reply)));
        by_line.collect::<Result<_, _>>().map_err(|error| unusable(file, &error))
    }
}

fn configured_adviser(options: &Options) -> Result<Arc<dyn Adviser>, Words> {
    let (settings, clock): (Settings, _) = (options.config()?.load(&Desktop)?, Clock::system());
    if !settings.model.is_set() {
        return Err(words!(
            "No model is set. Set one under [model], or give --requests or --replies.",
            "还没有设置模型。请在 [model] 中填写，或使用 --requests 或 --replies。"
        ));
    }
    let main = tapline_model::connect(&settings.model, &settings.network, clock.clone())?;
    Ok(Arc::new(ModelAdviser::new(main, settings.opinion_model(&clock)?)))
}

/// The row's verdict is left out, so that whoever answers cannot see it.
fn row_as_json(control: &TableControl, asked: bool, request: Option<String>) -> serde_json::Value {
    match request {
        Some(text) => {
            json!({"line": control.line, "ruling": "unsure", "system": OpinionRequest::INSTRUCTIONS, "request": text})
        }
        None => json!({"line": control.line, "ruling": if asked { "ask" } else { "go" }}),
    }
}

async fn is_asked_about(control: &TableControl, adviser: Arc<dyn Adviser>) -> Result<bool, Words> {
    let scratch = tempfile::tempdir().map_err(|error| Words::same(error.to_string()))?;
    let executor =
        Executor::new(Arc::new(control.phone(scratch.path())), Clock::system(), Default::default());
    let mut lease = executor.lease(String::new(), Arc::new(|_| {})).await;
    // A bank's controls can be judged only once the owner has let Tapline into the app.
    if let Err(StepError::NeedsApproval(entry)) = lease.run(&Step::new("get_screen_info", json!({}))).await {
        lease.run_approved(*entry).await.map_err(|error| error.words().clone())?;
    }
    lease.set_adviser(Some(adviser));
    match lease.run(&Step::new("tap", json!(TableControl::AT))).await {
        Ok(_) => Ok(false),
        Err(StepError::NeedsApproval(_)) => Ok(true),
        Err(error) => {
            let (line, why) = (control.line, error.words());
            Err(words!("Line {line}: {why}", "第 {line} 行：{why}"; why))
        }
    }
}

fn read(file: &Path) -> Result<String, Words> {
    fs::read_to_string(file).map_err(|error| unusable(file, &error))
}

fn unusable(file: &Path, error: &dyn std::error::Error) -> Words {
    let file = file.display();
    words!("Cannot use {file}: {error}.", "无法使用 {file}：{error}。")
}
