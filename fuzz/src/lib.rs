//! Each of Tapline's parsers as a function of bytes, for the fuzzer and the benchmark of limits.
//! A parser panics if an invariant is broken, and says whether it took the input.

mod agent;
mod daemon;
mod hands;
mod markup;
mod models;
mod phones;
mod pictures;
mod scans;
mod schedules;
mod screens;
mod server;
mod sounds;
mod vendors;
mod web;

use std::borrow::Cow;
use tapline_base::Words;
use tokio::runtime::{Builder, Runtime};

pub type Parser = Box<dyn FnMut(&[u8]) -> bool>;

/// A secret that no answer and no error may hold.
const TOKEN: &str = "planted-0123456789";

/// Each has a folder in `seeds/`.
pub fn parser(name: &str) -> Parser {
    match name {
        "telegram" | "discord" | "feishu" | "dingtalk" | "qq" | "wechat" | "cloud" => vendors::vendor(name),
        "wechat-media" => vendors::wechat_media(),
        "scan" => scans::scan(),
        "openai" | "openai-responses" | "anthropic" | "gemini" | "autoglm" => models::dialect(name),
        "markup" => markup::markup(),
        "script" => agent::script(),
        "skill" => agent::skill(),
        "order" => agent::order(),
        "routine" => agent::routine(),
        "prose" => agent::prose(),
        "app-map" => agent::app_map(),
        "schedule" => Box::new(schedules::phrase),
        "hands" => Box::new(hands::wish),
        "command" => daemon::command(),
        "chat" => daemon::chat(),
        "api" => daemon::api(),
        "config" => daemon::config(),
        "settings" => daemon::settings(),
        "console" => web::console(),
        "mcp-http" => web::mcp_over_http(),
        "mcp-stdio" => web::mcp_over_streams(),
        "picture" => Box::new(pictures::picture),
        "photo" => Box::new(pictures::photo),
        "dump" => Box::new(screens::dump),
        "adb" => phones::adb(),
        "bridge" => phones::bridge(),
        "audio" => Box::new(sounds::audio),
        "wake" => Box::new(sounds::wake_phrase),
        "car" => sounds::car(),
        _ => panic!("there is no parser called {name}"),
    }
}

fn text(input: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(input)
}

/// A refusal is worded in both languages, and does not grow with what it refuses.
fn taken<T>(outcome: Result<T, Words>) -> Option<T> {
    let is_sound = |text: &str| (1..8 << 10).contains(&text.len());
    outcome.inspect_err(|why| assert!(is_sound(&why.en) && is_sound(&why.zh), "{:.500}", why.en)).ok()
}

fn paused_runtime() -> Runtime {
    Builder::new_current_thread().enable_all().start_paused(true).build().expect("a runtime")
}

fn folder() -> tempfile::TempDir {
    tempfile::tempdir().expect("a temporary folder")
}
