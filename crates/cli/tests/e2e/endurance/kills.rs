//! `kill -9` at random moments, under traffic on all seven channels. What ran is read from the
//! phone's and the model's own records, and what was answered from the vendors'.

use super::{
    crowd::{Chat, Crowd, PATIENCE, breathe, mark, marks, read},
    dice, install, setting,
};
use crate::harness::{Process, Tapline};
use rand::{Rng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};
use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    sync::{Arc, Mutex},
    time::Duration,
};
use tapline_testkit::model::{FakeModel, FakeReply};
use tokio::time::Instant;

/// It has no field, since one that never shows what is typed would be typed in twice.
const SCREEN: &str = r#"<hierarchy><node package="com.example.pad" bounds="[0,0][1080,2400]">
    <node class="android.widget.TextView" package="com.example.pad" text="Note" bounds="[0,200][1080,400]"
        enabled="true" clickable="true" focusable="true" focused="true"/></node></hierarchy>"#;
/// These know no key by which to drop a repeat.
const MAY_REPEAT: [&str; 2] = ["telegram", "dingtalk"];
/// An answer of so many lines waits in a file, and leaves in pieces.
const LONG_LINES: usize = 110;
/// A moment that has not come by then is given up, and the kill falls anyway.
const LONGEST_AIM: Duration = Duration::from_secs(2);
const NUDGE_AFTER: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Moment {
    Start,
    Recovery,
    Intake,
    Task,
    Delivery,
    Any,
}

struct Trial {
    crowd: Crowd,
    tapline: Tapline,
    dice: StdRng,
    /// The order of each task that the model saw begin.
    begun: Arc<Mutex<Vec<usize>>>,
    model: FakeModel,
    /// Each chat's links, as last seen.
    links: Vec<usize>,
    heard: usize,
}

#[tokio::test]
async fn kills_lose_nothing_and_start_nothing_twice() {
    use Moment::*;
    let (kills, mut trial) = (setting("KILLS", 18), Trial::set_up().await);
    // QQ and Discord keep messages only for a bot that has had a session.
    let (began, daemon) = (Instant::now(), trial.spawn().ready().await);
    let mut start_takes = began.elapsed();
    trial.crowd.wait_linked().await;
    trial.crowd.order(usize::MAX, |number| format!("type \"{}\"", mark(number)).into());
    trial.finish_orders().await;
    daemon.stop().await;

    let (mut aimed, mut before_ready) = (BTreeMap::new(), 0);
    for _ in 0..kills {
        let moment = *[Start, Recovery, Intake, Task, Delivery, Any].choose(&mut trial.dice).unwrap();
        *aimed.entry(moment).or_insert(0) += 1;
        let (began, daemon) = (Instant::now(), trial.spawn());
        if moment != Start {
            trial.traffic(PATIENCE, |_| daemon.printed().contains("Tapline is ready")).await;
            start_takes = began.elapsed();
            let count = |trial: &Trial| match moment {
                Intake => Some(trial.crowd.orders.len()),
                Task => Some(trial.begun.lock().unwrap().len()),
                Delivery => Some(trial.heard),
                _ => None,
            };
            let wanted = count(&trial).map(|now| now + trial.dice.random_range(1..=4));
            trial.traffic(LONGEST_AIM, |trial| count(trial) >= wanted).await;
        }
        let within = match moment {
            Start => start_takes,
            Recovery | Task => Duration::from_millis(40),
            Intake => Duration::from_millis(10),
            Delivery => Duration::from_millis(2),
            Any => Duration::from_millis(600),
        };
        let delay = within.mul_f64(trial.dice.random());
        trial.traffic(delay, |_| false).await;
        let ended = daemon.kill().await;
        assert!(ended.code.is_none() && !ended.stderr.contains("panicked"), "{ended:?}");
        assert!(!ended.stderr.contains("damaged"), "{}", ended.stderr);
        before_ready += usize::from(!ended.stdout.contains("Tapline is ready"));
        trial.model.forget_requests();
    }
    println!("{kills} kills, aimed at {aimed:?}; {before_ready} fell before it was ready");

    let daemon = trial.spawn().ready().await;
    trial.finish_orders().await;
    // A reply that is to be repeated leaves before the answer to a new order.
    trial.crowd.order(usize::MAX, |number| format!("type \"{}\"", mark(number)).into());
    trial.finish_orders().await;
    daemon.stop().await;
    trial.judge_tasks();
    trial.judge_replies();
}

impl Trial {
    async fn set_up() -> Self {
        let begun = Arc::<Mutex<Vec<usize>>>::default();
        let record = begun.clone();
        let model = FakeModel::start(move |seen| {
            // The others are earlier orders of the same chat.
            let number = seen.texts.iter().flat_map(|text| marks(text)).max().unwrap();
            let answer = if seen.turn == 0 {
                record.lock().unwrap().push(number);
                FakeReply::call("input_text", json!({"text": mark(number)}))
            } else {
                FakeReply::finish(&answer_lines(number).join("\n\n"))
            };
            answer.after(Duration::from_millis(number as u64 % 20))
        });
        let crowd = Crowd::gather().await;
        let tapline = install(&crowd, &model);
        fs::write(tapline.home().join("0.xml"), SCREEN).unwrap();
        Self { links: vec![0; crowd.chats.len()], crowd, tapline, dice: dice(), begun, model, heard: 0 }
    }

    fn spawn(&self) -> Process {
        Process::spawn(self.tapline.command(&["run", "--phone", "recorded:."]))
    }

    async fn traffic(&mut self, limit: Duration, enough: impl Fn(&Self) -> bool) {
        let began = Instant::now();
        loop {
            self.listen();
            if enough(self) || began.elapsed() >= limit {
                return;
            }
            let dice = &mut self.dice;
            let given = self.crowd.order(usize::MAX, |number| match number {
                _ if is_long(number) || dice.random() => format!("write down {}", mark(number)).into(),
                _ => format!("type \"{}\"", mark(number)).into(),
            });
            (0..given).for_each(|_| self.meddle());
            breathe().await;
        }
    }

    /// A vendor delivers an answered order again, or an owner writes while a reply is on its way.
    fn meddle(&mut self) {
        let seat = *self.crowd.seats.choose(&mut self.dice).unwrap();
        let chat = &self.crowd.chats[seat.chat];
        match (self.dice.random_range(0..4), seat.answered) {
            (0, Some(answered)) => chat.redeliver(self.crowd.orders[answered].event),
            (1, _) if chat.name() != "cloud" => _ = chat.say(seat.user, "/usage".into()),
            _ => {}
        }
    }

    /// After a reconnect, the cloud server sends its open task again, as its protocol asks.
    /// DingTalk keeps nothing, so what it saw no receipt for is sent again too.
    fn listen(&mut self) {
        self.heard += self.crowd.hear();
        let Crowd { chats, seats, orders, .. } = &self.crowd;
        for (at, chat) in chats.iter().enumerate() {
            if std::mem::replace(&mut self.links[at], chat.links()) == self.links[at] {
                continue;
            }
            let open = seats.iter().filter(|seat| seat.chat == at).filter_map(|seat| seat.awaits);
            for event in open.map(|number| orders[number].event) {
                if chat.name() == "cloud" || chat.name() == "dingtalk" && !chat.has_passed(event) {
                    chat.redeliver(event);
                }
            }
        }
    }

    /// What is past QQ's and WeChat's quota waits until the owner writes, so there they do.
    async fn finish_orders(&mut self) {
        let (began, mut nudged) = (Instant::now(), Instant::now());
        while self.crowd.waiting().next().is_some() {
            assert!(began.elapsed() < PATIENCE, "{}", self.crowd.complaints());
            if nudged.elapsed() > NUDGE_AFTER {
                nudged = Instant::now();
                let counted =
                    self.crowd.waiting().filter(|(chat, ..)| ["qq", "wechat"].contains(&chat.name()));
                counted.for_each(|(chat, user, _)| _ = chat.say(user, "/usage".into()));
            }
            breathe().await;
            self.listen();
        }
    }

    fn judge_tasks(&self) {
        let actions = fs::read_to_string(self.tapline.data.join("recorded.jsonl")).unwrap();
        let (typed, begun) = (tally(marks(&actions)), tally(self.begun.lock().unwrap().iter().copied()));
        let twice: Vec<_> = typed.iter().chain(&begun).filter(|(_, times)| **times > 1).collect();
        let endings = tally(self.crowd.orders.iter().map(|order| order.ending.unwrap()));
        println!("{} orders, all answered: {endings:?}", self.crowd.orders.len());
        println!("the phone typed for {}, the model saw {} begin", typed.len(), begun.len());
        assert!(twice.is_empty(), "started twice: {twice:?}");
        for (number, order) in self.crowd.orders.iter().enumerate() {
            let is_true = order.ending == Some("Interrupted")
                || order.ending == Some("Done") && typed.contains_key(&number);
            assert!(is_true, "{}: {order:?}", mark(number));
        }
    }

    fn judge_replies(&self) {
        let (mut lines, mut wrong) = (BTreeSet::new(), Vec::new());
        for chat in &self.crowd.chats {
            let replies = replies(&**chat);
            lines.extend(replies.iter().flat_map(|text| text.lines()).map(|line| line.trim().to_owned()));
            let repeated: Vec<_> =
                tally(replies.iter().map(|text| text.split("More is waiting").next().unwrap().trim()))
                    .into_iter()
                    .flat_map(|(text, times)| vec![format!("{}: {text:.60}", chat.name()); times - 1])
                    .collect();
            println!("{}: {} replies, {} repeated", chat.name(), replies.len(), repeated.len());
            wrong.extend(repeated.into_iter().filter(|_| !MAY_REPEAT.contains(&chat.name())));
        }
        assert!(wrong.is_empty(), "repeated: {wrong:#?}");

        // A task that ended just before a kill is reported from its history, which holds only the start.
        let is_cut = |number| lines.iter().any(|line| line.starts_with(&mark(number)) && line.ends_with('…'));
        let done = |number: &usize| self.crowd.orders[*number].ending == Some("Done");
        let (cut, whole): (Vec<_>, Vec<_>) = self
            .begun
            .lock()
            .unwrap()
            .iter()
            .copied()
            .filter(done)
            .partition(|it| is_long(*it) && is_cut(*it));
        for line in whole.iter().flat_map(|number| answer_lines(*number)) {
            assert!(lines.contains(&line), "never arrived: {line}");
        }
        let long = whole.iter().filter(|number| is_long(**number)).count();
        println!("long answers: {long} arrived whole, {} shortened", cut.len());
    }
}

/// The messages that name an order, apart from progress. The cloud server drops a repeated key.
fn replies(chat: &dyn Chat) -> Vec<String> {
    let mut keys = BTreeSet::new();
    let kept = chat.after(0).into_iter().filter(|sent| {
        let frame: Value = serde_json::from_str(&sent.markup).unwrap_or_default();
        frame["key"].as_str().is_none_or(|key| keys.insert(key.to_owned()))
    });
    kept.map(|sent| read(&sent))
        .filter(|text| marks(text).next().is_some() && !text.starts_with("Step"))
        .collect()
}

fn is_long(number: usize) -> bool {
    number.is_multiple_of(16)
}

fn answer_lines(number: usize) -> Vec<String> {
    let line = |at| format!("{} line {at} {}end", mark(number), "and so on ".repeat(6));
    (0..if is_long(number) { LONG_LINES } else { 1 }).map(line).collect()
}

fn tally<T: Ord>(items: impl Iterator<Item = T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    counts
}
