//! The shell back end, through a fake `adb` that hands its command line to a real `sh`.

use crate::hand::{launch, swipe, tap};
use async_trait::async_trait;
use bytes::Bytes;
use proptest::{prelude::*, test_runner::RngSeed};
use std::{fs, os::unix::fs::symlink, path::PathBuf, sync::Arc};
use tapline_base::Clock;
use tapline_phone::{Action, Adb, Key, Output, Phone, PhoneError, Shell, ShellPhone};
use tapline_screen::{Point, Size};
use tapline_sim::conformance::{self, Typing};
use tapline_steps::Executor;
use tempfile::TempDir;

struct Fake(TempDir);

impl Fake {
    fn new() -> Self {
        let fake = Self(tempfile::tempdir().unwrap());
        for folder in ["bin", "tmp", "sdcard"] {
            fs::create_dir(fake.path(folder)).unwrap();
        }
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/phones/android.sh");
        for program in [
            "adb",
            "input",
            "uiautomator",
            "screencap",
            "am",
            "cmd",
            "wm",
            "pm",
            "getprop",
            "dumpsys",
            "settings",
        ] {
            symlink(script, fake.path("bin").join(program)).unwrap();
        }
        let mut png = png::Encoder::new(fs::File::create(fake.path("screen.png")).unwrap(), 9, 20);
        png.set_color(png::ColorType::Rgb);
        png.write_header().unwrap().write_image_data(&[10; 9 * 20 * 3]).unwrap();
        fake
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn set(&self, name: &str, content: &str) {
        fs::write(self.path(name), content).unwrap();
    }

    fn get(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    fn adb(&self, serial: Option<&str>) -> Adb {
        Adb::new(serial.map(Into::into)).at(self.path("bin/adb"))
    }

    fn phone(&self) -> ShellPhone {
        ShellPhone::new(self.adb(None), Clock::system())
    }
}

fn type_text(text: &str) -> Action {
    Action::SetText { field: None, text: text.into() }
}

#[tokio::test]
async fn it_conforms_and_leaves_no_dump_behind() {
    let fake = Fake::new();
    fake.set("before", "the cursor is ");
    fake.set("after", "in the middle");
    conformance::check(&fake.phone(), &Clock::system(), Typing::PlainAscii).await.unwrap();
    assert_eq!(fs::read_dir(fake.path("tmp")).unwrap().count(), 0);
}

#[tokio::test]
async fn it_knows_the_device_its_apps_and_which_way_it_is_turned() {
    let fake = Fake::new();
    let phone = fake.phone();
    let device = phone.device().await.unwrap();
    assert_eq!([&device.name, &device.android, &device.locale], ["Acme One", "14", "zh-CN"]);
    let labels: Vec<_> = phone.apps().await.unwrap().into_iter().map(|app| app.label).collect();
    assert_eq!(labels, ["设置", "Notes"]);
    fake.set("rotation", "1");
    assert_eq!(phone.tree().await.unwrap().size, Size { width: 1600, height: 720 });
}

#[tokio::test]
async fn a_phone_that_is_unfolded_is_read_at_its_new_size() {
    let fake = Fake::new();
    let phone = fake.phone();
    assert_eq!(phone.tree().await.unwrap().size, Size { width: 720, height: 1600 });
    assert_eq!(phone.device().await.unwrap().size.width, 720);
    fake.set("size", "1840x2208");
    assert_eq!(phone.device().await.unwrap().size.width, 1840);
    assert_eq!(phone.tree().await.unwrap().size, Size { width: 1840, height: 2208 });
}

#[tokio::test]
async fn intents_and_adjustments_become_commands() {
    use tapline_phone::{Adjusted, Adjustment, Extra, Intent, MediaKey};
    let fake = Fake::new();
    let phone = fake.phone();
    let mut alarm = Intent::new("android.intent.action.SET_ALARM")
        .with("days", Extra::Ints(vec![2, 3]))
        .with("hour", Extra::Int(7))
        .with("label", Extra::Text("a'; reboot $(x)".into()));
    alarm.package = phone.handler(&alarm).await.unwrap();
    phone.act(&Action::Start(alarm)).await.unwrap();
    let started = "SET_ALARM -p org.example.clock --eial days 2,3 --ei hour 7 --es label a'; reboot $(x)\n";
    assert!(fake.get("log").ends_with(started), "{}", fake.get("log"));
    assert_eq!(phone.handler(&Intent::new("android.intent.action.SEND")).await, Ok(None));
    assert_eq!(
        phone.handler(&Intent::new("android.intent.action.DIAL")).await,
        Err(PhoneError::no_handler())
    );

    for adjustment in [Adjustment::Volume(60), Adjustment::Brightness(100)] {
        assert_eq!(phone.adjust(adjustment).await, Ok(Adjusted::Checked));
    }
    assert_eq!([fake.get("volume"), fake.get("screen_brightness")], ["9", "255"]);
    assert_eq!(phone.adjust(Adjustment::Media(MediaKey::Next)).await, Ok(Adjusted::Sent));
    fake.set("muted", "");
    assert!(
        phone.adjust(Adjustment::Volume(20)).await.is_err()
            && phone.adjust(Adjustment::Torch(true)).await.is_err()
    );
}

#[tokio::test]
async fn gestures_become_input_commands() {
    let fake = Fake::new();
    let (phone, from, to) = (fake.phone(), Point { x: 10, y: 20 }, Point { x: 30, y: 40 });
    let drag = |hover_ms| Action::Swipe { from, to, ms: 50, hold_ms: 10, hover_ms };
    for (action, commands) in [
        (tap(Point { x: -5, y: 7 }), "input tap 0 7\n"),
        (Action::Tap { at: from, count: 2 }, "input tap 10 20\ninput tap 10 20\n"),
        (Action::LongPress { at: from, ms: 800 }, "input swipe 10 20 10 20 800\n"),
        (swipe((1, 2), (3, 4)), "input swipe 1 2 3 4 300\n"),
        (drag(0), "input draganddrop 10 20 30 40 50\n"),
        (
            drag(10),
            "input motionevent DOWN 10 20\ninput motionevent MOVE 20 30\ninput motionevent MOVE 30 40\ninput motionevent UP 30 40\n",
        ),
        (Action::Key(Key::Recents), "input keyevent KEYCODE_APP_SWITCH\n"),
        (Action::Key(Key::Notifications), "cmd statusbar expand-notifications\n"),
    ] {
        fake.set("log", "");
        phone.act(&action).await.unwrap();
        assert_eq!(fake.get("log"), commands);
    }
}

#[tokio::test]
async fn an_address_stays_one_argument() {
    let (fake, url) = (Fake::new(), "https://example.com/?a=1&b='$HOME';c=`d` e");
    fake.phone().act(&Action::OpenUrl { url: url.into() }).await.unwrap();
    assert_eq!(fake.get("url"), url);
    let result = fake.phone().act(&Action::OpenUrl { url: "odd:1".into() }).await;
    assert_eq!(result, Err(PhoneError::nothing_opens("odd:1")));
    assert_eq!(fake.phone().act(&launch("a; b")).await, Err(PhoneError::not_installed("a; b")));
}

#[tokio::test]
async fn what_input_cannot_type_is_refused_before_any_command() {
    let fake = Fake::new();
    for text in ["café", "a\nb", "a\tb", "a\0b"] {
        let error = fake.phone().act(&type_text(text)).await.unwrap_err();
        assert!(error.to_string().starts_with("Nothing was typed"), "{error}");
    }
    assert_eq!(fake.get("log"), "");
}

#[tokio::test]
async fn a_shell_that_can_type_any_text_is_given_it() {
    struct Gifted(Adb, PathBuf);
    #[async_trait]
    impl Shell for Gifted {
        async fn run(&self, arguments: &[&str], input: Bytes) -> Result<Output, PhoneError> {
            self.0.run(arguments, input).await
        }

        fn types_any_text(&self) -> bool {
            true
        }

        async fn type_text(&self, text: &str) -> Result<(), PhoneError> {
            fs::write(&self.1, fs::read_to_string(&self.1).unwrap() + text).unwrap();
            Ok(())
        }
    }
    let fake = Fake::new();
    fake.set("focused", "true");
    fake.set("before", "old");
    let phone = ShellPhone::new(Gifted(fake.adb(None), fake.path("before")), Clock::system());
    phone.act(&type_text("面条\n😀")).await.unwrap();
    assert_eq!(fake.get("before"), "面条\n😀");
}

#[tokio::test]
async fn each_way_of_not_reaching_a_phone_names_the_way_out() {
    let fake = Fake::new();
    for (link, adb, way_out) in [
        ("ready", Adb::new(None).at(fake.path("bin/absent")), "platform tools"),
        ("none", fake.adb(None), "turn on USB debugging"),
        ("several", fake.adb(None), "--phone adb:SERIAL"),
        ("unauthorized", fake.adb(None), "Allow USB debugging?"),
        ("offline", fake.adb(None), "adb reconnect"),
        ("ready", fake.adb(Some("OTHER")), "OTHER is not connected"),
    ] {
        fake.set("link", link);
        let result = ShellPhone::new(adb, Clock::system()).tree().await;
        assert!(
            matches!(&result, Err(PhoneError::Unreachable(why)) if why.en.contains(way_out)),
            "{result:?}"
        );
    }
    fake.set("link", "several");
    ShellPhone::new(fake.adb(Some("FAKE1")), Clock::system()).tree().await.unwrap();
}

#[tokio::test]
async fn what_the_phone_refuses_keeps_its_true_reason() {
    let fake = Fake::new();
    let phone = fake.phone();
    phone.tree().await.unwrap();
    fake.set("dump-error", "ERROR: null root node returned by UiTestAutomationBridge.");
    assert!(phone.tree().await.unwrap().is_blank());
    fake.set("dump-error", "ERROR: could not get idle state.");
    assert!(phone.tree().await.unwrap_err().to_string().contains("never stops moving"));
    fake.set("screen.png", "");
    assert!(phone.screenshot().await.unwrap_err().to_string().contains("no screenshot"));
    fake.set("locked", "1");
    assert_eq!(phone.wake().await, Err(PhoneError::Locked));
    fake.set("guarded", "");
    assert!(phone.act(&Action::Key(Key::Back)).await.unwrap_err().to_string().contains("Security settings"));
}

#[tokio::test]
async fn a_pin_that_is_sent_is_entered_through_the_shell_and_is_in_no_command() {
    let fake = Fake::new();
    fake.set("pin", "73914628");
    fake.set("locked", "1");
    let executor = Executor::new(Arc::new(fake.phone()), Clock::system(), Default::default());
    let mut lease = executor.lease("the owner".into(), Arc::new(|_| {})).await;
    lease.unlock_with(&"73914628".into()).await.unwrap();
    assert!(!lease.is_locked().await && !fake.get("log").contains("73914628"));
    drop(lease);
    executor.finish_locking().await;
    assert_eq!(fake.get("locked"), "1");
}

#[tokio::test(start_paused = true)]
async fn a_phone_that_hangs_meets_a_deadline() {
    struct Hung;
    #[async_trait]
    impl Shell for Hung {
        async fn run(&self, _: &[&str], _: Bytes) -> Result<Output, PhoneError> {
            std::future::pending().await
        }
    }
    let error = ShellPhone::new(Hung, Clock::virtual_time()).tree().await.unwrap_err();
    assert_eq!(error.to_string(), "The phone did not answer within 30 s.");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_plain_text_arrives_as_it_is(text in r#"([ -~]{1,30}|%s|%%|['"\\$ -]){0,40}"#) {
        let fake = Fake::new();
        fake.set("focused", "true");
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(fake.phone().act(&type_text(&text))).unwrap();
        prop_assert_eq!(fake.get("before"), text);
    }
}

/// Notes every command line, as other programs on the computer could.
struct Overheard(Adb, Arc<std::sync::Mutex<String>>);

#[async_trait]
impl Shell for Overheard {
    async fn run(&self, arguments: &[&str], input: Bytes) -> Result<Output, PhoneError> {
        *self.1.lock().unwrap() += &arguments.join(" ");
        self.0.run(arguments, input).await
    }
}

#[tokio::test]
async fn a_secret_is_typed_exactly_and_is_on_no_command_line_and_in_no_error() {
    const SECRET: &str = r#"hunter2 $(id) '%s' "`\"#;
    let (fake, lines) = (Fake::new(), Arc::default());
    let phone = ShellPhone::new(Overheard(fake.adb(None), Arc::clone(&lines)), Clock::system());
    fake.set("focused", "true");
    phone.type_secret(None, &SECRET.into()).await.unwrap();
    assert_eq!(fake.get("before"), SECRET);
    assert!(!lines.lock().unwrap().contains("hunter2"));
    let refusal = phone.type_secret(None, &"hunter2密".into()).await.unwrap_err().to_string();
    assert!(refusal.contains("plain ASCII") && !refusal.contains('密'), "{refusal}");
}
