//! `/api/car`: sticks and Stop in, the link's status out. When it ends, the car stops.

use crate::Daemon;
use serde::Deserialize;
use serde_json::json;
use std::time::Duration;
use tapline_web::{
    Console,
    axum::{
        Extension,
        extract::{Request, State},
        response::Response,
    },
    http::{ApiError, PageSocket, SocketMessage},
};

/// A page repeats itself far more often.
const SILENCE: Duration = Duration::from_secs(15);

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Input {
    Sticks(f32, f32),
    Stop,
}

pub(super) async fn open(
    State(console): State<Console>,
    Extension(daemon): Extension<Daemon>,
    request: Request,
) -> Result<Response, ApiError> {
    console.upgrade(request, move |page| steer(daemon, page))
}

async fn steer(daemon: Daemon, PageSocket { mut from_page, to_page }: PageSocket<Input>) {
    let Ok(mut pad) = daemon.car().map(|car| car.pad()) else { return };
    let mut gone = daemon.clock().sleep(SILENCE);
    loop {
        tokio::select! {
            biased;
            input = from_page.recv() => {
                match input {
                    Some(SocketMessage::Json(Input::Sticks(drive, turn))) => pad.sticks(drive, turn),
                    Some(SocketMessage::Json(Input::Stop)) => pad.stop(),
                    _ => return,
                }
                gone = daemon.clock().sleep(SILENCE);
            }
            status = pad.next_status() => if status.is_none_or(|status| to_page.try_send(json!(status)).is_err()) {
                return;
            },
            () = &mut gone => return,
        }
    }
}
