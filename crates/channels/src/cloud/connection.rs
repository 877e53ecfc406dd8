//! One connection to the server. A write to a dead socket succeeds, so each frame is followed by a
//! numbered ping, and counts as delivered only when its pong is back.

use super::{ChatLine, Cloud, CloudChat, ConfirmSender, LineKind, SERVER, TASK};
use crate::{
    ChannelError, Chat, Incoming,
    wire::{HeartbeatSocket, JsonExt, SocketEvent},
};
use serde_json::{Value, json};
use std::{collections::VecDeque, convert::Infallible, time::Duration};
use tapline_base::{Notice, words};
use tapline_net::Frame;
use tokio::sync::mpsc;

const PING: Duration = Duration::from_secs(60);
const SESSION_ID: &str = "session-id";
const TOO_BIG: u16 = 1009;
const ID_BYTES: usize = 200;

enum Receipt {
    Line(ChatLine),
    Sender(ConfirmSender),
}

impl Cloud {
    pub(super) async fn connect(&self) -> Result<HeartbeatSocket<'_>, ChannelError> {
        let explain = |status| {
            matches!(status, 401 | 403).then(|| {
                ChannelError::Credentials(words!(
                    "Your cloud server does not accept cloud.token. Enter the token that the server expects.",
                    "云端服务器不接受 cloud.token。请填写服务器要求的令牌。"
                ))
            })
        };
        HeartbeatSocket::open_with(&self.rest, &self.url, &self.token, PING, explain).await
    }

    async fn session_id(&self, chat: &CloudChat) -> Result<String, ChannelError> {
        if let Some(id) =
            Some(self.session_id.clone()).filter(|id| !id.is_empty()).or_else(|| chat.inbox.kept(SESSION_ID))
        {
            return Ok(id);
        }
        let id = format!("android_{}", self.rest.now().as_millisecond());
        chat.inbox.keep(SESSION_ID, Some(id.clone())).await.map_err(ChannelError::transient)?;
        Ok(id)
    }

    pub(super) async fn run_connection(&self, chat: CloudChat) -> Result<Infallible, ChannelError> {
        chat.withhold_from_new_server().await.map_err(ChannelError::transient)?;
        let session_id = self.session_id(&chat).await?;
        let mut socket = self.connect().await?;
        let (frames, mut outgoing) = mpsc::channel(1);
        *self.frames.lock() = Some(frames);
        chat.inbox.connected(&self.account());
        let mut changes = chat.changes();
        changes.mark_changed();
        let mut awaited = VecDeque::new();
        let mut pings = 0u64;
        let mut last_line = 0;
        loop {
            let mut leaving = Vec::new();
            tokio::select! {
                Some((frame, confirm_to)) = outgoing.recv() => leaving.push((frame, Receipt::Sender(confirm_to))),
                Ok(()) = changes.changed() => for line in chat.unsent_after(last_line) {
                    last_line = line.id;
                    leaving.push((json!({"type": "text", "session_id": session_id, "text": line.text}), Receipt::Line(line)));
                },
                heard = socket.next() => match heard? {
                    SocketEvent::Json(frame) => self.handle_frame(&frame, &chat).await?,
                    SocketEvent::Pong(number) => confirm(&mut awaited, &number, &chat).await?,
                    SocketEvent::HeartbeatDue => socket.send_heartbeat(Frame::Ping(pings.to_string().into())).await?,
                    SocketEvent::Binary(_) => {}
                    SocketEvent::Closed(code) => {
                        // Sent again, it would only close the next link too.
                        if let Some((_, Receipt::Sender(confirm_to))) = awaited.pop_front().filter(|_| code == TOO_BIG) {
                            confirm_to.send(Err(too_big())).unwrap_or_default();
                        }
                        return Err(socket.closed(code));
                    }
                },
            }
            for (frame, receipt) in leaving {
                pings += 1;
                awaited.push_back((pings, receipt));
                socket.send_json(&frame).await?;
                socket.send_heartbeat(Frame::Ping(pings.to_string().into())).await?;
            }
        }
    }

    async fn handle_frame(&self, frame: &Value, chat: &CloudChat) -> Result<(), ChannelError> {
        let show = async |kind, text| chat.add(kind, text).await.map_err(ChannelError::transient);
        let id = frame["id"].text();
        let now = self.rest.now();
        let task = format!("{TASK}{id}");
        let message = |id: String, chat: &str, text: &str| Incoming {
            chat: Chat::direct(chat),
            text: text.into(),
            anchor: self.server(),
            ..Incoming::new(id, SERVER.into(), None, now)
        };
        let fresh_id = || rand::random::<u64>().to_string();
        let incoming = match (frame["type"].as_str(), frame["text"].as_str(), frame["message"].as_str()) {
            (Some("text"), Some(text), _) => return show(LineKind::Text, text).await.map(drop),
            (Some("error"), _, Some(text)) => return show(LineKind::Error, text).await.map(drop),
            (Some("push"), Some(text), _) => {
                let ChatLine { id, text, .. } = show(LineKind::Push, text).await?;
                let tag = format!("cloud-{id}");
                let page = format!("/#cloud/{id}");
                chat.inbox.notify(&Notice {
                    tag,
                    title: self.host.clone(),
                    text,
                    loud: true,
                    page,
                    choices: Vec::new(),
                });
                return Ok(());
            }
            (Some("task"), ..) if !self.accept_tasks => {
                tracing::info!("skipped a task from the cloud server, since cloud.accept_tasks is off");
                return Ok(());
            }
            (Some("stop"), ..) if self.accept_tasks => message(fresh_id(), SERVER, "/stop"),
            // An approval that belongs to no task of the server's; its choices are commands.
            (Some("answer"), Some(text), _)
                if self.accept_tasks && id.is_empty() && text.starts_with('/') =>
            {
                message(fresh_id(), SERVER, text)
            }
            _ if !self.accept_tasks || !(1..=ID_BYTES).contains(&id.len()) => return Ok(()),
            (Some("task"), Some(text), _) => message(task.clone(), &task, text),
            (Some("answer"), Some(text), _) => message(fresh_id(), &task, text),
            _ => return Ok(()),
        };
        self.rest.deliver(&*chat.inbox, vec![incoming], None).await
    }
}

fn too_big() -> ChannelError {
    ChannelError::Rejected(words!(
        "Your cloud server takes no frame this large. Raise its limit to 16 MiB.",
        "云端服务器不接受这么大的帧。请把它的上限调到 16 MiB。"
    ))
}

/// A server may answer only the newest of several pings.
async fn confirm(
    awaited: &mut VecDeque<(u64, Receipt)>,
    pong: &[u8],
    chat: &CloudChat,
) -> Result<(), ChannelError> {
    let reached = String::from_utf8_lossy(pong).parse().unwrap_or(0);
    while let Some((_, receipt)) = awaited.pop_front_if(|(number, _)| *number <= reached) {
        match receipt {
            Receipt::Line(line) => chat.mark_sent(line).await.map_err(ChannelError::transient)?,
            Receipt::Sender(confirm_to) => confirm_to.send(Ok(())).unwrap_or_default(),
        }
    }
    Ok(())
}
