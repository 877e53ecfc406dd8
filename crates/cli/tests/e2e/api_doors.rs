//! The control API from the command line and over MCP.

use crate::{
    api::{OWNER, Served, TOKEN},
    harness::{Process, Tapline},
};
use serde_json::{Value, json};
use std::process::Stdio;

fn name<'a>(screen: &'a str, label: &str) -> &'a str {
    let mut lines = screen.lines().filter_map(|line| line.split_once(' '));
    lines.find(|(_, rest)| rest.starts_with(label)).unwrap_or_else(|| panic!("{screen}")).0
}

async fn out(tapline: &Tapline, args: &[&str]) -> String {
    tapline.run(args).await.expect_code(0).stdout
}

async fn draft(tapline: &Tapline) -> String {
    let chats = out(tapline, &["call", "open_app", r#"{"name": "Messages"}"#]).await;
    out(tapline, &["tap", name(&chats, "Mom")]).await;
    name(&out(tapline, &["type", "On", "my", "way"]).await, "Send").to_owned()
}

#[tokio::test]
async fn names_last_from_one_command_to_the_next_with_no_daemon() {
    let tapline = Tapline::new();
    let home = out(&tapline, &["screen"]).await;
    out(&tapline, &["tap", name(&home, "Settings")]).await;
    assert!(tapline.run(&["tap", name(&home, "Clock")]).await.expect_code(1).stderr.contains("older read"));
    assert!(tapline.run(&["tap", "3"]).await.expect_code(1).stderr.contains("bare number"));
    tapline.run(&["call", "tap", "{text}"]).await.expect_code(2);
    let found = out(&tapline, &["find", "display"]).await;
    assert!(out(&tapline, &["tap", found.split(':').next().unwrap()]).await.contains("Dark theme"));

    let json: Value = serde_json::from_str(&out(&tapline, &["screen", "--json"]).await).unwrap();
    assert!(json["text"].as_str().unwrap().starts_with("1 "));
    out(&tapline, &["do", "open Clock"]).await;
    let moved_on = tapline.run(&["tap", json["elements"][0]["name"].as_str().unwrap(), "--json"]).await;
    assert!(moved_on.expect_code(1).stdout.contains("stale_element"));

    let send = draft(&tapline).await;
    for unasked in [["tap", &send], ["ask", "Now?"]] {
        assert!(tapline.run(&unasked).await.expect_code(1).stderr.contains("tapline run"));
    }
    assert!(tapline.run(&["notifs"]).await.expect_code(1).stderr.contains("switched off"));
    assert!(out(&tapline, &["call"]).await.contains("open_app(name)"));
    assert!(out(&tapline, &["completions", "bash"]).await.contains("notifs"));
}

#[tokio::test]
async fn the_verbs_reach_a_daemon_by_its_folder_or_its_address() {
    let api = Served::start("[tools]\nread_notifications = true\n").await;
    assert!(out(&api.tapline, &["notifs"]).await.contains("notifications, newest first"));
    assert_eq!(out(&api.tapline, &["token"]).await.trim(), TOKEN);
    let mut afar = Tapline::new();
    afar.environment = vec![("TAPLINE_URL".into(), api.url.clone()), ("TAPLINE_TOKEN".into(), TOKEN.into())];
    afar.run(&["screen", "--token", "wrong"]).await.expect_code(2);
    let send = draft(&afar).await;
    let waiting = afar.run(&["tap", &send]).await.expect_code(1).stdout;
    let token = waiting.split("--approval ").nth(1).unwrap().trim();
    api.telegram.press(OWNER, &api.telegram.wait_text(OWNER, "May I?").await, "Allow once");
    name(&out(&api.tapline, &["tap", &send, "--approval", token]).await, "On my way");

    let asking = Process::spawn(afar.command(&["ask", "Heating", "on?"]));
    api.telegram.press(OWNER, &api.telegram.wait_text(OWNER, "Heating on?").await, "Yes");
    assert_eq!(asking.end().await.expect_code(0).stdout, "yes\n");
}

/// The result of one request.
async fn rpc(server: &mut Process, id: u32, method: &str, params: Value) -> Value {
    server
        .type_line(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string())
        .await;
    let rest = server.prints(&format!("\"id\":{id},")).await;
    serde_json::from_str::<Value>(&format!("{{{rest}")).unwrap()["result"].take()
}

#[tokio::test]
async fn mcp_works_alone_and_shares_its_phone() {
    let tapline = Tapline::new();
    let mut command = tapline.command(&["mcp"]);
    command.stdin(Stdio::piped());
    let mut server = Process::spawn(command);
    let client = json!({"name": "test", "version": "1"});
    rpc(
        &mut server,
        1,
        "initialize",
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
    )
    .await;
    server.type_line(r#"{"jsonrpc": "2.0", "method": "notifications/initialized"}"#).await;
    let tools = rpc(&mut server, 2, "tools/list", json!({})).await;
    let hints = |name: &str| {
        tools["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == name).unwrap()["annotations"]
            .clone()
    };
    assert!(hints("tap")["destructiveHint"] == true && hints("get_screen_info")["readOnlyHint"] == true);

    let call = |name: &str, args: Value| json!({"name": name, "arguments": args});
    let home = out(&tapline, &["screen"]).await;
    let tap = call("tap", json!({"element": name(&home, "Settings"), "text": null}));
    let tapped = rpc(&mut server, 3, "tools/call", tap.clone()).await;
    name(tapped["content"][0]["text"].as_str().unwrap(), "Display");
    assert_eq!(rpc(&mut server, 4, "tools/call", tap).await["isError"], true);
    let picture = rpc(&mut server, 5, "tools/call", call("take_screenshot", json!({}))).await;
    assert_eq!(picture["content"][1]["mimeType"], "image/jpeg");
    server.stop().await;
}

#[tokio::test]
async fn a_task_meant_for_an_address_is_not_done_on_the_simulator_instead() {
    let tapline = Tapline::new();
    for (args, code) in [(&["do", "open Clock"][..], 2), (&["do", "open Clock", "--phone", "sim"], 0)] {
        let mut command = tapline.command(args);
        command.env("TAPLINE_URL", "http://127.0.0.1:1");
        Process::spawn(command).end().await.expect_code(code);
    }
}

#[tokio::test]
async fn the_consoles_token_is_not_given_out_as_the_apis() {
    let tapline = Tapline::with_config("console.token = 'one-for-both'\napi.token = 'one-for-both'");
    let _daemon = tapline.start().await;
    assert_eq!(tapline.run(&["token"]).await.expect_code(1).stdout, "");
}
