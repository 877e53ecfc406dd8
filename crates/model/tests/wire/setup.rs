use super::*;
use tapline_model::list_models;
use tapline_testkit::model::{FakeReply, Quirks};

#[tokio::test]
async fn every_form_of_base_url_reaches_the_right_path() {
    let usual = ["", "/", "/v1", "/v1/", "/v1 ", "/v1/chat/completions", "/v1/responses", "/v1/messages/"];
    let glm = ["/api/paas/v4", "/api/paas/v4/chat/completions"];
    for (path, ends) in [(None, &usual[..]), (Some("/api/paas/v4"), &glm)] {
        let fake = FakeModel::start_with(Quirks { path, ..Quirks::default() }, |_| FakeReply::say("ok"));
        for end in ends {
            for start in [fake.url(), fake.url().replace("http://", " "), fake.url().to_uppercase()] {
                Task::new(&fake, &json!({"base_url": start + end})).ask().await.unwrap();
            }
        }
    }
}

#[tokio::test]
async fn keys_and_names_work_as_pasted() {
    let fake = FakeModel::start(|_| FakeReply::say("ok"));
    let pasted = json!({"api_key": format!("\u{feff}Bearer {}\r\n", FakeModel::KEY), "name": " fake-model "});
    Task::new(&fake, &pasted).ask().await.unwrap();
    Task::new(&fake, &json!({"provider": "gemini", "name": "models/fake-model"})).ask().await.unwrap();
    let open = FakeModel::start_with(Quirks { keyless: true, ..Quirks::default() }, |_| FakeReply::say("ok"));
    Task::new(&open, &json!({"api_key": ""})).ask().await.unwrap();
}

/// `connect` only checks settings, so none of these addresses is contacted.
#[test]
fn settings_that_would_leak_the_key_or_cannot_work_are_refused() {
    let why = |base_url: &str, key: &str, name: &str| {
        let settings = ModelSettings {
            base_url: base_url.into(),
            api_key: key.into(),
            name: name.into(),
            ..Default::default()
        };
        connect(&settings, &NetSettings::default(), Clock::system()).err().map(|why| why.en)
    };
    assert!(why("http://models.example/v1", "k", "m").unwrap().contains("plain http"));
    assert!(why("", "sk-ant-1", "m").unwrap().contains("points to OpenAI"));
    assert!(why("", "你的密钥", "m").unwrap().contains("api_key"));
    assert!(why("", "a\nb", "m").unwrap().contains("api_key"));
    assert!(why("", "k", " ").unwrap().contains("No model is set"));
    assert_eq!(why("http://192.168.1.5:8080", "k", "m"), None);
    assert_eq!(why("http://models.example/v1", "", "m"), None);
}

#[tokio::test]
async fn a_local_server_uses_only_a_proxy_of_its_own() {
    // A proxy for plain http gets the same request, so a second fake can stand in for one.
    let [fake, proxy] = ["direct", "proxied"].map(|way| FakeModel::start(move |_| FakeReply::say(way)));
    let net = NetSettings { proxy: proxy.url().into(), ..NetSettings::default() };
    for (own, way) in [(String::new(), "direct"), (proxy.url(), "proxied")] {
        let mut task = Task::new(&fake, &json!({}));
        task.model = connect(&settings(&fake, &json!({"proxy": own})), &net, Clock::system()).unwrap();
        assert_eq!(task.ask().await.unwrap().text, way);
    }
}

#[tokio::test]
async fn models_are_listed_before_one_is_named() {
    let fake = FakeModel::scripted([]);
    let list = async |changes| {
        list_models(&settings(&fake, &changes), &NetSettings::default(), Clock::system()).await
    };
    for dialect in Dialect::ALL {
        assert_eq!(
            list(json!({"provider": dialect.provider(), "name": ""})).await.unwrap(),
            [FakeModel::NAME]
        );
    }
    assert!(list(json!({"api_key": "wrong"})).await.unwrap_err().en.contains("api_key"));
    assert!(
        list(json!({"base_url": fake.url() + "/v9"})).await.unwrap_err().en.contains("type the model's name")
    );
}

#[tokio::test]
async fn extra_headers_are_sent_and_kept_out_of_errors() {
    let quirks = Quirks { workspace: Some("wrkspc_right"), ..Quirks::default() };
    let fake = FakeModel::start_with(quirks, |_| FakeReply::say("ok"));
    let ask = async |headers| {
        Task::new(&fake, &json!({"provider": "anthropic", "extra_headers": headers})).ask().await
    };
    for typed in
        ["anthropic-workspace-id: wrkspc_right", "X-Title:a\r\n Anthropic-Workspace-Id：wrkspc_right ；"]
    {
        ask(typed).await.unwrap();
    }
    for typed in ["", "anthropic-workspace-id: wrkspc_wrong"] {
        let why = ask(typed).await.unwrap_err().why.en;
        assert!(why.contains("extra_headers") && !why.contains("wrkspc"), "{why}");
    }
    for typed in ["a: b; wrkspc_right", "a: b; Host: wrkspc_right"] {
        let settings = settings(&fake, &json!({"extra_headers": typed}));
        let why = connect(&settings, &NetSettings::default(), Clock::system()).err().unwrap().en;
        assert!(why.contains("Entry 2") && !why.contains("wrkspc"), "{why}");
    }
}
