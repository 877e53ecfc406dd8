use crate::adviser::TestAdviser;
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::sync::Arc;
use tapline_base::Clock;
use tapline_sim::SimPhone;
use tapline_steps::{Approval, Event, Executor, Lease, Step, StepError, StepOutput, ToolSettings};

pub struct Rig {
    pub phone: SimPhone,
    pub executor: Arc<Executor>,
    pub lease: Lease,
    /// It finds everything harmless, until a test says otherwise.
    pub adviser: Arc<TestAdviser>,
    pub events: Arc<Mutex<Vec<Event>>>,
}

impl Rig {
    pub async fn at(page: &str) -> Self {
        let rig = Self::on(SimPhone::new).await;
        assert!(rig.phone.show(page));
        rig
    }

    pub async fn on(make: fn(Clock) -> SimPhone) -> Self {
        let clock = Clock::virtual_time();
        let phone = make(clock.clone());
        let executor = Executor::new(Arc::new(phone.clone()), clock, ToolSettings::default());
        let events = Arc::new(Mutex::new(Vec::new()));
        let log = events.clone();
        let mut lease =
            executor.lease("test".into(), Arc::new(move |event| log.lock().push(event.clone()))).await;
        let adviser = TestAdviser::saying("harmless");
        lease.set_adviser(Some(adviser.clone()));
        Self { phone, executor, lease, adviser, events }
    }

    pub async fn run(&mut self, tool: &str, args: Value) -> Result<StepOutput, StepError> {
        self.lease.run(&Step::new(tool, args)).await
    }

    pub async fn tap(&mut self, text: &str) -> Result<StepOutput, StepError> {
        self.run("tap", json!({"text": text})).await
    }

    /// Why the step was refused.
    pub async fn refusal(&mut self, tool: &str, args: Value) -> String {
        match self.run(tool, args).await {
            Err(StepError::Refused(why)) => why.en,
            other => panic!("{tool} was not refused: {other:?}"),
        }
    }

    pub async fn look(&mut self) -> String {
        self.lease.forget_screen();
        self.lease.view(|_| false).await.unwrap().screen.text().to_owned()
    }

    /// With a bank, Tapline itself, and a chat app that holds the bot's conversation.
    pub async fn guarded(page: &str) -> Self {
        let rig = Self::on(SimPhone::new).await;
        for app in [
            include_str!("apps/bank.toml"),
            include_str!("apps/tapline.toml"),
            include_str!("apps/work.toml"),
        ] {
            rig.phone.install(app).unwrap();
        }
        rig.executor.set_bot_names(&["Pocket Butler".into()]);
        assert!(rig.phone.show(page));
        rig
    }

    /// The question that this step must raise, with nothing done.
    pub async fn question(&mut self, tool: &str, args: Value) -> Approval {
        let before = self.phone.actions();
        match self.run(tool, args.clone()).await {
            Err(StepError::NeedsApproval(approval)) if self.phone.actions() == before => *approval,
            other => panic!("{tool} {args} did not ask: {other:?}"),
        }
    }
}
