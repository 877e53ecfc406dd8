//! What phones say: a shell's output, and the Android host's frames.

use crate::{Parser, paused_runtime, screens::render};
use async_trait::async_trait;
use bytes::Bytes;
use serde_json::Value;
use std::sync::Arc;
use tapline_android::{AndroidHost, AndroidPhone, Bridge, Power, Setup};
use tapline_base::Clock;
use tapline_phone::{Output, Phone, PhoneError, Shell, ShellPhone};
use tokio::sync::watch;

/// Every program prints this, and the display has a size unless it gives another.
struct Prints(Bytes);

#[async_trait]
impl Shell for Prints {
    async fn run(&self, arguments: &[&str], _: Bytes) -> Result<Output, PhoneError> {
        let stdout = match arguments {
            ["wm", "size"] => [b"Physical size: 60x120\n", &self.0[..]].concat().into(),
            _ => self.0.clone(),
        };
        Ok(Output { stdout, ..Output::default() })
    }
}

/// A phone with one app, whose one small screen never changes.
pub fn still(clock: &Clock) -> Arc<dyn Phone> {
    let output = concat!(include_str!("../seeds/dump/settings"), "com.android.settings/.Main\n");
    Arc::new(ShellPhone::new(Prints(output.into()), clock.clone()))
}

pub fn adb() -> Parser {
    let runtime = paused_runtime();
    Box::new(move |input| {
        runtime.block_on(async {
            let phone = ShellPhone::new(Prints(Bytes::copy_from_slice(input)), Clock::virtual_time());
            phone.wake().await.ok();
            let picture = phone.screenshot().await.inspect(|picture| {
                assert_eq!(
                    picture.rgba.len(),
                    4 * picture.size.width as usize * picture.size.height as usize
                );
            });
            let files = phone.list_files("Download").await.is_ok_and(|files| !files.is_empty());
            read(&phone).await | files | picture.is_ok()
        })
    })
}

/// An input is a frame. It comes unasked, and with the id filled in as the answer to each request.
pub fn bridge() -> Parser {
    let runtime = paused_runtime();
    Box::new(move |input| {
        runtime.block_on(async {
            let (power, setup) = (Power::new(Clock::virtual_time()), Setup { sdk: 36, ..Setup::default() });
            let (bridge, mut requests) = Bridge::new(Clock::virtual_time());
            let (host, settings) =
                (Arc::new(AndroidHost::new(&bridge, &power, &setup)), watch::Sender::default());
            let phone = AndroidPhone::new(&bridge, &power, &host, &setup, settings.subscribe());
            let signals = phone.signals().expect("signals");
            bridge.push(Bytes::copy_from_slice(input));
            let answering = async {
                while let Some(request) = requests.recv().await {
                    let id = &serde_json::from_slice::<Value>(&request).expect("JSON")["id"];
                    let head = format!("{{\"id\":{id},");
                    bridge.push([head.as_bytes(), input.get(1..).unwrap_or_default()].concat().into());
                }
            };
            let asking = async {
                let others = [
                    !signals.is_empty(),
                    phone.is_locked().await.is_ok(),
                    phone.notifications().await.is_ok(),
                    phone.senses(true).await.is_ok(),
                    phone.send_sms("1", "a").await.is_ok(),
                ];
                read(&phone).await | others.contains(&true)
            };
            let took = tokio::select! {
                took = asking => took,
                () = answering => unreachable!("the bridge stays open"),
            };
            // Its listeners hold it.
            bridge.close();
            took
        })
    })
}

async fn read(phone: &dyn Phone) -> bool {
    phone.tree().await.map(render).is_ok() | phone.apps().await.is_ok_and(|apps| !apps.is_empty())
}
