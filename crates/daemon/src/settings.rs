use crate::{Wiring, model_health::MonitoredModel, running_channels::BuiltChannel};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use tapline_agent::{Agent, AgentSettings, LocalModel, LocalModelSettings};
use tapline_base::{
    Clock, Secret, Words,
    text::{cut, fold},
    words,
};
use tapline_car::CarSettings;
use tapline_channels::ChannelSettings;
use tapline_config::Source;
use tapline_gateway::GatewaySettings;
use tapline_model::{Model, ModelSettings};
use tapline_net::{NetSettings, Route};
use tapline_ocr::ReaderSettings;
use tapline_phone::AndroidSettings;
use tapline_steps::{Executor, PolicySettings, ToolSettings};
use tapline_voice::{Speech, SpeechSettings, VoiceSettings};
use tapline_web::{ConsoleSettings, api::ApiSettings};

/// The whole of `channels.toml`: a new section is one more field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default)]
pub struct Settings {
    pub model: ModelSettings,
    pub local_model: LocalModelSettings,
    #[serde(flatten)]
    pub channels: ChannelSettings,
    pub gateway: GatewaySettings,
    pub agent: AgentSettings,
    pub policy: PolicySettings,
    pub tools: ToolSettings,
    pub reader: ReaderSettings,
    pub voice: VoiceSettings,
    pub speech: SpeechSettings,
    pub car: CarSettings,
    pub network: NetSettings,
    pub console: ConsoleSettings,
    pub android: AndroidSettings,
    pub api: ApiSettings,
}

/// Whatever can fail to be built. Nothing in it is connected yet.
pub(crate) struct Parts {
    pub model: Option<Arc<MonitoredModel>>,
    pub agent: Agent,
    pub channels: Vec<BuiltChannel>,
    /// The service, or how to set one.
    pub speech: Result<Arc<Speech>, Words>,
}

impl Settings {
    pub(crate) fn local(&self, clock: &Clock) -> Result<Option<LocalModel>, Words> {
        let Some(settings) = self.local_model.model() else { return Ok(None) };
        let model = tapline_model::connect(&settings, &self.network, clock.clone())?;
        Ok(Some(LocalModel::new(model, &self.local_model)))
    }

    /// The faster model for second opinions, if one is named.
    pub fn opinion_model(&self, clock: &Clock) -> Result<Option<Arc<dyn Model>>, Words> {
        let connect = |settings| tapline_model::connect(&settings, &self.network, clock.clone());
        self.model.for_opinions().map(connect).transpose()
    }

    /// A rule with a mistyped tool would protect nothing.
    fn check_tool_names(&self, config: &Source, executor: &Executor) -> Result<(), Words> {
        let mut known = executor.tool_names();
        // It is there only while a car is set.
        known.push(crate::car::TOOL_NAME);
        let in_rules = self.policy.named_tools().map(|(key, tool)| (["policy", key], tool));
        let switched_off = self.tools.off.iter().map(|tool| (["tools", "off"], fold(tool)));
        let mut named = in_rules.chain(switched_off.filter(|(_, tool)| !tool.is_empty()));
        let Some((path, tool)) = named.find(|(_, tool)| !known.contains(&tool.as_str())) else {
            return Ok(());
        };
        let key = path.join(".");
        let tool = cut(&tool, 64);
        let fault = words!("`{key}` names “{tool}”, which is no tool.", "`{key}` 中的“{tool}”不是工具名。");
        let mend = match tapline_config::nearest(&tool, known.iter().copied()) {
            Some(near) => words!("Did you mean “{near}”?", "是否想写“{near}”？"),
            None => {
                let all = known.join(", ");
                let tools = words!("The tools are: {all}.", "可用的工具：{all}。");
                let colon = words!(
                    "After an app's name that has a colon, add “: *”.",
                    "应用名本身含有冒号时，请在其后加上“: *”。"
                );
                if path[0] == "policy" { tools.then(&colon) } else { tools }
            }
        };
        Err(config.blame(&path, &fault.then(&mend)))
    }

    /// The one check of the settings as a whole. Takes from `old` whatever they leave as it was.
    pub(crate) fn build(
        &self,
        config: &Source,
        clock: &Clock,
        executor: &Executor,
        old: Option<&Wiring>,
    ) -> Result<Parts, Words> {
        if let Some((key, why)) = self.policy.ambiguous_entry() {
            return Err(config.blame(&["policy", key], &why));
        }
        self.check_tool_names(config, executor)?;
        Route::new(&self.network, &Secret::default()).map_err(|why| config.blame(&["network"], &why))?;
        self.voice.check().map_err(|why| config.blame(&["voice", "wake_phrase"], &why))?;
        if self.car.is_set() {
            self.car.address().map_err(|why| config.blame(&["car", "url"], &why))?;
        }
        let model = match old
            .filter(|old| old.settings.model == self.model && old.settings.network == self.network)
        {
            Some(old) => old.model.clone(),
            None if self.model.is_set() => {
                let model = tapline_model::connect(&self.model, &self.network, clock.clone());
                Some(MonitoredModel::new(model.map_err(|why| config.blame(&["model"], &why))?))
            }
            None => None,
        };
        let local = self.local(clock).map_err(|why| config.blame(&["local_model"], &why))?;
        let faster =
            self.opinion_model(clock).map_err(|why| config.blame(&["model", "opinion_name"], &why))?;
        let agent = Agent::new(model.clone().map(|model| model as Arc<dyn Model>), self.agent.clone());
        let agent = agent.with_local(local).with_opinions_from(faster);
        let channels = self.channels.enabled(&self.network).into_iter().map(|plan| {
            let channel = match old.and_then(|old| old.channels.built_from(&plan)) {
                Some(unchanged) => unchanged,
                None => plan.build(clock.clone()).map_err(|why| config.blame(&[plan.name], &why))?,
            };
            Ok(BuiltChannel { plan, channel })
        });
        let speech = Speech::new(&self.speech, &self.network, clock.clone()).map(Arc::new);
        if let Err(why) = &speech
            && !self.speech.base_url.trim().is_empty()
        {
            return Err(config.blame(&["speech"], why));
        }
        Ok(Parts { model, agent, speech, channels: channels.collect::<Result<_, Words>>()? })
    }
}
