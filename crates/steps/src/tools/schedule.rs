//! The `schedule` tool. The gateway, which keeps the schedules, registers it and carries it out.

use crate::{Lease, StepError, StepOutput, Tool};
use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use tapline_base::{Words, words};

/// Sets and changes schedules for the task that holds the lease.
#[async_trait]
pub trait Scheduling: Send + Sync {
    async fn run(&self, call: ScheduleTool, lease: &mut Lease) -> Result<StepOutput, StepError>;
}

#[derive(Deserialize, JsonSchema)]
pub struct ScheduleTool {
    /// every Mon-Fri at 08:55 | 2027-03-01 at 19:00 | in 20 minutes | battery below 20% | notification from X contains "y"
    pub when: Option<String>,
    /// an order, "remind me to …" or "forward it"
    pub task: Option<String>,
    /// list | cancel/pause/resume N | skip/also N DATE | time/task N NEW
    pub edit: Option<String>,
    /// for "tell me when X": task names app, item and X; when: every hour
    pub watch: Option<WatchKind>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WatchKind {
    Once,
    Always,
}

impl Tool for ScheduleTool {
    const NAME: &str = "schedule";
    const ACTS: bool = true;
    const DESCRIPTION: &str =
        "Run a task later, repeatedly or on an event (when, task), or manage those (edit)";

    fn about() -> Words {
        words!(
            "Set and change schedules and triggers, once you approve",
            "经你批准后，设置和修改定时任务与触发器"
        )
    }

    async fn run(self, lease: &mut Lease) -> Result<StepOutput, StepError> {
        let scheduling = lease.scheduling.clone().ok_or_else(|| {
            words!(
                "Schedules are set only by an owner's own order, in a chat or the console.",
                "定时任务只能由主人在聊天或控制台中亲自设置。"
            )
        })?;
        scheduling.run(self, lease).await
    }
}
