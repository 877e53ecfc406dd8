//! Thanks and greetings, which need neither the model nor the phone.

use crate::{
    command_syntax::longest_prefix,
    commands::CommandCall,
    state::{Shared, State},
    text::plain,
};
use tapline_base::{Words, text::fold, words};

/// No courtesy is longer.
const MAX_BYTES: usize = 80;
const THANKS: &str =
    "thank you|thanks|thankyou|thx|ty|cheers|well done|good job|谢谢|謝謝|多谢|感谢|谢啦|谢了|辛苦|🙏";
const GREETINGS: &str = "hello|hi|hey|good morning|good afternoon|good evening|你好|您好|嗨|哈喽|早上好|下午好|晚上好|早安|在吗|👋";
const FAREWELLS: &str = "good night|goodnight|goodbye|bye|晚安|再见|拜拜";
const FILLERS: &str =
    "a lot|so much|very much|many|great|perfect|nice|there|tapline|非常|太好了|你|您|了|啦|呀|啊|哈|👍";
/// Fillers too, unless the last answer asked something: "OK, thanks" may then accept an offer.
const AGREEMENTS: &str = "okay|ok|好的|好";

/// False if the message is anything more than a courtesy.
pub(super) fn answer(shared: &Shared, state: &mut State, call: &CommandCall) -> bool {
    let address = &call.origin.address;
    if !call.attachments.is_empty() || shared.channels.is_single_order_chat(address) {
        return false;
    }
    let last = state.chats.recent_exchanges(address).pop();
    let was_asked = last.is_some_and(|last| last.answered.contains(['?', '？']));
    let Some(reply) = reply_to(&call.text, was_asked) else { return false };
    let lang = state.chats.note_lang(address, &call.text, call.lang);
    state.outbox.post_silently(&call.origin, vec![plain(&reply, lang)]);
    true
}

fn reply_to(said: &str, was_asked: bool) -> Option<Words> {
    if said.len() > MAX_BYTES {
        return None;
    }
    let is_gap = |c: char| !c.is_alphanumeric() && !"🙏👋👍".contains(c);
    let said = fold(said);
    let mut rest = said.trim_start_matches(is_gap);
    let mut found = None;
    while !rest.is_empty() {
        let lists =
            [THANKS, GREETINGS, FAREWELLS, FILLERS].into_iter().chain((!was_asked).then_some(AGREEMENTS));
        let (list, length) =
            lists.map(|list| (list, longest_prefix(rest, list))).find(|(_, length)| *length > 0)?;
        if ![FILLERS, AGREEMENTS].contains(&list) {
            found = Some(list);
        }
        rest = rest[length..].trim_start_matches(is_gap);
    }
    Some(match found? {
        THANKS => words!("You're welcome.", "不客气。"),
        GREETINGS => words!("Hello. What shall I do on the phone?", "你好，要我在手机上做什么？"),
        _ => words!("Bye for now.", "再见。"),
    })
}
