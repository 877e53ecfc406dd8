//! A model client. An input is the server's answer, perhaps after a line with a failure's status.

use crate::{Parser, server, taken, text};
use bytes::Bytes;
use serde_json::json;
use std::{collections::HashSet, time::Duration};
use tapline_model::{Content, Request, ToolSpec, Turn};

const KEY: &str = "sk-planted";

pub fn dialect(provider: &str) -> Parser {
    let (runtime, address, mut clients) = server::start(|_, _| None);
    let url = format!("http://{address}");
    let settings =
        json!({"provider": provider, "base_url": url, "proxy": url, "name": "m-1", "api_key": KEY});
    let settings = serde_json::from_value(settings).expect("settings");
    let clock = server::hasty_clock(Duration::from_secs(120));
    let model = tapline_model::connect(&settings, &Default::default(), clock).expect("a client");
    let tools = [ToolSpec { name: "tap".into(), description: "Taps.".into(), parameters: json!({}) }];
    let mut ask = move |turns: &[Turn], status, body: &[u8]| {
        let body = Bytes::copy_from_slice(body);
        let asking = model.ask(Request { system: "", tools: &tools, turns });
        runtime.block_on(server::answering(&mut clients, || (status, body.clone()), asking))
    };
    Box::new(move |input| {
        let (line, rest) = input.split_at(input.len().min(4));
        let status = text(line).trim().parse().ok().filter(|status| (400..600).contains(status));
        let first = Turn::User(vec![Content::Text("Go.".into())]);
        let reply = ask(std::slice::from_ref(&first), status.unwrap_or(200), status.map_or(input, |_| rest));
        let reply = reply.map_err(|error| error.why).inspect_err(|why| assert!(!why.en.contains(KEY)));
        let Some(reply) = taken(reply) else { return false };
        assert!(!reply.cut_off || reply.calls.is_empty(), "nothing of a cut answer may run");
        let mut ids = HashSet::new();
        assert!(reply.calls.iter().all(|call| ids.insert(&call.id) && !call.name.is_empty()));
        // What was received is written into the next request.
        ask(&[first, Turn::Assistant(reply)], 401, b"").expect_err("a refusal");
        true
    })
}
