//! An owner who is far away finishes what only a person may do.

use super::{OWNER, connect, exchange, owned};
use crate::harness::Tapline;
use serde_json::json;
use std::path::Path;
use tapline_testkit::{
    chat::{Fake, Sent, Telegram, Vendor},
    model::{FakeModel, FakeReply},
};

const PASSWORD: &str = "Tr0ub4dor&3";
/// What any escaping leaves of it.
const TELLTALE: &str = "Tr0ub4dor";

fn assert_in_no_file(path: &Path) {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.for_each(|entry| assert_in_no_file(&entry.unwrap().path())),
        Err(_) => {
            let bytes = std::fs::read(path).unwrap_or_default();
            assert!(!String::from_utf8_lossy(&bytes).contains(TELLTALE), "{path:?}");
        }
    }
}

/// Waits for a message, new or edited, that holds `text`.
async fn shows<V: Vendor>(fake: &Fake<V>, text: &str) -> Sent {
    fake.wait_for(OWNER, text, |sent| sent.text.contains(text)).await
}

pub async fn a_login_and_a_captcha_are_finished_from_the_chat<V: Vendor>() {
    let model = FakeModel::scripted([
        FakeReply::call("open_app", json!({"name": "Mail"}))
            .and("input_text", json!({"into": "Password", "text": "?"})),
        FakeReply::call("open_url", json!({"url": "https://captcha.example"}))
            .and("ask_user", json!({"question": "Solve the puzzle", "hand_over": true})),
        FakeReply::finish("All through"),
    ]);
    let fake = Fake::<V>::start().await;
    let tapline = Tapline::with_config(&owned(&fake, &model));
    let daemon = connect(&tapline, &fake).await;
    let asked = exchange(&fake, "read my mail, then see https://captcha.example", "needs a password").await;
    assert!(asked.text.contains("vendor sees it"), "{asked:?}");
    fake.wait_for(OWNER, "a picture", Sent::is_photo).await;

    exchange(&fake, format!("I'm at work, it is {PASSWORD}"), "kept nothing").await;
    fake.say(OWNER, "tap Email address");
    shows(&fake, "✓ tap “Email address”").await;
    fake.say(OWNER, "type ann");
    shows(&fake, "✓ type 3 characters").await;
    let secret = fake.say(OWNER, format!("secret {PASSWORD}"));
    let typed = shows(&fake, "✓ type a secret into “Password”").await;
    assert_eq!(typed.text.contains("Please delete your message"), V::NAME != Telegram::NAME);
    assert_in_no_file(tapline.home());
    fake.say(OWNER, "tap Sign in");
    shows(&fake, "✓ tap “Sign in”").await;
    assert_eq!(fake.is_deleted(secret), V::NAME == Telegram::NAME);
    assert_eq!(model.requests().len(), 1);

    let puzzle = exchange(&fake, "continue", "Solve the puzzle").await;
    assert!(model.requests()[1].newest.contains("Northern Rail") && puzzle.text.contains("a column is 10%"));
    fake.say(OWNER, "drag B8 to G8");
    shows(&fake, "✓ drag").await;
    exchange(&fake, "done", "All through").await;
    assert!(model.requests()[2].newest.contains("Example page"), "{}", model.requests()[2].newest);

    let bodies: Vec<_> = model.requests().iter().map(|seen| seen.body.to_string()).collect();
    let everything = format!("{:?} {:?} {bodies:?}", daemon.stop().await, fake.sent(OWNER));
    assert!(!everything.contains(TELLTALE) && !everything.contains("at work"));
    assert_in_no_file(tapline.home());
    let audit = std::fs::read_to_string(tapline.data.join("history/audit.jsonl")).unwrap();
    assert!(audit.contains("type a secret into “Password”"), "{audit}");
}

pub async fn buttons_drive_and_the_picture_is_replaced_in_place<V: Vendor>() {
    let (model, fake) = (FakeModel::scripted([]), Fake::<V>::start().await);
    let tapline = Tapline::with_config(&owned(&fake, &model));
    let _daemon = connect(&tapline, &fake).await;
    exchange(&fake, "open Settings", "Done").await;
    let first = exchange(&fake, "/hands", "You are driving").await;
    let number = first.buttons.iter().rfind(|button| button.label.parse::<u32>().is_ok()).unwrap();
    fake.press(OWNER, &first, &number.label);
    let second = shows(&fake, "✓ tap").await;
    assert!(
        second.id == first.id
            && second.media.as_ref().unwrap().bytes() != first.media.as_ref().unwrap().bytes()
    );

    fake.press(OWNER, &first, &number.label);
    let refused = shows(&fake, "has changed since that picture").await;
    fake.press(OWNER, &refused, "Home");
    let home = shows(&fake, "✓ go Home").await;
    fake.press(OWNER, &home, "Done");
    assert_eq!(fake.wait_text(OWNER, "Driving by hand has ended").await.id, first.id + 1);
    assert!(model.requests().is_empty());
}

#[tokio::test]
async fn a_telegram_message_that_is_edited_into_a_secret_is_answered_and_no_other_edit_is() {
    let (model, fake) = (FakeModel::scripted([]), Fake::<Telegram>::start().await);
    let tapline = Tapline::with_config(&owned(&fake, &model));
    let _daemon = connect(&tapline, &fake).await;
    for text in ["open Clock".to_owned(), format!("secret {PASSWORD}")] {
        fake.say_modified(OWNER, text, |update| {
            let mut message = update.as_object_mut().unwrap().remove("message").unwrap();
            message["edit_date"] = message["date"].clone();
            update["edited_message"] = message;
        });
    }
    assert_eq!(fake.wait_text(OWNER, "neither used nor kept").await.id, fake.sent(OWNER)[0].id);
    assert!(!tapline.run(&["screen"]).await.stdout.contains("Alarm"));
    assert_in_no_file(tapline.home());
}
