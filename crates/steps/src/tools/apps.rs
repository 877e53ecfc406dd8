use crate::{
    Lease, StepError, StepOutput, Tool,
    lease::PlannedActions,
    policy::{check_launch_prompt, web},
    target::{app_name, quoted},
};
use schemars::JsonSchema;
use serde::Deserialize;
use tapline_base::{Words, text::fold, words};
use tapline_phone::{Action, App};

/// An owner may write in another language than the phone's.
const SAME_APP: &[&[&str]] = &[
    &["settings", "设置"],
    &["clock", "时钟"],
    &["contacts", "联系人", "通讯录"],
    &["messages", "信息", "短信"],
    &["notes", "便签", "备忘录", "笔记"],
    &["camera", "相机"],
    &["calendar", "日历"],
    &["calculator", "计算器"],
    &["phone", "电话"],
    &["browser", "浏览器"],
    &["wechat", "微信"],
];

/// Its label, and what it is called in the other language.
pub fn names_of_app(app: &App) -> Vec<String> {
    let label = fold(&app.label);
    let same = SAME_APP.iter().find(|names| names.contains(&&*label));
    same.map_or(vec![label], |names| names.iter().map(|name| (*name).to_owned()).collect())
}

/// The one app that has this label or package.
pub fn find_app<'a>(apps: &'a [App], name: &str) -> Result<&'a App, Words> {
    let wanted = fold(name);
    let called = |names: &[&str]| -> Vec<&App> {
        apps.iter()
            .filter(|app| names.contains(&&*fold(&app.label)) || names.contains(&&*fold(&app.package)))
            .collect()
    };
    let mut found = called(&[&wanted]);
    if found.is_empty() {
        found = SAME_APP
            .iter()
            .filter(|names| names.contains(&&*wanted))
            .flat_map(|names| called(names))
            .collect();
    }
    let name = quoted(name);
    match found[..] {
        [app] => Ok(app),
        [] => {
            let near = near(apps, &wanted);
            let none = words!("No app is called {name}.", "没有名为{name}的应用。"; name);
            Err(if near.is_empty() {
                none
            } else {
                none.then(&words!("Near: {near}.", "相近的有：{near}。"))
            })
        }
        _ => {
            let packages = found.iter().map(|app| &*app.package).collect::<Vec<_>>().join(", ");
            Err(
                words!("Several apps are called {name}: {packages}.", "有多个应用叫{name}：{packages}。"; name),
            )
        }
    }
}

fn near(apps: &[App], wanted: &str) -> String {
    let likeness = |app: &App| {
        let label = fold(&app.label);
        let overlaps = label.contains(wanted) || wanted.contains(&label) || app.package.contains(wanted);
        if overlaps { 1.0 } else { strsim::jaro_winkler(&label, wanted) }
    };
    let mut alike: Vec<_> =
        apps.iter().map(|app| (likeness(app), &*app.label)).filter(|(score, _)| *score > 0.75).collect();
    alike.sort_by(|a, b| b.0.total_cmp(&a.0));
    alike.iter().take(5).map(|(_, label)| *label).collect::<Vec<_>>().join(", ")
}

/// Opens an app or an address, which some phones first put to the owner.
pub(super) async fn open(lease: &mut Lease, doing: Words, action: Action) -> Result<StepOutput, StepError> {
    let package = action.package().map(str::to_owned);
    let done = lease.perform(PlannedActions::untargeted(doing, action)).await?;
    if done.changed == Some(true) {
        check_launch_prompt(&*lease.screen().await?, package.as_deref())?;
    }
    Ok(done)
}

#[derive(Deserialize, JsonSchema)]
pub struct OpenApp {
    name: String,
}

impl Tool for OpenApp {
    const NAME: &str = "open_app";
    const ACTS: bool = true;
    const DESCRIPTION: &str = "Open an installed app by label or package";

    fn about() -> Words {
        words!("Open an app", "打开应用")
    }

    async fn run(self, lease: &mut Lease) -> Result<StepOutput, StepError> {
        let App { label, package } = find_app(&lease.apps().await?, &self.name)?.clone();
        let name = app_name(&label);
        let doing = words!("open {name}", "打开{name}"; name);
        let done = open(lease, doing, Action::Launch { package: package.clone() }).await?;
        // Android says nothing when it blocks a start.
        if done.changed == Some(false) && lease.screen().await?.package() != package {
            return Err(words!("{name} did not open.", "没能打开{name}。"; name).into());
        }
        Ok(done)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct GetInstalledApps {}

impl Tool for GetInstalledApps {
    const NAME: &str = "get_installed_apps";
    const ONLY_LOOKS: bool = true;
    const DESCRIPTION: &str = "List the labels of installed apps";

    fn about() -> Words {
        words!("List the installed apps", "列出已安装的应用")
    }

    fn needs_screen(&self) -> bool {
        false
    }

    async fn run(self, lease: &mut Lease) -> Result<StepOutput, StepError> {
        let mut labels: Vec<_> = lease.apps().await?.into_iter().map(|app| app.label).collect();
        labels.sort();
        Ok(StepOutput {
            doing: words!("list the apps", "列出应用"),
            found: labels.join(", "),
            ..StepOutput::default()
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct SearchAppInStore {
    name: String,
}

impl Tool for SearchAppInStore {
    const NAME: &str = "search_app_in_store";
    const ACTS: bool = true;
    const DESCRIPTION: &str = "Show the app store's results for a name; installs nothing";

    fn about() -> Words {
        words!("Search the app store", "在应用商店中搜索")
    }

    async fn run(self, lease: &mut Lease) -> Result<StepOutput, StepError> {
        let query: String = url::form_urlencoded::byte_serialize(self.name.as_bytes()).collect();
        let name = quoted(&self.name);
        let doing = words!("search the store for {name}", "在应用商店搜索{name}"; name);
        open(lease, doing, Action::OpenUrl { url: format!("market://search?q={query}") }).await
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct OpenUrl {
    url: String,
}

impl Tool for OpenUrl {
    const NAME: &str = "open_url";
    const ACTS: bool = true;
    const DESCRIPTION: &str = "Open an http(s) address in the browser or its app";

    fn about() -> Words {
        words!("Open a web address", "打开网址")
    }

    /// Other schemes could dial, pay or reach any app's insides.
    async fn run(self, lease: &mut Lease) -> Result<StepOutput, StepError> {
        let url = web::parse(&self.url).filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(
            || {
                words!(
                    "Only http:// and https:// addresses can be opened.",
                    "只能打开 http:// 或 https:// 网址。"
                )
            },
        )?;
        let name = quoted(url.as_str());
        let doing = words!("open {name}", "打开{name}"; name);
        open(lease, doing, Action::OpenUrl { url: url.into() }).await
    }
}
