//! Phones that need no hardware: a simulated one whose apps are data, and one that plays real
//! recordings. They know nothing of tools or models, and are never part of the APK.

pub mod conformance;
mod control_table;
mod recorded;
mod saved;
mod simulated;

pub use control_table::TableControl;
pub use recorded::RecordedPhone;
pub use simulated::{Fault, PinPad, PinTries, SimPhone};
