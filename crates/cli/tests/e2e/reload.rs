//! The daemon's handle, as the console and the Android library hold it.

use std::{fs, sync::Arc};
use tapline_base::{Clock, Desktop};
use tapline_channels::ConnectionState;
use tapline_config::Source;
use tapline_daemon::{Daemon, Platform};
use tapline_sim::SimPhone;
use tapline_storage::DataFolder;
use tapline_testkit::chat::FakeTelegram;

#[tokio::test]
async fn only_a_changed_channel_restarts_and_a_shutdown_frees_the_folder() {
    let (telegram, home) = (FakeTelegram::start().await, tempfile::tempdir().unwrap());
    let (file, data, clock) = (home.path().join("channels.toml"), home.path().join("data"), Clock::system());
    let daemon = Daemon::start(Platform {
        phone: Arc::new(SimPhone::new(clock.clone())),
        clock,
        host: Arc::new(Desktop),
        folder: DataFolder::open(&data).unwrap(),
        config: Source::new(file.clone(), [("TAPLINE_CONSOLE__PORT".into(), "0".into())]),
    })
    .unwrap();
    let reload = |more: &str| {
        fs::write(&file, telegram.config() + more).unwrap();
        daemon.reload().map(|()| daemon.channels().remove(0).changes)
    };

    let first = reload("owners = [7]").unwrap();
    telegram.say(7, "/status");
    telegram.wait_text(7, "Idle").await;
    assert!(matches!(*first.borrow(), ConnectionState::Connected { .. }));
    assert!(reload("owners = [7]\n[gateway]\nlanguage = 'zh'").unwrap().same_channel(&first));
    telegram.say(7, "/status");
    telegram.wait_text(7, "空闲").await;
    assert!(reload("owners = [8]\nproxy = 'nonsense'").unwrap_err().en.contains("line 1"));
    assert_eq!(daemon.gateway().owners()[0].id, "7");
    assert!(!reload("owners = [8]").unwrap().same_channel(&first));
    assert_eq!(daemon.gateway().owners()[0].id, "8");

    daemon.shut_down().await;
    drop(daemon);
    // A process that another test is starting shares our open files for a moment.
    for _ in 0..600 {
        if DataFolder::open(&data).is_ok() {
            return;
        }
        Clock::system().sleep(std::time::Duration::from_millis(100)).await;
    }
    panic!("the data folder is still held");
}
