//! Replies that hold no tool call. Only `finish` ends a task as done, whatever their words claim.

use tapline_model::Reply;

const USE_A_TOOL: &str =
    "Nothing was done. Make a real tool call, not text; to answer or give up, call finish.";
const CUT_OFF: &str = "Your reply was cut off and nothing was done. Think less, and make one tool call.";

pub enum Next {
    /// With what to tell the model.
    AskAgain(&'static str),
    /// The task is not done, and these words go to the owner.
    PassOn(String),
}

/// Such replies in a row.
#[derive(Default)]
pub struct RepliesWithoutCall {
    count: u32,
    /// The latest that said anything.
    words: Option<String>,
}

impl RepliesWithoutCall {
    pub fn add(&mut self, reply: &Reply) -> Next {
        self.count += 1;
        if !reply.cut_off && !reply.text.trim().is_empty() {
            self.words = Some(reply.text.clone());
        }
        match &self.words {
            Some(words) if self.count > 1 => Next::PassOn(words.clone()),
            _ if reply.cut_off => Next::AskAgain(CUT_OFF),
            _ => Next::AskAgain(USE_A_TOOL),
        }
    }
}
