use serde::{Deserialize, Serialize};
use std::time::Duration;

/// The `[agent]` section.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("label" = ["Agent", "智能体"]))]
pub struct AgentSettings {
    #[schemars(range(min = 1), extend(
        "label" = ["Rounds per task", "每个任务的轮数"],
        "help" = ["Model calls before you are asked whether to go on.", "调用模型达到这个次数后，会询问你是否继续。"]
    ))]
    pub max_rounds: u32,
    #[schemars(range(min = 1), extend(
        "label" = ["Minutes per task", "每个任务的分钟数"],
        "help" = ["Time spent waiting for you does not count.", "等待你回复的时间不计入。"]
    ))]
    pub max_minutes: u32,
    #[schemars(range(min = 1), extend(
        "label" = ["Tokens per task", "每个任务的 token 数"],
        "help" = ["Sent and received together.", "输入和输出合计。"]
    ))]
    pub max_tokens: u64,
    #[schemars(extend(
        "label" = ["Routines", "例程"],
        "help" = ["Learn finished tasks, and repeat them with no model.", "记住完成过的任务，再次执行时不调用模型。"]
    ))]
    pub routines: bool,
}

impl Default for AgentSettings {
    fn default() -> Self {
        Self { max_rounds: 40, max_minutes: 20, max_tokens: 400_000, routines: true }
    }
}

impl AgentSettings {
    pub(crate) fn time_budget(&self) -> Duration {
        Duration::from_secs(u64::from(self.max_minutes) * 60)
    }
}
