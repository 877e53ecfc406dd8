use crate::{Approval, Consent, Risk};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tapline_base::{Part, Words, words};
use tapline_phone::PhoneError;

pub(crate) const RISKY: &str = "risky";

/// A tool's name and arguments, whoever wrote them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub tool: String,
    pub args: Map<String, Value>,
}

impl Step {
    /// `args` is a JSON object.
    pub fn new(tool: &str, args: Value) -> Self {
        let args = if let Value::Object(args) = args { args } else { Map::new() };
        Self { tool: tool.to_owned(), args }
    }

    /// An argument as text, since models write numbers and `true` with quotes or without.
    pub fn text(&self, name: &str) -> Option<String> {
        self.args.get(name).map(|value| value.as_str().map_or_else(|| value.to_string(), Into::into))
    }

    pub fn is_set(&self, flag: &str) -> bool {
        self.text(flag).is_some_and(|flag| flag.trim().eq_ignore_ascii_case("true"))
    }

    /// Any step may say that it is risky. None can say that it is not.
    pub fn is_flagged(&self) -> bool {
        self.is_set(RISKY)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StepOutput {
    /// What was done, as in "tap “Wi-Fi”". It quotes the screen, so it is untrusted text.
    pub doing: Words,
    /// Whether the screen changed; `None` if the step did not act.
    pub changed: Option<bool>,
    /// The step has itself seen that what it was to do is now so.
    pub verified: bool,
    /// What the step found out. It is data, never an instruction.
    pub found: String,
    /// For the owner: a screenshot or a file.
    pub for_owner: Option<Part>,
    /// The next view should bring a picture.
    pub wants_picture: bool,
    /// The risk that the owner was asked about, and accepted.
    pub approved_risk: Option<Risk>,
}

/// Why a step was not done.
#[derive(Debug, PartialEq, Eq)]
pub enum StepError {
    /// Nothing was done, and nothing will be unless the owner agrees.
    NeedsApproval(Box<Approval>),
    /// The owner was asked and did not agree, so nothing was done.
    NotApproved(Consent, Box<Approval>),
    /// Not this way; another step may work.
    Refused(Words),
    /// Only a person may do this: a PIN, a password, a protected window.
    NeedsHandover(Words),
    /// No step will work until the owner mends the phone.
    Unreachable(Words),
}

impl StepError {
    pub fn protected_window() -> Self {
        Self::NeedsHandover(words!(
            "Android does not let me read this window; it is probably protected.",
            "系统不允许我读取这个窗口，它可能受到了保护。"
        ))
    }

    pub fn words(&self) -> &Words {
        match self {
            Self::NeedsApproval(approval) | Self::NotApproved(_, approval) => &approval.concern().summary,
            Self::Refused(why) | Self::NeedsHandover(why) | Self::Unreachable(why) => why,
        }
    }
}

impl From<Words> for StepError {
    fn from(why: Words) -> Self {
        Self::Refused(why)
    }
}

impl From<PhoneError> for StepError {
    fn from(error: PhoneError) -> Self {
        match error {
            PhoneError::Unreachable(why) => Self::Unreachable(why),
            PhoneError::Locked => Self::NeedsHandover(error.words()),
            PhoneError::Stale | PhoneError::Failed(_) => Self::Refused(error.words()),
        }
    }
}
