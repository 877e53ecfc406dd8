//! The tools that steer the conversation, not the phone.

use crate::routine::RunRoutine;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use tapline_base::words;
use tapline_steps::{Executor, ToolInfo};

#[derive(Deserialize, JsonSchema)]
pub struct Finish {
    pub summary: String,
    pub success: bool,
    /// what shows only after the last action: a title, the text sent or saved
    pub if_visible: Option<String>,
    /// or what it may take away, as the button tapped. A wrong guess only returns the screen
    pub if_gone: Option<String>,
    /// set if these steps suit this task any day; then_read if the answer must be reread
    pub reusable: Option<Reusable>,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reusable {
    Steps,
    ThenRead,
}

#[derive(Deserialize, JsonSchema)]
pub struct AskUser {
    pub question: String,
    pub hand_over: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
pub struct RepeatActions {
    pub actions: Vec<Repeated>,
    pub times: usize,
}

#[derive(Deserialize, JsonSchema)]
pub struct Repeated {
    pub tool: String,
    #[serde(default)]
    pub args: Map<String, Value>,
}

pub struct ControlTools {
    pub ask_user: ToolInfo,
    pub repeat_actions: ToolInfo,
    pub run_routine: ToolInfo,
    pub finish: ToolInfo,
}

impl ControlTools {
    pub fn new() -> Self {
        Self {
            ask_user: ToolInfo::of::<AskUser>(
                "ask_user",
                "Ask the owner and wait. hand_over: they must act on the phone",
                words!("Ask you a question, or hand a step to you", "向你提问，或把某一步交给你"),
            ),
            repeat_actions: ToolInfo::of::<RepeatActions>(
                "repeat_actions",
                "Run a list of tool calls several times over",
                words!("Repeat steps", "重复执行若干步骤"),
            ),
            run_routine: ToolInfo::of::<RunRoutine>(
                "run_routine",
                "Run a listed routine, from any screen; it asks for approvals itself",
                words!("Run a routine", "运行例程"),
            ),
            finish: ToolInfo::of::<Finish>(
                "finish",
                "The only way to end a task, done or not. summary is the answer to the owner; success only if the screen bore it out",
                words!("End the task", "结束任务"),
            ),
        }
    }

    /// `finish` cannot be switched off.
    pub fn offered(&self, executor: &Executor) -> Vec<ToolInfo> {
        let optional =
            [&self.ask_user, &self.repeat_actions].into_iter().filter(|tool| executor.is_on(tool.name));
        optional.chain([&self.finish]).cloned().collect()
    }
}

/// The agent's own tools that an owner may switch off.
pub fn optional_tools() -> impl Iterator<Item = ToolInfo> {
    let ControlTools { ask_user, repeat_actions, .. } = ControlTools::new();
    [ask_user, repeat_actions].into_iter()
}
