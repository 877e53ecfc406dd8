//! What becomes of each message: is it an owner's, is it new, is it recent, and what is it?

use crate::{
    Address, Call, Gateway, Order, Origin,
    commands::Typed,
    gateway::Desk,
    tasks::{Job, Place},
    voice_notes,
};
use async_trait::async_trait;
use jiff::{SignedDuration, Timestamp};
use std::{
    collections::BTreeMap,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};
use tapline_base::{Lang, Part, Words, text, words};
use tapline_channels::{AttachmentKind, Inbox, Incoming};

const BOT_NAME: &str = "bot-name/";
const ORDER_AGE: SignedDuration = SignedDuration::from_mins(10);
/// What only strangers or silence changed is written this seldom.
const IDLE_WRITE_PACE: Duration = Duration::from_secs(600);

pub(crate) struct ChannelInbox {
    gateway: Gateway,
    channel: String,
    lazy: Mutex<Lazy>,
}

/// The cursor and other values that any message may change, until they are worth a write.
#[derive(Default)]
struct Lazy {
    unwritten: BTreeMap<String, String>,
    write_after: Duration,
}

impl ChannelInbox {
    pub fn new(gateway: Gateway, channel: &str) -> Self {
        Self { gateway, channel: channel.to_owned(), lazy: Mutex::default() }
    }

    fn key(&self, kind: &str, name: &str) -> String {
        format!("{kind}/{}/{name}", self.channel)
    }

    fn lazy(&self) -> MutexGuard<'_, Lazy> {
        self.lazy.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn newest(&self, key: &str) -> Option<String> {
        let desk = self.gateway.desk();
        self.lazy().unwritten.get(key).cloned().or_else(|| desk.store.get(key))
    }

    /// True if anything must reach the disk before the vendor is acknowledged.
    fn take_in(&self, batch: Vec<Incoming>, cursor: Option<String>) -> Result<bool, Words> {
        let mut desk = self.gateway.desk();
        if !desk.links.contains_key(&self.channel) {
            return Err(words!("This channel has been shut down.", "此渠道已关闭。"));
        }
        let mut must_flush = false;
        for message in batch {
            must_flush |= desk.admit(&self.channel, message);
        }
        let (mut lazy, now) = (self.lazy(), desk.clock().uptime());
        lazy.unwritten.extend(cursor.map(|cursor| (self.key("cursor", ""), cursor)));
        if must_flush || now >= lazy.write_after {
            for (key, value) in std::mem::take(&mut lazy.unwritten) {
                if desk.store.get(&key).as_ref() != Some(&value) {
                    desk.store.put(key, &value);
                    (lazy.write_after, must_flush) = (now + IDLE_WRITE_PACE, true);
                }
            }
        }
        Ok(must_flush)
    }
}

#[async_trait]
impl Inbox for ChannelInbox {
    async fn deliver(&self, batch: Vec<Incoming>, cursor: Option<String>) -> Result<(), Words> {
        let _awake = (!batch.is_empty()).then(|| self.gateway.0.host.stay_awake());
        if self.take_in(batch, cursor)? { self.gateway.flush().await } else { Ok(()) }
    }

    fn cursor(&self) -> Option<String> {
        self.newest(&self.key("cursor", ""))
    }

    async fn keep(&self, key: &str, value: Option<String>) -> Result<(), Words> {
        let key = self.key("kept", key);
        self.lazy().unwritten.remove(&key);
        match value {
            Some(value) => self.gateway.desk().store.put(key, &value),
            None => self.gateway.desk().store.remove(key),
        }
        self.gateway.flush().await
    }

    fn keep_lazily(&self, key: &str, value: String) {
        self.lazy().unwritten.insert(self.key("kept", key), value);
    }

    fn kept(&self, key: &str) -> Option<String> {
        self.newest(&self.key("kept", key))
    }

    fn owners(&self) -> Vec<String> {
        let all = self.gateway.owners().into_iter();
        all.filter(|owner| owner.channel == self.channel).map(|owner| owner.id).collect()
    }

    fn commands(&self) -> Vec<(&'static str, Words)> {
        self.gateway.desk().commands.iter().filter_map(crate::Command::listed).collect()
    }

    fn also_called(&self, name: &str) {
        self.gateway.desk().note_bot_name(&self.channel, "name", name);
    }

    fn connected(&self, account: &str) {
        self.gateway.desk().note_bot_name(&self.channel, "account", account);
        self.gateway.desk().retry_letters(&self.channel);
    }
}

impl Desk<'_> {
    /// The agent must know the bot's conversation when it meets it, also while offline.
    fn note_bot_name(&mut self, channel: &str, kind: &str, name: &str) {
        let key = format!("{BOT_NAME}{channel}/{kind}");
        if !self.is_local(channel) && self.store.get::<String>(&key).is_none_or(|known| known != name) {
            self.store.put(key, &name);
            self.recall_bot_names();
        }
    }

    pub fn recall_bot_names(&self) {
        self.gateway.0.executor.set_bot_names(&self.store.all::<String>(BOT_NAME));
    }

    /// True if the message is an owner's, new or not.
    fn admit(&mut self, channel: &str, message: Incoming) -> bool {
        let address = Address { channel: channel.to_owned(), chat: message.chat.clone() };
        let known = self.obeys(&address, &message.sender.id);
        if !known
            && address.chat.group
            && self.obeys(&Address::direct(channel, &message.sender.id), &message.sender.id)
        {
            tracing::info!(
                "ignored an owner in group {}; to allow it, add it to groups under [{channel}]",
                address.chat.id
            );
            self.links
                .entry(channel.to_owned())
                .and_modify(|link| link.unlisted_group = Some(address.chat.id.clone()));
        }
        if !known && !self.meet_stranger(&address, &message) {
            tracing::debug!(channel, chat = address.chat.id, sender = message.sender.id, "not obeyed");
            return false;
        }
        if self.is_one_order(&address) && message.id != address.chat.id {
            self.receive_answer(Origin { address, owner: Some(message.sender.id) }, &message.text);
            return true;
        }
        let state = &mut **self;
        if state.seen.insert(format!("{channel}/{}", message.id), &mut state.store) {
            self.owner_wrote(&address, &message.anchor);
            let lang = self.lang_of(&address, message.sender.lang);
            let origin = Origin { address, owner: Some(message.sender.id.clone()) };
            if known { self.receive(origin, lang, message) } else { self.welcome(&origin, lang) }
        }
        true
    }

    pub fn receive(&mut self, origin: Origin, lang: Lang, mut message: Incoming) {
        if voice_notes::is_unheard(&message) && self.too_old(message.sent_at).is_none() {
            return self.take_voice_note(origin, lang, message);
        }
        let heard = transcribe(&mut message);
        let said = message.text.trim_matches(|c: char| c.is_whitespace() || text::is_invisible(c));
        let typed = Typed::parse(said);
        // Stopping is safe whenever and by whomever it was typed.
        let stops = typed.as_ref().is_some_and(|typed| typed.name == "stop");
        if !stops && let Some(refusal) = self.refusal(&origin, said, message.sent_at) {
            let lang = self.settings.language.or(Lang::of_text(said).unwrap_or(lang));
            return self.say_about(&origin, lang, &refusal, said);
        }
        if heard {
            self.say_about(&origin, lang, &words!("I heard:", "我听到的是："), said);
        }
        let call = Call {
            origin,
            lang,
            text: typed.as_ref().map_or(said, |typed| typed.rest).to_owned(),
            sent_at: message.sent_at,
            quoted: message.quoted,
            attachments: message.attachments,
        };
        match typed {
            Some(_) if self.is_one_order(&call.origin.address) => {
                self.say(&call.origin, call.lang, &crate::tasks::not_a_task())
            }
            Some(typed) => self.obey(&typed.name, call),
            None if call.text.is_empty() => self.receive_wordless(call),
            None if self.remark_on_approval(&call) => {}
            None if self.answer_from(&call.origin, &call.text) => {}
            None if self.edit_in_plain_words(&call) => {}
            None => self.take_order(call, true),
        }
    }

    /// In a chat that is made for one order, later words can only answer that task.
    fn receive_answer(&mut self, origin: Origin, said: &str) {
        if !self.is_running_for(&origin) {
            return;
        }
        let (typed, lang, sent_at) =
            (Typed::parse(said), self.lang_of(&origin.address, None), self.clock().now());
        let text = typed.as_ref().map_or(said.trim(), |typed| typed.rest).to_owned();
        let call = Call { origin, lang, text, sent_at, quoted: String::new(), attachments: Vec::new() };
        match typed {
            Some(typed) if matches!(typed.name.as_str(), "approve" | "always" | "deny" | "stop") => {
                self.obey(&typed.name, call)
            }
            Some(_) => {}
            None => _ = self.remark_on_approval(&call) || self.answer_from(&call.origin, &call.text),
        }
    }

    fn refusal(&self, origin: &Origin, said: &str, sent_at: Timestamp) -> Option<Words> {
        if !said.is_empty()
            && !self.is_local(&origin.address.channel)
            && self.gateway.0.executor.typed_lately(said)
        {
            tracing::warn!("refused a message that the agent typed itself");
            return Some(words!(
                "I ignored this, because I typed the same words on the phone a moment ago. If it is yours, put it another way:",
                "这条消息与我刚在手机上输入的文字相同，已忽略。如果确实是你发的，请换个说法："
            ));
        }
        self.too_old(sent_at)
    }

    /// A time ahead of the clock was taken while that was wrong.
    pub fn memory_lost_at(&self) -> Option<Timestamp> {
        self.store.get("memory-lost").filter(|lost| *lost <= self.clock().now())
    }

    pub fn too_old(&self, sent_at: Timestamp) -> Option<Words> {
        let (minutes, now) = (ORDER_AGE.as_mins(), self.clock().now());
        if now.duration_since(sent_at) > ORDER_AGE {
            Some(words!(
                "This is over {minutes} minutes old, so I did not run it. Send it again if you still want it:",
                "这条消息已超过 {minutes} 分钟，因此没有执行。如仍需要，请重新发送："
            ))
        } else if self.memory_lost_at().is_some_and(|lost| sent_at < lost) {
            Some(words!(
                "My records were damaged and I may have done this already, so I did not run it. Send it again if you still want it:",
                "我的记录已损坏，这条指令可能执行过，因此没有再执行。如仍需要，请重新发送："
            ))
        } else {
            None
        }
    }

    /// Without its seen ids, the inbox cannot tell an earlier message from its redelivery.
    pub fn note_lost_memory(&mut self) {
        if self.store.lost_memory {
            // Vendors give times in whole seconds.
            let now = Timestamp::from_second(self.clock().now().as_second()).unwrap_or_default();
            self.store.put("memory-lost", &now);
        }
    }

    pub fn take_order(&mut self, call: Call, may_correct: bool) {
        let lang = self.hear(&call.origin.address, &call.text, Some(call.lang));
        // A correction is only words: what brings more along needs a task of its own.
        let is_words = call.attachments.is_empty() && !tapline_agent::Script::is_meant(&call.text);
        let corrects = may_correct
            && is_words
            && self.is_running_for(&call.origin)
            && !self.begins_with_when(&call.text);
        let origin = call.origin.clone();
        let order = Order { text: call.text, lang, origin: call.origin, first: false };
        let job = Job::new(self.next_id(), order, call.sent_at, call.quoted, call.attachments);
        if let Err(why) = self.enqueue(job, if corrects { Place::Correction } else { Place::Last }) {
            self.say(&origin, lang, &why);
        }
    }

    fn receive_wordless(&mut self, call: Call) {
        let all = |kind: fn(&AttachmentKind) -> bool| call.attachments.iter().all(|sent| kind(&sent.kind));
        let reply = if call.attachments.is_empty() {
            words!("Tell me in words what to do, or send /help.", "请用文字告诉我要做什么，或发送 /help。")
        } else if all(|kind| *kind == AttachmentKind::Photo) {
            self.keep_photos(&call.origin.address, call.attachments);
            if self.is_gathering_for(&call.origin) {
                return;
            }
            words!(
                "Got the photo. It will go with your next order.",
                "已收到图片，会随你的下一条指令一起处理。"
            )
        } else {
            return self.take_order(call, false);
        };
        self.post(&call.origin, vec![Part::Text(reply.get(call.lang).to_owned())]);
    }
}

/// Puts the vendor's transcript of a voice note in the place of missing text.
fn transcribe(message: &mut Incoming) -> bool {
    let transcript = message.attachments.iter().find_map(|sent| match &sent.kind {
        AttachmentKind::Voice { transcript } => transcript.clone(),
        _ => None,
    });
    let Some(transcript) = transcript.filter(|_| message.text.trim().is_empty()) else { return false };
    message.text = transcript;
    message.attachments.retain(|sent| !matches!(sent.kind, AttachmentKind::Voice { .. }));
    true
}
