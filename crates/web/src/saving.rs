//! Changing the settings of a running daemon.

use crate::{
    Console,
    http::{ApiError, Listener, check_token_length},
};
use axum::http::StatusCode;
use serde_json::Value;
use tapline_base::{Words, words};
use tapline_config::{Changes, Draft, Ground, Objection};

impl Console {
    pub fn masked_settings(&self) -> Value {
        tapline_config::masked(&self.backend().schema(), &self.backend().settings())
    }

    /// The settings as these changes would make them, under the same rules as saving.
    pub async fn draft_settings(&self, changes: Changes) -> Result<Value, Objection> {
        self.run_blocking(move |console| console.backend().draft(&changes).map(|draft| draft.settings)).await
    }

    /// Saves and applies all of the changes, or none.
    pub async fn save_settings(&self, changes: Changes) -> Result<(), Objection> {
        self.change_settings(|_| changes).await
    }

    /// The same for changes that depend on the settings in force, with no other save in between.
    pub async fn change_settings(
        &self,
        change: impl FnOnce(&Value) -> Changes + Send + 'static,
    ) -> Result<(), Objection> {
        self.run_blocking(move |console| {
            let _one_at_a_time = console.0.saving.lock();
            let changes = change(&console.backend().settings());
            let config = console.config();
            let backend = console.backend();
            let unsaved = |why| Objection::new(Ground::Unsaved, None, why);
            let Draft { text, settings } = backend.draft(&changes)?;
            let before = config.text().map_err(unsaved)?;
            Self::check_tokens(&changes, &settings)?;
            console.check_ports(&changes, &settings)?;
            if text != before {
                config.save(&text).map_err(unsaved)?;
            }
            backend.reload().map_err(|why| unsaved(config.save(&before).err().unwrap_or(why)))
        })
        .await
    }

    /// A short token in the file only goes unused, so that the gateway still starts. Here it is refused.
    fn check_tokens(changes: &Changes, settings: &Value) -> Result<(), Objection> {
        for section in ["console", "api"] {
            if changes.get(section).is_some_and(|keys| keys.contains_key("token")) {
                let token = settings[section]["token"].as_str().unwrap_or_default();
                check_token_length(section, &token.into())
                    .map_err(|why| Objection::new(Ground::Wrong, Some(format!("{section}.token")), why))?;
            }
        }
        Ok(())
    }

    /// A listener that moved to a taken port could not be told to move back.
    fn check_ports(&self, changes: &Changes, settings: &Value) -> Result<(), Objection> {
        let now = self.backend().settings();
        for section in changes.keys().filter(|section| settings[section]["port"] != now[section]["port"]) {
            let port = settings[section]["port"].as_u64().and_then(|port| u16::try_from(port).ok());
            if let Some(port) = port.filter(|port| section != "console" || self.port() != Ok(*port)) {
                let field = format!("{section}.port");
                Listener::could_open(port).map_err(|cause| {
                    let why = words!("{cause}. Choose another for `{field}`.", "{cause}，请为 `{field}` 另选一个。"; cause);
                    Objection::new(Ground::Wrong, Some(field), why)
                })?;
            }
        }
        Ok(())
    }

    /// Files and the phone's key store may block, and a save must finish even if its caller leaves.
    async fn run_blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T, Objection> + Send + 'static,
    ) -> Result<T, Objection> {
        let console = self.clone();
        let ended = self.0.workers.spawn_blocking(move || work(&console)).await;
        ended.map_err(|error| Objection::new(Ground::Unsaved, None, Words::same(error.to_string())))?
    }
}

impl From<Objection> for ApiError {
    fn from(Objection { ground, fields, why }: Objection) -> Self {
        let error = match ground {
            Ground::Wrong => Self::from(why),
            Ground::NeedsKeys => Self::from(why).with("code", "needs_keys").with("fields", fields.clone()),
            Ground::Blocked => Self::new(StatusCode::CONFLICT, why),
            Ground::Unsaved => Self::new(StatusCode::INTERNAL_SERVER_ERROR, why),
        };
        fields.into_iter().take(1).fold(error, |error, field| error.with("field", field))
    }
}
