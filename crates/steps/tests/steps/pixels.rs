//! Screens with no tree. Only `with_weights` reads their text; `.ci/run reader` runs that.

use crate::rig::Rig;
use serde_json::json;
use std::{sync::Arc, time::Duration};
use tapline_ocr::{Reader, ReaderSettings};
use tapline_steps::Step;

impl Rig {
    fn use_reader(&self, folder: &str) -> Arc<Reader> {
        let settings = ReaderSettings { folder: folder.into(), ..ReaderSettings::default() };
        let reader = Arc::new(Reader::new(settings, "unused".as_ref(), self.lease.clock().clone()));
        self.executor.set_reader(reader.clone());
        reader
    }

    async fn changes_at(&mut self, x: i32, y: i32) -> bool {
        let tap = Step::new("tap", json!({"x": x, "y": y}));
        let done = match self.lease.run(&tap).await {
            Err(tapline_steps::StepError::NeedsApproval(approval)) => {
                self.lease.run_approved(*approval).await
            }
            done => done,
        };
        done.unwrap().changed.unwrap()
    }
}

#[tokio::test(start_paused = true)]
async fn a_tap_that_changes_only_pixels_is_a_change() {
    let mut rig = Rig::at("wechat.main").await;
    assert!(!rig.changes_at(540, 1800).await);
    assert!(rig.changes_at(540, 400).await);
    assert_eq!(rig.phone.get("wechat.with"), "妈妈");
}

#[tokio::test(start_paused = true)]
async fn so_it_is_on_a_page_with_a_tree_once_its_picture_was_shown() {
    let mut rig = Rig::at("launcher.main").await;
    let app = r#"
        name = "paint"
        package = "com.example.paint"
        label = "Paint"
        state = { shade = "0x101010" }
        [pages.main]
        title = "Paint"
        body = [{ is = "picture", colour = "{shade}" }, { text = "Lighter", set = { shade = "0xe0e0e0" } }]
    "#;
    rig.phone.install(app).unwrap();
    rig.phone.show("paint.main");
    for expected in [true, false] {
        rig.lease.view(|_| true).await.unwrap().picture.unwrap().unwrap();
        assert_eq!(rig.tap("Lighter").await.unwrap().changed, Some(expected));
    }
}

#[tokio::test(start_paused = true)]
async fn an_app_with_no_tree_is_waited_for_only_until_its_picture_holds_still() {
    let mut rig = Rig::at("launcher.main").await;
    let began = rig.lease.clock().uptime();
    rig.run("open_app", json!({"name": "微信"})).await.unwrap();
    assert!(rig.lease.clock().since(began) < Duration::from_secs(2));
}

#[tokio::test(start_paused = true)]
async fn without_weights_the_screen_says_so_and_the_reader_is_offered_once() {
    let mut rig = Rig::at("settings.main").await;
    let empty = tempfile::tempdir().unwrap();
    let (offer, offers) = std::sync::mpsc::channel();
    rig.use_reader(empty.path().to_str().unwrap()).when_first_missed(move || offer.send(()).unwrap());
    assert!(!rig.look().await.contains("/reader"));
    assert_eq!(offers.try_iter().count(), 0);
    rig.phone.show("market.main");
    for _ in 0..2 {
        assert!(rig.look().await.contains("/reader"));
    }
    assert_eq!(offers.try_iter().count(), 1);
}

mod with_weights {
    use super::*;
    use tapline_steps::Risk;
    use tapline_testkit::hub::real_weights;

    async fn at(page: &str) -> Rig {
        let rig = Rig::at(page).await;
        rig.use_reader(&real_weights());
        rig
    }

    /// One page with no tree, of these rows.
    async fn showing(package: &str, rows: &[&str]) -> Rig {
        let rig = at("launcher.main").await;
        let rows: Vec<String> =
            rows.iter().map(|row| format!("{{ text = {row:?}, set = {{ hit = {row:?} }} }}")).collect();
        let rows = rows.join(", ");
        let app = format!(
            "name = 'page'\npackage = '{package}'\nlabel = 'Page'\n[pages.main]\nno_tree = true\ntitle = 'Page'\nbody = [{rows}]"
        );
        rig.phone.install(&app).unwrap();
        rig.phone.show("page.main");
        rig
    }

    #[tokio::test(start_paused = true)]
    #[ignore = "needs the reader's weights"]
    async fn a_shop_is_searched_and_scrolled_and_paying_is_asked_about() {
        let mut rig = at("market.main").await;
        rig.run("scroll_to_find", json!({"text": "羊毛围巾"})).await.unwrap();
        assert!(rig.refusal("scroll_to_find", json!({"text": "潜水艇"})).await.contains("found no"));
        rig.run("input_text", json!({"into": "搜索商品", "text": "保温杯"})).await.unwrap();
        let found = rig.look().await;
        assert!(
            found.contains("搜索商品 [field focused] 保温杯") && found.contains("read from pixels"),
            "{found}"
        );
        rig.tap("不锈钢保温杯").await.unwrap();
        let approval = rig.question("tap", json!({"text": "立即支付"})).await;
        assert_eq!(approval.concern().risk, Risk::Pay);
        assert!(approval.concern().summary.en.contains("59.90"), "{approval:?}");
        rig.tap("加入购物车").await.unwrap();
        assert_eq!(
            (rig.phone.get("market.cart"), rig.phone.get("market.orders")),
            (json!(["不锈钢保温杯"]), json!([]))
        );
    }

    #[tokio::test(start_paused = true)]
    #[ignore = "needs the reader's weights"]
    async fn an_approval_quotes_what_was_typed_even_if_it_cannot_be_read() {
        for text in [
            "我六点到，不用等我。",
            "周末去爬山吗？",
            "👍",
            "See you at 6, and bring the long ladder from the shed, please",
        ] {
            let mut rig = at("wechat.main").await;
            rig.tap("王小明").await.unwrap();
            rig.run("input_text", json!({"into": "输入消息", "text": text})).await.unwrap();
            let enter = rig.question("press_key", json!({"key": "enter"})).await;
            let send = rig.question("tap", json!({"text": "发送"})).await;
            for summary in [&enter.concern().summary.en, &send.concern().summary.en] {
                assert!(
                    summary.contains("To: 王小明") && summary.ends_with(&format!("Text: {text}")),
                    "{summary}"
                );
            }
            rig.lease.run_approved(send).await.unwrap();
            assert_eq!(rig.phone.get("wechat.sent"), json!([{"to": "王小明", "text": text}]));
            let after = rig.look().await;
            assert!(!after.contains("[field"), "what was sent is no draft");
            assert!(text == "👍" || after.contains("[sent]") && after.contains("[received]"), "{after}");
        }
    }

    #[tokio::test(start_paused = true)]
    #[ignore = "needs the reader's weights"]
    async fn the_bot_s_row_and_conversation_are_hidden_in_text_and_picture() {
        let mut rig = at("wechat.main").await;
        let list = rig.look().await;
        assert!(list.contains("王小明") && list.contains("Hidden") && !list.contains("手电筒"), "{list}");
        assert!(list.lines().any(|line| line.ends_with(" 通讯录")), "each tab is an element: {list}");
        let screen = rig.lease.screen().await.unwrap();
        let row = screen.elements().iter().find(|element| element.line.contains("Hidden")).unwrap().bounds;
        assert!(rig.refusal("tap", json!({"x": 100, "y": row.centre().y})).await.contains("off limits"));

        // Under its own name, and under one that the owner gave it.
        for (name, text) in [("Tapline", "已打开手电筒"), ("小管家", "完成 · 3 步 · 2.1 秒 · 950 token")]
        {
            rig.phone.set("wechat.chats", json!([{"with": name, "text": text}]));
            rig.phone.set("wechat.with", name);
            rig.phone.show("wechat.chat");
            let chat = rig.look().await;
            assert!(chat.starts_with("1 (Hidden") && !chat.contains("\n2 "), "{chat}");
            assert!(rig.refusal("input_text", json!({"text": "/approve"})).await.contains("off limits"));
            let picture =
                tapline_screen::Picture::decode(&rig.executor.screenshot().await.unwrap().jpeg).unwrap();
            let lower = &picture.rgba[picture.rgba.len() / 8 / 4 * 4..];
            assert!(lower.chunks(4).all(|pixel| pixel[1] < 32), "the picture is black");
        }
    }

    #[tokio::test(start_paused = true)]
    #[ignore = "needs the reader's weights"]
    async fn one_wrong_letter_passes_only_in_a_long_harmless_label() {
        let rows = [
            "Notificatians",
            "Sounb",
            "Delete accaunt",
            "Maria Garcia",
            "Premium 1200",
            "Downloaded",
            "Downloader",
            "通知与状态兰设置页面",
        ];
        let mut rig = showing("com.example.page", &rows).await;
        for wanted in
            ["Sound", "Delete account", "Mario Garcia", "Premium 1300", "Downloades", "通知与状态栏设置页面"]
        {
            assert!(
                rig.refusal("tap", json!({"text": wanted})).await.contains("not on the screen"),
                "{wanted}"
            );
        }
        rig.tap("Notifications").await.unwrap();
        assert_eq!(rig.phone.get("page.hit"), "Notificatians");

        let mut rig = showing("com.tencent.mm.beta", &["Christina", "Alexander"]).await;
        assert!(rig.refusal("tap", json!({"text": "Christine"})).await.contains("not on the screen"));
    }

    #[tokio::test(start_paused = true)]
    #[ignore = "needs the reader's weights"]
    async fn a_password_is_left_to_the_owner() {
        let mut rig = showing("com.example.page", &["账号", "请输入密码"]).await;
        let typed = rig.run("input_text", json!({"into": "请输入密码", "text": "hunter2"})).await;
        assert!(matches!(typed, Err(tapline_steps::StepError::NeedsHandover(_))), "{typed:?}");
    }

    #[tokio::test(start_paused = true)]
    #[ignore = "needs the reader's weights"]
    async fn the_weights_leave_memory_when_idle() {
        let mut rig = Rig::at("market.main").await;
        let reader = rig.use_reader(&real_weights());
        assert!(!reader.is_loaded());
        rig.look().await;
        assert!(reader.is_loaded());
        rig.lease.clock().sleep(Duration::from_secs(30)).await;
        assert!(!reader.is_loaded());
        assert!(rig.look().await.contains("护眼台灯"));
    }
}
