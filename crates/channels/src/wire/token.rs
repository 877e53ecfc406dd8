//! Access tokens that run out.

use super::{HttpResponse, RestClient};
use crate::ChannelError;
use async_trait::async_trait;
use reqwest::RequestBuilder;
use std::time::Duration;
use tokio::sync::Mutex;

/// QQ issues a new token only in the old one's last minute.
const MARGIN: Duration = Duration::from_secs(45);

/// A token, and the uptime at which it runs out. It is renewed on demand, so an idle bot is quiet.
#[derive(Default)]
pub struct Token(Mutex<Option<(String, Duration)>>);

#[async_trait]
pub trait TokenIssuer: Sync {
    fn parts(&self) -> (&RestClient, &Token);

    /// A token and how long it lasts.
    async fn issue(&self) -> Result<(String, Duration), ChannelError>;

    fn is_stale(response: &HttpResponse) -> bool;

    async fn token(&self) -> Result<String, ChannelError> {
        let (rest, Token(held)) = self.parts();
        let mut held = held.lock().await;
        if let Some((token, _)) = held.as_ref().filter(|(_, end)| rest.clock.uptime() + MARGIN < *end) {
            return Ok(token.clone());
        }
        let (token, life) = self.issue().await?;
        *held = Some((token.clone(), rest.clock.uptime() + life));
        Ok(token)
    }

    async fn forget_token(&self) {
        let (_, Token(held)) = self.parts();
        *held.lock().await = None;
    }

    /// Makes a call, and once more with a new token if this one died early.
    async fn authorised(
        &self,
        limit: Duration,
        request: &(dyn for<'t> Fn(&'t str) -> RequestBuilder + Sync),
    ) -> Result<HttpResponse, ChannelError> {
        let (rest, _) = self.parts();
        let response = rest.call(limit, request(&self.token().await?)).await?;
        if !Self::is_stale(&response) {
            return Ok(response);
        }
        self.forget_token().await;
        match rest.call(limit, request(&self.token().await?)).await? {
            response if Self::is_stale(&response) => {
                Err(rest.bad_response("a fresh access token is refused"))
            }
            response => Ok(response),
        }
    }
}
