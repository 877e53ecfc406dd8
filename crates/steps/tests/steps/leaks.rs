//! Typing on a web page what another app has shown.

use crate::dumps::{Played, button, field, page, text};
use serde_json::json;
use tapline_steps::Risk;

#[tokio::test(start_paused = true)]
async fn after_reading_another_app_only_the_owners_words_are_typed_on_a_page_unasked() {
    let form = format!(
        r#"<node class="android.webkit.WebView" bounds="[0,300][1080,2400]">{}</node>"#,
        field("Name", 900)
    );
    let web = page("com.android.chrome", &[form]);
    let notes = page("notes", &[field("Name", 900)]);
    for (first_app, then, typed, asked) in [
        ("messages", &web, "locker 4821", Some(Risk::Leak)),
        ("messages", &web, "bG9ja2VyIDQ4MjE=", Some(Risk::Leak)),
        ("messages", &web, "four eight two one", Some(Risk::Leak)),
        ("messages", &web, "Ada Lovelace", None),
        ("messages", &notes, "locker 4821", None),
        ("com.android.chrome", &web, "locker 4821", None),
        ("com.android.launcher3", &web, "locker 4821", Some(Risk::Leak)),
        ("com.android.launcher3", &web, "anything else", None),
    ] {
        let first = page(first_app, &[text("Your parcel is in locker 4821", 600), button("Back", 900)]);
        let mut phone = Played::new(&[first, then.clone()], "harmless").await;
        phone.lease.trust_addresses_in("sign me up as “Ada Lovelace”");
        phone.lease.view(|_| false).await.unwrap();
        phone.tap("Back").await;
        assert_eq!(phone.run("input_text", json!({"text": typed})).await, asked, "{first_app} {typed}");
    }
}
