//! The language that simulated apps are written in. `docs/phones.md` is its manual.

use serde::Deserialize;
use serde_json::{Map, Value};
use std::{collections::BTreeMap, sync::Arc};
use tapline_base::{Words, words};

pub const FIRST_PAGE: &str = "main";

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct App {
    /// How its state and pages are named from outside, as in `settings.wifi`.
    pub name: String,
    pub package: String,
    /// An app without one has no icon and cannot be launched.
    #[serde(default)]
    pub label: String,
    #[serde(default)]
    pub icon: String,
    #[serde(default)]
    pub colour: u32,
    /// It is installed while this holds.
    #[serde(default)]
    pub when: String,
    /// Addresses that it opens: how they begin, and the page. The rest goes into `link`.
    #[serde(default)]
    pub links: BTreeMap<String, String>,
    #[serde(default)]
    pub intents: Vec<IntentFilter>,
    #[serde(default)]
    pub state: Map<String, Value>,
    pub pages: BTreeMap<String, Page>,
}

/// An intent that an app takes.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct IntentFilter {
    pub action: String,
    /// How its data or its type begins.
    pub data: String,
    /// It acts as if this were tapped, with the intent as `item`.
    pub then: Arc<Widget>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Page {
    pub title: String,
    pub style: Style,
    /// Android hides its tree from accessibility services.
    pub protected: bool,
    /// It looks and works as any page, but the tree is one bare node, as in WeChat.
    pub no_tree: bool,
    /// It shows a spinner for this long when it opens.
    pub loads_ms: u64,
    /// Icons at the end of the title bar.
    pub menu: Vec<Arc<Widget>>,
    /// Above the part that scrolls.
    pub top: Vec<Arc<Widget>>,
    pub body: Vec<Arc<Widget>>,
    /// Side by side along the lower edge.
    pub bottom: Vec<Arc<Widget>>,
    /// A round button over the body.
    pub floating: Option<Arc<Widget>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Style {
    #[default]
    Plain,
    Dialog,
    /// On the wallpaper.
    Home,
    /// The notification shade or the lock screen.
    System,
    /// Drawn as a game is: its widgets can be seen and touched, but the tree is one bare node.
    Canvas,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Widget {
    pub is: Kind,
    pub text: String,
    pub summary: String,
    pub id: String,
    pub icon: String,
    pub colour: String,
    /// The state that a switch, field or slider shows and changes.
    pub bind: String,
    /// What a radio button puts into `bind`, or where a puzzle's gap is, in percent of the width.
    pub value: String,
    /// A list: the widget is there once for each `item` of it.
    pub each: String,
    pub when: String,
    /// It is disabled while this does not hold.
    pub needs: String,
    /// The page that a long press opens, after `set`.
    pub hold: String,

    // What a tap does, or Enter in a field, in this order.
    pub add: Map<String, Value>,
    /// Takes `item` out of its list.
    pub remove: bool,
    pub set: Map<String, Value>,
    /// How many pages to close.
    pub back: usize,
    pub go: String,
    /// A package to launch.
    pub open: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Row,
    Switch,
    Radio,
    Slider,
    Puzzle,
    Heading,
    Text,
    Big,
    Received,
    Sent,
    Picture,
    Field,
    Password,
    Button,
    Icon,
    Tab,
    Tile,
    Spinner,
}

impl App {
    pub fn parse(source: &str) -> Result<Self, Words> {
        let app: Self = toml::from_str(source)
            .map_err(|why| words!("This is not a simulated app: {why}", "这不是有效的模拟应用：{why}"))?;
        let widgets = app.pages.values().flat_map(Page::widgets).chain(app.intents.iter().map(|it| &it.then));
        let targets = widgets.flat_map(|widget| [&widget.go, &widget.hold]);
        let mut wanted = targets.chain(app.links.values()).map(String::as_str).chain([FIRST_PAGE]);
        if let Some(page) = wanted.find(|page| !page.is_empty() && !app.pages.contains_key(*page)) {
            let name = &app.name;
            return Err(words!("The app {name} lacks its page {page}.", "应用 {name} 缺少页面 {page}。"));
        }
        drop(wanted);
        Ok(app)
    }
}

impl Page {
    fn widgets(&self) -> impl Iterator<Item = &Arc<Widget>> {
        [&self.menu, &self.top, &self.body, &self.bottom].into_iter().flatten().chain(&self.floating)
    }
}

impl Widget {
    pub fn is_field(&self) -> bool {
        matches!(self.is, Kind::Field | Kind::Password)
    }
}
