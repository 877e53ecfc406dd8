//! Every command, route and page, on a small and a large installation: median milliseconds.

use crate::{
    Targets, Times,
    harness::{Process, Tapline},
    installation::{self, API_TOKEN, CONSOLE_TOKEN, OWNER},
};
use reqwest::{Client, Method};
use serde_json::{Value, json};
use std::{process::Stdio, time::Instant};
use tapline_testkit::chat::FakeTelegram;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::Command,
};

const RUNS: usize = 21;
/// So that the figures hold none of the phone's own waiting.
const SIM: &str = "sim:instant";
const COMMANDS: &[&str] = &[
    "--version",
    "do|open Settings",
    "do|find Mom in list 0",
    "script|data/scripts/settings.txt",
    "screen",
    "screen|--from|list/0.xml",
    "find|Display",
    r#"call|press_key|{"key": "home"}"#,
    "call|take_screenshot",
    "call",
    "token",
    "doctor",
];
const DAEMON_COMMANDS: &[&str] = &["pair", "console"];
const CHAT_COMMANDS: &[&str] = &[
    "/help",
    "/status",
    "/last",
    "/screenshot",
    "/routines",
    "/schedules",
    "/skills",
    "/usage",
    "/allowed",
    "/doctor",
    "/stop",
];
/// `TASK` stands for the oldest task on the first page.
const CONSOLE_ROUTES: &[&str] = &[
    "GET /",
    "GET /api/about",
    "GET /api/status",
    "GET /api/activity",
    "GET /api/chat",
    "GET /api/screen.jpg",
    "GET /api/tasks",
    "GET /api/tasks?after=TASK",
    "GET /api/tasks/TASK",
    "GET /api/tasks/TASK/export",
    "GET /api/tasks/TASK/script",
    "GET /api/audit",
    "GET /api/audit?after=2000-01-01T00:00:00Z",
    "GET /api/audit/export",
    "GET /api/library/routines",
    "GET /api/library/routines/list%200",
    r##"POST /api/library/routines {"name": "list 0", "was": "list 0", "text": "#when find {text} in list 0\n#launch Contacts\n#type \"{text}\""}"##,
    r##"POST /api/script-check {"text": "#launch Clock"}"##,
    "GET /api/schedules",
    "GET /api/skills",
    "GET /api/tools",
    r#"POST /api/tools/clipboard {"on": true}"#,
    "GET /api/settings",
    "POST /api/settings {}",
    "POST /api/settings/telegram/test {}",
    "GET /api/llm",
    "GET /api/channels",
    "GET /api/cloud",
    "GET /api/programs",
    "POST /api/pairing {}",
    "POST /api/links {}",
    "POST /api/by-hand/look {}",
    r#"POST /api/by-hand/run {"tool": "open_app", "args": {"name": "Settings"}}"#,
];
const API_ROUTES: &[&str] = &[
    "GET /tools",
    "GET /openapi.json",
    r#"POST /tools/open_app {"name": "Settings"}"#,
    "POST /tools/take_screenshot {}",
];
const MCP_READ: &str =
    r#"{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "get_screen_info"}}"#;

type Column = Vec<(String, f64)>;

pub async fn measure(targets: &mut Targets, with_pages: bool) {
    let (one, other) = (FakeTelegram::start().await, FakeTelegram::start().await);
    let (small, large) =
        (installation::small(&one.config()).await, installation::large(&other.config()).await);
    let columns = [column(&small, &one, with_pages).await, column(&large, &other, with_pages).await];
    print_table("small | large", &columns);
    targets.at_most("start to ready, large, ms", columns[1][0].1, 50.0);

    let reads = [
        screen_reads(&small, SIM, "Display").await,
        screen_reads(&small, "recorded:list", "Parcel 200").await,
    ];
    print_table("Settings | 2,000 nodes", &reads);
    targets.at_most("the slowest door's read, ms", reads[0].iter().map(|row| row.1).fold(0.0, f64::max), 5.0);
}

fn print_table(heads: &str, [left, right]: &[Column; 2]) {
    println!("\n| ms | {heads} |\n|---|---|---|");
    left.iter()
        .zip(right)
        .for_each(|((name, left), (_, right))| println!("| {name} | {left:.1} | {right:.1} |"));
}

async fn start(tapline: &Tapline, phone: &str) -> Process {
    Process::spawn(tapline.command(&["run", "--phone", phone])).ready().await
}

async fn median(work: impl AsyncFnMut()) -> f64 {
    Times::of(RUNS, work).await.ms(50)
}

async fn column(tapline: &Tapline, telegram: &FakeTelegram, with_pages: bool) -> Column {
    let mut starts = Vec::new();
    for _ in 0..RUNS {
        let began = Instant::now();
        let daemon = start(tapline, SIM).await;
        starts.push(began.elapsed());
        daemon.kill().await;
    }
    let mut rows = vec![("start to ready, after a kill".to_owned(), Times(starts).ms(50))];
    for line in COMMANDS {
        rows.push((
            format!("tapline {}, alone", line.replace('|', " ")),
            command(tapline, SIM, line, "").await,
        ));
    }
    let daemon = start(tapline, SIM).await;
    for line in COMMANDS.iter().chain(DAEMON_COMMANDS) {
        rows.push((format!("tapline {}", line.replace('|', " ")), command(tapline, SIM, line, "").await));
    }
    for text in CHAT_COMMANDS {
        rows.push((format!("{text} in Telegram"), chat_command(telegram, text).await));
    }
    let (link, api) = (daemon.prints("Console: ").await, daemon.logs("API: ").await);
    let console = link.split("/signin").next().unwrap();
    let listed = Client::builder().no_proxy().build().unwrap().get(format!("{console}/api/tasks"));
    let listed: Value = listed.bearer_auth(CONSOLE_TOKEN).send().await.unwrap().json().await.unwrap();
    let task = listed["tasks"].as_array().unwrap().last().unwrap()["task"].to_string();
    for (origin, token, lines) in [(console, CONSOLE_TOKEN, CONSOLE_ROUTES), (&api, API_TOKEN, API_ROUTES)] {
        for line in lines {
            let name = line.split(" {").next().unwrap().to_owned();
            rows.push((name, route(origin, token, &line.replace("TASK", &task), "").await));
        }
    }
    if with_pages {
        rows.extend(pages(&link).await);
    }
    daemon.stop().await;
    rows
}

async fn screen_reads(tapline: &Tapline, phone: &str, shown: &str) -> Column {
    let mut rows = vec![("MCP on stdio, alone".to_owned(), mcp_on_stdio(tapline, phone, shown).await)];
    let daemon = start(tapline, phone).await;
    let api = daemon.logs("API: ").await;
    rows.extend([
        ("MCP on stdio, to a daemon".into(), mcp_on_stdio(tapline, phone, shown).await),
        ("MCP over HTTP".into(), route(&api, API_TOKEN, &format!("POST /mcp {MCP_READ}"), shown).await),
        ("GET /screen".into(), route(&api, API_TOKEN, "GET /screen", shown).await),
        ("tapline screen".into(), command(tapline, phone, "screen", shown).await),
    ]);
    daemon.stop().await;
    rows
}

/// `line` is the arguments, with bars between them.
async fn command(tapline: &Tapline, phone: &str, line: &str, shown: &str) -> f64 {
    let args: Vec<_> = ["--phone", phone].into_iter().chain(line.split('|')).collect();
    median(async || {
        let ended = tapline.command(&args).output().await.unwrap();
        assert!(
            ended.status.success() && String::from_utf8_lossy(&ended.stdout).contains(shown),
            "{line}: {ended:?}"
        );
    })
    .await
}

/// To the first piece of its answer. The pauses keep the vendor's pace out of the figure.
async fn chat_command(telegram: &FakeTelegram, text: &str) -> f64 {
    let mut times = Vec::new();
    for _ in 0..3 {
        let mut last = None;
        while last != Some(telegram.sent(OWNER).len()) {
            last = Some(telegram.sent(OWNER).len());
            tokio::time::sleep(std::time::Duration::from_millis(1200)).await;
        }
        let (newest, began) = (telegram.sent(OWNER).last().map(|sent| sent.id), Instant::now());
        telegram.say(OWNER, text);
        telegram.wait_for(OWNER, text, |sent| Some(sent.id) > newest).await;
        times.push(began.elapsed());
    }
    Times(times).ms(50)
}

/// `line` is the method, the path and any body.
async fn route(origin: &str, token: &str, line: &str, shown: &str) -> f64 {
    let (http, mut words) = (Client::builder().no_proxy().build().unwrap(), line.splitn(3, ' '));
    let [method, path, body] = [(); 3].map(|()| words.next().unwrap_or_default());
    median(async || {
        let request =
            http.request(method.parse::<Method>().unwrap(), format!("{origin}{path}")).bearer_auth(token);
        let request = request.header("accept", "application/json, text/event-stream");
        let response =
            request.header("content-type", "application/json").body(body.to_owned()).send().await.unwrap();
        let (status, answer) = (response.status(), response.text().await.unwrap());
        assert!(status.is_success() && answer.contains(shown), "{line}: {answer}");
    })
    .await
}

async fn mcp_on_stdio(tapline: &Tapline, phone: &str, shown: &str) -> f64 {
    let mut server = tapline
        .command(&["mcp", "--phone", phone])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut to, mut from) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
    let mut ask = async |lines: &str| {
        to.write_all(format!("{lines}\n").as_bytes()).await.unwrap();
        from.next_line().await.unwrap().unwrap()
    };
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}});
    ask(&json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}).to_string()).await;
    ask(&format!("{}\n{MCP_READ}", json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))).await;
    let ms = median(async || assert!(ask(MCP_READ).await.contains(shown))).await;
    drop(to);
    assert!(server.wait().await.unwrap().success());
    ms
}

async fn pages(link: &str) -> Column {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../web/browser/timing.js");
    let ended = Command::new("node").args([script, link]).stderr(Stdio::inherit()).output().await.unwrap();
    serde_json::from_slice(&ended.stdout).unwrap()
}
