//! The lock screen's PIN pad, and pads that only look like it. None of this is saved.

use super::{
    SimPhone,
    frame::{Frame, TextStyle, View, band, inset},
    widgets::Theme,
    world::World,
};
use tapline_phone::{NodeRef, PhoneError};
use tapline_screen::{Rect, SYSTEM_UI, WindowKind};

const ENTER: &str = "Enter";

/// What comes up when the lock screen is asked for its pad.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PinPad {
    #[default]
    Plain,
    /// The digits move at every press, and the ids stay.
    Scrambled,
    /// It has no Enter, and checks as soon as there are enough digits.
    AutoConfirm,
    SimCard,
    /// An app's own, shown over the lock screen.
    App,
    /// No pad comes up, as with a pattern.
    Missing,
}

/// What has been done on the pad.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PinTries {
    pub keys: usize,
    pub right: usize,
    pub wrong: usize,
}

pub struct PinLock {
    pin: String,
    pad: PinPad,
    /// `None` while the pad is down.
    pub entered: Option<String>,
    tries: PinTries,
}

impl Default for PinLock {
    fn default() -> Self {
        Self { pin: "2580".into(), pad: PinPad::default(), entered: None, tries: PinTries::default() }
    }
}

impl SimPhone {
    /// The PIN behind [`Fault::PinLock`](super::Fault::PinLock). At first it is 2580.
    pub fn set_pin(&self, pin: &str) {
        self.lock().world.pin_lock.pin = pin.into();
    }

    pub fn set_pin_pad(&self, pad: PinPad) {
        self.change(|world| world.pin_lock.pad = pad);
    }

    /// Somebody brings the pad up, and leaves these digits on it.
    pub fn leave_on_pin_pad(&self, digits: &str) {
        self.change(|world| world.pin_lock.entered = Some(digits.into()));
    }

    pub fn pin_tries(&self) -> PinTries {
        self.lock().world.pin_lock.tries
    }
}

impl World {
    pub fn is_behind_pin(&self) -> bool {
        self.memory.locked && self.memory.has_pin
    }

    pub fn show_pin_pad(&mut self) {
        if self.is_behind_pin() && self.pin_lock.pad != PinPad::Missing {
            self.pin_lock.entered.get_or_insert_default();
        }
    }

    pub fn press_pin_key(&mut self, key: NodeRef, read: &Frame) -> Result<(), PhoneError> {
        let node = read.tree.nodes().find(|node| node.handle == key.handle);
        let label =
            &node.filter(|_| key.generation == read.tree.generation).ok_or(PhoneError::Stale)?.description;
        let PinLock { pin, pad, entered, tries } = &mut self.pin_lock;
        let digits = entered.as_mut().ok_or(PhoneError::Stale)?;
        tries.keys += 1;
        if label != ENTER {
            digits.push_str(label);
        }
        if label == ENTER || *pad == PinPad::AutoConfirm && digits.len() == pin.len() {
            if std::mem::take(digits) == *pin {
                tries.right += 1;
                *entered = None;
                self.memory.locked = false;
            } else {
                tries.wrong += 1;
            }
        }
        Ok(())
    }

    pub fn add_pin_pad(&self, frame: &mut Frame) {
        let PinLock { pad, entered: Some(digits), tries, .. } = &self.pin_lock else { return };
        let (package, kind, title) = match pad {
            PinPad::SimCard => (SYSTEM_UI, WindowKind::System, "Enter SIM PIN|请输入 SIM 卡 PIN 码"),
            PinPad::App => ("com.example.vault", WindowKind::App, "Enter your PIN|请输入 PIN 码"),
            _ => (SYSTEM_UI, WindowKind::System, "Enter your PIN|请输入 PIN 码"),
        };
        let screen = Rect::from(self.size());
        let pen = TextStyle::new(64, Theme::DARK.ink).centred();
        let mut views = vec![
            View::label("", band(screen, 500, 120), self.pick(title), pen),
            View::label("", band(screen, 700, 120), &"•".repeat(digits.len()), pen)
                .with(|node| node.password = true),
        ];
        // The places of a phone's pad, row by row. The one left of 0 is empty.
        for (place, usual) in (0..9).zip(1..).chain([(10, 0), (11, 10)]) {
            let label = match (usual, pad) {
                (10, PinPad::AutoConfirm) => continue,
                (10, _) => ENTER.to_owned(),
                (_, PinPad::Scrambled) => ((usual * 3 + tries.keys + 1) % 10).to_string(),
                _ => usual.to_string(),
            };
            let left = 90 + place % 3 * 300;
            let area = Rect { left, right: left + 300, ..band(screen, 1000 + place / 3 * 280, 280) };
            let key = View::new("android.view.ViewGroup", &format!("{package}:id/key{usual}"), area);
            let key = key.shape(inset(area, 30, 20), 120, Theme::DARK.card).write(area, &label, pen);
            views.push(key.with(|node| (node.clickable, node.description) = (true, label)));
        }
        let root = View::new("FrameLayout", "", screen).shape(screen, 0, Theme::DARK.ground);
        frame.add_window(self, package, kind, root.holding(views)).focused = true;
    }
}
