//! What the phone shows of the bot: the floating button, the service's notification, and the
//! alert when accessibility has dropped.

use crate::{
    AndroidHost, Bridge, Op,
    facts::{Facts, FactsWatcher},
    grants::Grant,
};
use serde::{Serialize, de::IgnoredAny};
use serde_json::json;
use std::time::Duration;
use tapline_base::{Choice, Host, Lang, Notice, Words, text::cut, words};
use tapline_gateway::Gateway;
use tapline_phone::{AndroidSettings, Control};
use tokio::sync::watch;

const BUTTON: Op = Op::new("button", "main");
const ALERT_TAG: &str = "accessibility";
/// Android drops a notification's updates beyond five a second.
const PACE: Duration = Duration::from_millis(250);
/// After a boot or an update, Android takes a moment to connect the service.
const ALERT_AFTER: Duration = Duration::from_secs(10);

#[derive(Serialize)]
struct Button {
    visible: bool,
    /// With pause and stop.
    busy: bool,
    paused: bool,
    title: String,
    text: String,
}

pub(crate) async fn show(
    bridge: &Bridge,
    host: &AndroidHost,
    gateway: &Gateway,
    mut settings: watch::Receiver<AndroidSettings>,
    touch: bool,
) {
    let (mut pause, mut stop) = (bridge.queue::<IgnoredAny>("pause"), bridge.queue::<IgnoredAny>("stop"));
    let buttons = async {
        loop {
            tokio::select! {
                Some(_) = pause.recv() => gateway.set_paused(!gateway.activity().paused, &crate::local::origin()),
                Some(_) = stop.recv() => drop(gateway.stop()),
                else => return,
            }
        }
    };
    let (watcher, mut restarts) = (FactsWatcher::new(bridge), bridge.ticks("service_started"));
    let views = async {
        let (mut changes, mut shown_status) = (watcher.changes(), None);
        loop {
            let mut events = gateway.subscribe();
            if let Ok(facts) = watcher.now().await {
                host.note_notices_allowed(facts.notifications);
                let idle_button = touch && settings.borrow_and_update().floating_button;
                let (button, status) = describe(gateway, &facts, idle_button);
                bridge.tell(BUTTON, json!(button));
                if shown_status.as_ref() != Some(&status) {
                    host.show_status(shown_status.insert(status));
                }
            }
            bridge.clock().sleep(PACE).await;
            tokio::select! {
                _ = events.recv() => {}
                Ok(()) = changes.changed() => {}
                Ok(()) = settings.changed() => {}
                Ok(()) = restarts.changed() => shown_status = None,
            }
        }
    };
    tokio::join!(buttons, views);
}

fn describe(gateway: &Gateway, facts: &Facts, idle_button: bool) -> (Button, Notice) {
    let activity = gateway.activity();
    let say = |words: &Words| cut(words.get(Lang::of_locale(&facts.locale)), 200).into_owned();
    let (title, text) = match (&activity.driver, &activity.running) {
        (Some(driver), _) => (driving(gateway.name_of(driver)), words!("Driving by hand", "手动操作")),
        (_, Some((_, order))) => (driving(gateway.name_of(&order.origin)), Words::same(&order.text)),
        _ => (Words::same("Tapline"), words!("Ready for orders", "随时待命")),
    };
    let title = if activity.paused { words!("Paused", "已暂停") } else { title };
    let doing = match activity.question {
        Some(_) => words!("Waiting for an answer", "正在等待回复"),
        None => activity.doing.unwrap_or_else(|| text.clone()),
    };
    let busy = activity.running.is_some() || activity.driver.is_some() || activity.paused;
    // Over a lock screen, the button would take anyone's orders and show the owner's.
    let visible = facts.is_open() && (busy || idle_button);
    let button = Button { visible, busy, paused: activity.paused, title: say(&title), text: say(&doing) };
    let choices = busy.then(|| Choice::new(say(&words!("Stop", "停止")), "/stop"));
    let (title, text, choices) = (say(&title), say(&text), choices.into_iter().collect());
    (button, Notice { title, text, page: "/".into(), choices, ..Notice::default() })
}

fn driving(who: Option<String>) -> Words {
    match who {
        Some(who) => words!("Working for {who}", "正在为 {who} 操作"),
        None => words!("Tapline is working", "Tapline 正在操作"),
    }
}

pub(crate) async fn alert(
    bridge: &Bridge,
    host: &AndroidHost,
    mut settings: watch::Receiver<AndroidSettings>,
) {
    let watcher = FactsWatcher::new(bridge);
    let (mut changes, mut alerted, mut wait) = (watcher.changes(), false, true);
    loop {
        let Ok(facts) = watcher.now().await else {
            bridge.clock().sleep(ALERT_AFTER).await;
            continue;
        };
        if facts.accessibility || settings.borrow_and_update().control == Control::Shizuku {
            host.withdraw(ALERT_TAG);
            (alerted, wait) = (false, true);
        } else if std::mem::take(&mut wait) {
            bridge.clock().sleep(ALERT_AFTER).await;
            continue;
        } else if !std::mem::replace(&mut alerted, true) {
            let say = |words: Words| words.get(Lang::of_locale(&facts.locale)).to_owned();
            let title = say(words!("Tapline cannot use the screen", "Tapline 无法操作屏幕"));
            let text = say(words!(
                "Its accessibility service is off. Tap here to switch it on; if it is on, switch it off and on again.",
                "无障碍服务未开启。点此开启；如果已经开启，请关闭后再打开一次。"
            ));
            let notice = Notice { tag: ALERT_TAG.into(), title, text, loud: true, ..Notice::default() };
            host.notify_about(Grant::Accessibility, &notice);
        }
        tokio::select! {
            Ok(()) = changes.changed() => {}
            Ok(()) = settings.changed() => {}
            else => return,
        }
    }
}
