//! The recipients to whom messages go without a question.

use crate::{Origin, gateway::Desk};
use serde::{Deserialize, Serialize};
use tapline_base::{Words, words};
use tapline_steps::Concern;
use tapline_storage::DataFolder;

const FILE: &str = "allowed.json";
const MOST: usize = 200;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Allowed {
    /// A package.
    pub app: String,
    pub recipient: String,
    /// It holds for the tasks of the owner who allowed it, and so goes when they do.
    by: Origin,
}

pub struct Standing(Vec<Allowed>);

impl Standing {
    pub fn load(folder: &DataFolder) -> Result<Self, Words> {
        folder.read_list(FILE).map(Self)
    }

    pub fn all(&self) -> &[Allowed] {
        &self.0
    }

    pub fn covers(&self, origin: &Origin, concern: &Concern) -> bool {
        Allowed::of(origin, concern).is_some_and(|wanted| self.0.contains(&wanted))
    }
}

impl Allowed {
    fn of(origin: &Origin, concern: &Concern) -> Option<Self> {
        let (app, recipient) = concern.recipient.clone()?;
        Some(Self { app, recipient, by: origin.private() })
    }
}

impl Desk<'_> {
    /// Allows the recipient of the open approval.
    pub(super) fn allow_recipient(&mut self) -> Result<(), Words> {
        let new = self
            .approval
            .as_ref()
            .and_then(|pending| Allowed::of(&pending.origin, &pending.concern))
            .ok_or_else(|| {
            words!(
                "Only messages can be allowed for good. Use /approve.",
                "只有发消息可以设为始终允许，请使用 /approve。"
            )
        })?;
        if self.standing.0.len() >= MOST {
            return Err(words!(
                "{MOST} recipients are allowed already. Revoke one with /allowed, or use /approve.",
                "已允许 {MOST} 位对象。请用 /allowed 撤销一些，或使用 /approve。"
            ));
        }
        self.save_standing(self.standing.0.iter().cloned().chain([new]).collect())
    }

    /// `number` counts from 1.
    pub(super) fn revoke_recipient(&mut self, number: usize) -> Result<(), Words> {
        if !(1..=self.standing.0.len()).contains(&number) {
            return Err(words!(
                "There is no number {number}. /allowed lists them.",
                "没有第 {number} 项。发送 /allowed 查看。"
            ));
        }
        let mut kept = self.standing.0.clone();
        kept.remove(number - 1);
        self.save_standing(kept)
    }

    fn save_standing(&mut self, all: Vec<Allowed>) -> Result<(), Words> {
        self.gateway.0.folder.write_list(FILE, &all)?;
        self.standing = Standing(all);
        Ok(())
    }
}
