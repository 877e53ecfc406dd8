//! The console's WebSockets: order matters on them, and their end is itself a message.

mod listen;
mod pad;

use crate::Daemon;
use tapline_web::{
    Extension,
    axum::{Router, routing::get},
};

pub(crate) fn extension(daemon: &Daemon) -> Extension {
    let routes = Router::new().route("/api/car", get(pad::open)).route("/api/listen", get(listen::open));
    Extension { name: "voice", routes: routes.layer(tapline_web::axum::Extension(daemon.clone())) }
}
