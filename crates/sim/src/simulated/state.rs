//! Reading and writing apps' state: `{templates}`, conditions and lists.

use super::{app::Widget, world::World};
use serde_json::{Value, json};
use std::sync::Arc;
use tapline_base::{Lang, text::fold};

/// One entry of the list that a widget's `each` names.
#[derive(Clone, Debug)]
pub struct Item {
    pub list: String,
    pub index: usize,
    pub value: Value,
}

/// A widget as it stands on a page: in its app, and for one item if it repeats.
#[derive(Clone, Debug)]
pub struct Control {
    pub app: String,
    pub widget: Arc<Widget>,
    pub item: Option<Item>,
}

impl World {
    /// `key` is `app.name`. An unknown one is null.
    pub fn get(&self, key: &str) -> Value {
        if let Some(value) = self.memory.state.get(key) {
            return value.clone();
        }
        let describe = |app: &Arc<super::app::App>| {
            let (label, colour) = (self.pick(&app.label), format!("{:#08x}", app.colour));
            let open = self.memory.stack.iter().any(|place| place.app == app.name);
            json!({"label": label, "package": app.package, "icon": app.icon, "colour": colour, "open": open})
        };
        if key == "system.apps" {
            return self.installed().map(describe).collect();
        }
        let first = key.split_once('.').and_then(|(app, name)| self.app(app)?.state.get(name));
        first.map_or(Value::Null, |value| map_texts(value, &|text| self.pick(text).into()))
    }

    /// One side of `English|中文`. Only what an app's file says is split, never what was typed.
    pub fn pick<'a>(&self, text: &'a str) -> &'a str {
        match (text.split_once('|'), self.lang()) {
            (Some((english, _)), Lang::En) => english,
            (Some((_, chinese)), Lang::Zh) => chinese,
            (None, _) => text,
        }
    }

    pub fn lookup(&self, key: &str, app: &str, item: Option<&Item>) -> Value {
        if let Some(field) = key.strip_prefix("item.") {
            return item.map_or(Value::Null, |item| item.value[field].clone());
        }
        if let Some((list, field)) = key.strip_prefix("sum ").and_then(|rest| rest.rsplit_once('.')) {
            let items = self.lookup(list, app, None);
            let amounts = items.as_array().into_iter().flatten().map(|item| show(&item[field]));
            let sum = amounts.filter_map(|amount| amount.parse::<f64>().ok()).fold(0.0, |a, b| a + b);
            return format!("{sum:.2}").into();
        }
        self.get(&qualified(key, app))
    }

    pub fn assign(&mut self, key: &str, app: &str, item: Option<&Item>, value: Value) {
        match (key.strip_prefix("item."), item) {
            (Some(field), Some(item)) => self.change_list(&item.list, |list| {
                let entry = list.get_mut(item.index).and_then(Value::as_object_mut);
                entry.map(|entry| entry.insert(field.into(), value));
            }),
            _ => drop(self.memory.state.insert(qualified(key, app), value)),
        }
    }

    pub fn change_list(&mut self, key: &str, change: impl FnOnce(&mut Vec<Value>)) {
        let mut list = into_list(self.get(key));
        change(&mut list);
        self.memory.state.insert(key.into(), list.into());
    }

    /// A text of an app's file, in the phone's language and with its `{keys}` filled in.
    pub fn fill(&self, template: &str, app: &str, item: Option<&Item>) -> String {
        let (mut filled, mut rest) = (String::new(), self.pick(template));
        while let Some((before, (key, after))) =
            rest.split_once('{').and_then(|(before, open)| Some((before, open.split_once('}')?)))
        {
            filled += before;
            filled += &show(&self.lookup(key, app, item));
            rest = after;
        }
        filled + rest
    }

    /// `{a}`, `{a}=b` or `{a}~b` (contains), each perhaps after `!`, joined by `&`.
    pub fn holds(&self, condition: &str, app: &str, item: Option<&Item>) -> bool {
        let side = |text: &str| fold(&self.fill(text, app, item));
        condition.split('&').map(str::trim).filter(|test| !test.is_empty()).all(|test| {
            let (wanted, test) = test.strip_prefix('!').map_or((true, test), |rest| (false, rest));
            wanted
                == match (test.split_once('='), test.split_once('~')) {
                    (Some((left, right)), _) => side(left) == side(right),
                    (_, Some((left, right))) => side(left).contains(&side(right)),
                    _ => !matches!(side(test).as_str(), "" | "0" | "false"),
                }
        })
    }

    /// The widgets that are there now, with repeats spelled out.
    pub fn controls(&self, widgets: &[Arc<Widget>], app: &str) -> Vec<Control> {
        let mut controls = Vec::new();
        for widget in widgets {
            let list = qualified(&widget.each, app);
            let items = into_list(self.get(&list)).into_iter().enumerate();
            let items = items.map(|(index, value)| Some(Item { list: list.clone(), index, value }));
            let all = items.chain(widget.each.is_empty().then_some(None));
            let shown = all.filter(|item| self.holds(&widget.when, app, item.as_ref()));
            controls.extend(shown.map(|item| Control { app: app.into(), widget: widget.clone(), item }));
        }
        controls
    }
}

impl Control {
    pub fn fill(&self, world: &World, template: &str) -> String {
        world.fill(template, &self.app, self.item.as_ref())
    }

    /// The bound state, as text.
    pub fn value(&self, world: &World) -> String {
        show(&world.lookup(&self.widget.bind, &self.app, self.item.as_ref()))
    }

    pub fn put(&self, world: &mut World, value: impl Into<Value>) {
        world.assign(&self.widget.bind, &self.app, self.item.as_ref(), value.into());
    }

    /// The same from one frame to the next, wherever the control has moved.
    pub fn identity(&self, world: &World) -> String {
        format!("{}/{}/{}", self.widget.id, self.widget.bind, self.fill(world, &self.widget.text))
    }

    /// Carries out the widget's effects. All values are worked out before any is stored.
    pub fn fire(&self, world: &mut World) {
        let (widget, app) = (&self.widget, self.app.as_str());
        let package = self.fill(world, &widget.open);
        let added = self.work_out(world, &widget.add);
        let set = self.work_out(world, &widget.set);
        for (list, value) in added {
            world.change_list(&qualified(list, app), |list| list.push(value));
        }
        if let (true, Some(item)) = (widget.remove, &self.item) {
            world.change_list(&item.list, |list| drop(list.drain(item.index..=item.index)));
        }
        self.store(world, set);
        (0..widget.back).for_each(|_| world.back());
        if !widget.go.is_empty() {
            world.go(app, &widget.go);
        }
        if !package.is_empty() {
            world.launch(&package);
        }
    }

    pub fn long_press(&self, world: &mut World) {
        let set = self.work_out(world, &self.widget.set);
        self.store(world, set);
        world.go(&self.app, &self.widget.hold);
    }

    fn work_out<'a>(
        &self,
        world: &World,
        values: &'a serde_json::Map<String, Value>,
    ) -> Vec<(&'a str, Value)> {
        let fill = |value| map_texts(value, &|text| self.fill(world, text));
        values.iter().map(|(key, value)| (key.as_str(), fill(value))).collect()
    }

    fn store(&self, world: &mut World, values: Vec<(&str, Value)>) {
        for (key, value) in values {
            world.assign(key, &self.app, self.item.as_ref(), value);
        }
    }
}

fn qualified(key: &str, app: &str) -> String {
    if key.contains('.') { key.into() } else { format!("{app}.{key}") }
}

fn into_list(value: Value) -> Vec<Value> {
    if let Value::Array(list) = value { list } else { Vec::new() }
}

/// A list shows as its length.
fn show(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(list) => list.len().to_string(),
        other => other.to_string(),
    }
}

pub fn map_texts(value: &Value, change: &dyn Fn(&str) -> String) -> Value {
    match value {
        Value::String(text) => change(text).into(),
        Value::Array(list) => list.iter().map(|value| map_texts(value, change)).collect(),
        Value::Object(fields) => fields.iter().map(|(key, value)| (key, map_texts(value, change))).collect(),
        other => other.clone(),
    }
}
