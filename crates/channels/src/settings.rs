//! The vendors' sections, and the channels that they switch on.

use crate::{
    Channel, Scan, cloud, dingtalk, discord, feishu, misconfigured::MisconfiguredChannel, qq,
    retrying::RetryingChannel, telegram, wechat, wire::JsonExt,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::{fmt, sync::Arc};
use tapline_base::{Clock, Words, words};
use tapline_net::NetSettings;

/// One field for each section of the config file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ChannelSettings {
    telegram: telegram::Settings,
    discord: discord::Settings,
    feishu: feishu::Settings,
    dingtalk: dingtalk::Settings,
    qq: qq::Settings,
    wechat: wechat::Settings,
    cloud: cloud::Settings,
}

impl ChannelSettings {
    /// The channels that have been given credentials.
    pub fn enabled(&self, net: &NetSettings) -> Vec<ChannelPlan> {
        let plans = [
            plan(&self.telegram, net),
            plan(&self.discord, net),
            plan(&self.feishu, net),
            plan(&self.dingtalk, net),
            plan(&self.qq, net),
            plan(&self.wechat, net),
            plan(&self.cloud, net),
        ];
        plans.into_iter().flatten().collect()
    }

    /// Starts set-up by QR code for the section `name`, whose schema says `"scan": true`.
    pub async fn scan(&self, name: &str, net: &NetSettings, clock: Clock) -> Result<Box<dyn Scan>, Words> {
        match name {
            feishu::Settings::NAME => self.feishu.scan(net, clock).await,
            qq::Settings::NAME => self.qq.scan(net, clock).await,
            wechat::Settings::NAME => self.wechat.scan(net, clock).await,
            _ => Err(words!("{name} cannot be set up by QR code.", "{name} 不支持扫码设置。")),
        }
    }
}

/// A vendor's section.
pub trait Section: Clone + Serialize + Send + Sync + 'static {
    const NAME: &'static str;

    /// True once any credential is filled in, so that a missing one is reported, not passed over.
    fn is_enabled(&self) -> bool;

    /// The owners of a channel on which nobody pairs.
    fn fixed_owners(&self) -> Option<Vec<String>> {
        None
    }

    /// Fails while a credential is missing.
    fn complete(&self) -> Result<(), Words> {
        Ok(())
    }

    fn build(&self, net: &NetSettings, clock: Clock) -> Result<Arc<dyn Channel>, Words>;
}

type ChannelFactory = dyn Fn(Clock) -> Result<Arc<dyn Channel>, Words> + Send + Sync;

/// A channel that is to run. Two plans are equal if their settings are.
#[derive(Clone)]
pub struct ChannelPlan {
    /// The name of its section.
    pub name: &'static str,
    pub owners: Vec<String>,
    pub groups: Vec<String>,
    /// Whether people can become its owners with a pairing code.
    pub pairs: bool,
    settings: Value,
    build: Arc<ChannelFactory>,
}

impl ChannelPlan {
    pub fn build(&self, clock: Clock) -> Result<Arc<dyn Channel>, Words> {
        (self.build)(clock)
    }
}

fn plan<S: Section>(section: &S, net: &NetSettings) -> Option<ChannelPlan> {
    let section = section.clone();
    let net = net.clone();
    let settings = json!([section, net]);
    let ids = |key: &str| settings[0][key].items().iter().map(|id| id.text().trim().to_owned()).collect();
    let owners = section.fixed_owners().unwrap_or_else(|| ids("owners"));
    let groups = ids("groups");
    section.is_enabled().then(|| ChannelPlan {
        name: S::NAME,
        owners,
        groups,
        pairs: section.fixed_owners().is_none(),
        settings,
        build: Arc::new(move |clock| match section.complete() {
            Ok(()) => Ok(Arc::new(RetryingChannel::new(section.build(&net, clock.clone())?, clock))),
            Err(why) => Ok(Arc::new(MisconfiguredChannel(why))),
        }),
    })
}

impl PartialEq for ChannelPlan {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.settings == other.settings
    }
}

impl fmt::Debug for ChannelPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ChannelPlan").field("name", &self.name).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plans(settings: Value) -> Vec<ChannelPlan> {
        serde_json::from_value::<ChannelSettings>(settings).unwrap().enabled(&NetSettings::default())
    }

    #[test]
    fn a_plan_changes_only_with_its_settings() {
        let telegram = |token| plans(json!({"telegram": {"token": token, "owners": ["7", " 8"]}}));
        assert_eq!(telegram("1:a")[0].owners, ["7", "8"]);
        assert_eq!(telegram("1:a"), telegram("1:a "));
        assert_ne!(telegram("1:a"), telegram("1:b"));
        assert_eq!(plans(json!({})), []);
    }
}
