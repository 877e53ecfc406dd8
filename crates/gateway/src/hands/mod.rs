//! The one session in which an owner drives the phone by hand. Nothing that they say in it is stored.

pub(crate) mod panel;
mod pins;
mod syntax;

pub(crate) use pins::{pin_meant, pins_in};
pub use syntax::Wish;
pub(crate) use syntax::{picture_tag, secret_in};

use crate::{
    channels::{Access, Channels},
    events::GatewayEvent,
    origin::Origin,
    services::Services,
    task::Activity,
};
use jiff::{SignedDuration, Timestamp};
use std::{collections::VecDeque, sync::Arc, time::Duration};
use tapline_base::{Lang, Words, words};
use tapline_steps::Sight;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

/// Moves that may wait while one is being made.
const WAITING_MOVES: usize = 16;
/// The pictures on which a move can still be checked. An older one is outdated.
const PICTURES_KEPT: usize = 8;
const LATE_WORDS: &str = "late-words";
/// Someone who went to fetch a password may send it this long after the session has lapsed.
const LATE_WORDS_FOR: SignedDuration = SignedDuration::from_mins(15);

pub(crate) struct Request {
    pub by: Origin,
    pub wish: Wish,
    /// `None` if their picture is no longer kept.
    pub seen: Option<Arc<Sight>>,
    pub reply: Reply,
}

pub(crate) enum Reply {
    /// With a new picture, and this note beside it.
    InChat { note: Option<Words> },
    /// With what was done, or why not.
    ToConsole(oneshot::Sender<Result<Words, Words>>),
}

/// What a person's words mean to the session.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Driver,
    /// The hand-over is theirs, but from this chat they can only end it.
    Asked,
}

/// The worker's end of a session.
pub(crate) struct Opened {
    pub requests: mpsc::Receiver<Request>,
    pub stopped: CancellationToken,
}

pub(crate) struct Session {
    /// Who gave the task, at a hand-over.
    asked: Option<Origin>,
    /// The chat that gets the pictures.
    pub chat: Option<(Origin, Lang)>,
    last_mover: Origin,
    /// Others who have written to it, as from the console.
    writers: Vec<Origin>,
    /// That chat's next message is a secret.
    pub awaits_secret: bool,
    /// How many messages have pushed the picture up in that chat.
    pub messages_below: usize,
    pictures: VecDeque<(u32, Arc<Sight>)>,
    next_picture: u32,
    patience: Duration,
    requests: mpsc::Sender<Request>,
    stopped: CancellationToken,
    is_ending: bool,
}

impl Session {
    pub fn is_hand_over(&self) -> bool {
        self.asked.is_some()
    }

    pub fn add_picture(&mut self, sight: Arc<Sight>) -> u32 {
        self.next_picture += 1;
        self.pictures.truncate(PICTURES_KEPT - 1);
        self.pictures.push_front((self.next_picture, sight));
        self.next_picture
    }

    pub fn picture(&self, number: u32) -> Option<Arc<Sight>> {
        self.pictures.iter().find(|(kept, _)| *kept == number).map(|(_, sight)| sight.clone())
    }

    fn people(&self) -> Vec<Origin> {
        let asked = self.asked.iter().map(Origin::private);
        asked.chain(self.chat.iter().map(|(chat, _)| chat.clone())).chain(self.writers.clone()).collect()
    }
}

pub(crate) struct Hands {
    services: Arc<Services>,
    channels: Arc<Channels>,
    session: Option<Session>,
    /// Until then, a PIN may come for a task that no longer waits for it.
    pin_until: Timestamp,
    knows_pin: bool,
}

impl Hands {
    pub fn new(services: Arc<Services>, channels: Arc<Channels>) -> Self {
        Self { services, channels, session: None, pin_until: Timestamp::MIN, knows_pin: false }
    }

    /// Whether this is an owner in a direct chat that can show pictures and take moves. The
    /// console has the live picture instead.
    pub fn can_drive(&self, origin: &Origin) -> bool {
        let channel = &origin.address.channel;
        let is_chat =
            self.channels.access(channel).is_some_and(|access| !matches!(*access, Access::Notifications));
        is_chat
            && origin.owner_id().is_some()
            && !origin.address.chat.group
            && !self.channels.is_program(&origin.address)
            && *origin != Origin::console()
    }

    /// `None` if one is open already. It lapses after `patience` with no request.
    pub fn open(
        &mut self,
        by: &Origin,
        lang: Lang,
        is_hand_over: bool,
        patience: Duration,
    ) -> Option<Opened> {
        if self.session.is_some() {
            return None;
        }
        let (sender, requests) = mpsc::channel(WAITING_MOVES);
        let stopped = CancellationToken::new();
        let chat = if self.can_drive(by) { by.clone() } else { by.private() };
        self.session = Some(Session {
            asked: is_hand_over.then(|| by.clone()),
            chat: self.can_drive(&chat).then_some((chat, lang)),
            last_mover: by.clone(),
            writers: Vec::new(),
            awaits_secret: false,
            messages_below: 0,
            pictures: VecDeque::new(),
            // So that the buttons of an earlier session name none of this one's pictures.
            next_picture: rand::random_range(0..1 << 30),
            patience,
            requests: sender,
            stopped: stopped.clone(),
            is_ending: false,
        });
        self.expect_late_words();
        self.services.events.publish_to_views(GatewayEvent::HandsChanged);
        Some(Opened { requests, stopped })
    }

    /// The session, unless it has been told to end.
    pub fn session(&mut self) -> Option<&mut Session> {
        self.session.as_mut().filter(|session| !session.is_ending)
    }

    /// For its worker, which still makes the moves that came before the end.
    pub fn session_until_closed(&mut self) -> Option<&mut Session> {
        self.session.as_mut()
    }

    pub fn role_of(&self, sender: &Origin) -> Option<Role> {
        let session = self.session.as_ref().filter(|session| !session.is_ending)?;
        if session.chat.as_ref().is_some_and(|(chat, _)| chat == sender) {
            return Some(Role::Driver);
        }
        // The console and the terminal show a hand-over, wherever it was asked.
        let is_local = self.channels.is_local(&sender.address.channel);
        session.asked.as_ref().filter(|asked| is_local || asked.is_answered_by(sender)).map(|_| Role::Asked)
    }

    pub fn request(&mut self, request: Request) -> Result<(), Words> {
        let session = self.session().ok_or_else(nobody_drives)?;
        let (ends, by) = (matches!(request.wish, Wish::End(_)), request.by.clone());
        let sent = session.requests.try_send(request);
        sent.map_err(|_| {
            words!("Too many moves at once. Wait for the picture.", "操作太快了，请等图片更新。")
        })?;
        if std::mem::replace(&mut session.last_mover, by.clone()) != by {
            self.services.events.publish_to_views(GatewayEvent::HandsChanged);
        }
        if ends {
            self.note_ended()
        } else {
            self.expect_late_words()
        }
        Ok(())
    }

    /// Returns whether that ended a session which belongs to no task.
    pub fn stop(&mut self) -> bool {
        let Some(session) = self.session.as_ref() else { return false };
        session.stopped.cancel();
        let is_its_own = !session.is_hand_over();
        self.note_ended();
        is_its_own
    }

    /// A person has ended it, and so knows that their next words are an order again.
    pub fn note_ended(&mut self) {
        let Some(session) = &mut self.session else { return };
        session.is_ending = true;
        for person in session.people().iter().filter(|_| !session.awaits_secret) {
            self.services.store.remove(person.address.key(LATE_WORDS));
        }
    }

    pub fn close(&mut self) {
        self.session = None;
        self.services.events.publish_to_views(GatewayEvent::HandsChanged);
    }

    pub fn describe(&self, activity: &mut Activity) {
        activity.driver = self.session.as_ref().map(|session| session.last_mover.clone());
        activity.is_hand_over = self.session.as_ref().is_some_and(Session::is_hand_over);
    }

    /// Stored, since the session may also end by a crash.
    fn expect_late_words(&self) {
        let Some(session) = &self.session else { return };
        let until = self.services.clock.now() + session.patience + LATE_WORDS_FOR;
        for person in session.people() {
            if person.owner_id().is_some() && !self.channels.is_single_order_chat(&person.address) {
                self.services.store.put(person.address.key(LATE_WORDS), &until);
            }
        }
    }

    /// Whether a message may be meant for a session that has ended without its sender.
    pub fn is_late(&self, sender: &Origin, sent_at: Timestamp) -> bool {
        let until: Option<Timestamp> = self.services.store.get(&sender.address.key(LATE_WORDS));
        until.is_some_and(|until| sent_at < until)
    }

    pub fn end_late_words(&self, sender: &Origin) {
        self.services.store.remove(sender.address.key(LATE_WORDS));
    }

    /// Someone whose words the session has taken may send more after its end.
    pub fn note_wrote(&mut self, sender: &Origin) {
        if self.role_of(sender).is_some()
            && let Some(session) = self.session().filter(|session| !session.writers.contains(sender))
        {
            session.writers.push(sender.clone());
            self.expect_late_words();
        }
    }

    /// A task has stopped waiting for the PIN, perhaps without its owner's knowing.
    pub fn expect_late_pin(&mut self) {
        if !self.knows_pin {
            self.pin_until = self.services.clock.now() + LATE_WORDS_FOR;
        }
    }

    /// The PIN is known now, and is masked like any secret.
    pub fn note_pin_worked(&mut self) {
        (self.knows_pin, self.pin_until) = (true, Timestamp::MIN);
    }

    pub fn expects_pin(&self) -> bool {
        self.services.clock.now() < self.pin_until
    }
}

pub(crate) fn nobody_drives() -> Words {
    words!("Nobody is driving by hand now. Send /hands to begin.", "当前没有人在手动操作。发送 /hands 开始。")
}
