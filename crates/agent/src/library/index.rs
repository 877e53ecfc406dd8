//! Finding routines by their wordings, and filing new ones under them.

use super::{Library, NAME_BYTES, NOT_IN_NAMES, ScriptKind};
use crate::{
    Script,
    script::Request,
    wording::{Wording, outside_slots},
};
use std::{
    collections::BTreeMap,
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    time::SystemTime,
};
use tapline_base::{Pattern, Words, text::cut};

const MAX_WORDINGS: usize = 20;

/// What matching needs of every routine. The one that fits is read anew.
#[derive(Default)]
pub(super) struct Index {
    /// When the folder had last changed as this was made.
    pub as_of: Option<SystemTime>,
    pub routines: BTreeMap<String, Entry>,
}

pub(crate) struct Entry {
    pub requests: Vec<Request>,
    /// The words of its steps.
    pub labels: String,
    body: u64,
}

impl Library {
    /// The name of a routine, other than `except`, that has one of this text's wordings.
    pub fn routine_with_same_wording(&self, text: &str, except: Option<&str>) -> Option<String> {
        let requests = Entry::of(text).requests;
        let is_taken = |other: &Request| requests.iter().any(|own| own.wording.reads_like(&other.wording));
        let same = self.routines_where(|other| other.requests.iter().any(is_taken));
        same.into_iter().find(|name| Some(name.as_str()) != except)
    }

    /// The name of the routine whose wording spells out most of a request. None in a tie.
    pub(crate) fn routine_for(&self, fits: impl Fn(&Wording) -> bool) -> Option<String> {
        let mut weighed = self.rate_routines(|entry| {
            let wordings = entry.requests.iter().map(|request| &request.wording);
            wordings.filter(|wording| fits(wording)).map(Wording::weight).max()
        });
        weighed.sort();
        let (_, name) = weighed.pop().filter(|best| weighed.last().is_none_or(|next| next.0 < best.0))?;
        Some(name)
    }

    pub(crate) fn rate_routines<T>(&self, mut rate: impl FnMut(&Entry) -> Option<T>) -> Vec<(T, String)> {
        let index = self.index();
        index.routines.iter().filter_map(|(name, entry)| Some((rate(entry)?, name.clone()))).collect()
    }

    /// The same steps under another wording are the same routine.
    pub(crate) fn keep_routine(&self, wording: &str, facts: &str, body: &str) -> Result<(), Words> {
        let hash = Entry::of(body).body;
        let wanted = Wording::read(wording)?;
        let replaced = self.routines_where(|entry| entry.has(&wanted) && entry.body != hash);
        replaced.iter().try_for_each(|name| self.retire_routine(name))?;
        let same = self.routines_where(|entry| entry.body == hash && entry.has_room_for(&wanted));
        if let Some(name) = same.first() {
            return self.add_wording(name, wording, facts);
        }
        let stem = name_for(wording);
        let mut names = (1..).map(|n: u32| if n == 1 { stem.clone() } else { format!("{stem} {n}") });
        let name = names.find(|name| !self.file(ScriptKind::Routines, name).is_ok_and(|path| path.exists()));
        let text = format!("#when {wording}\n#facts {facts}\n{body}");
        self.save(ScriptKind::Routines, &name.unwrap_or_default(), &text)
    }

    /// Notes that a model has chosen this routine for a wording, while the facts were these. Its
    /// other wordings keep the facts that they had.
    pub(crate) fn add_wording(&self, name: &str, wording: &str, facts: &str) -> Result<(), Words> {
        let wanted = Wording::read(wording)?;
        let text = self.read(ScriptKind::Routines, name)?;
        let entry = Entry::of(&text);
        let is_taken = self.routines_where(|other| other.has(&wanted)).iter().any(|other| other != name);
        if is_taken || !entry.has_room_for(&wanted) {
            return Ok(());
        }
        let old = entry.requests.iter().find(|request| request.wording == wanted).map(|request| request.line);
        let mut lines = vec![format!("#when {wording}"), format!("#facts {facts}")];
        for (line, _) in text.lines().zip(1..).filter(|(_, number)| Some(*number) != old) {
            // It would stand for no wording.
            if !(line.starts_with("#facts") && lines.last().is_some_and(|last| last.starts_with("#facts"))) {
                lines.push(line.to_owned());
            }
        }
        self.save(ScriptKind::Routines, name, &lines.join("\n"))
    }

    fn routines_where(&self, holds: impl Fn(&Entry) -> bool) -> Vec<String> {
        self.index().routines.iter().filter(|(_, entry)| holds(entry)).map(|(name, _)| name.clone()).collect()
    }

    pub(super) fn index(&self) -> parking_lot::MutexGuard<'_, Index> {
        let mut index = self.index.lock();
        let as_of = self.routines_changed();
        if index.as_of != as_of {
            let entries = self.names(ScriptKind::Routines).into_iter().filter_map(|name| {
                let text = self
                    .read(ScriptKind::Routines, &name)
                    .inspect_err(|_| tracing::warn!("a routine is unreadable"));
                Some((name, Entry::of(&text.ok()?)))
            });
            *index = Index { as_of, routines: entries.collect() };
        }
        index
    }

    pub(super) fn routines_changed(&self) -> Option<SystemTime> {
        fs::metadata(self.folder_of(ScriptKind::Routines)).and_then(|folder| folder.modified()).ok()
    }
}

impl Entry {
    pub(super) fn of(text: &str) -> Self {
        let script = Script::unchecked(text);
        let mut body = DefaultHasher::new();
        for (line, number) in text.lines().zip(1..) {
            if !line.starts_with("#facts") && script.requests.iter().all(|request| request.line != number) {
                line.hash(&mut body);
            }
        }
        let values =
            script.steps().flat_map(|(step, _)| step.args.values().filter_map(|value| value.as_str()));
        let labels = values.flat_map(outside_slots).collect::<Vec<_>>().join(" ");
        Self { requests: script.requests, labels, body: body.finish() }
    }

    fn has(&self, wording: &Wording) -> bool {
        self.requests.iter().any(|request| request.wording == *wording)
    }

    fn has_room_for(&self, wording: &Wording) -> bool {
        self.requests.len() < MAX_WORDINGS || self.has(wording)
    }
}

/// All of a wording if it fits, with room for a number. A sign that no file's name may hold takes
/// its full-width form, which folds back to it when the name is looked for.
fn name_for(wording: &str) -> String {
    const TO_FULL_WIDTH: u32 = 'Ａ' as u32 - 'A' as u32;
    let widened =
        |c| if NOT_IN_NAMES.contains(c) { char::from_u32(c as u32 + TO_FULL_WIDTH) } else { Some(c) };
    static KNOWN_WORDS: Pattern = Pattern::new(r"\{(\w+)=[^}]*\}");
    let wording = KNOWN_WORDS.replace_all(wording, "{$1}");
    let name: String = wording.chars().filter(|c| !c.is_control()).filter_map(widened).collect();
    let name = name.trim_matches(['.', ' ']);
    let room = name.floor_char_boundary(NAME_BYTES - "… 2000".len());
    cut(name, name[..room].chars().count()).into_owned()
}
