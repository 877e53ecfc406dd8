//! Changing the settings of a running daemon.

use crate::{
    Console,
    http::{ApiError, Listener, check_token_length},
};
use axum::http::StatusCode;
use serde_json::Value;
use tapline_base::{Words, words};
use tapline_channels::check_id;
use tapline_config::{ChangeError, ChangeErrorKind, Changes, Draft};

impl Console {
    pub fn masked_settings(&self) -> Value {
        tapline_config::masked(&self.backend().schema(), &self.backend().settings())
    }

    /// The settings as these changes would make them, under the same rules as saving.
    pub async fn draft_settings(&self, changes: Changes) -> Result<Value, ChangeError> {
        self.run_blocking(move |console| console.backend().draft(&changes).map(|draft| draft.settings)).await
    }

    /// Saves and applies all of the changes, or none.
    pub async fn save_settings(&self, changes: Changes) -> Result<(), ChangeError> {
        self.change_settings(|_| Ok(changes)).await
    }

    /// The same for changes that depend on the settings in the file, with no other save in between.
    pub async fn change_settings<E: From<ChangeError> + Send + 'static>(
        &self,
        change: impl FnOnce(&Value) -> Result<Changes, E> + Send + 'static,
    ) -> Result<(), E> {
        self.run_blocking(move |console| {
            let _one_at_a_time = console.0.saving.lock();
            let in_file = console.backend().draft(&Changes::new()).map(|draft| draft.settings);
            // A file that the daemon cannot run on may be mended by these very changes.
            let changes = change(&in_file.unwrap_or_else(|_| console.backend().settings()))?;
            Ok(console.write_settings(&changes)?)
        })
        .await
    }

    pub(crate) async fn reload_settings(&self) {
        let reloaded = self.run_blocking(|console| Ok::<_, ChangeError>(console.backend().reload())).await;
        if let Ok(Err(why)) = reloaded {
            tracing::warn!("{why}");
        }
    }

    fn write_settings(&self, changes: &Changes) -> Result<(), ChangeError> {
        let config = self.config();
        let unsaved = |why| ChangeError::new(ChangeErrorKind::Unsaved, None, why);
        let Draft { text, settings } = self.backend().draft(changes)?;
        let before = config.text().map_err(unsaved)?;
        Self::check_ids(changes, &settings)?;
        Self::check_tokens(changes, &settings)?;
        self.check_ports(changes, &settings)?;
        if text != before {
            config.save(&text).map_err(unsaved)?;
        }
        self.backend().reload().map_err(|why| unsaved(config.save(&before).err().unwrap_or(why)))
    }

    fn check_ids(changes: &Changes, settings: &Value) -> Result<(), ChangeError> {
        for (section, keys) in changes {
            for key in ["owners", "groups"].into_iter().filter(|key| keys.contains_key(*key)) {
                let mut ids =
                    settings[section][key].as_array().into_iter().flatten().filter_map(Value::as_str);
                ids.try_for_each(|id| check_id(section, id.trim())).map_err(|why| {
                    ChangeError::new(ChangeErrorKind::Wrong, Some(format!("{section}.{key}")), why)
                })?;
            }
        }
        Ok(())
    }

    /// A short token in the file only goes unused, so that the gateway still starts. Here it is refused.
    fn check_tokens(changes: &Changes, settings: &Value) -> Result<(), ChangeError> {
        for section in ["console", "api"] {
            if changes.get(section).is_some_and(|keys| keys.contains_key("token")) {
                let token = settings[section]["token"].as_str().unwrap_or_default();
                check_token_length(section, &token.into()).map_err(|why| {
                    ChangeError::new(ChangeErrorKind::Wrong, Some(format!("{section}.token")), why)
                })?;
            }
        }
        Ok(())
    }

    /// A listener that moved to a taken port could not be told to move back.
    fn check_ports(&self, changes: &Changes, settings: &Value) -> Result<(), ChangeError> {
        let now = self.backend().settings();
        for section in changes.keys().filter(|section| settings[section]["port"] != now[section]["port"]) {
            let port = settings[section]["port"].as_u64().and_then(|port| u16::try_from(port).ok());
            if let Some(port) = port.filter(|port| section != "console" || self.port() != Ok(*port)) {
                let field = format!("{section}.port");
                Listener::could_open(port).map_err(|cause| {
                    let why = words!("{cause}. Choose another for `{field}`.", "{cause}，请为 `{field}` 另选一个。"; cause);
                    ChangeError::new(ChangeErrorKind::Wrong, Some(field), why)
                })?;
            }
        }
        Ok(())
    }

    /// Files and the phone's key store may block, and a save must finish even if its caller leaves.
    async fn run_blocking<T: Send + 'static, E: From<ChangeError> + Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T, E> + Send + 'static,
    ) -> Result<T, E> {
        let console = self.clone();
        let ended = self.0.workers.spawn_blocking(move || work(&console)).await;
        ended.map_err(|error| {
            ChangeError::new(ChangeErrorKind::Unsaved, None, Words::same(error.to_string()))
        })?
    }
}

impl From<ChangeError> for ApiError {
    fn from(ChangeError { kind, fields, why }: ChangeError) -> Self {
        let error = match kind {
            ChangeErrorKind::Wrong => Self::from(why),
            ChangeErrorKind::NeedsKeys => {
                Self::from(why).with("code", "needs_keys").with("fields", fields.clone())
            }
            ChangeErrorKind::Blocked => Self::new(StatusCode::CONFLICT, why),
            ChangeErrorKind::Unsaved => Self::new(StatusCode::INTERNAL_SERVER_ERROR, why),
        };
        fields.into_iter().take(1).fold(error, |error, field| error.with("field", field))
    }
}
