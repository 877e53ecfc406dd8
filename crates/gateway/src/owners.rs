//! Who is obeyed. Those who paired are in a plain file, so that losing the database neither
//! locks an owner out nor lets a stranger in.

use crate::{
    channels::{Access, Channels},
    events::GatewayEvent,
    origin::{Address, Origin},
    services::Services,
};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use tapline_base::{Words, text, words};
use tapline_storage::SavedList;

const FILE: &str = "owners.json";
const NAME_CHARS: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Owner {
    pub channel: String,
    /// The vendor's stable id.
    pub id: String,
    /// For display only.
    #[serde(default)]
    pub name: String,
    /// Listed in the config file, and removed only there.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub from_config: bool,
}

impl Owner {
    fn is(&self, channel: &str, id: &str) -> bool {
        self.channel == channel && self.id == id
    }

    pub(crate) fn direct_chat(&self) -> Origin {
        Origin::direct(&self.channel, &self.id)
    }
}

pub(crate) struct Owners {
    services: Arc<Services>,
    channels: Arc<Channels>,
    paired: SavedList<Owner>,
}

impl Owners {
    pub fn load(services: Arc<Services>, channels: Arc<Channels>) -> Result<Self, Words> {
        let paired = SavedList::load(&services.folder, FILE)?;
        Ok(Self { services, channels, paired })
    }

    /// Those in the config file, and then those who paired.
    pub fn all(&self) -> Vec<Owner> {
        let mut all = Vec::new();
        for (channel, access) in self.channels.access_by_name() {
            let Access::Listed { owners, .. } = &*access else { continue };
            for id in owners {
                all.push(Owner {
                    channel: channel.clone(),
                    id: id.clone(),
                    name: String::new(),
                    from_config: true,
                });
            }
        }
        for paired in self.paired.items().iter() {
            if !all.iter().any(|listed| listed.is(&paired.channel, &paired.id)) {
                all.push(paired.clone());
            }
        }
        all
    }

    pub fn ids_on(&self, channel: &str) -> Vec<String> {
        self.all().into_iter().filter(|owner| owner.channel == channel).map(|owner| owner.id).collect()
    }

    /// Whether this requester may give orders in this chat. One that has no chat was checked by
    /// the code that let it in.
    pub fn obeys(&self, origin: &Origin) -> bool {
        let Some(id) = origin.owner_id() else { return true };
        let Address { channel, chat } = &origin.address;
        match self.channels.access(channel).as_deref() {
            None => false,
            Some(Access::Local | Access::Notifications) => true,
            Some(Access::Listed { owners, groups }) => {
                let chat_is_allowed = !chat.group || groups.contains(&chat.id);
                let is_listed = owners.iter().any(|listed| listed == id);
                let is_paired =
                    self.paired.items().iter().any(|paired| paired.is(channel, id) && !paired.from_config);
                chat_is_allowed && (is_listed || is_paired)
            }
        }
    }

    /// Whether their channel is attached and does not list them. On a channel that is only
    /// switched off, nobody is obeyed and nobody is rejected.
    pub fn rejects(&self, origin: &Origin) -> bool {
        self.channels.is_attached(&origin.address.channel) && !self.obeys(origin)
    }

    /// What to call whoever gave an order from afar: their name, or else their channel's.
    pub fn remote_name(&self, origin: &Origin) -> Option<String> {
        let channel = &origin.address.channel;
        if self.channels.is_local(channel) {
            return None;
        }
        let paired = self.paired.items();
        let owner = origin.owner_id().and_then(|id| paired.iter().find(|owner| owner.is(channel, id)));
        let name = owner.map(|owner| &owner.name).filter(|name| !name.is_empty());
        Some(name.unwrap_or(channel).clone())
    }

    /// Waits for the disk. `None` if they are an owner already.
    pub fn add(&self, channel: &str, id: &str, name: &str) -> Result<Option<Owner>, Words> {
        if self.find(channel, id).is_some() {
            return Ok(None);
        }
        let name = text::cut(name, NAME_CHARS).into_owned();
        let owner = Owner { channel: channel.to_owned(), id: id.to_owned(), name, from_config: false };
        self.paired.push(owner.clone())?;
        tracing::info!(channel, id, "new owner");
        self.services.events.publish(GatewayEvent::OwnersChanged);
        Ok(Some(owner))
    }

    /// Waits for the disk.
    pub fn remove(&self, channel: &str, id: &str) -> Result<(), Words> {
        let owner =
            self.find(channel, id).ok_or_else(|| words!("There is no such owner.", "没有这位主人。"))?;
        if owner.from_config {
            return Err(words!(
                "This owner is listed under [{channel}] in the config file. Remove them there.",
                "这位主人写在配置文件的 [{channel}] 中，请在那里删除。"
            ));
        }
        self.paired.remove_where(|paired| paired.is(channel, id))?;
        self.services.events.publish(GatewayEvent::OwnersChanged);
        Ok(())
    }

    /// Once someone who paired is listed too, the list decides: off it, they are an owner no more.
    /// Waits for the disk if that changes anything.
    pub fn follow_list(&self, channel: &str) -> Result<(), Words> {
        let access = self.channels.access(channel);
        let Some(Access::Listed { owners: listed, .. }) = access.as_deref() else { return Ok(()) };
        let is_outdated =
            |owner: &Owner| owner.channel == channel && owner.from_config != listed.contains(&owner.id);
        if !self.paired.items().iter().any(is_outdated) {
            return Ok(());
        }
        self.paired.update(|paired| {
            paired.retain(|owner| !(is_outdated(owner) && owner.from_config));
            paired.iter_mut().filter(|owner| is_outdated(owner)).for_each(|owner| owner.from_config = true);
            Ok(())
        })
    }

    fn find(&self, channel: &str, id: &str) -> Option<Owner> {
        self.all().into_iter().find(|owner| owner.is(channel, id))
    }
}
