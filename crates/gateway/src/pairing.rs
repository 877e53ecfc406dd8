//! The one-time codes that make a stranger an owner. None of this is stored.

use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};
use std::time::Duration;
use tapline_base::{Words, text, words};

/// No two of these look alike.
const ALPHABET: &[u8] = b"23456789ABCDEFGHJKMNPQRSTUVWXYZ";
const CODE_LENGTH: usize = 8;
const CODE_MINUTES: u64 = 10;
const GUESSES_EACH: usize = 5;
const GUESSES_IN_ALL: usize = 20;
/// Some vendors allow a bot only 10,000 calls a month, which strangers must not be able to spend.
const HINTS_A_DAY: u32 = 20;
const DAY: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PairingCode {
    pub code: String,
    pub minutes: u64,
}

impl PairingCode {
    pub fn words(&self) -> Words {
        let Self { code, minutes } = self;
        words!(
            "To become an owner, send this to the bot in a direct chat within {minutes} minutes: /pair {code}",
            "要成为主人，请在 {minutes} 分钟内私聊机器人发送：/pair {code}"
        )
    }
}

#[derive(Default)]
pub(crate) struct Pairing {
    open: Option<OpenCode>,
    /// When this day of hints began.
    hints_since: Duration,
    hints_given: u32,
}

struct OpenCode {
    code: String,
    expires: Duration,
    /// The channel and sender of each wrong guess.
    wrong: Vec<(String, String)>,
}

impl Pairing {
    /// It replaces the code before.
    pub fn new_code(&mut self, now: Duration) -> PairingCode {
        let code = random_code(CODE_LENGTH);
        let expires = now + Duration::from_secs(60 * CODE_MINUTES);
        let open = OpenCode { code: code.clone(), expires, wrong: Vec::new() };
        *self = Self { open: Some(open), hints_since: now, hints_given: 0 };
        PairingCode { code, minutes: CODE_MINUTES }
    }

    pub fn is_open(&self, code: &str, now: Duration) -> bool {
        self.open.as_ref().is_some_and(|open| open.code == code && now < open.expires)
    }

    /// A newer code stays.
    pub fn withdraw(&mut self, code: &str) {
        self.open.take_if(|open| open.code == code);
    }

    pub fn redeem(&mut self, channel: &str, sender: &str, guess: &str, now: Duration) -> bool {
        let Some(open) = self.open.as_mut().filter(|open| now < open.expires) else { return false };
        let guesser = (channel.to_owned(), sender.to_owned());
        if open.wrong.iter().filter(|earlier| **earlier == guesser).count() >= GUESSES_EACH {
            return false;
        }
        let right = is_code(guess, &open.code);
        open.wrong.push(guesser);
        if right || open.wrong.len() >= GUESSES_IN_ALL {
            self.open = None;
        }
        right
    }

    /// Counts one reply to a stranger. False once the day's are used up.
    pub fn take_hint(&mut self, now: Duration) -> bool {
        if now >= self.hints_since + DAY {
            self.hints_since = now;
            self.hints_given = 0;
        }
        self.hints_given = self.hints_given.saturating_add(1);
        self.hints_given <= HINTS_A_DAY
    }
}

pub(crate) fn random_code(length: usize) -> String {
    (0..length).filter_map(|_| ALPHABET.choose(&mut rand::rng())).map(|letter| char::from(*letter)).collect()
}

pub(crate) fn is_code(typed: &str, code: &str) -> bool {
    text::fold(typed).chars().filter(|c| c.is_alphanumeric()).eq(code.to_lowercase().chars())
}
