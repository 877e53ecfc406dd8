//! The handle's methods for what is kept: owners, schedules, history, the audit log and usage.

use super::Gateway;
use crate::{
    audit::AuditEntry, events::GatewayEvent, history::History, origin::Origin, owners::Owner,
    pairing::PairingCode, schedule_edits, schedules::ScheduleInfo, state::Shared, task::TaskId, usage::Usage,
};
use async_trait::async_trait;
use std::sync::Arc;
use tapline_agent::{AppMaps, Skills};
use tapline_base::{Words, words};
use tapline_model::{Failure, Model, ModelError, ModelWrapper, Reply, Request};
use tapline_times::{Change, Edit};

impl Gateway {
    pub fn owners(&self) -> Vec<Owner> {
        self.shared().owners.all()
    }

    /// What to call whoever gave an order from afar: their name, or else their channel's.
    pub fn name_of(&self, origin: &Origin) -> Option<String> {
        self.shared().owners.remote_name(origin)
    }

    /// A one-time code, which replaces the one before.
    pub fn new_pairing_code(&self) -> PairingCode {
        let code = self.state().pairing.new_code(self.shared().services.clock.uptime());
        self.shared().services.events.publish(GatewayEvent::PairingChanged);
        code
    }

    /// Whether that code would still make an owner.
    pub fn is_pairing_code(&self, code: &str) -> bool {
        self.state().pairing.is_open(code, self.shared().services.clock.uptime())
    }

    pub fn withdraw_pairing_code(&self, code: &str) {
        self.state().pairing.withdraw(code);
    }

    /// What this owner has told `/remember`.
    pub fn own_facts(&self, owner: &Origin) -> Vec<String> {
        self.shared().facts.own(owner)
    }

    /// Makes someone an owner without a code, and tells the others.
    pub fn add_owner(&self, channel: &str, id: &str, name: &str) -> Result<(), Words> {
        self.shared().add_owner(channel, id, name)
    }

    /// Their tasks, unsent replies, schedules and facts go with them.
    pub fn remove_owner(&self, channel: &str, id: &str) -> Result<(), Words> {
        self.shared().remove_owner(channel, id)
    }

    pub fn schedules(&self) -> Vec<ScheduleInfo> {
        let now = self.shared().services.local_time();
        self.shared().schedules.all().iter().map(|schedule| schedule.info(&now)).collect()
    }

    /// Does what `/schedules` does with `text`, such as `cancel 2`, for a caller that knows its owner.
    pub fn edit_schedule(&self, text: &str) -> Result<Words, Words> {
        if let Some((change, id)) = Change::parse(text) {
            return schedule_edits::change_directly(self.shared(), &change, id);
        }
        match Edit::parse(text, self.shared().services.local_time().date()) {
            Some((edit, Some(id))) => schedule_edits::apply(self.shared(), edit, id),
            _ => Err(schedule_edits::usage()),
        }
    }

    /// The schedules that run this saved script.
    pub fn schedules_running(&self, script: &str) -> Vec<ScheduleInfo> {
        let now = self.shared().services.local_time();
        let schedules = schedule_edits::schedules_running(self.shared(), script);
        schedules.iter().map(|schedule| schedule.info(&now)).collect()
    }

    /// Points schedules at a script's new name. Call it before the old one is removed.
    pub fn follow_script(&self, old: &str, new: &str) -> Result<(), Words> {
        schedule_edits::rename_script(self.shared(), old, new)
    }

    pub fn skills(&self) -> Skills {
        self.shared().skills()
    }

    pub fn history(&self) -> &History {
        &self.shared().history
    }

    /// Tasks, their timelines, and what later tasks would have been told of them and of their apps.
    pub async fn erase_history(&self) -> Result<(), Words> {
        self.state().chats.forget_all_exchanges();
        let erased = self.history().erase().and(AppMaps::in_folder(self.folder().path()).erase());
        erased.and(self.shared().purge().await)
    }

    /// The newest first.
    pub fn audit_log(&self, limit: usize) -> Vec<AuditEntry> {
        self.shared().audit.newest(limit)
    }

    /// A task's approvals, answers, corrections and pauses, the oldest first.
    pub fn owner_actions(&self, task: TaskId) -> Vec<AuditEntry> {
        self.shared().audit.owner_actions(task)
    }

    /// JSON lines, the oldest first.
    pub fn audit_export(&self) -> String {
        self.shared().audit.export()
    }

    pub fn usage(&self) -> Usage {
        self.state().usage.read()
    }

    /// For calls outside any task, such as a check of the model: they too count, and obey the cap.
    pub fn metered(&self, model: Arc<dyn Model>) -> impl Model + use<> {
        MeteredModel { shared: self.shared().clone(), model }
    }
}

struct MeteredModel {
    shared: Arc<Shared>,
    model: Arc<dyn Model>,
}

#[async_trait]
impl ModelWrapper for MeteredModel {
    fn wrapped(&self) -> &dyn Model {
        &*self.model
    }

    async fn ask_wrapped(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        if self.shared.state.lock().usage.is_used_up() {
            let why = words!(
                "Today's tokens are used up, so the model was not called. Raise [gateway] daily_tokens, or wait until midnight.",
                "今日的 token 已用完，因此没有调用模型。请调高 [gateway] daily_tokens，或等到明天。"
            );
            return Err(ModelError { kind: Failure::Final, why });
        }
        let reply = self.model.ask(request).await?;
        self.shared.state.lock().usage.count_call(&reply.usage);
        self.shared.flush_or_warn().await;
        Ok(reply)
    }
}
