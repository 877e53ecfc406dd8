//! Direct actions, by the router, a model, a script and a routine.

use crate::rig::*;
use serde_json::{Value, json};
use tapline_sim::Fault;
use tapline_steps::PolicySettings;

fn direct(action: &str, value: &str) -> Call {
    ("direct", json!({"action": action, "value": value}))
}

fn holds(rig: &Rig, key: &str, part: &str) -> bool {
    rig.phone.get(key).to_string().contains(part)
}

#[tokio::test(start_paused = true)]
async fn the_plainest_orders_need_no_model() {
    for (order, key, part) in [
        ("Set an alarm for 7:45 pm, please", "clock.alarms", "19:45"),
        ("wake me at 5am", "clock.alarms", "05:00"),
        ("帮我定个早上六点一刻的闹钟", "clock.alarms", "06:15"),
        ("set a timer for five minutes", "clock.minutes", "5"),
        ("set a timer for 2 hours", "clock.minutes", "120"),
        ("start a 90 second timer", "clock.seconds", "30"),
        ("倒计时半小时", "clock.minutes", "30"),
        ("turn on the flashlight", "system.torch", "true"),
        ("关闭手电筒", "system.torch", "false"),
        ("volume 30%", "settings.volume", "30"),
        ("把亮度调到８０％", "settings.brightness", "80"),
        ("next song", "music.skips", "next"),
        ("open app info for Notes", "settings.package", "notes"),
    ] {
        let rig = Rig::new();
        let report = rig.order(order).await;
        assert!(report.success && holds(&rig, key, part), "{order}: {report:?}");
    }
    for order in
        ["set an alarm for 7", "set an alarm for 7:45 tomorrow", "don't turn on the torch", "timer for eggs"]
    {
        let rig = Rig::new();
        assert!(rig.order(order).await.summary.contains("needs a model"), "{order}");
    }
}

#[tokio::test(start_paused = true)]
async fn each_job_reaches_its_app_with_its_values() {
    for (line, page, key, part) in [
        ("alarm value=6:10 text=Run detail=\"sat, sun\"", "clock.main", "clock.alarms", "[7, 1]"),
        (
            "event value=\"2027-03-14 3pm\" text=Dentist detail=16:30",
            "calendar.new",
            "calendar.ends",
            "2027-03-14 16:30",
        ),
        ("contact value=555-0190 text=Nora", "contacts.new", "contacts.name", "Nora"),
        ("dial value=\"+1 555 0100\"", "contacts.dial", "contacts.phone", "+1 555 0100"),
        ("sms value=555-0123 text=\"a & b?\"", "messages.chat", "messages.draft", "a & b?"),
        ("mail value=a@example.com text=Hi detail=Lunch", "mail.compose", "mail.subject", "Lunch"),
        ("map value=\"A&B 咖啡\"", "maps.main", "maps.place", "A&B 咖啡"),
        ("directions value=Station", "maps.main", "maps.guiding", "true"),
        ("search value=\"tide times\"", "browser.page", "browser.url", "tide times"),
        ("play value=Nocturnes", "music.main", "music.track", "Nocturnes"),
        ("share value=Hello", "notes.new", "notes.text", "Hello"),
        ("settings value=Wi-Fi", "settings.network", "settings.wifi", "false"),
    ] {
        let rig = Rig::new();
        let report = rig.order(&format!("#direct {line}")).await;
        assert!(report.success && rig.phone.page() == page && holds(&rig, key, part), "{line}: {report:?}");
        assert_eq!([rig.phone.get("messages.sent"), rig.phone.get("contacts.calls")], [json!([]), json!([])]);
    }
}

#[tokio::test(start_paused = true)]
async fn what_could_do_more_than_its_name_says_is_refused() {
    for line in [
        "dial value=\"*#*#4636#*#*\"",
        "sms value=\"555-0100;555-0199\"",
        "mail value=\"a@example.com?bcc=b@example.com\"",
        "search value=example.com/secret",
        "settings value=android.intent.action.CALL",
        "app_info value=dev.tapline",
        "call value=555-0100",
        "alarm value=25:00",
        "timer value=\"25 h\"",
        "volume value=101",
    ] {
        let rig = Rig::new();
        assert!(!rig.order(&format!("#direct {line}")).await.success, "{line}");
        assert_eq!(rig.phone.actions(), [], "{line}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_rules_of_the_app_that_takes_it_hold() {
    let clock = || vec!["Clock".to_owned()];
    for (policy, order, questions) in [
        (PolicySettings { deny: clock(), ..Default::default() }, "alarm 7:45", 0),
        (PolicySettings { ask: clock(), ..Default::default() }, "alarm 7:45", 1),
        (PolicySettings { private_apps: clock(), ..Default::default() }, "alarm 7:45", 1),
        (PolicySettings { strict: true, ..Default::default() }, "torch on", 1),
    ] {
        let rig = Rig::new();
        rig.executor.set_policy(policy);
        assert!(!rig.order(order).await.success);
        assert_eq!((rig.phone.actions(), rig.phone.get("system.torch")), (vec![], Value::Null));
        assert_eq!(rig.owner.asked.lock().len(), questions);
    }
}

#[tokio::test(start_paused = true)]
async fn tapping_follows_only_what_is_shown_not_to_have_happened() {
    let mut rig = Rig::new();
    rig.replies([calls([finish("by tapping")])]);
    rig.phone.set("system.ignores_extras", true);
    let report = rig.order("alarm 7:45").await;
    assert!(!report.success && report.summary.contains("may still have been done") && rig.sent().is_empty());

    rig.phone.install("name = \"clock\"\npackage = \"other.clock\"\n[pages.main]").unwrap();
    assert_eq!(claim(&rig.order("alarm 7:45").await), "by tapping");
}

#[tokio::test(start_paused = true)]
async fn an_adjustment_needs_no_screen() {
    let rig = Rig::new();
    rig.phone.inject_fault(Fault::PinLock);
    assert!(rig.order("torch on").await.success && holds(&rig, "system.torch", "true"));
}

#[tokio::test(start_paused = true)]
async fn a_model_ends_on_one_in_a_single_call_and_leaves_a_routine() {
    let mut rig = Rig::new();
    let finish = ("finish", json!({"summary": "set", "success": true, "reusable": "steps"}));
    rig.replies([calls([direct("alarm", "7:00"), direct("timer", "12 min"), finish])]);
    let report = rig.order("buzz at 7am, nap for twelve minutes").await;
    assert_eq!((&*report.summary, rig.sent().len()), ("set", 1));
    assert!(rig.order("buzz at 8:20 pm, nap for 3 minutes").await.success && rig.sent().len() == 1);
    assert!(holds(&rig, "clock.alarms", "20:20") && rig.phone.get("clock.minutes") == "3");
}

#[tokio::test(start_paused = true)]
async fn a_form_is_not_a_job_done() {
    let mut rig = Rig::new();
    let draft = ("direct", json!({"action": "sms", "value": "555-0123", "text": "hi"}));
    rig.replies([calls([draft, finish("sent")]), calls([finish("sent")])]);
    let report = rig.order("tell 555-0123 hi").await;
    assert!(rig.sent()[1].text.contains("Not finished") && report.summary.contains("changed nothing"));
}

#[tokio::test(start_paused = true)]
async fn an_alarm_is_found_down_a_long_list_and_an_event_lasts_an_hour() {
    let rig = Rig::new();
    let alarms = (0..30).map(|minute| json!({"time": format!("04:{minute:02}"), "on": false}));
    rig.phone.set("clock.alarms", Value::from_iter(alarms));
    assert!(rig.order("alarm 7:45").await.success);
    assert!(rig.order("#direct event value=\"2027-03-14 3pm\" text=Dentist").await.success);
    assert_eq!(rig.phone.get("calendar.ends"), "2027-03-14 16:00");
}
