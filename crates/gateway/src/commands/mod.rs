//! The table of `/commands`. They never wait for the running task.

mod built_in;

pub(crate) use built_in::built_in;

use crate::{Gateway, Origin, gateway::Desk};
use futures_util::{FutureExt, future::BoxFuture};
use jiff::Timestamp;
use std::{panic::AssertUnwindSafe, sync::Arc};
use tapline_base::{Lang, Part, Words, text, words};
use tapline_channels::Attachment;

const RUNNING_LIMIT: usize = 16;

/// An owner's message, as a command gets it.
#[derive(Clone, Debug)]
pub struct Call {
    pub origin: Origin,
    pub lang: Lang,
    /// What follows the command's name.
    pub text: String,
    pub sent_at: Timestamp,
    pub quoted: String,
    pub attachments: Vec<Attachment>,
}

impl Call {
    /// Our own words, in the caller's language.
    pub fn part(&self, words: &Words) -> Part {
        Part::Text(words.get(self.lang).to_owned())
    }
}

#[derive(Clone)]
pub struct Command {
    name: &'static str,
    /// Its line in `/help`; `None` keeps it out.
    help: Option<Words>,
    action: Action,
}

type Handler = dyn Fn(Gateway, Call) -> BoxFuture<'static, Result<Vec<Part>, Words>> + Send + Sync;

#[derive(Clone)]
enum Action {
    /// What it stores is written together with the mark that its message was seen.
    AtOnce(fn(&mut Desk<'_>, Call)),
    /// It may drop an entry of a plain file by its place, which must not happen twice. So that mark
    /// reaches the disk first.
    Recorded(fn(&mut Desk<'_>, Call)),
    Spawned(Arc<Handler>),
}

impl Command {
    /// `name` is in lower case, without its slash. What `run` returns goes to the caller's direct
    /// chat, even if they asked in a group.
    pub fn new<F>(
        name: &'static str,
        help: Words,
        run: impl Fn(Gateway, Call) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Vec<Part>, Words>> + Send + 'static,
    {
        let action = Action::Spawned(Arc::new(move |gateway, call| run(gateway, call).boxed()));
        Self { name, help: Some(help), action }
    }

    pub(crate) fn listed(&self) -> Option<(&'static str, Words)> {
        Some((self.name, self.help.clone()?))
    }
}

impl Gateway {
    pub fn has_command(&self, name: &str) -> bool {
        self.desk().commands.iter().any(|command| command.name == name)
    }

    /// Replaces any command of the same name.
    pub fn add_command(&self, command: Command) {
        let mut desk = self.desk();
        desk.commands.retain(|other| other.name != command.name);
        desk.commands.push(command);
    }
}

/// A command as it was typed.
#[derive(Debug, PartialEq)]
pub(crate) struct Typed<'a> {
    pub name: String,
    pub rest: &'a str,
}

/// Whether a message would count as `/stop`.
pub fn says_stop(said: &str) -> bool {
    Typed::parse(said).is_some_and(|typed| typed.name == "stop")
}

impl<'a> Typed<'a> {
    pub fn parse(said: &'a str) -> Option<Self> {
        const CLOSING: [char; 4] = ['.', '!', '。', '?'];
        let said = said.trim_matches(|c: char| c.is_whitespace() || text::is_invisible(c));
        let Some(after_slash) = said.strip_prefix(['/', '／']) else {
            let stops = said.len() < 32
                && matches!(text::fold(said).trim_end_matches(CLOSING), "stop" | "停" | "停止");
            return stops.then(|| Self { name: "stop".into(), rest: "" });
        };
        // Chinese needs no space after the name.
        let after_slash = after_slash.trim_start();
        let end =
            after_slash.find(|c: char| c.is_whitespace() || text::is_han(c)).unwrap_or(after_slash.len());
        let (word, rest) = after_slash.split_at(end);
        let word = text::fold(word);
        let name = word.split('@').next()?.trim_end_matches(CLOSING).trim_end_matches([':', ',']);
        // A path such as /sdcard/a.pdf starts an order.
        let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        is_name.then(|| Self { name: name.to_owned(), rest: rest.trim() })
    }
}

impl Desk<'_> {
    pub fn obey(&mut self, name: &str, call: Call) {
        match self.commands.iter().find(|command| command.name == name).map(|command| command.action.clone())
        {
            Some(Action::AtOnce(act)) => act(self, call),
            Some(Action::Recorded(act)) => {
                let key = self.note_unanswered(name, &call);
                match if call.text.is_empty() { Ok(()) } else { self.store.flush_now() } {
                    Ok(()) => act(self, call),
                    Err(why) => self.say(&call.origin, call.lang, &why),
                }
                self.store.remove(key);
            }
            Some(Action::Spawned(_)) if self.commands_running >= RUNNING_LIMIT => {
                let busy =
                    words!("Too many commands at once. Try again in a moment.", "命令太多了，请稍后再试。");
                self.say(&call.origin, call.lang, &busy);
            }
            Some(Action::Spawned(handler)) => self.spawn_command(name, handler, call),
            None => {
                let names = self.commands.iter().map(|command| command.name);
                let unknown = match tapline_config::nearest(name, names) {
                    Some(near) => words!(
                        "I do not know that command. Did you mean /{near}? /help lists them all.",
                        "没有这个命令。你是想用 /{near} 吗？发送 /help 查看全部命令。"
                    ),
                    None => words!(
                        "I do not know that command. /help lists them all.",
                        "没有这个命令。发送 /help 查看全部命令。"
                    ),
                };
                self.say(&call.origin, call.lang, &unknown);
            }
        }
    }

    /// Returns the key to remove with the answer.
    fn note_unanswered(&mut self, name: &str, call: &Call) -> String {
        let key = format!("command/{}", self.next_id());
        self.store.put(&key, &(&key, &call.origin, call.lang, name));
        key
    }

    fn spawn_command(&mut self, name: &str, handler: Arc<Handler>, call: Call) {
        let (key, origin, lang) = (self.note_unanswered(name, &call), call.origin.clone(), call.lang);
        self.commands_running += 1;
        let (gateway, awake) = (self.gateway.clone(), self.gateway.0.host.stay_awake());
        self.gateway.spawn(async move {
            let _awake = awake;
            gateway.flush_or_warn().await;
            let ran = AssertUnwindSafe(async { handler(gateway.clone(), call).await }).catch_unwind().await;
            let bug =
                |_| Err(words!("That command failed. Tapline's log says why.", "命令执行失败，详情见日志。"));
            let mut desk = gateway.desk();
            desk.commands_running -= 1;
            desk.store.remove(key);
            match ran.unwrap_or_else(bug) {
                Ok(parts) => desk.post_privately(&origin, lang, parts),
                Err(why) => desk.say(&origin, lang, &why),
            }
        });
    }

    pub fn recover_commands(&mut self) {
        for (key, origin, lang, name) in self.store.all::<(String, Origin, Lang, String)>("command/") {
            self.store.remove(key);
            let lost = words!(
                "Tapline restarted before it could answer /{name}.",
                "Tapline 在回复 /{name} 之前重启了。"
            );
            self.say(&origin, lang, &lost);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_are_read_as_people_type_them() {
        for (said, name, rest) in [
            ("/STOP", "stop", ""),
            ("／ｓｔａｔｕｓ", "status", ""),
            ("\u{feff} /help@My_Bot \r\n", "help", ""),
            ("/later@bot  Open Clock", "later", "Open Clock"),
            ("/later打开时钟", "later", "打开时钟"),
            ("/later：打开时钟", "later", "打开时钟"),
            ("/pair\u{3000}ab12", "pair", "ab12"),
            ("Stop!", "stop", ""),
            ("停。", "stop", ""),
        ] {
            assert_eq!(Typed::parse(said), Some(Typed { name: name.into(), rest }), "{said}");
        }
        for order in ["stop the music", "停车场在哪", "/sdcard/a.pdf is what?", "/", "a/b"] {
            assert_eq!(Typed::parse(order), None, "{order}");
        }
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..Default::default()
        })]

        #[test]
        fn what_follows_a_command_is_kept_exactly(rest in "[^\\s\\pC]\\PC{0,40}[^\\s\\pC]") {
            let said = format!("/Later {rest}");
            proptest::prop_assert_eq!(Typed::parse(&said), Some(Typed { name: "later".into(), rest: &rest }));
        }
    }
}
