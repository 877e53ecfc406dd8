//! Proxies, wrong credentials and dead links.
#![expect(clippy::disallowed_methods, reason = "this makes a clock")]

use super::{OWNER, connect, exchange, owned, stop_without_leaks};
use crate::harness::Tapline;
use jiff::{Timestamp, tz::TimeZone};
use std::{
    pin::{Pin, pin},
    sync::{Arc, Mutex},
    time::Duration,
};
use tapline_base::{Clock, Host, Notice, TimeSource};
use tapline_channels::ConnectionState;
use tapline_config::Source;
use tapline_daemon::{Daemon, Platform};
use tapline_sim::SimPhone;
use tapline_storage::DataFolder;
use tapline_testkit::{
    chat::{Discord, Fake, FakeTelegram, Fault, Sent, Vendor, WeChat},
    model::{FakeModel, FakeReply, Gate},
    proxy::FakeProxy,
};
use tokio::{
    sync::watch,
    time::{Instant, timeout},
};

const PATIENCE: Duration = Duration::from_secs(60);

/// The daemon in this process, on real sockets and a clock that can skip ahead, so that a test
/// need not sit through minutes of waiting.
pub struct Skipping {
    pub daemon: Daemon,
    pub phone: Arc<SimPhone>,
    pub notices: Arc<Notices>,
    skipped: watch::Sender<Duration>,
    ahead: watch::Sender<Duration>,
    _home: Tapline,
}

struct Time {
    began: Instant,
    skipped: watch::Sender<Duration>,
    /// Of the wall clock. The vendors' clocks do not skip, so it stays with them unless a test moves it.
    ahead: watch::Sender<Duration>,
}

impl TimeSource for Time {
    fn uptime(&self) -> Duration {
        self.began.elapsed() + *self.skipped.borrow()
    }

    fn now(&self) -> Timestamp {
        Timestamp::now() + *self.ahead.borrow()
    }

    fn zone(&self) -> TimeZone {
        TimeZone::UTC
    }

    fn sleep_until(&self, uptime: Duration) -> Pin<Box<dyn Future<Output = ()> + Send>> {
        let (began, mut skipped) = (self.began, self.skipped.subscribe());
        Box::pin(async move {
            loop {
                let left = uptime.saturating_sub(began.elapsed() + *skipped.borrow_and_update());
                if !matches!(timeout(left, skipped.changed()).await, Ok(Ok(()))) {
                    return;
                }
            }
        })
    }
}

#[derive(Default)]
pub struct Notices(pub Mutex<Vec<Notice>>);

impl Host for Notices {
    fn notify(&self, notice: &Notice) -> bool {
        self.0.lock().unwrap().push(notice.clone());
        true
    }
}

impl Skipping {
    pub fn start(config: &str) -> Self {
        let (home, skipped, notices) =
            (Tapline::with_config(config), watch::Sender::default(), Arc::<Notices>::default());
        let ahead = watch::Sender::default();
        let clock =
            Clock::new(Time { began: Instant::now(), skipped: skipped.clone(), ahead: ahead.clone() });
        let phone = Arc::new(SimPhone::new(clock.clone()).instant());
        let (folder, config) = (
            DataFolder::open(&home.data).unwrap(),
            Source::new(home.home().join("channels.toml"), [("TAPLINE_CONSOLE__PORT".into(), "0".into())]),
        );
        let daemon =
            Daemon::start(Platform { phone: phone.clone(), clock, host: notices.clone(), folder, config })
                .unwrap();
        Self { daemon, phone, notices, skipped, ahead, _home: home }
    }

    pub async fn skip(&self, seconds: u64) {
        self.skipped.send_modify(|skipped| *skipped += Duration::from_secs(seconds));
        tokio::time::sleep(Duration::from_millis(10)).await;
    }

    /// Moves the wall clock to the next full hour, and skips as long as schedules may take to notice.
    pub async fn skip_to_next_hour(&self) {
        let past_the_hour = self.daemon.clock().now().as_second().unsigned_abs() % 3600;
        self.ahead.send_modify(|ahead| *ahead += Duration::from_secs(3600 - past_the_hour));
        self.skip(300).await;
    }

    /// Waits for `work` while time runs ten times as fast.
    pub async fn hurry<T>(&self, work: impl Future<Output = T>) -> T {
        self.hurry_by(1, work).await
    }

    /// The same, skipping this many seconds in each tenth of one.
    pub async fn hurry_by<T>(&self, seconds: u64, work: impl Future<Output = T>) -> T {
        let mut work = pin!(work);
        loop {
            match timeout(Duration::from_millis(100), &mut work).await {
                Ok(done) => return done,
                Err(_) => self.skip(seconds).await,
            }
        }
    }

    pub async fn link(&self, wanted: impl Fn(&ConnectionState) -> bool) {
        let mut link = self.daemon.channels().remove(0).changes;
        let reached = timeout(PATIENCE, link.wait_for(wanted)).await.is_ok();
        assert!(reached, "the link is {:?}", *link.borrow());
    }

    pub async fn reach<V: Vendor>(&self, fake: &Fake<V>) {
        fake.wait_link(0).await;
        self.hurry(self.link(|link| matches!(link, ConnectionState::Connected { .. }))).await;
    }
}

async fn a_proxy_carries_everything<V: Vendor>(setting: impl Fn(&FakeProxy) -> String) {
    let (fake, model) = (Fake::<V>::start().await, FakeModel::scripted([]));
    let proxy = FakeProxy::before(fake.url()).await;
    let tapline = Tapline::with_config(&(proxy.hide(&owned(&fake, &model)) + &setting(&proxy)));
    let daemon = connect(&tapline, &fake).await;
    fake.say(OWNER, "screenshot");
    fake.wait_for(OWNER, "a screenshot", Sent::is_photo).await;
    stop_without_leaks(daemon, &fake).await;
}

pub async fn an_http_proxy_carries_everything<V: Vendor>() {
    a_proxy_carries_everything::<V>(|proxy| format!("[network]\nproxy = \"{}\"", proxy.url("http"))).await;
}

pub async fn a_socks_proxy_carries_everything<V: Vendor>() {
    a_proxy_carries_everything::<V>(|proxy| format!("proxy = \"{}\"", proxy.url("socks5"))).await;
}

pub async fn a_wrong_credential_stops_only_that_channel<V: Vendor>() {
    let (fake, model) = (Fake::<V>::start().await, FakeModel::scripted([]));
    let (telegram, discord) = (FakeTelegram::start().await, Fake::<Discord>::start().await);
    let other = if V::NAME == "telegram" { discord.config() } else { telegram.config() };
    let wrong = format!("{}X", V::SECRET);
    let daemon = Skipping::start(&format!(
        "{}{other}owners = [{OWNER}]",
        owned(&fake, &model).replace(V::SECRET, &wrong)
    ));
    let mut link = daemon.daemon.channels().into_iter().find(|link| link.name == V::NAME).unwrap().changes;
    let stopped =
        timeout(PATIENCE, link.wait_for(|link| matches!(link, ConnectionState::Stopped { .. }))).await;
    let why = format!("{:?}", *stopped.unwrap().unwrap());
    assert!(why.contains(&format!("{}.", V::NAME)) && !why.contains(V::SECRET), "{why}");
    if V::NAME == "telegram" {
        discord.wait_link(0).await;
        exchange(&discord, "/status", "Idle").await;
    } else {
        exchange(&telegram, "/status", "Idle").await;
    }
    daemon.skip(7200).await;
    assert_eq!(fake.calls(""), 1);
}

pub async fn a_silent_link_comes_back_after_fifteen_refusals<V: Vendor>() {
    let (fake, model) = (Fake::<V>::start().await, FakeModel::scripted([]));
    let proxy = FakeProxy::before(fake.url()).await;
    let daemon =
        Skipping::start(&format!("{}proxy = \"{}\"", proxy.hide(&owned(&fake, &model)), proxy.url("socks5")));
    daemon.reach(&fake).await;
    proxy.go_silent(15);
    let links = fake.links();
    let outage = async {
        while proxy.refusals_left() > 0 {
            daemon.skip(10).await;
        }
    };
    timeout(PATIENCE, outage).await.expect("it stopped trying");
    daemon.hurry(fake.wait_link(links)).await;
    daemon.reach(&fake).await;
    exchange(&fake, "open Clock", "Done · 1 step").await;
}

pub async fn a_slow_model_causes_no_reconnect<V: Vendor>() {
    let gate = Gate::default();
    let (fake, model) =
        (Fake::<V>::start().await, FakeModel::scripted([FakeReply::finish("At last").held_by(&gate)]));
    let daemon = Skipping::start(&owned(&fake, &model));
    fake.wait_link(0).await;
    daemon.link(|link| matches!(link, ConnectionState::Connected { .. })).await;
    let link = daemon.daemon.channels().remove(0).changes;
    fake.say(OWNER, "think hard");
    model.wait_for(1).await;
    // The server's time stands still meanwhile, so a round trip stands in for its long poll's end.
    for _ in 0..6 {
        daemon.skip(15).await;
        exchange(&fake, "/nothing", "command").await;
    }
    gate.open();
    fake.wait_text(OWNER, "At last").await;
    assert!(!link.has_changed().unwrap(), "the link is {:?}", *link.borrow());
}

#[tokio::test]
async fn a_wechat_poll_that_times_out_is_no_outage() {
    let (fake, model) = (Fake::<WeChat>::start().await, FakeModel::scripted([]));
    fake.inject_fault("getupdates", Fault::Silence);
    let daemon = Skipping::start(&owned(&fake, &model));
    fake.wait_fault().await;
    let link = daemon.daemon.channels().remove(0).changes;
    let before = fake.calls("notifystart");
    fake.recover();
    daemon.skip(55).await;
    exchange(&fake, "/status", "Idle").await;
    assert!(matches!(*link.borrow(), ConnectionState::Connected { .. }));
    assert_eq!(fake.calls("notifystart"), before);
}
