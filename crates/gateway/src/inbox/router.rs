//! What an owner's new message is: a command, an answer, a correction or an order.

use super::{answers::answer_open_question, courtesies, voice, wordless};
use crate::{
    command_syntax::{ParsedCommand, PlainRequest, trim},
    commands::{CommandCall, Commands, FileCommand, plain_memory_request, plain_schedule_edit, queue_order},
    origin::Origin,
    state::{Shared, State},
    task::TaskId,
    text::{excerpt, plain},
};
use jiff::Timestamp;
use std::sync::Arc;
use tapline_agent::Script;
use tapline_base::{Lang, Words, words};
use tapline_channels::Incoming;
use tokio::sync::oneshot;

pub(crate) struct Router {
    pub shared: Arc<Shared>,
    pub commands: Commands,
}

/// What is left to do for a message once the state lock is free.
#[derive(Default)]
#[must_use]
pub(super) struct Routed {
    /// The order that it put in the queue, to be taken back if it cannot be stored.
    pub queued: Option<TaskId>,
    pub file_command: Option<FileCommand>,
}

impl Router {
    pub(super) fn route(
        self: &Arc<Self>,
        state: &mut State,
        origin: Origin,
        lang: Lang,
        mut message: Incoming,
    ) -> Routed {
        if self.route_to_hands(state, &origin, lang, &message) {
            return Routed::default();
        }
        message.quoted = self.without_secrets(&message.quoted);
        if voice::needs_transcript(&message) && state.queue.too_old(message.sent_at).is_none() {
            self.start_transcription(state, origin, lang, message);
            return Routed::default();
        }
        let newest_waiting = |state: &State| state.queue.waiting_jobs().map(|job| job.id).max();
        let before = newest_waiting(state);
        let file_command = self.route_words(state, origin, lang, message);
        let after = newest_waiting(state);
        Routed { queued: after.filter(|_| after > before), file_command }
    }

    fn route_words(
        &self,
        state: &mut State,
        origin: Origin,
        lang: Lang,
        mut message: Incoming,
    ) -> Option<FileCommand> {
        let was_spoken = voice::use_transcript(&mut message);
        message.text = self.shared.executor.mask_message(&message.text);
        let said = trim(&message.text);
        let has_more = !message.attachments.is_empty();
        let command = ParsedCommand::parse(said)
            .or_else(|| self.plain_command(state, &origin, said).filter(|_| !has_more));
        // Stopping is safe whenever and by whomever it was typed.
        let stops = command.as_ref().is_some_and(ParsedCommand::is_stop);
        if !stops && let Some(refusal) = self.refusal(state, &origin, said, message.sent_at) {
            let lang = self.shared.services.lang_or(Lang::of_text(said).unwrap_or(lang));
            state.outbox.say_about(&origin, lang, &refusal, said);
            return None;
        }
        let may_continue_paste = !stops && !has_more && !said.is_empty();
        let splits_at = self.shared.channels.splits_pastes_at(&origin.address);
        if may_continue_paste && state.queue.continue_paste(&origin, message.sent_at, said, splits_at) {
            return None;
        }
        if was_spoken {
            let heard = plain(&words!("I heard:", "我听到的是："), lang);
            state.outbox.post_silently(&origin, vec![heard, excerpt(said)]);
        }
        let call = CommandCall {
            origin,
            lang,
            text: command.as_ref().map_or(said, |command| command.argument).to_owned(),
            sent_at: message.sent_at,
            quoted: message.quoted,
            attachments: message.attachments,
        };

        if let Some(command) = command {
            // After `/later` comes an order, whatever its first word.
            if command.name != "later" && self.shared.channels.is_single_order_chat(&call.origin.address) {
                state.outbox.say(&call.origin, lang, &not_a_task());
                return None;
            }
            return self.commands.run(&self.shared, state, &command.name, call);
        }
        if call.text.is_empty() {
            wordless::route(&self.shared, state, call);
            return None;
        }
        if answer_open_question(state, &call) || courtesies::answer(&self.shared, state, &call) {
            return None;
        }
        let edit = plain_schedule_edit(&self.shared, state, &call)
            .or_else(|| plain_memory_request(&self.shared, state, &call));
        if edit.is_none() {
            let corrects = self.is_correction(state, &call);
            queue_order(&self.shared, state, &call, corrects);
        }
        edit
    }

    /// The command that "cancel", "hold on" or "go on" stands for at this moment.
    fn plain_command(&self, state: &State, sender: &Origin, said: &str) -> Option<ParsedCommand<'static>> {
        let request = PlainRequest::parse(said)?;
        let is_asked =
            state.approvals.is_asking(sender) || state.queue.task_asking(sender, &state.outbox).is_some();
        let is_busy = state.queue.jobs().next().is_some() || state.program_steps.receiver_count() > 0;
        let name = match request {
            PlainRequest::Stop => "stop",
            PlainRequest::Cancel if !is_asked => "stop",
            PlainRequest::Pause => "pause",
            PlainRequest::Wait if is_busy && !is_asked => "pause",
            PlainRequest::Resume if state.queue.is_paused() || (is_busy && !is_asked) => "resume",
            // An answer to the question; or with nothing under way, a follow-up for the model.
            PlainRequest::Cancel | PlainRequest::Wait | PlainRequest::Resume => return None,
        };
        Some(ParsedCommand { name: name.to_owned(), argument: "" })
    }

    /// In a chat that is made for one order, later words can only answer or stop that task.
    pub(super) fn route_follow_up(&self, state: &mut State, origin: Origin, said: &str) -> Routed {
        if state.queue.running_for(&origin).is_none() {
            return Routed::default();
        }
        let command = ParsedCommand::parse(said);
        let lang = state.chats.lang(&origin.address, None);
        let text = command.as_ref().map_or(said.trim(), |command| command.argument).to_owned();
        let call = CommandCall::words_only(origin, lang, text, self.shared.services.clock.now());
        let mut routed = Routed::default();
        match command.as_ref().map(|command| command.name.as_str()) {
            Some(name @ ("approve" | "always" | "deny" | "stop")) => {
                routed.file_command = self.commands.run(&self.shared, state, name, call);
            }
            Some(_) => {}
            None => _ = answer_open_question(state, &call),
        }
        routed
    }

    /// Runs to its end even if the caller is dropped, as a listener is when the network changes.
    pub(super) async fn run_file_command(&self, command: FileCommand) {
        let shared = self.shared.clone();
        let (done, finished) = oneshot::channel::<()>();
        self.shared.services.spawn_awake(async move {
            command.run(&shared).await;
            drop(done);
        });
        finished.await.ok();
    }

    /// Flushes. If that fails, these orders are refused, so that none runs once there is room again.
    pub(super) async fn store_or_refuse(&self, queued: &[TaskId]) {
        if let Err(why) = self.shared.flush().await {
            tracing::warn!("{why}");
            let state = &mut *self.shared.state.lock();
            state.queue.refuse(queued, &why, &mut state.outbox);
        }
    }

    fn refusal(&self, state: &State, origin: &Origin, said: &str, sent_at: Timestamp) -> Option<Words> {
        if self.was_typed_by_agent(origin, said) {
            tracing::warn!("refused a message that the agent typed itself");
            return Some(words!(
                "I ignored this, because I typed the same words on the phone a moment ago. If it is yours, put it another way:",
                "这条消息与我刚在手机上输入的文字相同，已忽略。如果确实是你发的，请换个说法："
            ));
        }
        state.queue.too_old(sent_at)
    }

    pub(super) fn was_typed_by_agent(&self, origin: &Origin, said: &str) -> bool {
        let is_remote = !self.shared.channels.is_local(&origin.address.channel);
        is_remote && !said.is_empty() && self.shared.executor.typed_lately(said)
    }

    /// A correction is only words: an attachment, a script or a schedule needs a task of its own.
    pub(super) fn is_correction(&self, state: &State, call: &CommandCall) -> bool {
        state.queue.running_for(&call.origin).is_some()
            && call.attachments.is_empty()
            && !Script::is_meant(&call.text)
            && tapline_times::split_order(&call.text, &self.shared.services.local_time()).is_none()
    }
}

pub(crate) fn not_a_task() -> Words {
    words!(
        "That is a chat command, not a task. Send it in a chat with the bot.",
        "这是聊天命令，不是任务。请在与机器人的聊天中发送。"
    )
}
