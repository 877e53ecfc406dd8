//! What an owner sends while they drive, and any secret. It is read here, before all else, and
//! none of it is stored or repeated.

use super::{Reading, Router, voice};
use crate::{
    command_syntax::trim,
    commands::{CommandCall, queue_order},
    hands::{Reply, Request, Wish, nobody_drives},
    origin::Origin,
    state::State,
    text::with_note,
    workers,
};
use std::sync::Arc;
use tapline_agent::HandBack;
use tapline_base::{Lang, Words, words};
use tapline_channels::Incoming;
use tapline_steps::{Move, Sight};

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
        let reading = password_as_secret(state, sender, reading);
        let is_stale =
            state.queue.too_old(message.sent_at).is_some() || self.was_typed_by_agent(sender, said);
        if let Reading::StraySecret(secret) | Reading::Wish(Wish::Move(Move::Secret(secret)), _) = &reading {
            self.shared.executor.note_secret(secret);
        }
        let outcome = match reading {
            _ if spoken.is_some() => Err(words!(
                "I kept nothing of that. Moves and secrets must be typed, not spoken.",
                "这条语音我没有保存。手动操作和密码只能打字发送。"
            )),
            Reading::StraySecret(secret) => {
                self.take_stray_secret(state, sender, lang, message, secret, is_stale)
            }
            Reading::Wish(Wish::Move(Move::Secret(_)), _) if is_stale => {
                Err(with_note(stale(), self.delete_message(sender, lang, message)))
            }
            Reading::Start | Reading::Wish(..) if is_stale => Err(stale()),
            Reading::Start => self.start_driving(state, sender, lang),
            Reading::Wish(wish, picture) => self.pass_on(state, sender, lang, message, wish, picture),
            Reading::Dropped(answer) => {
                state.hands.note_wrote(sender);
                Err(answer)
            }
            Reading::Unsafe(answer) => Err(with_note(answer, self.delete_message(sender, lang, message))),
            Reading::EndOfLateWords => {
                state.hands.late_words.end(sender);
                Err(words!("That has ended. Send your order again.", "那次操作已经结束。请重新发送指令。"))
            }
        };
        if let Err(why) = outcome {
            if let Some(session) = state.hands.session() {
                // Theirs, and this answer.
                session.count_messages(2);
            }
            state.outbox.say(sender, lang, &why);
        }
        true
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
        session.chat = Some((sender.clone(), lang));
        session.send_picture_anew();
        session.awaits_secret = false;
        let reply = Reply::InChat { note: None };
        state.hands.request(Request { by: sender.clone(), wish: Wish::Help, seen: None, reply })
    }

    /// Hands a wish to the session. `button_of` is the picture whose button was pressed, if one was.
    fn pass_on(
        &self,
        state: &mut State,
        sender: &Origin,
        lang: Lang,
        message: &Incoming,
        wish: Wish,
        button_of: Option<u32>,
    ) -> Result<(), Words> {
        let seen = picture_meant(state, sender, button_of);
        let session = state.hands.session().ok_or_else(nobody_drives)?;
        let is_hand_over = session.is_hand_over();
        if button_of.is_none() {
            session.count_messages(1);
        }
        session.awaits_secret = wish == Wish::SendSecret;
        let wish = match wish {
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
        let note = if is_secret { self.delete_message(sender, lang, message) } else { None };
        let order = match &wish {
            Wish::End(HandBack::Tell(told)) if !is_hand_over => Some(told.clone()),
            _ => None,
        };
        let request = Request { by: sender.clone(), wish, seen, reply: Reply::InChat { note: note.clone() } };
        state.hands.request(request).map_err(|why| with_note(why, note))?;
        if let Some(text) = order {
            let call = CommandCall::words_only(sender.clone(), lang, text, message.sent_at);
            let corrects = self.is_correction(state, &call);
            queue_order(&self.shared, state, &call, corrects);
        }
        Ok(())
    }
}

/// The picture that the button belongs to, or for typed words the last one sent.
fn picture_meant(state: &mut State, sender: &Origin, button_of: Option<u32>) -> Option<Arc<Sight>> {
    let number = button_of.or(state.outbox.picture_shown(&sender.address))?;
    state.hands.session()?.picture(number)
}

/// Text for a password field is a secret, also if it is sent with "type".
fn password_as_secret(state: &mut State, sender: &Origin, reading: Reading) -> Reading {
    let Reading::Wish(Wish::Move(Move::Type(text)), button_of) = &reading else { return reading };
    let seen = picture_meant(state, sender, *button_of);
    let field = seen.as_ref().and_then(|seen| seen.text_field());
    if text.is_empty() || !field.is_some_and(|field| field.password) {
        return reading;
    }
    Reading::Wish(Wish::Move(Move::Secret(text.as_str().into())), *button_of)
}

fn stale() -> Words {
    words!(
        "That is too old, or repeats what I typed on the phone, so I did nothing. Send it again, or put it another way.",
        "这条消息已过期，或与我刚在手机上输入的文字相同，因此没有执行。请重新发送或换个说法。"
    )
}
