//! What makers' phones and newer Androids do that a plain one does not.

use crate::rig::Rig;
use serde_json::json;
use tapline_sim::SimPhone;
use tapline_steps::StepError;

#[tokio::test(start_paused = true)]
async fn a_makers_question_before_opening_an_app_goes_to_the_owner() {
    for (package, question) in [
        ("com.miui.securitycenter", "Allow Tapline to open Clock?"),
        ("com.huawei.android.internal.app", "“Tapline”想要打开“时钟”"),
    ] {
        let mut rig = Rig::on(SimPhone::new).await;
        let prompt = format!(
            r#"name = "prompt"
            package = "{package}"
            label = "Security"
            icon = "lock"
            colour = 0
            [pages.main]
            style = "dialog"
            body = [{{ is = "text", text = "{question}" }}]
            bottom = [{{ is = "button", text = "Always allow" }}]"#
        );
        rig.phone.install(&prompt).unwrap();
        rig.phone.set("system.launch_prompt", package);
        let outcome = rig.run("open_app", json!({"name": "Clock"})).await;
        assert!(
            matches!(&outcome, Err(StepError::NeedsHandover(why)) if why.en.contains("asking")),
            "{outcome:?}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_missing_button_may_be_protected_only_where_android_hides_such() {
    for hides in [true, false] {
        let mut rig = Rig::on(SimPhone::new).await;
        rig.phone.set("system.hides_protected_buttons", hides);
        let why = rig.refusal("tap", json!({"text": "Confirm payment"})).await;
        assert_eq!(why.contains("only a person can tap it"), hides, "{why}");
    }
}
