//! How a stranger becomes an owner. Nothing that a stranger sends is stored.

use crate::{Address, Gateway, Origin, commands::Typed, gateway::Desk};
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};
use std::time::Duration;
use tapline_base::{Lang, Part, Words, text, words};
use tapline_channels::{Incoming, Outgoing, Purpose};

/// No two of these look alike.
const ALPHABET: &[u8] = b"23456789ABCDEFGHJKMNPQRSTUVWXYZ";
const CODE_LENGTH: usize = 8;
const CODE_MINUTES: u64 = 10;
const GUESSES_EACH: usize = 5;
const GUESSES_IN_ALL: usize = 20;
/// Some vendors allow a bot only 10,000 calls a month, which strangers must not be able to spend.
const HINTS_A_DAY: u32 = 20;
const DAY: Duration = Duration::from_secs(24 * 3600);
const MINUTE: Duration = Duration::from_secs(60);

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
    /// When this day of hints began, and how many it has had.
    hints: (Duration, u32),
}

struct OpenCode {
    code: String,
    expires: Duration,
    /// The channel and sender of each wrong guess.
    wrong: Vec<(String, String)>,
}

impl Gateway {
    /// A one-time code, which replaces the one before.
    pub fn new_pairing_code(&self) -> PairingCode {
        let code = random_code(CODE_LENGTH);
        let now = self.0.clock.uptime();
        let expires = now + Duration::from_secs(60 * CODE_MINUTES);
        let open = Some(OpenCode { code: code.clone(), expires, wrong: Vec::new() });
        self.desk().pairing = Pairing { open, hints: (now, 0) };
        PairingCode { code, minutes: CODE_MINUTES }
    }
}

pub(crate) fn random_code(length: usize) -> String {
    (0..length).filter_map(|_| ALPHABET.choose(&mut rand::rng())).map(|letter| char::from(*letter)).collect()
}

pub(crate) fn is_code(typed: &str, code: &str) -> bool {
    text::fold(typed).chars().filter(|c| c.is_alphanumeric()).eq(code.to_lowercase().chars())
}

impl Pairing {
    fn redeem(&mut self, channel: &str, sender: &str, guess: &str, now: Duration) -> bool {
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

    fn may_hint(&mut self, now: Duration) -> bool {
        if now >= self.hints.0 + DAY {
            self.hints = (now, 0);
        }
        self.hints.1 = self.hints.1.saturating_add(1);
        self.hints.1 <= HINTS_A_DAY
    }
}

impl Desk<'_> {
    /// True if the message has made its sender an owner.
    pub fn meet_stranger(&mut self, address: &Address, message: &Incoming) -> bool {
        if address.chat.group {
            return false;
        }
        // Links that open a chat with a bot send `/start CODE`.
        let guess = Typed::parse(&message.text)
            .filter(|typed| matches!(typed.name.as_str(), "pair" | "start") && !typed.rest.is_empty());
        let (channel, sender, now) = (&address.channel, &message.sender, self.clock().uptime());
        let hint = match guess {
            Some(guess) if self.pairing.redeem(channel, &sender.id, guess.rest, now) => {
                match self.add_owner(channel, &sender.id, &sender.name) {
                    Ok(()) => return true,
                    Err(why) => {
                        tracing::warn!("{why}");
                        words!(
                            "The pairing could not be saved. See Tapline's log.",
                            "配对未能保存，请查看 Tapline 的日志。"
                        )
                    }
                }
            }
            Some(_) => words!(
                "That code is wrong, used or expired. Get a new one from the console, or with: tapline pair",
                "配对码有误、已用过或已过期。请在控制台获取新的配对码，或运行：tapline pair"
            ),
            None if self.owners().iter().all(|owner| owner.channel != *channel) => words!(
                "This bot has no owner yet. Send /pair and the code that Tapline's console or terminal shows.",
                "这个机器人还没有主人。请发送 /pair 加上 Tapline 控制台或终端显示的配对码。"
            ),
            None => return false,
        };
        if self.pairing.may_hint(now) {
            self.hint(channel, message, &hint);
        }
        false
    }

    /// One try, past the outbox.
    fn hint(&self, channel: &str, message: &Incoming, hint: &Words) {
        let Some(link) = self.links.get(channel) else { return };
        let (channel, clock) = (link.channel.clone(), self.clock().clone());
        let lang = self.settings.language.or(message.sender.lang.unwrap_or_default());
        let parts = [Part::Text(hint.get(lang).to_owned())];
        let (chat, anchor) = (message.chat.clone(), message.anchor.clone());
        let key = format!("hint-{}", rand::random::<u32>());
        self.gateway.spawn(async move {
            let piece = Outgoing {
                chat: &chat,
                parts: &parts,
                key: &key,
                anchor: &anchor,
                number: 1,
                purpose: Purpose::Remark,
                silent: false,
            };
            if let Ok(Err(why)) = clock.timeout(MINUTE, channel.send(piece)).await {
                tracing::debug!("no hint for a stranger: {why}");
            }
        });
    }

    pub fn welcome(&mut self, origin: &Origin, lang: Lang) {
        let welcome = words!(
            "Paired: you are now an owner of this phone. Tell me what to do, such as \"open Settings\", or send /help.",
            "配对成功，你已是这部手机的主人。直接告诉我要做什么，例如“打开设置”，或发送 /help。"
        );
        self.say(origin, lang, &welcome);
    }
}
