use super::Risk;
use serde::{Deserialize, Serialize};
use tapline_base::{Words, text::fold, words};
use tapline_phone::App;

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
    /// The tool that each rule names, if it names one, with the key of the rule's list.
    pub fn named_tools(&self) -> impl Iterator<Item = (&'static str, String)> {
        let lists = [("deny", &self.deny), ("ask", &self.ask), ("allow", &self.allow)];
        let rules =
            lists.into_iter().flat_map(|(key, rules)| rules.iter().map(move |rule| (key, fold(rule))));
        let tools = rules.filter_map(|(key, rule)| Some((key, rule.rsplit_once(':')?.1.trim().to_owned())));
        tools.filter(|(_, tool)| tool != "*")
    }

    /// A warning, if a rule names an app that is none of these.
    pub fn unknown_apps(&self, apps: &[App]) -> Option<Words> {
        let is_installed = |name: &str| name == "*" || apps.iter().any(|app| is_called(app, name));
        let mut unknown = Vec::new();
        for rule in [&self.deny, &self.ask, &self.allow, &self.private_apps].into_iter().flatten() {
            let rule = fold(rule);
            let names = rule.rsplit_once(':').map_or(&*rule, |(names, _)| names).trim();
            if !is_installed(&rule) && !is_installed(names) {
                unknown.extend(listed(names).filter(|name| !is_installed(name)).map(str::to_owned));
            }
        }
        let unknown = Some(unknown.join(", ")).filter(|names| !names.is_empty())?;
        Some(words!(
            "No app on this phone is called {unknown}, so a rule with that name does nothing. Write the name as the phone shows it.",
            "这部手机上没有名为 {unknown} 的应用，含有这个名称的规则不起作用。请按手机上显示的名称填写。"
        ))
    }
}

/// `name` is folded.
fn is_called(app: &App, name: &str) -> bool {
    name == "*" || [&app.label, &app.package].iter().any(|own| fold(own) == name)
}

/// People write "Clock, Notes" where one name is asked for.
fn listed(names: &str) -> impl Iterator<Item = &str> {
    names.split([',', '、', ';']).map(str::trim).filter(|name| !name.is_empty())
}

/// Whether any of `rules` covers this tool in this app. With no tool, only whole-app rules do.
pub fn covers(rules: &[String], app: &App, tool: Option<&str>) -> bool {
    let is_app = |names: &str| is_called(app, names) || listed(names).any(|name| is_called(app, name));
    rules.iter().map(|rule| fold(rule)).filter(|rule| !rule.is_empty()).any(|rule| {
        let for_tool = |(name, its): (&str, &str)| {
            is_app(name.trim()) && (its.trim() == "*" || Some(its.trim()) == tool)
        };
        is_called(app, &rule) || rule.rsplit_once(':').map_or_else(|| is_app(&rule), for_tool)
    })
}
