//! The handle's methods for driving by hand from the console.

use super::Gateway;
use crate::{
    command_syntax::trim,
    hands::{Reply, Request, Wish},
    inbox::Reading,
    origin::Origin,
    workers,
};
use std::sync::Arc;
use tapline_agent::HandBack;
use tapline_base::{Lang, Words, words};
use tapline_steps::{Move, Sight};
use tokio::sync::oneshot;

/// What the console must know of a chat message before it writes that to its log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Secrecy {
    Plain,
    /// Other words at a hand-over, which may hold a secret.
    Withheld,
    Secret,
}

impl Gateway {
    /// A running task stands still from its next step on. If a session is open, the console joins it.
    pub fn take_over(&self, lang: Lang) {
        workers::hands::start(self.shared(), &mut self.state(), &Origin::console(), lang);
    }

    /// Returns what was done. `seen` is the picture that the move was made on, if it is still kept.
    pub async fn move_by_hand(&self, wanted: Move, seen: Option<Arc<Sight>>) -> Result<Words, Words> {
        if let Move::Secret(secret) = &wanted {
            self.executor().note_secret(secret);
        }
        let (sender, outcome) = oneshot::channel();
        self.request_from_console(Wish::Move(wanted), seen, sender)?;
        outcome.await.unwrap_or_else(|_| Err(not_driving()))
    }

    pub fn hand_back(&self) -> Result<(), Words> {
        self.request_from_console(Wish::End(HandBack::Continue), None, oneshot::channel().0)
    }

    pub fn secrecy_in_console(&self, text: &str) -> Secrecy {
        let now = self.shared().services.clock.now();
        match self.router.read_for_hands(&mut self.state(), &Origin::console(), trim(text), now) {
            None
            | Some(
                Reading::Start
                | Reading::EndOfLateWords
                | Reading::Wish(Wish::End(HandBack::Continue | HandBack::GiveUp), _),
            ) => Secrecy::Plain,
            Some(Reading::StraySecret(_)) => Secrecy::Secret,
            Some(_) => Secrecy::Withheld,
        }
    }

    fn request_from_console(
        &self,
        wish: Wish,
        seen: Option<Arc<Sight>>,
        outcome: oneshot::Sender<Result<Words, Words>>,
    ) -> Result<(), Words> {
        let hands = &mut self.state().hands;
        hands.session().ok_or_else(not_driving)?;
        hands.request(Request { by: Origin::console(), wish, seen, reply: Reply::ToConsole(outcome) })
    }
}

fn not_driving() -> Words {
    words!("Press “Take over” first.", "请先点按“接管”。")
}
