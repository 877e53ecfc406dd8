//! What may be done to the phone, and what must wait for the owner.

use super::{
    Risk, apps,
    describe::{concern, page_summary, plain},
    hide::Hidden,
    scene::{Scene, is_search},
    settings::covers,
    web,
};
use crate::{
    Event, Lease, Step, StepError, StepOutput,
    lease::PlannedActions,
    target::{Target, app_name},
};
use serde::{Deserialize, Serialize};
use tapline_base::{Image, Pattern, Words, words};
use tapline_phone::{Action, App, Key};
use tapline_screen::{Marks, Screen};
use url::Url;

/// A swipe shorter than this is a tap to Android.
pub const TOUCH_SLOP: i32 = 80;

static SLIDER: Pattern = Pattern::new(r"(?i)\b(?:slide|swipe|drag)\b|滑");
/// Such a page takes the swipe anywhere.
static SWIPE_UP: Pattern = Pattern::new(r"(?i)^swipe up to\b|^上滑");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Allowed,
    Asked,
    Approved,
    Denied,
}

/// Why a step should wait, and exactly what it would do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Concern {
    pub risk: Risk,
    /// One fact a line: action, app, recipient, text, amount. It is untrusted text.
    pub summary: Words,
    /// For a message in a messenger: its package, and whom it goes to.
    pub recipient: Option<(String, String)>,
    /// All else that must stay the same until the step runs.
    pub unchanged: String,
}

/// A step that has done nothing yet. If the owner agrees, hand this to [`Lease::run_approved`],
/// which uses it up.
#[derive(Debug, PartialEq, Eq)]
pub struct Approval {
    step: Step,
    concern: Concern,
    /// What the page says that it is about. Pages change by themselves, so this binds nothing.
    pub page: String,
    /// The screen, with the target marked.
    pub picture: Option<Image>,
    /// The owner has said that a chat cannot approve this risk.
    pub on_phone_only: bool,
}

impl Approval {
    pub fn step(&self) -> &Step {
        &self.step
    }

    pub fn concern(&self) -> &Concern {
        &self.concern
    }
}

/// What the owner has let this lease do.
#[derive(Default)]
pub(crate) struct TrustedAddresses {
    addresses: Vec<Url>,
    /// The order is a program's, whose words vouch for nothing.
    from_program: bool,
}

impl Lease {
    /// The web addresses in the owner's own words open without a question.
    pub fn trust_addresses_in(&mut self, text: &str) {
        if !self.trust.from_program {
            self.trust.addresses.extend(web::addresses_in(text));
        }
    }

    /// From now on, no words count as the owner's own.
    pub fn trust_no_addresses(&mut self) {
        self.trust.from_program = true;
    }

    /// Aims and judges the step anew, and runs it only if that gives the same concern.
    pub async fn run_approved(&mut self, approval: Approval) -> Result<StepOutput, StepError> {
        self.forget_screen();
        self.run_with_approval(&approval.step, Some(approval.concern)).await
    }

    /// For a tool that does harm without touching the screen. It passes only once approved, and no
    /// rule lifts that.
    pub fn require_approval(&mut self, concern: Concern) -> Result<(), StepError> {
        let step = self.current.step.clone();
        let risk = Some(concern.risk);
        match &self.current.approved {
            Some(approved) if *approved == concern => {
                self.emit(&Event::Judged { step, verdict: Verdict::Approved, risk });
                Ok(())
            }
            // Running it again from its start would repeat what it has done.
            approved if approved.is_some() || self.current.has_acted => {
                self.emit(&Event::Judged { step, verdict: Verdict::Denied, risk });
                Err(StepError::Refused(words!(
                    "The screen is no longer what this step was allowed on, so it was not carried out.",
                    "屏幕内容与获得允许时不同，因此没有执行这一步。"
                )))
            }
            _ => {
                self.emit(&Event::Judged { step: step.clone(), verdict: Verdict::Asked, risk });
                let on_phone_only = self.executor.policy.lock().settings.on_phone.contains(&concern.risk);
                Err(StepError::NeedsApproval(Box::new(Approval {
                    step,
                    concern,
                    page: String::new(),
                    picture: None,
                    on_phone_only,
                })))
            }
        }
    }

    /// The owner's rules for a tool wherever it is used. One that acts is asked about later, when
    /// its target is known.
    pub(crate) fn judge_tool(&mut self, step: &Step, acts: bool) -> Result<(), StepError> {
        let anywhere = App { label: String::new(), package: String::new() };
        let settings = self.executor.policy.lock().settings.clone();
        let named = |rules: &[String]| covers(rules, &anywhere, Some(&step.tool));
        if named(&settings.deny) {
            return Err(self.deny(forbidden()));
        }
        if named(&settings.ask) && !acts {
            let (tool, args) = (&step.tool, serde_json::Value::from(step.args.clone()));
            return self.require_approval(plain(Risk::Rule, Words::same(format!("{tool} {args}"))));
        }
        Ok(())
    }

    /// Reading a private app that is in front needs the same approval as opening it.
    pub(crate) async fn judge_reading(&mut self) -> Result<(), StepError> {
        let screen = self.screen().await?;
        let is_private = |window: &&tapline_screen::Window| {
            window.root.as_ref().and_then(Hidden::of) == Some(Hidden::Private)
        };
        match screen.tree().windows.iter().rfind(is_private) {
            Some(window) => self.enter_private(&window.package),
            None => Ok(()),
        }
    }

    fn enter_private(&mut self, package: &str) -> Result<(), StepError> {
        let name = app_name(&self.executor.policy.lock().app(package).label);
        self.require_approval(plain(
            Risk::PrivateApp,
            words!("Open and read {name}", "打开并读取{name}"; name),
        ))?;
        self.executor.policy.lock().allowed_private_apps.insert(package.to_owned());
        self.forget_screen();
        Ok(())
    }

    pub(crate) async fn judge(&mut self, planned: &PlannedActions, screen: &Screen) -> Result<(), StepError> {
        let step = self.current.step.clone();
        let target = planned.target.as_ref();
        let is_typed_in = planned.actions.iter().any(|action| matches!(action, Action::SetText { .. }));
        let scene =
            Scene::at(screen, target.map(|target| target.at)).map(|scene| Scene { is_typed_in, ..scene });
        let launched = planned.actions.iter().find_map(|action| match action {
            Action::Launch { package } => Some(package.clone()),
            _ => None,
        });
        self.executor.learn_labels(launched.iter().cloned().collect()).await?;
        let package =
            launched.clone().or(scene.as_ref().map(|scene| scene.window.package.clone())).unwrap_or_default();
        let (app, settings, hidden) = {
            let policy = self.executor.policy.lock();
            (policy.app(&package), policy.settings.clone(), policy.hides(&package))
        };
        let ruled = |rules: &[String]| covers(rules, &app, Some(&step.tool));
        // No rule may trap the agent in an app.
        let leaves =
            planned.actions.iter().all(|action| matches!(action, Action::Key(Key::Back | Key::Home)));
        if ruled(&settings.deny) && !leaves {
            return Err(self.deny(forbidden()));
        }
        if launched.as_deref() == Some(super::hide::OWN_PACKAGE) {
            return Err(self.deny(off_limits(Hidden::Own)));
        }
        if launched.is_some() && hidden == Some(Hidden::Private) {
            return self.enter_private(&package);
        }
        if let Some(scene) = scene.as_ref().filter(|_| planned.actions.iter().any(works_the_window)) {
            self.judge_place(scene, target)?;
        }
        let found = planned.actions.iter().find_map(|action| self.risk_of(action, target, scene.as_ref()));
        let risk = match () {
            () if ruled(&settings.ask) => found.or(Some(Risk::Rule)),
            () if step.is_flagged() => found.or(Some(Risk::Flagged)),
            () if ruled(&settings.allow) => found.filter(|risk| *risk == Risk::Pay),
            () => found.or(settings.strict.then_some(Risk::Rule)),
        };
        let Some(risk) = risk else {
            self.emit(&Event::Judged { step, verdict: Verdict::Allowed, risk: None });
            return Ok(());
        };
        // A step of many moves, such as scrolling to a text, is one thing to approve.
        let doing = self.current.announced.as_ref().unwrap_or(&planned.doing).clone();
        let mut concern = concern(risk, &doing, planned, &app, scene.as_ref());
        // A recipient who is allowed for good lifts only the usual question.
        concern.recipient.take_if(|_| ruled(&settings.ask) || step.is_flagged() || settings.strict);
        let mut judged = self.require_approval(concern);
        if let Err(StepError::NeedsApproval(approval)) = &mut judged {
            if matches!(risk, Risk::Pay | Risk::Install | Risk::Delete | Risk::Permission | Risk::Security) {
                approval.page = scene.as_ref().map(page_summary).unwrap_or_default();
            }
            let marks = target.map_or(Marks::None, |target| Marks::Target(target.area()));
            approval.picture = self.executor.masked_screenshot(screen, marks).await.ok();
        }
        judged
    }

    fn judge_place(&mut self, scene: &Scene, target: Option<&Target>) -> Result<(), StepError> {
        // Keys and a keyboard work the window that has the focus, wherever they lie.
        let focused = if scene.is_keyboard() { scene.screen.tree().foreground() } else { Some(scene.window) };
        let Some(window) = focused else { return Ok(()) };
        let Some(root) = &window.root else {
            return Err(StepError::protected_window());
        };
        let touched =
            |node: &&tapline_screen::Node| target.is_some_and(|target| node.bounds.contains(target.at));
        match Hidden::of(root).or_else(|| root.walk().filter(touched).find_map(Hidden::of)) {
            Some(hidden) => Err(self.deny(off_limits(hidden))),
            None => Ok(()),
        }
    }

    fn deny(&mut self, why: StepError) -> StepError {
        self.emit(&Event::Judged { step: self.current.step.clone(), verdict: Verdict::Denied, risk: None });
        why
    }

    fn risk_of(&self, action: &Action, target: Option<&Target>, scene: Option<&Scene>) -> Option<Risk> {
        let foreign = |address: &str| {
            let given = web::parse(address)
                .is_some_and(|url| self.trust.addresses.iter().any(|given| web::is_same(given, &url)));
            (!given).then_some(Risk::Web)
        };
        if let Action::OpenUrl { url } = action {
            return if url.starts_with("market://search?") { None } else { foreign(url) };
        }
        let scene = scene?;
        let field = target.and_then(|target| target.element.as_ref()).or(scene.screen.focused_field());
        let browses =
            apps::is_browser(&scene.window.package) || scene.window.package.contains("quicksearchbox");
        let in_address_bar = browses && field.is_none_or(is_search);
        let touch = || {
            let Target { element, at, .. } = target?;
            let under_the_finger = scene.screen.element_at(*at);
            scene.touch_risk(under_the_finger, *at).or_else(|| scene.touch_risk(Some(element.as_ref()?), *at))
        };
        match action {
            Action::Tap { .. } | Action::LongPress { .. } | Action::Click(_) => touch(),
            Action::Swipe { from, to, .. } => {
                let is_tap = (from.x - to.x).abs().max((from.y - to.y).abs()) < TOUCH_SLOP;
                let sideways = (from.x - to.x).abs() > (from.y - to.y).abs();
                let finger = target.map(Target::area).unwrap_or_default();
                let slid = scene.elements.iter().find(|element| match sideways {
                    true => SLIDER.is_match(element.label()) && element.bounds.is_level_with(finger),
                    false => to.y < from.y && SWIPE_UP.is_match(element.label()),
                });
                if is_tap || scene.is_keyboard() { touch() } else { scene.touch_risk(Some(*slid?), *from) }
            }
            // A browser fetches an address while it is still being typed.
            Action::SetText { text, .. } if in_address_bar && web::is_address(text) => foreign(text),
            Action::Paste(_) if in_address_bar => Some(Risk::Web),
            Action::Key(Key::Enter) => scene.enter_risk(field.filter(|field| field.editable)),
            Action::Key(Key::Select) => scene.enter_risk(None),
            _ => None,
        }
    }
}

fn works_the_window(action: &Action) -> bool {
    match action {
        Action::Key(key) => matches!(key, Key::Enter | Key::Select | Key::Menu),
        Action::Launch { .. } | Action::OpenUrl { .. } => false,
        _ => true,
    }
}

fn forbidden() -> StepError {
    off_limits(Hidden::Denied)
}

fn off_limits(hidden: Hidden) -> StepError {
    StepError::Refused(match hidden {
        Hidden::Own => words!(
            "Tapline's own windows, settings and conversation are off limits.",
            "不能操作 Tapline 自己的窗口、设置和对话。"
        ),
        Hidden::Denied => words!("A rule under [policy] forbids this.", "[policy] 中的规则禁止了这一步。"),
        Hidden::Private => words!(
            "This app is private. Opening it or reading the screen asks the owner first.",
            "这是私密应用。打开它或读取屏幕时会先征得同意。"
        ),
    })
}
