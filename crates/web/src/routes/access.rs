//! Letting people in: owners, pairing codes, and sign-in links for other browsers.

use crate::{
    Console, Qr,
    http::{ApiError, Body, Reply},
};
use axum::{
    Json, Router,
    extract::{Query, State},
    http::StatusCode,
    routing::{get, post},
};
use serde::Deserialize;
use serde_json::json;
use std::net::IpAddr;
use tapline_base::words;
use tapline_channels::{ConnectionState, check_id};
use tapline_gateway::{Origin, PairingCode};

pub fn routes() -> Router<Console> {
    Router::new()
        .route("/api/owners", post(add_owner).delete(remove_owner))
        .route("/api/pairing", post(pair).delete(withdraw_code))
        .route("/api/owners/belongings", get(owner_data_summary))
        .route("/api/pairing/links", post(pairing_links))
        .route("/api/lan", post(lan))
        .route("/api/links", post(links).delete(revoke_links))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Person {
    channel: String,
    id: String,
    #[serde(default)]
    name: String,
}

async fn add_owner(
    State(console): State<Console>,
    Body(person): Body<Person>,
) -> Result<StatusCode, ApiError> {
    let id = person.id.trim();
    if console.backend().channels().iter().all(|channel| channel.name != person.channel) {
        let why = words!("`channel` must name a channel that is set up.", "`channel` 必须是已设置的渠道。");
        return Err(ApiError::from(why).with("field", "channel"));
    }
    check_id(&person.channel, id).map_err(|why| ApiError::from(why).with("field", "id"))?;
    let added = console.gateway().add_owner(&person.channel, id, person.name.trim());
    added.map(|()| StatusCode::NO_CONTENT).map_err(ApiError::of(StatusCode::INTERNAL_SERVER_ERROR))
}

async fn remove_owner(
    State(console): State<Console>,
    Body(person): Body<Person>,
) -> Result<StatusCode, ApiError> {
    let known = console
        .gateway()
        .owners()
        .iter()
        .any(|owner| owner.channel == person.channel && owner.id == person.id);
    let status = if known { StatusCode::CONFLICT } else { StatusCode::NOT_FOUND };
    console.gateway().remove_owner(&person.channel, &person.id).map_err(ApiError::of(status))?;
    Ok(StatusCode::NO_CONTENT)
}

/// What is kept for this owner, to be named before they are removed.
async fn owner_data_summary(State(console): State<Console>, Query(person): Query<Person>) -> Reply {
    let owner = Origin::direct(&person.channel, &person.id);
    let mut schedules = console.gateway().schedules();
    schedules.retain(|schedule| schedule.origin.address == owner.address);
    Ok(Json(json!({"schedules": schedules, "facts": console.gateway().own_facts(&owner)})))
}

async fn pair(State(console): State<Console>) -> Json<PairingCode> {
    Json(console.gateway().new_pairing_code())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Code {
    code: String,
}

async fn withdraw_code(State(console): State<Console>, Body(Code { code }): Body<Code>) -> StatusCode {
    console.gateway().withdraw_pairing_code(&code);
    StatusCode::NO_CONTENT
}

/// Apart from the code, since a channel has its link only once it has connected.
async fn pairing_links(State(console): State<Console>, Body(Code { code }): Body<Code>) -> Reply {
    let links = console.backend().channels().into_iter().filter_map(|status| {
        let ConnectionState::Connected { account } = &status.link else { return None };
        let url = status.channel.pairing_link(account, &code)?;
        Some(json!({"channel": status.name, "qr": Qr::of(&url), "url": url}))
    });
    Ok(Json(json!({"open": console.gateway().is_pairing_code(&code), "links": links.collect::<Vec<_>>()})))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Lan {
    open: bool,
}

async fn lan(State(console): State<Console>, Body(Lan { open }): Body<Lan>) -> Reply {
    console.open_lan(open).map_err(ApiError::of(StatusCode::CONFLICT))?;
    if console.lan_is_open() != open {
        let why = words!(
            "`lan` under [console] keeps it open. Switch that off in the settings.",
            "[console] 中的 `lan` 使其始终开放，请先在设置中关闭。"
        );
        return Err(ApiError::new(StatusCode::CONFLICT, why));
    }
    Ok(Json(json!({"open": open})))
}

/// One for this device, and one for each of its addresses while the LAN is open.
async fn links(State(console): State<Console>) -> Reply {
    let addresses = if console.lan_is_open() { lan_addresses() } else { Vec::new() };
    let lan = addresses.into_iter().filter_map(|ip| console.sign_in_link_at(ip).ok());
    let lan: Vec<_> = lan.map(|url| json!({"qr": Qr::of(&url), "url": url})).collect();
    Ok(Json(json!({"here": console.sign_in_link()?, "lan": lan})))
}

async fn revoke_links(State(console): State<Console>) -> StatusCode {
    console.revoke_links();
    console.announce("links", &());
    StatusCode::NO_CONTENT
}

/// Home networks come first, ahead of mobile data and containers.
fn lan_addresses() -> Vec<IpAddr> {
    const SHOWN: usize = 3;
    let all = if_addrs::get_if_addrs().unwrap_or_default().into_iter().map(|interface| interface.ip());
    let mut addresses: Vec<_> = all.filter(|ip| ip.is_ipv4() && !ip.is_loopback()).collect();
    addresses.sort_by_key(|ip| !ip.to_string().starts_with("192.168."));
    addresses.truncate(SHOWN);
    addresses
}
