use super::*;
use tapline_model::{Call, Failure};
use tapline_testkit::model::{FakeReply, Quirks};

#[tokio::test]
async fn five_steps_with_reasoning_images_and_a_correction_then_a_fresh_start() {
    for (dialect, way) in ways() {
        let fake = FakeModel::start(|seen| match seen.turn {
            0..5 => FakeReply::say("好的 👨‍👩‍👧")
                .and("tap", json!({"element": seen.element("Settings")}))
                .and("press_key", json!({})),
            _ => FakeReply::say("<think>plan</think>好了"),
        });
        let mut task = Task::new(&fake, &way);
        for step in 1..=5 {
            let reply = task.ask().await.unwrap();
            assert_eq!(reply.text, "好的 👨‍👩‍👧", "{way}");
            assert_eq!(calls(&reply), json!([["tap", {"element": step}], ["press_key", {}]]), "{way}");
            task.answer(&reply, vec![text(&format!("{} Settings", step + 1)), screenshot()]);
            if step == 5 {
                task.say(text("快一点"));
                task.say(text(" "));
            }
        }
        let reply = task.ask().await.unwrap();
        assert_eq!((&*reply.text, reply.calls.len(), reply.cut_off), ("好了", 0, false), "{way}");

        let seen = fake.requests();
        let last = &seen[5];
        assert_eq!((last.dialect, last.streamed), (dialect, way["stream"] == true));
        assert_eq!((&*last.system, last.tools.len(), last.images), ("Drive the phone.", 2, 5), "{way}");
        assert_eq!(
            (&*last.newest, &last.newest_images[..]),
            ("ok\n6 Settings\n快一点", &[JPEG.to_vec()][..]),
            "{way}"
        );
        assert_eq!((reply.usage.input, reply.usage.cached), (last.tokens(), seen[4].tokens()), "{way}");
        assert_eq!(reply.usage.output, 7, "{way}");

        task.say(text("and now?"));
        task.ask().await.unwrap();
        task.turns = vec![Turn::User(vec![text("9 Settings")])];
        assert_eq!(calls(&task.ask().await.unwrap())[0], json!(["tap", {"element": 9}]));
        assert_eq!(fake.refusals(), [""; 0], "{way}");
    }
}

#[tokio::test]
async fn turns_that_the_server_did_not_write_are_accepted() {
    for (_, way) in ways() {
        let fake = FakeModel::scripted([FakeReply::say("ok")]);
        let mut task = Task::new(&fake, &way);
        task.turns.push(Turn::Assistant(Reply { text: "Earlier.".into(), ..Reply::default() }));
        task.say(text("again"));
        let call = Call { id: "a1".into(), name: "tap".into(), arguments: Err("bad".into()) };
        let foreign = Reply { calls: vec![call], raw: json!({"elsewhere": 1}), ..Reply::default() };
        task.turns.push(Turn::Assistant(foreign.clone()));
        task.answer(&foreign, vec![screenshot()]);
        task.ask().await.unwrap();
        assert!(fake.requests()[0].turn == 2 && fake.requests()[0].newest.starts_with("failed"), "{way}");
    }
}

#[tokio::test]
async fn unreadable_arguments_are_errors_and_the_task_goes_on() {
    for (_, way) in ways() {
        let broken = ["[{'Type': 'Type'}]", "{\"element\": ", "{\"a\":1}{\"a\":2}", "[1]", "3"];
        let fake = FakeModel::start(move |seen| FakeReply::broken_call("tap", broken[seen.turn % 5]));
        let mut task = Task::new(&fake, &way);
        for _ in 0..6 {
            let reply = task.ask().await.unwrap();
            assert_eq!(calls(&reply), json!([["tap", null]]), "{way}");
            task.answer(&reply, vec![text("unreadable")]);
        }
    }
}

#[tokio::test]
async fn nothing_runs_from_a_turn_that_was_cut_off_and_an_empty_one_does_no_harm() {
    for (_, way) in ways() {
        let fake = FakeModel::scripted([
            FakeReply::tap(1),
            FakeReply::say("First").and("tap", json!({"element": 1})).cut_off(),
            FakeReply::say("").cut_off(),
            FakeReply::say(" \n"),
            FakeReply::tap(2),
            FakeReply::say("done"),
        ]);
        let mut task = Task::new(&fake, &way);
        for (count, cut_off) in [(1, false), (0, true), (0, true), (0, false), (1, false), (0, false)] {
            let reply = task.ask().await.unwrap();
            assert_eq!((reply.calls.len(), reply.cut_off), (count, cut_off), "{way}");
            if count == 0 { task.say(text("Call a tool.")) } else { task.answer(&reply, vec![]) }
        }
    }
}

#[tokio::test]
async fn long_chinese_text_survives_every_split() {
    for (_, way) in ways() {
        let long = format!("ab{}", "的".repeat(3000));
        let fake = FakeModel::scripted([FakeReply::say(&long).and("tap", json!({"text": long}))]);
        let reply = Task::new(&fake, &way).ask().await.unwrap();
        assert_eq!((&reply.text, calls(&reply)), (&long, json!([["tap", {"text": long}]])));
    }
}

#[tokio::test]
async fn a_full_context_or_a_refused_signature_asks_for_a_fresh_start() {
    for (dialect, way) in ways() {
        let fake =
            FakeModel::start_with(Quirks { context: Some(300), ..Quirks::default() }, |_| FakeReply::tap(1));
        let mut task = Task::new(&fake, &way);
        let reply = task.ask().await.unwrap();
        task.answer(&reply, vec![screenshot()]);
        assert_eq!(task.ask().await.unwrap_err().kind, Failure::History, "{way}");

        task.turns.truncate(1);
        let mut forged = reply.clone();
        if dialect == Dialect::Anthropic {
            task.turns[0] = Turn::User(vec![text("an edited past")]);
        } else {
            let raw = reply.raw.to_string().replace("ignature\":\"", "ignature\":\"x");
            forged.raw = raw.replace("encrypted_content\":\"", "encrypted_content\":\"x").parse().unwrap();
        }
        task.turns.push(Turn::Assistant(forged));
        task.answer(&reply, vec![]);
        assert_eq!(task.ask().await.unwrap_err().kind, Failure::History, "{way}");
        assert!(task.model.takes_images() && task.waited().is_empty());
    }
}

#[tokio::test]
async fn images_stop_once_refused_unless_the_owner_insists() {
    for (_, mut way) in ways() {
        let fake =
            FakeModel::start_with(Quirks { text_only: true, ..Quirks::default() }, |_| FakeReply::say("ok"));
        let mut task = Task::new(&fake, &way);
        task.say(screenshot());
        assert_eq!(task.ask().await.unwrap_err().kind, Failure::Images);
        assert!(!task.model.takes_images());
        task.ask().await.unwrap();

        way["vision"] = "always".into();
        let mut task = Task::new(&fake, &way);
        task.say(screenshot());
        let error = task.ask().await.unwrap_err();
        assert!(error.kind == Failure::Final && error.why.en.contains("vision") && task.model.takes_images());

        way["vision"] = "never".into();
        let mut task = Task::new(&fake, &way);
        task.say(screenshot());
        task.ask().await.unwrap();
    }
}

#[tokio::test]
async fn images_are_given_up_only_if_they_were_the_cause() {
    let vague = || FakeReply::error(400, "API 调用参数有误");
    for (second, keeps_images) in [(FakeReply::say("ok"), false), (vague(), true)] {
        let fake = FakeModel::scripted([vague(), second]);
        let mut task = Task::new(&fake, &json!({}));
        task.say(screenshot());
        assert_eq!(task.ask().await.unwrap_err().kind, Failure::Images);
        assert_eq!(task.ask().await.is_err(), keeps_images);
        assert_eq!((fake.requests()[1].images, task.model.takes_images()), (0, keeps_images));
    }
    let fake = FakeModel::scripted([FakeReply::say("ok"), FakeReply::error(400, "Too many images.")]);
    let mut task = Task::new(&fake, &json!({}));
    task.say(screenshot());
    task.ask().await.unwrap();
    task.say(screenshot());
    assert_eq!((task.ask().await.unwrap_err().kind, task.model.takes_images()), (Failure::History, true));
}

#[tokio::test]
async fn optional_settings_are_sent_only_when_set() {
    for (dialect, mut way) in ways() {
        let fake = FakeModel::start(|_| FakeReply::say("ok"));
        Task::new(&fake, &way).ask().await.unwrap();
        let (extra, pointers) = match dialect {
            Dialect::Chat => (json!({"seed": 7}), ["/temperature", "/max_tokens", "/seed"]),
            Dialect::Responses => {
                (json!({"text": {"n": 7}}), ["/temperature", "/max_output_tokens", "/text/n"])
            }
            Dialect::Anthropic => {
                (json!({"metadata": {"n": 7}}), ["/temperature", "/max_tokens", "/metadata/n"])
            }
            Dialect::Gemini => (
                json!({"generationConfig": {"seed": 7}}),
                [
                    "/generationConfig/temperature",
                    "/generationConfig/maxOutputTokens",
                    "/generationConfig/seed",
                ],
            ),
        };
        (way["temperature"], way["max_tokens"], way["extra_body"]) = (0.5.into(), 99.into(), extra);
        Task::new(&fake, &way).ask().await.unwrap();
        let [plain, tuned] = [0, 1].map(|at| fake.requests()[at].body.clone());
        assert_eq!(plain.pointer(pointers[0]), None);
        assert_eq!(json!(pointers.map(|pointer| tuned.pointer(pointer))), json!([0.5, 99, 7]), "{way}");
        assert_eq!(plain["store"] == false, dialect == Dialect::Responses);
    }
}

#[tokio::test]
async fn a_refused_photo_is_left_out_of_its_task_and_screenshots_stay_on() {
    for (_, way) in ways() {
        let fake = FakeModel::start(|_| FakeReply::tap(1));
        let mut task = Task::new(&fake, &way);
        let photo = Content::Photo { mime: "image/jpeg", data: Bytes::from_static(b"no picture") };
        task.turns = vec![Turn::User(vec![text("Who is this?"), photo, screenshot()])];
        for _ in 0..2 {
            let reply = task.ask().await.unwrap();
            task.answer(&reply, vec![screenshot()]);
        }
        let last = &fake.requests()[1];
        assert!(last.mentions("could not be sent") && task.model.takes_images(), "{way}");
        assert_eq!((last.images, fake.refusals().len()), (2, 1), "{way}");
    }
}
