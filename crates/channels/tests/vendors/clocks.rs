//! A message's age is right even on a phone whose clock is wrong.

use crate::rig::{Rig, settings};
use jiff::{SignedDuration, tz::TimeZone};
use std::sync::Arc;
use tapline_base::{Clock, Desktop};
use tapline_testkit::chat::{DingTalk, Discord, Fake, Feishu, Qq, Said, Telegram, Vendor, WeChat};

async fn ages_are_right<V: Vendor>() {
    for hours in [3, -3] {
        let fake = Fake::<V>::start().await;
        let clock =
            Clock::starting_at(Clock::system().now() + SignedDuration::from_hours(hours), TimeZone::UTC);
        let channel = settings(&fake.config()).enabled(&Default::default())[0].build(clock.clone()).unwrap();
        let mut rig = Rig::supervise(channel, clock.clone(), Arc::new(Desktop));
        fake.wait_link(0).await;
        fake.say(7, Said { seconds_ago: 1800, ..Said::from("hi") });
        let sent_at = rig.hear().await.sent_at;
        let minutes = clock.now().duration_since(sent_at).as_mins();
        assert!((29..=31).contains(&minutes), "{}: {minutes}", V::NAME);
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
