//! From asking for a tree to the text that a model reads, with the host on a thread of its own.
//! The host hands over nodes that are packed already: walking them is Android's time, not ours.
#![expect(clippy::disallowed_methods, clippy::unwrap_used, reason = "a benchmark")]

use serde_json::{Value, json};
use std::{
    sync::Arc,
    thread,
    time::{Duration, Instant},
};
use tapline_android::{AndroidHost, AndroidPhone, Bridge, Power, Setup};
use tapline_base::Clock;
use tapline_phone::Phone;
use tapline_screen::Screen;
use tokio::sync::watch;

const RUNS: usize = 200;
const TARGET: Duration = Duration::from_millis(10);

/// A grid of cells, all on the screen, each with an icon, two texts and a switch.
fn packed(nodes: i32) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut add = |depth: u16, flags: u16, bounds: [i32; 4], class: &str, text: &str| {
        bytes.extend([depth, flags, 0].map(u16::to_be_bytes).as_flattened());
        bytes.extend(bounds.map(i32::to_be_bytes).as_flattened());
        for text in [&format!("android.widget.{class}"), "com.example.shop:id/cell_part", text, "", "", ""] {
            bytes.extend((text.len() as u32).to_be_bytes().into_iter().chain(text.bytes()));
        }
    };
    add(0, 0, [0, 0, 1080, 2400], "FrameLayout", "");
    let height = 2400 * 20 / nodes;
    for cell in 0..nodes / 5 {
        let (x, y) = (cell % 4 * 270, cell / 4 * height);
        add(1, 1, [x, y, x + 270, y + height], "LinearLayout", "");
        add(2, 0, [x, y, x + 30, y + height], "ImageView", "");
        add(2, 0, [x + 30, y, x + 130, y + height], "TextView", &format!("商品 {cell} 🛒"));
        add(2, 0, [x + 130, y, x + 220, y + height], "TextView", &format!("In stock: {}", cell * 7));
        add(2, 0b1_0001, [x + 220, y, x + 270, y + height], "Switch", "");
    }
    bytes
}

async fn measure(nodes: i32) -> Duration {
    let power = Power::new(Clock::system());
    let (bridge, mut requests) = Bridge::new(Clock::new(power.clone()));
    let (setup, to, bytes) = (Setup::default(), bridge.clone(), packed(nodes));
    thread::spawn(move || {
        let window = json!({"package": "com.example.shop", "type": 1, "bounds": [0, 0, 1080, 2400], "nodes": nodes + 1});
        let body = json!({"size": {"width": 1080, "height": 2400}, "windows": [window], "truncated": false});
        while let Some(request) = requests.blocking_recv() {
            let id = serde_json::from_slice::<Value>(&request).unwrap()["id"].take();
            to.push([format!("{}\n", json!({"id": id, "body": body})).as_bytes(), &bytes].concat().into());
        }
    });
    let host = Arc::new(AndroidHost::new(&bridge, &power, &setup));
    let phone = AndroidPhone::new(&bridge, &power, &host, &setup, watch::Sender::default().subscribe());
    let (mut crossing, mut whole, mut lines) = (Duration::MAX, Duration::MAX, 0);
    for _ in 0..RUNS {
        let began = Instant::now();
        let tree = phone.tree().await.unwrap();
        crossing = crossing.min(began.elapsed());
        lines = Screen::new(tree).text().lines().count();
        whole = whole.min(began.elapsed());
    }
    bridge.close();
    println!(
        "{nodes} nodes: crossing {crossing:.2?}, with rendering {whole:.2?} ({lines} lines, best of {RUNS})"
    );
    whole
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    measure(200).await;
    let large = measure(2000).await;
    measure(5000).await;
    assert!(large < TARGET, "2,000 nodes must take under {TARGET:?}");
}
