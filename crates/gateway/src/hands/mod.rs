//! The one session in which an owner drives the phone by hand. Nothing that they say in it is stored.

mod late;
pub(crate) mod panel;
mod pins;
mod syntax;

pub(crate) use late::LatePin;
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
use late::LateWords;
use std::{collections::VecDeque, sync::Arc, time::Duration};
use tapline_base::{Lang, Words, words};
use tapline_steps::Sight;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

/// Moves that may wait while one is being made.
const WAITING_MOVES: usize = 16;
/// The pictures on which a move can still be checked. An older one is outdated.
const PICTURES_KEPT: usize = 8;
/// With more messages below it, a picture is off a small screen, and is sent anew.
const MOST_MESSAGES_BELOW: usize = 3;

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
    messages_below: usize,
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

    pub fn count_messages(&mut self, count: usize) {
        self.messages_below = self.messages_below.saturating_add(count);
    }

    /// The next picture is a new message, and does not replace the last.
    pub fn send_picture_anew(&mut self) {
        self.messages_below = usize::MAX;
    }

    /// Whether the next picture can replace the last. If not, the count of messages starts again.
    pub fn place_picture(&mut self) -> bool {
        let is_in_view = self.messages_below <= MOST_MESSAGES_BELOW;
        if !is_in_view {
            self.messages_below = 0;
        }
        is_in_view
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
    pub late_words: LateWords,
}

impl Hands {
    pub fn new(services: Arc<Services>, channels: Arc<Channels>) -> Self {
        Self { late_words: LateWords::new(services.clone()), services, channels, session: None }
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
            // It has no picture to replace yet.
            messages_below: usize::MAX,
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

    /// The chat that gets the pictures, also while the session is ending.
    pub fn chat(&self) -> Option<(Origin, Lang)> {
        self.session.as_ref()?.chat.clone()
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
        let ends = matches!(request.wish, Wish::End(_));
        let by = request.by.clone();
        let too_many =
            |_| words!("Too many moves at once. Wait for the picture.", "操作太快了，请等图片更新。");
        session.requests.try_send(request).map_err(too_many)?;
        if session.last_mover != by {
            session.last_mover = by;
            self.services.events.publish_to_views(GatewayEvent::HandsChanged);
        }
        if ends {
            self.note_ended();
        } else {
            self.expect_late_words();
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
        if !session.awaits_secret {
            session.people().iter().for_each(|person| self.late_words.end(person));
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

    fn expect_late_words(&self) {
        let Some(session) = &self.session else { return };
        for person in session.people() {
            if person.owner_id().is_some() && !self.channels.is_single_order_chat(&person.address) {
                self.late_words.expect(&person, session.patience);
            }
        }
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
}

pub(crate) fn nobody_drives() -> Words {
    words!("Nobody is driving by hand now. Send /hands to begin.", "当前没有人在手动操作。发送 /hands 开始。")
}
