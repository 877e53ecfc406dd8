//! The gate. Every tree passes [`Executor::filter_tree`] on its way out, and every action passes
//! [`Lease::judge`] on its way in, whoever wrote the step.

mod approval;
mod apps;
mod by_hand;
mod card_numbers;
mod confirmation;
mod control;
mod describe;
mod gate;
mod harmless;
mod hide;
mod language;
mod launch_prompt;
mod leak;
mod lexicon;
mod navigation;
mod near_miss;
mod notifications;
mod opinion;
mod previews;
mod risk;
mod ruling;
mod scene;
mod settings;
mod visibility;
pub(crate) mod web;

pub use approval::{Approval, Concern, Verdict};
pub use notifications::Signals;
pub use opinion::{Adviser, JudgedControl, Opinion, OpinionRequest, StoredVerdict};
pub use risk::Risk;
pub use settings::PolicySettings;

pub(crate) use confirmation::LastApproval;
pub(crate) use describe::one_line;
pub(crate) use gate::Trust;
pub(crate) use hide::Hidden;
pub(crate) use launch_prompt::check_launch_prompt;
pub(crate) use near_miss::{could_be_risky, could_name_a_recipient};
pub(crate) use notifications::READ_NOTIFICATIONS;
pub(crate) use opinion::{Opinions, Verdicts};
pub(crate) use ruling::TOUCH_SLOP;
pub(crate) use visibility::PolicyState;

use ruling::Ruling;
