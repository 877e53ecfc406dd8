//! What every solver works through: the task's lease, its owner, its time budget and its trace.

use crate::{
    Consent, HandBack, Owner,
    effects::{Effect, Effects},
    hand_over::question_to_continue,
    not_learnable::NotLearnable,
    plain_words,
    self_changing::SelfChanging,
    trace::{Trace, TracedStep},
};
use std::{sync::Arc, time::Duration};
use tapline_base::{Lang, Part, Words, redact, words};
use tapline_screen::Screen;
use tapline_steps::{Lease, Risk, Step, StepError, StepOutput};

/// Why a step was not done.
pub enum TaskError {
    /// Another step may work.
    Refused(Words),
    /// The owner took over and has given the phone back, so the screen is a new one.
    HandedBack,
    /// The task cannot go on.
    Fatal(Words),
}

impl TaskError {
    pub fn fatal(error: StepError) -> Self {
        Self::Fatal(error.words().clone())
    }

    pub fn words(&self) -> &Words {
        static HANDED_BACK: std::sync::LazyLock<Words> = std::sync::LazyLock::new(|| {
            words!(
                "The owner was asked to do this by hand, and says to continue.",
                "这一步已交给你手动完成。"
            )
        });
        match self {
            Self::Refused(why) | Self::Fatal(why) => why,
            Self::HandedBack => &HANDED_BACK,
        }
    }
}

pub struct Session<'a> {
    pub lease: &'a mut Lease,
    pub trace: Trace,
    pub effects: Effects,
    pub self_changing: SelfChanging,
    owner: &'a dyn Owner,
    lang: Lang,
    time_budget: Duration,
    /// In working time, which leaves out the waits for people.
    deadline: Duration,
    /// What the owner said besides "continue".
    remarks: Vec<String>,
    /// A risky step has run.
    pub ran_approved_step: bool,
    /// What the owner could mend or switch on, to be said after the answer.
    pub notes: Vec<Words>,
}

impl<'a> Session<'a> {
    pub fn new(lease: &'a mut Lease, owner: &'a dyn Owner, lang: Lang, time_budget: Duration) -> Self {
        let deadline = working_time(lease) + time_budget;
        Self {
            lease,
            trace: Trace::default(),
            effects: Effects::default(),
            self_changing: SelfChanging::default(),
            owner,
            lang,
            time_budget,
            deadline,
            remarks: Vec::new(),
            ran_approved_step: false,
            notes: Vec::new(),
        }
    }

    pub async fn run_step(&mut self, step: &Step) -> Result<StepOutput, TaskError> {
        self.checkpoint().await?;
        let mut output = match self.lease.run_supervised(step, self.owner).await {
            Ok(output) => output,
            Err(error) => return Err(self.handle_step_error(error).await),
        };
        self.ran_approved_step |=
            output.approved_risk.is_some_and(|risk| !matches!(risk, Risk::Schedule | Risk::Remember));
        if let Some(part) = output.for_owner.take() {
            self.owner.tell(vec![part]).await;
        }
        Ok(output)
    }

    /// Runs a step, notes its effect, and adds it to the trace from which a routine may be learned.
    pub async fn run_traced(&mut self, step: &Step) -> Result<StepOutput, TaskError> {
        let before = self.lease.screen_if_unlocked().await;
        let mut outcome = self.run_step(step).await;
        self.trace.forget_opened_app();
        let step = &self.as_read_by_tool(step);
        let acts = !self.lease.executor().only_looks(&step.tool);
        match &mut outcome {
            Ok(output) => {
                if acts {
                    self.discount_own_changes(before.as_deref(), output).await;
                }
                let traced = self.traced(step, before, output.changed).await;
                if acts {
                    self.effects.add(Effect::of(step, output, traced.as_ref()));
                }
                self.add_to_trace(traced);
            }
            Err(TaskError::Refused(_)) if acts => self.effects.add(Effect::Failed),
            Err(TaskError::Refused(_)) => {}
            Err(_) => self.trace.discard(NotLearnable::OwnerTookPart),
        }
        outcome
    }

    /// Models and scripts write `"3"` for 3, `Back` for `back`, and `null` for what they leave out.
    fn as_read_by_tool(&self, step: &Step) -> Step {
        let tool = self.lease.executor().registered().into_iter().find(|tool| tool.name == step.tool);
        let Some(Ok(args)) = tool.map(|tool| tool.read(step)) else { return step.clone() };
        let mut read = Step::new(&step.tool, args);
        if step.is_flagged() {
            read.args.insert("risky".into(), true.into());
        }
        read
    }

    /// A change that would have come without the step does not count as its effect.
    async fn discount_own_changes(&mut self, before: Option<&Screen>, output: &mut StepOutput) {
        if output.changed == Some(true)
            && let Some(before) = before
            && let Some(after) = self.lease.screen_if_unlocked().await
            && self.self_changing.explains(before, &after, self.lease).await
        {
            output.changed = Some(false);
            output.found += "Only texts that change by themselves differ.";
        }
    }

    async fn traced(
        &mut self,
        step: &Step,
        before: Option<Arc<Screen>>,
        changed: Option<bool>,
    ) -> Option<TracedStep> {
        let target = self.lease.last_target();
        let element = target.map(|(_, element)| element.clone());
        let before = target.map(|(screen, _)| screen.clone()).or(before)?;
        let after = self.lease.screen_if_unlocked().await?;
        Some(TracedStep { step: step.clone(), before, element, after, changed })
    }

    fn add_to_trace(&mut self, traced: Option<TracedStep>) {
        let Some(traced) = traced else { return self.trace.discard(NotLearnable::Unseen) };
        if self.lease.executor().shows_private_app() {
            self.trace.discard(NotLearnable::Private);
        }
        self.trace.push(traced);
    }

    /// A picture of how the phone was left, if the owner approved anything.
    pub async fn closing_screenshot(&self) -> Option<Part> {
        if self.ran_approved_step {
            self.lease.executor().screenshot().await.ok().map(Part::Image)
        } else {
            None
        }
    }

    /// Gets the phone ready and returns its screen, asking the owner for as long as it is locked.
    pub async fn ready_screen(&mut self) -> Result<Arc<Screen>, TaskError> {
        loop {
            let error = match self.lease.screen().await {
                Ok(screen) => return Ok(screen),
                Err(error) => error,
            };
            match self.handle_step_error(error).await {
                TaskError::HandedBack => {}
                TaskError::Refused(why) | TaskError::Fatal(why) => return Err(TaskError::Fatal(why)),
            }
        }
    }

    pub async fn handle_step_error(&mut self, error: StepError) -> TaskError {
        match error {
            StepError::Refused(why) => TaskError::Refused(why),
            StepError::NeedsApproval(_) => TaskError::Refused(error.words().clone()),
            StepError::NotApproved(consent, approval) => not_approved(consent, &approval.concern().summary),
            StepError::Unreachable(why) => TaskError::Fatal(why),
            StepError::NeedsHandover(why) => self.hand_over(why).await.err().unwrap_or(TaskError::HandedBack),
        }
    }

    /// Waits out a pause, and ends a task that has used up its time.
    pub async fn checkpoint(&mut self) -> Result<(), TaskError> {
        self.lease.wait_for_person(self.owner.wait_while_paused()).await;
        self.lease.wait_for_hand().await;
        if working_time(self.lease) > self.deadline {
            let minutes = self.time_budget.as_secs() / 60;
            return Err(TaskError::Fatal(words!(
                "I stopped: the task took over {minutes} minutes (max_minutes under [agent]).",
                "任务已超过 {minutes} 分钟（[agent] 中的 max_minutes），我已停止。"
            )));
        }
        Ok(())
    }

    pub fn corrections(&mut self) -> Vec<String> {
        let mut all = std::mem::take(&mut self.remarks);
        if self.lease.take_was_driven() {
            all.push(
                "I have used the phone by hand meanwhile. Go on from the screen as it is now.".to_owned(),
            );
        }
        all.extend(self.owner.corrections());
        all.iter().for_each(|said| self.lease.trust_addresses_in(said));
        if !all.is_empty() {
            self.trace.discard(NotLearnable::OwnerTookPart);
        }
        all
    }

    /// Has the owner do a step that only a person may do.
    pub async fn hand_over(&mut self, why: Words) -> Result<(), TaskError> {
        let app = self.lease.foreground_app().await;
        match self.owner.hand_over(self.lease, &why, self.lang).await {
            HandBack::Unanswered => return Err(TaskError::Fatal(why.then(&unanswered()))),
            HandBack::GiveUp => return Err(given_up()),
            HandBack::Tell(remark) => self.remarks.push(remark),
            HandBack::Continue => {}
        }
        self.lease.wait_for_person(self.owner.wait_while_paused()).await;
        self.lease.wait_for_hand().await;
        // Whoever drove from afar has left the phone where they want it.
        let was_driven = self.lease.take_was_driven();
        self.lease.return_to_app(app.filter(|_| !was_driven)).await;
        self.trace.discard(NotLearnable::OwnerTookPart);
        self.effects.add(Effect::Changed);
        Ok(())
    }

    /// Asks for a fresh budget of time as well.
    pub async fn ask_for_more(&mut self, why: Words) -> Result<(), TaskError> {
        let how = words!("Say “continue” and I will go on.", "回复“继续”，我就接着做。");
        let question = question_to_continue(self.lease.executor(), &why, &how, self.lang).await;
        let answer = self.ask(question).await.ok_or_else(|| TaskError::Fatal(why.then(&unanswered())))?;
        if plain_words::means_give_up(&answer) {
            return Err(given_up());
        } else if !plain_words::means_go_on(&answer) {
            self.remarks.push(redact(&answer));
        }
        self.deadline = working_time(self.lease) + self.time_budget;
        Ok(())
    }

    pub async fn ask(&mut self, question: Vec<Part>) -> Option<String> {
        let app = self.lease.foreground_app().await;
        let answer = self.lease.wait_for_person(self.owner.ask(question)).await?;
        self.lease.trust_addresses_in(&answer);
        self.lease.wait_for_person(self.owner.wait_while_paused()).await;
        self.lease.return_to_app(app).await;
        Some(answer)
    }
}

fn working_time(lease: &Lease) -> Duration {
    lease.clock().uptime().saturating_sub(lease.time_waited())
}

/// A "no" ends the task, or the model could go on asking until the owner gave in.
fn not_approved(consent: Consent, summary: &Words) -> TaskError {
    let why = match consent {
        Consent::Corrected => {
            let why = words!("Not approved: the owner wrote instead.", "你发来了新消息，这一步没有执行。");
            return TaskError::Refused(why);
        }
        Consent::Denied => words!("You did not allow this, so I stopped:", "你没有允许这一步，我已停止："),
        Consent::Given | Consent::Unanswered => words!(
            "This needs your approval and none came, so I stopped:",
            "这一步需要你批准，但没有得到批准，我已停止："
        ),
    };
    TaskError::Fatal(words!("{why}\n{summary}", "{why}\n{summary}"; why, summary))
}

fn given_up() -> TaskError {
    TaskError::Fatal(words!("I stopped, as you said.", "已按你的要求停止。"))
}

pub fn unanswered() -> Words {
    words!("No answer came, so I stopped.", "没有收到回复，我已停止。")
}
