//! What is different for a program that uses the phone: it is no owner, and has no chat of its own.

use crate::{Address, Gateway, Origin, TaskId, gateway::Desk};
use tapline_base::{Lang, Part};
use tapline_channels::Purpose;

/// The phone's own chat is made of notifications, so it hears through `Host::notify` instead.
const PHONE_CHAT: &str = "phone";

impl Origin {
    /// The control API, its command-line verbs and MCP.
    pub fn program() -> Self {
        Self::door("api")
    }

    /// The console's debug page. Its user is an owner, who answers an approval in the page.
    pub fn debug_page() -> Self {
        Self::door("console")
    }
}

impl Gateway {
    /// Puts a question into every owner's direct chat, the console's and the terminal's.
    pub fn ask_everyone(&self, lang: Lang, parts: impl Fn(Lang) -> Vec<Part>) {
        self.desk().ask_everyone(lang, parts);
    }

    /// Who gives second opinions on a program's steps, if a model is set.
    pub fn adviser(&self) -> Option<std::sync::Arc<dyn tapline_steps::Adviser>> {
        let desk = self.desk();
        desk.agent.adviser(desk.tokens_left_today())
    }

    /// Runs a program's step; `None` if `/stop` or [`stop`](Gateway::stop) ended it.
    pub async fn unless_stopped<T>(&self, step: impl Future<Output = T>) -> Option<T> {
        let mut stops = self.0.stops.subscribe();
        tokio::select! {
            biased;
            _ = stops.changed() => None,
            done = step => Some(done),
        }
    }

    /// Returns at once unless the owner has sent `/pause`.
    pub async fn wait_while_paused(&self) {
        self.0.paused.subscribe().wait_for(|paused| !paused).await.ok();
    }

    /// Answers the approval that the debug page's step waits for. False if it is no longer open.
    pub fn answer_from_debug_page(&self, task: TaskId, consent: tapline_steps::Consent) -> bool {
        let mut desk = self.desk();
        desk.awaits_approval(task) && desk.settle_approval(consent, Some(&Origin::debug_page()))
    }

    /// As [`answer`](Gateway::answer), but an approval is left open.
    pub fn answer_as_program(&self, task: TaskId, text: &str) -> bool {
        let mut desk = self.desk();
        !desk.awaits_approval(task) && desk.close_question(task, Some(text))
    }
}

impl Desk<'_> {
    pub fn programs_steps(&self) -> usize {
        self.gateway.0.stops.receiver_count()
    }

    pub fn ask_everyone(&mut self, lang: Lang, parts: impl Fn(Lang) -> Vec<Part>) {
        let local = self.links.keys().filter(|name| self.is_local(name) && *name != PHONE_CHAT);
        let mut chats: Vec<_> = local.map(|name| (name.clone(), name.clone())).collect();
        chats.extend(self.owners().into_iter().map(|owner| (owner.channel, owner.id)));
        for (channel, id) in chats {
            let address = Address::direct(&channel, &id);
            let parts = parts(self.lang_of(&address, Some(lang)));
            self.post_as(Purpose::Question, &Origin { address, owner: Some(id) }, parts);
        }
    }
}
