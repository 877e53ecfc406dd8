//! A PIN that an owner sends for the tasks that wait behind the lock.

use crate::{hands::LatePin, origin::Origin, state::Shared, text::with_note};
use std::sync::Arc;
use tapline_base::{Lang, Secret, Words, words};
use tapline_steps::{Event, Step};

/// `note` is said with the outcome.
pub(crate) fn send_pin(shared: &Arc<Shared>, by: Origin, lang: Lang, pin: Secret, note: Option<Words>) {
    let shared = shared.clone();
    let task = shared.services.next_id();
    shared.services.clone().spawn_awake(async move {
        // A redelivery after a crash must not try a wrong PIN again.
        let outcome = match shared.flush().await {
            Ok(()) => shared.executor.send_pin(&pin).await.map_err(|error| error.words().clone()),
            Err(why) => Err(why),
        };
        let step = Step::new("unlock", serde_json::json!({"by_hand": true}));
        shared.audit.add_event(task, &by, &Event::ended(step, outcome.as_ref().err(), 0));
        if outcome.is_ok() {
            shared.state.lock().late_pin = LatePin::Known;
        }
        let said = outcome.map_or_else(|why| why, |()| words!("The PIN worked.", "锁屏密码正确。"));
        shared.state.lock().outbox.say(&by, lang, &with_note(said, note));
    });
}
