use serde_json::{Value, json};
use std::{
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};
use tapline_android::{AndroidHost, AndroidPhone, Bridge, Power, Setup};
use tapline_base::Clock;
use tapline_phone::AndroidSettings;
use tokio::sync::watch;

pub const OWN: &str = "dev.tapline";

pub struct Rig {
    pub clock: Clock,
    pub power: Power,
    pub bridge: Bridge,
    pub phone: AndroidPhone,
    pub settings: watch::Sender<AndroidSettings>,
    device: Arc<Mutex<Device>>,
}

/// What the fake host sees and does.
pub struct Device {
    pub facts: Value,
    pub windows: Value,
    /// The field that a keyboard is connected to.
    pub editor: Value,
    /// Replies that take the place of the usual one, each once. `null` is no reply at all.
    pub replies: Vec<(&'static str, Value)>,
    pub requests: Vec<Value>,
}

pub fn window(package: &str, kind: u8, bounds: [i32; 4]) -> Value {
    json!({"package": package, "type": kind, "bounds": bounds})
}

pub fn app(package: &str) -> Value {
    window(package, 1, [0, 0, 100, 200])
}

impl Rig {
    pub fn new(sdk: u32) -> Self {
        Self::on(Clock::virtual_time(), sdk)
    }

    /// An open phone that nobody has touched for an hour.
    pub fn on(system: Clock, sdk: u32) -> Self {
        let power = Power::new(system);
        let clock = Clock::new(power.clone());
        let (bridge, mut requests) = Bridge::new(clock.clone());
        tokio::spawn(power.serve(&bridge));
        let facts = json!({
            "accessibility": true, "idle_ms": 3_600_000, "screen_on": true, "keyguard": false, "pin": false,
            "in_call": false, "playing": false, "notifications": true, "locale": "en-US",
        });
        let windows = json!([app("reader")]);
        let editor = json!({"package": "reader", "input_type": 1, "ime_options": 0});
        let device = Arc::new(Mutex::new(Device {
            facts,
            windows,
            editor,
            replies: Vec::new(),
            requests: Vec::new(),
        }));
        let (answering, to) = (device.clone(), bridge.clone());
        tokio::spawn(async move {
            while let Some(frame) = requests.recv().await {
                answering.lock().unwrap().answer(serde_json::from_slice(&frame).unwrap(), &to);
            }
        });
        let setup = Setup { package: OWN.into(), sdk, touch: true, ..Setup::default() };
        let (host, settings) =
            (Arc::new(AndroidHost::new(&bridge, &power, &setup)), watch::Sender::default());
        let phone = AndroidPhone::new(&bridge, &power, &host, &setup, settings.subscribe());
        Self { clock, power, bridge, phone, settings, device }
    }

    pub fn device(&self) -> MutexGuard<'_, Device> {
        self.device.lock().unwrap()
    }

    pub fn report(&self, event: &str, body: Value) {
        report(&self.bridge, event, body);
    }

    /// Changes facts, without a word to the core.
    pub fn set(&self, facts: Value) {
        self.device().facts.as_object_mut().unwrap().extend(facts.as_object().unwrap().clone());
    }

    /// The arguments of each such request so far.
    pub fn asked(&self, op: &str) -> Vec<Value> {
        let device = self.device();
        device
            .requests
            .iter()
            .filter(|request| request["op"] == op)
            .map(|request| request["args"].clone())
            .collect()
    }

    /// Lets time pass without setting a timer that the host would hear of.
    #[expect(clippy::disallowed_methods, reason = "the test's own waiting")]
    pub async fn pass(&self, seconds: f64) {
        tokio::time::sleep(Duration::from_secs_f64(seconds)).await;
    }
}

impl Device {
    fn answer(&mut self, request: Value, bridge: &Bridge) {
        self.requests.push(request.clone());
        let (op, mut bytes) = (request["op"].as_str().unwrap_or_default(), Vec::new());
        let size = json!({"width": 100, "height": 200});
        let mut reply = match self.replies.iter().position(|(name, _)| *name == op) {
            Some(at) => self.replies.remove(at).1,
            None if op == "tree" && self.facts["accessibility"] == false => json!({"error": "service_off"}),
            None if op == "shell" => json!({"error": "shizuku_off"}),
            None => json!({"body": match op {
                "facts" => self.facts.clone(),
                "editor" => self.editor.clone(),
                "tree" => json!({"size": size, "windows": self.windows, "truncated": false}),
                "global" | "commit_text" | "editor_action" => json!(true),
                "hide_button" => json!(false),
                "screenshot" => {
                    bytes = vec![255; 10 * 20 * 4];
                    json!({"width": 10, "height": 20})
                }
                "wake" => {
                    (self.facts["screen_on"], self.facts["keyguard"]) = (json!(true), json!(false));
                    report(bridge, "woken", json!({}));
                    Value::Null
                }
                _ => Value::Null,
            }}),
        };
        if !reply.is_null() {
            bytes.extend(reply["bytes"].as_str().unwrap_or_default().bytes());
            reply["id"] = request["id"].clone();
            bridge.push([format!("{reply}\n").into_bytes(), bytes].concat().into());
        }
    }
}

fn report(bridge: &Bridge, event: &str, body: Value) {
    bridge.push(json!({"event": event, "body": body}).to_string().into());
}
