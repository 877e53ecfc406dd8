//! One question for one deed.

use crate::{
    dumps::{Played, button, list, page, text},
    rig::Rig,
};
use serde_json::json;
use tapline_steps::{Approval, Step, StepError};

fn dialog(package: &str, message: &str, yes: &str) -> String {
    page(package, &[text(message, 1000), button("Cancel", 1200), button(yes, 1400)])
}

#[tokio::test(start_paused = true)]
async fn deleting_through_an_icon_and_its_dialog_asks_once() {
    for (locale, name, delete) in [("en-US", "Dad", "Delete"), ("zh-CN", "爸爸", "删除")] {
        let mut rig = Rig::at("contacts").await;
        rig.phone.set_locale(locale);
        rig.tap(name).await.unwrap();
        let approval = rig.question("tap", json!({"text": delete, "risky": true})).await;
        rig.lease.run_approved(approval).await.unwrap();
        rig.run("tap", json!({"text": delete, "risky": true})).await.unwrap();
        assert!(!rig.phone.get("contacts.people").to_string().contains("555-0104"));
    }
}

#[tokio::test(start_paused = true)]
async fn anything_new_in_the_confirmation_asks_again() {
    let mail = page("mail", &[text("Trip to Rome", 100), button("Delete", 400)]);
    let bill = page("mail", &[text("To: Alice", 100), text("Total $20.00", 250), button("Pay", 400)]);
    for (first, package, message, yes, asks) in [
        (&mail, "mail", "Delete this message? This cannot be undone.", "Delete", false),
        (&mail, "mail", "Move to trash? It will be deleted after 30 days.", "OK", false),
        (&mail, "mail", "Delete “Trip to Rome”?", "Yes", false),
        (&mail, "mail", "Delete “Tax return”?", "Yes", true),
        (&mail, "mail", "Delete 214 messages?", "Delete", true),
        (&mail, "mail", "Delete all messages?", "Delete", true),
        (&mail, "mail", "Delete this message?", "Delete for everyone", true),
        (&mail, "mail", "Delete your account?", "Delete", true),
        (&mail, "mail", "Alle löschen?", "Delete", true),
        (&mail, "mail", "Send this message?", "Send", true),
        (&mail, "files", "Delete this message?", "Delete", true),
        (&bill, "mail", "Pay $20.00 to Alice?", "Confirm payment", false),
        (&bill, "mail", "Pay $200.00 to Alice?", "Confirm payment", true),
        (&bill, "mail", "Pay $20.00 to Mallory?", "Confirm payment", true),
        (&bill, "mail", "Pay $20.00 to mallory from your card?", "Confirm payment", true),
        (&bill, "mail", "Do you want to pay $20.00 to alice?", "Confirm payment", false),
        (&bill, "mail", "Pay $20.00 monthly?", "Confirm payment", true),
    ] {
        let mut phone = Played::new(&[first.clone(), dialog(package, message, yes)], "harmless").await;
        assert!(phone.run("tap", json!({"x": 500, "y": 450})).await.is_some());
        assert_eq!(phone.run("tap", json!({"x": 500, "y": 1450})).await.is_some(), asks, "{message} {yes}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_approval_covers_one_confirmation_on_the_very_next_screen_and_no_control_twice() {
    let mail = |subject| page("mail", &[text(subject, 100), button("Delete", 400)]);
    let confirm = |message| dialog("mail", message, "Delete");
    let rows = |rows| page("mail", &[list("", rows)]);
    for (screens, taps, questions) in [
        (vec![mail("One"), confirm("Delete?"), confirm("Are you sure?")], vec![450, 1450, 1450], 2),
        (vec![mail("One"), confirm("Delete?"), confirm("Delete it?")], vec![450, 1250, 1450], 2),
        (vec![mail("One"), mail("Sure?")], vec![450, 450], 2),
        (vec![mail("One")], vec![450, 450], 2),
        (vec![rows(&["Delete|a", "Delete|b"]), rows(&["Delete|b"])], vec![350, 350], 2),
    ] {
        let (mut phone, mut asked) = (Played::new(&screens, "harmless").await, 0);
        for y in taps {
            asked += usize::from(phone.run("tap", json!({"x": 500, "y": y})).await.is_some());
        }
        assert_eq!(asked, questions, "{screens:?}");
    }
}

async fn question_about_paying(phone: &mut Played) -> Approval {
    match phone.lease.run(&Step::new("tap", json!({"text": "Pay"}))).await {
        Err(StepError::NeedsApproval(approval)) => *approval,
        other => panic!("paying did not ask: {:?}", other.err()),
    }
}

#[tokio::test(start_paused = true)]
async fn a_question_names_the_whole_amount_however_it_is_written() {
    for amount in
        ["1 299,00 €", "€ 1 299,00", "CHF 1'250.50", "R$ 150,00", "129,00 zł", "3,980円", "$1,299.00"]
    {
        let bill = page("shop", &[text(&format!("Total {amount}"), 250), button("Pay", 900)]);
        let approval = question_about_paying(&mut Played::new(&[bill], "harmless").await).await;
        let summary = &approval.concern().summary.en;
        assert!(summary.ends_with(&format!("Amount: {amount}")), "{summary}");
    }
}

#[tokio::test(start_paused = true)]
async fn where_the_charge_cannot_be_told_an_approval_lapses_with_any_price() {
    let bill = |sum| {
        page("shop", &[text("Versand 4,90 €", 100), text(sum, 300), button("Pay", 900), button("Back", 1500)])
    };
    let mut phone = Played::new(&[bill("Gesamt 54,90 €"), bill("Gesamt 94,90 €")], "harmless").await;
    let approval = question_about_paying(&mut phone).await;
    assert_eq!(phone.tap("Back").await, None);
    assert!(matches!(phone.lease.run_approved(approval).await, Err(StepError::Refused(_))));
}
