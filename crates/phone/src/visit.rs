use std::sync::Arc;
use tapline_base::Words;

/// A task that is about to use a phone which a person may be using too.
#[derive(Clone)]
pub struct Visit {
    /// Who gave the order, if that is known.
    pub who: Option<String>,
    pub order: String,
    /// It was not given on the phone itself.
    pub remote: bool,
    /// Tells whoever gave it why it waits.
    pub tell: Arc<dyn Fn(&Words) + Send + Sync>,
}

/// Dropping it ends the visit.
pub type VisitHandle = Box<dyn Send + Sync>;
