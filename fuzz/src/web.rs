//! The daemon's listeners, on loopback, and MCP on a pair of streams.

use crate::{Parser, TOKEN, daemon::Rig, taken, text};
use serde_json::Value;
use std::{sync::Arc, time::Duration};
use tapline_daemon::web::api::mcp;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, duplex},
    net::TcpStream,
};

/// A write to one of these can connect to an address that the input names, or open the LAN.
const READ_ONLY: [&str; 5] = ["/api/settings", "/api/llm", "/api/channels", "/api/reader", "/api/lan"];
/// The phone of these tests has no picture to give.
const PHONE_UNREACHABLE: u16 = 503;

/// An input is a signed-in browser's request, in the form that [`exchange`] takes.
pub fn console() -> Parser {
    let rig = Rig::with(&[("TAPLINE_CONSOLE__PORT", "0"), ("TAPLINE_CONSOLE__TOKEN", TOKEN)]);
    let console = rig.runtime.block_on(async { rig.daemon.add_console(Vec::new()) }).expect("a console");
    serve(&rig);
    let port = console.port().expect("a port");
    let mut session = sign_in(&rig, port);
    Box::new(move |input| {
        let request = text(input);
        let line = request.lines().next().unwrap_or_default();
        if !line.starts_with("GET ") && READ_ONLY.iter().any(|path| line.contains(path)) {
            return false;
        }
        let (status, _) = exchange(&rig, port, &format!("Session {session}"), &request);
        if status == 401 {
            session = sign_in(&rig, port);
        }
        status < 300
    })
}

fn sign_in(rig: &Rig, port: u16) -> String {
    let (_, body) = exchange(rig, port, &format!("Bearer {TOKEN}"), "POST /api/signin");
    let body: Value = serde_json::from_str(&body).expect("JSON");
    body["session"].as_str().expect("a session").into()
}

/// An input is a program's request to the API's port, in the form that [`exchange`] takes.
pub fn mcp_over_http() -> Parser {
    let rig = Rig::with(&[
        ("TAPLINE_API__ENABLED", "true"),
        ("TAPLINE_API__PORT", "0"),
        ("TAPLINE_API__TOKEN", TOKEN),
    ]);
    serve(&rig);
    let port = rig.daemon.api().port().expect("a port");
    Box::new(move |input| {
        let (status, body) = exchange(&rig, port, &format!("Bearer {TOKEN}"), &text(input));
        status < 300 && body.contains(r#""result":"#)
    })
}

/// An input is what a client writes after the handshake. Nothing in it may end the session.
pub fn mcp_over_streams() -> Parser {
    const HANDSHAKE: &str = r#"{"jsonrpc":"2.0","id":"first","method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"a","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}"#;
    const LAST: &str = r#"{"jsonrpc":"2.0","id":"still-there","method":"ping"}"#;
    let rig = Rig::new();
    Box::new(move |input| {
        let (runtime, daemon) = rig.parts();
        let ((mut client_out, server_in), (server_out, mut client_in)) = (duplex(4096), duplex(4096));
        let writing = async move {
            let lines = format!("{HANDSHAKE}\n{}\n{LAST}\n", text(input));
            client_out.write_all(lines.as_bytes()).await.expect("it reads to the end");
            // Hanging up cancels the calls that are under way.
            daemon.clock().sleep(Duration::from_secs(60)).await;
        };
        let serving = mcp::serve(Arc::new(daemon.api().clone()), server_in, server_out);
        let mut output = String::new();
        let (served, (), read) =
            runtime.block_on(async { tokio::join!(serving, writing, client_in.read_to_string(&mut output)) });
        rig.stop_tasks();
        assert!(taken(served).is_some() && read.is_ok());
        let answers: Vec<Value> =
            output.lines().map(|line| serde_json::from_str(line).expect("each line is JSON")).collect();
        assert!(answers.iter().all(|answer| answer["jsonrpc"] == "2.0"));
        assert!(answers.iter().any(|answer| answer["id"] == "still-there"), "{output:.500}");
        answers.iter().filter(|answer| answer.get("result").is_some()).count() > 2
    })
}

fn serve(rig: &Rig) {
    let _inside = rig.runtime.enter();
    rig.daemon.serve();
    // A paused clock jumps to its next timer at each wait for a socket. These keep the jumps short.
    let clock = rig.daemon.clock().clone();
    tokio::spawn(async move {
        loop {
            clock.sleep(Duration::from_millis(100)).await;
        }
    });
}

/// `request` is a method and a path, lines of headers, an empty line and the body. Returns the
/// answer's status and body.
fn exchange(rig: &Rig, port: u16, authorization: &str, request: &str) -> (u16, String) {
    let (head, body) = request.split_once("\n\n").unwrap_or((request, ""));
    let mut lines = head.lines();
    let line = lines.next().unwrap_or_default();
    let headers: String = lines.map(|header| format!("{header}\r\n")).collect();
    let request = format!(
        "{line} HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\nauthorization: {authorization}\r\n\
         content-type: application/json\r\ncontent-length: {}\r\n{headers}\r\n{body}",
        body.len()
    );
    // Outside the runtime, so that no time passes on its clock.
    let stream = std::net::TcpStream::connect(("127.0.0.1", port)).expect("a connection");
    stream.set_nonblocking(true).expect("a socket");
    let answer = rig.runtime.block_on(async {
        let mut stream = TcpStream::from_std(stream).expect("a socket");
        // A request may be refused before all of it is written.
        stream.write_all(request.as_bytes()).await.ok();
        let mut answer = Vec::new();
        let is_endless = |answer: &[u8]| text(answer).contains("\ncontent-type: text/event-stream");
        while stream.read_buf(&mut answer).await.is_ok_and(|count| count > 0) && !is_endless(&answer) {}
        text(&answer).into_owned()
    });
    rig.stop_tasks();
    let status = answer.split(' ').nth(1).and_then(|status| status.parse().ok()).expect("a status");
    assert!(status < 500 || status == PHONE_UNREACHABLE, "{answer:.1000}");
    assert!(!answer.contains(TOKEN));
    (status, answer.split_once("\r\n\r\n").unwrap_or_default().1.into())
}
