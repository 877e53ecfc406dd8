//! Live news for open pages, as server-sent events. Nothing is sent, and no timer runs, while
//! nothing happens.

use crate::{ChannelStatus, Console};
use axum::{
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
use tapline_gateway::Happening;
use tokio::sync::watch;

const RECONNECT_AFTER: Duration = Duration::from_secs(1);

pub(crate) type News = Event;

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

pub(crate) fn news(topic: &str, data: &impl Serialize) -> News {
    Event::default().data(json!({"topic": topic, "data": data}).to_string())
}

fn news_of(happening: &Happening) -> News {
    let mut data = json!(happening);
    // Pictures reach the chat by their own way.
    if let Some(fields) = data.as_object_mut() {
        fields.retain(|key, _| key != "parts" && key != "outcome");
    }
    news("happening", &data)
}

pub(crate) async fn events(State(console): State<Console>) -> impl IntoResponse {
    let (own, happenings) = (console.0.news.subscribe(), console.gateway().subscribe());
    let sources = (own, happenings, console.backend().channels(), cloud_changes(&console), console);
    let later = stream::unfold(
        sources,
        |(mut own, mut happenings, mut channels, mut cloud, console)| async move {
            // One that has lagged ends here: its page reconnects and reads everything anew.
            let next = tokio::select! {
                biased;
                () = console.0.closed.cancelled() => return None,
                () = any_changes(&mut channels) => news("status", &()),
                Some(Ok(())) = OptionFuture::from(cloud.as_mut().map(watch::Receiver::changed)) => news("cloud", &()),
                happening = happenings.recv() => news_of(&happening.ok()?),
                own = own.recv() => own.ok()?,
            };
            // Watched before the news leaves, so that a page that reads the status misses nothing after it.
            let (now, cloud_now) = (console.backend().channels(), cloud_changes(&console));
            let changed = channels.iter().any(|channel| channel.changes.has_changed().unwrap_or(true));
            let said = cloud.is_some_and(|cloud| cloud.has_changed().unwrap_or(true));
            let also = [changed.then(|| news("status", &())), said.then(|| news("cloud", &()))];
            Some((
                stream::iter([next].into_iter().chain(also.into_iter().flatten())),
                (own, happenings, now, cloud_now, console),
            ))
        },
    );
    let first = news("connected", &()).retry(RECONNECT_AFTER);
    Sse::new(stream::iter([first]).chain(later.flatten()).map(Ok::<_, Infallible>))
}
