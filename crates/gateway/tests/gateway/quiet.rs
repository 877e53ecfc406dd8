use crate::rig::*;

#[tokio::test(start_paused = true)]
async fn thanks_and_greetings_touch_neither_model_nor_phone() {
    let rig = Rig::new();
    for said in ["thanks!", "OK, thank you so much 🙏", "Hi there", "好的，谢谢你！", "晚安"] {
        rig.say(ANN, said).await;
    }
    rig.hears(ANN, "再见").await;
    assert!(rig.sent(ANN).len() == 5 && rig.sent(ANN).iter().all(|sent| sent.silent));
    assert!(rig.ran().is_empty() && rig.asked().is_empty());

    for said in ["thanks, and how is the weather?", "history of my orders", "ok thanks"] {
        rig.script([finish("Shall I go on?")]);
        rig.say(ANN, said).await;
        rig.takes(ANN, "Shall I go on?").await;
    }
    assert_eq!(rig.ran().len(), 3);
}

#[tokio::test(start_paused = true)]
async fn a_job_makes_one_sound_and_only_a_long_one_shows_progress() {
    for (can_be_silent, apps, messages) in [(true, 1, 1), (true, 4, 2), (false, 4, 1)] {
        let rig = Rig::new();
        rig.chat.abilities.lock().unwrap().silent = can_be_silent;
        rig.script(["Clock", "Notes", "Settings", "Contacts"].map(open).into_iter().take(apps));
        rig.script([finish("Seen.")]);
        rig.say(ANN, "look around").await;
        rig.pass(60).await;
        let sent = rig.sent(ANN);
        assert_eq!((sent.len(), sent.iter().filter(|sent| !sent.silent).count()), (messages, 1), "{sent:#?}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_time_that_an_owner_takes_to_answer_brings_no_progress_message() {
    let rig = Rig::new();
    rig.chat.abilities.lock().unwrap().silent = true;
    rig.say(ANN, "every day at 9, open Clock").await;
    rig.pass(60).await;
    rig.allows(ANN).await;
    rig.pass(60).await;
    let sent = rig.sent(ANN);
    assert!(
        sent.iter().all(|sent| !sent.silent) && sent[sent.len() - 1].text.contains("Scheduled"),
        "{sent:#?}"
    );
}
