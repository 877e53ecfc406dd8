//! The signs that the same steps would not be the same job another time, whatever the model says.

use super::prune::PathStep;
use crate::{
    Task,
    not_learnable::NotLearnable,
    step_kinds::only_fills_in,
    trace::TracedStep,
    wording::{Phrase, Wording, keywords, stems},
};
use std::collections::BTreeSet;
use tapline_base::text::fold;
use tapline_screen::{Element, Node, Rect};

/// It is also asked at a replay, since a stored routine may have been learned under other keywords.
pub fn means_the_same_any_day(wording: &str) -> Result<(), NotLearnable> {
    match Phrase::new(wording) {
        words if keywords::is_dated(&words) => Err(NotLearnable::Dated),
        words if keywords::chooses(&words) => Err(NotLearnable::Chooses),
        _ => Ok(()),
    }
}

pub fn request(task: &Task, wording: &str) -> Result<(), NotLearnable> {
    means_the_same_any_day(wording)?;
    let words = Phrase::new(wording);
    if !task.context.is_empty() && keywords::mentions(&words, keywords::REFERENCES) {
        return Err(NotLearnable::EarlierChat);
    }
    let wording = Wording::read(wording).map_err(|_| NotLearnable::Ambiguous)?;
    let request = Phrase::of_request(&task.text).ok_or(NotLearnable::Ambiguous)?;
    if task.text.contains(['{', '}']) || wording.fit(&request).is_none() {
        return Err(NotLearnable::Ambiguous);
    }
    Ok(())
}

pub fn steps(
    task: &Task,
    request: &Phrase,
    all_steps: &[TracedStep],
    path: &[PathStep],
    then_read: bool,
) -> Result<(), NotLearnable> {
    let steps = || path.iter().map(|kept| &kept.traced);
    let earlier: Vec<_> =
        task.context.iter().flat_map(|e| [&e.asked, &e.answered]).map(|t| Phrase::new(t)).collect();
    let unasked_row = |traced: &&TracedStep| traced.is_on_content_row() && !request.has(traced.label());
    if steps().filter(unasked_row).any(|traced| earlier.iter().any(|said| said.has(traced.label()))) {
        return Err(NotLearnable::EarlierChat);
    }
    if is_stepwise(request, path) {
        return Err(NotLearnable::Stepwise);
    }
    if then_read {
        return Ok(());
    }
    if steps().next_back().is_some_and(|last| only_fills_in(&last.step))
        && !keywords::mentions(request, keywords::FILLING_IN)
    {
        return Err(NotLearnable::Unsubmitted);
    }
    // A job that was found done leaves only the way to it, which another day does not do it.
    let ends_on_the_way = steps().next_back().is_some_and(TracedStep::only_moves);
    let touched: BTreeSet<_> = steps().flat_map(|traced| stems(traced.label())).collect();
    let asked = stems(&request.folded);
    let is_left_alone = |switch: &Element| {
        switch.checked.is_some()
            && stems(switch.label()).iter().any(|stem| asked.contains(stem) && !touched.contains(stem))
    };
    if ends_on_the_way && !keywords::opens_with(request, keywords::OPENINGS)
        || all_steps.iter().flat_map(|traced| traced.after.elements()).any(is_left_alone)
    {
        return Err(NotLearnable::DoneAlready);
    }
    Ok(())
}

/// Whether the steps went towards a value from wherever that stood.
fn is_stepwise(request: &Phrase, path: &[PathStep]) -> bool {
    let steps = || path.iter().map(|kept| &kept.traced);
    let repeats_a_step = steps().zip(steps().skip(1)).any(|(a, b)| {
        let in_place = a.before.headings() == b.before.headings() && !a.is_key("back");
        let has_same_target = a.step == b.step || !a.label().is_empty() && a.label() == b.label();
        in_place && a.step.tool == b.step.tool && typed(a).is_none() && has_same_target
    });
    let repeats_a_tap =
        steps().any(|traced| tap_count(traced) > 1) && !keywords::mentions(request, "double double-tap 双击");
    let repeats_unasked =
        (repeats_a_step || repeats_a_tap) && !keywords::mentions(request, "times twice 次 遍");
    // The level or state that it set followed from the one that it found.
    let is_relative = |traced: &TracedStep| match traced.direct_job().as_deref() {
        Some("volume" | "brightness") => {
            keywords::mentions(request, keywords::RELATIVE) && !keywords::mentions(request, "to 到 至")
        }
        Some("torch") => !keywords::mentions(request, "on off 开 关"),
        _ => false,
    };
    repeats_unasked || steps().any(is_relative)
}

pub fn tap_count(traced: &TracedStep) -> u64 {
    traced.step.args.get("count").and_then(|count| count.as_u64()).unwrap_or(1)
}

/// On a slider, a map or a page, where a tap falls is what it means.
pub fn point_matters(traced: &TracedStep) -> bool {
    traced.element.as_ref().is_some_and(|element| {
        let is_large = element.bounds.area() > Rect::from(traced.before.tree().size).area() / 5;
        traced.before.nodes_of(element).any(Node::is_slider) || is_large && traced.step.args.contains_key("x")
    })
}

pub fn typed(traced: &TracedStep) -> Option<String> {
    let name = match &*traced.step.tool {
        "input_text" => "text",
        "search_app_in_store" => "name",
        _ => return None,
    };
    traced.step.text(name)
}

/// All that a step entered, which must therefore be in the request.
pub fn entered(traced: &TracedStep) -> Vec<String> {
    let Some(job) = traced.direct_job() else { return Vec::from_iter(typed(traced)) };
    let value = traced.step.text("value").unwrap_or_default();
    let numbers = || value.split(|c: char| !c.is_ascii_digit()).map(str::to_owned).collect::<Vec<_>>();
    let mut all = match &*job {
        "settings" | "app_info" | "torch" | "media" => Vec::new(),
        // "Mute" and "full brightness" are the same on any day.
        "volume" | "brightness" if ["0", "100"].contains(&&*value) => Vec::new(),
        "volume" | "brightness" | "timer" => numbers(),
        _ => vec![value.clone()],
    };
    all.extend(["text", "detail"].into_iter().filter_map(|name| traced.step.text(name)));
    all
}

/// The filters of a search start unset, so if the task made that search, their state is known.
pub fn narrows_own_search(traced: &TracedStep, earlier: &[PathStep]) -> bool {
    let mut since_search =
        earlier.iter().map(|kept| &kept.traced).skip_while(|traced| typed(traced).is_none());
    since_search.any(|opener| {
        keywords::is_among(opener.label(), "filter filters 筛选")
            && traced.before.headings().iter().any(|heading| heading.starts_with(opener.label()))
    })
}

/// The state that a tap left a switch in. `None` if it was no switch.
pub fn state_set_by(traced: &TracedStep) -> Result<Option<bool>, NotLearnable> {
    let Some(element) = traced.element.as_ref().filter(|_| traced.step.tool == "tap") else {
        return Ok(None);
    };
    let (before, after) = (&traced.before, &traced.after);
    let has_node = |kinds: &[&str]| {
        let is_one = |node: &Node| {
            let names = fold(&format!("{} {}", node.class, node.id.rsplit('/').next().unwrap_or_default()));
            kinds.iter().any(|kind| names.contains(kind)) && !names.contains("switcher")
        };
        before.nodes_of(element).any(is_one)
    };
    // Choosing twice is choosing once, and closes a dialog that a set state would leave open.
    if has_node(&["radiobutton", "checkedtextview"]) && before.headings() != after.headings() {
        return Ok(None);
    }
    if let Some(state) = traced.step.text("state") {
        return Ok(Some(state == "on"));
    }
    let same_page = before.package() == after.package() && before.headings() == after.headings();
    let now = after.elements().iter().find(|now| {
        same_page && (now.label(), &now.id, &now.class) == (element.label(), &element.id, &element.class)
    });
    let is = now.and_then(|now| after.switch_of(now)?.checked);
    match (before.switch_of(element).and_then(|switch| switch.checked), is) {
        (Some(was), Some(is)) if was != is || has_node(&["radiobutton"]) => Ok(Some(is)),
        (Some(was), None) if element.checked.is_some() => Ok(Some(!was)),
        (Some(_), None) => Ok(None),
        (None, _)
            if !has_node(&["switch", "toggle", "checkbox"])
                && now.is_none_or(|now| now.texts == element.texts) =>
        {
            Ok(None)
        }
        _ => Err(NotLearnable::UnreadSwitch),
    }
}
