//! Commands that are answered after the state lock is free again. Each is stored until then, so
//! that a crash leaves none without an answer.

use super::{CommandCall, Reply};
use crate::{
    origin::Origin,
    state::{Shared, on_disk_thread},
};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use tapline_base::{Lang, Words, words};

const UNANSWERED_PREFIX: &str = "command/";

type FileFn = dyn FnOnce(&Shared, &CommandCall) -> Result<Reply, Words> + Send;

/// A command that reads or writes a file, and so runs outside the state lock.
pub(crate) struct FileCommand {
    unanswered: Unanswered,
    call: CommandCall,
    run: Box<FileFn>,
}

impl FileCommand {
    pub(super) fn new(shared: &Shared, name: &str, call: CommandCall, run: Box<FileFn>) -> Self {
        Self { unanswered: Unanswered::store(shared, name, &call), call, run }
    }

    pub async fn run(self, shared: &Arc<Shared>) {
        let Self { unanswered, call, run } = self;
        let reply = async {
            // "Forget 1" must not happen twice, so its message is stored as seen first. With no
            // argument a command only lists, which works on a full disk too.
            if !call.text.is_empty() {
                shared.flush().await?;
            }
            let shared = shared.clone();
            on_disk_thread(move || run(&shared, &call)).await
        };
        unanswered.answer(shared, reply.await.unwrap_or_else(Reply::Say));
    }
}

/// Stored from a command's arrival to its answer: its key, its sender, their language and its name.
#[derive(Serialize, Deserialize)]
pub(super) struct Unanswered(String, Origin, Lang, String);

impl Unanswered {
    pub fn store(shared: &Shared, name: &str, call: &CommandCall) -> Self {
        let key = format!("{UNANSWERED_PREFIX}{}", shared.services.next_id());
        let unanswered = Self(key.clone(), call.origin.clone(), call.lang, name.to_owned());
        shared.services.store.put(key, &unanswered);
        unanswered
    }

    pub fn answer(self, shared: &Shared, reply: Reply) {
        let Self(key, origin, lang, _) = self;
        let mut state = shared.state.lock();
        shared.services.store.remove(key);
        reply.send(&mut state, &origin, lang);
    }
}

/// Answers the commands that the last process left unanswered.
pub(crate) fn recover(shared: &Shared) {
    for unanswered in shared.services.store.all::<Unanswered>(UNANSWERED_PREFIX) {
        let Unanswered(.., name) = &unanswered;
        let lost = words!(
            "Tapline restarted before it could answer /{name}.",
            "Tapline 在回复 /{name} 之前重启了。"
        );
        unanswered.answer(shared, Reply::Say(lost));
    }
}
