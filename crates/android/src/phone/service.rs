//! Reading and acting through the accessibility service.

use super::{
    gestures,
    tree::{MAX_DEPTH, PackedTree},
    typing::InputFocus,
};
use crate::{Bridge, HostError, Op};
use serde::Deserialize;
use serde_json::{Value, json};
use std::{
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};
use tapline_base::words;
use tapline_phone::{Action, AndroidSettings, Key, NodeRef, PhoneError};
use tapline_screen::{Picture, Size, Tree};
use tokio::sync::{Mutex, watch};

const TREE: Op = Op::new("tree", "read");
const SCREENSHOT: Op = Op::new("screenshot", "picture");
const GESTURE: Op = Op::new("gesture", "act");
const NODE: Op = Op::new("node", "act");
const GLOBAL: Op = Op::new("global", "act");
const VOLUME: Op = Op::new("volume", "act");
const LAUNCH: Op = Op::new("launch", "act");
const OPEN_URL: Op = Op::new("open_url", "act");
const START: Op = Op::new("start", "act");
pub(super) const CLIPBOARD: Op = Op::new("clipboard", "act");

/// A walk that reaches one of these is reported as truncated.
const MAX_NODES: u32 = 5000;
const MAX_BYTES: u32 = 4 << 20;
const MAX_WALK_MS: u32 = 4000;
/// Of one text. A longer one ends in `…`.
const MAX_CHARS: u32 = 20_000;
/// Most phones' screenshots stay unscaled, so that text read from one is found again after a scroll.
const LONGEST_SIDE: u32 = 2800;

pub(super) struct Service {
    pub bridge: Bridge,
    pub sdk: u32,
    settings: watch::Receiver<AndroidSettings>,
    generation: AtomicU64,
    bars: watch::Sender<Vec<i32>>,
    input_focus: watch::Sender<InputFocus>,
    pub changes: watch::Receiver<()>,
    /// When Android will allow the next screenshot.
    next_screenshot: Mutex<Duration>,
}

/// Tapline's own windows hold keys and approvals. Only the self-test reads them, for its test screen.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OwnWindows {
    Skip,
    Read,
}

/// How a node stands after an action.
#[derive(Deserialize)]
pub(super) struct NodeState {
    pub done: bool,
    pub text: String,
    pub password: bool,
    pub focused: bool,
}

impl Service {
    pub fn new(bridge: &Bridge, sdk: u32, settings: watch::Receiver<AndroidSettings>) -> Self {
        #[derive(Deserialize)]
        struct Change {
            window: i32,
            content_only: bool,
        }
        let (changed, changes) = watch::channel(());
        let (bars, latest_bars) = watch::channel(Vec::new());
        bridge.on("screen_changed", move |change: Change| {
            if !(change.content_only && latest_bars.borrow().contains(&change.window)) {
                changed.send_replace(());
            }
        });
        Self {
            bridge: bridge.clone(),
            sdk,
            settings,
            generation: AtomicU64::default(),
            bars,
            input_focus: watch::Sender::default(),
            changes,
            next_screenshot: Mutex::default(),
        }
    }

    pub async fn tree(&self, own_windows: OwnWindows) -> Result<Tree, HostError> {
        let generation = self.generation.fetch_add(1, Ordering::Relaxed) + 1;
        let display = self.display();
        let args = json!({
            "generation": generation, "display": display, "read_own": own_windows == OwnWindows::Read,
            "max_nodes": MAX_NODES, "max_depth": MAX_DEPTH,
            "max_bytes": MAX_BYTES, "max_chars": MAX_CHARS, "max_ms": MAX_WALK_MS,
        });
        let (packed, bytes) = self.bridge.ask_for_bytes::<PackedTree>(TREE, args).await?;
        self.bars.send_replace(packed.bars());
        let tree = packed.unpack(&bytes, generation, display);
        let tree = tree.ok_or_else(|| HostError::Threw("a broken tree".into()))?;
        self.input_focus.send_replace(InputFocus::of(&tree));
        Ok(tree)
    }

    pub fn input_focus(&self) -> InputFocus {
        self.input_focus.borrow().clone()
    }

    pub async fn screenshot(&self) -> Result<Picture, HostError> {
        let mut allowed = self.next_screenshot.lock().await;
        match self.screenshot_when(&mut allowed).await {
            Err(HostError::TooSoon) => self.screenshot_when(&mut allowed).await,
            outcome => outcome,
        }
    }

    /// Android refuses one within 1000 ms of the last on version 11, and 333 ms on later ones.
    async fn screenshot_when(&self, allowed: &mut Duration) -> Result<Picture, HostError> {
        let clock = self.bridge.clock();
        clock.sleep_until(*allowed).await;
        let args = json!({"display": self.display(), "longest": LONGEST_SIDE});
        let taken = self.bridge.ask_for_bytes::<Size>(SCREENSHOT, args).await;
        *allowed = clock.uptime() + Duration::from_millis(if self.sdk == 30 { 1010 } else { 340 });
        taken.map(|(size, rgba)| Picture { size, rgba })
    }

    /// False if Android or the app turned the action down; [`refused`] has the words for that.
    pub async fn act(&self, action: &Action) -> Result<bool, HostError> {
        let display = self.display();
        let done = |()| true;
        let on = |node, action| self.node(Some(node), json!({"action": action}));
        match action {
            Action::Tap { .. } | Action::LongPress { .. } | Action::Swipe { .. } => {
                let strokes = gestures::strokes(action);
                let op = GESTURE.longer_by(gestures::longest_time(&strokes));
                self.bridge.ask(op, json!({"display": display, "strokes": strokes})).await.map(done)
            }
            Action::Click(node) => Ok(on(node, "click").await?.done),
            // At the end of a list there is nothing to scroll, which the next screen shows.
            Action::Scroll { node, forward: true } => on(node, "scroll_forward").await.map(|_| true),
            Action::Scroll { node, forward: false } => on(node, "scroll_backward").await.map(|_| true),
            Action::Copy(node) => Ok(on(node, "copy").await?.done),
            Action::Paste(node) => Ok(!on(node, "focus").await?.password && on(node, "paste").await?.done),
            Action::Select { field, start, end } => {
                let text = on(field, "focus").await?.text;
                self.select(Some(field), &text, *start..*end).await.map(|()| true)
            }
            Action::SetText { field, text } => self.set_text(field.as_ref(), text).await,
            Action::Key(key) => self.press(*key).await,
            Action::Launch { package } => {
                self.bridge.ask(LAUNCH, json!({"package": package, "display": display})).await.map(done)
            }
            Action::OpenUrl { url } => {
                self.bridge.ask(OPEN_URL, json!({"url": url, "display": display})).await.map(done)
            }
            Action::Start(intent) => {
                self.bridge.ask(START, json!({"intent": intent, "display": display})).await.map(done)
            }
        }
    }

    async fn press(&self, key: Key) -> Result<bool, HostError> {
        let volume = |direction| self.bridge.ask(VOLUME, json!({"direction": direction}));
        // `AccessibilityService.GLOBAL_ACTION_*`, and the API level that has it.
        let (action, since) = match key {
            Key::VolumeUp => return volume(1).await.map(|()| true),
            Key::VolumeDown => return volume(-1).await.map(|()| true),
            Key::Enter => return self.press_enter().await,
            Key::CloseNotifications if self.sdk >= 31 => (15, 31),
            Key::Back | Key::CloseNotifications => (1, 16),
            Key::Home => (2, 16),
            Key::Recents => (3, 16),
            Key::Notifications => (4, 16),
            Key::Lock | Key::Power => (8, 28),
            Key::Up => (16, 33),
            Key::Down => (17, 33),
            Key::Left => (18, 33),
            Key::Right => (19, 33),
            Key::Select => (20, 33),
            Key::Menu => (21, 36),
        };
        if self.sdk < since {
            return Err(HostError::Unsupported);
        }
        self.bridge.ask(GLOBAL, json!({"action": action})).await
    }

    /// With no node it acts at the input focus, unless that has moved to another app since the last read.
    pub async fn node(&self, node: Option<&NodeRef>, mut args: Value) -> Result<NodeState, HostError> {
        args["node"] = json!(node);
        args["focused_package"] = json!(self.input_focus.borrow().package);
        self.bridge.ask(NODE, args).await
    }

    fn display(&self) -> u32 {
        self.settings.borrow().display
    }
}

/// What to say when Android or the app turned an action down.
pub(super) fn refused(action: &Action) -> PhoneError {
    PhoneError::Failed(match action {
        Action::SetText { field: None, .. } => words!(
            "No field that Tapline may type into has the focus. Tap one first. A password needs your own hand.",
            "当前没有可供 Tapline 输入的输入框，请先点击一个。密码需要你亲自输入。"
        ),
        Action::SetText { .. } | Action::Paste(_) => words!(
            "This field takes no text from Tapline, so typing here needs a hand.",
            "此输入框不接受 Tapline 的输入，需要你亲自填写。"
        ),
        Action::Key(Key::Enter) => words!(
            "Enter cannot be pressed here. Tap the app's own button.",
            "这里无法按回车，请点击应用自己的按钮。"
        ),
        _ => words!(
            "Android or the app refused this step, so it needs a hand.",
            "Android 或该应用拒绝了这一步，需要你亲自操作。"
        ),
    })
}
