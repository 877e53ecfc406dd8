use crate::rig::*;
use serde_json::json;
use std::time::Duration;
use tapline_base::{Lang, Part, words};
use tapline_channels::{Attachment, AttachmentKind, Incoming};
use tapline_gateway::{Command, Ending, GatewayEvent, GatewaySettings, Order, Origin};

#[tokio::test(start_paused = true)]
async fn a_task_has_one_progress_message_and_a_result_with_its_figures() {
    let rig = Rig::new();
    rig.script([open("Clock"), open("Notes"), open("Contacts"), open("Settings"), finish("All set.")]);
    rig.say(ANN, "look around").await;
    let result = rig.hears(ANN, "All set.").await;
    assert!(result.text.contains("Done · 4 steps") && result.text.ends_with("500 tokens"), "{result:?}");
    let [progress, _] = &rig.sent(ANN)[..] else { panic!("{:#?}", rig.sent(ANN)) };
    assert!(
        progress.silent
            && matches!(&progress.edits[..], [.., step, end] if step.starts_with("Step 4:") && end.starts_with("Done")),
        "{progress:?}"
    );

    rig.say(ANN, "/last").await;
    let last = rig.hears(ANN, "The last task").await.text;
    assert!(last.contains("look around\n1. ") && last.contains("Settings\nAll set."), "{last}");
    rig.say(ANN, "/usage").await;
    rig.hears(ANN, "Today: 500 tokens").await;
}

#[tokio::test(start_paused = true)]
async fn the_answer_is_in_the_language_of_the_order_and_commands_follow_it() {
    let rig = Rig::new();
    rig.say(ANN, "回到桌面").await;
    rig.hears(ANN, "已完成 · 1 步").await;
    rig.say(ANN, "／STATUS@bot").await;
    rig.hears(ANN, "空闲").await;
    rig.say(BOB, "/stauts").await;
    rig.hears(BOB, "Did you mean /status?").await;
}

#[tokio::test(start_paused = true)]
async fn a_correction_reaches_the_model_or_else_becomes_the_next_task() {
    let rig = Rig::new();
    rig.script([open("Clock"), open("Notes"), finish("First."), finish("Second.")]);
    rig.say(ANN, "look around").await;
    rig.pass(2).await;
    rig.say(ANN, "no, the notes").await;
    while rig.asked().len() < 3 {
        rig.pass(1).await;
    }
    assert!(rig.asked()[1].contains("no, the notes"));
    rig.say(BOB, "home").await;
    rig.say(ANN, "and one more thing").await;
    rig.hears(BOB, "Done").await;
    assert_eq!(rig.ran(), ["look around", "and one more thing", "home"]);
    assert!(rig.asked()[3].contains("First."), "the last exchange is the context");
}

#[tokio::test(start_paused = true)]
async fn stop_ends_a_hung_task_and_empties_the_queue_within_a_second() {
    for stop in ["/stop", "Stop.", "停"] {
        let rig = Rig::new();
        rig.say(ANN, "think for ever").await;
        rig.say(ANN, "/later open Clock").await;
        rig.say(BOB, "open Notes").await;
        rig.hears(ANN, "number 1 in line").await;
        rig.hears(BOB, "number 2 in line").await;
        rig.pass(30).await;
        let began = rig.clock.uptime();
        rig.say(ANN, stop).await;
        assert!(rig.hears(ANN, "I stopped this task").await.at - began < Duration::from_secs(1));
        rig.hears(BOB, "out of the queue:\nopen Notes").await;
        rig.pass(30).await;
        assert_eq!(rig.ran(), ["think for ever"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_pause_holds_the_next_step() {
    let rig = Rig::new();
    rig.script([open("Clock"), finish("Opened.")]);
    rig.say(ANN, "look around").await;
    rig.pass(2).await;
    rig.say(BOB, "/pause").await;
    rig.pass(3600).await;
    assert_eq!(rig.gateway.usage().ever.steps, 0);
    rig.say(BOB, "/resume").await;
    rig.hears(ANN, "Done · 1 step").await;
}

#[tokio::test(start_paused = true)]
async fn only_the_owner_who_was_asked_answers_and_silence_ends_the_task() {
    let rig = Rig::new();
    let ask = |question| ("ask_user", json!({"question": question}));
    rig.script([ask("Which one?"), ask("Sure?")]);
    rig.say(ANN, "pick a colour").await;
    rig.hears(ANN, "Which one?").await;
    rig.say(BOB, "home").await;
    rig.say(ANN, "/status").await;
    rig.hears(ANN, "waiting for an answer").await;
    rig.say(ANN, "the red one").await;
    rig.hears(ANN, "Sure?").await;
    assert!(rig.asked()[1].contains("the red one"));
    assert_eq!(rig.gateway.usage().ever.steps, 0, "nothing acts while a question is open");
    rig.pass(300).await;
    rig.hears(ANN, "Not done").await;
    rig.hears(ANN, "<image>").await;
    rig.hears(BOB, "Done").await;
}

#[tokio::test(start_paused = true)]
async fn old_repeated_and_oversized_orders_do_not_run() {
    let rig = Rig::new();
    rig.deliver(rig.aged(11, "open Clock")).await;
    rig.hears(ANN, "over 10 minutes old").await;
    let once = rig.aged(9, "open Notes");
    rig.inbox.deliver(vec![once.clone(), once.clone()], None).await.unwrap();
    rig.pass(7 * 3600).await;
    let told = rig.sent(ANN).len();
    rig.deliver(once).await;
    rig.pass(10).await;
    assert_eq!(rig.sent(ANN).len(), told);
    rig.say(ANN, &"的".repeat(20_001)).await;
    rig.hears(ANN, "最多 20000").await;
    rig.say(ANN, "open Notes").await;
    rig.pass(10).await;
    assert_eq!(rig.ran(), ["open Notes", "open Notes"]);
}

#[tokio::test(start_paused = true)]
async fn the_daily_cap_stops_the_model_until_tomorrow_but_not_the_router() {
    let rig = Rig::new();
    rig.configure(GatewaySettings { daily_tokens: 100, ..Default::default() });
    rig.script([finish("One."), finish("Two.")]);
    for order in ["look around", "look again", "home"] {
        rig.say(ANN, order).await;
        rig.pass(20).await;
    }
    let endings: Vec<_> = rig.gateway.history().tasks(3).iter().map(|task| task.ending).collect();
    assert_eq!((endings, rig.asked().len()), (vec![Ending::Done, Ending::Failed, Ending::Done], 1));
    rig.pass(24 * 3600).await;
    rig.say(ANN, "look again").await;
    rig.hears(ANN, "Two.").await;
}

#[tokio::test(start_paused = true)]
async fn photos_go_to_the_task_and_files_to_the_phone() {
    let rig = Rig::new();
    let with = |text, kind, name: &str| Incoming {
        attachments: vec![Attachment {
            kind,
            name: name.into(),
            source: format!("{name} bytes"),
            quoted: false,
        }],
        ..rig.message(ANN, text)
    };
    rig.deliver(with("", AttachmentKind::File, "a.pdf")).await;
    rig.hears(ANN, "Download/a.pdf").await;
    rig.deliver(with("", AttachmentKind::Photo, "cat")).await;
    rig.hears(ANN, "next order").await;
    rig.script([finish("Pets.")]);
    rig.deliver(with("what are these?", AttachmentKind::Photo, "dog")).await;
    rig.hears(ANN, "Pets.").await;
    assert!(rig.asked()[0].contains("<dog bytes><cat bytes>"), "{:?}", rig.asked());
}

#[tokio::test(start_paused = true)]
async fn a_door_submits_follows_answers_and_cancels() {
    let rig = Rig::new();
    let submit = |text: &str, first| {
        rig.gateway.submit(Order { text: text.into(), lang: Lang::En, origin: Origin::program(), first })
    };
    assert!(submit(" ", false).is_err() && submit("/stop", false).is_err());
    rig.script([("ask_user", json!({"question": "Which?"})), finish("Red.")]);
    let mut asking = submit("pick a colour", false).unwrap();
    let [late, cancelled, _] =
        [("back", false), ("lock", false), ("home", true)].map(|(text, first)| submit(text, first).unwrap());
    assert!(rig.gateway.cancel(cancelled.task));
    assert_eq!(cancelled.outcome().await.unwrap().record.ending, Ending::Stopped);
    while !matches!(asking.next().await.unwrap(), GatewayEvent::Asked { .. }) {}
    assert!(!rig.gateway.answer(late.task, "blue") && rig.gateway.answer(asking.task, "red"));
    assert_eq!(asking.outcome().await.unwrap().record.summary, "Red.\nI changed nothing on the phone.");
    late.outcome().await.unwrap();
    assert_eq!(rig.ran(), ["pick a colour", "home", "back"]);
    assert!(rig.chat.sent.lock().unwrap().is_empty());
}

#[tokio::test(start_paused = true)]
async fn an_added_command_is_listed_and_runs_beside_a_task() {
    let rig = Rig::new();
    let echo = |_, call: tapline_gateway::CommandCall| async move {
        Ok(vec![Part::Untrusted(format!("[{}]", call.text))])
    };
    rig.gateway.add_command(Command::new("echo", words!("says it back", "复述"), echo));
    rig.say(ANN, "think for ever").await;
    for (command, reply) in
        [("/help", "/echo – says it back"), ("/Echo Hi", "[Hi]"), ("/screenshot", "<image>")]
    {
        rig.say(ANN, command).await;
        rig.hears(ANN, reply).await;
    }
    assert!(rig.gateway.activity().running.is_some());
}

#[tokio::test(start_paused = true)]
async fn a_script_sent_as_a_file_runs_and_any_other_text_file_is_saved() {
    let rig = Rig::new();
    let file = |name: &str, content: &str| Incoming {
        attachments: vec![Attachment {
            kind: AttachmentKind::File,
            name: name.into(),
            source: content.into(),
            quoted: false,
        }],
        ..rig.message(ANN, "")
    };
    rig.deliver(file("notes.txt", "# Shopping\nmilk")).await;
    rig.hears(ANN, "Download/notes.txt").await;
    rig.deliver(file("Morning.TXT", "\u{feff}#launch Settings\r\n#tap \"Battery\"\r\n")).await;
    rig.hears(ANN, "2 steps").await;
    assert_eq!(rig.phone.page(), "settings.battery");
}

#[tokio::test(start_paused = true)]
async fn erased_history_is_no_context_either() {
    let rig = Rig::new();
    rig.script([finish("It is in locker 17."), finish("Second.")]);
    rig.say(ANN, "where is my parcel").await;
    rig.hears(ANN, "locker 17").await;
    rig.gateway.erase_history().await.unwrap();
    let database = std::fs::read(rig.data.path().join("messages/db")).unwrap();
    assert!(!String::from_utf8_lossy(&database).contains("my parcel"));
    rig.say(ANN, "say that again").await;
    rig.hears(ANN, "Second.").await;
    assert!(!rig.asked()[1].contains("locker"));
}

#[tokio::test(start_paused = true)]
async fn stop_ends_a_programs_step_but_not_a_later_one() {
    let rig = Rig::new();
    let (step, ()) = tokio::join!(rig.gateway.unless_stopped(rig.pass(60)), rig.say(ANN, "/stop"));
    rig.hears(ANN, "stopped a program's step").await;
    assert_eq!((step, rig.gateway.unless_stopped(rig.pass(60)).await), (None, Some(())));
}
