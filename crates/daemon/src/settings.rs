use crate::{Wiring, links::Built, model_health::MonitoredModel};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use tapline_agent::{Agent, AgentSettings, LocalModel, LocalModelSettings};
use tapline_base::{Clock, Secret, Words};
use tapline_car::CarSettings;
use tapline_channels::ChannelSettings;
use tapline_config::Source;
use tapline_gateway::GatewaySettings;
use tapline_model::{Model, ModelSettings};
use tapline_net::{NetSettings, Route};
use tapline_ocr::ReaderSettings;
use tapline_phone::AndroidSettings;
use tapline_steps::{PolicySettings, ToolSettings};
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
    pub channels: Vec<Built>,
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

    /// Takes from `old` whatever these settings leave as it was.
    pub(crate) fn build(&self, config: &Source, clock: &Clock, old: Option<&Wiring>) -> Result<Parts, Words> {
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
            let channel = match old.and_then(|old| old.links.built_from(&plan)) {
                Some(unchanged) => unchanged,
                None => plan.build(clock.clone()).map_err(|why| config.blame(&[plan.name], &why))?,
            };
            Ok(Built { plan, channel })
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
