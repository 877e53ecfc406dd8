//! What intents and adjustments do to the simulated phone.

use super::{
    app::{App, IntentFilter},
    state::{Control, Item},
    world::World,
};
use jiff::{Timestamp, tz::TimeZone};
use serde_json::{Value, json};
use std::sync::Arc;
use tapline_phone::{Adjusted, Adjustment, Extra, Intent, MediaKey, PhoneError};

impl World {
    pub fn handler(&self, intent: &Intent) -> Result<(&Arc<App>, &IntentFilter), PhoneError> {
        let apps =
            self.apps.iter().filter(|app| intent.package.iter().all(|package| *package == app.package));
        let mut filters = apps.flat_map(|app| app.intents.iter().map(move |filter| (app, filter)));
        let found = filters
            .find(|(_, filter)| filter.action == intent.action && data_of(intent).starts_with(&filter.data));
        found.ok_or_else(PhoneError::no_handler)
    }

    pub fn start(&mut self, intent: &Intent) -> Result<(), PhoneError> {
        let (app, filter) = self.handler(intent)?;
        let item = Item { list: String::new(), index: 0, value: self.item_of(intent, &filter.data) };
        let control = Control { app: app.name.clone(), widget: filter.then.clone(), item: Some(item) };
        self.memory.stack.retain(|place| place.app != control.app);
        self.bring_up(&control.app);
        // As some makers' apps do: it opens, and takes no notice of what it was given.
        if self.get("system.ignores_extras") != true {
            control.fire(self);
        }
        Ok(())
    }

    /// Each extra by the last part of its name, the rest of the data as `data`, and times as people read them.
    fn item_of(&self, intent: &Intent, prefix: &str) -> Value {
        let data = percent_encoding::percent_decode_str(&data_of(intent)[prefix.len()..]).decode_utf8_lossy();
        let mut item = json!({"data": data});
        for (name, extra) in &intent.extras {
            let name = name.rsplit('.').next().unwrap_or_default().to_lowercase();
            item[name] = match extra {
                Extra::Long(ms) => date_and_time(*ms, self.zone.clone()).into(),
                Extra::Ints(numbers) => format!("{numbers:?}").into(),
                _ => json!(extra)["value"].take(),
            };
        }
        if let Some((hour, minutes)) = item["hour"].as_i64().zip(item["minutes"].as_i64()) {
            item["time"] = format!("{hour:02}:{minutes:02}").into();
        }
        if let Some(length) = item["length"].as_i64() {
            item["minutes"] = (length / 60).into();
            item["seconds"] = format!("{:02}", length % 60).into();
        }
        if let Some(app) = self.apps.iter().find(|app| app.package == data) {
            item["app"] = self.pick(&app.label).into();
        }
        item
    }

    pub fn adjust(&mut self, adjustment: Adjustment) -> Adjusted {
        let (key, value) = match adjustment {
            Adjustment::Torch(on) => ("system.torch", json!(on)),
            Adjustment::Volume(percent) => ("settings.volume", json!(percent)),
            Adjustment::Brightness(percent) => ("settings.brightness", json!(percent)),
            Adjustment::Media(key @ (MediaKey::Play | MediaKey::Pause)) => {
                ("music.playing", json!(key == MediaKey::Play))
            }
            Adjustment::Media(key) => {
                self.change_list("music.skips", |skips| skips.push(json!(key)));
                return Adjusted::Sent;
            }
        };
        self.memory.state.insert(key.into(), value);
        Adjusted::Checked
    }
}

fn data_of(intent: &Intent) -> &str {
    intent.data.as_deref().or(intent.mime.as_deref()).unwrap_or_default()
}

fn date_and_time(ms: i64, zone: TimeZone) -> String {
    let moment = Timestamp::from_millisecond(ms).unwrap_or_default();
    moment.to_zoned_datetime(zone).strftime("%F %R").to_string()
}
