//! Owners on all seven channels. Each gives one order at a time, and waits for its result.

use std::time::Duration;
use tapline_testkit::chat::{
    Cloud, DingTalk, Discord, Fake, Feishu, Media, Qq, Sent, Telegram, UserMessage, Vendor, WeChat,
};
use tokio::time::{Instant, sleep};

/// The cloud server has only the first.
pub const OWNERS: [i64; 3] = [7, 8, 9];
/// For the next result. WeChat's refusals alone cost a minute.
pub const PATIENCE: Duration = Duration::from_secs(150);
const MARK: &str = "job";
const MARK_DIGITS: usize = 7;

/// A [`Fake`] of whichever vendor.
pub trait Chat {
    fn name(&self) -> &'static str;
    fn group(&self) -> Option<&'static str>;
    fn config(&self) -> String;
    fn say(&self, user: i64, said: UserMessage) -> usize;
    fn redeliver(&self, event: usize);
    fn has_passed(&self, event: usize) -> bool;
    fn links(&self) -> usize;
    fn after(&self, id: usize) -> Vec<Sent>;
}

impl<V: Vendor> Chat for Fake<V> {
    fn name(&self) -> &'static str {
        V::NAME
    }

    fn group(&self) -> Option<&'static str> {
        V::GROUP
    }

    fn config(&self) -> String {
        let owners = match V::NAME {
            Cloud::NAME => "accept_tasks = true".into(),
            _ => format!("owners = {OWNERS:?}"),
        };
        let groups = V::GROUP.map(|group| format!("groups = [{group:?}]\n")).unwrap_or_default();
        format!("{}{owners}\n{groups}", Fake::config(self))
    }

    fn say(&self, user: i64, said: UserMessage) -> usize {
        Fake::say(self, user, said)
    }

    fn redeliver(&self, event: usize) {
        Fake::redeliver(self, event);
    }

    fn has_passed(&self, event: usize) -> bool {
        Fake::has_passed(self, event)
    }

    fn links(&self) -> usize {
        Fake::links(self)
    }

    fn after(&self, id: usize) -> Vec<Sent> {
        (**self).after(id)
    }
}

pub struct Crowd {
    pub chats: Vec<Box<dyn Chat>>,
    pub seats: Vec<Seat>,
    pub orders: Vec<Order>,
    /// How many of each chat's messages have been heard.
    heard: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Seat {
    pub chat: usize,
    pub user: i64,
    pub awaits: Option<usize>,
    pub answered: Option<usize>,
}

#[derive(Debug)]
pub struct Order {
    /// The vendor's number for its message.
    pub event: usize,
    /// How it was said to have ended, such as "Done".
    pub ending: Option<&'static str>,
}

impl Crowd {
    pub async fn gather() -> Self {
        let chats: Vec<Box<dyn Chat>> = vec![
            Box::new(Fake::<Telegram>::start().await),
            Box::new(Fake::<Discord>::start().await),
            Box::new(Fake::<Feishu>::start().await),
            Box::new(Fake::<DingTalk>::start().await),
            Box::new(Fake::<Qq>::start().await),
            Box::new(Fake::<WeChat>::start().await),
            Box::new(Fake::<Cloud>::start().await),
        ];
        let seats = chats.iter().enumerate().flat_map(|(chat, fake)| {
            let users = OWNERS.into_iter().take(if fake.name() == Cloud::NAME { 1 } else { OWNERS.len() });
            users.map(move |user| Seat { chat, user, awaits: None, answered: None })
        });
        Self { seats: seats.collect(), orders: Vec::new(), heard: vec![0; chats.len()], chats }
    }

    pub fn config(&self) -> String {
        self.chats.iter().map(|chat| chat.config()).collect()
    }

    pub async fn wait_linked(&self) {
        until("every channel to connect", || self.chats.iter().all(|chat| chat.links() > 0)).await;
    }

    /// Each idle owner gives the order that `make` writes from its number.
    /// Returns how many did.
    pub fn order(&mut self, most_in_all: usize, mut make: impl FnMut(usize) -> UserMessage) -> usize {
        let (before, idle) = (self.orders.len(), self.seats.iter_mut().filter(|seat| seat.awaits.is_none()));
        for (seat, number) in idle.zip(before..most_in_all) {
            self.orders
                .push(Order { event: self.chats[seat.chat].say(seat.user, make(number)), ending: None });
            seat.awaits = Some(number);
        }
        self.orders.len() - before
    }

    /// Reads the bot's new messages, and returns how many there were. A result belongs to the
    /// order whose [`mark`] it holds, or else to the one that its chat awaits.
    pub fn hear(&mut self) -> usize {
        let before: usize = self.heard.iter().sum();
        for (at, chat) in self.chats.iter().enumerate() {
            for sent in chat.after(self.heard[at]) {
                self.heard[at] = sent.id;
                let text = read(&sent);
                // An edited message is progress, which ends on the same figures as a result.
                let Some(ending) = ending(&text).filter(|_| sent.earlier.is_empty()) else { continue };
                let theirs = |seat: &&mut Seat| seat.chat == at && seat.user.to_string() == sent.chat;
                let seat = self.seats.iter_mut().find(theirs).unwrap();
                let number =
                    marks(&text).next().or(seat.awaits).unwrap_or_else(|| panic!("unasked: {sent:?}"));
                let earlier = self.orders[number].ending.replace(ending);
                assert_eq!(earlier.unwrap_or(ending), ending, "two endings on {}: {sent:?}", chat.name());
                assert!(earlier.is_some() || seat.awaits == Some(number), "in the wrong chat: {sent:?}");
                seat.answered = seat.awaits.take_if(|awaited| *awaited == number).or(seat.answered);
            }
        }
        self.heard.iter().sum::<usize>() - before
    }

    pub fn waiting(&self) -> impl Iterator<Item = (&dyn Chat, i64, usize)> {
        self.seats.iter().filter_map(|seat| Some((&*self.chats[seat.chat], seat.user, seat.awaits?)))
    }

    /// Who still waits, and the start of the last things that they heard.
    pub fn complaints(&self) -> String {
        let complaint = |(chat, user, number): (&dyn Chat, i64, usize)| {
            let theirs = chat.after(0).into_iter().rev().filter(|sent| sent.chat == user.to_string());
            let telling =
                theirs.enumerate().filter(|(at, sent)| *at < 4 || read(sent).contains(&mark(number)));
            let last: Vec<_> = telling.map(|(_, sent)| format!("{:.200}", read(&sent))).collect();
            format!("{} {user} has no result for {}; newest first: {last:#?}\n", chat.name(), mark(number))
        };
        self.waiting().map(complaint).collect()
    }
}

/// The word by which an order is known wherever it shows.
pub fn mark(number: usize) -> String {
    format!("{MARK}{number:0MARK_DIGITS$}")
}

pub fn marks(text: &str) -> impl Iterator<Item = usize> {
    text.split(MARK).skip(1).filter_map(|rest| rest.get(..MARK_DIGITS)?.parse().ok())
}

/// A very long reply comes as a file.
pub fn read(sent: &Sent) -> String {
    match &sent.media {
        Some(Media::File(_, bytes)) => String::from_utf8_lossy(bytes).into(),
        _ => sent.text.clone(),
    }
}

fn ending(text: &str) -> Option<&'static str> {
    // Under a reply quota, a reminder may follow the figures.
    let (word, _) =
        text.lines().rfind(|line| !line.contains("More is waiting"))?.trim_start().split_once(" · ")?;
    ["Done", "Not done", "Stopped", "Interrupted"].into_iter().find(|ending| *ending == word)
}

pub async fn breathe() {
    sleep(Duration::from_millis(1)).await;
}

pub async fn until(what: &str, mut happened: impl FnMut() -> bool) {
    let began = Instant::now();
    while !happened() {
        assert!(began.elapsed() < PATIENCE, "waited in vain for {what}");
        breathe().await;
    }
}
