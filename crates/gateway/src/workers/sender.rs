//! Sends one chat's messages until the outbox has nothing more for it.

use crate::{
    origin::Address,
    outbox::{NextSend, PanelMark, ProgressUpdate, QueuedMessage},
    state::{Shared, on_disk_thread},
};
use std::{sync::Arc, time::Duration};
use tapline_base::{Awake, Part, Words, words};
use tapline_channels::{Channel, ChannelError, Outgoing, Purpose};
use tokio::sync::Notify;

const SEND_LIMIT: Duration = Duration::from_secs(300);
/// Short, since messages wait behind it.
const PROGRESS_LIMIT: Duration = Duration::from_secs(10);

pub(crate) fn start(shared: Arc<Shared>, address: Address, wake: Arc<Notify>) {
    let services = shared.services.clone();
    services.spawn(Sender { shared, address }.run(wake, services.host.stay_awake()));
}

struct Sender {
    shared: Arc<Shared>,
    address: Address,
}

impl Sender {
    async fn run(self, wake: Arc<Notify>, mut awake: Awake) {
        let services = &self.shared.services;
        loop {
            let next = self.shared.state.lock().outbox.next_send(&self.address);
            match next {
                NextSend::Message(channel, message) => self.send_next_piece(&*channel, &message).await,
                NextSend::Progress(channel, update) => self.send_progress(&*channel, &update).await,
                NextSend::WaitUntil(time) => {
                    drop(awake);
                    tokio::select! {
                        () = services.clock.sleep_until(time) => {}
                        () = wake.notified() => {}
                    }
                    awake = services.host.stay_awake();
                }
                NextSend::Nothing => return,
            }
        }
    }

    async fn send_next_piece(&self, channel: &dyn Channel, message: &QueuedMessage) {
        let Self { shared, address } = self;
        let parts = match self.read_parts(message).await {
            Ok(parts) => parts,
            Err(why) => {
                tracing::warn!(channel = address.channel, "a stored reply cannot be read: {why}");
                let kept_as = shared.spool.set_aside(message.id);
                return shared.state.lock().outbox.replace_unreadable(address, message.id, kept_as);
            }
        };
        let mut pieces = channel.split(parts);
        let Some(last) = pieces.len().checked_sub(1) else {
            return shared.state.lock().outbox.finish(address, message.id);
        };
        // The channel may have been updated since the first piece left, and now make fewer.
        let index = message.pieces_sent.min(last);
        let mut piece = pieces.swap_remove(index);
        drop(pieces);

        let abilities = channel.abilities(&address.chat);
        let attempt = shared.state.lock().outbox.begin_attempt(message, last - index, abilities);
        // Stored first: after a crash, a delivered result must not be reported as cut off, nor
        // its number be given to another piece.
        shared.flush_or_warn().await;
        // The answer to a question with buttons renews the quota anyway.
        if piece.iter().all(|part| part.text().is_some()) {
            piece.extend(shared.state.lock().outbox.quota_reminder(address, &attempt));
        }
        let outgoing = Outgoing {
            chat: &address.chat,
            parts: &piece,
            key: &format!("{}-{}", message.id, message.pieces_sent),
            anchor: &attempt.count.anchor,
            number: attempt.count.sent,
            purpose: message.purpose,
            silent: message.silent || index > 0,
        };
        let result = match message.panel {
            Some(mark) => self.send_panel(channel, outgoing, mark, abilities.edit_picture && last == 0).await,
            None => self.within(SEND_LIMIT, channel.send(outgoing)).await,
        };
        shared.state.lock().outbox.end_attempt(address, attempt, result);
        shared.flush_or_warn().await;
    }

    /// Replaces the last picture if it can, as it cannot once the owner has deleted that.
    async fn send_panel(
        &self,
        channel: &dyn Channel,
        piece: Outgoing<'_>,
        mark: PanelMark,
        may_edit: bool,
    ) -> Result<String, ChannelError> {
        let may_edit = may_edit && piece.parts.iter().any(Part::is_media);
        let last = self.shared.state.lock().outbox.begin_panel(&self.address, mark);
        if let Some(id) = last.filter(|_| may_edit) {
            match self.within(SEND_LIMIT, channel.edit(&id, piece)).await {
                Err(ChannelError::Rejected(_)) => {}
                edited => return edited.map(|()| id),
            }
        }
        let sent = self.within(SEND_LIMIT, channel.send(piece)).await;
        self.shared.state.lock().outbox.end_panel(&self.address, sent.clone().ok().filter(|_| may_edit));
        sent
    }

    async fn read_parts(&self, message: &QueuedMessage) -> Result<Vec<Part>, Words> {
        if !message.is_spooled() {
            return Ok(message.parts.clone());
        }
        let spool = self.shared.spool.clone();
        let id = message.id;
        on_disk_thread(move || spool.read(id).map_err(|error| Words::same(error.to_string()))).await
    }

    async fn send_progress(&self, channel: &dyn Channel, update: &ProgressUpdate) {
        let Self { shared, address } = self;
        let abilities = channel.abilities(&address.chat);
        if abilities.reply_quota.is_some() {
            shared.flush_or_warn().await;
        }
        let first_piece = channel.split(vec![update.line.clone()]).into_iter().next().unwrap_or_default();
        let outgoing = Outgoing {
            chat: &address.chat,
            parts: &first_piece,
            key: &format!("{}-{}-{}", update.id, update.count.round, update.count.sent),
            anchor: &update.count.anchor,
            number: update.count.sent,
            purpose: Purpose::Progress,
            silent: true,
        };
        let result = match &update.vendor_id {
            Some(id) => self.within(PROGRESS_LIMIT, channel.edit(id, outgoing)).await.map(|()| id.clone()),
            None => self.within(PROGRESS_LIMIT, channel.send(outgoing)).await,
        };
        shared.state.lock().outbox.end_progress_update(address, update, abilities, result);
    }

    async fn within<T>(
        &self,
        limit: Duration,
        send: impl Future<Output = Result<T, ChannelError>>,
    ) -> Result<T, ChannelError> {
        let answered = self.shared.services.clock.timeout(limit, send).await;
        answered.unwrap_or_else(|_| {
            Err(ChannelError::transient(words!("The chat did not answer.", "渠道没有响应。")))
        })
    }
}
