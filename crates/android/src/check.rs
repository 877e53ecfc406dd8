//! The self-test behind `scripts/device-check`. It logs nothing that the screen shows.

use crate::Bridge;
use serde::Deserialize;
use serde_json::json;
use std::sync::Arc;
use tapline_base::Secret;
use tapline_daemon::Daemon;
use tapline_steps::Step;

#[derive(Deserialize)]
struct Check {
    /// Tells this run's lines from an earlier one's.
    run: String,
}

pub(crate) async fn serve(bridge: &Bridge, daemon: &Daemon) {
    let mut checks = bridge.queue("check");
    while let Some(Check { run }) = checks.recv().await {
        let (clock, host, secret) = (daemon.clock(), daemon.host(), Secret::from("probe"));
        match host.seal(&secret).and_then(|sealed| host.unseal(&sealed)) {
            Ok(_) => tracing::info!("check {run}: ok    keystore"),
            Err(why) => tracing::info!("check {run}: FAIL  keystore: {why}"),
        }
        let mut lease = daemon.gateway().executor().lease("device check".into(), Arc::new(|_| {})).await;
        for (what, tool, args) in [
            ("press Home", "press_key", json!({"key": "home"})),
            ("read the screen", "get_screen_info", json!({})),
            ("open Settings", "open_app", json!({"name": "com.android.settings"})),
            ("scroll", "scroll_to_find", json!({"direction": "down"})),
            ("screenshot", "take_screenshot", json!({"to_owner": true})),
            ("press Home", "press_key", json!({"key": "home"})),
        ] {
            let began = clock.uptime();
            let outcome = lease.run(&Step::new(tool, args)).await;
            let ms = clock.since(began).as_millis();
            match outcome {
                Ok(done) if done.changed == Some(false) => {
                    tracing::info!("check {run}: note  {what}: no change on the screen, {ms} ms");
                }
                Ok(_) => tracing::info!("check {run}: ok    {what}: {ms} ms"),
                Err(halt) => tracing::info!("check {run}: FAIL  {what}: {}", halt.words()),
            }
        }
        tracing::info!("check {run}: end");
    }
}
