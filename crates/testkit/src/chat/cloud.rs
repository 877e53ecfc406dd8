use super::{
    Button, Fake, Media, Sent, UserMessage, Vendor,
    fake::Backend,
    peer::{self, Peer, PeerEvent},
};
use crate::server::{Call, inner, items, reply, text};
use axum::response::Response;
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

/// A user's own server. Whatever anyone says is a task, and every frame from the phone is a message
/// to chat 7 whose `markup` is the whole frame.
#[derive(Default)]
pub struct Cloud {
    frame_limit: Option<usize>,
}

impl Fake<Cloud> {
    /// A larger frame closes the link, as it does with most WebSocket libraries.
    pub fn limit_frames(&self, bytes: usize) {
        self.backend.vendor(|vendor| vendor.frame_limit = Some(bytes));
    }
}

impl Vendor for Cloud {
    const NAME: &str = "cloud";
    const SECRET: &str = "cloud-token-0123456789";
    const GROUP: Option<&str> = None;
    const RATE: (usize, u64) = (usize::MAX, 0);

    fn config(url: &str) -> Value {
        json!({"url": url.replacen("http", "ws", 1) + "/phone", "token": Self::SECRET})
    }

    fn message(_: &Backend<Self>, id: usize, _: i64, said: &UserMessage) -> Value {
        json!({"type": "task", "id": format!("t{id}"), "text": said.text})
    }

    fn press(_: &Backend<Self>, _: usize, _: i64, on: &Sent, data: &str) -> Value {
        json!({"type": "answer", "id": inner(&on.markup.as_str().into())["id"], "text": data})
    }

    async fn answer(backend: Backend<Self>, call: Call) -> Response {
        if call.header("authorization") != format!("Bearer {}", Self::SECRET) {
            return reply(401, json!({}));
        }
        peer::accept(backend, call, serve)
    }
}

async fn serve(mut peer: Peer<Cloud>) -> Option<()> {
    peer.ready(Some(peer.backend.state.read(|state| state.taken)));
    loop {
        match peer.next_event().await? {
            PeerEvent::Event(number, frame) => {
                peer.send_json(frame).await?;
                peer.taken(number);
            }
            PeerEvent::Json(frame)
                if peer
                    .backend
                    .vendor(|vendor| vendor.frame_limit)
                    .is_some_and(|most| frame.to_string().len() > most) =>
            {
                peer.close(1009).await?;
            }
            PeerEvent::Json(frame) => {
                let button = |choice: &Value| Button {
                    label: text(&choice["label"]),
                    data: text(&choice["reply"]),
                    style: text(&choice["style"]),
                };
                let media =
                    frame["data"].as_str().and_then(|data| BASE64_STANDARD.decode(data).ok()).map(|bytes| {
                        if frame["name"] == "screen.jpg" {
                            Media::Photo(bytes)
                        } else {
                            Media::File(text(&frame["name"]), bytes)
                        }
                    });
                let buttons = items(&frame["choices"]).map(button).collect();
                let sent = Sent {
                    text: text(&frame["text"]),
                    markup: frame.to_string(),
                    buttons,
                    media,
                    ..Sent::default()
                };
                peer.backend.transcript.add("7", sent);
            }
            PeerEvent::Binary(_) => return None,
        }
    }
}
