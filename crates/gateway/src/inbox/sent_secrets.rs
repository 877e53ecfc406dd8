//! A message that holds a secret is deleted from its chat, and kept out of quotes.

use super::Router;
use crate::{
    hands::secret_in,
    origin::Origin,
    state::State,
    text::{plain, with_note},
    workers,
};
use std::time::Duration;
use tapline_base::{Lang, Secret, Words, words};
use tapline_channels::Incoming;

const DELETE_LIMIT: Duration = Duration::from_secs(20);

impl Router {
    /// A quote may repeat a secret, or be the very message that brought one.
    pub(super) fn without_secrets(&self, quoted: &str) -> String {
        let is_secret = |line| secret_in(line).is_some_and(|secret| !secret.expose().contains(' '));
        let kept = quoted.split('\n').map(|line| if is_secret(line) { "(secret)" } else { line });
        self.shared.executor.mask_message(&kept.collect::<Vec<_>>().join("\n"))
    }

    /// From someone who is not driving. It is tried as the PIN if a task waits for that.
    pub(super) fn take_stray_secret(
        &self,
        state: &mut State,
        sender: &Origin,
        lang: Lang,
        message: &Incoming,
        secret: Secret,
        is_stale: bool,
    ) -> Result<(), Words> {
        let note = if secret.is_empty() { None } else { self.delete_message(sender, lang, message) };
        let is_console = *sender == Origin::console();
        let may_send = !is_stale && (is_console || state.hands.can_drive(sender));
        let why = if may_send && self.shared.executor.wants_pin() {
            if !secret.is_empty() {
                workers::hands::send_pin(&self.shared, sender.clone(), lang, secret, note);
                return Ok(());
            }
            words!("Put the PIN after it, in one message.", "请在同一条消息里紧接着写上锁屏密码。")
        } else if is_console {
            words!(
                "I neither used nor kept that. Enter a secret under the phone's picture.",
                "这个密码我没有使用，也没有保存。请在手机画面下方输入密码。"
            )
        } else {
            words!(
                "I neither used nor kept that. To enter a secret, first send /hands in our direct chat. If it was an order, put /later before it.",
                "这个密码我没有使用，也没有保存。要输入密码，请先在私聊中发送 /hands。如果这是指令，请在前面加上 /later。"
            )
        };
        Err(with_note(why, note))
    }

    /// Deletes a message that brought a secret. Where that cannot be tried, returns what to say.
    pub(super) fn delete_message(&self, sender: &Origin, lang: Lang, message: &Incoming) -> Option<Words> {
        let by_hand = words!("Please delete your message: I cannot.", "请删除你的那条消息，我无法删除。");
        let channel = self.shared.channels.get(&sender.address.channel)?;
        if !channel.abilities(&message.chat).delete_incoming {
            return (!self.shared.channels.is_local(&sender.address.channel)).then_some(by_hand);
        }
        let (shared, sender, id) = (self.shared.clone(), sender.clone(), message.id.clone());
        self.shared.services.spawn_awake(async move {
            let deleting = channel.delete_incoming(&sender.address.chat, &id);
            if !matches!(shared.services.clock.timeout(DELETE_LIMIT, deleting).await, Ok(Ok(()))) {
                shared.state.lock().outbox.post(&sender, vec![plain(&by_hand, lang)]);
            }
        });
        None
    }
}
