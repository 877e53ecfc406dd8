//! Who is obeyed. Those who paired are in a plain file, so that losing the database neither
//! locks an owner out nor lets a stranger in.

use crate::{Access, Address, Gateway, Happening, Origin, gateway::Desk};
use serde::{Deserialize, Serialize};
use tapline_base::{Part, Words, text, words};
use tapline_storage::DataFolder;

const UNTOLD_DAMAGE: &str = "untold-damage";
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

pub(crate) fn load(folder: &DataFolder) -> Result<Vec<Owner>, Words> {
    folder.read_list(FILE)
}

impl Gateway {
    pub fn owners(&self) -> Vec<Owner> {
        self.desk().owners()
    }

    /// Tells every owner, each in their direct chat and their own language.
    pub fn tell_owners(&self, news: &Words) {
        let mut desk = self.desk();
        for owner in desk.owners() {
            let address = Address::direct(&owner.channel, &owner.id);
            let lang = desk.lang_of(&address, None);
            desk.say(&Origin { address, owner: Some(owner.id) }, lang, news);
        }
    }

    /// Tells the owners of the files that were set aside, since on a phone nobody reads the log.
    pub fn report_damage(&self) {
        let untold = self.keep_damage_news();
        untold.iter().for_each(|news| self.tell_owners(news));
        self.desk().store.remove(UNTOLD_DAMAGE);
    }

    /// A command that works alone has no chats, so it leaves the news to the next gateway.
    pub(crate) fn keep_damage_news(&self) -> Vec<Words> {
        let mut desk = self.desk();
        let mut untold: Vec<Words> = desk.store.get(UNTOLD_DAMAGE).unwrap_or_default();
        untold.extend(self.folder().take_news());
        if !untold.is_empty() {
            desk.store.put(UNTOLD_DAMAGE, &untold);
        }
        untold
    }

    /// What to call whoever gave an order from afar: their name, or else their channel's.
    pub fn name_of(&self, origin: &Origin) -> Option<String> {
        let (desk, channel) = (self.desk(), &origin.address.channel);
        let is_them = |owner: &&Owner| owner.channel == *channel && origin.owner.as_ref() == Some(&owner.id);
        let name = desk.paired.iter().find(is_them).map(|owner| &owner.name).filter(|name| !name.is_empty());
        (!desk.is_local(channel)).then(|| name.unwrap_or(channel).clone())
    }

    /// Makes someone an owner without a code, and tells the others.
    pub fn add_owner(&self, channel: &str, id: &str, name: &str) -> Result<(), Words> {
        self.desk().add_owner(channel, id, name)
    }

    /// Their running and waiting tasks go with them.
    pub fn remove_owner(&self, channel: &str, id: &str) -> Result<(), Words> {
        let mut desk = self.desk();
        let is_them = |owner: &Owner| owner.channel == channel && owner.id == id;
        match desk.owners().into_iter().find(is_them) {
            None => return Err(words!("There is no such owner.", "没有这位主人。")),
            Some(owner) if owner.from_config => {
                return Err(words!(
                    "This owner is listed under [{channel}] in the config file. Remove them there.",
                    "这位主人写在配置文件的 [{channel}] 中，请在那里删除。"
                ));
            }
            Some(_) => {}
        }
        let others = desk.paired.iter().filter(|owner| !is_them(owner)).cloned().collect();
        desk.save_owners(others)?;
        desk.drop_disowned();
        let address = Address::direct(channel, id);
        desk.forget_owners(|_, origin| origin.address == address);
        desk.discard_letters(&address);
        Ok(())
    }
}

impl Desk<'_> {
    pub fn owners(&self) -> Vec<Owner> {
        let mut all = Vec::new();
        for (channel, link) in &self.links {
            if let Access::Listed { owners, .. } = &link.access {
                let listed = |id: &String| Owner {
                    channel: channel.clone(),
                    id: id.clone(),
                    name: String::new(),
                    from_config: true,
                };
                all.extend(owners.iter().map(listed));
            }
        }
        for owner in &self.paired {
            if !all.iter().any(|listed| listed.channel == owner.channel && listed.id == owner.id) {
                all.push(owner.clone());
            }
        }
        all
    }

    pub fn obeys(&self, address: &Address, sender: &str) -> bool {
        match self.links.get(&address.channel).map(|link| &link.access) {
            None => false,
            Some(Access::Local) => true,
            Some(Access::Listed { owners, groups }) => {
                let paired = |owner: &Owner| owner.channel == address.channel && owner.id == sender;
                (!address.chat.group || groups.contains(&address.chat.id))
                    && (owners.iter().any(|id| id == sender) || self.paired.iter().any(paired))
            }
        }
    }

    /// Drops what was kept for those who are owners no longer.
    pub fn forget_owners(&mut self, gone: impl Fn(&Self, &Origin) -> bool) {
        self.drop_schedules(&gone);
        self.drop_facts(&gone);
    }

    pub fn is_local(&self, channel: &str) -> bool {
        self.links.get(channel).is_some_and(|link| matches!(link.access, Access::Local))
    }

    pub fn add_owner(&mut self, channel: &str, id: &str, name: &str) -> Result<(), Words> {
        let others = self.owners();
        if others.iter().any(|owner| owner.channel == channel && owner.id == id) {
            return Ok(());
        }
        let name = text::cut(name, NAME_CHARS).into_owned();
        let who = Part::Untrusted(format!("{name} ({channel} {id})"));
        let owner = Owner { channel: channel.to_owned(), id: id.to_owned(), name, from_config: false };
        self.save_owners(self.paired.iter().cloned().chain([owner]).collect())?;
        tracing::info!(channel, id, "new owner");
        for other in others {
            let address = Address::direct(&other.channel, &other.id);
            let news = words!("This phone has a new owner:", "这部手机新增了一位主人：");
            let news = Part::Text(news.get(self.lang_of(&address, None)).to_owned());
            self.post(&Origin { address, owner: Some(other.id) }, vec![news, who.clone()]);
        }
        Ok(())
    }

    fn save_owners(&mut self, paired: Vec<Owner>) -> Result<(), Words> {
        self.gateway.0.folder.write_list(FILE, &paired)?;
        self.paired = paired;
        self.announce(Happening::OwnersChanged);
        Ok(())
    }
}
