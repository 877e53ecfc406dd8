//! Every secret that the settings' schema knows is planted, and then looked for in all that
//! Tapline writes. The planted keys look like no vendor's, so masking by pattern cannot hide a leak.

use crate::{console::client, faults::files_in, harness::Tapline};
use base64::{Engine, prelude::BASE64_STANDARD};
use futures_util::future::join_all;
use serde_json::{Value, json};
use std::sync::{Arc, Mutex};
use tapline_daemon::Settings;
use tapline_testkit::chat::FakeTelegram;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    task::JoinSet,
};

const MARK: &str = "Pl4nted";
const OWNER: i64 = 7;

fn planted(section: &str, key: &str) -> String {
    format!("{MARK}X{section}X{key}X").replace('_', "")
}

/// Each setting's section, key and schema.
fn settings() -> Vec<(String, String, Value)> {
    let schema = tapline_config::schema::<Settings>();
    let within = |table: &Value| table["properties"].as_object().unwrap().clone();
    let keys_of = |(section, table): (String, Value)| {
        within(&table).into_iter().map(move |(key, schema)| (section.clone(), key, schema))
    };
    within(&schema).into_iter().flat_map(keys_of).collect()
}

fn secrets() -> impl Iterator<Item = (String, String)> {
    let secret = settings().into_iter().filter(|(.., schema)| schema.to_string().contains("writeOnly"));
    secret.map(|(section, key, _)| (section, key))
}

/// Stands for every vendor and proxy. It refuses each request, and quotes the keys that it held.
struct Echo {
    address: String,
    heard: Arc<Mutex<String>>,
    _serving: JoinSet<()>,
}

impl Echo {
    async fn start(status: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (address, heard) = (listener.local_addr().unwrap().to_string(), Arc::<Mutex<String>>::default());
        let (mut serving, noted) = (JoinSet::new(), heard.clone());
        serving.spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(Self::refuse(BufReader::new(stream), status, noted.clone()));
            }
        });
        Self { address, heard, _serving: serving }
    }

    async fn refuse(mut stream: BufReader<TcpStream>, status: u16, heard: Arc<Mutex<String>>) -> Option<()> {
        let mut request = String::new();
        while !request.ends_with("\r\n\r\n") {
            stream.read_line(&mut request).await.ok().filter(|length| *length > 0)?;
        }
        let after = |start| request.split_once(start).and_then(|(_, rest)| rest.lines().next());
        let mut body = vec![0; after("content-length: ").map_or(0, |length| length.parse().unwrap())];
        stream.read_exact(&mut body).await.ok()?;
        let login = after(" Basic ").map(|login| BASE64_STANDARD.decode(login).unwrap()).unwrap_or_default();
        let all = [request.as_bytes(), &body, &login].map(String::from_utf8_lossy).join(" ");
        let keys: Vec<_> = all.split([' ', '\r', '"', '/', '?']).filter(|word| word.contains(MARK)).collect();
        let said = format!("bad key {}", keys.join(" "));
        heard.lock().unwrap().push_str(&said);
        let body = json!({
            "ok": false, "code": 1, "errcode": 1, "ret": 1, "error_code": status,
            "description": said, "message": said, "msg": said, "errmsg": said, "error": {"message": said},
        });
        let body = body.to_string();
        let head =
            format!("content-type: application/json\r\nconnection: close\r\ncontent-length: {}", body.len());
        stream.write_all(format!("HTTP/1.1 {status} {said}\r\n{head}\r\n\r\n{body}").as_bytes()).await.ok()
    }

    /// Every address leads here, and every secret is planted.
    fn config(&self, proxied: bool, without: &str) -> String {
        let secrets: Vec<_> = secrets().collect();
        let lines = settings().into_iter().filter(|(section, ..)| section != without).filter_map(
            |(section, key, _)| {
                let secret = planted(&section, &key);
                let value = match (&*section, &*key) {
                    (_, "proxy") if !proxied => return None,
                    (_, "proxy") => format!("http://me:{secret}@{}", self.address),
                    (_, "extra_headers") => format!("x-workspace: {secret}"),
                    ("cloud", "url") => format!("ws://{}", self.address),
                    (_, key) if key.ends_with("url") => format!("http://{}", self.address),
                    ("telegram", "token") => format!("4242:{secret}"),
                    ("api", "enabled") => "true".into(),
                    (_, "name" | "app_id" | "client_id") => "102".into(),
                    _ if secrets.contains(&(section.clone(), key.clone())) => secret,
                    _ => return None,
                };
                Some(format!("{section}.{key} = '{value}'\n"))
            },
        );
        lines.collect()
    }
}

#[track_caller]
fn expect_no_key(places: &[(String, String)]) {
    let lines = places.iter().flat_map(|(place, text)| text.lines().map(move |line| (place, line)));
    let leaks = lines.filter_map(|(place, line)| {
        let at = line.find(MARK)?;
        Some((
            place,
            &line[line.floor_char_boundary(at.saturating_sub(100))..line.floor_char_boundary(at + 40)],
        ))
    });
    let leaks: std::collections::BTreeSet<_> = leaks.collect();
    assert!(leaks.is_empty(), "{leaks:#?}");
}

/// With `chat`, Telegram works, so that errors reach a chat app too. Returns what the echo heard.
async fn no_key_shows(status: u16, proxied: bool, chat: Option<FakeTelegram>) -> String {
    let echo = Echo::start(status).await;
    let tapline = Tapline::with_config(&match &chat {
        Some(chat) => format!("{}{}owners = [{OWNER}]", echo.config(proxied, "telegram"), chat.config()),
        None => echo.config(proxied, ""),
    });
    let daemon = tapline.start().await;
    let link = daemon.prints("Console: ").await;
    let call = async |path: String, body: Option<Value>| {
        let url = format!("{}{path}", link.split("/signin").next().unwrap());
        let request = body.map_or_else(|| client().get(&url), |body| client().post(&url).json(&body));
        let response = request.bearer_auth(planted("console", "token")).send().await.unwrap();
        assert!(![401, 404, 405].contains(&response.status().as_u16()), "{path}: {response:?}");
        (path, response.text().await.unwrap())
    };

    let mut places = vec![call("/api/chat".into(), Some(json!({"text": "/doctor"}))).await];
    let tests = secrets().map(|(section, _)| call(format!("/api/settings/{section}/test"), Some(json!({}))));
    places.extend(join_all(tests).await);
    places.push(call("/api/settings/model/models".into(), Some(json!({}))).await);
    for (command, code) in [(&["doctor"][..], 1), (&["do", "think of a number"], 1)] {
        let ended = tapline.run(command).await.expect_code(code);
        places.push((command[0].into(), ended.stdout + &ended.stderr));
    }
    if let Some(chat) = chat {
        chat.say(OWNER, tapline_testkit::chat::Media::Voice(b"OggS".into(), String::new()));
        chat.say(OWNER, "think of a colour");
        chat.say(OWNER, "/doctor");
        chat.wait_text(OWNER, "✗ Model").await;
        chat.wait_text(OWNER, "Not done").await;
        places.push(("chat".into(), format!("{:#?}", chat.sent(OWNER))));
    }
    let task = daemon.logs("task started task=").await;
    let task = task.split(' ').next().unwrap();
    let pages = "settings llm channels status about activity chat cloud programs tasks audit audit/export";
    let of_task = [format!("tasks/{task}"), format!("tasks/{task}/export")];
    for page in pages.split(' ').map(str::to_owned).chain(of_task) {
        places.push(call(format!("/api/{page}"), None).await);
    }

    let ended = daemon.stop().await;
    places.push(("log".into(), ended.stdout + &ended.stderr));
    let files = files_in(&tapline.data).into_iter();
    places.extend(
        files.map(|(name, bytes)| (name.display().to_string(), String::from_utf8_lossy(&bytes).into())),
    );
    expect_no_key(&places);
    echo.heard.lock().unwrap().clone()
}

#[tokio::test]
async fn servers_that_quote_a_key_get_it_no_further() {
    let heard = join_all([200, 401].map(|status| no_key_shows(status, false, None))).await.concat();
    let heard = heard + &no_key_shows(400, false, Some(FakeTelegram::start().await)).await;
    let sent = secrets().filter(|(section, key)| key != "proxy" && section != "console" && section != "api");
    let unused: Vec<_> = sent.filter(|(section, key)| !heard.contains(&planted(section, key))).collect();
    assert!(unused.is_empty(), "these were never sent, so nothing is shown of them: {unused:?}");
}

#[tokio::test]
async fn nor_do_proxies_that_quote_their_password() {
    let heard = join_all([400, 407].map(|status| no_key_shows(status, true, None))).await.concat();
    assert!(heard.contains(&planted("model", "proxy")) && heard.contains(&planted("telegram", "proxy")));
}

#[tokio::test]
async fn a_broken_config_is_explained_without_its_keys() {
    let (echo, mut places) = (Echo::start(401).await, Vec::new());
    for (section, key) in secrets() {
        let (secret, others) = (planted(&section, &key), echo.config(false, &section));
        for line in [
            format!("{key} = {secret}"),
            format!("{key} = \"{secret}"),
            format!("{key} = “{secret}”"),
            format!("{key} = ['{secret}']"),
            format!("{key}s = '{secret}'"),
            format!("{key} = ''\n{secret} = ''"),
            format!("{key} = '{secret}'\n{key} = '{secret}'"),
        ] {
            let tapline = Tapline::with_config(&format!("{others}[{section}]\n{line}\n"));
            let ended = tapline.run(&["do", "open Clock"]).await.expect_code(2);
            places.push((line.replace(MARK, ""), ended.stdout + &ended.stderr));
        }
    }
    for proxy in ["me:KEY@", "ftp://me:KEY@127.0.0.1", "http://me:KEY@127.0.0.1:port"] {
        let tapline = Tapline::with_config(&format!("network.proxy = '{}'", proxy.replace("KEY", MARK)));
        let ended = tapline.run(&["do", "open Clock"]).await.expect_code(2);
        places.push((proxy.into(), ended.stdout + &ended.stderr));
    }
    expect_no_key(&places);
}
