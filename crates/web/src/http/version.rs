//! Keeps one editor from saving over another's work. A read gives the version of what it returns,
//! and a save names that in `If-Match`. A save without the header always goes through.

use super::ApiError;
use axum::{
    extract::FromRequestParts,
    http::{StatusCode, header, request::Parts},
};
use ring::digest::{SHA256, digest};
use serde::Serialize;
use serde_json::json;
use std::convert::Infallible;
use tapline_base::words;

pub fn version_of(content: &impl Serialize) -> String {
    let digest = digest(&SHA256, json!(content).to_string().as_bytes());
    hex::encode(&digest.as_ref()[..8])
}

/// The version from which an edit began.
#[derive(Clone, Default)]
pub struct IfMatch(Option<String>);

impl IfMatch {
    /// The refusal carries what is stored now, so that the page can show it.
    pub fn check(&self, current: &impl Serialize) -> Result<(), ApiError> {
        let version = version_of(current);
        if self.0.as_ref().is_none_or(|expected| *expected == version) {
            return Ok(());
        }
        let why = words!(
            "This was changed elsewhere after you opened it. Nothing was saved.",
            "在你打开之后，它已在别处被修改。本次没有保存。"
        );
        let refusal = ApiError::new(StatusCode::PRECONDITION_FAILED, why).with("code", "changed_elsewhere");
        Err(refusal.with("version", version).with("current", json!(current)))
    }
}

impl<S: Sync> FromRequestParts<S> for IfMatch {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        let line = parts.headers.get(header::IF_MATCH).map(|line| line.to_str().unwrap_or_default());
        Ok(Self(line.map(|line| line.trim_matches('"').to_owned())))
    }
}
