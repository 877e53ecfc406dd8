//! Writes a finished task down as a routine, or says why it must not be.

use super::{
    Unfit,
    prune::{Stride, Way, only_moves, prune},
    slots::Values,
    trail::Print,
    vet,
    wording::Phrase,
};
use crate::{
    Task,
    script::{Care, Dismissal, Mark, quote, step_line},
};
use serde_json::{Value, json};
use tapline_base::text::fold;
use tapline_screen::Screen;
use tapline_steps::Step;

/// Longer texts are content, not landmarks, and are not stored.
const LANDMARK_CHARS: usize = 40;
const LABEL_CHARS: usize = 160;

/// How the model ended a task that it marked reusable.
pub struct Lesson {
    pub then_read: bool,
    pub if_visible: Option<String>,
}

pub struct Learned {
    pub wording: String,
    /// All lines but the wording's.
    pub body: String,
}

/// `known` are the pop-ups of the routine that this one mends.
pub fn learn(task: &Task, prints: &[Print], lesson: &Lesson, known: &[Dismissal]) -> Result<Learned, Unfit> {
    let request = Phrase::of_request(&task.text).ok_or(Unfit::Long)?;
    let Way { strides, mut dismissals } = prune(prints, &request)?;
    let last = &strides.last().ok_or(Unfit::NoSteps)?.print;
    let values = Values::of(&request, &strides)?;
    let wording = values.wording(&request);
    vet::request(task, &wording)?;
    vet::way(task, &request, prints, &strides, lesson.then_read)?;

    let fresh: Vec<_> = known.iter().filter(|known| !dismissals.contains(known)).cloned().collect();
    dismissals.extend(fresh);
    let mut lines = vec![format!("#facts {}", super::digest(&task.facts))];
    lines.extend(dismissals.iter().map(dismiss_line));
    for (index, stride) in strides.iter().enumerate() {
        let (mut step, care) = restated(stride, &request, &values)?;
        match vet::state_set_by(&stride.print) {
            Ok(state) => {
                step.args.extend(state.map(|on| ("state".into(), json!(if on { "on" } else { "off" }))))
            }
            Err(_) if vet::narrows_own_search(&stride.print, &strides[..index]) => {}
            Err(why) => return Err(why),
        }
        let anywhere = ["open_app", "open_url", "search_app_in_store", "wait", "take_screenshot"];
        if !anywhere.contains(&&*step.tool) && !stride.print.is_key("home") {
            lines.extend(on_line(&stride.page, &values));
        }
        lines.push(step_line(&step, &care));
    }
    lines.extend(on_line(&last.after, &values));
    // What the model saw may follow from a slot's value in ways that cannot be told.
    let sign = lesson.if_visible.as_ref().filter(|sign| last.after.shows(sign) && !lesson.then_read);
    let sign = sign.map(|sign| values.slotted(sign)).filter(|sign| values.is_empty() || values.is_slot(sign));
    let sets_switch = lines.iter().rev().take(2).any(|line| line.contains(" state="));
    lines.extend(
        sign.filter(|sign| is_landmark(sign) && !sets_switch).map(|sign| format!("#expect {}", quote(&sign))),
    );
    lines.extend(lesson.then_read.then(|| "#then_read".to_owned()));
    Ok(Learned { wording, body: lines.join("\n") })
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
    let outside_slots: String = text.split(['{', '}']).step_by(2).collect();
    text.chars().count() <= LANDMARK_CHARS && !outside_slots.contains(|c: char| c.is_numeric())
}

/// The step as it must be written to mean the same on another day.
fn restated(stride: &Stride, request: &Phrase, values: &Values) -> Result<(Step, Care), Unfit> {
    let print = &stride.print;
    let given = |name: &str| print.step.args.get(name).and_then(Value::as_str).unwrap_or_default();
    let (mut step, mut care) = (print.step.clone(), Care::default());
    match &*print.step.tool {
        "tap" | "long_press" => {
            let (mark, element) =
                (mark_of(print, request)?, print.element.as_ref().ok_or(Unfit::ByPosition)?);
            if vet::point_matters(print) {
                return Err(Unfit::ByPosition);
            }
            step.args.retain(|name, value| name == "ms" || name == "count" && value.as_u64() > Some(1));
            step.args.extend(mark.label.map(|label| ("text".into(), values.whole(&label).into())));
            step.args.extend(mark.id.map(|id| ("id".into(), id.into())));
            care.beside = mark.beside.map(|text| values.whole(&text));
            care.scroll = stride.scrolled || print.before.is_row(element) && !print.opens_app();
            care.quiet = print.changed == Some(false);
        }
        "input_text" => {
            step.args = Default::default();
            step.args.insert("text".into(), values.whole(&vet::typed(print).unwrap_or_default()).into());
            let fields = print.before.elements().iter().filter(|element| element.editable).count();
            match mark_of(print, request).ok().filter(|mark| mark.id.is_none()).and_then(|mark| mark.label) {
                // A search box that is alone on its page often shows a different hint each day.
                Some(label) if fields > 1 || is_landmark(&label) && !label.is_empty() => {
                    step.args.insert("into".into(), label.into());
                }
                _ if fields == 1 => {}
                _ => return Err(Unfit::Lookalikes),
            }
            step.args.extend(print.step.is_set("enter").then(|| ("enter".into(), true.into())));
            care.scroll = stride.scrolled;
        }
        "search_app_in_store" => drop(step.args.insert("name".into(), values.whole(given("name")).into())),
        "open_url" => {
            let address = given("url").trim_start_matches("https://").trim_end_matches('/');
            request.folded.contains(&fold(address)).then_some(()).ok_or(Unfit::OwnAddress)?;
        }
        "wait" if !given("until").is_empty() => {
            step.args.insert("until".into(), values.slotted(given("until")).into());
        }
        "press_key" if is_arrow(print) => return Err(Unfit::ByPosition),
        "open_app" | "press_key" | "wait" | "take_screenshot" => {}
        "swipe" | "scroll_to_find" => return Err(Unfit::ByPosition),
        _ => return Err(Unfit::OtherTool),
    }
    step.args.extend(print.step.is_flagged().then(|| ("risky".into(), true.into())));
    Ok((step, care))
}

fn is_arrow(print: &Print) -> bool {
    ["up", "down", "left", "right", "select"].iter().any(|key| print.is_key(key))
}

/// The fewest words that name the step's element and no other.
fn mark_of(print: &Print, request: &Phrase) -> Result<Mark, Unfit> {
    let (screen, element) =
        (&print.before, print.element.as_ref().filter(|e| !e.scrollable).ok_or(Unfit::ByPosition)?);
    let label = Some(element.label().to_owned()).filter(|label| !label.is_empty());
    let id = Some(element.short_id().to_owned()).filter(|id| !id.is_empty());
    let field = print.step.tool == "input_text";
    let plain = Mark { id: id.clone().filter(|_| label.is_none()), label, beside: None, field };
    if plain.label.is_none() && plain.id.is_none() || element.label().chars().count() > LABEL_CHARS {
        return Err(Unfit::ByPosition);
    }
    let neighbours = if field || only_moves(print) { Vec::new() } else { screen.beside(element) };
    let asked_for = neighbours.iter().filter(|text| request.has(text)).max_by_key(|text| text.len());
    let twins = plain.candidates(screen);
    let is_own_kind = twins.iter().filter(|twin| twin.id == element.id).count() == 1
        && !element.short_id().contains(|c: char| c.is_ascii_digit());
    let mark = match (twins.len(), asked_for) {
        (_, Some(text)) => Mark { beside: Some((*text).into()), ..plain },
        (2.., None) if is_own_kind && id.is_some() => Mark { id, ..plain },
        // "Add to cart" belongs to its item, also on a day when only one is in sight.
        _ => {
            let short = neighbours.iter().filter(|text| text.chars().count() <= LABEL_CHARS);
            let steadiest = short.max_by_key(|text| (!text.contains(|c: char| c.is_numeric()), text.len()));
            Mark { beside: steadiest.map(|text| (*text).into()), ..plain }
        }
    };
    let is_it = |found| found == element || screen.switch_of(found) == Some(element);
    if mark.find(screen).is_ok_and(is_it) { Ok(mark) } else { Err(Unfit::Lookalikes) }
}
