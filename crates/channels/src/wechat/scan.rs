//! Binds the bot to whoever scans.

use super::{Api, Settings};
use crate::{
    Scan, ScanStep,
    scan::expired,
    wire::{CALL_LIMIT, JsonExt, is_vendor_address},
};
use async_trait::async_trait;
use reqwest::Method;
use serde_json::json;
use std::time::Duration;
use tapline_base::{Clock, Words};
use tapline_net::NetSettings;

const PACE: Duration = Duration::from_secs(1);
const POLL_LIMIT: Duration = Duration::from_secs(40);

struct Login {
    api: Api,
    configured: String,
    code: String,
    url: String,
    /// Sent with every poll until WeChat has judged them.
    digits: Option<String>,
}

impl Settings {
    pub async fn scan(&self, net: &NetSettings, clock: Clock) -> Result<Box<dyn Scan>, Words> {
        let api = self.api(net, clock)?;
        let held: Vec<_> = [&self.token].into_iter().filter(|token| !token.is_empty()).collect();
        let request =
            api.request(Method::POST, "get_bot_qrcode?bot_type=3").json(&json!({"local_token_list": held}));
        let made = api.parse_response(api.rest.call(CALL_LIMIT, request).await?)?;
        let code = api.rest.required(&made["qrcode"])?;
        let url = api.rest.required(&made["qrcode_img_content"])?;
        Ok(Box::new(Login { configured: api.base.clone(), api, code, url, digits: None }))
    }
}

impl Login {
    /// The token follows this address, so it must be the vendor's.
    fn move_to(&mut self, base: &str) -> Result<(), Words> {
        if !is_vendor_address(base, &self.configured, "qq.com") {
            return Err(self.api.rest.refusal("an address outside qq.com"));
        }
        self.api.base = base.trim_end_matches('/').to_owned();
        Ok(())
    }
}

#[async_trait]
impl Scan for Login {
    fn url(&self) -> &str {
        &self.url
    }

    async fn poll(&mut self, digits: Option<&str>) -> Result<ScanStep, Words> {
        self.digits =
            digits.map(|digits| tapline_base::text::fold(digits).replace(' ', "")).or(self.digits.take());
        let began = self.api.rest.clock.uptime();
        let request = self
            .api
            .request(Method::GET, "get_qrcode_status")
            .query(&[("qrcode", Some(&self.code)), ("verify_code", self.digits.as_ref())]);
        let got =
            self.api.rest.call(POLL_LIMIT, request).await.map(|response| response.json).unwrap_or_default();
        match got["status"].text().as_str() {
            "confirmed" => {
                if let Some(base) = got["baseurl"].as_str().filter(|base| !base.is_empty()) {
                    self.move_to(base)?;
                }
                let settings =
                    json!({"token": self.api.rest.required(&got["bot_token"])?, "api_url": self.api.base});
                return Ok(ScanStep::done(&settings, &got["ilink_user_id"]));
            }
            // Already bound to the token that we hold.
            "binded_redirect" => return Ok(ScanStep::done(&json!({}), &got["ilink_user_id"])),
            "expired" | "verify_code_blocked" => return Err(expired()),
            "scaned_but_redirect" => self.move_to(&format!("https://{}", got["redirect_host"].text()))?,
            "scaned" => self.digits = None,
            status if status.contains("need_verifycode") => {
                self.digits = None;
                return Ok(ScanStep::NeedsDigits);
            }
            _ => {}
        }
        self.api.rest.clock.sleep_until(began + PACE).await;
        Ok(ScanStep::Waiting)
    }
}
