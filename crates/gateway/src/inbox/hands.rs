//! What an owner sends while they drive, and any secret. It is read here, before all else, and
//! none of it is stored or repeated.

use super::{Reading, Router, voice};
use crate::{
    command_syntax::trim,
    commands::{CommandCall, queue_order},
    hands::{Reply, Request, Wish, nobody_drives, secret_in},
    origin::Origin,
    state::State,
    text::plain,
    workers,
};
use std::time::Duration;
use tapline_agent::HandBack;
use tapline_base::{Lang, Secret, Words, words};
use tapline_channels::Incoming;
use tapline_steps::Move;

const DELETE_LIMIT: Duration = Duration::from_secs(20);

impl Router {
    /// False if the message is still to be routed.
    pub(super) fn route_to_hands(
        &self,
        state: &mut State,
        sender: &Origin,
        lang: Lang,
        message: &Incoming,
    ) -> bool {
        let spoken = voice::transcript(message);
        let said = trim(spoken.unwrap_or(&message.text));
        let Some(reading) = self.read_for_hands(state, sender, said, message.sent_at) else { return false };
        let is_stale =
            state.queue.too_old(message.sent_at).is_some() || self.was_typed_by_agent(sender, said);
        if let Reading::StraySecret(secret) | Reading::Wish(Wish::Move(Move::Secret(secret)), _) = &reading {
            self.shared.executor.note_secret(secret);
        }
        let refusal = match reading {
            _ if spoken.is_some() => Err(words!(
                "I kept nothing of that. Moves and secrets must be typed, not spoken.",
                "这条语音我没有保存。手动操作和密码只能打字发送。"
            )),
            Reading::StraySecret(secret) => {
                self.take_stray_secret(state, sender, lang, message, secret, is_stale)
            }
            Reading::Wish(Wish::Move(Move::Secret(_)), _) if is_stale => {
                Err(self.delete(sender, lang, message).iter().fold(stale(), Words::then))
            }
            Reading::Start | Reading::Wish(..) if is_stale => Err(stale()),
            Reading::Start => self.start_driving(state, sender, lang),
            Reading::Wish(wish, picture) => self.pass_on(state, sender, lang, message, wish, picture),
            Reading::Dropped(answer) => {
                state.hands.note_wrote(sender);
                Err(answer)
            }
            Reading::Unsafe(answer) => {
                Err(self.delete(sender, lang, message).iter().fold(answer, Words::then))
            }
            Reading::EndOfLateWords => {
                state.hands.end_late_words(sender);
                Err(words!("That has ended. Send your order again.", "那次操作已经结束。请重新发送指令。"))
            }
        };
        if let Err(why) = refusal {
            if let Some(session) = state.hands.session() {
                session.messages_below = session.messages_below.saturating_add(2);
            }
            state.outbox.say(sender, lang, &why);
        }
        true
    }

    /// A quote may repeat a secret, or be the very message that brought one.
    pub(super) fn without_secrets(&self, quoted: &str) -> String {
        let is_secret = |line| secret_in(line).is_some_and(|secret| !secret.expose().contains(' '));
        let kept = quoted.split('\n').map(|line| if is_secret(line) { "(secret)" } else { line });
        self.shared.executor.mask_message(&kept.collect::<Vec<_>>().join("\n"))
    }

    fn start_driving(&self, state: &mut State, sender: &Origin, lang: Lang) -> Result<(), Words> {
        if !state.hands.can_drive(sender) {
            return Err(words!(
                "To drive by hand, send /hands in a direct chat, or press “Take over” at the phone's picture in the console.",
                "要手动操作，请在私聊中发送 /hands，或在控制台的手机画面处点按“接管”。"
            ));
        }
        if workers::hands::start(&self.shared, state, sender, lang) {
            return Ok(());
        }
        let is_free = |chat: &Option<(Origin, Lang)>| chat.as_ref().is_none_or(|(chat, _)| chat == sender);
        let Some(session) = state.hands.session().filter(|session| is_free(&session.chat)) else {
            return Err(words!(
                "Someone is driving already. /stop ends that.",
                "已有人在手动操作。发送 /stop 可结束。"
            ));
        };
        (session.chat, session.messages_below) = (Some((sender.clone(), lang)), usize::MAX);
        session.awaits_secret = false;
        let reply = Reply::InChat { note: None };
        state.hands.request(Request { by: sender.clone(), wish: Wish::Help, seen: None, reply })
    }

    fn pass_on(
        &self,
        state: &mut State,
        sender: &Origin,
        lang: Lang,
        message: &Incoming,
        wish: Wish,
        button_of: Option<u32>,
    ) -> Result<(), Words> {
        let picture = button_of.or(state.outbox.picture_shown(&sender.address));
        let session = state.hands.session().ok_or_else(nobody_drives)?;
        let seen = picture.and_then(|picture| session.picture(picture));
        let is_hand_over = session.is_hand_over();
        session.messages_below = session.messages_below.saturating_add(usize::from(button_of.is_none()));
        session.awaits_secret = wish == Wish::SendSecret;
        let into_password =
            seen.as_ref().and_then(|seen| seen.text_field()).is_some_and(|field| field.password);
        let wish = match wish {
            Wish::Move(Move::Type(text)) if into_password && !text.is_empty() => {
                Wish::Move(Move::Secret(text.into()))
            }
            Wish::End(HandBack::Tell(told)) => {
                Wish::End(HandBack::Tell(self.shared.executor.mask_message(&told)))
            }
            // An old button must not hand back a later hand-over.
            Wish::End(_) if button_of.is_some() && seen.is_none() => {
                return Err(words!(
                    "That button is outdated. Say “done” to finish.",
                    "这个按钮已过期。要结束请回复“完成”。"
                ));
            }
            wish => wish,
        };
        let is_secret = matches!(wish, Wish::Move(Move::Secret(_)));
        let note = if is_secret { self.delete(sender, lang, message) } else { None };
        let order = match &wish {
            Wish::End(HandBack::Tell(told)) if !is_hand_over => Some(told.clone()),
            _ => None,
        };
        let request = Request { by: sender.clone(), wish, seen, reply: Reply::InChat { note: note.clone() } };
        state.hands.request(request).map_err(|why| note.iter().fold(why, Words::then))?;
        if let Some(text) = order {
            let (origin, sent_at) = (sender.clone(), message.sent_at);
            let call =
                CommandCall { origin, lang, text, sent_at, quoted: String::new(), attachments: Vec::new() };
            let corrects = self.is_correction(state, &call);
            queue_order(&self.shared, state, &call, corrects);
        }
        Ok(())
    }

    fn take_stray_secret(
        &self,
        state: &mut State,
        sender: &Origin,
        lang: Lang,
        message: &Incoming,
        secret: Secret,
        is_stale: bool,
    ) -> Result<(), Words> {
        let note = if secret.is_empty() { None } else { self.delete(sender, lang, message) };
        let is_console = *sender == Origin::console();
        let may_send = !is_stale && (is_console || state.hands.can_drive(sender));
        let why = if may_send && self.shared.executor.wants_pin() {
            if !secret.is_empty() {
                workers::hands::send_pin(&self.shared, sender.clone(), lang, secret, note);
                return Ok(());
            }
            words!("Put the PIN after it, in one message.", "请在同一条消息里紧接着写上锁屏密码。")
        } else if is_console {
            words!(
                "I neither used nor kept that. Enter a secret under the phone's picture.",
                "这个密码我没有使用，也没有保存。请在手机画面下方输入密码。"
            )
        } else {
            words!(
                "I neither used nor kept that. To enter a secret, first send /hands in our direct chat. If it was an order, put /later before it.",
                "这个密码我没有使用，也没有保存。要输入密码，请先在私聊中发送 /hands。如果这是指令，请在前面加上 /later。"
            )
        };
        Err(note.iter().fold(why, Words::then))
    }

    /// Deletes a message that brought a secret. Where that cannot be tried, returns what to say.
    fn delete(&self, sender: &Origin, lang: Lang, message: &Incoming) -> Option<Words> {
        let by_hand = words!("Please delete your message: I cannot.", "请删除你的那条消息，我无法删除。");
        let channel = self.shared.channels.get(&sender.address.channel)?;
        if !channel.abilities(&message.chat).delete_incoming {
            return (!self.shared.channels.is_local(&sender.address.channel)).then_some(by_hand);
        }
        let (shared, sender, id) = (self.shared.clone(), sender.clone(), message.id.clone());
        self.shared.services.spawn_awake(async move {
            let deleting = channel.delete_incoming(&sender.address.chat, &id);
            if !matches!(shared.services.clock.timeout(DELETE_LIMIT, deleting).await, Ok(Ok(()))) {
                shared.state.lock().outbox.post(&sender, vec![plain(&by_hand, lang)]);
            }
        });
        None
    }
}

fn stale() -> Words {
    words!(
        "That is too old, or repeats what I typed on the phone, so I did nothing. Send it again, or put it another way.",
        "这条消息已过期，或与我刚在手机上输入的文字相同，因此没有执行。请重新发送或换个说法。"
    )
}
