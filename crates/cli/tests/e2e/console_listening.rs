//! Where the console listens, and for how long: a daemon in this process, on a clock moved by hand.
#![cfg(target_os = "linux")]

use crate::console::{client, session_from};
use futures_util::{FutureExt, future::BoxFuture};
use jiff::{Timestamp, tz::TimeZone};
use serde_json::json;
use std::{path::Path, sync::Arc, time::Duration};
use tapline_base::{Clock, Desktop, TimeSource};
use tapline_config::Source;
use tapline_daemon::{Daemon, Platform, web::Console};
use tapline_sim::SimPhone;
use tapline_storage::DataFolder;
use tokio::{net::TcpStream, sync::watch};

/// This machine too, but out of reach of a listener on 127.0.0.1, as the LAN is.
const BEYOND: &str = "127.0.0.2";

#[derive(Clone, Default)]
struct ByHand(watch::Sender<Duration>);

impl ByHand {
    async fn pass_minutes(&self, minutes: u64) {
        self.0.send_modify(|uptime| *uptime += Duration::from_secs(60 * minutes));
        tokio::task::yield_now().await;
    }
}

impl TimeSource for ByHand {
    fn uptime(&self) -> Duration {
        *self.0.borrow()
    }

    fn now(&self) -> Timestamp {
        Timestamp::constant(1_800_000_000, 0) + self.uptime()
    }

    fn zone(&self) -> TimeZone {
        TimeZone::UTC
    }

    fn sleep_until(&self, until: Duration) -> BoxFuture<'static, ()> {
        let mut uptime = self.0.subscribe();
        async move { drop(uptime.wait_for(|uptime| *uptime >= until).await) }.boxed()
    }
}

fn start(home: &Path, time: &ByHand) -> (Daemon, Console) {
    let (clock, file) = (Clock::new(time.clone()), home.join("channels.toml"));
    std::fs::write(&file, "[console]\nport = 0\n").unwrap();
    let daemon = Daemon::open(Platform {
        phone: Arc::new(SimPhone::new(clock.clone())),
        clock,
        host: Arc::new(Desktop),
        folder: DataFolder::open(&home.join("data")).unwrap(),
        config: Source::new(file, []),
    })
    .unwrap();
    let console = daemon.add_console(Vec::new()).unwrap();
    daemon.serve();
    (daemon, console)
}

#[tokio::test]
async fn the_lan_closes_when_idle_unless_the_file_keeps_it_open() {
    let (home, time) = (tempfile::tempdir().unwrap(), ByHand::default());
    let (_daemon, console) = start(home.path(), &time);
    let port = console.port().unwrap();
    let reachable = async || TcpStream::connect((BEYOND, port)).await.is_ok();
    assert!(!reachable().await);

    console.open_lan(true).unwrap();
    time.pass_minutes(14).await;
    let from_afar =
        |token: &str| client().get(format!("http://{BEYOND}:{port}/api/llm")).bearer_auth(token).send();
    assert_eq!(from_afar(console.token().expose()).await.unwrap().status(), 200);
    time.pass_minutes(14).await;
    assert_eq!(from_afar("a stranger's").await.unwrap().status(), 401);
    time.pass_minutes(1).await;
    assert!(!reachable().await && console.port() == Ok(port));

    console.save_settings(serde_json::from_value(json!({"console": {"lan": true}})).unwrap()).await.unwrap();
    time.pass_minutes(60).await;
    assert!(reachable().await);
}

#[tokio::test]
async fn a_secret_is_refused_over_plain_http_from_another_device() {
    let (home, time) = (tempfile::tempdir().unwrap(), ByHand::default());
    let (_daemon, console) = start(home.path(), &time);
    console.open_lan(true).unwrap();
    let port = console.port().unwrap();
    let session = session_from(&console.sign_in_link().unwrap()).await.unwrap();
    let as_move = ("/api/hands/move", json!({"frame": 0, "move": {"secret": "hunter2"}}));
    for (path, body) in [as_move, ("/api/chat", json!({"text": "secret hunter2"}))] {
        for host in [BEYOND, "127.0.0.1"] {
            let request = client().post(format!("http://{host}:{port}{path}")).json(&body);
            let response =
                request.header("authorization", format!("Session {session}")).send().await.unwrap();
            assert_eq!(response.text().await.unwrap().contains("unencrypted"), host == BEYOND, "{path}");
        }
    }
}

#[tokio::test]
async fn links_expire_and_a_taken_port_is_not_saved() {
    let (home, time) = (tempfile::tempdir().unwrap(), ByHand::default());
    let (_daemon, console) = start(home.path(), &time);
    let link = console.sign_in_link().unwrap();
    time.pass_minutes(30).await;
    assert_eq!(client().post(link.replace("/signin", "/api/signin")).send().await.unwrap().status(), 401);

    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let changes = json!({"console": {"port": taken.local_addr().unwrap().port()}});
    let objection = console.save_settings(serde_json::from_value(changes).unwrap()).await.unwrap_err();
    assert!(objection.fields == ["console.port"] && console.port().is_ok());
}

#[tokio::test]
async fn an_open_page_sets_no_timer_and_does_not_outlast_a_shutdown() {
    let (home, time) = (tempfile::tempdir().unwrap(), ByHand::default());
    let (daemon, console) = start(home.path(), &time);
    tokio::task::yield_now().await;
    let (token, timers) = (console.token(), time.0.receiver_count());
    let url = format!("http://127.0.0.1:{}/api/events", console.port().unwrap());
    let mut events = client().get(url).bearer_auth(token.expose()).send().await.unwrap();
    assert!(String::from_utf8_lossy(&events.chunk().await.unwrap().unwrap()).contains("connected"));
    assert_eq!(time.0.receiver_count(), timers);

    daemon.shut_down().await;
    assert_eq!(events.chunk().await.unwrap(), None);
    drop((daemon, console));
    assert_eq!(start(home.path(), &time).1.token(), token);
}
