//! Tools and the one executor that carries out their steps. It is the only holder of the phone,
//! and knows nothing of models, chats or who wrote a step. It never waits for a person.

mod admission;
mod aim;
mod event;
mod executor;
mod lease;
mod limit;
mod pause;
mod policy;
mod schema;
mod settings;
mod step;
mod tool;
mod tools;
mod typed;

pub use event::{Aimed, Event, Sink, Tokens};
pub use executor::Executor;
pub use lease::{Lease, View};
pub use limit::Limit;
pub use pause::Leave;
pub use policy::{Approval, Concern, PolicySettings, Risk, Signals, Verdict};
pub use settings::ToolSettings;
pub use step::{Done, Halt, Step};
pub use tapline_phone::Visit;
pub use tool::{Tool, ToolInfo};
pub use tools::{LONGEST_WAIT_MS, find_app};
