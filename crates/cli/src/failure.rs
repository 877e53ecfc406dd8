//! How a command fails, which decides its exit code.

use tapline_base::Words;

/// Why a command did not succeed.
pub enum Failure {
    /// Exit 1. All has been said already, if there are no words.
    NotDone(Option<Words>),
    /// Exit 2: wrong usage or config.
    Usage(Words),
}

impl From<Words> for Failure {
    fn from(why: Words) -> Self {
        Self::NotDone(Some(why))
    }
}
