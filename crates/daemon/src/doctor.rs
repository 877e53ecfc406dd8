//! Checks the config, the model, each channel, the phone, the text reader and the routines, and says
//! how to mend each. It only looks, so it is safe while a task runs.

use crate::{Daemon, running_channels::BuiltChannel};
use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use std::time::Duration;
use tapline_agent::ScriptKind;
use tapline_base::{Lang, Part, Words, words};
use tapline_channels::ConnectionState;
use tapline_gateway::Command;
use tapline_ocr::State;

const CHECK_LIMIT: Duration = Duration::from_secs(60);
const MAX_ROUTINES_NAMED: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Good,
    /// Works, but something is left to set up or look at.
    Note,
    Broken,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub subject: Words,
    pub health: Health,
    pub detail: Words,
}

impl Finding {
    fn new(subject: Words, found: Result<(Health, Words), Words>) -> Self {
        let (health, detail) = found.unwrap_or_else(|why| (Health::Broken, why));
        Self { subject, health, detail }
    }

    pub fn line(&self, lang: Lang) -> String {
        let Self { subject, detail, .. } = self;
        let mark = match self.health {
            Health::Good => '✓',
            Health::Note => '!',
            Health::Broken => '✗',
        };
        words!("{mark} {subject}: {detail}", "{mark} {subject}：{detail}"; subject, detail)
            .get(lang)
            .to_owned()
    }
}

pub(crate) fn command(daemon: Daemon) -> Command {
    Command::new(
        "doctor",
        words!("check the model, channels and phone", "检查模型、渠道和手机"),
        move |_, call| {
            let daemon = daemon.clone();
            async move {
                let lines: Vec<_> =
                    daemon.doctor().await.iter().map(|finding| finding.line(call.lang)).collect();
                Ok(vec![Part::Untrusted(lines.join("\n"))])
            }
        },
    )
}

impl Daemon {
    pub async fn doctor(&self) -> Vec<Finding> {
        let built = self.wiring().channels.built();
        let channels = join_all(
            built.iter().map(|built| self.examine(Words::same(built.plan.name), self.channel(built))),
        );
        let (model, channels, phone) = tokio::join!(
            self.examine(words!("Model", "模型"), self.model()),
            channels,
            self.examine(words!("Phone", "手机"), self.phone()),
        );
        let mut findings = vec![Finding::new(words!("Config", "配置"), self.config_file()), model];
        if let Ok(Some(faster)) = self.settings().opinion_model(self.clock()) {
            let faster = self.gateway().metered(faster);
            let check = async { Ok((Health::Good, tapline_agent::try_on_known_controls(&faster).await?)) };
            findings.push(self.examine(words!("Second opinions", "复核"), check).await);
        }
        if let Ok(Some(local)) = self.settings().local(self.clock()) {
            let check = async {
                local.choose("go back", self.clock()).await?;
                Ok((Health::Good, words!("It answers in the form asked for.", "能按要求的格式回答。")))
            };
            findings.push(self.examine(words!("Local model", "本地模型"), check).await);
        }
        if let Ok(speech) = self.speech() {
            let check = async { Ok((Health::Good, speech.probe().await?)) };
            findings.push(self.examine(words!("Speech", "语音识别"), check).await);
        }
        if let Some(console) = self.console() {
            let address = |port| (Health::Good, Words::same(format!("http://127.0.0.1:{port}")));
            findings.push(Finding::new(words!("Console", "控制台"), console.port().map(address)));
            if self.settings().api.enabled {
                findings.push(Finding::new(Words::same("API"), self.api().port().map(address)));
            }
        }
        if channels.is_empty() {
            let mend = words!(
                "None is set up. Add one in the console, or in the config file, such as a bot's token under [telegram].",
                "还没有设置渠道。请在控制台中添加，或写入配置文件，例如在 [telegram] 下填写机器人的 token。"
            );
            findings.push(Finding::new(words!("Channels", "渠道"), Ok((Health::Note, mend))));
        }
        findings.extend(channels.into_iter().chain([phone, self.text_reader()]));
        let (library, executor) = (self.library(), self.gateway().executor());
        if let Some(why) = executor.rules_without_app().await {
            findings.push(Finding::new(words!("Safety", "安全"), Ok((Health::Note, why))));
        }
        let mistakes = library
            .names(ScriptKind::Routines)
            .into_iter()
            .filter_map(|name| library.routine(&name, executor).err());
        findings.extend(
            mistakes.take(MAX_ROUTINES_NAMED).map(|why| Finding::new(words!("Routine", "例程"), Err(why))),
        );
        findings.extend(self.gateway().folder().damaged().iter().map(|path| {
            let path = path.display();
            let mend = words!(
                "{path} was damaged and set aside. Delete it once you need nothing from it.",
                "{path} 已损坏并被另存。确认不再需要后可以删除。"
            );
            Finding::new(words!("Data", "数据"), Ok((Health::Note, mend)))
        }));
        findings
    }

    async fn examine(
        &self,
        subject: Words,
        check: impl Future<Output = Result<(Health, Words), Words>>,
    ) -> Finding {
        let seconds = CHECK_LIMIT.as_secs();
        let silent = |_| {
            Err(words!(
                "No answer in {seconds} s. Check its address and the network.",
                "{seconds} 秒内没有响应，请检查地址和网络。"
            ))
        };
        Finding::new(subject, self.clock().timeout(CHECK_LIMIT, check).await.unwrap_or_else(silent))
    }

    fn text_reader(&self) -> Finding {
        let health = match self.reader().state() {
            State::Ready | State::Off => Health::Good,
            State::Missing | State::Downloading(_) => Health::Note,
        };
        Finding::new(words!("Text reader", "文字识别"), Ok((health, self.reader().describe())))
    }

    fn config_file(&self) -> Result<(Health, Words), Words> {
        let (settings, path) = (self.check_config(&self.config().text()?)?, self.config().file.display());
        Ok(if settings != *self.settings() {
            let mend = words!(
                "{path} has changed since it was read. Restart Tapline to apply it.",
                "{path} 在读取后又被修改过，重启 Tapline 后生效。"
            );
            (Health::Note, mend)
        } else if self.config().file.exists() {
            (Health::Good, Words::same(path.to_string()))
        } else {
            (
                Health::Good,
                words!("There is no {path}, so the defaults apply.", "没有 {path}，使用默认设置。"),
            )
        })
    }

    async fn model(&self) -> Result<(Health, Words), Words> {
        let Some(model) = self.wiring().model.clone() else {
            let mend = words!(
                "None is set, so only simple orders work. Choose one in the console, or give base_url, api_key and name under [model].",
                "还没有设置模型，只能执行简单指令。请在控制台中选择，或在 [model] 下填写 base_url、api_key 和 name。"
            );
            return Ok((Health::Note, mend));
        };
        let probe =
            tapline_agent::probe_model(&self.gateway().metered(model.clone()), self.gateway().executor())
                .await?;
        let health = if probe.needs_attention() { Health::Note } else { Health::Good };
        let found = probe.summary();
        let name = tapline_model::Model::name(&*model);
        Ok((health, words!("{name}. {found}", "{name}。{found}"; found)))
    }

    pub(crate) fn ignored_group(&self, channel: &str) -> Option<Words> {
        let group = self.gateway().unlisted_group(channel)?;
        Some(words!(
            "An owner was ignored in the group {group}. To allow it, add that id to this channel's groups.",
            "主人在群 {group} 中的消息已被忽略。如需允许，请把这个 ID 加入此渠道的群聊列表。"
        ))
    }

    async fn channel(&self, built: &BuiltChannel) -> Result<(Health, Words), Words> {
        let BuiltChannel { plan, channel } = built;
        let account = channel.check().await.map_err(|error| error.words().clone())?;
        let link =
            self.channels().into_iter().find(|status| status.name == plan.name).map(|status| status.link);
        if let Some(ConnectionState::Retrying { why } | ConnectionState::Stopped { why }) = link {
            return Err(why);
        }
        let signed_in = words!("Signed in as {account}.", "已登录为 {account}。");
        if let Some(mend) = self.ignored_group(plan.name) {
            return Ok((Health::Note, signed_in.then(&mend)));
        }
        if plan.pairs
            && plan.owners.is_empty()
            && self.gateway().owners().iter().all(|owner| owner.channel != plan.name)
        {
            let mend = words!(
                "It has no owner yet: send it the /pair code that Tapline shows.",
                "还没有主人：请把 Tapline 显示的 /pair 配对码发给它。"
            );
            return Ok((Health::Note, signed_in.then(&mend)));
        }
        Ok((Health::Good, signed_in))
    }

    async fn phone(&self) -> Result<(Health, Words), Words> {
        let executor = self.gateway().executor();
        let device = executor.device().await?;
        executor.screen().await?;
        let (name, android) = (device.name, device.android);
        Ok((
            Health::Good,
            words!(
                "{name}, Android {android}; its screen can be read.",
                "{name}，Android {android}，可以读取屏幕。"
            ),
        ))
    }
}
