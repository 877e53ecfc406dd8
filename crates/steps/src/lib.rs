//! Tools and the one executor that carries out their steps. It is the only holder of the phone,
//! and knows nothing of models, chats or who wrote a step. Where a step needs approval,
//! `supervised.rs` asks whoever the caller names.

mod admission;
mod event;
mod executor;
mod hand;
mod lease;
mod lock;
mod pixels;
mod policy;
mod private_apps;
mod recap;
mod schema;
mod settings;
mod step;
mod step_lock;
mod supervised;
mod target;
mod tool;
mod tool_limit;
mod tools;
mod typed_text;
mod typing;

pub use event::{Event, Sink, TargetRecord, Tokens};
pub use executor::Executor;
pub use hand::{Aim, Direction, DragEnd, LiveView, Move, MoveEnd, Sight};
pub use lease::{Lease, View};
pub use lock::{LockSetup, QueuePlace, StoredPin, Unlocking};
pub use policy::{
    Adviser, Approval, Concern, JudgedControl, Opinion, OpinionRequest, PolicySettings, Risk, Signals,
    StoredVerdict, Verdict,
};
pub use private_apps::PrivateAppAccess;
pub use recap::{StepRecap, StepStatus};
pub use settings::ToolSettings;
pub use step::{Step, StepError, StepOutput};
pub use supervised::{ApprovedStep, Consent, Supervisor};
pub use tapline_phone::Visit;
pub use tool::{Tool, ToolInfo};
pub use tool_limit::ToolLimit;
pub use tools::{
    LONGEST_WAIT_MS, RememberTool, Remembering, ScheduleTool, Scheduling, WatchKind, find_app, names_of_app,
};
