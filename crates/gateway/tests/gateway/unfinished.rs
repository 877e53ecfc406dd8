//! A step that was begun is in the chat, in `/last` and in the audit log, however its task ends.

use crate::rig::*;
use std::time::Duration;
use tapline_gateway::AuditEvent;
use tapline_sim::Fault;

const UNCERTAIN: &str = "open Clock (begun, and may have been done)";

async fn half_way_through_a_step() -> Rig {
    let rig = Rig::new();
    rig.phone.inject_fault(Fault::SlowAnimations(Duration::from_secs(3)));
    rig.say(ANN, "open Clock").await;
    while rig.phone.actions().is_empty() {
        rig.clock.sleep(Duration::from_millis(10)).await;
    }
    rig
}

async fn expect_the_step_everywhere(rig: &Rig) {
    rig.hears(ANN, &format!("My last actions:\n· {UNCERTAIN}")).await;
    rig.say(ANN, "/last").await;
    rig.hears(ANN, &format!("1. {UNCERTAIN}")).await;
    let audited = rig.gateway.audit_log(100).into_iter().filter(|entry| {
        matches!(&entry.what, AuditEvent::Step { step, result, .. } if step.starts_with("open_app") && result.contains("may have"))
    });
    assert_eq!(audited.count(), 1);
}

#[tokio::test(start_paused = true)]
async fn after_a_stop() {
    let rig = half_way_through_a_step().await;
    rig.say(ANN, "/stop").await;
    expect_the_step_everywhere(&rig).await;
}

#[tokio::test(start_paused = true)]
async fn after_a_crash() {
    let rig = half_way_through_a_step().await;
    expect_the_step_everywhere(&Rig::open(rig.crash(), rig.clock.clone())).await;
}

#[tokio::test(start_paused = true)]
async fn after_a_failure() {
    let rig = Rig::new();
    rig.script([open("Clock"), ("finish", serde_json::json!({"summary": "No luck.", "success": false}))]);
    rig.say(ANN, "set an alarm").await;
    rig.hears(ANN, "My last actions:\n· open Clock\n").await;
}
