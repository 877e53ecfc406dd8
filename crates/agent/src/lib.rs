//! The solvers, cheapest first: a script, the router, a routine, a local model, then the main one.
//! They write steps and read what the executor shows them; they cannot reach the phone, and know
//! nothing of chats.
//!
//! Imports point one way: `model_loop` → `routine` → `library` → `script` → `session` → `trace`.

mod adviser;
mod app_map;
mod effects;
mod explain;
mod hand_over;
mod library;
mod local;
mod model_loop;
mod not_learnable;
mod plain_words;
mod router;
mod routine;
mod screen_parts;
mod script;
mod self_changing;
mod session;
mod settings;
mod skills;
mod start;
mod step_kinds;
mod task;
mod task_skills;
mod trace;
mod watch;
mod wording;

pub use adviser::{ModelAdviser, try_on_known_controls};
pub use app_map::AppMaps;
pub use explain::{Explanation, asks_back};
pub use hand_over::HandBack;
pub use library::{Library, ScriptKind};
pub use local::{LocalModel, LocalModelSettings};
pub use model_loop::{optional_tools, probe_model};
pub use plain_words::{means_give_up, means_go_on};
pub use script::{Block, Script, ScriptError, script_of};
pub use settings::AgentSettings;
pub use skills::{Skill, SkillFile, Skills};
pub use tapline_steps::Consent;
pub use task::{Exchange, Owner, Report, Task};
pub use watch::{Check, Sighting};

use model_loop::{Briefing, Solved};
use parking_lot::Mutex;
use routine::{Offer, PartialRun, Replay};
use session::{Session, TaskError};
use std::sync::Arc;
use tapline_base::{Words, words};
use tapline_model::Model;
use tapline_steps::{Adviser, Lease};
use task::step_done;
use task_skills::PendingSkills;

/// So many are remembered as given.
const MAX_NOTES: usize = 100;

#[derive(Clone)]
pub struct Agent {
    model: Option<Arc<dyn Model>>,
    adviser: Option<Arc<dyn Adviser>>,
    local: Option<Arc<LocalModel>>,
    settings: AgentSettings,
    library: Option<Arc<Library>>,
    /// The notes that the owner has had.
    notes_given: Arc<Mutex<Vec<Words>>>,
}

impl Agent {
    pub fn new(model: Option<Arc<dyn Model>>, settings: AgentSettings) -> Self {
        let adviser = model.clone().map(|model| Arc::new(ModelAdviser::new(model, None)) as _);
        Self { model, adviser, settings, library: None, local: None, notes_given: Arc::default() }
    }

    /// Without one, it neither learns nor replays routines.
    #[must_use]
    pub fn with_library(self, library: Arc<Library>) -> Self {
        Self { library: self.settings.routines.then_some(library), ..self }
    }

    /// For a stand-in, which neither uses nor changes the owner's routines.
    #[must_use]
    pub fn with_model(&self, model: Arc<dyn Model>) -> Self {
        let library = self.library.as_ref().map(|library| library.for_demo());
        let adviser = Arc::new(ModelAdviser::stand_in(model.clone()));
        Self { model: Some(model), adviser: Some(adviser), library, ..self.clone() }
    }

    /// Second opinions go to this model, once it has passed a test.
    #[must_use]
    pub fn with_opinions_from(self, faster: Option<Arc<dyn Model>>) -> Self {
        let adviser = self.model.clone().map(|main| Arc::new(ModelAdviser::new(main, faster)) as _);
        Self { adviser, ..self }
    }

    pub fn model(&self) -> Option<Arc<dyn Model>> {
        self.model.clone()
    }

    /// Who gives second opinions, if a model is set.
    pub fn adviser(&self, tokens_left_today: Option<u64>) -> Option<Arc<dyn Adviser>> {
        let adviser = self.adviser.clone()?;
        Some(if tokens_left_today == Some(0) { Arc::new(adviser::OutOfTokens) } else { adviser })
    }

    #[must_use]
    pub fn with_local(self, local: Option<LocalModel>) -> Self {
        Self { local: local.map(Arc::new), ..self }
    }

    /// Dropping the future stops the task.
    pub async fn run(&self, task: &Task, lease: &mut Lease, owner: &dyn Owner) -> Report {
        let mut session = self.session(task, lease, owner);
        let solved = self.solve(task, &mut session).await;
        let mut report = solved.unwrap_or_else(|stop| Report::plain(false, stop.words(), task.lang));
        for note in session.notes.iter().filter(|note| self.is_news(note)) {
            report.add_note(note, task.lang);
        }
        report.answer.extend(session.closing_screenshot().await);
        report
    }

    fn session<'a>(&self, task: &Task, lease: &'a mut Lease, owner: &'a dyn Owner) -> Session<'a> {
        lease.trust_addresses_in(&task.text);
        lease.set_adviser(self.adviser(task.tokens_left_today));
        Session::new(lease, owner, task.lang, self.settings.time_budget())
    }

    /// A note is given only once.
    fn is_news(&self, note: &Words) -> bool {
        let mut notes_given = self.notes_given.lock();
        let is_new = !notes_given.contains(note);
        if is_new {
            notes_given.insert(0, note.clone());
            notes_given.truncate(MAX_NOTES);
        }
        is_new
    }

    async fn solve(&self, task: &Task, session: &mut Session<'_>) -> Result<Report, TaskError> {
        if let Some(step) = &task.step {
            let doing = session.run_step(step).await?.doing;
            return Ok(Report::plain(true, &step_done(&doing), task.lang));
        }
        let chosen = task_skills::chosen(task, session)?;
        session.lease.set_owner_writes_steps(true);
        if let Some(report) = script::solve(task, session).await? {
            return Ok(report);
        }
        if let Some(report) = router::solve(task, session).await? {
            return Ok(report);
        }
        session.lease.set_owner_writes_steps(false);
        let skills = PendingSkills::prepare(task, chosen, session).await;
        let replay = match &self.library {
            Some(library) => routine::replay(task, session, library, self.model.is_some()).await?,
            None => None,
        };
        let partial_run = match replay {
            Some(Replay::Done(report)) => return Ok(report),
            Some(Replay::Partly(partial_run)) => Some(partial_run),
            None => None,
        };
        // After the routines, which may do the same order in the owner's own way.
        if partial_run.is_none()
            && let Some(report) = router::direct::solve(task, session, &skills, self.model.is_some()).await?
        {
            return Ok(report);
        }
        if let Some(local) = &self.local
            && partial_run.is_none()
            && let Some(report) = local.solve(task, session).await?
        {
            return Ok(report);
        }
        let Some(model) = &self.model else {
            if let Some(why) = router::missed_tap(task, session).await? {
                return Err(TaskError::Fatal(why));
            }
            return Err(TaskError::Fatal(words!(
                "That needs a model, and none is set. Choose one in the console, under Settings, or under [model] in channels.toml. \
                 Without one I can do simple orders: open Settings, back, home, screenshot, what is on screen, \
                 tap and a label on the screen, type \"hello\", scroll down, lock.",
                "这个任务需要模型，但还没有设置。请在控制台的“设置”中选择，或在 channels.toml 的 [model] 中填写。\
                 没有模型时我可以执行简单指令：打开设置、返回、回到桌面、截图、屏幕上有什么、点击屏幕上的某个文字、输入“你好”、向下滚动、锁屏。"
            )));
        };
        self.solve_by_model(task, session, &**model, partial_run, skills).await
    }

    async fn solve_by_model(
        &self,
        task: &Task,
        session: &mut Session<'_>,
        model: &dyn Model,
        partial_run: Option<PartialRun>,
        skills: PendingSkills,
    ) -> Result<Report, TaskError> {
        let mut briefing =
            Briefing { partial_run: partial_run.as_ref(), skills, offer: None, maps: Default::default() };
        if let Some(library) = self.library.as_ref().filter(|_| partial_run.is_none()) {
            briefing.offer = Offer::for_task(task, library, session.lease.executor());
            briefing.maps = library.app_maps().for_order(&task.text, session.lease).await;
        }
        let Solved { mut report, hint, routine } =
            model_loop::solve(task, session, model, &self.settings, briefing).await?;
        if let Some(note) = self.note_on_disabled_tool(task, report.success, session).await {
            report.add_note(&note, task.lang);
        }
        let Some(library) = &self.library else { return Ok(report) };
        if report.success {
            library.app_maps().learn(&session.trace);
        }
        let note = match routine {
            Some(routine) if report.success && !session.trace.owner_took_part() => {
                routine.remember(task, session.lease.has_met_risk(), library)
            }
            Some(_) => None,
            None => routine::update_library(task, &session.trace, report.success, hint, partial_run, library),
        };
        session.notes.extend(note);
        Ok(report)
    }

    /// Names a tool that is off, and that the order seems to call for: once, and after each failure.
    async fn note_on_disabled_tool(
        &self,
        task: &Task,
        success: bool,
        session: &mut Session<'_>,
    ) -> Option<Words> {
        // A task that has sent its message by the screen needed no other tool.
        if success && session.ran_approved_step {
            return None;
        }
        let device = session.lease.device().await.ok()?.clone();
        let note = session.lease.executor().suggest_disabled_tool(&task.text, &device)?;
        (self.is_news(&note) || !success).then_some(note)
    }
}
