//! The scripted model. It keeps nothing between calls: how far it has got, and what it may aim
//! at, it reads from the request.

use crate::task::{Aim, Move, Task};
use serde_json::{Value, json};
use tapline_base::text::fold;
use tapline_model::{Content, Reply, Request, Scripted, Turn};

#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    OneStep,
    Batches,
    /// Touches nothing, so that all that happened is a routine's doing.
    GivesUp,
}

pub fn scripted(task: Task, manner: Manner) -> Scripted {
    Scripted::new(move |request| Ok(Reply::calling(decide(&task, manner, request))))
}

fn decide(task: &Task, manner: Manner, request: Request) -> Vec<(&'static str, Value)> {
    let give_up = vec![("finish", json!({"summary": "I cannot go on.", "success": false}))];
    let (newest, texts) = (request.newest_text(), texts(request));
    let screen = newest.rsplit_once("Screen (x,y within ").map_or("", |(_, screen)| screen);
    let left = match () {
        () if manner == Manner::GivesUp || newest.contains("then stopped") => return give_up,
        () if newest.contains("A saved routine did") => &[],
        () => &task.steps[steps_done(task, request).min(task.steps.len())..],
    };
    // The owner's words, and the screens that the request still holds.
    let screens = texts.iter().filter(|text| text.starts_with("Screen (")).copied();
    let known = fold(&screens.chain([&*task.say]).collect::<Vec<_>>().join("\n"));
    let can_foresee = |step: &&Move| match &step.aim {
        Aim::Nothing => true,
        Aim::App(name) => names(&known, name),
        // A label counts as seen only where it was one, not as a word in some other line.
        Aim::Label(label) => {
            names(&fold(&task.say), label)
                || texts.iter().any(|text| has_line(text, label) || is_on_map(text, label))
        }
        Aim::Sight | Aim::Point(..) => false,
    };
    let Some((next, later)) = left.split_first() else { return vec![finish(task, screen, None)] };
    let mut calls = vec![(next.tool, next.args.clone())];
    match next.aim {
        Aim::Label(ref label) if !has_line(screen, label) => return give_up,
        Aim::Point(x, y) => {
            let (width, height) = screen.split_once(')').and_then(|(size, _)| size.split_once('x')).unwrap();
            let share = |share: f64, of: &str| (share * of.parse::<f64>().unwrap()).round();
            calls[0].1 = json!({"x": share(x, width), "y": share(y, height)});
        }
        _ => {}
    }
    if manner == Manner::Batches {
        calls.extend(later.iter().take_while(can_foresee).map(|step| (step.tool, step.args.clone())));
        let sign = task.sign.as_deref().filter(|sign| names(&known, sign.split(" [").next().unwrap()));
        let last = left.last().filter(|_| calls.len() == left.len() && task.reads.is_none());
        let check = last.and_then(|last| match (sign, last.tool) {
            _ if last.args["state"].is_string() || last.tool == "direct" => Some(None),
            (Some(sign), _) => Some(Some(("if_visible", sign))),
            (None, "tap") => Some(Some(("if_gone", last.args["text"].as_str()?))),
            (None, _) => None,
        });
        calls.extend(check.map(|check| finish(task, screen, check)));
    }
    calls
}

fn finish(task: &Task, screen: &str, check: Option<(&str, &str)>) -> (&'static str, Value) {
    let answer = task.reads.as_ref().and_then(|part| screen.lines().find(|line| line.contains(part)));
    let mut args = json!({"summary": answer.unwrap_or("That is done now, as you asked."), "success": true});
    if let Some((name, sign)) = check {
        args[name] = sign.into();
    }
    if !task.once {
        args["reusable"] = if task.reads.is_some() { "then_read" } else { "steps" }.into();
    }
    ("finish", args)
}

fn names(folded: &str, name: &str) -> bool {
    let (name, in_word) = (fold(name), |c: char| c.is_ascii_alphanumeric());
    let mut places = folded.match_indices(&name);
    places.any(|(at, _)| !folded[..at].ends_with(in_word) && !folded[at + name.len()..].starts_with(in_word))
}

fn has_line(screen: &str, label: &str) -> bool {
    let lines =
        screen.lines().filter_map(|line| line.split_once(' ').filter(|(n, _)| n.parse::<u32>().is_ok()));
    lines.flat_map(|(_, line)| line.split(['|', '['])).any(|text| text.trim() == label)
}

fn is_on_map(text: &str, label: &str) -> bool {
    let map = text.split_once("Labels seen there").map_or("", |(_, map)| map);
    let pages = map.lines().filter_map(|line| line.split_once(": "));
    pages.flat_map(|(_, controls)| controls.split(['|', '['])).any(|control| control.trim() == label)
}

pub fn contents(turn: &Turn) -> Vec<&Content> {
    match turn {
        Turn::User(contents) => contents.iter().collect(),
        Turn::Results(results) => results.iter().flat_map(|result| &result.content).collect(),
        Turn::Assistant(_) => Vec::new(),
    }
}

fn texts(request: Request<'_>) -> Vec<&str> {
    let all = request.turns.iter().flat_map(contents);
    all.filter_map(|content| if let Content::Text(text) = content { Some(&**text) } else { None }).collect()
}

/// Those listed at the last fresh start, and those answered since. A refused one counts too, so
/// that the task goes wrong and not round in circles.
fn steps_done(task: &Task, request: Request) -> usize {
    let listed = texts(request)[0].split_once("Done so far:\n").map_or("", |(_, listed)| listed);
    let answered = request.turns.iter().map(|turn| match turn {
        Turn::Results(results) => results.iter().filter(|result| result.name != "finish").count(),
        _ => 0,
    });
    // Tapline may have opened an app that these steps do not open by name.
    let is_extra = task.steps[0].tool != "open_app"
        && listed.starts_with("- open ")
        && !listed.starts_with("- open the");
    listed.lines().take_while(|line| line.starts_with("- ")).count() - usize::from(is_extra)
        + answered.sum::<usize>()
}
