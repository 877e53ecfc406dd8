//! One file for each page's routes. All of them are behind the sign-in.

mod status;

use crate::{Console, live, sign_in};
use axum::{Router, routing::get};

pub(crate) fn all() -> Router<Console> {
    Router::new().route("/api/events", get(live::events)).merge(sign_in::routes()).merge(status::routes())
}
