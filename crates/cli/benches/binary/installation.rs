//! Data folders to measure on: one that is nearly new, and one that has been used for months.

use crate::harness::Tapline;
use serde_json::Value;
use std::{fs, path::Path};

pub const CONSOLE_TOKEN: &str = "for-the-console";
pub const API_TOKEN: &str = "for-the-programs";
pub const OWNER: i64 = 7;
const ROUTINES: usize = 1000;
/// Each journal's name, and the size of each of its two files.
const JOURNALS: [(&str, usize); 3] = [("tasks", 512 << 10), ("events", 2 << 20), ("audit", 2 << 20)];
const LIST_ROWS: usize = 500;

/// With one task done, one script, one routine, and a made-up list of 2,000 nodes in `list/`.
pub async fn small(telegram: &str) -> Tapline {
    let tapline = Tapline::with_config(&format!(
        "{telegram}owners = [{OWNER}]\n[console]\ntoken = '{CONSOLE_TOKEN}'\n[api]\nenabled = true\ntoken = '{API_TOKEN}'\n"
    ));
    tapline.run(&["do", "open Settings"]).await.expect_code(0);
    write(&tapline.data.join("scripts/settings.txt"), "#launch Settings\n");
    routine(&tapline, 0);
    write(&tapline.home().join("list/0.xml"), &list());
    tapline
}

/// Also with 1,000 routines, and with history and audit as long as they get.
pub async fn large(telegram: &str) -> Tapline {
    let tapline = small(telegram).await;
    (0..ROUTINES).for_each(|number| routine(&tapline, number));
    for (name, bytes) in JOURNALS {
        let [newer, older] =
            ["jsonl", "1.jsonl"].map(|ending| tapline.data.join(format!("history/{name}.{ending}")));
        let real = fs::read_to_string(&newer).unwrap();
        let task =
            serde_json::from_str::<Value>(real.lines().next().unwrap()).unwrap()["task"].as_u64().unwrap();
        // Room is left for what the benchmark adds, or the older file would go at once.
        let each = (bytes * 4 / 5 / real.len()) as u64;
        for (path, skipped) in [(newer, 0), (older, each)] {
            let earlier = (0..each)
                .rev()
                .map(|back| real.replace(&task.to_string(), &(task - skipped - back).to_string()));
            write(&path, &earlier.collect::<String>());
        }
    }
    tapline
}

fn routine(tapline: &Tapline, number: usize) {
    let text = format!(
        "#when find {{text}} in list {number}\n#launch Contacts\n#on \"Contacts\"\n#type \"{{text}}\""
    );
    write(&tapline.data.join(format!("routines/list {number}.txt")), &text);
}

fn list() -> String {
    let row = |number: usize| {
        let (top, middle, bottom) = (number * 4, number * 4 + 2, number * 4 + 4);
        format!(
            "<node package='com.example.list' clickable='true' bounds='[0,{top}][1080,{bottom}]'>\
             <node text='Parcel {number}' bounds='[0,{top}][800,{middle}]'/>\
             <node text='Left at the depot, 已到驿站' bounds='[0,{middle}][800,{bottom}]'/>\
             <node content-desc='Track' clickable='true' bounds='[900,{top}][1080,{bottom}]'/></node>"
        )
    };
    let rows: String = (0..LIST_ROWS).map(row).collect();
    format!("<hierarchy><node package='com.example.list' bounds='[0,0][1080,2400]'>{rows}</node></hierarchy>")
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}
