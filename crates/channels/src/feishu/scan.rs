//! Makes the app by a device-code grant.

use super::{Settings, brand_url};
use crate::{
    ChannelError, Scan, ScanStep, fields,
    scan::expired,
    wire::{CALL_LIMIT, HttpResponse, JsonExt, RestClient, seconds},
};
use async_trait::async_trait;
use serde_json::json;
use std::time::Duration;
use tapline_base::{Clock, Words};
use tapline_net::NetSettings;

const USUAL_PACE: Duration = Duration::from_secs(5);

struct Registration {
    rest: RestClient,
    accounts_url: String,
    lark: bool,
    url: String,
    device_code: String,
    pace: Duration,
}

impl Settings {
    pub async fn scan(&self, net: &NetSettings, clock: Clock) -> Result<Box<dyn Scan>, Words> {
        // Lark's users start at Feishu too, and are told apart once they have scanned.
        let rest = self.rest(net, clock)?;
        let accounts_url = fields::address("feishu.accounts_url", &self.accounts_url)?;
        let mut scan = Registration {
            rest,
            accounts_url,
            lark: false,
            url: String::new(),
            device_code: String::new(),
            pace: USUAL_PACE,
        };
        let form = [
            ("action", "begin"),
            ("archetype", "PersonalAgent"),
            ("auth_method", "client_secret"),
            ("request_user_info", "open_id"),
        ];
        let begun = scan.request_raw(&form).await?;
        scan.url = begun.json["verification_uri_complete"].text();
        scan.device_code = begun.json["device_code"].text();
        scan.pace =
            seconds(&begun.json["interval"].text()).filter(|pace| !pace.is_zero()).unwrap_or(USUAL_PACE);
        if scan.url.is_empty() {
            return Err(scan.rest.failure(&begun, &begun.json["error"].text()).into());
        }
        Ok(Box::new(scan))
    }
}

impl Registration {
    async fn request_raw(&self, form: &[(&str, &str)]) -> Result<HttpResponse, ChannelError> {
        let base = brand_url(&self.accounts_url, self.lark);
        self.rest
            .call(CALL_LIMIT, self.rest.http().post(format!("{base}/oauth/v1/app/registration")).form(form))
            .await
    }
}

#[async_trait]
impl Scan for Registration {
    fn url(&self) -> &str {
        &self.url
    }

    async fn poll(&mut self, _: Option<&str>) -> Result<ScanStep, Words> {
        self.rest.clock.sleep(self.pace).await;
        let Ok(HttpResponse { json: got, .. }) =
            self.request_raw(&[("action", "poll"), ("device_code", &self.device_code)]).await
        else {
            return Ok(ScanStep::Waiting);
        };
        self.lark |= got["user_info"]["tenant_brand"] == "lark";
        if got["client_secret"].is_string() {
            let id = self.rest.required(&got["client_id"])?;
            let secret = self.rest.required(&got["client_secret"])?;
            let settings = json!({"app_id": id, "app_secret": secret, "lark": self.lark});
            return Ok(ScanStep::done(&settings, &got["user_info"]["open_id"]));
        }
        match got["error"].as_str() {
            Some("slow_down") => self.pace += USUAL_PACE,
            Some("authorization_pending") | None => {}
            Some(_) => return Err(expired()),
        }
        Ok(ScanStep::Waiting)
    }
}
