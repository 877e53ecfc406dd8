//! The console's guards and its settings API. Its pages are tested by `scripts/test-console`.

use crate::harness::{Process, Tapline};
use reqwest::{Client, Method, RequestBuilder, redirect::Policy};
use serde_json::{Value, json};
use tapline_testkit::{
    chat::{Discord, Fake, FakeTelegram, Vendor},
    model::{FakeModel, FakeReply},
};

const TOKEN: &str = "a-short-token";

pub fn client() -> Client {
    Client::builder().no_proxy().redirect(Policy::none()).build().unwrap()
}

struct Console {
    daemon: Process,
    tapline: Tapline,
    link: String,
    origin: String,
}

impl Console {
    async fn start(config: &str) -> Self {
        Self::of(Tapline::with_config(&format!("[console]\ntoken = '{TOKEN}'\n{config}"))).await
    }

    async fn of(tapline: Tapline) -> Self {
        let daemon = tapline.start().await;
        let link = daemon.prints("Console: ").await;
        Self { origin: link.split("/signin").next().unwrap().into(), link, daemon, tapline }
    }

    fn stranger(&self, method: Method, path: &str) -> RequestBuilder {
        client().request(method, format!("{}{path}", self.origin))
    }

    fn browser(&self, session: &str, method: Method, path: &str) -> RequestBuilder {
        self.stranger(method, path).header("authorization", format!("Session {session}"))
    }

    async fn status_for(&self, session: &str) -> u16 {
        answer(self.browser(session, Method::GET, "/api/llm")).await.0
    }

    async fn get(&self, path: &str) -> Value {
        answer(self.stranger(Method::GET, path).bearer_auth(TOKEN)).await.1
    }

    async fn post(&self, path: &str, body: Value) -> (u16, Value) {
        answer(self.stranger(Method::POST, path).bearer_auth(TOKEN).json(&body)).await
    }

    fn file(&self) -> String {
        std::fs::read_to_string(self.tapline.home().join("channels.toml")).unwrap()
    }
}

async fn answer(request: RequestBuilder) -> (u16, Value) {
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap_or_default())
}

/// Follows a link as the page does, and gives the session key.
pub async fn session_from(link: &str) -> Option<String> {
    let response = client().post(link.trim().replace("/signin", "/api/signin")).send().await.unwrap();
    assert!(!response.headers().contains_key("set-cookie"));
    Some(response.json::<Value>().await.unwrap()["session"].as_str()?.to_owned())
}

#[tokio::test]
async fn only_the_token_or_a_fresh_link_gets_in() {
    let console = Console::start("").await;
    for path in ["/api/about", "/api/llm", "/api/events", "/api/screen.jpg", "/api/sessions", "/api/car"] {
        let response = console.stranger(Method::GET, path).send().await.unwrap();
        assert_eq!(response.status(), 401, "{path}");
        assert!(
            response.headers()["content-security-policy"].to_str().unwrap().starts_with("default-src 'none'")
        );
    }
    let session = session_from(&console.link).await.unwrap();
    assert_eq!(session_from(&console.link).await, None);
    let another = console.tapline.run(&["console"]).await.expect_code(0).stdout;
    assert!(session_from(&another).await.is_some());

    assert_eq!(console.status_for(&session).await, 200);
    assert_eq!(console.status_for(&format!("{session}1")).await, 401);
    for (name, value) in [
        ("host", "rebound.test"),
        ("host", "127.0.0.1.rebound.test"),
        ("origin", "http://127.0.0.1"),
        ("origin", "null"),
        ("sec-fetch-site", "same-site"),
    ] {
        let request = console.browser(&session, Method::GET, "/api/llm").header(name, value);
        let (status, body) = answer(request).await;
        assert_eq!((status, &body["error"]["code"]), (403, &json!("forbidden")), "{name}: {value}");
    }

    assert_eq!(console.post("/api/settings", json!({"console": {"token": "another-token"}})).await.0, 200);
    assert_eq!(console.status_for(&session).await, 401);
    assert!(!console.daemon.stop().await.stderr.contains(TOKEN));
}

#[tokio::test]
async fn signing_out_ends_that_session_with_its_stream_and_tickets_and_no_other() {
    let console = Console::start("").await;
    let another = console.tapline.run(&["console"]).await.expect_code(0).stdout;
    let leaves = session_from(&console.link).await.unwrap();
    let stays = session_from(&another).await.unwrap();
    let events =
        console.stranger(Method::GET, &format!("/api/events?session={leaves}")).send().await.unwrap();
    let ticket = console.browser(&leaves, Method::POST, "/api/tickets").json(&json!({"path": "/api/audit"}));
    let download = answer(ticket).await.1["url"].as_str().unwrap().to_owned();
    assert_eq!(answer(console.stranger(Method::GET, &download)).await.0, 200);
    assert_eq!(answer(console.stranger(Method::GET, &download.replace("audit", "llm"))).await.0, 401);

    assert_eq!(answer(console.browser(&leaves, Method::DELETE, "/api/session")).await.0, 204);
    assert!(events.text().await.unwrap().contains("connected"));
    assert_eq!(answer(console.stranger(Method::GET, &download)).await.0, 401);
    console.daemon.kill().await;
    let console = Console::of(console.tapline).await;
    assert_eq!(console.status_for(&leaves).await, 401);
    assert_eq!(console.status_for(&stays).await, 200);
}

#[tokio::test]
async fn emptying_the_token_brings_back_no_old_browser_and_no_old_token() {
    let console = Console::of(Tapline::with_config("")).await;
    let session = session_from(&console.link).await.unwrap();
    let generated = console.tapline.run(&["console", "--token"]).await.expect_code(0).stdout;
    let set = console.browser(&session, Method::POST, "/api/settings");
    assert_eq!(answer(set.json(&json!({"console": {"token": TOKEN}}))).await.0, 200);
    assert_eq!(console.post("/api/settings", json!({"console": {"token": ""}})).await.0, 200);
    assert_eq!(console.status_for(&session).await, 401);
    assert_eq!(answer(console.stranger(Method::GET, "/api/llm").bearer_auth(generated.trim())).await.0, 401);
}

#[tokio::test]
async fn a_short_token_in_the_file_opens_nothing_and_ends_the_old_sessions() {
    let console = Console::start("").await;
    let session = session_from(&console.link).await.unwrap();
    console.daemon.kill().await;
    console.tapline.write_config("[console]\ntoken = '1'\n");
    let console = Console::of(console.tapline).await;
    console.daemon.logs("could be guessed").await;
    assert_eq!(answer(console.stranger(Method::GET, "/api/llm").bearer_auth("1")).await.0, 401);
    assert_eq!(console.status_for(&session).await, 401);
    assert!(session_from(&console.link).await.is_some());
}

#[tokio::test]
async fn guesses_are_limited_without_locking_a_browser_out() {
    let console = Console::start("").await;
    let guess =
        async |token: &str| answer(console.stranger(Method::GET, "/api/llm").bearer_auth(token)).await.0;
    for _ in 0..10 {
        assert_eq!(guess("wrong").await, 401);
    }
    assert_eq!((guess("wrong").await, guess(TOKEN).await), (429, 429));
    let session = session_from(&console.link).await.unwrap();
    assert_eq!(console.status_for(&session).await, 200);
}

#[tokio::test]
async fn bad_input_names_its_field_and_saves_nothing() {
    let console = Console::start("").await;
    let before = console.file();
    for (path, body, field) in [
        ("/api/llm", json!({"llmModelName": "a", "llmBaseUrl": "nonsense"}), "llmBaseUrl"),
        ("/api/llm", json!({"llmModelName": "a", "llmApiKey": 5}), "llmApiKey"),
        ("/api/channels", json!({"telegramToken": "a"}), "telegramToken"),
        ("/api/settings", json!({"agent": {"max_rounds": 0}, "model": {"name": "a"}}), "agent.max_rounds"),
        ("/api/settings", json!({"network": {"proxy": "nonsense"}}), "network.proxy"),
        ("/api/owners", json!({"channel": "telegram", "id": "7"}), "channel"),
    ] {
        let (status, answer) = console.post(path, body).await;
        assert_eq!((status, &answer["error"]["field"]), (400, &json!(field)), "{answer}");
    }
    assert_eq!(console.post("/api/settings", json!({"console": {"port": 1234}})).await.0, 409);
    let post = || console.stranger(Method::POST, "/api/llm").bearer_auth(TOKEN);
    let as_json = |body: String| post().header("content-type", "application/json").body(body);
    for (request, status) in [
        (as_json("{".into()), 400),
        (as_json("[]".into()), 400),
        (as_json(" ".repeat(257 << 10)), 413),
        (post().body("{}"), 415),
        (console.stranger(Method::PUT, "/api/llm").bearer_auth(TOKEN), 405),
        (console.stranger(Method::GET, "/api/tasks/1").bearer_auth(TOKEN), 404),
        (console.stranger(Method::GET, "/api/chat/media/..%2Fconsole-token").bearer_auth(TOKEN), 404),
    ] {
        let (got, body) = answer(request).await;
        assert!(got == status && body["error"]["message"].is_string(), "{got} for {status}: {body}");
    }
    assert_eq!(console.file(), before);
}

#[tokio::test]
async fn a_model_is_set_without_a_restart_and_its_key_goes_nowhere_else() {
    let (model, elsewhere) =
        (FakeModel::start(|_| FakeReply::finish("By the model.")), FakeModel::scripted([]));
    let console = Console::start("# my note\n").await;
    let llm =
        json!({"llmApiKey": FakeModel::KEY, "llmBaseUrl": model.url(), "llmModelName": FakeModel::NAME});
    let (status, shown) = console.post("/api/llm", llm).await;
    assert_eq!((status, &shown["llmApiKey"]), (200, &json!("****cdef")));
    let before = console.file();
    assert_eq!(console.post("/api/llm", shown.clone()).await, (200, shown));

    let (status, refusal) = console.post("/api/llm", json!({"llmBaseUrl": elsewhere.url()})).await;
    assert_eq!((status, &refusal["error"]["field"]), (400, &json!("llmApiKey")));
    for path in ["/api/settings/model/test", "/api/settings/model/models"] {
        for key in ["base_url", "proxy"] {
            let (_, refusal) = console.post(path, json!({"model": {key: elsewhere.url()}})).await;
            assert_eq!(refusal["error"]["code"], "needs_keys");
        }
    }
    assert!(elsewhere.requests().is_empty() && elsewhere.refusals().is_empty());
    assert!(console.file() == before && before.contains("# my note"));
    assert!(!console.get("/api/settings").await.to_string().contains(FakeModel::KEY));
    assert!(console.tapline.run(&["do", "think hard"]).await.expect_code(0).stdout.contains("By the model."));
}

#[tokio::test]
async fn only_the_channel_that_changed_restarts() {
    let (discord, telegram) = (Fake::<Discord>::start().await, FakeTelegram::start().await);
    let nowhere = format!("[qq]\napi_url = '{}'\n", telegram.url());
    let console = Console::start(&format!(
        "{}{nowhere}[telegram]\nowners = [7]\napi_url = '{}'\n",
        discord.config(),
        telegram.url()
    ))
    .await;
    discord.wait_link(0).await;
    let token = tapline_testkit::chat::Telegram::SECRET;
    assert_eq!(
        console.post("/api/channels", json!({"telegramBotToken": token, "qqAppId": "1"})).await.0,
        200
    );
    telegram.say(7, "open Settings");
    telegram.wait_text(7, "Done").await;
    assert_eq!(discord.links(), 1);

    console.daemon.logs("qq.app_secret is empty").await;
    assert_eq!(console.get("/api/channels").await["qqAppId"], "1");
}

#[tokio::test]
async fn a_risky_step_by_hand_runs_once_and_only_when_confirmed() {
    let console = Console::start("[policy]\nstrict = true\n").await;
    let (_, asked) =
        console.post("/api/by-hand/run", json!({"tool": "tap", "args": {"text": "Settings"}})).await;
    assert!(asked["done"] == false && asked["said"]["en"].as_str().unwrap().contains("Settings"), "{asked}");
    let consent = json!({"approval": asked["approval"]});
    let (_, done) = console.post("/api/by-hand/approve", consent.clone()).await;
    assert!(done["view"]["text"].as_str().unwrap().contains("Display"), "{done}");
    assert_eq!(console.post("/api/by-hand/approve", consent).await.0, 409);
}

#[tokio::test]
async fn a_step_by_hand_keeps_the_phone_while_it_asks_and_heeds_a_pause_and_is_audited() {
    let telegram = FakeTelegram::start().await;
    let owner = format!("[policy]\nstrict = true\n{}owners = [7]\n", telegram.config());
    let console = Console::start(&owner).await;
    let tap = json!({"tool": "tap", "args": {"text": "Settings"}});
    let question = json!({"approval": console.post("/api/by-hand/run", tap.clone()).await.1["approval"]});
    assert!(console.tapline.run(&["tap", "Clock"]).await.expect_code(1).stderr.contains("busy"));

    telegram.say(7, "/pause");
    telegram.wait_text(7, "/resume").await;
    assert_eq!(console.post("/api/by-hand/approve", question.clone()).await.0, 409);
    let (_, denied) = console.post("/api/by-hand/deny", question).await;
    assert!(denied["done"] == false && !denied["view"]["text"].as_str().unwrap().contains("Display"));
    let (status, refusal) = console.post("/api/by-hand/run", tap).await;
    assert!(status == 409 && refusal.to_string().contains("paused"), "{refusal}");

    let audit = std::fs::read_to_string(console.tapline.data.join("history/audit.jsonl")).unwrap();
    let entries = audit.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let approvals: Vec<_> = entries.filter(|entry| entry["kind"] == "approval").collect();
    let [approval] = &approvals[..] else { panic!("{audit}") };
    assert!(approval["consent"] == "denied" && approval["by"].to_string().contains("console"), "{approval}");
}

#[tokio::test]
async fn a_port_in_use_is_reported_and_the_gateway_goes_on() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut tapline = Tapline::new();
    tapline
        .environment
        .push(("TAPLINE_CONSOLE__PORT".into(), taken.local_addr().unwrap().port().to_string()));
    let daemon = tapline.start().await;
    assert!(daemon.logs("is in use").await.contains("[console] port"));
    assert!(tapline.run(&["console"]).await.expect_code(1).stderr.contains("is in use"));
    tapline.run(&["do", "open Settings"]).await.expect_code(0);
}

#[tokio::test]
async fn a_secret_in_the_chat_is_shown_and_not_stored() {
    let console = Console::start("").await;
    let said = "the password is swordfish9, card 4111  1111  1111  1111";
    assert!(console.post("/api/chat", json!({"text": said})).await.0 < 300);
    assert!(console.get("/api/chat").await.to_string().contains(said));
    let stored = std::fs::read_to_string(console.tapline.data.join("history/chat.jsonl")).unwrap();
    assert!(stored.contains("the password is ••• card •••"), "{stored}");
}

#[tokio::test]
async fn a_rule_with_a_mistyped_tool_is_not_saved() {
    let console = Console::start("").await;
    let (status, refusal) =
        console.post("/api/settings", json!({"policy": {"deny": ["Shop: input_txt"]}})).await;
    assert!(status == 400 && refusal.to_string().contains("“input_text”"), "{refusal}");
    assert!(!console.file().contains("Shop"));
    let sound = json!({"policy": {"deny": ["Shop： Input_Text", "*: drive_car", "Kingdom: New Lands: *"]}});
    assert_eq!(console.post("/api/settings", sound).await.0, 200);
}
