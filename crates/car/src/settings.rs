use serde::{Deserialize, Serialize};
use tapline_base::{Words, words};
use tapline_net::web_address;
use url::Url;

/// The `[car]` section.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("label" = ["Car", "小车"]))]
pub struct CarSettings {
    #[schemars(extend(
        "label" = ["Address", "地址"],
        "help" = [
            "Usually http://192.168.4.1, on the car's own Wi-Fi. Empty: there is no car.",
            "通常是 http://192.168.4.1，需连接小车自己的 Wi-Fi。留空表示没有小车。"
        ]
    ))]
    pub url: String,
    #[schemars(range(min = 1, max = 255), extend("label" = ["Speed", "速度"]))]
    pub speed: u8,
    #[schemars(extend("label" = ["Words for forward", "“前进”的口令"]))]
    pub forward: Vec<String>,
    #[schemars(extend("label" = ["Words for back", "“后退”的口令"]))]
    pub back: Vec<String>,
    #[schemars(extend("label" = ["Words for left", "“左转”的口令"]))]
    pub left: Vec<String>,
    #[schemars(extend("label" = ["Words for right", "“右转”的口令"]))]
    pub right: Vec<String>,
    #[schemars(extend(
        "label" = ["Words for stop", "“停止”的口令"],
        "help" = ["“Stop” and “停” always work.", "“停”和“stop”始终有效。"]
    ))]
    pub stop: Vec<String>,
}

impl Default for CarSettings {
    fn default() -> Self {
        let list = |words: &str| words.split(',').map(String::from).collect();
        Self {
            url: String::new(),
            speed: 100,
            forward: list("前进,向前,往前,直行,直走,前,forward,ahead,straight"),
            back: list("后退,向后,往后,倒车,倒退,退后,后,back,backward,back up,reverse"),
            left: list("左转,向左,往左,左拐,左,left,turn left"),
            right: list("右转,向右,往右,右拐,右,right,turn right"),
            stop: list("停止,停车,停下,刹车,别动,不要动,站住,halt,brake,freeze,don't move"),
        }
    }
}

impl CarSettings {
    pub fn address(&self) -> Result<Url, Words> {
        web_address(&self.url).filter(|url| url.scheme() == "http").ok_or_else(|| {
            words!(
                "The car's address must start with http://. It is usually http://192.168.4.1.",
                "小车的地址必须以 http:// 开头，通常是 http://192.168.4.1。"
            )
        })
    }

    pub fn is_set(&self) -> bool {
        !self.url.trim().is_empty()
    }
}
