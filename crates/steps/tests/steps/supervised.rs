use crate::rig::Rig;
use async_trait::async_trait;
use serde_json::json;
use std::sync::atomic::{AtomicUsize, Ordering};
use tapline_sim::SimPhone;
use tapline_steps::{Approval, Consent, PolicySettings, Step, Supervisor};

/// Allows everything, from a chat app on the same phone.
struct InChatApp {
    phone: SimPhone,
    questions: AtomicUsize,
}

#[async_trait]
impl Supervisor for InChatApp {
    async fn approve(&self, _: &Approval) -> Consent {
        self.questions.fetch_add(1, Ordering::Relaxed);
        self.phone.show("messages");
        Consent::Given
    }
}

/// The page that an approved tap leads to, and the number of questions on the way.
async fn approve_from_chat_app(page: &str, text: &str, policy: PolicySettings) -> (String, usize) {
    let mut rig = Rig::guarded(page).await;
    rig.executor.set_policy(policy);
    let owner = InChatApp { phone: rig.phone.clone(), questions: AtomicUsize::new(0) };
    rig.lease.run_supervised(&Step::new("tap", json!({"text": text})), &owner).await.ok();
    (rig.phone.page(), owner.questions.into_inner())
}

#[tokio::test(start_paused = true)]
async fn the_return_from_a_chat_app_needs_no_approval_of_its_own() {
    let strict = PolicySettings { strict: true, ..PolicySettings::default() };
    let whole_app = PolicySettings { ask: vec!["Settings".into()], ..PolicySettings::default() };
    for policy in [strict, whole_app] {
        assert_eq!(
            approve_from_chat_app("settings", "Battery", policy).await,
            ("settings.battery".into(), 1)
        );
    }
}

#[tokio::test(start_paused = true)]
async fn the_return_never_opens_an_app_that_a_rule_denies() {
    let mut rig = Rig::at("settings").await;
    rig.executor.set_policy(PolicySettings { deny: vec!["Settings".into()], ..PolicySettings::default() });
    rig.look().await;
    let app = rig.lease.foreground_app().await;
    assert!(app.is_some());
    rig.phone.show("messages");
    rig.lease.return_to_app(app).await;
    assert_eq!(rig.phone.actions(), []);
}
