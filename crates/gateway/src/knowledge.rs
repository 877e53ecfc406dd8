//! What a model is told besides its task: `/remember`'s facts, and `/skills`.

use crate::{Call, Gateway, Origin, gateway::Desk};
use serde::{Deserialize, Serialize};
use tapline_agent::Skills;
use tapline_base::{Part, Words, redact, text::fold, words};
use tapline_storage::DataFolder;

const FILE: &str = "facts.json";
/// Every model call pays for them.
const FACTS_PER_OWNER: usize = 30;
const FACT_CHARS: usize = 200;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fact {
    /// `None` if it was given on the console or terminal, and so goes with everyone's tasks.
    owner: Option<Origin>,
    text: String,
}

pub(crate) fn load(folder: &DataFolder) -> Result<Vec<Fact>, Words> {
    folder.read_list(FILE)
}

impl Gateway {
    pub fn skills(&self) -> Skills {
        Skills { folder: Some(self.folder().path().join("skills")) }
    }
}

pub(crate) async fn skills(gateway: Gateway, call: Call) -> Result<Vec<Part>, Words> {
    let lines = gateway.skills().all().into_iter().map(|file| match file.skill {
        Ok(skill) => format!("{} – {}", skill.name, skill.description),
        Err(why) => format!("{} ✗ {}", file.name, why.get(call.lang)),
    });
    let how = words!(
        "An app's skill is used when that app is open. To choose one, say: use skill look-only: what is my next alarm?",
        "应用的技能会在该应用打开时自动使用。要指定技能，可以说：用技能 look-only：下一个闹钟是几点？"
    );
    Ok(vec![Part::Untrusted(lines.collect::<Vec<_>>().join("\n")), call.part(&how)])
}

pub(crate) fn remember(desk: &mut Desk<'_>, call: Call) {
    let asked = fold(&call.text);
    let forgotten =
        ["forget", "忘记", "忘掉"].iter().find_map(|verb| asked.strip_prefix(verb)?.trim().parse().ok());
    let changed = match forgotten {
        Some(number) => desk.forget_fact(&call.origin, number),
        None if matches!(&*asked, "" | "list" | "forget") => Ok(()),
        None => desk.add_fact(&call.origin, &call.text),
    };
    let lines: Vec<_> =
        desk.facts_for(&call.origin).iter().zip(1..).map(|(fact, n)| format!("{n}. {fact}")).collect();
    let parts = match changed {
        Err(why) => vec![call.part(&why)],
        Ok(()) if lines.is_empty() => vec![call.part(&words!(
            "I remember nothing about you. For example: /remember my office is at 5 Mill Road",
            "我还没有记住关于你的事。例如：/remember 我的公司在中山路 5 号"
        ))],
        Ok(()) => vec![
            call.part(&words!(
                "The model is told this with each of your tasks:",
                "每次执行你的任务时，模型都会知道："
            )),
            Part::Untrusted(lines.join("\n")),
            call.part(&words!("To drop one: /remember forget 1", "要删除某一条：/remember 忘记 1")),
        ],
    };
    desk.post_privately(&call.origin, call.lang, parts);
}

impl Desk<'_> {
    fn facts_of(&self, origin: &Origin) -> impl Iterator<Item = &Fact> {
        let origin = origin.private();
        self.facts.iter().filter(move |fact| fact.owner.as_ref().is_none_or(|owner| *owner == origin))
    }

    pub fn facts_for(&self, origin: &Origin) -> Vec<String> {
        self.facts_of(origin).map(|fact| fact.text.clone()).collect()
    }

    fn add_fact(&mut self, origin: &Origin, text: &str) -> Result<(), Words> {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let owner = (!self.is_local(&origin.address.channel)).then(|| origin.private());
        if self.facts_of(origin).any(|fact| fold(&fact.text) == fold(&text)) {
            return Ok(());
        }
        if text.chars().count() > FACT_CHARS
            || self.facts.iter().filter(|fact| fact.owner == owner).count() >= FACTS_PER_OWNER
        {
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
        self.save_facts(self.facts.iter().cloned().chain([Fact { owner, text }]).collect())
    }

    fn forget_fact(&mut self, origin: &Origin, number: usize) -> Result<(), Words> {
        let fact = number.checked_sub(1).and_then(|index| self.facts_of(origin).nth(index));
        let fact = fact.ok_or_else(|| {
            words!(
                "There is no fact {number}. /remember lists them.",
                "没有第 {number} 条。发送 /remember 查看。"
            )
        })?;
        self.save_facts(self.facts.iter().filter(|other| *other != fact).cloned().collect())
    }

    /// A removed owner's facts go with them.
    pub fn drop_facts(&mut self, of: impl Fn(&Self, &Origin) -> bool) {
        let stays = |fact: &&Fact| !fact.owner.as_ref().is_some_and(|owner| of(self, owner));
        let kept: Vec<_> = self.facts.iter().filter(stays).cloned().collect();
        if kept.len() < self.facts.len() {
            self.save_facts(kept).unwrap_or_else(|why| tracing::warn!("{why}"));
        }
    }

    fn save_facts(&mut self, facts: Vec<Fact>) -> Result<(), Words> {
        self.gateway.folder().write_list(FILE, &facts)?;
        self.facts = facts;
        Ok(())
    }
}
