//! How servers that call themselves compatible bend chat completions.

use super::*;
use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};
use tapline_testkit::model::FakeReply;

fn stream(deltas: &[Value]) -> FakeReply {
    let events = deltas.iter().map(|delta| format!("data:{}\n\n", json!({"choices": [{"delta": delta}]})));
    FakeReply::verbatim(200, &(events.collect::<String>() + "data: [DONE]"))
}

fn piece(index: Option<u8>, id: &str, name: &str, arguments: Value) -> Value {
    json!({"tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": arguments}}]})
}

#[tokio::test]
async fn calls_are_told_apart_however_they_are_numbered() {
    let (whole, head, tail) = (|| json!("{\"element\":1}"), || json!("{\"elem"), || json!("ent\":1}"));
    let (first, second) = (Some(0), Some(1));
    for deltas in [
        vec![piece(None, "", "tap", head()), piece(None, "", "", tail()), piece(None, "", "tap", whole())],
        vec![piece(first, "a", "tap", whole()), piece(first, "b", "tap", json!({"element": 1}))],
        vec![piece(first, "", "tap", whole()), piece(first, "", "tap", whole())],
        vec![
            piece(first, "a", "tap", head()),
            piece(second, "a", "tap", whole()),
            piece(first, "a", "tap", tail()),
        ],
        vec![
            piece(first, "a", "tap", head()),
            piece(first, "b", "", tail()),
            piece(second, "c", "tap", whole()),
        ],
    ] {
        let fake = FakeModel::scripted([stream(&deltas), FakeReply::say("ok")]);
        let mut task = Task::new(&fake, &json!({}));
        let reply = task.ask().await.unwrap();
        assert_eq!(calls(&reply), json!([["tap", {"element": 1}], ["tap", {"element": 1}]]), "{deltas:?}");
        task.answer(&reply, vec![]);
        task.ask().await.unwrap();
    }
}

#[tokio::test]
async fn reasoning_goes_back_under_its_own_name_and_stays_out_of_the_text() {
    let detail = |text: &str| json!([{"index": 0, "type": "reasoning.text", "text": text, "format": "f"}]);
    let fake = FakeModel::scripted([
        stream(&[
            json!({"role": "assistant", "reasoning": "a", "reasoning_details": detail("a"), "content": "<thi"}),
            json!({"role": "assistant", "reasoning": "b", "reasoning_details": detail("b"), "content": "nk>x</th"}),
            json!({"content": [{"type": "text", "text": "ink>好了"}], "reasoning_content": "", "refusal": null}),
        ]),
        FakeReply::say("ok"),
    ]);
    let mut task = Task::new(&fake, &json!({}));
    let reply = task.ask().await.unwrap();
    assert_eq!(reply.text, "好了");
    assert!(reply.usage.input > 20 && reply.usage.output > 0, "missing usage is estimated");
    task.say(text("more"));
    task.ask().await.unwrap();
    let replayed = json!({
        "role": "assistant", "content": "<think>x</think>好了",
        "reasoning": "ab", "reasoning_details": detail("ab"), "reasoning_content": "",
    });
    assert_eq!(fake.requests()[1].body["messages"][2], replayed);
}

#[tokio::test]
async fn a_whole_answer_is_read_though_a_stream_was_asked_for() {
    let whole = json!({
        "choices": [{"message": {"tool_calls": [{"function": {"name": "tap", "arguments": ""}}]}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 9, "prompt_cache_hit_tokens": 4, "completion_tokens": 1},
        "base_resp": {"status_code": 0},
    });
    let broke = json!({"base_resp": {"status_code": 1008, "status_msg": "insufficient balance"}});
    let fake =
        FakeModel::scripted([whole, broke].map(|body| FakeReply::verbatim(200, &format!("\n\n{body:#}"))));
    let mut task = Task::new(&fake, &json!({}));
    let reply = task.ask().await.unwrap();
    assert_eq!((calls(&reply), reply.usage.cached), (json!([["tap", {}]]), 4));
    task.answer(&reply, vec![]);
    assert!(task.ask().await.unwrap_err().why.en.contains("out of credit"));
}

#[tokio::test]
async fn an_optional_field_that_is_refused_is_dropped_for_good() {
    for (provider, field, complaint) in [
        ("openai", "stream_options", "Extra inputs are not permitted: stream_options"),
        ("openai-responses", "include", "Encrypted content is not supported with this model."),
    ] {
        let fake = FakeModel::start(move |seen| match seen.body.get(field) {
            Some(_) => FakeReply::error(400, complaint),
            None => FakeReply::say("ok"),
        });
        let mut task = Task::new(&fake, &json!({"provider": provider}));
        for _ in 0..2 {
            task.ask().await.unwrap();
            task.turns.truncate(1);
        }
        assert_eq!((fake.requests().len(), task.waited()), (3, vec![]));
    }
}

/// JSON of any shape, made of the words that the readers look for.
fn nonsense() -> impl Strategy<Value = Value> {
    const WORDS: &str = "choices delta message tool_calls function arguments name id index content type text \
        usage output item response function_call tool_use input content_block content_block_start \
        content_block_delta partial_json candidates parts functionCall args finishReason response.completed";
    let word = || prop::sample::select(Vec::from_iter(WORDS.split_whitespace()));
    let leaf =
        prop_oneof![Just(Value::Null), any::<u64>().prop_map(Value::from), word().prop_map(Value::from)];
    leaf.prop_recursive(3, 20, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((word(), inner), 0..5).prop_map(Value::from_iter),
        ]
    })
}

#[tokio::test]
async fn nonsense_never_panics_and_what_is_taken_for_a_call_can_be_answered() {
    let (mut runner, nonsense) = (TestRunner::deterministic(), nonsense());
    for dialect in Dialect::ALL {
        let bodies = Vec::from_iter((0..100).map(|_| {
            let [a, b, c] = [(); 3].map(|()| nonsense.new_tree(&mut runner).unwrap().current());
            let call = json!({"type": "tool_use", "id": a, "name": b, "input": c, "args": c, "arguments": c});
            let body = json!({
                "choices": [{"message": {"content": a, "tool_calls": [b, {"id": a, "function": call}]}}],
                "output": [b, {"type": "function_call", "call_id": a, "arguments": c}],
                "content": [b, call, c],
                "candidates": [{"content": {"parts": [b, {"functionCall": a}, {"functionCall": call}]}}],
                "usage": c,
            });
            FakeReply::verbatim(200, &body.to_string())
        }));
        let fake = FakeModel::scripted(bodies);
        let mut task = Task::new(&fake, &json!({"provider": dialect.provider()}));
        let mut read = 0;
        while fake.requests().len() < 100 {
            task.turns.truncate(1);
            let Ok(reply) = task.ask().await else { continue };
            let ids = std::collections::HashSet::<_>::from_iter(reply.calls.iter().map(|call| &call.id));
            assert_eq!(ids.len(), reply.calls.len());
            assert!(reply.calls.iter().all(|call| !call.id.is_empty() && !call.name.is_empty()));
            read += reply.calls.len();
        }
        assert!(read > 50, "{dialect:?}");
    }
}

#[tokio::test]
async fn streams_are_read_however_they_begin_and_are_split() {
    let event = |delta: Value| json!({"choices": [{"delta": delta}]});
    let first = event(piece(Some(0), "a", "press_", json!("")));
    let second = event(piece(Some(0), "", "key", json!("{\"element\":1}")));
    let on_lines = format!("{second:#}").replace('\n', "\ndata: ");
    for stream in [
        format!("\u{feff}data: {first}\n\ndata: {second}\n\ndata: [DONE]\n\n"),
        format!("data: {first}\r\rdata: {second}\r\rdata: [DONE]\r\r"),
        format!("data: {first}\ndata: {second}\ndata: [DONE]\n"),
        format!("\n: PROCESSING\n\nretry: 9\nid: 1\ndata: {first}\n\ndata: {on_lines}\n\ndata:[DONE] \n\n"),
        format!(
            "data: {{\"choices\": []}}\n\nevent: ping\ndata: ping\n\ndata:\n\ndata: {first}\n\ndata: {second}\n\ndata: [DONE]"
        ),
    ] {
        let fake = FakeModel::scripted([FakeReply::verbatim(200, &stream)]);
        let reply = Task::new(&fake, &json!({})).ask().await.unwrap();
        assert_eq!(calls(&reply), json!([["press_key", {"element": 1}]]), "{stream}");
    }
}
