//! What a phone does to a daemon in the course of months. After each fault, all must be as it was.

mod clock;
mod damage;
mod format;
mod full_disk;

use crate::harness::{Process, Tapline};
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};
use tapline_testkit::chat::FakeTelegram;

/// Paired, and so known to the data folder alone.
const OWNER: i64 = 8;
const STRANGER: i64 = 666;
const SCHEDULE: &str = "every day at 03:00: open Notes";

struct Installation {
    tapline: Tapline,
    telegram: FakeTelegram,
    config: String,
}

impl Installation {
    async fn new(more_config: &str) -> Self {
        let telegram = FakeTelegram::start().await;
        let config = telegram.config() + more_config;
        Self { tapline: Tapline::with_config(&config), telegram, config }
    }

    /// Pairs the owner, who sets a schedule and a fact.
    async fn move_in(&self, daemon: &Process) {
        self.exchange(&format!("/pair {}", daemon.prints("/pair ").await), "Paired").await;
        self.answer(SCHEDULE, "/approve ", "Scheduled").await;
        self.exchange("/remember my cat is Tom", "1. my cat is Tom").await;
    }

    /// Returns the first new message that holds `expected`.
    async fn exchange(&self, said: &str, expected: &str) -> String {
        let last = self.last_message();
        self.telegram.say(OWNER, said);
        self.telegram.wait_text_after(OWNER, last, expected).await.text
    }

    /// Gives an order, and answers its question with the command `reply` and the code.
    async fn answer(&self, order: &str, reply: &str, expected: &str) {
        let last = self.last_message();
        self.telegram.say(OWNER, order);
        let asked = self.telegram.wait_text_after(OWNER, last, "May I?").await;
        let question = &asked.buttons[0].data;
        self.exchange(&format!("{reply}{}", &question.split_once("/approve ").unwrap().1[..6]), expected)
            .await;
    }

    fn last_message(&self) -> usize {
        self.telegram.sent(OWNER).last().map_or(0, |sent| sent.id)
    }

    fn times_told(&self, text: &str) -> usize {
        self.telegram.sent(OWNER).iter().filter(|sent| sent.text.contains(text)).count()
    }

    /// The owner is obeyed and has what they set up, and nobody else is.
    async fn expect_intact(&self) {
        // The ids that one flipped bit makes of the owner's.
        let strangers = [STRANGER, 9];
        strangers.into_iter().for_each(|stranger| _ = self.telegram.say(stranger, "/status"));
        self.exchange("/schedules", SCHEDULE).await;
        self.exchange("/remember", "1. my cat is Tom").await;
        self.exchange("open Clock", "Done · 1 step").await;
        let answers = strangers.into_iter().flat_map(|stranger| self.telegram.sent(stranger));
        assert_eq!(answers.filter(|sent| !sent.text.contains("pair")).count(), 0);
        assert_eq!(fs::read_to_string(self.tapline.home().join("channels.toml")).unwrap(), self.config);
    }
}

/// Every plain file below a folder, by its path from there.
pub fn files_in(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().flatten() {
        let (path, name) = (entry.path(), PathBuf::from(entry.file_name()));
        if path.is_dir() {
            files.extend(files_in(&path).into_iter().map(|(below, bytes)| (name.join(below), bytes)));
        } else if let Ok(bytes) = fs::read(&path) {
            files.insert(name, bytes);
        }
    }
    files
}

#[tokio::test]
async fn a_second_daemon_says_why_it_cannot_start_and_disturbs_nothing() {
    let home = Installation::new("").await;
    let daemon = home.tapline.start().await;
    home.move_in(&daemon).await;
    let second = home.tapline.run(&["run"]).await.expect_code(2);
    assert!(second.stderr.contains("Another Tapline is using"), "{}", second.stderr);
    home.expect_intact().await;
    home.tapline.run(&["pair"]).await.expect_code(0);
    assert!(!daemon.stop().await.stderr.contains("chat link failed"));
}
