//! The vendors' channels, each with the supervisor that keeps it connected.

use crate::ChannelStatus;
use std::sync::Arc;
use tapline_base::{Clock, Host};
use tapline_channels::{Channel, ChannelPlan, CloudChat, Inbox, LinkState, supervise};
use tapline_gateway::{Access, Gateway};
use tokio::{sync::watch, task::JoinSet};
use tracing::Instrument;

#[derive(Clone)]
pub(crate) struct Built {
    pub plan: ChannelPlan,
    pub channel: Arc<dyn Channel>,
}

struct Link {
    built: Built,
    inbox: Option<Arc<dyn Inbox>>,
    state: watch::Sender<LinkState>,
    /// Dropping it stops the supervisor.
    listener: JoinSet<()>,
}

#[derive(Default)]
pub(crate) struct Links(Vec<Link>);

impl Links {
    pub fn built_from(&self, plan: &ChannelPlan) -> Option<Arc<dyn Channel>> {
        self.0.iter().find(|link| link.built.plan == *plan).map(|link| link.built.channel.clone())
    }

    pub fn built(&self) -> Vec<Built> {
        self.0.iter().map(|link| link.built.clone()).collect()
    }

    /// Keeps the links whose plan is the same, unless they have stopped and deserve another try.
    pub fn replace(&mut self, wanted: Vec<Built>, gateway: Option<&Gateway>) {
        let mut old = std::mem::take(&mut self.0);
        for built in wanted {
            let same =
                old.iter().position(|link| link.built.plan.name == built.plan.name).map(|at| old.remove(at));
            let kept = same.filter(|link| {
                link.built.plan == built.plan && !matches!(*link.state.borrow(), LinkState::Stopped { .. })
            });
            let fresh =
                || Link { built, inbox: None, state: watch::Sender::default(), listener: JoinSet::new() };
            self.0.push(kept.unwrap_or_else(fresh));
        }
        if let Some(gateway) = gateway {
            old.iter().for_each(|gone| gateway.detach(gone.built.plan.name));
        }
    }

    pub fn attach(&mut self, gateway: &Gateway) {
        for Link { built: Built { plan, channel }, inbox, .. } in &mut self.0 {
            inbox.get_or_insert_with(|| {
                let access = Access::Listed { owners: plan.owners.clone(), groups: plan.groups.clone() };
                gateway.attach(plan.name, channel.clone(), access)
            });
        }
    }

    pub fn listen(&mut self, clock: &Clock, host: &Arc<dyn Host>) {
        for Link { built, inbox, state, listener } in
            self.0.iter_mut().filter(|link| link.listener.is_empty())
        {
            if let Some(inbox) = inbox.clone() {
                let link =
                    supervise(built.channel.clone(), inbox, clock.clone(), host.clone(), state.clone());
                listener.spawn(link.instrument(tracing::warn_span!("channel", name = built.plan.name)));
            }
        }
    }

    pub fn status(&self) -> Vec<ChannelStatus> {
        let status = |link: &Link| {
            let mut changes = link.state.subscribe();
            let now = changes.borrow_and_update().clone();
            ChannelStatus {
                name: link.built.plan.name,
                link: now,
                changes,
                channel: link.built.channel.clone(),
            }
        };
        self.0.iter().map(status).collect()
    }

    pub fn cloud_chat(&self) -> Option<CloudChat> {
        self.0.iter().find_map(|link| link.built.channel.cloud_chat(link.inbox.clone()?))
    }

    pub async fn close(self) {
        for mut link in self.0 {
            link.listener.shutdown().await;
        }
    }
}
