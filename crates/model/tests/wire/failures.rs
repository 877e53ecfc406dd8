use super::*;
use tapline_model::Failure;
use tapline_testkit::model::FakeReply;

#[tokio::test]
async fn passing_troubles_are_retried_at_one_two_and_four_seconds() {
    for (_, way) in ways() {
        let troubles = || {
            [
                FakeReply::error(529, "Overloaded"),
                FakeReply::tap(9).interrupted(),
                FakeReply::error(429, "Slow down"),
            ]
        };
        let fake = FakeModel::scripted(troubles().into_iter().chain([FakeReply::tap(1)]));
        let mut task = Task::new(&fake, &way);
        assert_eq!(calls(&task.ask().await.unwrap()), json!([["tap", {"element": 1}]]), "{way}");
        assert_eq!(task.waited(), [1, 2, 4]);

        let page = "<html><title>502 Bad Gateway</title><img alt=image></html>";
        let fake = FakeModel::scripted(troubles().into_iter().chain([FakeReply::verbatim(502, page)]));
        let error = Task::new(&fake, &way).ask().await.unwrap_err();
        assert_eq!((error.kind, fake.requests().len()), (Failure::Final, 4));
        assert!(error.why.en.ends_with("It said: 502 Bad Gateway"), "{error}");
    }
}

#[tokio::test]
async fn the_wait_that_the_server_asks_for_is_kept() {
    let busy = || FakeReply::error(429, "Slow down");
    let gemini =
        r#"{"error": {"code": 429, "message": "check billing", "details": [{"retryDelay": "34s"}]}}"#;
    for (answer, wait) in [
        (busy().header("retry-after", "7"), 7),
        (busy().header("retry-after-ms", "3000").header("retry-after", "9"), 3),
        (busy().header("retry-after", "Fri, 15 Jan 2027 08:00:20 GMT"), 20),
        (busy().header("retry-after", "-1e99"), 1),
        (FakeReply::verbatim(429, gemini), 34),
    ] {
        let fake = FakeModel::scripted([answer, FakeReply::say("ok")]);
        let mut task = Task::new(&fake, &json!({}));
        task.ask().await.unwrap();
        assert_eq!(task.waited(), [wait]);
    }
}

#[tokio::test]
async fn what_no_retry_can_mend_is_explained_at_once() {
    let elsewhere = FakeModel::scripted([]);
    for (_, way) in ways() {
        for (answer, advice) in [
            (FakeReply::error(401, "no"), "api_key"),
            (FakeReply::error(403, "no"), "denied access"),
            (FakeReply::error(402, "no"), "out of credit"),
            (FakeReply::verbatim(429, r#"{"error": {"code": "insufficient_quota"}}"#), "out of credit"),
            (FakeReply::error(429, "no").header("retry-after", "3600"), "in 60 minutes"),
            (FakeReply::error(500, "no").header("x-should-retry", "false"), "refused the request"),
            (FakeReply::error(400, "`temperature` is deprecated"), "`temperature` is deprecated"),
            (FakeReply::error(500, "tools param requires --jinja flag"), "cannot call tools"),
            (FakeReply::verbatim(307, "").header("location", &elsewhere.url()), "base_url"),
            (FakeReply::verbatim(200, "<html><title>Sign in</title></html>"), "not a model's answer"),
            (FakeReply::verbatim(200, r#"{"hello": 1}"#), "not a model's answer"),
            (FakeReply::endless(), "never ended"),
        ] {
            let fake = FakeModel::scripted([answer]);
            let mut task = Task::new(&fake, &way);
            let error = task.ask().await.unwrap_err();
            assert!(error.why.en.contains(advice), "{way}: {error}");
            assert_eq!((error.kind, task.waited()), (Failure::Final, vec![]), "{way}: {error}");
        }
    }
    assert!(elsewhere.refusals().is_empty());
}

#[tokio::test]
async fn wrong_settings_are_named_and_the_key_is_not() {
    for (_, way) in ways() {
        let fake = FakeModel::scripted([]);
        for (key, value, advice) in [
            ("api_key", "sk-wrong-secret".to_owned(), "refused the API key"),
            ("api_key", String::new(), "needs an API key"),
            ("name", "retired-vision".into(), "no model named retired-vision"),
            ("base_url", format!("{}/v9", fake.url()), "base_url"),
        ] {
            let mut way = way.clone();
            way[key] = value.into();
            let mut task = Task::new(&fake, &way);
            task.say(screenshot());
            let error = task.ask().await.unwrap_err();
            assert!(error.why.en.contains(advice) && !format!("{error:?}").contains("sk-"), "{way}: {error}");
            assert_eq!(error.kind, Failure::Final);
        }
    }
}

#[tokio::test]
async fn a_long_error_is_cut_between_characters_and_never_through_the_key() {
    for (letters, han) in [(0, 3000), (1, 3000), (2, 290), (3, 30_000)] {
        let message = format!("{}{}{}", "a".repeat(letters), "的".repeat(han), FakeModel::KEY);
        let fake = FakeModel::scripted([FakeReply::error(400, &message)]);
        let why = Task::new(&fake, &json!({})).ask().await.unwrap_err().why;
        assert!(why.zh.chars().count() < 400 && why.zh.contains("的的") && !why.zh.contains("sk-"), "{why}");
    }
}

#[tokio::test]
async fn errors_inside_a_stream_count_as_errors() {
    for (provider, stream) in [
        ("openai", "data: {\"error\": {\"message\": \"upstream\", \"code\": 502}}\n\n"),
        (
            "anthropic",
            "event: error\ndata: {\"type\": \"error\", \"error\": {\"type\": \"overloaded_error\"}}\n\n",
        ),
        (
            "openai-responses",
            "data: {\"type\": \"error\", \"code\": \"server_error\", \"message\": \"oops\"}\n\n",
        ),
        (
            "openai-responses",
            "data: {\"type\": \"response.failed\", \"response\": {\"error\": {\"code\": \"x\"}}}",
        ),
        ("openai", "error: {\"code\": 500, \"message\": \"oops\"}\n\ndata: [DONE]\n\n"),
        ("gemini", "data: {\"error\": {\"code\": 503}}\r\n\r\n"),
    ] {
        let fake = FakeModel::scripted([FakeReply::verbatim(200, stream), FakeReply::say("ok")]);
        let mut task = Task::new(&fake, &json!({"provider": provider}));
        assert_eq!((task.ask().await.unwrap().text, task.waited()), ("ok".into(), vec![1]), "{stream}");
    }
}

#[tokio::test]
async fn a_filtered_answer_is_not_taken_for_an_empty_one() {
    for (provider, body) in [
        ("openai", json!({"choices": [{"message": {}, "finish_reason": "content_filter"}]})),
        ("openai-responses", json!({"output": [{"type": "message", "content": [{"refusal": "No."}]}]})),
        ("anthropic", json!({"content": [], "stop_reason": "refusal"})),
        ("gemini", json!({"promptFeedback": {"blockReason": "OTHER"}})),
        ("gemini", json!({"candidates": [{"finishReason": "SAFETY"}]})),
    ] {
        let fake = FakeModel::scripted([FakeReply::verbatim(200, &body.to_string())]);
        let error = Task::new(&fake, &json!({"provider": provider})).ask().await.unwrap_err();
        assert!(error.why.en.contains("declined"), "{body}: {error}");
    }
}

#[tokio::test]
async fn a_server_that_is_not_there_is_tried_four_times() {
    // Bound but not listening, so that no other test can take the port.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = socket.local_addr().unwrap().to_string();
    let mut task = Task::new(&FakeModel::scripted([]), &json!({"base_url": address}));
    let error = task.ask().await.unwrap_err();
    assert!(error.why.en.contains(&format!("{address} could not be reached")), "{error}");
    assert_eq!(task.waited(), [1, 2, 4]);
}

#[tokio::test]
async fn silence_and_a_stream_that_only_trickles_both_end() {
    for (answer, advice) in [(FakeReply::hang(), "timeout_seconds"), (FakeReply::trickle(), "[model]")] {
        let fake = FakeModel::scripted([answer]);
        let mut task = Task::with_clock(&fake, &json!({"timeout_seconds": 1}), Clock::system());
        let error = Clock::system().timeout(Duration::from_secs(60), task.ask()).await.unwrap().unwrap_err();
        assert!(error.why.en.contains(advice) && error.kind == Failure::Final, "{error}");
        assert!(fake.refusals().is_empty(), "it was asked again");
    }
}

#[tokio::test]
async fn a_stream_may_be_longer_than_any_one_piece() {
    let event =
        |letters| format!("data: {}\n\n", json!({"choices": [{"delta": {"content": "a".repeat(letters)}}]}));
    let streams = [event(1 << 20).repeat(3), event(3 << 20)];
    let fake =
        FakeModel::scripted(streams.map(|stream| FakeReply::verbatim(200, &(stream + "data: [DONE]\n\n"))));
    assert_eq!(Task::new(&fake, &json!({})).ask().await.unwrap().text.len(), 3 << 20);
    assert!(Task::new(&fake, &json!({})).ask().await.unwrap_err().why.en.contains("never ended"));
}

#[tokio::test]
async fn a_proxy_that_quotes_its_password_does_not_get_it_shown() {
    let proxy = FakeModel::scripted([FakeReply::verbatim(407, "no such login: ann:proxy-secret")]);
    let way = json!({"proxy": proxy.url().replace("//", "//ann:proxy-secret@")});
    let why = Task::new(&proxy, &way).ask().await.unwrap_err().why.en;
    assert!(why.contains("no such login") && !why.contains("proxy-secret"), "{why}");
}

#[tokio::test]
async fn a_gateways_inner_error_is_shown() {
    let inner = json!({"error": {"message": "tools.0.description is empty"}}).to_string();
    let error =
        json!({"error": {"code": 400, "message": "Provider returned error", "metadata": {"raw": inner}}});
    for reply in [
        FakeReply::verbatim(400, &error.to_string()),
        FakeReply::verbatim(200, &format!("data: {error}\n\n")),
    ] {
        let why = Task::new(&FakeModel::scripted([reply]), &json!({})).ask().await.unwrap_err().why.en;
        assert!(why.ends_with("Provider returned error: tools.0.description is empty"), "{why}");
    }
}

#[tokio::test]
async fn a_reply_of_tiny_items_is_refused_before_it_fills_memory() {
    let items = vec![json!([0]); 2000];
    for (provider, event) in [
        ("openai", json!({"choices": [{"delta": {"reasoning_details": items}}]})),
        ("openai-responses", json!({"type": "response.output_item.done", "item": items})),
        ("gemini", json!({"candidates": [{"content": {"parts": items}}]})),
        ("anthropic", json!({"content": vec![json!([0]); 50_000]})),
    ] {
        let fake = FakeModel::scripted([FakeReply::verbatim(200, &format!("data: {event}\n\n").repeat(20))]);
        let error = Task::new(&fake, &json!({"provider": provider})).ask().await.unwrap_err();
        assert!(error.why.en.contains("never ended"), "{provider}: {error}");
    }
    let fake = FakeModel::scripted([FakeReply::call("tap", json!({"element": vec![json!([0]); 50_000]}))]);
    assert_eq!(calls(&Task::new(&fake, &json!({})).ask().await.unwrap()), json!([["tap", null]]));
}
