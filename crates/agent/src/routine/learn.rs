//! Writes a finished task down as a routine, or says why it must not be.

use super::{
    checks,
    prune::{PathStep, Pruned, prune},
    slots::Values,
};
use crate::{
    Task,
    not_learnable::NotLearnable,
    script::{Dismissal, Locator, StepOptions, is_picked_from_list, quote, step_line},
    trace::TracedStep,
    wording::{Phrase, keywords, outside_slots},
};
use serde_json::json;
use tapline_base::text::fold;
use tapline_screen::Screen;
use tapline_steps::Step;

/// Longer texts are content, not landmarks, and are not stored.
const LANDMARK_CHARS: usize = 40;
const LABEL_CHARS: usize = 160;

/// How the model ended a task that it marked reusable.
pub struct ReuseHint {
    pub then_read: bool,
    pub if_visible: Option<String>,
}

pub struct Learned {
    pub wording: String,
    /// All lines but the wording's and the facts'.
    pub body: String,
}

/// `known` are the pop-ups of the routine that this one mends.
pub fn learn(
    task: &Task,
    steps: &[TracedStep],
    hint: &ReuseHint,
    known: &[Dismissal],
) -> Result<Learned, NotLearnable> {
    let request = Phrase::of_request(&task.text).ok_or(NotLearnable::Long)?;
    let Pruned { path, mut dismissals } = prune(steps, &request)?;
    let last = &path.last().ok_or(NotLearnable::NoSteps)?.traced;
    let values = Values::of(&request, &path)?;
    let wording = values.wording(&request);
    checks::request(task, &wording)?;
    if !hint.then_read && keywords::is_question(&request) {
        return Err(NotLearnable::Chooses);
    }
    checks::steps(task, &request, steps, &path, hint.then_read)?;

    let fresh: Vec<_> = known.iter().filter(|known| !dismissals.contains(known)).cloned().collect();
    dismissals.extend(fresh);
    let mut lines: Vec<_> = dismissals.iter().map(dismiss_line).collect();
    for (index, kept) in path.iter().enumerate() {
        let (mut step, options) = restated(kept, &request, &values)?;
        match checks::state_set_by(&kept.traced) {
            Ok(Some(_)) if is_picked(&kept.traced, &request, &path[..index]) => {
                return Err(NotLearnable::Chooses);
            }
            Ok(state) => {
                step.args.extend(state.map(|on| ("state".into(), json!(if on { "on" } else { "off" }))))
            }
            Err(_) if checks::narrows_own_search(&kept.traced, &path[..index]) => {}
            Err(why) => return Err(why),
        }
        let anywhere = ["open_app", "direct", "open_url", "search_app_in_store", "wait", "take_screenshot"];
        if !anywhere.contains(&&*step.tool) && !kept.traced.is_key("home") {
            lines.extend(on_line(&kept.page, &values));
        }
        lines.push(step_line(&step, &options));
    }
    lines.extend(on_line(&last.after, &values).filter(|_| last.direct_job().is_none()));
    let sets_switch = lines.iter().rev().take(2).any(|line| line.contains(" state="));
    if !sets_switch {
        lines.extend(expect_line(hint, last, &values));
    }
    lines.extend(hint.then_read.then(|| "#then_read".to_owned()));
    Ok(Learned { wording, body: lines.join("\n") })
}

fn is_picked(traced: &TracedStep, request: &Phrase, earlier: &[PathStep]) -> bool {
    let is_picked = |switch| is_picked_from_list(request, &traced.before, switch);
    traced.element.as_ref().is_some_and(is_picked) && !checks::narrows_own_search(traced, earlier)
}

/// Any fact may have steered the model, with no word of it in a step, so a routine holds only for
/// as long as all of them do.
pub fn facts_digest(facts: &[String]) -> String {
    match facts {
        [] => "none".into(),
        _ => format!("{:08x}", crc32fast::hash(facts.join("\n").as_bytes())),
    }
}

fn expect_line(hint: &ReuseHint, last: &TracedStep, values: &Values) -> Option<String> {
    let sign = hint.if_visible.as_ref()?;
    if hint.then_read || last.direct_job().is_some() || !last.after.shows(sign) {
        return None;
    }
    let sign = values.slotted(sign);
    // What the model saw may follow from a slot's value in ways that cannot be told.
    let holds_for_any_value = values.is_empty() || values.is_slot(&sign);
    (holds_for_any_value && is_landmark(&sign)).then(|| format!("#expect {}", quote(&sign)))
}

fn dismiss_line(Dismissal { label, heading }: &Dismissal) -> String {
    let on = heading.as_ref().map(|heading| format!(" on={}", quote(heading)));
    format!("#dismiss {}{}", quote(label), on.unwrap_or_default())
}

fn on_line(screen: &Screen, values: &Values) -> Option<String> {
    // A launcher's first text is a date or the weather.
    let headings = if screen.tree().is_home() { Vec::new() } else { screen.headings() };
    let heading = headings.into_iter().map(|heading| values.slotted(heading)).find(|text| is_landmark(text));
    let app = Some(screen.package()).filter(|app| !app.is_empty()).map(|app| format!("app={app}"));
    let parts: Vec<_> = heading.as_deref().map(quote).into_iter().chain(app).collect();
    (!parts.is_empty()).then(|| format!("#on {}", parts.join(" ")))
}

/// Numbers count, cost and tell the time.
fn is_landmark(text: &str) -> bool {
    text.chars().count() <= LANDMARK_CHARS && !outside_slots(text).any(|part| part.contains(char::is_numeric))
}

/// The step as it must be written to mean the same on another day.
fn restated(kept: &PathStep, request: &Phrase, values: &Values) -> Result<(Step, StepOptions), NotLearnable> {
    let traced = &kept.traced;
    let given = |name: &str| traced.step.text(name).unwrap_or_default();
    let mut step = traced.step.clone();
    let mut options = StepOptions::default();
    match &*traced.step.tool {
        "tap" | "long_press" => {
            let locator = locator_of(traced, request)?;
            if checks::point_matters(traced) {
                return Err(NotLearnable::ByPosition);
            }
            step.args.retain(|name, _| name == "ms" || name == "count" && checks::tap_count(traced) > 1);
            step.args.extend(locator.label.map(|label| ("text".into(), values.whole(&label).into())));
            step.args.extend(locator.id.map(|id| ("id".into(), id.into())));
            options.beside = locator.beside.map(|text| values.whole(&text));
            options.scroll = kept.scrolled || traced.is_on_row();
            options.quiet = traced.changed == Some(false);
        }
        "input_text" => {
            step.args = Default::default();
            step.args.insert("text".into(), values.whole(&checks::typed(traced).unwrap_or_default()).into());
            let fields = traced.before.elements().iter().filter(|element| element.editable).count();
            match locator_of(traced, request)
                .ok()
                .filter(|locator| locator.id.is_none())
                .and_then(|locator| locator.label)
            {
                // A search box that is alone on its page often shows a different hint each day.
                Some(label) if fields > 1 || is_landmark(&label) && !label.is_empty() => {
                    step.args.insert("into".into(), label.into());
                }
                _ if fields == 1 => {}
                // It went to the focus, which the step before gave.
                None if traced.element.is_none() && traced.before.tree().is_read_from_pixels() => {}
                _ => return Err(NotLearnable::Lookalikes),
            }
            step.args.extend(traced.step.is_set("enter").then(|| ("enter".into(), true.into())));
            options.scroll = kept.scrolled;
        }
        "search_app_in_store" => drop(step.args.insert("name".into(), values.whole(&given("name")).into())),
        "direct" if traced.direct_job().is_some_and(|job| job == "event") => return Err(NotLearnable::Dated),
        "direct" => {
            for name in ["value", "text", "detail"] {
                if let Some(text) = traced.step.text(name) {
                    step.args.insert(name.into(), values.slotted(&text).into());
                }
            }
        }
        "open_url" => {
            let url = given("url");
            let address = url.trim_start_matches("https://").trim_end_matches('/');
            if !request.folded.contains(&fold(address)) {
                return Err(NotLearnable::OwnAddress);
            }
        }
        "wait" if !given("until").is_empty() => {
            step.args.insert("until".into(), values.slotted(&given("until")).into());
        }
        "press_key" if is_arrow(traced) => return Err(NotLearnable::ByPosition),
        "open_app" | "press_key" | "wait" | "take_screenshot" => {}
        "swipe" | "scroll_to_find" => return Err(NotLearnable::ByPosition),
        _ => return Err(NotLearnable::OtherTool),
    }
    step.args.extend(traced.step.is_flagged().then(|| ("risky".into(), true.into())));
    Ok((step, options))
}

fn is_arrow(traced: &TracedStep) -> bool {
    ["up", "down", "left", "right", "select"].iter().any(|key| traced.is_key(key))
}

/// The fewest words that name the step's element and no other.
fn locator_of(traced: &TracedStep, request: &Phrase) -> Result<Locator, NotLearnable> {
    let screen = &traced.before;
    let element = traced.element.as_ref().filter(|e| !e.scrollable).ok_or(NotLearnable::ByPosition)?;
    let label = Some(element.label().to_owned()).filter(|label| !label.is_empty());
    let id = Some(element.short_id().to_owned()).filter(|id| !id.is_empty());
    let field = traced.step.tool == "input_text";
    let plain = Locator { id: id.clone().filter(|_| label.is_none()), label, beside: None, field };
    if plain.label.is_none() && plain.id.is_none() || element.label().chars().count() > LABEL_CHARS {
        return Err(NotLearnable::ByPosition);
    }
    let neighbours = if field || traced.only_moves() { Vec::new() } else { screen.beside(element) };
    let asked_for = neighbours.iter().filter(|text| request.has(text)).max_by_key(|text| text.len());
    let twins = plain.candidates(screen);
    let is_own_kind = twins.iter().filter(|twin| twin.id == element.id).count() == 1
        && !element.short_id().contains(|c: char| c.is_ascii_digit());
    let locator = match (twins.len(), asked_for) {
        (_, Some(text)) => Locator { beside: Some((*text).into()), ..plain },
        (2.., None) if is_own_kind && id.is_some() => Locator { id, ..plain },
        // "Add to cart" belongs to its item, also on a day when only one is in sight.
        _ => {
            let short = neighbours.iter().filter(|text| text.chars().count() <= LABEL_CHARS);
            let steadiest = short.max_by_key(|text| (!text.contains(|c: char| c.is_numeric()), text.len()));
            Locator { beside: steadiest.map(|text| (*text).into()), ..plain }
        }
    };
    let is_it = |found| found == element || screen.switch_of(found) == Some(element);
    if locator.find(screen).is_ok_and(is_it) { Ok(locator) } else { Err(NotLearnable::Lookalikes) }
}
