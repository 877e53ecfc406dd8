//! Notifications, SMS and senses, all kept in the apps' state.

use super::{SimPhone, world::World};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use tapline_base::words;
use tapline_phone::{Battery, Message, Network, Notification, PhoneError, Senses, Signal};

const NOTIFICATIONS: &str = "system.notifications";
const SENT: &str = "messages.sent";

impl SimPhone {
    /// Posts a notification. One from the same app and sender gains a message, as in a chat.
    pub fn notify(&self, package: &str, from: &str, text: &str) {
        let at = self.clock.now().as_second();
        let posted = self.change(|world| {
            let mut entry = json!({"package": package, "from": from, "text": text, "icon": "chat", "at": at});
            world.change_list(NOTIFICATIONS, |list| {
                let same = list.iter().position(|old| old["package"] == package && old["from"] == from);
                let mut messages = same.map(|index| messages(&list.remove(index))).unwrap_or_default();
                messages.push(Message { sender: from.into(), text: text.into(), at });
                entry["messages"] = json!(messages);
                list.insert(0, entry.clone());
            });
            world.notification(&entry)
        });
        self.signals.send(Signal::Notification(posted)).ok();
    }

    pub fn set_battery(&self, percent: u8, charging: bool) {
        self.set("system.battery", percent);
        self.set("system.charging", charging);
        self.signals.send(Signal::Battery(Battery { percent, charging })).ok();
    }
}

fn messages(entry: &Value) -> Vec<Message> {
    serde_json::from_value(entry["messages"].clone()).unwrap_or_default()
}

impl World {
    pub(super) fn notifications(&self) -> Vec<Notification> {
        let entries = self.get(NOTIFICATIONS);
        entries.as_array().into_iter().flatten().map(|entry| self.notification(entry)).collect()
    }

    fn notification(&self, entry: &Value) -> Notification {
        let [package, title, text] =
            ["package", "from", "text"].map(|field| entry[field].as_str().unwrap_or_default().to_owned());
        let app = self.apps.iter().find(|app| app.package == package);
        Notification {
            key: format!("{package}/{title}"),
            app: app.map_or(&*package, |app| self.pick(&app.label)).to_owned(),
            at: entry["at"].as_i64().unwrap_or_default(),
            messages: messages(entry),
            can_reply: entry["icon"] == "chat",
            ongoing: false,
            package,
            title,
            text,
        }
    }

    pub(super) fn reply(&mut self, key: &str, text: &str) -> Result<(), PhoneError> {
        let all = self.notifications();
        let index = all.iter().position(|one| one.key == key && one.can_reply);
        let index = index.ok_or_else(PhoneError::notification_gone)?;
        self.change_list(NOTIFICATIONS, |list| drop(list.remove(index)));
        self.change_list(SENT, |sent| sent.push(json!({"to": all[index].title, "text": text})));
        Ok(())
    }

    pub(super) fn send_sms(&mut self, number: &str, text: &str) -> Result<(), PhoneError> {
        if self.in_airplane_mode() {
            let why = words!("The SMS was not sent: the radio is off.", "短信未发出：移动网络已关闭。");
            return Err(PhoneError::Failed(why));
        }
        self.change_list(SENT, |sent| sent.push(json!({"to": number, "text": text})));
        Ok(())
    }

    fn in_airplane_mode(&self) -> bool {
        self.get("settings.airplane") == true
    }

    pub(super) fn senses(&self, with_sensors: bool) -> Senses {
        let network = match (self.get("settings.wifi") == true, self.in_airplane_mode()) {
            (true, _) => Network::Wifi,
            (false, false) => Network::Mobile,
            (false, true) => Network::None,
        };
        let percent = serde_json::from_value(self.get("system.battery")).ok();
        let lying_flat = [("acceleration_m_s2", vec![0.0, 0.0, 9.8]), ("light_lux", vec![120.0])];
        let sensors = lying_flat.into_iter().filter(|_| with_sensors);
        Senses {
            battery: percent
                .map(|percent| Battery { percent, charging: self.get("system.charging") == true }),
            screen_on: !self.memory.locked,
            locked: self.memory.locked,
            has_pin: self.memory.has_pin,
            network,
            online: network != Network::None,
            playing: serde_json::from_value(self.get("system.playing")).ok(),
            sensors: sensors.map(|(name, values)| (name.to_owned(), values)).collect::<BTreeMap<_, _>>(),
        }
    }
}
