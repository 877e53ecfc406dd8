//! One stored message. Pictures, files and long texts wait in a file of their own, so that they
//! fill neither the memory nor the database.

use super::Replies;
use crate::Address;
use serde::{Deserialize, Serialize};
use std::{
    fs,
    path::{Path, PathBuf},
};
use tapline_base::{Part, files};
use tapline_channels::{Abilities, Purpose};

pub(super) const PREFIX: &str = "letter/";
const INLINE_BYTES: usize = 8 << 10;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Letter {
    pub id: u64,
    pub address: Address,
    pub purpose: Purpose,
    /// Empty if spooled.
    pub parts: Vec<Part>,
    pub spooled_bytes: u64,
    pub pieces_sent: usize,
    /// The chat's count as it stood once the next piece had taken its number, for use on a retry.
    pub turn: Option<Replies>,
    /// The vendor's reason for refusing a piece.
    pub refused: Option<String>,
    /// It only says that another was refused.
    pub is_apology: bool,
}

impl Letter {
    pub fn new(id: u64, address: Address, parts: Vec<Part>, purpose: Purpose, spool: &Path) -> Self {
        let json = serde_json::to_vec(&parts).unwrap_or_default();
        let large = json.len() > INLINE_BYTES || parts.iter().any(Part::is_media);
        // With a full disk it stays in memory, and still leaves.
        let spooled = large && files::replace(&file(spool, id), &json).is_ok();
        let (parts, spooled_bytes) = if spooled { (Vec::new(), json.len() as u64) } else { (parts, 0) };
        Self {
            id,
            address,
            purpose,
            parts,
            spooled_bytes,
            pieces_sent: 0,
            turn: None,
            refused: None,
            is_apology: false,
        }
    }

    /// A question or a result, for which a reply quota always keeps room.
    pub fn is_vital(&self) -> bool {
        matches!(self.purpose, Purpose::Question | Purpose::Result { .. })
    }

    /// The turn of an earlier try, if the next must have the same.
    pub fn kept_turn(&self, round: u64, abilities: Abilities) -> Option<&Replies> {
        self.turn.as_ref().filter(|turn| turn.round == round || abilities.knows_repeats_by_number)
    }

    pub fn key(&self) -> String {
        format!("{PREFIX}{:020}", self.id)
    }

    /// Empty if its file is gone, as when a crash came between its delivery and the record of it.
    pub fn parts(&self, spool: &Path) -> Vec<Part> {
        if self.spooled_bytes == 0 {
            return self.parts.clone();
        }
        serde_json::from_slice(&fs::read(file(spool, self.id)).unwrap_or_default()).unwrap_or_default()
    }

    pub fn unspool(&self, spool: &Path) {
        if self.spooled_bytes > 0 {
            fs::remove_file(file(spool, self.id)).ok();
        }
    }
}

fn file(spool: &Path, id: u64) -> PathBuf {
    spool.join(format!("{id}.json"))
}

/// Removes what a crash left between writing a file and storing its letter.
pub(super) fn clear_strays(spool: &Path, letters: &[Letter]) {
    let wanted: std::collections::BTreeSet<_> = letters.iter().map(|letter| file(spool, letter.id)).collect();
    for entry in fs::read_dir(spool).into_iter().flatten().flatten() {
        if !wanted.contains(&entry.path()) {
            fs::remove_file(entry.path()).ok();
        }
    }
}
