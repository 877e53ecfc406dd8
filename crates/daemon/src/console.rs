//! The daemon, as the console sees it.

use crate::{ChannelStatus, Daemon, Settings};
use serde_json::{Value, json};
use std::sync::Arc;
use tapline_base::Words;
use tapline_gateway::config;
use tapline_web::{Backend, Console, Extension, Setup};

impl Daemon {
    /// Call it before [`serve`](Daemon::serve), which makes it listen. A port in use stops
    /// nothing else: [`Console::sign_in_link`] then says why there is no link.
    pub fn add_console(&self, extensions: Vec<Extension>) -> Result<Console, Words> {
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
        config::schema::<Settings>()
    }

    fn settings(&self) -> Value {
        json!(self.settings())
    }

    fn reload(&self) -> Result<(), Words> {
        self.reload()
    }

    fn channels(&self) -> Vec<ChannelStatus> {
        self.channels()
    }
}
