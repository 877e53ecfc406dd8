//! Takes each new picture of the screen, and sends it to the chat that drives.

use crate::{hands::panel::Panel, outbox::PanelMark, state::Shared};
use std::sync::Arc;
use tapline_base::Words;
use tapline_phone::PhoneError;
use tapline_steps::{Lease, Sight};

/// What goes with a picture.
#[derive(Default)]
pub(super) struct Caption {
    pub news: Option<Words>,
    pub advice: Vec<Words>,
    pub is_refusal: bool,
}

pub(super) struct Pictures<'a> {
    shared: &'a Shared,
    pub has_shown: bool,
    pub wants_grid: bool,
    pub button_page: usize,
}

impl<'a> Pictures<'a> {
    pub fn new(shared: &'a Shared) -> Self {
        Self { shared, has_shown: false, wants_grid: false, button_page: 0 }
    }

    /// Returns whether the screen was read. It is not if no chat is driving.
    pub async fn show(&mut self, lease: &mut Lease, caption: Caption) -> bool {
        let Some((chat, lang)) = self.shared.state.lock().hands.chat() else { return false };
        let looked = match lease.is_locked_out().await {
            true => Err(PhoneError::Locked.into()),
            false => lease.marked_sight(self.wants_grid).await,
        };
        let was_read = looked.is_ok();
        let (sight, image) = match looked {
            Ok(looked) => looked,
            Err(error) if lease.is_locked().await => (Sight::locked(), Err(error.words().clone())),
            Err(error) => (Sight::blank(), Err(error.words().clone())),
        };
        let sight = Arc::new(sight);
        let has_buttons = self.shared.channels.has_buttons(&chat.address);

        let state = &mut *self.shared.state.lock();
        let Some(session) = state.hands.session_until_closed() else { return was_read };
        let mark = PanelMark {
            picture: session.add_picture(sight.clone()),
            in_place: session.place_picture(),
            may_be_skipped: !caption.is_refusal && caption.advice.is_empty(),
        };
        let panel = Panel {
            has_grid: image.is_ok() && (self.wants_grid || sight.needs_grid()),
            takes_pin: self.shared.executor.takes_sent_pins(),
            sight: &sight,
            image,
            picture: mark.picture,
            news: caption.news,
            advice: caption.advice,
            is_hand_over: session.is_hand_over(),
            keypad: has_buttons.then_some(self.button_page),
            lang,
        };
        // Only the first makes a sound.
        let silent = std::mem::replace(&mut self.has_shown, true);
        state.outbox.post_panel(&chat, panel.parts(), mark, silent);
        was_read
    }
}
