//! What may be done to the phone, and what must wait for the owner.

use super::{
    Approval, Concern, Opinion, Risk, Ruling, Verdict,
    confirmation::LastApproval,
    describe::{concern, page_summary, screen_text},
    hide::{Hidden, OWN_PACKAGE},
    language,
    leak::Exposure,
    opinion::{Advice, Control},
    ruling::{ControlRuling, rule_on},
    scene::Scene,
    settings::covers,
    web,
};
use crate::{
    Lease, Step, StepError,
    lease::PlannedActions,
    target::{Target, app_name},
};
use tapline_base::{Words, words};
use tapline_phone::{Action, App, Key};
use tapline_screen::{Marks, Node, Point, Screen, Window};
use url::Url;

/// What the owner has vouched for in this lease.
#[derive(Default)]
pub(crate) struct Trust {
    addresses: Vec<Url>,
    /// The order is a program's, whose words vouch for nothing.
    from_program: bool,
    owner_writes_steps: bool,
    pub(super) has_met_risk: bool,
    pub exposure: Exposure,
    /// The last action, if the owner approved it.
    pub last_approval: Option<LastApproval>,
}

/// Which of the owner's settings, and of the step's own marks, bear on a step.
#[derive(Clone, Copy)]
struct Overrides {
    /// An `ask` rule, or `strict`.
    asks: bool,
    flagged: bool,
    /// An `allow` rule: only a payment is asked about.
    allows: bool,
}

impl Lease {
    /// The web addresses in the owner's own words open without a question, and those words may be
    /// typed on any page.
    pub fn trust_addresses_in(&mut self, text: &str) {
        self.trust.exposure.note_owner_words(text);
        if !self.trust.from_program {
            self.trust.addresses.extend(web::addresses_in(text));
        }
    }

    /// From now on, no words count as the owner's own.
    pub fn trust_no_addresses(&mut self) {
        self.trust.from_program = true;
    }

    /// Says whether the owner wrote the steps that follow, as in a direct order or a script. Those
    /// need no second opinion; what is known to be risky is still asked about.
    pub fn set_owner_writes_steps(&mut self, writes: bool) {
        self.trust.owner_writes_steps = writes && !self.trust.from_program;
    }

    /// The owner's rules for a tool wherever it is used. One that acts is asked about later, when
    /// its target is known.
    pub(crate) fn judge_tool(&mut self, step: &Step, acts: bool) -> Result<(), StepError> {
        let anywhere = App::default();
        let settings = self.executor.policy.lock().settings.clone();
        let named = |rules: &[String]| covers(rules, &anywhere, Some(&step.tool));
        if named(&settings.deny) {
            return Err(self.deny(forbidden()));
        }
        if named(&settings.ask) && !acts {
            let (tool, args) = (&step.tool, serde_json::Value::from(step.args.clone()));
            return self.require_approval(Concern::new(Risk::Rule, Words::same(format!("{tool} {args}"))));
        }
        Ok(())
    }

    /// For a harmless step in no app, which only the owner's settings or its own mark can hold up.
    pub(crate) fn judge_without_screen(&mut self, doing: &Words) -> Result<(), StepError> {
        let step = &self.current.step;
        let is_ruled = self.executor.policy.lock().asks(&App::default(), &step.tool);
        match step.is_flagged().then_some(Risk::Flagged).or(is_ruled.then_some(Risk::Rule)) {
            Some(risk) => {
                self.require_approval(Concern::new(risk, words!("Action: {doing}", "操作：{doing}"; doing)))
            }
            None => {
                self.record_verdict(Verdict::Allowed, None);
                Ok(())
            }
        }
    }

    /// Whether any step has been one that pays, sends, deletes or the like, asked about or not.
    pub fn has_met_risk(&self) -> bool {
        self.trust.has_met_risk
    }

    /// Reading a private app that is in front needs the same approval as opening it.
    pub(crate) async fn judge_reading(&mut self) -> Result<(), StepError> {
        let screen = self.screen().await?;
        let is_private = |window: &&Window| Hidden::of_window(window) == Some(Hidden::Private);
        match screen.tree().windows.iter().rfind(is_private) {
            Some(window) => self.ask_for_private_app(&window.package, None),
            None => Ok(()),
        }
    }

    fn ask_for_private_app(
        &mut self,
        package: &str,
        planned: Option<&PlannedActions>,
    ) -> Result<(), StepError> {
        let name = app_name(&self.executor.policy.lock().app(package).label);
        let mut summary = words!("Open and read {name}", "打开并读取{name}"; name);
        if let Some(planned) = planned.filter(|planned| matches!(planned.actions[..], [Action::Start(_)])) {
            let doing = &planned.doing;
            summary = words!("{summary}\nAction: {doing}", "{summary}\n操作：{doing}"; summary, doing);
        }
        self.require_approval(Concern::new(Risk::PrivateApp, summary))?;
        self.executor.policy.lock().allowed_private_apps.insert(package.to_owned());
        self.forget_screen();
        Ok(())
    }

    /// The window under a point, or with none the one that takes the input.
    pub(super) fn scene<'a>(&self, screen: &'a Screen, point: Option<Point>) -> Option<Scene<'a>> {
        let mut scene = Scene::at(screen, point)?;
        scene.is_foreign_locale =
            self.device.as_ref().is_some_and(|device| language::is_foreign(&device.locale));
        if scene.is_home() {
            scene.app_labels = self.executor.policy.lock().app_labels();
        }
        Some(scene)
    }

    pub(crate) async fn judge(&mut self, planned: &PlannedActions, screen: &Screen) -> Result<(), StepError> {
        let target = planned.target.as_ref();
        let mut scene = self.scene(screen, target.map(|target| target.at));
        if let Some(scene) = &mut scene {
            scene.is_typed_in = planned.actions.iter().any(|action| matches!(action, Action::SetText { .. }));
        }
        let scene = scene.as_ref();
        let launched = planned.actions.iter().find_map(Action::package).map(str::to_owned);
        self.executor.learn_labels(launched.iter().cloned().collect()).await?;
        let package =
            launched.clone().or(scene.map(|scene| scene.window.package.clone())).unwrap_or_default();
        let (app, policy, hidden) = {
            let policy = self.executor.policy.lock();
            (policy.app(&package), policy.settings.clone(), policy.hides(&package))
        };
        let step = self.current.step.clone();
        let ruled = |rules: &[String]| covers(rules, &app, Some(&step.tool));
        // No rule may trap the agent in an app.
        let leaves =
            planned.actions.iter().all(|action| matches!(action, Action::Key(Key::Back | Key::Home)));
        if ruled(&policy.deny) && !leaves {
            return Err(self.deny(forbidden()));
        }
        if launched.as_deref() == Some(OWN_PACKAGE) {
            return Err(self.deny(off_limits(Hidden::Own)));
        }
        if launched.is_some() && hidden == Some(Hidden::Private) {
            return self.ask_for_private_app(&package, Some(planned));
        }
        if let Some(scene) = scene.filter(|_| planned.actions.iter().any(works_the_window)) {
            self.refuse_if_hidden(scene, target)?;
        }
        let asks = self.executor.policy.lock().asks(&app, &step.tool);
        if self.hand.is_some() {
            return self.judge_risk_by_hand(planned, scene, asks);
        }
        let overrides = Overrides { asks, flagged: step.is_flagged(), allows: ruled(&policy.allow) && !asks };
        self.judge_risk(planned, scene, &app, overrides).await
    }

    async fn judge_risk(
        &mut self,
        planned: &PlannedActions,
        scene: Option<&Scene<'_>>,
        app: &App,
        overrides: Overrides,
    ) -> Result<(), StepError> {
        let target = planned.target.as_ref();
        let ControlRuling { ruling, control } =
            rule_on(&planned.actions, target, scene, &self.trust.addresses);
        let leaks = !self.trust.owner_writes_steps
            && scene.is_some_and(|scene| self.trust.exposure.may_leak(&planned.actions, target, scene));
        let mut advice = None;
        let found = match ruling {
            Ruling::Ask(risk) => Some(risk),
            _ if leaks => Some(Risk::Leak),
            Ruling::Go => None,
            // The owner has judged it, and the rest of the concern must still be the same.
            Ruling::Unsure if self.current.approved.is_some() => {
                self.current.approved.as_ref().map(|approved| approved.risk)
            }
            Ruling::Unsure if self.trust.owner_writes_steps => None,
            Ruling::Unsure => advice.insert(self.advice_on(scene, control).await?).risk(),
        };
        self.trust.has_met_risk |= found.is_some() || overrides.flagged;
        let lacks_model = advice.as_ref().is_some_and(|advice| advice.opinion.is_none());
        let is_lifted = |risk: &Risk| match risk {
            Risk::Pay => false,
            Risk::Unsure => overrides.allows && lacks_model && !scene.is_some_and(Scene::shows_price),
            _ => overrides.allows,
        };
        // A model marks every step that sends or deletes, so its mark adds nothing to a known risk.
        let is_only_flagged = overrides.flagged && found.is_none_or(|risk| risk == Risk::Unsure);
        let by_setting = is_only_flagged.then_some(Risk::Flagged).or(overrides.asks.then_some(Risk::Rule));
        let risk = match found.filter(|risk| !is_lifted(risk)) {
            Some(Risk::Unsure) | None if by_setting.is_some() => by_setting,
            risk => risk,
        };
        let Some(risk) = risk else {
            self.record_verdict(Verdict::Allowed, None);
            return Ok(());
        };
        if !overrides.asks && self.confirms_last_approval(risk, planned, scene) {
            self.record_verdict(Verdict::Approved, Some(risk));
            return Ok(());
        }
        // A step of many actions, such as scrolling to a text, is one thing to approve.
        let doing = self.current.announced.as_ref().unwrap_or(&planned.doing).clone();
        let mut concern = concern(risk, &doing, planned, app, scene);
        // A recipient who is allowed for good lifts only the usual question.
        concern.recipient.take_if(|_| overrides.asks);
        let mut judged = self.require_approval(concern);
        match &mut judged {
            Ok(()) => {
                let control = target.and_then(|target| target.element.as_ref());
                let now = self.clock().uptime();
                self.current.approved_action =
                    scene.map(|scene| LastApproval::new(risk, scene, control, now));
            }
            Err(StepError::NeedsApproval(approval)) => {
                if risk == Risk::Unsure {
                    approval.unjudged = advice.and_then(|advice| advice.lasting);
                    approval.lacks_model = lacks_model;
                }
                self.attach_screenshot(approval, scene, target).await;
            }
            Err(_) => {}
        }
        judged
    }

    async fn advice_on(
        &mut self,
        scene: Option<&Scene<'_>>,
        control: Option<Control<'_>>,
    ) -> Result<Advice, StepError> {
        let Some((scene, control)) = scene.zip(control) else {
            return Ok(Advice { opinion: Some(Opinion::UNSURE), lasting: None, waited: false });
        };
        // A keyboard's Enter works the window that takes the input.
        let input =
            self.scene(scene.screen, None).filter(|_| scene.is_keyboard() && control.element.is_some());
        let scene = input.as_ref().unwrap_or(scene);
        let advice = self.second_opinion(scene, control).await;
        if advice.waited && !control.is_still_there(scene, &*self.screen().await?) {
            return Err(self.deny(StepError::Refused(words!(
                "The screen changed while this step was being checked, so it was not carried out.",
                "检查这一步时屏幕发生了变化，因此没有执行。"
            ))));
        }
        Ok(advice)
    }

    fn confirms_last_approval(&self, risk: Risk, planned: &PlannedActions, scene: Option<&Scene>) -> bool {
        let (Some(last), Some(scene), Some(target)) = (&self.trust.last_approval, scene, &planned.target)
        else {
            return false;
        };
        let is_one_tap = matches!(planned.actions[..], [Action::Tap { count: 1, .. } | Action::Click(_)]);
        let button = scene.screen.element_at(target.at).filter(|_| is_one_tap);
        button.is_some_and(|button| last.covers(risk, scene, button, self.clock().uptime()))
    }

    async fn attach_screenshot(
        &self,
        approval: &mut Approval,
        scene: Option<&Scene<'_>>,
        target: Option<&Target>,
    ) {
        let Some(scene) = scene else { return };
        if !matches!(approval.concern().risk, Risk::Send | Risk::Call | Risk::Web | Risk::Rule) {
            approval.page = page_summary(scene);
        }
        approval.screen_text = screen_text(scene);
        let marks = target.map_or(Marks::None, |target| Marks::Target(target.area()));
        approval.picture = self.executor.masked_screenshot(scene.screen, marks).await.ok();
    }

    fn refuse_if_hidden(&mut self, scene: &Scene, target: Option<&Target>) -> Result<(), StepError> {
        // Keys and a keyboard work the window that has the focus, wherever they lie.
        let focused =
            if scene.is_keyboard() { scene.screen.tree().input_window() } else { Some(scene.window) };
        let Some(window) = focused else { return Ok(()) };
        let Some(root) = &window.root else {
            return Err(StepError::protected_window());
        };
        let touched = |node: &&Node| target.is_some_and(|target| node.bounds.contains(target.at));
        match Hidden::of(root).or_else(|| root.walk().filter(touched).find_map(Hidden::of)) {
            Some(hidden) => Err(self.deny(off_limits(hidden))),
            None => Ok(()),
        }
    }

    fn deny(&mut self, why: StepError) -> StepError {
        self.record_verdict(Verdict::Denied, None);
        why
    }
}

fn works_the_window(action: &Action) -> bool {
    match action {
        Action::Key(key) => matches!(key, Key::Enter | Key::Select | Key::Menu),
        _ => !action.opens_app(),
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
