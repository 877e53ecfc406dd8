//! The table of `/commands`, and how each kind is run. None waits for the running task.

mod approvals;
mod deferred;
mod knowledge;
mod schedules;
mod tasks;
mod verdicts;

pub(crate) use deferred::{FileCommand, recover};
pub(crate) use knowledge::plain_memory_request;
pub(crate) use schedules::plain_schedule_edit;
pub(crate) use tasks::queue_order;

use crate::{
    origin::Origin,
    state::{Shared, State},
    text::plain,
};
use deferred::Unanswered;
use futures_util::{FutureExt, future::BoxFuture};
use jiff::Timestamp;
use parking_lot::RwLock;
use std::{panic::AssertUnwindSafe, sync::Arc};
use tapline_base::{Lang, Part, Words, words};
use tapline_channels::{Attachment, Purpose};
use tokio::sync::Semaphore;

const BACKGROUND_LIMIT: usize = 16;

/// An owner's message, as a command gets it.
#[derive(Clone, Debug)]
pub struct CommandCall {
    pub origin: Origin,
    pub lang: Lang,
    /// What follows the command's name.
    pub text: String,
    pub sent_at: Timestamp,
    pub quoted: String,
    pub attachments: Vec<Attachment>,
}

impl CommandCall {
    pub(crate) fn words_only(origin: Origin, lang: Lang, text: String, sent_at: Timestamp) -> Self {
        Self { origin, lang, text, sent_at, quoted: String::new(), attachments: Vec::new() }
    }

    /// Our own words, in the caller's language.
    pub fn part(&self, words: &Words) -> Part {
        plain(words, self.lang)
    }
}

pub(crate) enum Reply {
    /// What the command set off will be heard of anyway.
    None,
    /// In the chat where the command was sent.
    Say(Words),
    /// In the caller's direct chat, even if they asked in a group.
    Private(Vec<Part>),
}

impl Reply {
    fn send(self, state: &mut State, to: &Origin, lang: Lang) {
        let mut post = |to: &Origin, parts| state.outbox.post_command_reply(Purpose::Remark, to, parts);
        match self {
            Self::None => {}
            Self::Say(words) => post(to, vec![plain(&words, lang)]),
            Self::Private(parts) => {
                if to.address.chat.group && !parts.is_empty() {
                    post(
                        to,
                        vec![plain(&words!("I have answered in our direct chat.", "已私聊回复你。"), lang)],
                    );
                }
                post(&to.private(), parts);
            }
        }
    }
}

pub(crate) type BackgroundFn =
    dyn Fn(CommandCall) -> BoxFuture<'static, Result<Vec<Part>, Words>> + Send + Sync;

#[derive(Clone)]
enum Handler {
    /// Runs under the state lock, so what it stores is stored with the mark that its message was seen.
    Immediate(fn(&Shared, &mut State, &CommandCall) -> Reply),
    /// See [`FileCommand`].
    UsesFiles(fn(&Shared, &CommandCall) -> Result<Reply, Words>),
    Background(Arc<BackgroundFn>),
    Help,
    /// The inbox has taken it already, since its words must not be stored.
    Inbox,
}

struct Entry {
    name: &'static str,
    /// Its line in `/help`; `None` keeps it out.
    help: Option<Words>,
    handler: Handler,
}

pub(crate) struct Commands {
    entries: RwLock<Vec<Entry>>,
    background_slots: Arc<Semaphore>,
}

impl Commands {
    pub fn built_in(shared: &Arc<Shared>) -> Self {
        use Handler::{Help, Immediate, UsesFiles};
        let listed = |name, help, handler| Entry { name, help: Some(help), handler };
        let unlisted = |name, handler| Entry { name, help: None, handler };
        let entries = vec![
            listed(
                "stop",
                words!("end the task and empty the queue", "结束任务并清空队列"),
                Immediate(tasks::stop),
            ),
            listed(
                "later",
                words!("queue the order that follows", "把后面的指令加入队列"),
                Immediate(tasks::later),
            ),
            listed("pause", words!("hold before the next step", "在下一步之前暂停"), Immediate(tasks::pause)),
            listed("resume", words!("go on after a pause", "从暂停处继续"), Immediate(tasks::resume)),
            listed(
                "status",
                words!("what is running and waiting", "正在执行和排队的任务"),
                Immediate(tasks::status),
            ),
            listed(
                "screenshot",
                words!("the screen right now", "当前屏幕截图"),
                background(shared, tasks::screenshot),
            ),
            listed("hands", words!("drive the phone yourself", "亲自操作手机"), Handler::Inbox),
            unlisted("secret", Handler::Inbox),
            listed(
                "last",
                words!("what the last task did", "上一个任务做了什么"),
                background(shared, tasks::last),
            ),
            listed(
                "history",
                words!("what was done today, or on another day", "今天或某一天做了什么"),
                UsesFiles(knowledge::history),
            ),
            listed(
                "usage",
                words!("tokens used, and the daily cap", "token 用量和每日上限"),
                Immediate(tasks::usage),
            ),
            listed(
                "allowed",
                words!("who gets messages without a question", "发消息时不再询问的对象"),
                UsesFiles(approvals::allowed),
            ),
            listed(
                "verdicts",
                words!("the controls that are remembered as harmless", "已记为无害的控件"),
                UsesFiles(verdicts::verdicts),
            ),
            listed(
                "schedules",
                words!("list and change schedules", "查看和修改定时任务"),
                UsesFiles(schedules::schedules),
            ),
            listed(
                "remember",
                words!("keep a fact about you, or list them", "记住关于你的一件事，或查看已记住的"),
                UsesFiles(knowledge::remember),
            ),
            listed(
                "skills",
                words!("the know-how that the model can be given", "可供模型使用的技能"),
                background(shared, knowledge::skills),
            ),
            unlisted("approve", Immediate(approvals::approve)),
            unlisted("always", UsesFiles(approvals::always)),
            unlisted("deny", Immediate(approvals::deny)),
            unlisted("help", Help),
            unlisted("start", Help),
            unlisted(
                "pair",
                Immediate(|_, _, _| Reply::Say(words!("You are an owner already.", "你已经是主人了。"))),
            ),
        ];
        Self { entries: RwLock::new(entries), background_slots: Arc::new(Semaphore::new(BACKGROUND_LIMIT)) }
    }

    /// Replaces any command of the same name.
    pub fn add(&self, name: &'static str, help: Words, run: Arc<BackgroundFn>) {
        let mut entries = self.entries.write();
        entries.retain(|other| other.name != name);
        entries.push(Entry { name, help: Some(help), handler: Handler::Background(run) });
    }

    pub fn clear(&self) {
        self.entries.write().clear();
    }

    pub fn has(&self, name: &str) -> bool {
        self.handler(name).is_some()
    }

    /// The commands that `/help` lists, each with its line.
    pub fn listed(&self) -> Vec<(&'static str, Words)> {
        self.entries.read().iter().filter_map(|entry| Some((entry.name, entry.help.clone()?))).collect()
    }

    /// Runs a command, or returns what is left to run once the state lock is free.
    #[must_use]
    pub fn run(
        &self,
        shared: &Arc<Shared>,
        state: &mut State,
        name: &str,
        call: CommandCall,
    ) -> Option<FileCommand> {
        let reply = match self.handler(name) {
            Some(Handler::Immediate(run)) => run(shared, state, &call),
            Some(Handler::UsesFiles(run)) => {
                return Some(FileCommand::new(shared, name, call, Box::new(run)));
            }
            Some(Handler::Background(run)) => self.spawn(shared, name, run, call.clone()),
            Some(Handler::Help) => Reply::Say(self.help()),
            Some(Handler::Inbox) => Reply::None,
            None => Reply::Say(self.unknown(name)),
        };
        reply.send(state, &call.origin, call.lang);
        None
    }

    fn handler(&self, name: &str) -> Option<Handler> {
        self.entries.read().iter().find(|entry| entry.name == name).map(|entry| entry.handler.clone())
    }

    fn spawn(&self, shared: &Arc<Shared>, name: &str, run: Arc<BackgroundFn>, call: CommandCall) -> Reply {
        let Ok(slot) = self.background_slots.clone().try_acquire_owned() else {
            return Reply::Say(words!(
                "Too many commands at once. Try again in a moment.",
                "命令太多了，请稍后再试。"
            ));
        };
        let unanswered = Unanswered::store(shared, name, &call);
        let shared = shared.clone();
        shared.services.clone().spawn_awake(async move {
            shared.flush_or_warn().await;
            let reply = match AssertUnwindSafe(async { run(call).await }).catch_unwind().await {
                Ok(Ok(parts)) => Reply::Private(parts),
                Ok(Err(why)) => Reply::Say(why),
                Err(_panic) => Reply::Say(words!(
                    "That command failed. Tapline's log says why.",
                    "命令执行失败，详情见日志。"
                )),
            };
            drop(slot);
            unanswered.answer(&shared, reply);
        });
        Reply::None
    }

    fn help(&self) -> Words {
        let mut help = words!(
            "Tell me what to do on the phone, such as \"open Settings\". Write again during a task to correct it.\n",
            "直接告诉我要在手机上做什么，例如“打开设置”。任务进行中再发消息，可以纠正它。\n"
        );
        for (name, line) in self.listed() {
            help = words!("{help}\n/{name} – {line}", "{help}\n/{name} – {line}"; help, line);
        }
        help
    }

    fn unknown(&self, name: &str) -> Words {
        match tapline_config::nearest(name, self.entries.read().iter().map(|entry| entry.name)) {
            Some(near) => words!(
                "I do not know that command. Did you mean /{near}? /help lists them all.",
                "没有这个命令。你是想用 /{near} 吗？发送 /help 查看全部命令。"
            ),
            None => words!(
                "I do not know that command. /help lists them all.",
                "没有这个命令。发送 /help 查看全部命令。"
            ),
        }
    }
}

fn background<F>(shared: &Arc<Shared>, run: fn(Arc<Shared>, CommandCall) -> F) -> Handler
where
    F: Future<Output = Result<Vec<Part>, Words>> + Send + 'static,
{
    let shared = shared.clone();
    Handler::Background(Arc::new(move |call| run(shared.clone(), call).boxed()))
}
