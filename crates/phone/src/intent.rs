//! A request that another app do something, in Android's terms. Only Tapline's own code writes one.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Intent {
    pub action: String,
    pub data: Option<String>,
    pub mime: Option<String>,
    pub extras: BTreeMap<String, Extra>,
    /// The app that must take it. With none, Android lets the user choose.
    pub package: Option<String>,
}

/// An app ignores an extra of the wrong type, without a word.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", content = "value", rename_all = "snake_case")]
pub enum Extra {
    Text(String),
    Flag(bool),
    Int(i32),
    Long(i64),
    Ints(Vec<i32>),
}

impl Intent {
    pub fn new(action: impl Into<String>) -> Self {
        Self { action: action.into(), ..Self::default() }
    }

    #[must_use]
    pub fn with_data(self, data: impl Into<String>) -> Self {
        Self { data: Some(data.into()), ..self }
    }

    #[must_use]
    pub fn with_mime(self, mime: &str) -> Self {
        Self { mime: Some(mime.into()), ..self }
    }

    #[must_use]
    pub fn with(mut self, name: &str, extra: impl Into<Option<Extra>>) -> Self {
        self.extras.extend(extra.into().map(|extra| (name.to_owned(), extra)));
        self
    }

    /// The one app that takes it, from the package that Android resolved it to. Android's own
    /// chooser stands for several.
    pub fn handler_among(resolved: &str) -> Option<String> {
        (!["android", "com.android.intentresolver", "com.huawei.android.internal.app"].contains(&resolved))
            .then(|| resolved.to_owned())
    }
}
