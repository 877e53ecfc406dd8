//! The peers, modelled from their source on the very screens and steps of our own runs. They are
//! charged nothing for history, pictures or mistakes.

use crate::{
    meter::{Cache, Cost, tokens},
    task::Task,
};
use std::time::Duration;
use tapline_screen::{Node, Tree};

pub struct Peer {
    pub name: &'static str,
    /// The system prompt and the tools.
    prompt: u64,
    calls_per_action: usize,
    has_direct_actions: bool,
    /// After a tap, a launch and typing.
    waits_ms: [u64; 3],
    line: fn(&Node, usize, usize) -> String,
}

/// At 1b8d40f of apkclaw-team/ApkClaw: it looks, then acts.
pub const APKCLAW: Peer = Peer {
    name: "ApkClaw",
    prompt: 3351,
    calls_per_action: 2,
    has_direct_actions: false,
    waits_ms: [2000, 3000, 1000],
    line: apkclaw_line,
};
/// At 2306d29 of agents-io/PokeClaw.
pub const POKECLAW: Peer = Peer {
    name: "PokeClaw",
    prompt: 5617,
    calls_per_action: 1,
    has_direct_actions: true,
    waits_ms: [500; 3],
    line: pokeclaw_line,
};

impl Peer {
    /// `screens` are those before each step that we made, and the last.
    pub fn cost(&self, task: &Task, screens: &[Tree], cache: Cache) -> Cost {
        let fixed = self.prompt + tokens(&task.say);
        let mut cost = Cost { tasks: 1, done: 1, ..Cost::default() };
        if self.has_direct_actions && task.pokeclaw_direct {
            return Cost { total: Duration::from_millis(self.waits_ms[1]), ..cost };
        }
        let steps = &task.steps[..task.steps.len().min(screens.len() - 1)];
        // The first call has no screen yet, and each other has the newest that the peer was given.
        for call in 0..=steps.len() * self.calls_per_action {
            let newest = if self.calls_per_action == 1 { call } else { call.saturating_sub(1) / 2 };
            let screen = screens.get(newest).or(screens.last()).filter(|_| call > 0);
            let text = fixed + screen.map_or(0, |screen| tokens(&self.show(screen)));
            cost.call(cache, text, 0, if call == 0 { 0 } else { fixed });
        }
        let waits = steps.iter().map(|step| match step.tool {
            "open_app" => self.waits_ms[1],
            "input_text" => self.waits_ms[2],
            _ => self.waits_ms[0],
        });
        Cost { total: cost.thinking + Duration::from_millis(waits.sum()), ..cost }
    }

    fn show(&self, tree: &Tree) -> String {
        let front = tree.foreground().into_iter().flat_map(|window| &window.root);
        let (mut pending, mut lines) = (Vec::from_iter(front.map(|root| (root, 0))), Vec::new());
        while let Some((node, depth)) = pending.pop() {
            let usable = node.clickable || node.long_clickable || node.editable || node.scrollable;
            let says = !node.text.is_empty() || !node.description.is_empty() || node.checked.is_some();
            let kept = !node.bounds.is_empty() && (usable || says || node.class.ends_with("Bar"));
            lines.extend(kept.then(|| (self.line)(node, depth, lines.len() + 1)));
            pending.extend(node.children.iter().rev().map(|child| (child, depth + usize::from(kept))));
        }
        lines.concat()
    }
}

fn shortened(text: &str, limit: usize, dots: &str) -> String {
    text.char_indices().nth(limit).map_or(text.into(), |(end, _)| format!("{}{dots}", &text[..end]))
}

fn marks(all: &[(bool, &str)]) -> String {
    all.iter().filter(|mark| mark.0).map(|mark| mark.1).collect()
}

fn pokeclaw_line(node: &Node, depth: usize, n: usize) -> String {
    let label = if node.text.is_empty() { node.description.clone() } else { shortened(&node.text, 40, "..") };
    let label = if label.is_empty() { label } else { format!("\"{label}\"") };
    let flags = marks(&[
        (node.clickable, " tap"),
        (node.editable, " edit"),
        (node.scrollable, " scroll"),
        (node.checked == Some(true), " on"),
        (node.checked == Some(false), " off"),
    ]);
    let centre = node.bounds.centre();
    format!("{}[n{n}] {label}{flags} ({},{})\n", "  ".repeat(depth.min(4)), centre.x, centre.y)
}

fn apkclaw_line(node: &Node, depth: usize, _: usize) -> String {
    let flags = marks(&[
        (!node.text.is_empty(), &format!(" text=\"{}\"", shortened(&node.text, 100, "..."))),
        (!node.description.is_empty(), &format!(" desc=\"{}\"", node.description)),
        (node.clickable, " [clickable]"),
        (node.long_clickable, " [long-clickable]"),
        (node.scrollable, " [scrollable]"),
        (node.editable, " [editable]"),
        (node.checked == Some(true), " [checked]"),
        (node.checked == Some(false), " [unchecked]"),
        (node.disabled, " [disabled]"),
        (node.focused, " [focused]"),
    ]);
    let (kind, at) = (node.class.rsplit('.').next().unwrap(), node.bounds);
    format!(
        "{}[{kind}]{flags} bounds=[{},{}][{},{}]\n",
        "  ".repeat(depth),
        at.left,
        at.top,
        at.right,
        at.bottom
    )
}
