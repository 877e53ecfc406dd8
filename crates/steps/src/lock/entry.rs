//! Presses a PIN's keys, and locks the phone. Nothing here reaches an event, a log or a routine.

use super::pad::{NoPad, PinPad};
use std::{ops::RangeInclusive, time::Duration};
use tapline_base::{Clock, Secret, Words, text::fold, words};
use tapline_phone::{Action, Key, NodeRef, Phone, PhoneError};

/// What Android allows.
const PIN_DIGITS: RangeInclusive<usize> = 4..=16;
const LOOK_AGAIN: Duration = Duration::from_millis(150);
/// A pad slides in and out.
const PAD_MOVES_FOR: Duration = Duration::from_millis(400);
const BETWEEN_KEYS: Duration = Duration::from_millis(80);
/// For the pad to come up, for a PIN to be checked, and for the phone to lock.
const PATIENCE: Duration = Duration::from_secs(6);
/// Someone who only looks at the screen makes a key's handle old. Such a press does nothing.
const STALE_PRESSES: usize = 10;

/// Digits only. It cannot be printed.
#[derive(Clone)]
pub(super) struct Pin(Secret);

impl Pin {
    pub fn new(typed: &Secret) -> Result<Self, Words> {
        let digits = fold(typed.expose()).replace(' ', "");
        if PIN_DIGITS.contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Ok(Self(digits.into()));
        }
        let (fewest, most) = PIN_DIGITS.into_inner();
        Err(words!(
            "A PIN has {fewest} to {most} digits, so I did not try that. I cannot enter a pattern or a password.",
            "锁屏密码应为 {fewest} 到 {most} 位数字，因此我没有尝试。我无法输入图案或混合密码。"
        ))
    }

    pub fn secret(&self) -> &Secret {
        &self.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Opened {
    ByPin,
    /// By a face or a finger, before the PIN was complete.
    Otherwise,
}

pub(super) struct LockScreen<'a> {
    pub phone: &'a dyn Phone,
    pub clock: &'a Clock,
}

impl LockScreen<'_> {
    /// Brings up an empty pad. `Ok` also if the phone has opened meanwhile.
    pub async fn raise_pad(&self) -> Result<(), Words> {
        // A pad that is up may hold somebody's digits. Turning the screen off empties it.
        if self.pad().await.is_ok() {
            self.turn_off().await?;
            self.clock.sleep(PAD_MOVES_FOR).await;
        }
        self.phone.show_pin_pad().await?;
        self.wait_for_pad().await.map_err(NoPad::words)?;
        self.clock.sleep(PAD_MOVES_FOR).await;
        Ok(())
    }

    /// `None` if the phone stays locked, for whatever reason: Android may have counted it.
    pub async fn enter(&self, pin: &Pin) -> Option<Opened> {
        for digit in pin.0.expose().bytes().map(|byte| byte - b'0') {
            if !self.press(|pad| Some(pad.key(digit))).await {
                return self.is_open().await.then_some(Opened::Otherwise);
            }
            self.clock.sleep(BETWEEN_KEYS).await;
        }
        self.press(|pad| pad.enter).await;
        self.becomes_locked(false).await.then_some(Opened::ByPin)
    }

    /// False if the screen went off, but no PIN is asked for.
    pub async fn lock(&self) -> Result<bool, Words> {
        self.turn_off().await?;
        Ok(self.becomes_locked(true).await)
    }

    pub async fn turn_off(&self) -> Result<(), Words> {
        Ok(self.phone.act(&Action::Key(Key::Lock)).await?)
    }

    pub async fn is_open(&self) -> bool {
        self.phone.is_locked().await == Ok(false)
    }

    /// The pad is found anew for each key, so a digit never goes to whatever has taken its place.
    async fn press(&self, key_of: impl Fn(&PinPad) -> Option<NodeRef>) -> bool {
        for _ in 0..STALE_PRESSES {
            let Ok(Some(pad)) = self.wait_for_pad().await else { return false };
            let Some(key) = key_of(&pad) else { return false };
            if self.phone.is_locked().await != Ok(true) {
                return false;
            }
            match self.phone.press_pin_key(key).await {
                Err(PhoneError::Stale) => {}
                pressed => return pressed.is_ok(),
            }
        }
        false
    }

    /// `None` if the phone has opened. A read that fails once must not cost a right PIN its try.
    async fn wait_for_pad(&self) -> Result<Option<PinPad>, NoPad> {
        let began = self.clock.uptime();
        loop {
            match self.pad().await {
                Ok(pad) => return Ok(Some(pad)),
                Err(_) if self.is_open().await => return Ok(None),
                Err(why) if self.clock.since(began) >= PATIENCE => return Err(why),
                Err(_) => self.clock.sleep(LOOK_AGAIN).await,
            }
        }
    }

    async fn pad(&self) -> Result<PinPad, NoPad> {
        PinPad::find(&self.phone.tree().await.map_err(|_| NoPad::NotFound)?)
    }

    async fn becomes_locked(&self, wanted: bool) -> bool {
        let began = self.clock.uptime();
        while self.phone.is_locked().await != Ok(wanted) {
            if self.clock.since(began) >= PATIENCE {
                return false;
            }
            self.clock.sleep(LOOK_AGAIN).await;
        }
        true
    }
}
