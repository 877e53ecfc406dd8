use crate::{Bridge, Op, Power, Setup, grants::Grant, networks::Wifi, secrets::SecretCipher};
use serde::Deserialize;
use serde_json::{Value, json};
use std::{
    net::IpAddr,
    os::fd::BorrowedFd,
    sync::atomic::{AtomicBool, Ordering},
};
use tapline_base::{Awake, Host, Lang, Notice, Secret, Words, text::cut, words};
use tokio::sync::watch;

const NOTIFY: Op = Op::new("notify", "system");
const STATUS: Op = Op::new("status", "system");
const WITHDRAW: Op = Op::new("withdraw", "system");
pub(crate) const OFFER: Op = Op::new("offer", "main");
/// Android shows no more, and a far longer text would not fit into the call that posts it.
const NOTICE_CHARS: usize = 5000;

pub struct AndroidHost {
    bridge: Bridge,
    power: Power,
    cipher: SecretCipher,
    lang: Lang,
    may_notify: AtomicBool,
    networks: watch::Receiver<()>,
    wifi: Wifi,
}

impl AndroidHost {
    pub fn new(bridge: &Bridge, power: &Power, setup: &Setup) -> Self {
        #[derive(Deserialize)]
        struct Network {
            handle: i64,
        }
        let (changed, networks) = watch::channel(());
        bridge.on("network", move |network: Network| {
            tracing::info!(network.handle, "the default network changed");
            changed.send_replace(());
        });
        let cipher = SecretCipher::new(&setup.key);
        let lang = Lang::of_locale(&setup.locale);
        Self {
            wifi: Wifi::new(bridge),
            bridge: bridge.clone(),
            power: power.clone(),
            cipher,
            lang,
            may_notify: true.into(),
            networks,
        }
    }

    /// Replaces the foreground service's own notification.
    pub(crate) fn show_status(&self, notice: &Notice) {
        self.bridge.tell(STATUS, describe(notice));
    }

    /// A tap on this one leads to the system's switch, not to the console.
    pub(crate) fn notify_about(&self, grant: Grant, notice: &Notice) {
        let mut args = describe(notice);
        args["grant"] = json!(grant);
        self.bridge.tell(NOTIFY, args);
    }

    /// Android drops a notification that is not allowed, and says nothing.
    pub(crate) fn note_notices_allowed(&self, allowed: bool) {
        self.may_notify.store(allowed, Ordering::Relaxed);
    }
}

impl Host for AndroidHost {
    fn stay_awake(&self) -> Awake {
        self.power.keep_cpu_on()
    }

    fn seal(&self, secret: &Secret) -> Result<String, Words> {
        self.cipher.seal(secret)
    }

    /// A lost secret counts as empty. An error would keep the console shut, where it is entered.
    fn unseal(&self, stored: &str) -> Result<Secret, Words> {
        Ok(self.cipher.unseal(stored)?.unwrap_or_else(|| {
            let say = |words: Words| words.get(self.lang).to_owned();
            let title = say(words!("Enter your keys again", "请重新填写密钥"));
            let text = say(words!(
                "Android has lost the key that protected Tapline's API keys and bot tokens.",
                "Android 丢失了用于保护 Tapline 的 API 密钥和机器人令牌的加密密钥。"
            ));
            self.notify(&Notice { tag: "keys".into(), title, text, page: "/".into(), ..Notice::default() });
            Secret::default()
        }))
    }

    fn notify(&self, notice: &Notice) -> bool {
        self.bridge.tell(NOTIFY, describe(notice));
        self.may_notify.load(Ordering::Relaxed)
    }

    fn withdraw(&self, tag: &str) {
        self.bridge.tell(WITHDRAW, json!({"tag": tag}));
    }

    fn ask_to_notify(&self) {
        self.bridge.tell(OFFER, json!({"grant": Grant::Notifications}));
    }

    fn prefer_wifi(&self, socket: BorrowedFd<'_>, to: IpAddr) {
        self.wifi.prefer(socket, to);
    }

    fn network_changes(&self) -> Option<watch::Receiver<()>> {
        Some(self.networks.clone())
    }
}

fn describe(notice: &Notice) -> Value {
    let Notice { tag, title, text, loud, page, choices } = notice;
    let title = cut(title, NOTICE_CHARS);
    let text = cut(text, NOTICE_CHARS);
    json!({"tag": tag, "title": title, "text": text, "loud": loud, "page": page, "choices": choices})
}
