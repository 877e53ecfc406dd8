//! `cargo bench -p tapline --bench doors`: a read of the simulated screen through each door of the
//! real binary. Each figure is the whole read, so what the door adds is less.
#![expect(clippy::disallowed_methods, clippy::unwrap_used, reason = "a benchmark in real time")]

#[path = "../tests/e2e/harness.rs"]
#[expect(dead_code, reason = "shared with the tests")]
mod harness;

use harness::Tapline;
use serde_json::json;
use std::{process::Stdio, time::Instant};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

const READS: usize = 200;
const TOKEN: &str = "for-the-benchmark";
const SHOWN: &str = "Display";

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let tapline = Tapline::with_config(&format!("[api]\nenabled = true\ntoken = '{TOKEN}'\n"));
    tapline.run(&["do", "open Settings"]).await.expect_code(0);
    let read =
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "get_screen_info"}});
    over_stdio("MCP on stdio, alone", &tapline, &read.to_string()).await;

    let daemon = tapline.start().await;
    let (url, http) = (daemon.logs("API: ").await, reqwest::Client::builder().no_proxy().build().unwrap());
    let body = async |request: reqwest::RequestBuilder| {
        request.bearer_auth(TOKEN).send().await.unwrap().text().await.unwrap()
    };
    time("HTTP", SHOWN, async || body(http.get(format!("{url}/screen"))).await).await;
    let mcp = || {
        http.post(format!("{url}/mcp")).header("accept", "application/json, text/event-stream").json(&read)
    };
    time("MCP over HTTP", SHOWN, async || body(mcp()).await).await;
    over_stdio("MCP on stdio, to the daemon", &tapline, &read.to_string()).await;
    let printed =
        async |arg| String::from_utf8(tapline.command(&[arg]).output().await.unwrap().stdout).unwrap();
    time("tapline screen", SHOWN, async || printed("screen").await).await;
    time("  of which starting a process", "tapline", async || printed("--version").await).await;
    daemon.stop().await;
}

async fn over_stdio(door: &str, tapline: &Tapline, read: &str) {
    let mut server = tapline.command(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut to, mut from) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
    let mut ask = async |lines: &str| {
        to.write_all(format!("{lines}\n").as_bytes()).await.unwrap();
        from.next_line().await.unwrap().unwrap()
    };
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}});
    ask(&json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}).to_string()).await;
    ask(&format!("{}\n{read}", json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))).await;
    time(door, SHOWN, async || ask(read).await).await;
    drop(to);
    assert!(server.wait().await.unwrap().success());
}

async fn time(door: &str, expected: &str, mut read: impl AsyncFnMut() -> String) {
    let mut times = Vec::new();
    for _ in 0..READS {
        let began = Instant::now();
        let answer = read().await;
        times.push(began.elapsed());
        assert!(answer.contains(expected), "{answer}");
    }
    times.sort();
    println!("{door} (target 5 ms): least {:.1?}, median {:.1?}", times[0], times[READS / 2]);
}
