//! Keeps the facts that a model proposes, once the owner has agreed.

use crate::{
    origin::Origin,
    state::{Shared, on_disk_thread},
};
use async_trait::async_trait;
use std::sync::Arc;
use tapline_base::Words;
use tapline_steps::Remembering;

/// Carries out the `remember` tool for one task.
pub(crate) struct TaskMemory {
    pub shared: Arc<Shared>,
    pub origin: Origin,
}

#[async_trait]
impl Remembering for TaskMemory {
    fn check(&self, fact: &str) -> Result<String, Words> {
        let for_everyone = self.shared.channels.is_local(&self.origin.address.channel);
        self.shared.facts.check(&self.origin, for_everyone, fact)
    }

    async fn keep(&self, fact: String) -> Result<(), Words> {
        let shared = self.shared.clone();
        let origin = self.origin.clone();
        on_disk_thread(move || keep_fact(&shared, &origin, &fact)).await
    }
}

/// Waits for the disk. What is said on the console or terminal goes with everyone's tasks.
pub(crate) fn keep_fact(shared: &Shared, origin: &Origin, fact: &str) -> Result<(), Words> {
    shared.facts.add(origin, shared.channels.is_local(&origin.address.channel), fact)
}
