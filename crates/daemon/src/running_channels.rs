//! The vendors' channels, each with the supervisor that keeps it connected.

use crate::ChannelStatus;
use std::sync::Arc;
use tapline_base::{Clock, Host};
use tapline_channels::{Channel, ChannelPlan, CloudChat, ConnectionState, Inbox, supervise};
use tapline_gateway::{Access, Gateway};
use tokio::{sync::watch, task::JoinSet};
use tracing::Instrument;

#[derive(Clone)]
pub(crate) struct BuiltChannel {
    pub plan: ChannelPlan,
    pub channel: Arc<dyn Channel>,
}

struct RunningChannel {
    built: BuiltChannel,
    inbox: Option<Arc<dyn Inbox>>,
    state: watch::Sender<ConnectionState>,
    /// Dropping it stops the supervisor.
    listener: JoinSet<()>,
}

#[derive(Default)]
pub(crate) struct RunningChannels(Vec<RunningChannel>);

impl RunningChannels {
    pub fn built_from(&self, plan: &ChannelPlan) -> Option<Arc<dyn Channel>> {
        self.0.iter().find(|running| running.built.plan == *plan).map(|running| running.built.channel.clone())
    }

    pub fn built(&self) -> Vec<BuiltChannel> {
        self.0.iter().map(|running| running.built.clone()).collect()
    }

    /// Keeps the channels whose plan is the same, unless they have stopped and deserve another try.
    pub fn replace(&mut self, wanted: Vec<BuiltChannel>, gateway: Option<&Gateway>) {
        let mut old = std::mem::take(&mut self.0);
        for built in wanted {
            let same = old
                .iter()
                .position(|running| running.built.plan.name == built.plan.name)
                .map(|at| old.remove(at));
            let kept = same.filter(|running| {
                running.built.plan == built.plan
                    && !matches!(*running.state.borrow(), ConnectionState::Stopped { .. })
            });
            let fresh = || RunningChannel {
                built,
                inbox: None,
                state: watch::Sender::default(),
                listener: JoinSet::new(),
            };
            self.0.push(kept.unwrap_or_else(fresh));
        }
        if let Some(gateway) = gateway {
            old.iter().for_each(|gone| gateway.detach(gone.built.plan.name));
        }
    }

    pub fn attach(&mut self, gateway: &Gateway) {
        for RunningChannel { built: BuiltChannel { plan, channel }, inbox, .. } in &mut self.0 {
            inbox.get_or_insert_with(|| {
                let access = Access::Listed { owners: plan.owners.clone(), groups: plan.groups.clone() };
                gateway.attach(plan.name, channel.clone(), access)
            });
        }
    }

    pub fn listen(&mut self, clock: &Clock, host: &Arc<dyn Host>) {
        for RunningChannel { built, inbox, state, listener } in
            self.0.iter_mut().filter(|running| running.listener.is_empty())
        {
            if let Some(inbox) = inbox.clone() {
                let supervisor =
                    supervise(built.channel.clone(), inbox, clock.clone(), host.clone(), state.clone());
                listener.spawn(supervisor.instrument(tracing::warn_span!("channel", name = built.plan.name)));
            }
        }
    }

    pub fn status(&self) -> Vec<ChannelStatus> {
        let status = |running: &RunningChannel| {
            let mut changes = running.state.subscribe();
            let now = changes.borrow_and_update().clone();
            ChannelStatus {
                name: running.built.plan.name,
                link: now,
                changes,
                channel: running.built.channel.clone(),
            }
        };
        self.0.iter().map(status).collect()
    }

    pub fn cloud_chat(&self) -> Option<CloudChat> {
        self.0.iter().find_map(|running| running.built.channel.cloud_chat(running.inbox.clone()?))
    }

    pub async fn close(self) {
        for mut running in self.0 {
            running.listener.shutdown().await;
        }
    }
}
