//! The gate. Every tree passes [`Executor::filter_tree`] on its way out, and every action passes
//! [`Lease::judge`] on its way in, whoever wrote the step.

mod apps;
mod control;
mod describe;
mod gate;
mod hide;
mod lexicon;
mod notifications;
mod risk;
mod scene;
mod settings;
mod visibility;
pub(crate) mod web;

pub use gate::{Approval, Concern, Verdict};
pub use notifications::Signals;
pub use risk::Risk;
pub use settings::PolicySettings;

pub(crate) use describe::one_line;
pub(crate) use gate::{TOUCH_SLOP, TrustedAddresses};
pub(crate) use notifications::READ_NOTIFICATIONS;
pub(crate) use visibility::PolicyState;
