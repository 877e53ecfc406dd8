//! The recipients to whom messages go without a question.

use crate::origin::Origin;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use tapline_base::{Words, words};
use tapline_steps::Concern;
use tapline_storage::{DataFolder, SavedList};

const FILE: &str = "allowed.json";
const LIMIT: usize = 200;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct AllowedRecipient {
    /// A package.
    pub app: String,
    pub recipient: String,
    /// It holds for this owner's tasks only.
    by: Origin,
}

impl AllowedRecipient {
    /// `None` unless the step sends a message.
    pub(super) fn of(origin: &Origin, concern: &Concern) -> Option<Self> {
        let (app, recipient) = concern.recipient.clone()?;
        Some(Self { app, recipient, by: origin.private() })
    }
}

/// Every change waits for the disk.
pub(crate) struct AllowedRecipients(SavedList<AllowedRecipient>);

impl AllowedRecipients {
    pub fn load(folder: &DataFolder) -> Result<Self, Words> {
        SavedList::load(folder, FILE).map(Self)
    }

    pub fn all(&self) -> Arc<Vec<AllowedRecipient>> {
        self.0.items()
    }

    pub fn covers(&self, origin: &Origin, concern: &Concern) -> bool {
        AllowedRecipient::of(origin, concern).is_some_and(|wanted| self.all().contains(&wanted))
    }

    pub fn add(&self, recipient: AllowedRecipient) -> Result<(), Words> {
        if self.all().len() >= LIMIT {
            return Err(words!(
                "{LIMIT} recipients are allowed already. Revoke one with /allowed, or use /approve.",
                "已允许 {LIMIT} 位对象。请用 /allowed 撤销一些，或使用 /approve。"
            ));
        }
        self.0.push(recipient)
    }

    /// `number` counts from 1.
    pub fn revoke(&self, number: usize) -> Result<(), Words> {
        self.0.update(|all| {
            if !(1..=all.len()).contains(&number) {
                return Err(words!(
                    "There is no number {number}. /allowed lists them.",
                    "没有第 {number} 项。发送 /allowed 查看。"
                ));
            }
            all.remove(number - 1);
            Ok(())
        })
    }
}
