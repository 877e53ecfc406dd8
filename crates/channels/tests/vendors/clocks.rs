//! A message's age is right even on a phone whose clock is wrong, or is set while a link is up.

use crate::rig::{Rig, settings};
use futures_util::future::BoxFuture;
use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use std::{
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering::Relaxed},
    },
    time::Duration,
};
use tapline_base::{Clock, Desktop, TimeSource};
use tapline_testkit::chat::{DingTalk, Discord, Fake, Feishu, Qq, Telegram, UserMessage, Vendor, WeChat};

struct HoursAhead(Arc<AtomicI64>);

impl TimeSource for HoursAhead {
    fn uptime(&self) -> Duration {
        Clock::system().uptime()
    }

    fn now(&self) -> Timestamp {
        Clock::system().now() + SignedDuration::from_hours(self.0.load(Relaxed))
    }

    fn zone(&self) -> TimeZone {
        TimeZone::UTC
    }

    fn sleep_until(&self, uptime: Duration) -> BoxFuture<'static, ()> {
        Clock::system().sleep_until(uptime)
    }
}

async fn ages_are_right<V: Vendor>() {
    let (fake, ahead) = (Fake::<V>::start().await, Arc::new(AtomicI64::new(-3)));
    let clock = Clock::new(HoursAhead(ahead.clone()));
    let channel = settings(&fake.config()).enabled(&Default::default())[0].build(clock.clone()).unwrap();
    let mut rig = Rig::supervise(channel, clock.clone(), Arc::new(Desktop));
    fake.wait_link(0).await;
    for hours in [-3, 0, 3] {
        ahead.store(hours, Relaxed);
        fake.say(7, UserMessage { seconds_ago: 1800, ..UserMessage::from("hi") });
        let sent_at = rig.hear().await.sent_at;
        let minutes = clock.now().duration_since(sent_at).as_mins();
        assert!((29..=31).contains(&minutes), "{} at {hours}: {minutes}", V::NAME);
    }
}

#[tokio::test]
async fn on_every_vendor() {
    tokio::join!(
        ages_are_right::<Telegram>(),
        ages_are_right::<Discord>(),
        ages_are_right::<Feishu>(),
        ages_are_right::<DingTalk>(),
        ages_are_right::<Qq>(),
        ages_are_right::<WeChat>(),
    );
}
