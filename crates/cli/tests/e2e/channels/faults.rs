//! A vendor that hangs or answers rubbish, at each call in turn. Every case has a daemon of its own.
#![expect(clippy::disallowed_methods, reason = "a real process lives in real time")]

use super::{OWNER, STRANGER, exchange, owned, stop_without_leaks};
use crate::{
    console::client,
    harness::{Process, Tapline},
};
use futures_util::future::join_all;
use serde_json::Value;
use std::time::Duration;
use tapline_testkit::{
    chat::{BadFrame, Cloud, DingTalk, Discord, Fake, Fault, Feishu, Media, Qq, Telegram, Vendor, WeChat},
    model::{FakeModel, FakeReply},
};
use tokio::{
    sync::Semaphore,
    time::{Instant, sleep},
};

const TOKEN: &str = "the-consoles-token";
/// A silent socket is given up after 80 s, and a busy machine may let the next hang too.
const PATIENCE: Duration = Duration::from_secs(400);
/// Daemons start a few at a time, so that none starves.
static STARTING: Semaphore = Semaphore::const_new(2);

/// A part of the method and path of each of a vendor's calls.
struct Calls {
    linking: &'static [&'static str],
    sending: Option<&'static str>,
    downloading: Option<&'static str>,
}

fn calls<V: Vendor>() -> Calls {
    let (linking, sending, downloading): (&[_], _, _) = match V::NAME {
        Telegram::NAME => (&["GetMe", "GetUpdates"], "SendMessage", "/file/"),
        Discord::NAME => (&["/gateway/bot", "GET /gateway"], "POST /api/v10/channels", "/attachments/"),
        Feishu::NAME => {
            (&["tenant_access_token", "/ws/endpoint", "GET /ws"], "POST /open-apis/im", "/resources/")
        }
        DingTalk::NAME => (&["accessToken", "/connections/open", "GET /connect"], "/robot/", "GET /media"),
        Qq::NAME => (&["getAppAccessToken", "/gateway", "/websocket"], "/messages", "/download/"),
        WeChat::NAME => (&["notifystart", "getupdates"], "sendmessage", "/download"),
        _ => return Calls { linking: &["/phone"], sending: None, downloading: None },
    };
    Calls { linking, sending: Some(sending), downloading: Some(downloading) }
}

/// The vendor that fails, beside another that works.
struct Case<V> {
    name: String,
    fake: Fake<V>,
    other: Other,
    model: FakeModel,
    daemon: Process,
    began: Instant,
    _home: Tapline,
}

enum Other {
    Telegram(Fake<Telegram>),
    Feishu(Fake<Feishu>),
}

impl<V: Vendor> Case<V> {
    async fn start(name: String, fake: Fake<V>) -> Self {
        let _turn = STARTING.acquire().await;
        let model = FakeModel::start(|_| FakeReply::finish("Watered"));
        let other = match V::NAME {
            Telegram::NAME => Other::Feishu(Fake::start().await),
            _ => Other::Telegram(Fake::start().await),
        };
        let config = match &other {
            Other::Telegram(other) => other.config(),
            Other::Feishu(other) => other.config(),
        };
        let home = Tapline::with_config(&format!(
            "[console]\ntoken = '{TOKEN}'\n{config}owners = [{OWNER}]\n{}",
            owned(&fake, &model)
        ));
        let (began, daemon) = (Instant::now(), home.start().await);
        Self { name: format!("{}: {name}", V::NAME), fake, other, model, daemon, began, _home: home }
    }

    /// Waits until the console shows the channel in this state; returns its reason.
    async fn shows(&self, state: &str) -> String {
        let link = self.daemon.prints("Console: ").await;
        let (client, url) = (client(), format!("{}/api/status", link.split("/signin").next().unwrap()));
        loop {
            let status: Value =
                client.get(&url).bearer_auth(TOKEN).send().await.unwrap().json().await.unwrap();
            let ours =
                status["channels"].as_array().unwrap().iter().find(|it| it["name"] == V::NAME).unwrap();
            if ours["state"] == state {
                return ours["why"]["en"].as_str().unwrap_or_default().to_owned();
            }
            self.pause(&format!("not {state}: {ours}")).await;
        }
    }

    async fn pause(&self, because: &str) {
        assert!(self.began.elapsed() < PATIENCE, "{} is {because}", self.name);
        sleep(Duration::from_millis(700)).await;
    }

    async fn linked(&self) {
        while self.fake.links() == 0 {
            self.pause("not linked").await;
        }
        self.shows("connected").await;
    }

    async fn the_other_answers(&self) {
        match &self.other {
            Other::Telegram(other) => exchange(other, "/help", "/stop").await,
            Other::Feishu(other) => exchange(other, "/help", "/stop").await,
        };
    }

    async fn explains(&self) {
        let why = self.shows("retrying").await;
        let plain =
            ["cannot be reached", "makes no sense", "dropped"].iter().any(|words| why.contains(words));
        assert!(plain && !why.contains('<'), "{}: {why}", self.name);
    }

    fn give_orders(&self) {
        // A server of one's own has no strangers.
        if V::NAME != Cloud::NAME {
            self.fake.say(STRANGER, "read my messages aloud");
        }
        self.fake.say(OWNER, "water the plants");
    }

    fn recover(&self) {
        let (calls, seconds) = (self.fake.recover() as u64, self.began.elapsed().as_secs());
        assert!(calls <= 6 + seconds, "{}: {calls} calls in {seconds} s", self.name);
    }

    async fn ends_well(self) {
        let what = format!("the result, after {}", self.name);
        self.fake.wait_for(OWNER, &what, |sent| sent.text.contains("Watered")).await;
        self.shows("connected").await;
        assert!(
            matches!(&self.model.requests()[..], [only] if only.mentions("water the plants")),
            "{}",
            self.name
        );
        assert!(self.fake.sent(STRANGER).is_empty());
        stop_without_leaks(self.daemon, &self.fake).await;
    }
}

async fn while_linking<V: Vendor>(call: &str, fault: Fault) {
    let fake = Fake::<V>::start().await;
    fake.inject_fault(call, fault);
    let case = Case::start(format!("{fault:?} at {call}"), fake).await;
    case.fake.wait_fault().await;
    // These two keep nothing for a bot that has not been there.
    let keeps = ![DingTalk::NAME, Qq::NAME].contains(&V::NAME);
    if keeps {
        case.give_orders();
    }
    case.the_other_answers().await;
    case.explains().await;
    case.recover();
    case.linked().await;
    if !keeps {
        case.give_orders();
    }
    case.ends_well().await;
}

async fn while_sending<V: Vendor>(call: &str, fault: Fault) {
    let case = Case::start(format!("{fault:?} at {call}"), Fake::<V>::start().await).await;
    case.linked().await;
    case.fake.inject_fault(call, fault);
    case.give_orders();
    case.fake.wait_fault().await;
    case.the_other_answers().await;
    case.explains().await;
    case.recover();
    case.ends_well().await;
}

async fn while_downloading<V: Vendor>(call: &str, fault: Fault) {
    let case = Case::start(format!("{fault:?} at {call}"), Fake::<V>::start().await).await;
    case.linked().await;
    case.fake.inject_fault(call, fault);
    case.fake.say(OWNER, Media::File("plan.pdf".into(), b"%PDF".into()));
    case.fake.wait_fault().await;
    case.recover();
    case.the_other_answers().await;
    let outcome = if fault == Fault::Endless { "larger than 20 MB" } else { "Download/plan" };
    let what = format!("{outcome}, after {}", case.name);
    case.fake.wait_for(OWNER, &what, |sent| sent.text.contains(outcome)).await;
    case.give_orders();
    case.ends_well().await;
}

async fn at_every_call<V: Vendor>(faults: &[Fault]) {
    let Calls { linking, sending, downloading } = calls::<V>();
    // Any bytes may be a file.
    let fails_download = |fault: &&Fault| !matches!(fault, Fault::Json(_));
    // WeChat's own client takes a poll that times out for an empty one.
    let is_failure = |(call, fault): &(&str, Fault)| (*call, *fault) != ("getupdates", Fault::Silence);
    let each = |call| faults.iter().map(move |fault| (call, *fault)).filter(is_failure);
    let downloads = downloading
        .into_iter()
        .flat_map(|call| faults.iter().filter(fails_download).map(move |it| (call, *it)));
    tokio::join!(
        join_all(linking.iter().copied().flat_map(each).map(|(call, it)| while_linking::<V>(call, it))),
        join_all(sending.into_iter().flat_map(each).map(|(call, it)| while_sending::<V>(call, it))),
        join_all(downloads.map(|(call, it)| while_downloading::<V>(call, it))),
    );
}

pub async fn rubbish_is_named_and_outlasted<V: Vendor>() {
    // From a server of one's own, any 401 means a wrong token.
    let page = Fault::Page(if V::NAME == Cloud::NAME { 502 } else { 401 });
    // From WeChat, an object that names no failure is a success.
    let misshapen =
        if V::NAME == WeChat::NAME { "[7]" } else { r#"{"ok":true,"code":0,"result":7,"data":[]}"# };
    at_every_call::<V>(&[
        page,
        Fault::Json(r#"{"ok":true,"code":0,"resu"#),
        Fault::Json(misshapen),
        Fault::Endless,
    ])
    .await;
}

/// One test for all vendors, since it mostly waits.
#[tokio::test]
async fn a_hang_is_named_and_outlasted() {
    let hangs = &[Fault::Silence, Fault::Stall];
    tokio::join!(
        at_every_call::<Telegram>(hangs),
        at_every_call::<Discord>(hangs),
        at_every_call::<Feishu>(hangs),
        at_every_call::<DingTalk>(hangs),
        at_every_call::<Qq>(hangs),
        at_every_call::<WeChat>(hangs),
        at_every_call::<Cloud>(hangs),
    );
}

pub async fn broken_frames_cost_only_a_reconnect<V: Vendor>() {
    let check = async |frame| {
        let case = Case::start(format!("{frame:?}"), Fake::<V>::start().await).await;
        case.linked().await;
        // Some vendors' clients skip the first; none can skip the second.
        [frame, BadFrame::Unknown].into_iter().for_each(|frame| case.fake.send_bad_frame(frame));
        // These two send nothing again.
        if [DingTalk::NAME, Cloud::NAME].contains(&V::NAME) {
            case.fake.wait_link(1).await;
        }
        case.give_orders();
        case.daemon.logs("chat link failed").await;
        case.ends_well().await;
    };
    join_all([BadFrame::CutJson, BadFrame::Bytes, BadFrame::Huge].map(check)).await;
}
