//! Works one chat's lane until there is nothing that it may send.

use super::{Replies, letter::Letter};
use crate::{Address, Gateway, gateway::Desk};
use std::{sync::Arc, time::Duration};
use tapline_base::{Awake, Part, words};
use tapline_channels::{Abilities, Channel, ChannelError, Outgoing, Purpose};
use tapline_net::Backoff;
use tokio::sync::Notify;

const RETRIES: Backoff = Backoff::new(Duration::from_secs(1), Duration::from_secs(300));
const SEND_LIMIT: Duration = Duration::from_secs(300);
/// Short, since letters wait behind it.
const PROGRESS_LIMIT: Duration = Duration::from_secs(10);
/// Replies of a quota that only a question or result may use: its words and its picture.
const KEPT_FOR_VITAL: u32 = 2;

enum Next {
    Letter(Arc<dyn Channel>, Letter),
    Progress(Arc<dyn Channel>, Update),
    WaitUntil(Duration),
    Nothing,
}

struct Update {
    id: u64,
    part: Part,
    edits: Option<String>,
    anchor: String,
    number: u32,
}

pub(super) async fn run(gateway: Gateway, address: Address, wake: Arc<Notify>, awake: Awake) {
    let mut courier = Courier { gateway, address, retries: RETRIES };
    let mut awake = Some(awake);
    loop {
        let next = courier.gateway.desk().next_for(&courier.address);
        match next {
            Next::Letter(channel, letter) => courier.carry(&*channel, letter).await,
            Next::Progress(channel, update) => courier.show(&*channel, update).await,
            Next::WaitUntil(time) => {
                drop(awake.take());
                tokio::select! {
                    () = courier.gateway.0.clock.sleep_until(time) => {}
                    () = wake.notified() => {}
                }
                awake = Some(courier.gateway.0.host.stay_awake());
            }
            Next::Nothing => return,
        }
    }
}

impl Desk<'_> {
    fn next_for(&mut self, address: &Address) -> Next {
        let next = self.choose(address).unwrap_or(Next::Nothing);
        if matches!(next, Next::Nothing) {
            self.lane(address).courier = None;
            self.forget_if_over(address);
        }
        next
    }

    fn choose(&mut self, address: &Address) -> Option<Next> {
        let channel = self.links.get(&address.channel)?.channel.clone();
        let (abilities, replies) = (channel.abilities(&address.chat), self.replies(address));
        let room = abilities.reply_quota.map_or(u32::MAX, |quota| quota.saturating_sub(replies.sent));
        let (now, owes_result, closing) = (self.clock().uptime(), self.owes_result(address), self.closing);
        let lane = Some(self.lane(address)).filter(|lane| !lane.held)?;
        let free_at = lane.quiet_until.max(lane.retry_at);

        let begun = lane.letters.iter().find(|letter| letter.kept_turn(replies.round, abilities).is_some());
        let letter = begun.or_else(|| match room {
            0 => lane.letters.iter().find(|letter| letter.is_vital() && abilities.quota_is_soft),
            1..=KEPT_FOR_VITAL => lane
                .letters
                .iter()
                .find(|letter| letter.is_vital())
                .or(lane.letters.front().filter(|_| !owes_result)),
            _ => lane.letters.front(),
        });
        if let Some(letter) = letter {
            return Some(if now < free_at {
                Next::WaitUntil(free_at)
            } else {
                Next::Letter(channel, letter.clone())
            });
        }

        let past = lane.past_progress.as_mut().filter(|past| abilities.edit && past.message.is_some());
        let mut updates = past.into_iter().chain(&mut lane.progress);
        let progress = updates.find(|progress| progress.unshown.is_some() && !closing)?;
        let edits = progress.message.clone().filter(|_| abilities.edit);
        // One more is left for a remark on the way, such as a file.
        if edits.is_none() && (progress.closing || room <= KEPT_FOR_VITAL + 1) {
            return None;
        }
        let due = free_at.max(progress.not_before);
        if now < due {
            return Some(Next::WaitUntil(due));
        }
        let (id, part) = (progress.id, progress.unshown.take()?);
        let number = if edits.is_some() { replies.sent } else { self.take_turn(address).sent };
        Some(Next::Progress(channel, Update { id, part, edits, anchor: replies.anchor, number }))
    }

    /// Adds a line to words after which the quota has no room for all that is waiting.
    fn with_reminder(
        &mut self,
        address: &Address,
        piece: &[Part],
        quota: Option<u32>,
        later: usize,
    ) -> Vec<Part> {
        let mut piece = piece.to_vec();
        let room = quota.map(|quota| quota.saturating_sub(self.replies(address).sent));
        let waiting = later + self.lane(address).letters.len().saturating_sub(1);
        // The answer to a question renews the quota anyway.
        let plain = piece.iter().all(|part| part.text().is_some());
        if plain && room.is_some_and(|room| room <= KEPT_FOR_VITAL && waiting > room as usize) {
            let reminder =
                words!("More is waiting. Send /status to get it.", "还有内容未发出，发送 /status 即可收到。");
            piece.push(Part::Text(reminder.get(self.lang_of(address, None)).to_owned()));
        }
        piece
    }

    fn take_turn(&mut self, address: &Address) -> Replies {
        let mut replies = self.replies(address);
        replies.sent = replies.sent.saturating_add(1);
        self.store.put(address.key("replies"), &replies);
        replies
    }

    /// A letter that was dropped meanwhile stays dropped.
    fn update_letter(&mut self, letter: &Letter) {
        if let Some(kept) = self.lane(&letter.address).letters.iter_mut().find(|kept| kept.id == letter.id) {
            *kept = letter.clone();
            self.store.put(letter.key(), letter);
        }
    }

    fn close_letter(&mut self, letter: Letter) {
        let address = &letter.address;
        self.remove_letter(address, letter.id);
        if let Some(why) = letter.refused.filter(|_| !letter.is_apology) {
            let sorry = words!("This chat refused part of my message:", "此渠道拒绝了我的部分消息：");
            let parts =
                vec![Part::Text(sorry.get(self.lang_of(address, None)).to_owned()), Part::Untrusted(why)];
            let mut apology =
                Letter::new(self.next_id(), address.clone(), parts, Purpose::Remark, &self.outbox.spool);
            apology.is_apology = true;
            self.store.put(apology.key(), &apology);
            self.lane(address).letters.push_front(apology);
        }
    }
}

struct Courier {
    gateway: Gateway,
    address: Address,
    retries: Backoff,
}

impl Courier {
    /// Sends the letter's next piece.
    async fn carry(&mut self, channel: &dyn Channel, mut letter: Letter) {
        let (gateway, address) = (self.gateway.clone(), self.address.clone());
        let spool = gateway.desk().outbox.spool.clone();
        let parts = letter.parts(&spool);
        let pieces = if parts.is_empty() { Vec::new() } else { channel.split(parts) };
        let Some(parts) = pieces.get(letter.pieces_sent) else { return gateway.desk().close_letter(letter) };

        let abilities = channel.abilities(&address.chat);
        let Replies { anchor, round, sent: number } = {
            let mut desk = gateway.desk();
            let kept = letter.kept_turn(desk.replies(&address).round, abilities).cloned();
            let turn = letter.turn.insert(kept.unwrap_or_else(|| desk.take_turn(&address))).clone();
            desk.update_letter(&letter);
            turn
        };
        // Stored first: after a crash, a delivered result must not be reported as cut off, nor
        // its number be given to another piece.
        gateway.flush_or_warn().await;
        let key = format!("{}-{}", letter.id, letter.pieces_sent);
        let later = pieces.len() - letter.pieces_sent - 1;
        let parts = &gateway.desk().with_reminder(&address, parts, abilities.reply_quota, later);
        let piece = Outgoing {
            chat: &address.chat,
            parts,
            key: &key,
            anchor: &anchor,
            number,
            purpose: letter.purpose,
            silent: letter.pieces_sent > 0,
        };
        let sent = self.within(SEND_LIMIT, channel.send(piece)).await;
        if !self.settle(&sent, abilities, round) {
            // Only after a passing failure may it have arrived all the same.
            if !matches!(sent, Err(ChannelError::Transient { .. })) {
                gateway.desk().update_letter(&Letter { turn: None, ..letter });
            }
            return;
        }
        {
            let mut desk = gateway.desk();
            if let Err(refusal) = sent {
                letter.refused = Some(refusal.words().get(desk.lang_of(&address, None)).to_owned());
            }
            (letter.pieces_sent, letter.turn) = (letter.pieces_sent + 1, None);
            if letter.pieces_sent < pieces.len() {
                desk.update_letter(&letter)
            } else {
                desk.close_letter(letter)
            }
        }
        gateway.flush_or_warn().await;
    }

    async fn show(&mut self, channel: &dyn Channel, update: Update) {
        let (gateway, address) = (self.gateway.clone(), self.address.clone());
        let abilities = channel.abilities(&address.chat);
        let round = gateway.desk().replies(&address).round;
        if abilities.reply_quota.is_some() {
            gateway.flush_or_warn().await;
        }
        let Update { id, part, edits, anchor, number } = update;
        let (parts, key) = (
            channel.split(vec![part]).into_iter().next().unwrap_or_default(),
            format!("{id}-{round}-{number}"),
        );
        let piece = Outgoing {
            chat: &address.chat,
            parts: &parts,
            key: &key,
            anchor: &anchor,
            number,
            purpose: Purpose::Progress,
            silent: true,
        };
        let sent = match edits {
            Some(message) => {
                self.within(PROGRESS_LIMIT, channel.edit(&message, piece)).await.map(|()| message)
            }
            None => self.within(PROGRESS_LIMIT, channel.send(piece)).await,
        };
        self.settle(&sent, abilities, round);
        let (mut desk, now) = (gateway.desk(), gateway.0.clock.uptime());
        if let Some(progress) = desk.lane(&address).progress.as_mut().filter(|progress| progress.id == id) {
            progress.message = sent.ok().or(progress.message.take());
            progress.not_before = now + abilities.progress_pace;
        }
    }

    async fn within<T>(
        &self,
        limit: Duration,
        send: impl Future<Output = Result<T, ChannelError>>,
    ) -> Result<T, ChannelError> {
        self.gateway.0.clock.timeout(limit, send).await.unwrap_or_else(|_| {
            Err(ChannelError::Transient {
                why: words!("The chat did not answer.", "渠道没有响应。"),
                after: None,
            })
        })
    }

    /// Sets when the lane may send again. True if this piece is done with, for better or worse.
    fn settle(&mut self, sent: &Result<String, ChannelError>, abilities: Abilities, round: u64) -> bool {
        let (mut desk, now) = (self.gateway.desk(), self.gateway.0.clock.uptime());
        let owner_wrote_since = desk.replies(&self.address).round != round;
        let lane = desk.lane(&self.address);
        lane.quiet_until = now + abilities.pace;
        if let Err(why) = sent {
            tracing::warn!(channel = self.address.channel, "not sent: {why}");
        }
        match sent {
            Ok(_) | Err(ChannelError::Rejected(_)) => {
                self.retries.reset();
                return true;
            }
            Err(ChannelError::Transient { after, .. }) => {
                lane.quiet_until = now.saturating_add(abilities.pace.max(after.unwrap_or_default()));
                lane.retry_at = now + self.retries.next_jittered();
            }
            Err(ChannelError::Credentials(_) | ChannelError::UntilOwnerWrites(_)) => {
                lane.held = !owner_wrote_since
            }
        }
        false
    }
}
