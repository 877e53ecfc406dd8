//! Every notification passes here on its way to a model or a trigger.

use super::{hide::mentions_bot, settings::covers};
use crate::Executor;
use std::sync::Arc;
use tapline_base::{Words, words};
use tapline_phone::{Notification, PhoneError, Signal};
use tokio::sync::broadcast::{Receiver, error::RecvError};

pub const READ_NOTIFICATIONS: &str = "read_notifications";

/// What the phone reports unasked, without what must stay hidden.
pub struct Signals {
    executor: Arc<Executor>,
    raw: Receiver<Signal>,
}

impl Signals {
    /// `None` once the phone has gone. Dropping the future may lose a signal.
    pub async fn next(&mut self) -> Option<Signal> {
        loop {
            match self.raw.recv().await {
                Ok(Signal::Notification(posted)) if self.executor.is_on(READ_NOTIFICATIONS) => {
                    match self.executor.filter_notifications(vec![posted], READ_NOTIFICATIONS).await {
                        Ok(mut admitted) if !admitted.is_empty() => {
                            return admitted.pop().map(Signal::Notification);
                        }
                        Ok(_) => {}
                        Err(why) => tracing::warn!("a notification could not be checked: {why}"),
                    }
                }
                Ok(Signal::Notification(_)) => {}
                Ok(signal) => return Some(signal),
                Err(RecvError::Lagged(lost)) => {
                    tracing::warn!(lost, "notifications came too fast to be read")
                }
                Err(RecvError::Closed) => return None,
            }
        }
    }
}

impl Executor {
    pub fn signals(self: &Arc<Self>) -> Option<Signals> {
        Some(Signals { executor: self.clone(), raw: self.phone.signals()? })
    }

    /// Says why this app's notifications, or with no package anyone's, would never reach a trigger.
    pub async fn can_watch(&self, package: &str) -> Result<(), Words> {
        self.tool(READ_NOTIFICATIONS)?;
        self.phone.notifications().await?;
        if package.is_empty() || self.may_read_app(package, READ_NOTIFICATIONS).await? {
            return Ok(());
        }
        Err(words!(
            "That app is private or forbidden under [policy], so its notifications stay hidden.",
            "该应用是私密应用或已在 [policy] 中被禁止，它的通知不会被读取。"
        ))
    }

    pub(crate) async fn may_read_app(&self, package: &str, tool: &str) -> Result<bool, PhoneError> {
        let blank = Notification { package: package.to_owned(), ..Notification::default() };
        Ok(!self.filter_notifications(vec![blank], tool).await?.is_empty())
    }

    /// Those that `tool` may know of. A private app's stay hidden even while its window is allowed.
    pub(crate) async fn filter_notifications(
        &self,
        mut all: Vec<Notification>,
        tool: &str,
    ) -> Result<Vec<Notification>, PhoneError> {
        self.learn_labels(all.iter().map(|one| one.package.clone()).collect()).await?;
        let policy = self.policy.lock();
        all.retain(|one| {
            let said = one.messages.iter().flat_map(|message| [&message.sender, &message.text]);
            let mut texts = [&one.title, &one.text].into_iter().chain(said);
            let denied = |tool| covers(&policy.settings.deny, &policy.app(&one.package), Some(tool));
            !policy.is_private_or_off_limits(&one.package)
                && !denied(READ_NOTIFICATIONS)
                && !denied(tool)
                && !texts.any(|text| mentions_bot(text, &policy.bot_names))
        });
        Ok(all)
    }
}
