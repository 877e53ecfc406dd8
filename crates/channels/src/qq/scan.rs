//! Binds a bot through QQ's portal, which hands its secret back under a key of ours.

use super::Settings;
use crate::{
    Scan, ScanStep, fields,
    scan::expired,
    wire::{JsonExt, RestClient, url_encode},
};
use async_trait::async_trait;
use base64::{Engine, prelude::BASE64_STANDARD};
use ring::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use serde_json::json;
use std::time::Duration;
use tapline_base::{Clock, Words};
use tapline_net::NetSettings;

const PACE: Duration = Duration::from_secs(2);
const DONE: i64 = 2;
const EXPIRED: i64 = 3;

struct Binding {
    rest: RestClient,
    portal: String,
    key: [u8; 32],
    task: String,
    url: String,
}

impl Settings {
    pub async fn scan(&self, net: &NetSettings, clock: Clock) -> Result<Box<dyn Scan>, Words> {
        let rest = self.rest(net, clock)?;
        let portal = fields::address("qq.portal_url", &self.portal_url)?;
        let key: [u8; 32] = rand::random();
        let made = rest
            .post(&format!("{portal}/lite/create_bind_task"), &json!({"key": BASE64_STANDARD.encode(key)}))
            .await?;
        let task = made.json["data"]["task_id"].text();
        if task.is_empty() {
            return Err(rest.failure(&made, &made.json["msg"].text()).into());
        }
        let url = format!("{portal}/qqbot/openclaw/connect.html?task_id={}&_wv=2", url_encode(&task));
        Ok(Box::new(Binding { rest, portal, key, task, url }))
    }
}

impl Binding {
    fn unseal(&self, sealed: &str) -> Option<String> {
        let mut sealed = BASE64_STANDARD.decode(sealed).ok()?;
        let (nonce, rest) = sealed.split_first_chunk_mut::<NONCE_LEN>()?;
        let key = LessSafeKey::new(UnboundKey::new(&AES_256_GCM, &self.key).ok()?);
        String::from_utf8(
            key.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::empty(), rest).ok()?.to_vec(),
        )
        .ok()
    }
}

#[async_trait]
impl Scan for Binding {
    fn url(&self) -> &str {
        &self.url
    }

    async fn poll(&mut self, _: Option<&str>) -> Result<ScanStep, Words> {
        self.rest.clock.sleep(PACE).await;
        let asked = self
            .rest
            .post(&format!("{}/lite/poll_bind_result", self.portal), &json!({"task_id": self.task}))
            .await;
        let bound = asked.map(|response| response.json["data"].clone()).unwrap_or_default();
        match bound["status"].number() {
            DONE => {
                let secret = self
                    .unseal(&bound["bot_encrypt_secret"].text())
                    .ok_or_else(|| self.rest.refusal("unreadable secret"))?;
                Ok(ScanStep::done(
                    &json!({"app_id": self.rest.required(&bound["bot_appid"])?, "app_secret": secret}),
                    &bound["user_openid"],
                ))
            }
            EXPIRED => Err(expired()),
            _ => Ok(ScanStep::Waiting),
        }
    }
}
