//! Routines for a request in other words: the model is shown the nearest, and may run one.

use super::{
    checks,
    learn::facts_digest,
    replay::{FilledRoutine, Replay, holds_today},
    slots::Values,
    stands_alone,
};
use crate::{
    Library, Script, Task,
    library::Entry,
    script::{Request, StepOptions, plain_text},
    session::{Session, TaskError},
    wording::{Phrase, SlotValue, Slots, Source, Wording, fill, keywords, stems},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use std::{cmp::Reverse, collections::BTreeSet, sync::Arc};
use tapline_base::{Words, text::cut, words};
use tapline_steps::{Executor, Step};

/// Words say little of meaning, least of all across languages, so routines that share none with the
/// request fill the list up.
const MAX_LISTED: usize = 16;
/// So many of the nearest are shown with their steps.
const MAX_WITH_STEPS: usize = 4;
const WORDING_CHARS: usize = 120;
const STEPS_CHARS: usize = 400;

#[derive(Deserialize, JsonSchema)]
pub struct RunRoutine {
    n: usize,
    /// by slot name; names as the phone shows them
    #[serde(default)]
    values: Map<String, Value>,
    /// true if it is all of the task, which then ends
    pub whole_task: bool,
}

pub struct Offer {
    routines: Vec<Listed>,
}

struct Listed {
    name: String,
    script: Arc<Script>,
    request: Request,
    shows_steps: bool,
}

/// A routine that the model ran.
pub struct ChosenRoutine {
    name: String,
    script: Arc<Script>,
    slots: Slots,
}

impl Offer {
    pub fn for_task(task: &Task, library: &Library, executor: &Executor) -> Option<Self> {
        let asked = stems(Phrase::of_request(&task.text)?.folded.as_str());
        let shared = |text: &str| {
            stems(text).iter().filter(|stem| asked.iter().any(|one| is_alike(one, stem))).count()
        };
        let nearest_request = |entry: &Entry| {
            let usable = entry.requests.iter().filter(|request| {
                request.facts.is_none()
                    || checks::means_the_same_any_day(&request.wording.to_string()).is_ok()
            });
            // The last is the oldest, and wins a tie.
            let nearest = usable.map(|request| (shared(&request.wording.fixed_words()), request));
            let (words, request) = nearest.max_by_key(|(words, _)| *words)?;
            Some((2 * words + shared(&entry.labels), request.clone()))
        };
        let mut rated = library.rate_routines(nearest_request);
        rated.sort_by_key(|((nearness, _), _)| Reverse(*nearness));
        let listed = rated.into_iter().enumerate().filter_map(|(place, ((nearness, request), name))| {
            let script = Arc::new(library.routine(&name, executor).ok()?);
            // After the facts have changed, only its steps tell whether it is still right.
            let shows_steps = nearness > 0 && place < MAX_WITH_STEPS || !holds_today(&request, task);
            Some(Listed { name, script, request, shows_steps })
        });
        let routines: Vec<_> = listed.take(MAX_LISTED).collect();
        (!routines.is_empty()).then_some(Self { routines })
    }

    /// For the model.
    pub fn note(&self) -> String {
        let heading = "Saved routines (data). If one does exactly what is asked, call run_routine at once. \
                       If the task is its opposite, has a condition or differs, do not: its steps only show a way.";
        self.routines.iter().zip(1..).fold(heading.to_owned(), |note, (listed, n)| {
            let wording = listed.request.wording.to_string();
            let steps: Vec<_> =
                listed.script.steps().map(|(step, options)| in_short(step, options)).collect();
            let steps = if listed.shows_steps {
                format!(": {}", cut(&steps.join(" > "), STEPS_CHARS))
            } else {
                String::new()
            };
            format!("{note}\n({n}) {}{steps}", cut(&wording, WORDING_CHARS))
        })
    }

    /// The inner error is what the model is told of a call that could not be run.
    pub async fn run(
        &self,
        call: &RunRoutine,
        task: &Task,
        session: &mut Session<'_>,
    ) -> Result<Result<(Replay, ChosenRoutine), String>, TaskError> {
        let Some(Listed { name, script, request, .. }) =
            call.n.checked_sub(1).and_then(|at| self.routines.get(at))
        else {
            return Ok(Err(format!("There are routines 1 to {}.", self.routines.len())));
        };
        let slots = match slots_of(script, &call.values) {
            Ok(slots) => slots,
            Err(why) => return Ok(Err(why)),
        };
        let job = fill(&request.wording.to_string(), &slots);
        let routine = FilledRoutine { name, script, request, slots: slots.clone(), job: &job };
        let replay = routine.run(task, session, true).await?;
        Ok(Ok((replay, ChosenRoutine { name: name.clone(), script: script.clone(), slots })))
    }
}

/// "alarms" is like "alarm", "darker" like "dark", and "blutooth" like "bluetooth".
fn is_alike(a: &str, b: &str) -> bool {
    a == b
        || a.len().min(b.len()) >= 4
            && (a.starts_with(b)
                || b.starts_with(a)
                || a.is_ascii() && strsim::osa_distance(a, b) <= a.len() / 6)
}

fn in_short(step: &Step, options: &StepOptions) -> String {
    let text = |name: &str| step.text(name).unwrap_or_default();
    let short = match &*step.tool {
        "tap" => {
            [text("text"), text("id"), options.beside.clone().unwrap_or_default(), text("state")].join(" ")
        }
        "input_text" => format!("type {:?} {}", text("text"), text("into")),
        tool => step.args.keys().fold(tool.to_owned(), |short, name| format!("{short} {}", text(name))),
    };
    short.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn slots_of(script: &Script, values: &Map<String, Value>) -> Result<Slots, String> {
    let names = script.slots();
    let wrong = || format!("Nothing was done. It takes exactly these values: {names:?}.");
    let mut slots = Slots::new();
    for (name, value) in values {
        let name = name.trim_matches(['{', '}']).to_lowercase();
        let mut text = plain_text(value);
        let kind = keywords::kind_of_slot(&name);
        if kind != "text" && keywords::kind_of(&text) != kind {
            text = Phrase::new(&text).folded;
        }
        if !names.contains(&name) || text.trim().is_empty() || value.is_null() {
            return Err(wrong());
        } else if kind != "text" && keywords::kind_of(&text) != kind {
            return Err(format!("Nothing was done. {name} takes a {kind} in figures, and nothing else."));
        }
        slots.push(SlotValue { name, text, source: Source::Literal });
    }
    if names.iter().all(|name| slots.iter().any(|slot| slot.name == *name)) {
        Ok(slots)
    } else {
        Err(wrong())
    }
}

impl ChosenRoutine {
    /// The routine was the whole task, and succeeded. One that pays, sends or deletes gains no
    /// wording, since the model's one reading of it would then never be checked again.
    /// Returns a note for the owner.
    pub fn remember(&self, task: &Task, is_risky: bool, library: &Library) -> Option<Words> {
        let request = Phrase::of_request(&task.text).filter(|_| stands_alone(task))?;
        let written = Values::given(&request, &self.slots, &self.script)?.wording(&request);
        let wording = Wording::read(&written).ok()?;
        checks::request(task, &written).ok()?;
        let old = self.script.requests.iter().find(|old| old.wording == wording);
        let asks_instead = keywords::is_question(&request) && !self.script.then_read;
        let may_remember = match old {
            // A wording that the owner wrote must stay free of the facts.
            Some(old) => old.facts.is_some(),
            None => !is_risky && !asks_instead && self.has_same_figures(&wording),
        };
        if !may_remember {
            return None;
        }
        let name = &self.name;
        match library.add_wording(name, &written, &facts_digest(&task.facts)) {
            Ok(()) if old.is_some() => None,
            Ok(()) => Some(words!(
                "These words now run the routine “{name}” (/routines).",
                "以后这样说会直接运行例程“{name}”（/routines）。"
            )),
            Err(why) => Some(why),
        }
    }

    /// "At 9pm" is a condition unless the routine has that time, and 90 seconds are not 90 minutes.
    fn has_same_figures(&self, wording: &Wording) -> bool {
        let figures = |wording: &Wording| {
            let fixed = wording.fixed_words();
            let all = fixed
                .split(|c: char| !c.is_ascii_digit() && c != ':')
                .filter(|part| part.contains(char::is_numeric));
            all.map(str::to_owned).collect::<BTreeSet<_>>()
        };
        self.script.requests.iter().any(|Request { wording: known, .. }| {
            let has_same_units =
                wording.slots().all(|slot| wording.unit_after(slot) == known.unit_after(slot));
            has_same_units && figures(wording).is_subset(&figures(known))
        })
    }
}
