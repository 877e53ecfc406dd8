//! Live news for open pages, as server-sent events. Nothing is sent, and no timer runs, while
//! nothing happens.

use crate::{ChannelStatus, Console, sign_in::SignedIn};
use axum::{
    Extension,
    extract::State,
    response::{IntoResponse, Sse, sse::Event},
};
use futures_util::{
    StreamExt,
    future::{OptionFuture, select_all},
    stream,
};
use serde::Serialize;
use serde_json::json;
use std::{convert::Infallible, time::Duration};
use tapline_gateway::GatewayEvent;
use tokio::sync::{broadcast, watch};

const RECONNECT_AFTER: Duration = Duration::from_secs(1);

pub(crate) type LiveEvent = Event;

impl Console {
    /// Tells every open page, which hears it with `page.on(topic, …)`.
    pub fn announce(&self, topic: &str, data: &impl Serialize) {
        self.0.news.send(news(topic, data)).ok();
    }
}

/// Ends when one of these channels has changed its state, or is gone.
async fn any_changes(channels: &mut [ChannelStatus]) {
    let changes: Vec<_> = channels.iter_mut().map(|channel| Box::pin(channel.changes.changed())).collect();
    if changes.is_empty() { std::future::pending().await } else { drop(select_all(changes).await) }
}

fn cloud_changes(console: &Console) -> Option<watch::Receiver<()>> {
    console.backend().cloud_chat().map(|chat| chat.changes())
}

pub(crate) fn news(topic: &str, data: &impl Serialize) -> LiveEvent {
    Event::default().data(json!({"topic": topic, "data": data}).to_string())
}

fn live_event_for(gateway_event: &GatewayEvent) -> LiveEvent {
    let mut data = json!(gateway_event);
    // Pictures reach the chat by their own way.
    if let Some(fields) = data.as_object_mut() {
        fields.retain(|key, _| key != "parts" && key != "outcome");
    }
    news("gateway", &data)
}

/// All that one open page follows.
struct Subscription {
    console: Console,
    /// `None` for a program with the token, whose connection ends when the token changes.
    session: Option<SignedIn>,
    announced: broadcast::Receiver<LiveEvent>,
    gateway_events: broadcast::Receiver<GatewayEvent>,
    channels: Vec<ChannelStatus>,
    cloud: Option<watch::Receiver<()>>,
}

impl Subscription {
    /// `None` ends the stream. A page that has lagged then reconnects and reads everything anew.
    async fn next(&mut self) -> Option<Vec<LiveEvent>> {
        let signed_out = self.session.as_ref().map(|session| session.ended.cancelled());
        let cloud_changed = self.cloud.as_mut().map(watch::Receiver::changed);
        let first = tokio::select! {
            biased;
            () = self.console.0.closed.cancelled() => return None,
            Some(()) = OptionFuture::from(signed_out) => return None,
            () = any_changes(&mut self.channels) => news("status", &()),
            Some(Ok(())) = OptionFuture::from(cloud_changed) => news("cloud", &()),
            gateway_event = self.gateway_events.recv() => live_event_for(&gateway_event.ok()?),
            announced = self.announced.recv() => announced.ok()?,
        };
        if self.session.as_ref().is_some_and(|session| session.expires <= self.console.clock().now()) {
            return None;
        }
        // Watched before the news leaves, so that a page that reads the status misses nothing after it.
        let old_channels = std::mem::replace(&mut self.channels, self.console.backend().channels());
        let old_cloud = std::mem::replace(&mut self.cloud, cloud_changes(&self.console));
        let mut all = vec![first];
        if old_channels.iter().any(|channel| channel.changes.has_changed().unwrap_or(true)) {
            all.push(news("status", &()));
        }
        if old_cloud.is_some_and(|cloud| cloud.has_changed().unwrap_or(true)) {
            all.push(news("cloud", &()));
        }
        Some(all)
    }
}

pub(crate) async fn events(
    State(console): State<Console>,
    session: Option<Extension<SignedIn>>,
) -> impl IntoResponse {
    let subscription = Subscription {
        session: session.map(|Extension(session)| session),
        announced: console.0.news.subscribe(),
        gateway_events: console.gateway().subscribe(),
        channels: console.backend().channels(),
        cloud: cloud_changes(&console),
        console,
    };
    let later = stream::unfold(subscription, |mut subscription| async move {
        let all = subscription.next().await?;
        Some((stream::iter(all), subscription))
    });
    let first = news("connected", &()).retry(RECONNECT_AFTER);
    Sse::new(stream::iter([first]).chain(later.flatten()).map(Ok::<_, Infallible>))
}
