//! The right to act, and the way of a step: resolve, judge, act, settle, record.

use crate::{
    Concern, Event, Executor, Sink, Step, StepError, StepOutput,
    admission::Admission,
    hand::Hand,
    lock::LeaseLock,
    policy::{LastApproval, Opinions, READ_NOTIFICATIONS, Trust},
    step_lock::Stepping,
    target::Target,
};
use std::{sync::Arc, time::Duration};
use tapline_base::{Clock, Image, Words};
use tapline_phone::{Ability, Action, App, Device, Key, PhoneError};
use tapline_screen::{Frame, Marks, Screen, Size, Tree};
use tokio::sync::OwnedMutexGuard;

/// A step that follows another at once may aim on the screen that the other left.
const FRESH_FOR: Duration = Duration::from_millis(100);

pub struct Lease {
    pub(crate) executor: Arc<Executor>,
    pub(crate) events: Sink,
    pub(crate) device: Option<Device>,
    pub(crate) admission: Admission,
    frame: fn(Size) -> Frame,
    pub(crate) screens: ScreenState,
    pub(crate) current: CurrentStep,
    pub(crate) opinions: Opinions,
    pub(crate) trust: Trust,
    pub(crate) limits: Vec<crate::ToolLimit>,
    pub(crate) waited: Duration,
    pub(crate) scheduling: Option<Arc<dyn crate::Scheduling>>,
    pub(crate) remembering: Option<Arc<dyn crate::Remembering>>,
    pub(crate) lock: LeaseLock,
    pub(crate) stepping: Stepping,
    pub(crate) hand: Option<Hand>,
    /// `None` while it waits for someone to unlock the phone, and if it is borrowed from a task.
    pub(crate) turn: Option<OwnedMutexGuard<()>>,
}

/// What a lease knows of the display.
#[derive(Default)]
pub(crate) struct ScreenState {
    awake: bool,
    /// With the uptime of its read.
    pub latest: Option<(Arc<Screen>, Duration)>,
    /// The screen that numbers refer to.
    pub shown: Option<Arc<Screen>>,
    pub acted_since_shown: bool,
    /// The version of the picture that went with it, for as long as the tree stays the same.
    pub picture_shown: Option<u64>,
}

/// The step that is running, or else the last one.
#[derive(Default)]
pub(crate) struct CurrentStep {
    pub step: Step,
    /// What the owner has allowed it.
    pub approved: Option<Concern>,
    /// Its approved action, which may cover a confirmation on the next screen.
    pub approved_action: Option<LastApproval>,
    /// What it said it would do.
    pub announced: Option<Words>,
    pub target: Option<Target>,
    pub has_acted: bool,
    pub has_ended: bool,
    /// It turned the screen off, and only looking must not turn it on again.
    pub turned_screen_off: bool,
}

/// What a caller is shown.
pub struct View {
    pub screen: Arc<Screen>,
    /// With numbered marks. `None` if none was wanted; `Err` says why there is none.
    pub picture: Option<Result<Image, Words>>,
}

/// All that one step does to the phone.
pub(crate) struct PlannedActions {
    pub doing: Words,
    pub target: Option<Target>,
    pub actions: Vec<Action>,
}

impl PlannedActions {
    pub fn targeted(doing: Words, target: Target, action: Action) -> Self {
        Self { doing, target: Some(target), actions: vec![action] }
    }

    pub fn untargeted(doing: Words, action: Action) -> Self {
        Self { doing, target: None, actions: vec![action] }
    }
}

impl Lease {
    pub(crate) fn new(executor: Arc<Executor>, turn: Option<OwnedMutexGuard<()>>, events: Sink) -> Self {
        Self {
            executor,
            events,
            device: None,
            admission: Admission::default(),
            frame: Frame::pixels,
            screens: ScreenState::default(),
            current: CurrentStep::default(),
            opinions: Opinions::default(),
            trust: Trust::default(),
            limits: Vec::new(),
            waited: Duration::ZERO,
            scheduling: None,
            remembering: None,
            lock: LeaseLock::default(),
            stepping: Stepping::default(),
            hand: None,
            turn,
        }
    }

    pub fn executor(&self) -> &Executor {
        &self.executor
    }

    pub fn clock(&self) -> &Clock {
        &self.executor.clock
    }

    /// Without this, the `schedule` tool refuses.
    pub fn allow_scheduling(&mut self, scheduling: Arc<dyn crate::Scheduling>) {
        self.scheduling = Some(scheduling);
    }

    pub fn allow_remembering(&mut self, remembering: Arc<dyn crate::Remembering>) {
        self.remembering = Some(remembering);
    }

    pub fn emit(&self, event: &Event) {
        (self.events)(event);
    }

    /// From now on coordinates are in this frame of each screen, not in its pixels.
    pub fn use_frame(&mut self, frame: fn(Size) -> Frame) {
        self.frame = frame;
    }

    pub fn frame(&self, screen: Size) -> Frame {
        (self.frame)(screen)
    }

    pub async fn device(&mut self) -> Result<&Device, StepError> {
        let device = match self.device.take() {
            Some(device) => device,
            None => self.executor.phone.device().await?,
        };
        Ok(self.device.insert(device))
    }

    pub async fn apps(&self) -> Result<Vec<App>, StepError> {
        Ok(self.executor.phone.apps().await?)
    }

    /// Whether the last step reached the phone, however it ended.
    pub fn last_step_acted(&self) -> bool {
        self.current.has_acted
    }

    /// Runs a step with nobody to ask. [`Lease::run_supervised`] is the way with somebody.
    pub async fn run(&mut self, step: &Step) -> Result<StepOutput, StepError> {
        self.run_with_approval(step, None).await
    }

    pub(crate) async fn run_with_approval(
        &mut self,
        step: &Step,
        approved: Option<Concern>,
    ) -> Result<StepOutput, StepError> {
        let _steps = self.lock_steps().await;
        let began = self.clock().uptime();
        self.current = CurrentStep { step: step.clone(), approved, ..CurrentStep::default() };
        let outcome = self.judge_and_run(step).await;
        self.record_outcome(&outcome, began);
        outcome
    }

    /// Tells the event stream how the current step ended. One that waits for approval has not.
    pub(crate) fn record_outcome(&mut self, outcome: &Result<StepOutput, StepError>, began: Duration) {
        self.current.has_ended = true;
        let ms = self.clock().since(began).as_millis() as u64;
        let step = self.current.step.clone();
        let end = match outcome {
            Ok(output) => {
                self.announce(&output.doing);
                let result = output.found.clone();
                Event::Done { step, ok: true, changed: output.changed, result, result_zh: String::new(), ms }
            }
            Err(StepError::NeedsApproval(_)) => return,
            Err(error) => Event::ended(step, Some(error.words()), ms),
        };
        self.emit(&end);
    }

    async fn judge_and_run(&mut self, step: &Step) -> Result<StepOutput, StepError> {
        let call = self.executor.tool(&step.tool)?.read(step)?;
        self.check_tool_limits(step).await?;
        self.judge_tool(step, call.acts())?;
        let mut output = call.execute(self).await?;
        output.found = self.executor.mask_secrets(&tapline_base::cards::mask(&output.found));
        self.note_what_was_read(step);
        Ok(output)
    }

    /// Records that the step begins. A tool that acts without `perform` calls this first.
    pub fn announce(&mut self, doing: &Words) {
        if self.current.announced.is_none() {
            self.current.announced = Some(doing.clone());
            let target = self.current.target.as_ref().map(Target::record);
            self.emit(&Event::Resolved { step: self.current.step.clone(), doing: doing.clone(), target });
        }
    }

    /// The screen as it is now, once it holds still.
    pub async fn screen(&mut self) -> Result<Arc<Screen>, StepError> {
        if self.current.turned_screen_off {
            return Ok(Arc::new(Screen::blank()));
        }
        let steps = self.lock_steps().await;
        if let Some((screen, read_at)) = &self.screens.latest
            && self.clock().since(*read_at) < FRESH_FOR
        {
            return Ok(screen.clone());
        }
        if !self.screens.awake {
            // This may take minutes, in which the owner may want to drive.
            steps.release();
            let ready = self.get_phone_ready().await;
            self.lock_steps_again(&steps).await;
            ready?;
            self.screens.awake = true;
        }
        let tree = self.executor.settled_tree().await;
        Ok(self.store_screen(tree).await?)
    }

    /// Whether a step has needed the screen, and left it on.
    pub fn has_read_screen(&self) -> bool {
        self.screens.awake
    }

    /// A person had the phone, so nothing known of it holds any more.
    pub fn forget_screen(&mut self) {
        self.screens.awake = false;
        self.screens.latest = None;
    }

    /// Shows the screen to the caller, whose numbers refer to it from now on. A picture goes
    /// along if `wants_picture` says so of that screen.
    pub async fn view(&mut self, wants_picture: impl FnOnce(&Screen) -> bool) -> Result<View, StepError> {
        let _steps = self.lock_steps().await;
        let screen = self.screen().await?;
        let _undisturbed = self.executor.undisturbed();
        let picture = if !self.current.turned_screen_off
            && wants_picture(&screen)
            && self.device().await?.can(Ability::Screenshot)
        {
            Some(self.executor.masked_screenshot(&screen, Marks::Numbers).await.map_err(Words::from))
        } else {
            None
        };
        self.screens.picture_shown = matches!(picture, Some(Ok(_))).then(|| self.executor.pixels.version());
        self.use_numbers_of(&screen);
        self.trust.exposure.note_screen(&screen);
        self.screens.latest = None;
        Ok(View { screen, picture })
    }

    pub async fn start_from_home(&mut self) -> Result<(), StepError> {
        let _steps = self.lock_steps().await;
        let before = self.screen().await?;
        let tree = self.executor.settler().go_home(before.tree()).await;
        Ok(self.store_screen(tree).await.map(drop)?)
    }

    /// The one way from a tool to the phone, and so the one gate.
    pub(crate) async fn perform(&mut self, planned: PlannedActions) -> Result<StepOutput, StepError> {
        let before = match &planned.target {
            Some(target) => target.screen.clone(),
            None => self.screen().await?,
        };
        self.current.target.clone_from(&planned.target);
        self.judge(&planned, &before).await?;
        self.act_on(planned, before).await
    }

    /// Carries out actions that have been judged, or need not be.
    pub(crate) async fn act_on(
        &mut self,
        planned: PlannedActions,
        before: Arc<Screen>,
    ) -> Result<StepOutput, StepError> {
        let _steps = self.lock_steps().await;
        self.announce(&planned.doing);
        self.screens.acted_since_shown = true;
        self.current.has_acted = true;
        let mut after = before.clone();
        for action in &planned.actions {
            let target = planned.target.as_ref();
            after = match self.act(&retargeted(action, target, &after), &after).await {
                // Someone who only looked, such as the console, has made the handles old.
                Err(PhoneError::Stale) => {
                    let _undisturbed = self.executor.undisturbed();
                    let now = self.screen().await?;
                    self.judge_again(&planned, &now).await?;
                    self.act(&retargeted(action, target, &now), &now).await?
                }
                acted => acted?,
            };
            // Before any Enter, which would send what the field holds.
            if let Action::SetText { text, .. } = action {
                after = self.confirm_typed(text, target, after).await?;
            }
        }
        self.trust.last_approval = self.current.approved_action.take();
        let changed = self.has_changed(&before, &after).await;
        Ok(StepOutput { doing: planned.doing, changed: Some(changed), ..StepOutput::default() })
    }

    /// The target is the same element, but what is around it may no longer be.
    async fn judge_again(&mut self, planned: &PlannedActions, now: &Arc<Screen>) -> Result<(), StepError> {
        let target = match &planned.target {
            Some(target) => Some(target.found_on(now).ok_or(PhoneError::Stale)?),
            None => None,
        };
        let anew = PlannedActions { doing: planned.doing.clone(), target, actions: planned.actions.clone() };
        self.judge(&anew, now).await
    }

    /// For the tools whose findings reach the model apart from a view.
    fn note_what_was_read(&mut self, step: &Step) {
        match (&*step.tool, &self.screens.latest) {
            ("get_screen_info" | "find_node_info", Some((screen, _))) => {
                self.trust.exposure.note_screen(screen)
            }
            (READ_NOTIFICATIONS | "list_files", _) => self.trust.exposure.note_other_source(),
            _ => {}
        }
    }

    pub(crate) async fn act(&mut self, action: &Action, before: &Screen) -> Result<Arc<Screen>, PhoneError> {
        if let Action::SetText { text, .. } = action {
            self.executor.note_typed(text);
        }
        self.executor.note_draft(action, before);
        let tree = match action {
            Action::Key(Key::Lock | Key::Power) => {
                self.executor.phone.act(action).await?;
                self.forget_screen();
                self.current.turned_screen_off = true;
                return Ok(Arc::new(Screen::blank()));
            }
            _ => {
                self.executor.settler().act_holding(action, before.tree(), self.executor.undisturbed()).await
            }
        };
        let after = self.store_screen(tree).await.inspect_err(|_| self.executor.forget_unseen_draft())?;
        // Pasting and tapping a keyboard's keys are typing too.
        if let Some(value) = after.focused_field().and_then(|field| field.value.as_ref())
            && before.focused_field().and_then(|field| field.value.as_ref()) != Some(value)
            && !matches!(action, Action::SetText { text, .. } if text == value)
        {
            self.executor.note_typed(value);
        }
        Ok(after)
    }

    async fn store_screen(&mut self, read: Result<Tree, PhoneError>) -> Result<Arc<Screen>, PhoneError> {
        let tree = read.inspect_err(|_| self.forget_screen())?;
        let screen = self.executor.filter_settled_tree(tree).await?;
        self.stepping.needs_pixels = screen.tree().pixels.is_some();
        self.screens.latest = Some((screen.clone(), self.clock().uptime()));
        Ok(screen)
    }
}

/// `action` with its node as `screen` knows it. If the target is not there the old handle stays,
/// and the phone refuses it.
fn retargeted(action: &Action, target: Option<&Target>, screen: &Arc<Screen>) -> Action {
    let mut action = action.clone();
    if let Action::Click(node)
    | Action::Scroll { node, .. }
    | Action::SetText { field: Some(node), .. }
    | Action::Select { field: node, .. }
    | Action::Copy(node)
    | Action::Paste(node) = &mut action
        && let Some(now) = target.and_then(|target| target.found_on(screen)?.node())
    {
        *node = now;
    }
    action
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.record_interrupted_step();
        if self.turn.is_some() {
            self.executor.policy.lock().allowed_private_apps.clear();
            *self.executor.holder.lock() = None;
        }
        if self.turn.is_some() || self.hand.is_some() {
            self.lock_at_end();
        }
        self.end_hand();
    }
}
