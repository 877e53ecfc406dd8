use super::Risk;
use serde::{Deserialize, Serialize};
use tapline_base::{
    Words,
    text::{cut, fold},
    words,
};
use tapline_phone::App;

/// Any app, or any tool.
const ANY: &str = "*";

/// The `[policy]` section.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("label" = ["Safety", "安全"]))]
pub struct PolicySettings {
    #[schemars(extend(
        "label" = ["Ask before every action", "每一步都先询问"],
        "help" = ["Otherwise only steps that could do harm wait for you.", "关闭时，只有可能造成损失的步骤才会询问。"]
    ))]
    pub strict: bool,
    #[schemars(extend(
        "label" = ["Never", "禁止"],
        "help" = [
            "Rules such as “Shop” (a whole app, which is then hidden too), “Shop: input_text” or “*: open_url”.",
            "规则示例：“商城”（整个应用，其内容也会被隐藏）、“商城: input_text”、“*: open_url”。"
        ]
    ))]
    pub deny: Vec<String>,
    #[schemars(extend("label" = ["Always ask", "总是询问"], "help" = ["Rules of the same form.", "规则格式同上。"]))]
    pub ask: Vec<String>,
    #[schemars(extend(
        "label" = ["Never ask", "从不询问"],
        "help" = [
            "Rules of the same form. Payments are still asked about.",
            "规则格式同上。付款仍会询问。"
        ]
    ))]
    pub allow: Vec<String>,
    #[schemars(extend(
        "label" = ["More private apps", "其他私密应用"],
        "help" = [
            "Hidden until you allow it, like the banking, wallet and password apps that Tapline recognises.",
            "在你允许之前保持隐藏，与 Tapline 已识别的银行、钱包和密码应用相同。"
        ]
    ))]
    pub private_apps: Vec<String>,
    #[schemars(extend(
        "label" = ["Approve on the phone itself", "只能在手机上批准"],
        "help" = [
            "These risks cannot be approved from a chat, as when you help a parent from afar.",
            "这些风险不能在聊天中批准，适合远程协助父母等情形。"
        ],
        "options" = {
            "pay": ["Paying", "付款"], "send": ["Sending", "发送"], "call": ["Calling", "拨打电话"],
            "delete": ["Deleting", "删除"], "install": ["Installing", "安装或卸载"],
            "permission": ["Granting permissions", "授予权限"], "security": ["Security settings", "安全设置"],
            "reveal": ["Showing a password", "显示密码"], "web": ["Other web addresses", "未提供的网址"],
            "schedule": ["Schedules", "定时任务"], "remember": ["Remembering", "记住事情"],
            "private_app": ["Private apps", "私密应用"],
            "leak": ["Typing on a web page what another app showed", "把其他应用的内容输入网页"],
            "unsure": ["What cannot be judged", "无法判断的操作"],
            "flagged": ["What the model doubts", "模型认为有风险"], "rule": ["Your own rules", "你的规则"]
        }
    ))]
    pub on_phone: Vec<Risk>,
}

impl PolicySettings {
    /// Each entry, folded, with the key of its list.
    fn entries(&self) -> impl Iterator<Item = (&'static str, String)> {
        let lists = [("deny", &self.deny), ("ask", &self.ask), ("allow", &self.allow)];
        lists.into_iter().flat_map(|(key, entries)| entries.iter().map(move |entry| (key, fold(entry))))
    }

    /// The tool that each rule names, if it names one, with the key of the rule's list.
    pub fn named_tools(&self) -> impl Iterator<Item = (&'static str, String)> {
        self.entries().flat_map(|(key, entry)| {
            let rules = Rule::all_in(&entry).filter(|rule| rule.tool != ANY);
            rules.map(|rule| (key, rule.tool.to_owned())).collect::<Vec<_>>()
        })
    }

    /// The key of a list, and why one of its entries can be read in two ways.
    pub fn ambiguous_entry(&self) -> Option<(&'static str, Words)> {
        self.entries().find_map(|(key, entry)| {
            let with_tool = Rule::listed_in(&entry).find(|rule| rule.tool != ANY)?;
            let bare = parts_of(&entry).find(|part| !part.contains(':'))?;
            let (bare, tool) = (cut(bare, 64), cut(with_tool.tool, 64));
            let why = words!(
                "`policy.{key}` does not say whether “{bare}” is a whole app, or goes with “{tool}” in the same entry. Write each rule as an entry of its own. If an app's name has a comma, use its package.",
                "无法确定 `policy.{key}` 中的“{bare}”是指整个应用，还是与同一项中的“{tool}”搭配。请把每条规则单独写成一项；应用名含有逗号时，请改用包名。"
            );
            Some((key, why))
        })
    }

    /// A warning, if a rule names an app that is none of these.
    pub fn unknown_apps(&self, apps: &[App]) -> Option<Words> {
        let is_installed = |name: &str| name == ANY || apps.iter().any(|app| is_called(app, name));
        let mut unknown = Vec::new();
        for entry in [&self.deny, &self.ask, &self.allow, &self.private_apps].into_iter().flatten() {
            let entry = fold(entry);
            if !is_installed(&entry) && !is_installed(Rule::read(&entry).app) {
                let names = Rule::listed_in(&entry).map(|rule| rule.app);
                unknown.extend(names.filter(|name| !is_installed(name)).map(str::to_owned));
            }
        }
        let unknown = Some(unknown.join(", ")).filter(|names| !names.is_empty())?;
        Some(words!(
            "No app on this phone is called {unknown}, so a rule with that name does nothing. Write the name as the phone shows it.",
            "这部手机上没有名为 {unknown} 的应用，含有这个名称的规则不起作用。请按手机上显示的名称填写。"
        ))
    }
}

/// A tool in an app. Both are folded.
#[derive(Clone, Copy)]
struct Rule<'a> {
    app: &'a str,
    tool: &'a str,
}

impl<'a> Rule<'a> {
    fn read(text: &'a str) -> Self {
        let (app, tool) = text.rsplit_once(':').unwrap_or((text, ANY));
        Self { app: app.trim(), tool: tool.trim() }
    }

    fn listed_in(entry: &'a str) -> impl Iterator<Item = Self> {
        parts_of(entry).map(Self::read).filter(|rule| !rule.app.is_empty())
    }

    /// The entry as one rule too, since an app's own name may have a comma.
    fn all_in(entry: &'a str) -> impl Iterator<Item = Self> {
        std::iter::once(Self::read(entry)).chain(Self::listed_in(entry))
    }
}

/// People write "Clock, Notes" where one rule is asked for.
fn parts_of(entry: &str) -> impl Iterator<Item = &str> {
    entry.split([',', '、', ';']).map(str::trim).filter(|part| !part.is_empty())
}

fn is_called(app: &App, name: &str) -> bool {
    name == ANY || !name.is_empty() && [&app.label, &app.package].iter().any(|own| fold(own) == name)
}

/// Whether any of these entries covers this tool in this app. With no tool, only whole-app rules do.
pub fn covers(entries: &[String], app: &App, tool: Option<&str>) -> bool {
    let fits = |rule: Rule<'_>| is_called(app, rule.app) && (rule.tool == ANY || Some(rule.tool) == tool);
    entries
        .iter()
        .map(|entry| fold(entry))
        .any(|entry| is_called(app, &entry) || Rule::all_in(&entry).any(fits))
}
