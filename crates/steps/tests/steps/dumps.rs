//! Screens written out in a test, played one after another.

use crate::adviser::TestAdviser;
use serde_json::{Value, json};
use std::{fs, sync::Arc};
use tapline_base::Clock;
use tapline_sim::RecordedPhone;
use tapline_steps::{Executor, Lease, Risk, Step, StepError};
use tempfile::TempDir;

pub fn page(package: &str, nodes: &[String]) -> String {
    format!(
        r#"<hierarchy><node package="{package}" bounds="[0,0][1080,2400]">{}</node></hierarchy>"#,
        nodes.concat()
    )
}

fn node(class: &str, text: &str, top: i32, more: &str) -> String {
    format!(
        r#"<node class="android.widget.{class}" text="{text}" {more} bounds="[0,{top}][1080,{}]"/>"#,
        top + 150
    )
}

pub fn text(text: &str, top: i32) -> String {
    node("TextView", text, top, "")
}

pub fn button(label: &str, top: i32) -> String {
    node("Button", label, top, r#"clickable="true""#)
}

pub fn field(hint: &str, top: i32) -> String {
    node("EditText", "", top, &format!(r#"hint="{hint}" clickable="true""#))
}

/// Each row is its texts, split by `|`.
pub fn list(row_id: &str, rows: &[&str]) -> String {
    let rows = rows.iter().zip((300..).step_by(300)).map(|(row, top)| {
        let texts: String = row.split('|').zip([top, top + 150]).map(|(one, top)| text(one, top)).collect();
        format!(
            r#"<node resource-id="{row_id}" clickable="true" bounds="[0,{top}][1080,{}]">{texts}</node>"#,
            top + 300
        )
    });
    format!(r#"<node scrollable="true" bounds="[0,300][1080,2400]">{}</node>"#, rows.collect::<String>())
}

/// A dump never shows what is typed, so typing fails there after the policy has let it through.
fn expect_allowed(outcome: Result<tapline_steps::StepOutput, StepError>) {
    if let Err(error) = outcome {
        assert!(error.words().en.contains("did not take the text"), "{error:?}");
    }
}

pub struct Played {
    pub executor: Arc<Executor>,
    pub lease: Lease,
    pub adviser: Arc<TestAdviser>,
    _folder: TempDir,
}

impl Played {
    /// Every action leads to the next screen, and every opinion is `reply`.
    pub async fn new(screens: &[String], reply: &'static str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (number, dump) in screens.iter().enumerate() {
            fs::write(folder.path().join(format!("{number}.xml")), dump).unwrap();
        }
        let phone = RecordedPhone::open(folder.path(), folder.path()).unwrap();
        let executor = Executor::new(Arc::new(phone), Clock::virtual_time(), Default::default());
        let mut lease = executor.lease("test".into(), Arc::new(|_| {})).await;
        let adviser = TestAdviser::saying(reply);
        lease.set_adviser(Some(adviser.clone()));
        Self { executor, lease, adviser, _folder: folder }
    }

    /// Runs a step, and allows it if it asks. Returns what it asked about.
    pub async fn run(&mut self, tool: &str, args: Value) -> Option<Risk> {
        match self.lease.run(&Step::new(tool, args)).await {
            Err(StepError::NeedsApproval(approval)) => {
                let risk = approval.concern().risk;
                expect_allowed(self.lease.run_approved(*approval).await);
                Some(risk)
            }
            outcome => {
                expect_allowed(outcome);
                None
            }
        }
    }

    pub async fn tap(&mut self, text: &str) -> Option<Risk> {
        self.run("tap", json!({"text": text})).await
    }
}
