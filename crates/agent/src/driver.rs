//! Runs a solver's steps with the owner in the loop: pauses, approvals, hand-overs and the time budget.

use crate::{
    Consent, Owner, phrase,
    routine::{Trail, Unfit},
};
use std::{sync::Arc, time::Duration};
use tapline_base::{Choice, Lang, Part, Words, words};
use tapline_screen::Screen;
use tapline_steps::{Lease, Risk, Step, StepError, StepOutput};

/// Why a step was not done.
pub enum Stop {
    /// Another step may work.
    Refused(Words),
    /// The owner took over and has given the phone back, so the screen is a new one.
    HandedBack,
    /// The task cannot go on.
    End(Words),
}

impl Stop {
    pub fn words(&self) -> &Words {
        static HANDED_BACK: std::sync::LazyLock<Words> = std::sync::LazyLock::new(|| {
            words!(
                "The owner was asked to do this by hand, and says to continue.",
                "这一步已交给你手动完成。"
            )
        });
        match self {
            Self::Refused(why) | Self::End(why) => why,
            Self::HandedBack => &HANDED_BACK,
        }
    }
}

pub struct Driver<'a> {
    pub lease: &'a mut Lease,
    pub trail: Trail,
    owner: &'a dyn Owner,
    lang: Lang,
    time_budget: Duration,
    /// In working time, which leaves out the waits for people.
    deadline: Duration,
    /// Answers to a hand-over that said more than "continue".
    remarks: Vec<String>,
    /// A risky step has run.
    owes_proof: bool,
    /// What the owner could mend or switch on, to be said after the answer.
    pub notes: Vec<Words>,
    /// Names a tool that is off, and that the order seems to call for.
    pub tool_hint: Option<Words>,
}

impl<'a> Driver<'a> {
    pub fn new(lease: &'a mut Lease, owner: &'a dyn Owner, lang: Lang, time_budget: Duration) -> Self {
        let deadline = working_time(lease) + time_budget;
        Self {
            lease,
            trail: Trail::default(),
            owner,
            lang,
            time_budget,
            deadline,
            remarks: Vec::new(),
            owes_proof: false,
            notes: Vec::new(),
            tool_hint: None,
        }
    }

    /// A task that has sent its message by the screen needed no other tool.
    pub fn take_notes(&mut self, success: bool) -> Vec<Words> {
        let hint = self.tool_hint.take().filter(|_| !(success && self.owes_proof));
        hint.into_iter().chain(self.notes.drain(..)).collect()
    }

    pub async fn step(&mut self, step: &Step) -> Result<StepOutput, Stop> {
        self.may_go_on().await?;
        let mut output = match self.lease.run_supervised(step, self.owner).await {
            Ok(output) => output,
            Err(error) => return Err(self.halted(error).await),
        };
        self.owes_proof |= output.approved_risk.is_some_and(|risk| risk != Risk::Schedule);
        if let Some(part) = output.for_owner.take() {
            self.owner.tell(vec![part]).await;
        }
        Ok(output)
    }

    /// A picture of how the phone was left, if the owner approved anything.
    pub async fn proof(&self) -> Option<Part> {
        if self.owes_proof { self.lease.executor().screenshot().await.ok().map(Part::Image) } else { None }
    }

    /// Gets the phone ready and returns its screen, asking the owner for as long as it is locked.
    pub async fn ready(&mut self) -> Result<Arc<Screen>, Stop> {
        loop {
            let halt = match self.lease.screen().await {
                Ok(screen) => return Ok(screen),
                Err(halt) => halt,
            };
            match self.halted(halt).await {
                Stop::HandedBack => {}
                Stop::Refused(why) | Stop::End(why) => return Err(Stop::End(why)),
            }
        }
    }

    pub async fn halted(&mut self, halt: StepError) -> Stop {
        match halt {
            StepError::Refused(why) => Stop::Refused(why),
            StepError::NeedsApproval(_) => Stop::Refused(halt.words().clone()),
            StepError::NotApproved(consent, approval) => not_approved(consent, &approval.concern().summary),
            StepError::Unreachable(why) => Stop::End(why),
            StepError::NeedsHandover(why) => self.hand_over(why).await.err().unwrap_or(Stop::HandedBack),
        }
    }

    pub async fn may_go_on(&mut self) -> Result<(), Stop> {
        self.lease.wait_for_person(self.owner.wait_while_paused()).await;
        if working_time(self.lease) > self.deadline {
            let minutes = self.time_budget.as_secs() / 60;
            return Err(Stop::End(words!(
                "I stopped: the task took over {minutes} minutes (max_minutes under [agent]).",
                "任务已超过 {minutes} 分钟（[agent] 中的 max_minutes），我已停止。"
            )));
        }
        Ok(())
    }

    pub fn corrections(&mut self) -> Vec<String> {
        let mut all = std::mem::take(&mut self.remarks);
        all.extend(self.owner.corrections());
        all.iter().for_each(|said| self.lease.trust_addresses_in(said));
        if !all.is_empty() {
            self.trail.spoil(Unfit::OwnerTookPart);
        }
        all
    }

    /// Has the owner do a step that only a person may do.
    pub async fn hand_over(&mut self, why: Words) -> Result<(), Stop> {
        let how = words!(
            "Please do this on the phone, then say “continue”.",
            "请在手机上完成这一步，然后回复“继续”。"
        );
        self.ask_to_continue(why, &how).await
    }

    /// Asks for a fresh budget of time as well.
    pub async fn ask_for_more(&mut self, why: Words) -> Result<(), Stop> {
        self.ask_to_continue(why, &words!("Say “continue” and I will go on.", "回复“继续”，我就接着做。"))
            .await?;
        self.deadline = working_time(self.lease) + self.time_budget;
        Ok(())
    }

    async fn ask_to_continue(&mut self, why: Words, how: &Words) -> Result<(), Stop> {
        let mut parts: Vec<_> =
            self.lease.executor().screenshot().await.map(Part::Image).into_iter().collect();
        let button = words!("Continue", "继续").get(self.lang).to_owned();
        parts.extend([
            Part::Untrusted(why.get(self.lang).to_owned()),
            Part::Text(how.get(self.lang).to_owned()),
            Part::Choices(vec![Choice { reply: button.to_lowercase(), label: button }]),
        ]);
        match self.ask(parts).await {
            None => Err(Stop::End(why.then(&unanswered()))),
            Some(answer) if phrase::means_give_up(&answer) => {
                Err(Stop::End(words!("I stopped, as you said.", "已按你的要求停止。")))
            }
            Some(answer) => {
                self.remarks.extend(Some(answer).filter(|answer| !phrase::means_go_on(answer)));
                Ok(())
            }
        }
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
fn not_approved(consent: Consent, summary: &Words) -> Stop {
    let why = match consent {
        Consent::Corrected => {
            let why = words!("Not approved: the owner wrote instead.", "你发来了新消息，这一步没有执行。");
            return Stop::Refused(why);
        }
        Consent::Denied => words!("You did not allow this, so I stopped:", "你没有允许这一步，我已停止："),
        Consent::Given | Consent::Unanswered => words!(
            "This needs your approval and none came, so I stopped:",
            "这一步需要你批准，但没有得到批准，我已停止："
        ),
    };
    Stop::End(words!("{why}\n{summary}", "{why}\n{summary}"; why, summary))
}

pub fn unanswered() -> Words {
    words!("No answer came, so I stopped.", "没有收到回复，我已停止。")
}
