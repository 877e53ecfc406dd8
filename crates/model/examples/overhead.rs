//! The processor time that the client spends on one model call, with the fake server on a thread
//! of its own: `cargo run --release -p tapline-model --example overhead`.

use rustix::time::{ClockId, clock_gettime};
use serde_json::{from_value, json};
use std::{error::Error, time::Duration};
use tapline_base::Clock;
use tapline_model::{CallResult, Content, Request, ToolSpec, Turn, connect};
use tapline_testkit::model::{Dialect, FakeModel, FakeReply};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let system = "Drive the phone. ".repeat(100);
    let tools = Vec::from_iter((0..20).map(|n| ToolSpec {
        name: format!("tool_{n}"),
        description: "Does a thing. ".repeat(6),
        parameters: json!({"type": "object", "properties": {"element": {"type": "integer"}}}),
    }));
    let screen = Content::Text("12 A row of a list [on]\n".repeat(60));
    let image = Content::Image { mime: "image/jpeg", data: [0xff, 0xd8].repeat(40_000).into() };
    for dialect in Dialect::ALL {
        let fake = FakeModel::start(|_| FakeReply::tap(12));
        let settings = from_value(json!({
            "provider": dialect.provider(), "base_url": fake.url(),
            "api_key": FakeModel::KEY, "name": FakeModel::NAME,
        }))?;
        let model = connect(&settings, &Default::default(), Clock::system())?;
        let mut turns = vec![Turn::User(vec![screen.clone()])];
        for round in 1..=40 {
            let request = Request { system: &system, tools: &tools, turns: &turns };
            if matches!(round, 1 | 10 | 40) {
                let mut least = Duration::MAX;
                for _ in 0..20 {
                    let before = clock_gettime(ClockId::ThreadCPUTime);
                    model.ask(request).await?;
                    least = least.min((clock_gettime(ClockId::ThreadCPUTime) - before).try_into()?);
                }
                println!("{:17} round {round:2}: {least:.1?}", dialect.provider());
            }
            let reply = model.ask(request).await?;
            let content =
                [screen.clone()].into_iter().chain((round % 4 == 1).then(|| image.clone())).collect();
            let (id, name) = (reply.calls[0].id.clone(), reply.calls[0].name.clone());
            turns.extend([
                Turn::Assistant(reply),
                Turn::Results(vec![CallResult { id, name, content, failed: false }]),
            ]);
        }
    }
    Ok(())
}
