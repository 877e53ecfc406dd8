//! The daemon, as the console sees it.

use crate::{ChannelStatus, Daemon, Settings};
use futures_util::FutureExt;
use serde_json::{Value, json};
use std::sync::Arc;
use tapline_base::{Words, words};
use tapline_channels::CloudChat;
use tapline_config::{ChangeError, Changes, Draft};
use tapline_voice::Speech;
use tapline_web::{Backend, Console, Extension, Setup, Trial};

impl Daemon {
    /// Call it before [`serve`](Daemon::serve), which makes it listen. A port in use stops
    /// nothing else: [`Console::sign_in_link`] then says why there is no link.
    pub fn add_console(&self, mut extensions: Vec<Extension>) -> Result<Console, Words> {
        extensions.push(self.api().console_page());
        extensions.push(crate::sockets::extension(self));
        extensions.push(crate::reader::extension(self));
        let console = Console::new(Setup {
            backend: Arc::new(self.clone()),
            gateway: self.gateway().clone(),
            clock: self.clock().clone(),
            host: self.host().clone(),
            config: self.config().clone(),
            extensions,
        })?;
        self.wiring().console = Some(console.clone());
        Ok(console)
    }

    pub fn console(&self) -> Option<Console> {
        self.wiring().console.clone()
    }
}

impl Backend for Daemon {
    fn schema(&self) -> Value {
        let mut schema = tapline_config::schema::<Settings>();
        self.restrict_voice_schema(&mut schema);
        schema
    }

    fn settings(&self) -> Value {
        json!(self.settings())
    }

    fn draft(&self, changes: &Changes) -> Result<Draft<Value>, ChangeError> {
        let Draft { text, settings } = self.config().draft::<Settings>(changes, &**self.host())?;
        self.check_settings(&settings, &self.config().unplaced())
            .map_err(|why| ChangeError::against(changes, why))?;
        Ok(Draft { text, settings: json!(settings) })
    }

    fn trial(&self, section: &str, settings: Value) -> Result<Trial, Words> {
        let settings: Settings =
            serde_json::from_value(settings).map_err(|error| Words::same(error.to_string()))?;
        let (network, clock) = (&settings.network, self.clock().clone());
        if section == "model" && settings.model.is_set() {
            // A test of the model in force also brings its status up to date.
            let in_force = self.settings();
            let is_in_force = in_force.model == settings.model && in_force.network == *network;
            let model = match self.wiring().model.clone().filter(|_| is_in_force) {
                Some(running) => running,
                None => tapline_model::connect(&settings.model, network, clock)?,
            };
            let gateway = self.gateway().clone();
            let model = gateway.metered(model);
            let faster = settings.opinion_model(self.clock())?.map(|faster| self.gateway().metered(faster));
            let trial = async move {
                let found = tapline_agent::probe_model(&model, gateway.executor()).await?.summary();
                match faster {
                    Some(faster) => Ok(found.then(&tapline_agent::try_on_known_controls(&faster).await?)),
                    None => Ok(found),
                }
            };
            return Ok(trial.boxed());
        }
        if section == "speech" {
            let speech = Speech::new(&settings.speech, network, clock)?;
            return Ok(async move { speech.probe().await }.boxed());
        }
        let plan = settings.channels.enabled(network).into_iter().find(|plan| plan.name == section);
        let unset = || {
            words!("There is nothing to test yet. Fill in the form first.", "还没有可测试的内容，请先填写。")
        };
        let plan = plan.ok_or_else(unset)?;
        // The running one can tell without a second connection, which might displace the first.
        let running = self.wiring().channels.built_from(&plan);
        let channel = running.map_or_else(|| plan.build(clock), Ok)?;
        let ignored = self.ignored_group(section);
        let signed_in = move |account| {
            ignored.iter().fold(words!("Signed in as {account}.", "已登录为 {account}。"), Words::then)
        };
        Ok(async move { Ok(signed_in(channel.check().await?)) }.boxed())
    }

    fn reload(&self) -> Result<(), Words> {
        self.reload()
    }

    fn library(&self) -> &tapline_agent::Library {
        self.library()
    }

    fn channels(&self) -> Vec<ChannelStatus> {
        self.channels()
    }

    fn model_health(&self) -> Option<Result<(), Words>> {
        self.wiring().model.as_ref()?.last_call()
    }

    fn api(&self) -> &tapline_web::api::Api {
        self.api()
    }

    fn cloud_chat(&self) -> Option<CloudChat> {
        self.cloud_chat()
    }
}
