//! How many messages and sounds everyday jobs cost. `--nocapture` shows the transcripts.

use super::{OWNER, outages::Skipping, owned};
use serde_json::json;
use std::time::Duration;
use tapline_base::{Lang, Part, Words, words};
use tapline_gateway::GatewayEvent;
use tapline_testkit::{
    chat::{Fake, Sent, Vendor, WeChat},
    model::{FakeModel, FakeReply},
};

const PATIENCE: Duration = Duration::from_secs(60);

struct Conversation<V: Vendor> {
    daemon: Skipping,
    fake: Fake<V>,
    lang: Lang,
    /// How many of the bot's messages are in the transcript.
    noted: usize,
    transcript: Vec<String>,
}

impl<V: Vendor> Conversation<V> {
    fn say(&mut self, text: &str) {
        self.transcript.push(format!("OWNER: {text}"));
        self.fake.say(OWNER, text);
    }

    /// Waits for a message with this text and for whatever follows it. Returns all that is new.
    async fn hear(&mut self, text: &Words) -> Vec<Sent> {
        self.fake.wait_text_after(OWNER, self.noted, text.get(self.lang)).await;
        for _ in 0..5 {
            self.daemon.skip(2).await;
        }
        let new = self.fake.after(self.noted);
        self.noted += new.len();
        self.transcript.extend(new.iter().map(as_seen));
        new
    }

    /// Gives an order and allows its one question.
    async fn job(&mut self, order: Words, result: Words) {
        self.say(order.get(self.lang));
        let mut sent = self.hear(&words!("May I?", "可以吗？")).await;
        let asked = sent.iter().find(|sent| !sent.silent).unwrap();
        if V::NAME == WeChat::NAME {
            let command = &asked.text[asked.text.find("/approve").unwrap()..];
            self.say(&command[.."/approve 123456".len()]);
        } else {
            self.transcript.push(format!("OWNER presses [{}]", asked.buttons[0].label));
            self.fake.press(OWNER, asked, &asked.buttons[0].label);
        }
        sent.extend(self.hear(&result).await);
        // On a slow machine there is also one silent message of progress.
        let sounds = sent.iter().filter(|sent| !sent.silent).count();
        assert!(sounds == 2 && sent.len() <= 3, "{order}: {sent:#?}");
    }

    async fn run_next_check(&self) {
        let mut events = self.daemon.daemon.gateway().subscribe();
        let ended = async { while !matches!(events.recv().await, Ok(GatewayEvent::Ended { .. })) {} };
        self.daemon.skip_to_next_hour().await;
        self.daemon.daemon.clock().timeout(PATIENCE, ended).await.expect("a check in each hour");
    }
}

fn as_seen(sent: &Sent) -> String {
    let sound = if sent.silent { "silent" } else { "sound" };
    let picture = if sent.is_photo() { ", with a screenshot" } else { "" };
    let buttons = sent.buttons.iter().map(|button| format!("[{}]", button.label));
    let lines = sent.text.lines().map(str::to_owned).chain([buttons.collect::<Vec<_>>().join(" ")]);
    format!("BOT ({sound}{picture}):\n    {}", lines.collect::<Vec<_>>().join("\n    ").trim_end())
}

fn model(lang: Lang) -> FakeModel {
    let open = |app: &str| FakeReply::call("open_app", json!({"name": app}));
    let tap = |text: &str| FakeReply::call("tap", json!({"text": text}));
    let finish = |summary: Words| FakeReply::finish(summary.get(lang));
    let verdict = |summary: Words| {
        FakeReply::call(
            "finish",
            json!({"summary": summary.get(lang), "success": true, "reusable": "then_read"}),
        )
    };
    let message = words!("I am late", "我会晚到");
    FakeModel::scripted([
        open("Messages"),
        tap("Mom"),
        FakeReply::call("input_text", json!({"text": message.get(lang), "enter": true})),
        finish(words!("I told Mom that you are late.", "已经告诉妈妈你会晚到。")),
        open("Notes"),
        tap("Groceries"),
        tap("Delete"),
        finish(words!("The note is gone.", "购物笔记已删除。")),
        open("Shop"),
        tap("Running shoes"),
        verdict(words!("NO\n$64.00\nThey cost $64.", "否\n$64.00\n现在是 64 美元。")),
        verdict(words!("YES\n$45.00\nThe shoes are now $45.", "是\n$45.00\n跑鞋降到 45 美元了。")),
    ])
}

async fn everyday_jobs<V: Vendor>(lang: Lang) {
    let (fake, model) = (Fake::<V>::start().await, model(lang));
    let daemon = Skipping::start(&owned(&fake, &model).replace("\"en\"", &json!(lang).to_string()));
    daemon.reach(&fake).await;
    let mut chat = Conversation { daemon, fake, lang, noted: 0, transcript: Vec::new() };
    let scheduled = || words!("Scheduled", "已设置");
    chat.job(
        words!("let my mother know that I am late", "跟我妈说一声我会晚到"),
        words!("I told Mom", "已经告诉"),
    )
    .await;
    chat.job(words!("get rid of my shopping note", "把我的购物笔记删掉"), words!("is gone", "已删除")).await;
    chat.job(words!("every weekday at 8:55, open Clock", "每个工作日 8:55 打开时钟"), scheduled()).await;
    chat.say(words!("cancel schedule 1", "取消定时任务 1").get(lang));
    assert_eq!(chat.hear(&Words::same("#1")).await.len(), 1);

    let watch = words!(
        "every hour, tell me when Running shoes in Shop are under $50",
        "每小时，Shop 里的 Running shoes 低于 50 美元时告诉我"
    );
    chat.job(watch, scheduled()).await;
    for _ in 0..24 {
        chat.run_next_check().await;
    }
    chat.transcript.push("(24 hourly checks pass. Then the price drops.)".into());
    let mut products = chat.daemon.phone.get("shop.products");
    products[1]["price"] = "45.00".into();
    chat.daemon.phone.set("shop.products", products);
    chat.run_next_check().await;
    let day = chat.hear(&Words::same("45")).await;
    assert!(matches!(&day[..], [news] if !news.silent && !news.text.contains("token")), "{day:#?}");
    assert_eq!(model.requests().len(), 12);
    println!("## {}, {lang:?}\n\n```\n{}\n```\n", V::NAME, chat.transcript.join("\n"));
}

pub async fn a_text_a_deletion_a_schedule_and_a_watch_sound_only_to_ask_and_answer<V: Vendor>() {
    tokio::join!(everyday_jobs::<V>(Lang::En), everyday_jobs::<V>(Lang::Zh));
}

#[tokio::test]
async fn where_a_question_comes_without_its_picture_screenshot_sends_it() {
    let (fake, model) = (Fake::<WeChat>::start().await, model(Lang::En));
    let daemon = Skipping::start(&owned(&fake, &model));
    daemon.reach(&fake).await;
    fake.say(OWNER, "let my mother know that I am late");
    fake.wait_text(OWNER, "/screenshot shows").await;
    let question = daemon.daemon.gateway().activity().question.unwrap();
    let Some(Part::Image(marked)) = question.first() else { panic!("{question:?}") };
    fake.say(OWNER, "/screenshot");
    let sent = daemon.hurry(fake.wait_for(OWNER, "a picture", Sent::is_photo)).await;
    assert!(sent.media.unwrap().bytes() == marked.jpeg);
}

#[tokio::test]
async fn a_question_about_a_payment_keeps_its_picture() {
    let (fake, model) = (Fake::<WeChat>::start().await, model(Lang::En));
    let daemon = Skipping::start(&owned(&fake, &model));
    daemon.reach(&fake).await;
    let taps = ["Coffee beans", "Add to cart", "View cart", "Checkout", "Place order"];
    let taps = taps.map(|text| format!("#tap \"{text}\"")).join("\n");
    fake.say(OWNER, format!("#launch Shop\n{taps}").as_str());
    daemon.hurry(fake.wait_for(OWNER, "a picture", Sent::is_photo)).await;
    let question = daemon.hurry(fake.wait_text(OWNER, "may pay")).await;
    assert!(!question.text.contains("/screenshot"), "{question:?}");
}
