//! Regular expressions that are written in the source and compiled on first use.

use regex_lite::Regex;
use std::sync::OnceLock;

pub struct Pattern {
    source: &'static str,
    compiled: OnceLock<Regex>,
}

impl Pattern {
    /// Line breaks in `source`, and the space after them, are left out.
    pub const fn new(source: &'static str) -> Self {
        Self { source, compiled: OnceLock::new() }
    }
}

impl std::ops::Deref for Pattern {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            let joined: String = self.source.lines().map(str::trim_start).collect();
            Regex::new(&joined).expect("a pattern in the source is valid")
        })
    }
}
