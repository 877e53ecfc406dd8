//! Which of an owner's messages are moves, or may hold a secret, and so must not be stored.

use super::Router;
use crate::{
    command_syntax::ParsedCommand,
    hands::{Role, Wish, nobody_drives, panel, picture_tag, pin_meant, pins_in, secret_in},
    origin::Origin,
    state::State,
};
use jiff::Timestamp;
use tapline_agent::HandBack;
use tapline_base::{Secret, Words, words};
use tapline_steps::Move;

/// A message that must not take the usual way.
pub(crate) enum Reading {
    Start,
    /// With the picture that its button belongs to.
    Wish(Wish, Option<u32>),
    /// From someone who is not driving.
    StraySecret(Secret),
    /// It is answered with these words.
    Dropped(Words),
    /// It may hold a PIN or a known secret, so it is deleted too.
    Unsafe(Words),
    /// Its sender knows that a session has lapsed, so their words are orders again.
    EndOfLateWords,
}

impl Router {
    /// `None` if the message is an ordinary command, answer or order.
    pub fn read_for_hands(
        &self,
        state: &mut State,
        sender: &Origin,
        said: &str,
        sent_at: Timestamp,
    ) -> Option<Reading> {
        let role = state.hands.role_of(sender);
        let command = ParsedCommand::parse(said).filter(|command| self.commands.has(&command.name));
        let (said, is_addressed) = match &command {
            Some(command) if command.name == "hands" && command.argument.is_empty() => {
                return Some(Reading::Start);
            }
            Some(command) if command.name == "hands" => (command.argument, true),
            Some(command) if command.name == "help" && role == Some(Role::Driver) => ("help", true),
            Some(command) if command.name == "secret" => (said, true),
            Some(_) => return None,
            None => (said, false),
        };
        let (picture, said) = match picture_tag(said) {
            Some((picture, said)) if is_addressed => (Some(picture), said),
            _ => (None, said),
        };
        if role == Some(Role::Driver) {
            let awaits_secret = state.hands.session().is_some_and(|session| session.awaits_secret);
            return Some(driver_says(said, picture, awaits_secret && !is_addressed));
        }
        let secret = secret_in(said).filter(|_| picture.is_none());
        let pin = pin_meant(said).filter(|_| self.may_send_pin(state, sender));
        if let Some(secret) = pin.or(secret) {
            return Some(Reading::StraySecret(secret));
        }
        let ending = HandBack::read(said);
        match (role, ending) {
            (Some(_), Some(ending)) => Some(Reading::Wish(Wish::End(ending), None)),
            (Some(_), None) => Some(Reading::Dropped(HandBack::reminder())),
            (None, _) if is_addressed => Some(Reading::Dropped(nobody_drives())),
            (None, ending) if state.hands.late_words.is_late(sender, sent_at) => Some(match ending {
                Some(HandBack::Continue | HandBack::GiveUp) => Reading::EndOfLateWords,
                _ => Reading::Dropped(late()),
            }),
            (None, _) => self.read_as_order(state, sender, said),
        }
    }

    /// Whether a task waits for the PIN, or lately did.
    fn may_send_pin(&self, state: &State, sender: &Origin) -> bool {
        let is_answer = state.queue.task_asking(sender, &state.outbox).is_some();
        let may_be_late = state.late_pin.is_expected(self.shared.services.clock.now());
        !is_answer && (self.shared.executor.wants_pin() || may_be_late)
    }

    fn read_as_order(&self, state: &State, sender: &Origin, said: &str) -> Option<Reading> {
        if self.may_send_pin(state, sender) && !pins_in(said).is_empty() {
            return Some(Reading::Unsafe(words!(
                "I kept nothing of that, in case it holds the PIN. Send a PIN as “secret 1234”, and an order with such digits after /later.",
                "为防其中含有锁屏密码，这条消息我没有保存。锁屏密码请按“密码 1234”发送；含有这类数字的指令请写在 /later 之后。"
            )));
        }
        let masked = self.shared.executor.mask_message(said);
        let is_only_secret =
            masked != said && masked.trim_matches(|c: char| !c.is_alphanumeric()) == "secret";
        is_only_secret.then(|| {
            Reading::Unsafe(words!(
                "That is a secret of yours, so I kept nothing of it.",
                "这是你的密码，因此我没有保存。"
            ))
        })
    }
}

fn driver_says(said: &str, picture: Option<u32>, is_awaited_secret: bool) -> Reading {
    let wish = match (Wish::parse(said), is_awaited_secret) {
        // It only calls the secret off.
        (Some(Wish::End(HandBack::GiveUp)), true) => Wish::Help,
        (
            Some(wish @ (Wish::Move(Move::Secret(_)) | Wish::SendSecret | Wish::End(HandBack::Continue))),
            true,
        ) => wish,
        (_, true) if !said.is_empty() => Wish::Move(Move::Secret(said.into())),
        (Some(wish), _) => wish,
        (None, _) => return Reading::Dropped(panel::reminder()),
    };
    Reading::Wish(wish, picture)
}

fn late() -> Words {
    words!(
        "Driving by hand has ended, so I kept nothing of that, in case it was a password. If it was, delete it. Say “done”, and I will take orders again.",
        "手动操作已结束。为防其中含有密码，这条消息我没有保存；如果是密码，请删除。回复“完成”后即可继续下达指令。"
    )
}
