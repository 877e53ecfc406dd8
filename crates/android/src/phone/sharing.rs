//! How a task shares the phone with its people: it waits for a call to end, gives whoever is
//! using the phone a moment to object, and leaves things as it found them.

use super::{Driver, OwnWindows};
use crate::{AndroidHost, Op, Power, facts::Facts};
use parking_lot::{Mutex, MutexGuard};
use serde_json::json;
use std::{sync::Arc, time::Duration};
use tapline_base::{Awake, Choice, Host, Lang, Notice, Words, text::cut, words};
use tapline_phone::{Action, Key, PhoneError, Visit, VisitHandle};
use tokio::{sync::watch, task::JoinSet};

const COUNTDOWN: Op = Op::new("countdown", "main");
const COUNTDOWN_TAG: &str = "countdown";
/// Someone who touched the open phone this lately is taken to be using it.
const IN_USE_FOR: Duration = Duration::from_secs(120);
/// What our own last action stirs up is no sign of a person.
const OWN_EVENTS_FOR: Duration = Duration::from_secs(3);
/// A task that follows within this time carries on the same visit.
const RESTORE_AFTER: Duration = Duration::from_millis(1500);
const LOOK_AGAIN: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub(super) struct PhoneSharing(Arc<Shared>);

struct Shared {
    driver: Arc<Driver>,
    host: Arc<AndroidHost>,
    power: Power,
    package: String,
    not_now: watch::Receiver<()>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// From the start of a visit until things are put back.
    found: Option<PriorState>,
    /// Dropping it calls the putting back off.
    restoring: Option<JoinSet<()>>,
    last_action: Option<Duration>,
}

/// How the phone was before the visit, and what the visit has done.
#[derive(Default)]
struct PriorState {
    app: Option<String>,
    dark: bool,
    playing: bool,
    left_app: bool,
    /// It did more than open things and press keys. An order to open an app is not undone.
    worked: bool,
}

impl PhoneSharing {
    pub fn new(driver: Arc<Driver>, host: Arc<AndroidHost>, power: Power, package: String) -> Self {
        let not_now = driver.bridge.ticks("not_now");
        Self(Arc::new(Shared { driver, host, power, package, not_now, state: Mutex::default() }))
    }

    pub async fn admit(&self, visit: &Visit) -> Result<VisitHandle, PhoneError> {
        let driver = &self.0.driver;
        let continued = {
            let mut state = self.state();
            state.restoring = None;
            state.found.take()
        };
        let at_first = driver.facts_if_usable().await?;
        let held = is_unavailable(&at_first, visit);
        let facts = if held { self.wait_for_call_to_end(visit).await? } else { at_first };
        let continued = continued.filter(|_| !held && facts.is_open());
        if visit.remote && facts.is_open() && continued.is_none() && (held || self.is_in_use(&facts)) {
            self.count_down(visit, &facts).await?;
        }
        if !facts.pin {
            driver.wake().await?;
        }
        let found = match continued {
            Some(found) => found,
            None => self.record_prior_state(visit, &facts).await,
        };
        self.state().found = Some(found);
        Ok(Box::new(VisitGuard { sharing: self.clone(), _lit: self.0.power.keep_screen_on() }))
    }

    /// What it stirs up is then not taken for a person.
    pub fn note_own_touch(&self) {
        self.state().last_action = Some(self.0.driver.bridge.clock().uptime());
    }

    pub fn note(&self, action: &Action) {
        self.note_own_touch();
        let mut state = self.state();
        // Someone else has begun to drive.
        if state.restoring.take().is_some() {
            state.found = None;
        }
        match (&mut state.found, action) {
            (Some(found), _) if action.opens_app() || *action == Action::Key(Key::Home) => {
                found.left_app = true
            }
            (None, _) | (_, Action::Key(_)) => {}
            (Some(found), _) => found.worked = true,
        }
    }

    async fn wait_for_call_to_end(&self, visit: &Visit) -> Result<Facts, PhoneError> {
        let driver = &self.0.driver;
        let minutes = driver.settings.borrow().wait_minutes;
        if minutes > 0 {
            (visit.tell)(&in_a_call().then(&words!(
                "I will hold this task for {minutes} min, and start as soon as the phone is free. /stop cancels it.",
                "任务会保留 {minutes} 分钟，手机一可用就开始。发送 /stop 可取消。"
            )));
        }
        let free = driver.facts.until(LOOK_AGAIN, |facts| !is_unavailable(facts, visit));
        match driver.bridge.clock().timeout(Duration::from_secs(60 * u64::from(minutes)), free).await {
            Ok(facts) => Ok(facts?),
            Err(_) => Err(PhoneError::Unreachable(in_a_call().then(&words!(
                "I waited {minutes} min and did not run the task. Send it again when the phone is free.",
                "已等待 {minutes} 分钟，任务没有执行。请在手机可用时重新发送。"
            )))),
        }
    }

    fn is_in_use(&self, facts: &Facts) -> bool {
        let since_ours = self.state().last_action.map(|at| self.0.driver.bridge.clock().since(at));
        match facts.idle_ms.map(Duration::from_millis) {
            Some(idle) => {
                facts.playing
                    || idle < IN_USE_FOR && since_ours.is_none_or(|ours| idle + OWN_EVENTS_FOR < ours)
            }
            // Without events, a lit screen is all there is to go by.
            None => since_ours.is_none_or(|ours| ours > IN_USE_FOR),
        }
    }

    async fn count_down(&self, visit: &Visit, facts: &Facts) -> Result<(), PhoneError> {
        let Shared { driver, host, not_now, .. } = &*self.0;
        let lang = Lang::of_locale(&facts.locale);
        let who = visit.who.as_deref().unwrap_or("Tapline");
        let say = |words: Words| words.get(lang).to_owned();
        let title = say(words!("{who} needs this phone", "{who} 要使用这部手机"));
        let text = cut(&visit.order, 200);
        let seconds = driver.settings.borrow().countdown_seconds;
        let mut not_now = not_now.clone();
        not_now.mark_unchanged();
        let _shown = Countdown(self);
        // Only the accessibility service can draw over other apps.
        if !facts.accessibility && seconds > 0 {
            let choices = vec![Choice::new(say(words!("Not now", "现在不行")), "/stop")];
            let tag = COUNTDOWN_TAG.into();
            let title = title.clone();
            let text = text.to_string();
            host.notify(&Notice { tag, title, text, loud: true, page: "/".into(), choices });
        }
        for left in (1..=seconds).rev() {
            driver.bridge.tell(COUNTDOWN, json!({"seconds": left, "title": title, "text": text}));
            if driver.bridge.clock().timeout(Duration::from_secs(1), not_now.changed()).await.is_ok() {
                return Err(PhoneError::Unreachable(words!(
                    "Someone is using the phone and chose “Not now”, so I did not run the task.",
                    "有人正在使用手机并选择了“现在不行”，任务没有执行。"
                )));
            }
        }
        Ok(())
    }

    /// An order given on the phone leaves its result in view, unless the answer is in our own app.
    async fn record_prior_state(&self, visit: &Visit, facts: &Facts) -> PriorState {
        let tree = self.0.driver.tree(OwnWindows::Skip).await.unwrap_or_default();
        let app = tree.foreground().map(|window| window.package.clone());
        let app = app.filter(|app| visit.remote || *app == self.0.package);
        PriorState { app, dark: !facts.screen_on, playing: facts.playing, ..PriorState::default() }
    }

    async fn restore(&self) -> Result<(), PhoneError> {
        let driver = &self.0.driver;
        driver.bridge.clock().sleep(RESTORE_AFTER).await;
        let facts = driver.facts.now().await?;
        let Some(found) = self.state().found.take() else { return Ok(()) };
        // A call or a video that the task started is what was asked for.
        if !facts.is_open() || facts.in_call || facts.playing && !found.playing {
            return Ok(());
        }
        if let Some(package) = found.app.filter(|_| found.left_app && found.worked) {
            self.note_own_touch();
            // The launcher cannot be launched, and needs no return.
            driver.act(&Action::Launch { package }).await.ok();
        }
        if found.dark { driver.act(&Action::Key(Key::Lock)).await } else { Ok(()) }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock()
    }
}

fn is_unavailable(facts: &Facts, visit: &Visit) -> bool {
    facts.in_call && visit.remote
}

pub(super) fn in_a_call() -> Words {
    words!("The phone is in a call.", "手机正在通话。")
}

/// Takes the countdown down however it ends, `/stop` included.
struct Countdown<'a>(&'a PhoneSharing);

impl Drop for Countdown<'_> {
    fn drop(&mut self) {
        let Shared { driver, host, .. } = &*self.0.0;
        driver.bridge.tell(COUNTDOWN, json!({"seconds": 0}));
        host.withdraw(COUNTDOWN_TAG);
    }
}

struct VisitGuard {
    sharing: PhoneSharing,
    _lit: Awake,
}

impl Drop for VisitGuard {
    fn drop(&mut self) {
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        let sharing = self.sharing.clone();
        let awake = self.sharing.0.power.keep_cpu_on();
        let mut restoring = JoinSet::new();
        let restore = async move {
            if let Err(error) = sharing.restore().await {
                tracing::info!(%error, "the phone was not put back as it was");
            }
            drop(awake);
        };
        restoring.spawn_on(restore, &runtime);
        self.sharing.state().restoring = Some(restoring);
    }
}
