//! Set-up by QR code. An input is the vendor's name on one line, and then one answer on each line.

use crate::{Parser, TOKEN, server, taken, text};
use bytes::Bytes;
use serde_json::json;
use std::time::Duration;
use tapline_base::Words;
use tapline_channels::{ChannelSettings, ScanStep, Scanned};

const POLLS: usize = 4;
/// Longer than the wait before the last poll, however often Feishu asks us to slow down.
const PAUSE: Duration = Duration::from_secs(25);

pub fn scan() -> Parser {
    let (runtime, address, mut clients) = server::start(|_, _| None);
    let url = format!("http://{address}");
    let settings = json!({
        "feishu": {"accounts_url": url, "proxy": url},
        "qq": {"portal_url": url, "proxy": url},
        "wechat": {"api_url": url, "proxy": url, "token": TOKEN},
    });
    let settings: ChannelSettings = serde_json::from_value(settings).expect("settings");
    Box::new(move |input| {
        let input = text(input);
        let mut lines = input.lines();
        let vendor = lines.next().unwrap_or_default();
        // Feishu may set a pace that this clock would take for a time limit, and never reach.
        let polls = if input.contains("interval") { 0 } else { POLLS };
        let scanning = async {
            let mut scan = settings.scan(vendor, &Default::default(), server::hasty_clock(PAUSE)).await?;
            assert!(!scan.url().is_empty());
            for _ in 0..polls {
                if let ScanStep::Done(scanned) = scan.poll(Some("1")).await? {
                    check(&scanned, &url);
                    break;
                }
            }
            Ok(())
        };
        let answers = || (200, Bytes::from(lines.next().unwrap_or_default().to_owned()));
        let outcome = runtime.block_on(server::answering(&mut clients, answers, scanning));
        // The others are not sent the token, so to them it is any text.
        let hides_token = |why: &Words| assert!(vendor != "wechat" || !why.en.contains(TOKEN));
        taken(outcome.inspect_err(hides_token)).is_some()
    })
}

fn check(scanned: &Scanned, configured: &str) {
    for (key, value) in &scanned.settings {
        let is_filled = value.is_boolean() || value.as_str().is_some_and(|text| !text.is_empty());
        assert!(is_filled, "saving it would erase {key}");
    }
    if let Some(address) = scanned.settings.get("api_url").and_then(|address| address.as_str()) {
        let url = url::Url::parse(address).expect("an address");
        let is_vendors =
            url.scheme() == "https" && url.domain().is_some_and(|host| host.ends_with(".qq.com"));
        assert!(is_vendors || address == configured, "the token would go to {address}");
    }
}
