//! One file for each page's routes. All of them are behind the sign-in.

mod access;
mod audit;
mod chat;
mod cloud;
mod debug_page;
mod hands;
mod library;
pub(crate) mod scan;
mod schedules;
mod setting_aliases;
mod settings;
mod skills;
mod status;
mod tasks;
mod tools;
mod verdicts;

use crate::{Console, live, sign_in};
use axum::{Router, routing::get};

pub(crate) fn all() -> Router<Console> {
    Router::new()
        .route("/api/events", get(live::events))
        .merge(sign_in::routes())
        .merge(access::routes())
        .merge(audit::routes())
        .merge(debug_page::routes())
        .merge(chat::routes())
        .merge(cloud::routes())
        .merge(hands::routes())
        .merge(setting_aliases::routes())
        .merge(library::routes())
        .merge(schedules::routes())
        .merge(scan::routes())
        .merge(settings::routes())
        .merge(skills::routes())
        .merge(status::routes())
        .merge(tasks::routes())
        .merge(tools::routes())
        .merge(verdicts::routes())
}
