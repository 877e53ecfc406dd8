//! Notifications, SMS and senses, through the host.

use crate::{Bridge, HostError, Op};
use serde::Deserialize;
use serde_json::json;
use std::time::Duration;
use tapline_base::{Words, words};
use tapline_phone::{Battery, Notification, PhoneError, Signal};
use tokio::sync::broadcast;

const SMS_WAIT: Duration = Duration::from_secs(60);
const NOTIFICATIONS: Op = Op::new("notifications", "senses");
const REPLY: Op = Op::new("reply", "senses");
const SENSES: Op = Op::new("senses", "senses");
const SEND_SMS: Op = Op::new("send_sms", "sms").longer_by(SMS_WAIT);
const SIGNAL_BACKLOG: usize = 256;
/// Android's `Activity.RESULT_OK`.
const PART_SENT: i32 = -1;

pub(super) struct Senses {
    bridge: Bridge,
    own_package: String,
    pub signals: broadcast::Sender<Signal>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawNotification {
    #[serde(flatten)]
    notification: Notification,
    conversation: String,
    big_text: String,
    lines: String,
    own_name: String,
    posted_ms: i64,
    /// It only repeats the others of its group.
    summary: bool,
}

/// The newest first, each with the fullest text that its app gave.
fn newest_first(mut all: Vec<RawNotification>, own_package: &str) -> Vec<Notification> {
    all.retain(|posted| !posted.summary && posted.notification.package != own_package);
    all.sort_by_key(|posted| std::cmp::Reverse(posted.posted_ms));
    let best = |texts: Vec<String>| texts.into_iter().find(|text| !text.is_empty()).unwrap_or_default();
    let tidy = |RawNotification { mut notification, conversation, big_text, lines, own_name, .. }| {
        notification.title = best(vec![conversation, notification.title]);
        notification.text = best(vec![big_text, lines, notification.text]);
        for own in notification.messages.iter_mut().filter(|message| message.sender == own_name) {
            own.sender.clear();
        }
        notification
    };
    all.into_iter().map(tidy).filter(|one| !(one.title.is_empty() && one.text.is_empty())).collect()
}

impl Senses {
    pub fn new(bridge: &Bridge, own_package: &str) -> Self {
        #[derive(Deserialize)]
        struct NotificationEvent {
            posted: Vec<RawNotification>,
        }
        #[derive(Deserialize)]
        struct BatteryEvent {
            battery: Option<Battery>,
        }
        let signals = broadcast::Sender::new(SIGNAL_BACKLOG);
        let sender = signals.clone();
        let own = own_package.to_owned();
        bridge.on("notified", move |NotificationEvent { posted }| {
            newest_first(posted, &own)
                .into_iter()
                .for_each(|one| drop(sender.send(Signal::Notification(one))));
        });
        let sender = signals.clone();
        bridge.on("battery", move |BatteryEvent { battery }| {
            battery.into_iter().for_each(|now| drop(sender.send(Signal::Battery(now))));
        });
        Self { bridge: bridge.clone(), own_package: own_package.to_owned(), signals }
    }

    pub async fn notifications(&self) -> Result<Vec<Notification>, PhoneError> {
        Ok(newest_first(self.bridge.ask(NOTIFICATIONS, json!({})).await?, &self.own_package))
    }

    pub async fn reply(&self, key: &str, text: &str) -> Result<(), PhoneError> {
        match self.bridge.ask(REPLY, json!({"key": key, "text": text})).await {
            Err(HostError::Stale) => Err(PhoneError::notification_gone()),
            replied => Ok(replied?),
        }
    }

    pub async fn send_sms(&self, number: &str, text: &str) -> Result<(), PhoneError> {
        #[derive(Deserialize)]
        struct Sent {
            parts: usize,
            results: Vec<i32>,
        }
        let unknown = words!(
            "Android did not say whether the SMS went. It may have, so look in the messaging app before sending it again.",
            "Android 没有告知短信是否发出。它可能已经发出，重发前请先在短信应用中查看。"
        );
        let args = json!({"number": number, "text": text, "wait_ms": SMS_WAIT.as_millis() as u64});
        let Sent { parts, results } = match self.bridge.ask(SEND_SMS, args).await {
            Err(HostError::Late) => return Err(PhoneError::Failed(unknown)),
            sent => sent?,
        };
        let went = results.iter().filter(|code| **code == PART_SENT).count();
        Err(PhoneError::Failed(
            match results.iter().find(|code| **code != PART_SENT).map(|code| sms_fault(*code)) {
                None if went == parts => return Ok(()),
                None => unknown,
                Some(why) if went == 0 => words!("The SMS was not sent: {why}.", "短信未发出：{why}。"; why),
                Some(why) => words!(
                    "Only {went} of {parts} parts of the SMS went: {why}.",
                    "短信共 {parts} 段，只发出了 {went} 段：{why}。";
                    why
                ),
            },
        ))
    }

    pub async fn read(&self, with_sensors: bool) -> Result<tapline_phone::Senses, PhoneError> {
        // By Android's `Sensor.TYPE_` numbers.
        let all = json!({
            "acceleration_m_s2": 1, "magnetic_field_ut": 2, "rotation_rad_s": 4, "light_lux": 5,
            "pressure_hpa": 6, "proximity_cm": 8, "humidity_percent": 12, "temperature_c": 13,
        });
        Ok(self.bridge.ask(SENSES, json!({"sensors": if with_sensors { all } else { json!({}) }})).await?)
    }
}

/// By `SmsManager`'s result codes.
fn sms_fault(code: i32) -> Words {
    match code {
        2 => words!("the radio is off", "移动网络已关闭"),
        4 => words!("there is no signal", "没有信号"),
        5 => words!("too many were sent in a short time", "短时间内发送过多"),
        7 | 8 => words!("messages to this paid number are not allowed", "不允许向这个收费号码发送"),
        _ => words!(
            "Android gave error {code}; check the SIM and its credit",
            "Android 返回错误 {code}，请检查 SIM 卡和话费"
        ),
    }
}
