//! The control API over HTTP. `scripts/check-api` holds it to its OpenAPI document.

use crate::{
    console::client,
    harness::{Process, Tapline},
};
use reqwest::Method;
use serde_json::{Value, json};
use tapline_testkit::{
    chat::FakeTelegram,
    model::{FakeModel, FakeReply},
};

pub const TOKEN: &str = "the-programs-token";
const CONSOLES: &str = "the-consoles-token";
pub const OWNER: i64 = 7;

pub struct Served {
    pub daemon: Process,
    pub tapline: Tapline,
    pub telegram: FakeTelegram,
    pub url: String,
}

impl Served {
    pub async fn start(more: &str) -> Self {
        let telegram = FakeTelegram::start().await;
        let tapline = Tapline::with_config(&format!(
            "{}owners = [{OWNER}]\n[console]\ntoken = '{CONSOLES}'\n[api]\nenabled = true\ntoken = '{TOKEN}'\n{more}",
            telegram.config()
        ));
        let daemon = tapline.start().await;
        Self { url: daemon.logs("API: ").await, daemon, tapline, telegram }
    }

    async fn get(&self, path: &str) -> (u16, Value) {
        send(Method::GET, &format!("{}{path}", self.url), TOKEN, None).await
    }

    async fn delete(&self, path: &str) -> (u16, Value) {
        send(Method::DELETE, &format!("{}{path}", self.url), TOKEN, None).await
    }

    async fn post(&self, path: &str, body: Value) -> (u16, Value) {
        send(Method::POST, &format!("{}{path}", self.url), TOKEN, Some(body)).await
    }

    async fn done(&self, tool: &str, args: Value) -> Value {
        let (status, body) = self.post(&format!("/tools/{tool}?wait=60"), args).await;
        assert_eq!(status, 200, "{body}");
        body
    }

    async fn refused(&self, path: &str, body: Value) -> (u16, String) {
        let (status, body) = self.post(path, body).await;
        (status, body["error"]["code"].as_str().unwrap_or_else(|| panic!("{body}")).to_owned())
    }

    /// A draft to Mom, and the call that would send it.
    async fn draft(&self) -> Value {
        self.done("open_app", json!({"name": "Messages"})).await;
        self.done("tap", json!({"text": "Mom"})).await;
        let typed = self.done("input_text", json!({"text": "On my way"})).await;
        json!({"element": name(&typed["screen"], "Send")})
    }

    async fn task(&self, text: &str) -> String {
        let (status, task) = self.post("/tasks", json!({"text": text})).await;
        assert_eq!(status, 202, "{task}");
        format!("/tasks/{}", task["id"])
    }
}

/// With no `Content-Type`, as a hurried script sends it.
async fn send(method: Method, url: &str, token: &str, body: Option<Value>) -> (u16, Value) {
    let request = client().request(method, url).bearer_auth(token);
    let response = request.body(body.map(|body| body.to_string()).unwrap_or_default()).send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap_or_default())
}

fn name(screen: &Value, label: &str) -> Value {
    let mut elements = screen["elements"].as_array().unwrap().iter();
    elements.find(|element| element["texts"][0] == label).unwrap_or_else(|| panic!("{}", screen["text"]))["name"].clone()
}

fn with(mut args: Value, key: &str, value: &Value) -> Value {
    args[key] = value.clone();
    args
}

#[tokio::test]
async fn only_the_last_reads_names_reach_an_element() {
    let api = Served::start("").await;
    let (older, last) = (api.get("/screen").await.1, api.get("/screen").await.1);
    let settings = name(&last, "Settings");
    assert!(last["text"].as_str().unwrap().contains(&format!("{} Settings", settings.as_str().unwrap())));
    for (element, status, code) in [
        (name(&older, "Settings"), 409, "stale_element"),
        (json!(3), 409, "bare_number"),
        (json!("3"), 409, "bare_number"),
        (json!(format!("{}-0", last["generation"])), 409, "refused"),
        (json!("Settings"), 400, "bad_request"),
    ] {
        assert_eq!(api.refused("/tools/tap", json!({"element": element})).await, (status, code.into()));
    }
    assert_eq!(api.refused("/tools/tap", json!({"txet": "Clock"})).await.0, 400);
    assert_eq!(api.refused("/tools/fly", json!({})).await, (404, "no_such_tool".into()));
    let tapped = api.done("tap", json!({"element": settings})).await;
    assert_eq!(tapped["changed"], true);
    name(&tapped["screen"], "Display");

    api.daemon.kill().await;
    let daemon = api.tapline.start().await;
    let url = daemon.logs("API: ").await + "/screen";
    let after_a_crash = send(Method::GET, &url, TOKEN, None).await.1;
    assert!(after_a_crash["generation"].as_u64() > tapped["screen"]["generation"].as_u64());
}

#[tokio::test]
async fn a_risky_step_runs_once_and_only_after_the_owner_agrees() {
    let api = Served::start("").await;
    let send = api.draft().await;
    let (status, waiting) = api.post("/tools/tap", send.clone()).await;
    assert_eq!((status, &waiting["risk"]), (202, &json!("send")), "{waiting}");
    assert!(waiting["summary"].as_str().unwrap().contains("To: Mom\nText: On my way"));
    let again = with(send.clone(), "approval", &waiting["approval"]);
    let question = api.telegram.wait_text(OWNER, "May I?").await;
    let code = &question.buttons[0].data.split("/approve ").nth(1).unwrap()[..6];
    assert!(!question.text.contains("/approve"), "the buttons say it");
    assert_ne!(question.buttons[0].style, question.buttons[1].style);
    assert!(!waiting.to_string().contains(code));
    api.daemon.prints(code).await;

    assert_eq!(api.post("/tools/tap", again.clone()).await.0, 202);
    assert_eq!(api.refused("/tools/press_key", json!({"key": "back"})).await, (409, "busy".into()));
    assert_eq!(api.refused("/tasks", json!({"text": "home"})).await, (409, "busy".into()));
    name(&api.get("/screen").await.1, "Send");

    api.telegram.press(OWNER, &question, "Allow once");
    let twice = with(again.clone(), "count", &json!(2));
    assert_eq!(api.refused("/tools/tap?wait=60", twice).await, (403, "wrong_approval".into()));
    let sent = api.done("tap", again.clone()).await;
    name(&sent["screen"], "On my way");
    assert_eq!(api.refused("/tools/tap", again).await, (403, "wrong_approval".into()));
    let audit = std::fs::read_to_string(api.tapline.data.join("history/audit.jsonl")).unwrap();
    assert!(audit.lines().any(|line| line.contains("\"given\"") && line.contains("\"api\"")), "{audit}");
}

#[tokio::test]
async fn a_denied_or_withdrawn_step_is_not_done_and_the_owner_is_not_pestered() {
    let api = Served::start("").await;
    let send = api.draft().await;
    let waiting = api.post("/tools/tap", send.clone()).await.1;
    api.telegram.press(OWNER, &api.telegram.wait_text(OWNER, "May I?").await, "Deny");
    let again = with(send.clone(), "approval", &waiting["approval"]);
    assert_eq!(api.refused("/tools/tap?wait=60", again).await, (403, "denied".into()));
    for _ in 1..10 {
        let waiting = api.post("/tools/tap", send.clone()).await.1;
        assert_eq!(api.delete(&format!("/approvals/{}", waiting["approval"].as_str().unwrap())).await.0, 204);
    }
    assert_eq!(api.refused("/tools/tap", send).await.0, 429);
    let screen = api.get("/screen").await.1;
    assert!(screen["elements"].as_array().unwrap().iter().any(|field| field["value"] == "On my way"));
}

#[tokio::test]
async fn a_private_app_stays_readable_from_call_to_call_once_allowed() {
    let api = Served::start("[policy]\nprivate_apps = ['Messages']\n").await;
    let open = json!({"name": "Messages"});
    let waiting = api.post("/tools/open_app", open.clone()).await.1;
    api.telegram.press(OWNER, &api.telegram.wait_text(OWNER, "May I?").await, "Allow once");
    api.done("open_app", with(open, "approval", &waiting["approval"])).await;
    let mom = name(&api.get("/screen").await.1, "Mom");
    name(&api.done("tap", json!({"element": mom})).await["screen"], "Send");
    api.telegram.say(OWNER, "tap Send");
    assert!(!api.telegram.wait_text(OWNER, "Not done").await.text.contains("Call me"));
}

#[tokio::test]
async fn a_task_is_followed_answered_and_cancelled() {
    let model = FakeModel::scripted([
        FakeReply::call("ask_user", json!({"question": "Which clock?"})),
        FakeReply::call("open_app", json!({"name": "Clock"})),
        FakeReply::finish("It is open."),
        FakeReply::hang(),
    ]);
    let api = Served::start(&model.config()).await;
    let task = api.task("show me a clock that I like").await;
    let asking = api.get(&format!("{task}?wait=60")).await.1;
    assert_eq!((&asking["state"], &asking["question"]), (&json!("asking"), &json!("Which clock?")));
    let events = client().get(format!("{}{task}/events", api.url)).bearer_auth(TOKEN).send().await.unwrap();
    assert_eq!(api.post(&format!("{task}/answer"), json!({"text": "Any"})).await.0, 204);
    let events = events.text().await.unwrap();
    let last: Value = serde_json::from_str(events.rsplit("data: ").next().unwrap()).unwrap();
    assert!(
        last["state"] == "done" && last["answer"].as_str().unwrap().starts_with("It is open."),
        "{events}"
    );
    assert_eq!(api.get(&task).await.1, last);

    let task = api.task("think for ever").await;
    let busy = api.post("/tools/press_key", json!({"key": "home"})).await;
    assert!(busy.0 == 409 && busy.1["error"]["running"].as_str().unwrap().contains("for ever"), "{busy:?}");
    assert_eq!(api.post(&format!("{task}/cancel"), json!({})).await.1["state"], "stopped");
    api.done("press_key", json!({"key": "home"})).await;
}

#[tokio::test]
async fn a_task_is_no_way_around_an_approval() {
    let model = FakeModel::scripted([FakeReply::call("open_url", json!({"url": "https://example.com/a"}))]);
    let api = Served::start(&model.config()).await;
    let task = api.task("have a good look at https://example.com/a for me").await;
    let question = api.telegram.wait_text(OWNER, "May I?").await;
    let approve = &question.buttons[0].data;
    assert_eq!(
        api.refused(&format!("{task}/answer"), json!({"text": approve})).await,
        (409, "not_asking".into())
    );
    let seen = api.get(&task).await.1;
    assert!(seen["state"] == "needs_approval" && !seen.to_string().contains(&approve[9..]), "{seen}");
    api.telegram.press(OWNER, &question, "Deny");
    assert_eq!(api.get(&format!("{task}?wait=60")).await.1["state"], "failed");
}

#[tokio::test]
async fn the_owner_answers_six_questions_an_hour() {
    let api = Served::start("").await;
    let (status, asked) = api.post("/ask", json!({"text": "Heating on?"})).await;
    let path = format!("/ask/{}", asked["id"].as_str().unwrap());
    assert_eq!((status, &api.get(&path).await.1["answer"]), (202, &json!("pending")));
    let question = api.telegram.wait_text(OWNER, "Heating on?").await;
    api.telegram.say(OWNER, "Yes!");
    api.telegram.wait_text_after(OWNER, question.id, "Reply /answer").await;
    api.telegram.press(OWNER, &question, "No");
    assert_eq!(api.get(&format!("{path}?wait=60")).await.1["answer"], "no");
    api.telegram.press(OWNER, &question, "Yes");
    api.telegram.wait_text(OWNER, "No question with that code").await;
    for status in [202, 202, 202, 202, 202, 429] {
        assert_eq!(api.post("/ask", json!({"text": "And now?"})).await.0, status);
    }
}

#[tokio::test]
async fn its_token_is_its_own_and_the_console_rotates_it() {
    let api = Served::start("").await;
    let (screen, link) = (format!("{}/screen", api.url), api.daemon.prints("Console: ").await);
    let console = link.split("/signin").next().unwrap();
    assert_eq!(send(Method::GET, &screen, CONSOLES, None).await.0, 401);
    assert_eq!(send(Method::POST, &format!("{}/mcp", api.url), CONSOLES, None).await.0, 401);
    assert_eq!(send(Method::GET, &format!("{console}/api/settings"), TOKEN, None).await.0, 401);
    assert_eq!(api.get("/api/settings").await.0, 404);
    let from_a_page = client().get(&screen).bearer_auth(TOKEN).header("origin", "https://example.com");
    assert_eq!(from_a_page.send().await.unwrap().status(), 403);

    let new = send(Method::POST, &format!("{console}/api/programs/token"), CONSOLES, None).await.1;
    assert_eq!(api.get("/screen").await.0, 401);
    assert_eq!(send(Method::GET, &screen, new["token"].as_str().unwrap(), None).await.0, 200);

    for (config, why) in [
        ("token = 'the-same-token'", "API is off."),
        ("enabled = true\ntoken = 'the-same-token'", "is the console's"),
        ("enabled = true\ntoken = '1'", "could be guessed"),
    ] {
        let tapline = Tapline::with_config(&format!("[console]\ntoken = 'the-same-token'\n[api]\n{config}"));
        let daemon = tapline.start().await;
        let url =
            daemon.prints("Console: ").await.split("/signin").next().unwrap().to_owned() + "/api/programs";
        let status = send(Method::GET, &url, "the-same-token", None).await.1;
        assert!(status["port"].is_null() && status["why"]["en"].as_str().unwrap().contains(why), "{status}");
    }
}

#[tokio::test]
async fn the_owners_stop_ends_a_step_that_is_under_way() {
    let api = Served::start("").await;
    let stop = async {
        while api.post("/tools/get_screen_info", json!({})).await.0 != 409 {}
        api.telegram.say(OWNER, "/stop");
        api.telegram.wait_text(OWNER, "stopped a program's step").await;
    };
    let wait = async {
        loop {
            let (_, body) = api.post("/tools/wait", json!({"ms": tapline_steps::LONGEST_WAIT_MS})).await;
            if body["error"]["code"] != "busy" {
                break body;
            }
        }
    };
    let (body, ()) = tokio::join!(wait, stop);
    assert!(body["error"]["message"].as_str().unwrap().contains("The owner stopped this step"), "{body}");
    api.done("open_app", json!({"name": "Clock"})).await;
}
