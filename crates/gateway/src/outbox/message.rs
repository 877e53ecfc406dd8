//! One reply, as it is stored until it has been delivered.

use super::PanelMark;
use crate::origin::Address;
use serde::{Deserialize, Serialize};
use tapline_base::Part;
use tapline_channels::{Abilities, Purpose};

pub(super) const PREFIX: &str = "letter/";

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct QueuedMessage {
    pub id: u64,
    pub address: Address,
    pub purpose: Purpose,
    /// Empty if they are in the [`Spool`](super::Spool).
    pub parts: Vec<Part>,
    pub spooled_bytes: u64,
    /// A channel sends a message in one or more pieces.
    pub pieces_sent: usize,
    /// What the next piece was numbered with when it was first tried, for use on a retry.
    #[serde(rename = "turn")]
    pub(super) attempt: Option<ReplyCount>,
    /// The vendor's reason for refusing a piece.
    pub(super) refused: Option<String>,
    /// It only says that another message failed, so its own failure is not reported.
    #[serde(rename = "is_apology")]
    pub(super) is_failure_notice: bool,
    /// It arrives without a sound, where the vendor can do that.
    #[serde(default)]
    pub silent: bool,
    /// After a restart it waits like any other.
    #[serde(skip)]
    pub(super) answers_command: bool,
    #[serde(skip)]
    pub panel: Option<PanelMark>,
}

/// What the vendor counts for one chat.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct ReplyCount {
    /// The owner's newest message, which replies must name.
    pub anchor: String,
    /// Rises with each new anchor.
    pub round: u64,
    /// Since that anchor.
    pub sent: u32,
}

impl QueuedMessage {
    pub(super) fn key(&self) -> String {
        format!("{PREFIX}{:020}", self.id)
    }

    pub fn is_spooled(&self) -> bool {
        self.spooled_bytes > 0
    }

    pub(super) fn is_untried(&self) -> bool {
        self.pieces_sent == 0 && self.attempt.is_none()
    }

    /// A question or a result, for which a reply quota always keeps room.
    pub(super) fn is_essential(&self) -> bool {
        matches!(self.purpose, Purpose::Question | Purpose::Result { .. })
    }

    /// The number of an earlier attempt, if the next must have the same.
    pub(super) fn number_to_repeat(&self, round: u64, abilities: Abilities) -> Option<&ReplyCount> {
        self.attempt.as_ref().filter(|attempt| attempt.round == round || abilities.knows_repeats_by_number)
    }
}
