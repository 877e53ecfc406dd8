//! The `remember` tool. The gateway, which keeps the facts, registers it and carries it out.

use crate::{Concern, Lease, Risk, StepError, StepOutput, Tool};
use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use tapline_base::{Words, words};

/// Keeps facts about whoever gave the task that holds the lease.
#[async_trait]
pub trait Remembering: Send + Sync {
    /// The fact as it would be kept, or why it would not be.
    fn check(&self, fact: &str) -> Result<String, Words>;

    async fn keep(&self, fact: String) -> Result<(), Words>;
}

#[derive(Deserialize, JsonSchema)]
pub struct RememberTool {
    pub fact: String,
}

impl Tool for RememberTool {
    const NAME: &str = "remember";
    const ACTS: bool = true;
    const DESCRIPTION: &str = "Keep a fact about the owner";

    fn about() -> Words {
        words!("Keep a fact about you, once you agree", "经你同意后，记住关于你的一件事")
    }

    async fn run(self, lease: &mut Lease) -> Result<StepOutput, StepError> {
        let memory = lease.remembering.clone().ok_or_else(|| {
            words!(
                "Facts are kept only on an owner's own order, in a chat or the console.",
                "只有主人在聊天或控制台中下达的指令才能让我记住事情。"
            )
        })?;
        let fact = memory.check(&self.fact)?;
        let doing = words!("remember “{fact}”", "记住“{fact}”");
        let summary = words!("Remember: {fact}", "记住：{fact}");
        lease
            .require_approval(Concern { unchanged: fact.clone(), ..Concern::new(Risk::Remember, summary) })?;
        memory.keep(fact).await?;
        Ok(StepOutput { doing, ..StepOutput::default() })
    }
}
