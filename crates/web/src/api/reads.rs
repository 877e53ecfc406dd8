//! Names such as `7-14`: element 14 of read 7. Only the last read counts, and no read's number is
//! used twice in a data folder, so an old name can never reach a new element.

use super::{Api, catalog::ELEMENT, conflict, request::wrong};
use crate::http::ApiError;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};
use tapline_base::words;
use tapline_screen::Screen;
use tapline_steps::Lease;
use tapline_storage::DataFolder;

const FILE: &str = "reads.json";
/// Numbers are taken this many at a time, so that few reads wait for the disk.
const BLOCK: u64 = 100;

/// What the next process starts from. Nothing of the screen can be read from it.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct LastRead {
    generation: u64,
    digest: Option<u64>,
}

#[derive(Default)]
pub struct Reads {
    /// `None` until the file has been read.
    last: Option<LastRead>,
    stored: LastRead,
    /// `None` if the last read was another process's.
    shown: Option<Arc<Screen>>,
}

#[derive(Clone, Copy)]
pub struct Name {
    generation: u64,
    pub n: u32,
}

impl Name {
    pub fn parse(given: &Value) -> Result<Self, ApiError> {
        let digits =
            |text: &str, most| (1..=most).contains(&text.len()) && text.bytes().all(|c| c.is_ascii_digit());
        if given.is_u64() || given.as_str().is_some_and(|text| digits(text, 20)) {
            let why = words!(
                "A bare number could be of any screen. Name the element as the screen does, such as \"7-14\".",
                "单独的编号无法确定属于哪次读取。请使用屏幕上给出的名称，例如 \"7-14\"。"
            );
            return Err(conflict("bare_number", why).with("field", ELEMENT));
        }
        let parts = given.as_str().and_then(|text| text.split_once('-'));
        let name = parts.filter(|(generation, n)| digits(generation, 15) && digits(n, 6)).and_then(
            |(generation, n)| Some(Self { generation: generation.parse().ok()?, n: n.parse().ok()? }),
        );
        name.ok_or_else(|| {
            wrong(ELEMENT, &words!("must be a name such as \"7-14\".", "必须是形如 \"7-14\" 的名称。"))
        })
    }
}

impl Reads {
    fn last(&mut self, folder: &DataFolder) -> LastRead {
        *self.last.get_or_insert_with(|| {
            self.stored = folder.read(FILE).ok().flatten().unwrap_or_default();
            self.stored
        })
    }

    fn store(&mut self, folder: &DataFolder, stored: LastRead) {
        self.stored = stored;
        folder.write(FILE, &stored).unwrap_or_else(|why| tracing::warn!("{why}"));
    }

    pub fn save(&mut self, folder: &DataFolder) {
        if let Some(last) = self.last.filter(|last| *last != self.stored) {
            self.store(folder, last);
        }
    }
}

impl Api {
    /// The screen with its names. Unless `anew`, one that has not changed keeps those that it had.
    pub(super) fn show(&self, screen: Arc<Screen>, anew: bool) -> Value {
        let mut reads = self.0.reads.lock();
        let folder = self.0.gateway.folder();
        let last = reads.last(folder);
        let digest = Some(digest_of(&screen));
        let generation = last.generation + u64::from(anew || last.digest != digest);
        if generation > reads.stored.generation {
            reads.store(folder, LastRead { generation: generation + BLOCK, digest: None });
        }
        (reads.last, reads.shown) = (Some(LastRead { generation, digest }), Some(screen.clone()));
        drop(reads);
        let named = |line: &str| {
            if line.starts_with(|c: char| c.is_ascii_digit()) {
                format!("{generation}-{line}")
            } else {
                line.into()
            }
        };
        let elements = screen.elements().iter().map(|element| {
            let mut fields = json!(element);
            fields["name"] = format!("{generation}-{}", element.n).into();
            fields
        });
        let mut shown = json!({
            "generation": generation,
            "app": screen.package(),
            "size": screen.tree().size,
            "text": screen.text().lines().map(named).collect::<Vec<_>>().join("\n"),
        });
        shown["elements"] = elements.collect();
        shown
    }

    /// The screen that `name` was read on, if that was the last read.
    pub(super) async fn screen_of(&self, name: Name, lease: &mut Lease) -> Result<Arc<Screen>, ApiError> {
        let (last, shown) = {
            let mut reads = self.0.reads.lock();
            (reads.last(self.0.gateway.folder()), reads.shown.clone())
        };
        let Name { generation, n } = name;
        let screen = match shown {
            _ if generation != last.generation => None,
            Some(shown) => Some(shown),
            None => {
                let now = lease.screen().await.map_err(super::calls::step_error)?;
                (last.digest == Some(digest_of(&now))).then_some(now)
            }
        };
        match screen {
            Some(screen) if screen.element(n).is_some() => Ok(screen),
            Some(_) => Err(conflict(
                "refused",
                words!(
                    "The screen has no element {generation}-{n}.",
                    "屏幕上没有 {generation}-{n} 这个元素。"
                ),
            )),
            None => Err(conflict(
                "stale_element",
                words!(
                    "{generation}-{n} is from an older read. Use a name from the latest screen.",
                    "{generation}-{n} 来自较早的一次读取，请使用最新屏幕上的名称。"
                ),
            )),
        }
    }
}

/// The same for two screens whose numbers mean the same, whatever the status bar's clock says.
fn digest_of(screen: &Screen) -> u64 {
    let mut hasher = DefaultHasher::new();
    screen.tree().fingerprint().hash(&mut hasher);
    screen.elements().iter().for_each(|element| (&element.package, &element.id).hash(&mut hasher));
    hasher.finish()
}
