//! Answers what the owner asks back while an approval stays open.

use crate::{approvals::AskedBack, state::Shared, text::plain};
use std::{convert::Infallible, time::Duration};
use tapline_agent::Explanation;
use tapline_base::{Part, words};
use tapline_steps::Approval;
use tokio::sync::mpsc;

const PATIENCE: Duration = Duration::from_secs(45);

/// Runs until it is dropped. A screen can mislead the model, so its own text always goes along.
pub(super) async fn answer_questions(
    shared: &Shared,
    approval: &Approval,
    mut questions: mpsc::Receiver<AskedBack>,
) -> Infallible {
    while let Some(AskedBack { by, lang, text }) = questions.recv().await {
        let answer = models_answer(shared, approval, &text).await;
        let mut parts: Vec<_> = answer.map(Part::Markdown).into_iter().collect();
        if approval.screen_text.is_empty() {
            parts.push(Part::Untrusted(approval.concern().summary.get(lang).to_owned()));
        } else {
            parts.push(plain(&words!("The screen shows:", "屏幕上显示："), lang));
            parts.push(Part::Untrusted(approval.screen_text.clone()));
        }
        parts.push(plain(&words!("My question above is still open.", "上面的问题仍在等你回答。"), lang));
        shared.state.lock().outbox.post(&by.private(), parts);
    }
    std::future::pending().await
}

async fn models_answer(shared: &Shared, approval: &Approval, question: &str) -> Option<String> {
    let has_tokens = !shared.state.lock().usage.is_used_up();
    let model = shared.agent.read().model().filter(|_| has_tokens)?;
    let explanation = Explanation::new(approval, question);
    let reply = shared.services.clock.timeout(PATIENCE, model.ask(explanation.request())).await.ok()?.ok()?;
    shared.state.lock().usage.count_call(&reply.usage);
    Some(reply.text).filter(|text| !text.is_empty())
}
