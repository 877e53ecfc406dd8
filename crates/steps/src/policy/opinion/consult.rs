//! One request to the adviser: its time limit, its verdicts and its cost.

use super::{Adviser, JudgedControl, Opinion, OpinionRequest, control::ControlKey};
use crate::{Event, Executor, Sink, Tokens};
use std::{sync::Arc, time::Duration};
use tapline_base::Clock;

/// A later opinion counts as none.
const PATIENCE: Duration = Duration::from_secs(30);
const PICTURE_TOKENS: u64 = 1000;

/// Stores the verdicts that last, and returns the others. A failure leaves none, so that the next
/// step tries again.
pub async fn consult(
    executor: Arc<Executor>,
    adviser: Arc<dyn Adviser>,
    request: OpinionRequest,
    controls: Vec<(JudgedControl, bool)>,
    mut cost: Cost,
) -> Vec<(ControlKey, Opinion)> {
    let Ok(advice) = executor.clock.timeout(PATIENCE, adviser.advise(&request)).await else {
        return Vec::new();
    };
    let reply = match advice {
        Ok((reply, tokens)) => {
            cost.tokens = tokens;
            reply
        }
        Err(why) => {
            tracing::warn!(%why, "a second opinion failed");
            cost.tokens = Tokens::default();
            return Vec::new();
        }
    };
    let (mut lasting, mut passing) = (Vec::new(), Vec::new());
    for ((control, lasts), opinion) in controls.into_iter().zip(request.read_reply(&reply)) {
        if lasts && adviser.is_remembered() && opinion != Opinion::UNSURE {
            lasting.push((control, opinion));
        } else {
            passing.push((control.key, opinion));
        }
    }
    cost.reply = reply;
    if !lasting.is_empty()
        && let Err(error) = executor.verdicts.lock().add(lasting, false)
    {
        tracing::warn!(%error, "these verdicts will not be known after a restart");
    }
    passing
}

/// Reports a request however it ends. One that is late or dropped is billed all the same, so it
/// counts with an estimate.
pub struct Cost {
    events: Sink,
    clock: Clock,
    began: Duration,
    asked: String,
    reply: String,
    tokens: Tokens,
}

impl Cost {
    pub fn estimated(request: &OpinionRequest, events: Sink, clock: Clock) -> Self {
        let bytes = OpinionRequest::INSTRUCTIONS.len() + request.text.len();
        let input = bytes.div_ceil(4) as u64 + request.picture.as_ref().map_or(0, |_| PICTURE_TOKENS);
        let tokens = Tokens { input, ..Tokens::default() };
        Self {
            events,
            began: clock.uptime(),
            clock,
            asked: request.text.clone(),
            reply: String::new(),
            tokens,
        }
    }
}

impl Drop for Cost {
    fn drop(&mut self) {
        (self.events)(&Event::Opinion {
            asked: std::mem::take(&mut self.asked),
            reply: std::mem::take(&mut self.reply),
            usage: self.tokens,
            ms: self.clock.since(self.began).as_millis() as u64,
        });
    }
}
