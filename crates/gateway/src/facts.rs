//! What owners have asked to be remembered. The model is told it with each of their tasks.

use crate::origin::Origin;
use serde::{Deserialize, Serialize};
use tapline_base::{
    Words, redact,
    text::{fold, is_invisible},
    words,
};
use tapline_storage::{DataFolder, SavedList};

const FILE: &str = "facts.json";
/// Every model call pays for them.
const FACTS_PER_OWNER: usize = 30;
const FACT_CHARS: usize = 200;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Fact {
    /// `None` if it was given on the console or terminal, and so goes with everyone's tasks.
    owner: Option<Origin>,
    text: String,
}

impl Fact {
    fn applies_to(&self, origin: &Origin) -> bool {
        self.owner.as_ref().is_none_or(|owner| *owner == origin.private())
    }
}

/// Every change waits for the disk.
pub(crate) struct Facts(SavedList<Fact>);

impl Facts {
    pub fn load(folder: &DataFolder) -> Result<Self, Words> {
        SavedList::load(folder, FILE).map(Self)
    }

    pub fn of(&self, origin: &Origin) -> Vec<String> {
        self.0.items().iter().filter(|fact| fact.applies_to(origin)).map(|fact| fact.text.clone()).collect()
    }

    /// Without those that go with everyone's tasks.
    pub fn own(&self, owner: &Origin) -> Vec<String> {
        let facts = self.0.items();
        facts.iter().filter(|fact| fact.owner.as_ref() == Some(owner)).map(|fact| fact.text.clone()).collect()
    }

    pub fn add(&self, origin: &Origin, for_everyone: bool, text: &str) -> Result<(), Words> {
        let text = self.check(origin, for_everyone, text)?;
        if self.knows(origin, &text) {
            return Ok(());
        }
        self.0.push(Fact { owner: (!for_everyone).then(|| origin.private()), text })
    }

    fn knows(&self, origin: &Origin, text: &str) -> bool {
        self.of(origin).iter().any(|known| fold(known) == fold(text))
    }

    /// The text as it would be kept, or why it would not be.
    pub fn check(&self, origin: &Origin, for_everyone: bool, text: &str) -> Result<String, Words> {
        let text = text.replace(is_invisible, "").split_whitespace().collect::<Vec<_>>().join(" ");
        if text.is_empty() {
            return Err(words!("There is nothing in that to remember.", "没有可记住的内容。"));
        }
        if self.knows(origin, &text) {
            return Ok(text);
        }
        let owner = (!for_everyone).then(|| origin.private());
        let count = self.0.items().iter().filter(|fact| fact.owner == owner).count();
        if text.chars().count() > FACT_CHARS || count >= FACTS_PER_OWNER {
            return Err(words!(
                "I keep up to {FACTS_PER_OWNER} facts of {FACT_CHARS} characters. Shorten it, or drop one: /remember lists them.",
                "最多记住 {FACTS_PER_OWNER} 条，每条 {FACT_CHARS} 个字符。请缩短，或先删除一条；发送 /remember 查看。"
            ));
        }
        if redact(&text) != text {
            return Err(words!(
                "That looks like a code, card number or key. Facts go to the model, so I did not keep it.",
                "这看起来是密码、卡号或密钥。记住的内容会发给模型，因此没有保存。"
            ));
        }
        Ok(text)
    }

    /// `number` counts from 1 in the list that [`of`](Facts::of) gives.
    pub fn forget(&self, origin: &Origin, number: usize) -> Result<(), Words> {
        let facts = self.0.items();
        let mut theirs = facts.iter().filter(|fact| fact.applies_to(origin));
        let Some(fact) = number.checked_sub(1).and_then(|index| theirs.nth(index)) else {
            return Err(words!(
                "There is no fact {number}. /remember lists them.",
                "没有第 {number} 条。发送 /remember 查看。"
            ));
        };
        self.0.remove_where(|other| other == fact)
    }

    pub fn forget_all_of(&self, owner: &Origin) -> Result<(), Words> {
        self.0.remove_where(|fact| fact.owner.as_ref() == Some(owner))
    }
}
