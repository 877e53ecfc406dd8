//! The wall clock of the real binary is moved, while the vendor's stays right.

use super::{Installation, OWNER};
use std::fs;
use tapline_testkit::chat::UserMessage;

#[tokio::test]
#[ignore = "needs Debian's libfaketime"]
async fn whatever_the_clock_says_new_orders_run_and_old_ones_do_not() {
    let mut home = Installation::new("").await;
    let offset = home.tapline.home().join("offset");
    let set_clock = |by: &str| tapline_base::files::replace(&offset, by.as_bytes()).unwrap();
    let library = format!("/usr/lib/{}-linux-gnu/faketime/libfaketimeMT.so.1", std::env::consts::ARCH);
    assert!(fs::exists(&library).unwrap(), "there is no {library}");
    let faked = [
        ("LD_PRELOAD", &*library),
        ("FAKETIME_TIMESTAMP_FILE", offset.to_str().unwrap()),
        ("FAKETIME_NO_CACHE", "1"),
        ("FAKETIME_DONT_FAKE_MONOTONIC", "1"),
    ];
    home.tapline.environment.extend(faked.map(|(name, value)| (name.into(), value.into())));
    set_clock("+0");
    let mut daemon = home.tapline.start().await;
    home.move_in(&daemon).await;

    for (by, news) in
        [("+3h", None), ("-3h", None), ("+5y", Some("Earlier runs missed")), ("-5y", Some("waits"))]
    {
        set_clock(by);
        home.expect_intact().await;
        let last = home.last_message();
        home.telegram.say(OWNER, UserMessage { seconds_ago: 3600, .."open Camera".into() });
        home.telegram.wait_text_after(OWNER, last, "minutes old").await;
        // A start looks at the schedules at once, which otherwise takes up to five minutes.
        daemon.stop().await;
        daemon = home.tapline.start().await;
        if let Some(news) = news {
            home.telegram.wait_text(OWNER, news).await;
        }
    }
    set_clock("+0");
    home.expect_intact().await;
    // Depending on the hour, each of the three jumps forward may pass 03:00 or land on it.
    assert!(home.times_told("⚑") <= 6, "{:#?}", home.telegram.sent(OWNER));
}
