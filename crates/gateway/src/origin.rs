//! Who gave an order, what that allows, and where the answer goes.

use serde::{Deserialize, Serialize};
use tapline_channels::Chat;

const COMMAND_LINE: &str = "command";
const CONSOLE: &str = "console";
const PROGRAM: &str = "api";

/// One chat on one channel.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Address {
    pub channel: String,
    pub chat: Chat,
}

impl Address {
    pub fn direct(channel: &str, owner: &str) -> Self {
        Self { channel: channel.to_owned(), chat: Chat::direct(owner) }
    }

    /// The database key of this chat's record of that kind.
    pub(crate) fn key(&self, kind: &str) -> String {
        let thread = self.chat.thread.as_ref().map(|thread| format!("#{thread}")).unwrap_or_default();
        format!("{kind}/{}/{}/{}{thread}", self.channel, u8::from(self.chat.group), self.chat.id)
    }
}

/// Only an [`Owner`](Requester::Owner) has a chat. The others follow their task through its
/// [`TaskHandle`](crate::TaskHandle), and the task does not outlive the process.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Requester {
    /// With their id on the channel.
    Owner(String),
    /// A person who runs `tapline do`.
    CommandLine,
    /// A person who runs a step by hand in the console.
    DebugPage,
    /// The control API, its command-line verbs and MCP.
    Program,
}

impl Requester {
    /// Whether they are shown an approval's code. A program must not approve its own steps.
    pub fn may_approve(&self) -> bool {
        match self {
            Self::Owner(_) | Self::CommandLine | Self::DebugPage => true,
            Self::Program => false,
        }
    }

    /// Whether a web address counts as safe because their order names it. A program may only be
    /// repeating what a page told it.
    pub fn vouches_for_addresses(&self) -> bool {
        match self {
            Self::Owner(_) | Self::CommandLine | Self::DebugPage => true,
            Self::Program => false,
        }
    }

    /// A schedule needs a chat for its results.
    pub fn may_schedule(&self) -> bool {
        match self {
            Self::Owner(_) => true,
            Self::CommandLine | Self::DebugPage | Self::Program => false,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "StoredOrigin", into = "StoredOrigin")]
pub struct Origin {
    pub address: Address,
    pub requester: Requester,
}

impl Origin {
    /// An owner who writes in that chat.
    pub fn owner(address: Address, id: &str) -> Self {
        Self { address, requester: Requester::Owner(id.to_owned()) }
    }

    /// An owner in their direct chat.
    pub fn direct(channel: &str, id: &str) -> Self {
        Self::owner(Address::direct(channel, id), id)
    }

    pub fn command_line() -> Self {
        Self { address: Address::direct(COMMAND_LINE, ""), requester: Requester::CommandLine }
    }

    /// The owner in the console.
    pub fn console() -> Self {
        Self::direct(CONSOLE, CONSOLE)
    }

    pub fn debug_page() -> Self {
        Self { address: Address::direct(CONSOLE, ""), requester: Requester::DebugPage }
    }

    pub fn program() -> Self {
        Self { address: Address::direct(PROGRAM, ""), requester: Requester::Program }
    }

    /// `None` for a requester that has no chat.
    pub fn owner_id(&self) -> Option<&str> {
        match &self.requester {
            Requester::Owner(id) => Some(id),
            _ => None,
        }
    }

    /// Where questions and screenshots go: never a group.
    #[must_use]
    pub fn private(&self) -> Self {
        match self.owner_id() {
            Some(id) if self.address.chat.group || self.address.chat.thread.is_some() => {
                Self::direct(&self.address.channel, id)
            }
            _ => self.clone(),
        }
    }

    /// Whether `sender` is this requester, in the same chat or in their direct one.
    pub(crate) fn is_answered_by(&self, sender: &Self) -> bool {
        self == sender || self.private() == *sender
    }
}

/// The form in files and in the API, where a requester with no chat is known by its channel's name.
#[derive(Serialize, Deserialize)]
struct StoredOrigin {
    address: Address,
    owner: Option<String>,
}

impl From<Origin> for StoredOrigin {
    fn from(origin: Origin) -> Self {
        let owner = origin.owner_id().map(str::to_owned);
        Self { address: origin.address, owner }
    }
}

impl From<StoredOrigin> for Origin {
    fn from(stored: StoredOrigin) -> Self {
        let requester = match (stored.owner, stored.address.channel.as_str()) {
            (Some(id), _) => Requester::Owner(id),
            (None, COMMAND_LINE) => Requester::CommandLine,
            (None, CONSOLE) => Requester::DebugPage,
            (None, _) => Requester::Program,
        };
        Self { address: stored.address, requester }
    }
}
