//! The channels that are attached, and who may give orders on each.

use crate::origin::Address;
use parking_lot::RwLock;
use std::{collections::BTreeMap, sync::Arc};
use tapline_base::Part;
use tapline_channels::{Abilities, Channel};

/// Who may give orders on a channel.
#[derive(Clone, Debug)]
pub enum Access {
    /// The terminal or the console: whoever got in is an owner already.
    Local,
    /// The phone's own chat. It is local too, but made of notifications, so a question for
    /// everyone reaches it through `Host::notify`.
    Notifications,
    /// These ids and those who paired, in direct chats and in these groups.
    Listed { owners: Vec<String>, groups: Vec<String> },
}

impl Access {
    fn is_local(&self) -> bool {
        match self {
            Self::Local | Self::Notifications => true,
            Self::Listed { .. } => false,
        }
    }
}

struct Attached {
    channel: Arc<dyn Channel>,
    access: Arc<Access>,
    /// The last group in which an owner was ignored, since some chat apps show no group's id.
    unlisted_group: Option<String>,
}

#[derive(Default)]
pub(crate) struct Channels(RwLock<BTreeMap<String, Attached>>);

impl Channels {
    pub fn attach(&self, name: &str, channel: Arc<dyn Channel>, access: Access) {
        let attached = Attached { channel, access: Arc::new(access), unlisted_group: None };
        self.0.write().insert(name.to_owned(), attached);
    }

    pub fn detach(&self, name: &str) {
        self.0.write().remove(name);
    }

    pub fn detach_all(&self) {
        self.0.write().clear();
    }

    pub fn get(&self, name: &str) -> Option<Arc<dyn Channel>> {
        Some(self.0.read().get(name)?.channel.clone())
    }

    pub fn access(&self, name: &str) -> Option<Arc<Access>> {
        Some(self.0.read().get(name)?.access.clone())
    }

    pub fn access_by_name(&self) -> Vec<(String, Arc<Access>)> {
        self.0.read().iter().map(|(name, attached)| (name.clone(), attached.access.clone())).collect()
    }

    pub fn is_attached(&self, name: &str) -> bool {
        self.0.read().contains_key(name)
    }

    /// Whether its user is at the phone or the computer that Tapline runs on.
    pub fn is_local(&self, name: &str) -> bool {
        self.access(name).is_some_and(|access| access.is_local())
    }

    fn abilities(&self, address: &Address) -> Option<Abilities> {
        Some(self.get(&address.channel)?.abilities(&address.chat))
    }

    pub fn has_buttons(&self, address: &Address) -> bool {
        self.abilities(address).is_some_and(|abilities| abilities.buttons)
    }

    pub fn splits_pastes_at(&self, address: &Address) -> Option<usize> {
        self.abilities(address)?.splits_pastes_at
    }

    /// Whether the chat exists for one order only, as a cloud task's does.
    pub fn is_single_order_chat(&self, address: &Address) -> bool {
        self.abilities(address).is_some_and(|abilities| abilities.one_order)
    }

    /// Whether a program writes there, as a cloud server does. A channel that is gone may have been one.
    pub fn is_program(&self, address: &Address) -> bool {
        self.abilities(address).is_none_or(|abilities| abilities.is_program)
    }

    /// Whether a person reads this chat, and the vendor cannot deliver a message silently.
    pub fn sounds_for_every_message(&self, address: &Address) -> bool {
        let is_loud = self.abilities(address).is_some_and(|abilities| !abilities.silent);
        is_loud && !self.is_local(&address.channel) && !self.is_single_order_chat(address)
    }

    /// Whether the picture in `parts` would be a message of its own there, with a sound of its own.
    pub fn picture_adds_a_sound(&self, address: &Address, parts: &[Part]) -> bool {
        let has_picture = parts.iter().any(|part| matches!(part, Part::Image(_)));
        has_picture
            && self.sounds_for_every_message(address)
            && self.get(&address.channel).is_some_and(|channel| channel.split(parts.into()).len() > 1)
    }

    pub fn note_unlisted_group(&self, group: &Address) {
        if let Some(attached) = self.0.write().get_mut(&group.channel) {
            attached.unlisted_group = Some(group.chat.id.clone());
        }
    }

    pub fn unlisted_group(&self, name: &str) -> Option<String> {
        self.0.read().get(name)?.unlisted_group.clone()
    }
}
