//! From a job and its values to an intent or an adjustment. Android takes a bad value in silence, so
//! each is checked here.

use super::{Direct, Job, evidence::Evidence};
use crate::{
    Lease, StepError, find_app,
    policy::web,
    target::{app_name, quoted},
};
use jiff::{ToSpan, civil::DateTime, tz::TimeZone};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::json;
use tapline_base::{Pattern, Words, text::fold, words};
use tapline_phone::{Adjustment, Extra, Intent, MediaKey};
use tapline_times::{seconds_of, time_figures, time_of_day, weekdays_of};

const MAX_CHARS: usize = 5000;
/// Android's own limit.
const LONGEST_TIMER_SECONDS: u32 = 86_400;
/// Each page's name, the middle of its action, and its name in Chinese.
const SETTINGS_PAGES: [(&str, &str, &str); 16] = [
    ("wifi", "WIFI", "WLAN"),
    ("network", "WIRELESS", "网络"),
    ("airplane", "AIRPLANE_MODE", "飞行模式"),
    ("bluetooth", "BLUETOOTH", "蓝牙"),
    ("nfc", "NFC", "NFC"),
    ("display", "DISPLAY", "显示"),
    ("sound", "SOUND", "声音"),
    ("battery", "BATTERY_SAVER", "省电"),
    ("storage", "INTERNAL_STORAGE", "存储"),
    ("apps", "APPLICATION", "应用"),
    ("location", "LOCATION_SOURCE", "位置"),
    ("date", "DATE", "日期"),
    ("language", "LOCALE", "语言"),
    ("accessibility", "ACCESSIBILITY", "无障碍"),
    ("security", "SECURITY", "安全"),
    ("about", "DEVICE_INFO", "关于手机"),
];

/// With no `*` or `#`, since a dialler runs some such codes as soon as they are entered.
static PHONE_NUMBER: Pattern = Pattern::new(r"^\+?[0-9][0-9]{1,19}$");
/// With nothing that could add a recipient or a header.
static MAIL_ADDRESS: Pattern = Pattern::new(r"^[\w.+-]+@[\w-]+(?:\.[\w-]+)+$");

pub struct Plan {
    pub doing: Words,
    pub way: Way,
}

pub enum Way {
    Start(Intent, Evidence),
    Adjust(Adjustment),
}

impl Plan {
    fn start(doing: Words, intent: Intent, evidence: Evidence) -> Self {
        Self { doing, way: Way::Start(intent, evidence) }
    }

    fn adjust(doing: Words, adjustment: Adjustment) -> Self {
        Self { doing, way: Way::Adjust(adjustment) }
    }
}

impl Direct {
    pub(super) async fn plan(&self, lease: &Lease) -> Result<Plan, StepError> {
        let mut given = self.text.iter().chain(&self.detail).chain([&self.value]);
        if given.any(|text| text.chars().count() > MAX_CHARS) {
            return Err(words!(
                "A value has at most {MAX_CHARS} characters.",
                "每个值最多 {MAX_CHARS} 个字符。"
            )
            .into());
        }
        Ok(match self.action {
            Job::Alarm => self.alarm(),
            Job::Timer => self.timer(),
            Job::Event => self.event(lease.clock().zone()),
            Job::Contact => self.contact(),
            Job::Dial => self.dial(),
            Job::Sms => self.sms(),
            Job::Mail => self.mail(),
            Job::Map | Job::Directions | Job::Search | Job::Play | Job::Share => self.with_words(),
            Job::Settings => self.settings(),
            Job::AppInfo => {
                let app = find_app(&lease.apps().await?, &self.value)?.clone();
                let name = app_name(&app.label);
                let intent = Intent::new("android.settings.APPLICATION_DETAILS_SETTINGS");
                let intent = intent.with_data(format!("package:{}", app.package));
                Ok(Plan::start(
                    words!("open the app info of {name}", "打开应用信息：{name}"; name),
                    intent,
                    Evidence::Page,
                ))
            }
            Job::Torch => self.torch(),
            Job::Volume | Job::Brightness => self.level(),
            Job::Media => self.media(),
        }?)
    }

    fn text_extra(&self) -> Option<Extra> {
        self.text.clone().map(Extra::Text)
    }

    fn alarm(&self) -> Result<Plan, Words> {
        let time = time_of_day(&self.value).ok_or_else(|| write_like("value", "7:45, 19:45, 7pm"))?;
        let days = self
            .detail
            .as_deref()
            .map(|days| weekdays_of(days).ok_or_else(|| write_like("detail", "mon, wed")));
        // Android counts from 1 for Sunday.
        let days = days.transpose()?.map(|days| days.iter().map(|day| i32::from(day + 1) % 7 + 1).collect());
        let intent = Intent::new("android.intent.action.SET_ALARM")
            .with("android.intent.extra.alarm.HOUR", Extra::Int(time.hour().into()))
            .with("android.intent.extra.alarm.MINUTES", Extra::Int(time.minute().into()))
            .with("android.intent.extra.alarm.MESSAGE", self.text_extra())
            .with("android.intent.extra.alarm.DAYS", days.map(Extra::Ints));
        let when = [time_figures(time)].into_iter().chain(self.detail.clone()).collect::<Vec<_>>().join(" ");
        Ok(Plan::start(
            words!("set an alarm for {when}", "设置 {when} 的闹钟"),
            intent,
            Evidence::Alarm(time),
        ))
    }

    fn timer(&self) -> Result<Plan, Words> {
        let seconds = seconds_of(&self.value).filter(|seconds| (1..=LONGEST_TIMER_SECONDS).contains(seconds));
        let seconds = seconds.ok_or_else(|| write_like("value", "30 s, 5 min, 24 h"))?;
        let intent = Intent::new("android.intent.action.SET_TIMER")
            .with("android.intent.extra.alarm.LENGTH", Extra::Int(seconds.cast_signed()))
            .with("android.intent.extra.alarm.MESSAGE", self.text_extra());
        let minutes = seconds / 60;
        let doing = match seconds % 60 {
            0 => words!("start a timer for {minutes} min", "开始 {minutes} 分钟倒计时"),
            _ => words!("start a timer for {seconds} s", "开始 {seconds} 秒倒计时"),
        };
        Ok(Plan::start(doing, intent, Evidence::Timer(seconds)))
    }

    fn event(&self, zone: TimeZone) -> Result<Plan, Words> {
        let title = self.text.as_ref().ok_or_else(|| write_like("text", "Dentist"))?;
        let begins = date_and_time(&self.value).ok_or_else(|| write_like("value", "2027-03-14 15:00"))?;
        let is_all_day = !self.value.trim().contains([' ', 'T']);
        let ends = match &self.detail {
            Some(end) => date_and_time(end).or_else(|| Some(begins.date().to_datetime(time_of_day(end)?))),
            None => begins.checked_add(if is_all_day { 24.hours() } else { 1.hour() }).ok(),
        };
        let ends = ends.filter(|ends| *ends > begins).ok_or_else(|| write_like("detail", "16:30"))?;
        let ms = |at: DateTime| {
            Some(Extra::Long(at.to_zoned_datetime(zone.clone()).ok()?.timestamp().as_millisecond()))
        };
        let intent = Intent::new("android.intent.action.INSERT")
            .with_data("content://com.android.calendar/events")
            .with("title", self.text_extra())
            .with("beginTime", ms(begins))
            .with("endTime", ms(ends))
            .with("allDay", Extra::Flag(is_all_day));
        let (name, when) = (quoted(title), self.value.trim());
        let doing = words!("fill in the event {name} for {when}", "填写 {when} 的日程{name}"; name);
        Ok(Plan::start(doing, intent, Evidence::Form(title.clone())))
    }

    fn number(&self) -> Result<String, Words> {
        let number = fold(&self.value).replace([' ', '-', '(', ')', '.'], "");
        if PHONE_NUMBER.is_match(&number) {
            return Ok(fold(&self.value));
        }
        Err(words!(
            "value must be a phone number. For a name, use the app's own screens.",
            "value 必须是电话号码。只知道姓名时，请在应用的界面中操作。"
        ))
    }

    fn contact(&self) -> Result<Plan, Words> {
        let whole = self.text.as_ref().ok_or_else(|| write_like("text", "Nora Berg"))?;
        let number = self.number()?;
        let intent = Intent::new("android.intent.action.INSERT")
            .with_mime("vnd.android.cursor.dir/contact")
            .with("name", self.text_extra())
            .with("phone", Extra::Text(number.clone()));
        let name = quoted(whole);
        let doing = words!("fill in the contact {name}, {number}", "填写联系人{name}，{number}"; name);
        // A form splits the name, and leaves the number whole.
        Ok(Plan::start(doing, intent, Evidence::Form(number)))
    }

    fn dial(&self) -> Result<Plan, Words> {
        let number = self.number()?;
        let intent = Intent::new("android.intent.action.DIAL").with_data(format!("tel:{}", encoded(&number)));
        Ok(Plan::start(
            words!("enter {number} in the dialler", "在拨号盘中输入 {number}"),
            intent,
            Evidence::Form(number),
        ))
    }

    fn sms(&self) -> Result<Plan, Words> {
        let number = self.number()?;
        let intent =
            Intent::new("android.intent.action.SENDTO").with_data(format!("smsto:{}", encoded(&number)));
        // The app shows a contact's name in place of the number.
        let evidence = Evidence::Form(self.text.clone().unwrap_or_default());
        let doing = words!("draft a text to {number}", "起草发给 {number} 的短信");
        Ok(Plan::start(doing, intent.with("sms_body", self.text_extra()), evidence))
    }

    fn mail(&self) -> Result<Plan, Words> {
        let address = Some(self.value.trim()).filter(|address| MAIL_ADDRESS.is_match(address));
        let address = address.ok_or_else(|| write_like("value", "nora@example.com"))?;
        let intent = Intent::new("android.intent.action.SENDTO")
            .with_data(format!("mailto:{address}"))
            .with("android.intent.extra.SUBJECT", self.detail.clone().map(Extra::Text))
            .with("android.intent.extra.TEXT", self.text_extra());
        let evidence = Evidence::Form(self.text.clone().or(self.detail.clone()).unwrap_or_default());
        Ok(Plan::start(words!("draft a mail to {address}", "起草发给 {address} 的邮件"), intent, evidence))
    }

    fn with_words(&self) -> Result<Plan, Words> {
        let said = [&self.value].into_iter().chain(&self.text).find(|said| !said.trim().is_empty());
        let said = said.ok_or_else(|| write_like("value", "Central Station"))?;
        let (name, extra) = (quoted(said), Extra::Text(said.clone()));
        let view = |start: &str| {
            Intent::new("android.intent.action.VIEW").with_data(start.to_owned() + &encoded(said))
        };
        let (doing, intent) = match self.action {
            Job::Map => (words!("show {name} on the map", "在地图上查找{name}"; name), view("geo:0,0?q=")),
            Job::Directions => (
                words!("ask for directions to {name}", "查询去{name}的路线"; name),
                view("google.navigation:q="),
            ),
            // A search app goes to an address instead of searching for it, and addresses have their own rule.
            Job::Search if web::is_address(said) => {
                return Err(words!(
                    "That is a web address. Use open_url.",
                    "这是一个网址，请使用 open_url。"
                ));
            }
            Job::Search => (
                words!("search the web for {name}", "在网上搜索{name}"; name),
                Intent::new("android.intent.action.WEB_SEARCH").with("query", extra),
            ),
            Job::Play => (
                words!("ask the player for {name}", "让播放器播放{name}"; name),
                Intent::new("android.media.action.MEDIA_PLAY_FROM_SEARCH")
                    .with("query", extra)
                    .with("android.intent.extra.focus", Extra::Text("vnd.android.cursor.item/*".into())),
            ),
            _ => {
                let intent = Intent::new("android.intent.action.SEND").with_mime("text/plain");
                let doing = words!("begin to share {name}", "准备分享{name}"; name);
                let intent = intent.with("android.intent.extra.TEXT", extra);
                return Ok(Plan::start(doing, intent, Evidence::Form(String::new())));
            }
        };
        Ok(Plan::start(doing, intent, Evidence::Page))
    }

    fn settings(&self) -> Result<Plan, Words> {
        let wanted = fold(&self.value).replace('-', "");
        let page = SETTINGS_PAGES.iter().find(|(name, _, zh)| *name == wanted || fold(zh) == wanted);
        let (name, action, zh) =
            page.ok_or_else(|| write_like("value", &SETTINGS_PAGES.map(|(name, ..)| name).join(", ")))?;
        let intent = Intent::new(format!("android.settings.{action}_SETTINGS"));
        Ok(Plan::start(words!("open the {name} settings", "打开“{zh}”设置"), intent, Evidence::Page))
    }

    fn torch(&self) -> Result<Plan, Words> {
        match &*fold(&self.value) {
            "on" | "true" => {
                Ok(Plan::adjust(words!("turn the torch on", "打开手电筒"), Adjustment::Torch(true)))
            }
            "off" | "false" => {
                Ok(Plan::adjust(words!("turn the torch off", "关闭手电筒"), Adjustment::Torch(false)))
            }
            _ => Err(write_like("value", "on, off")),
        }
    }

    fn level(&self) -> Result<Plan, Words> {
        // +10 is not a level.
        let given = fold(&self.value);
        let percent =
            given.trim_end_matches(['%', ' ']).parse::<u8>().ok().filter(|_| !given.starts_with('+'));
        let percent =
            percent.filter(|percent| *percent <= 100).ok_or_else(|| write_like("value", "0, 40, 100"))?;
        Ok(match self.action {
            Job::Volume => Plan::adjust(
                words!("set the media volume to {percent}%", "把媒体音量调到 {percent}%"),
                Adjustment::Volume(percent),
            ),
            _ => Plan::adjust(
                words!("set the brightness to {percent}%", "把亮度调到 {percent}%"),
                Adjustment::Brightness(percent),
            ),
        })
    }

    fn media(&self) -> Result<Plan, Words> {
        let key = MediaKey::deserialize(json!(fold(&self.value)));
        let key = key.map_err(|_| write_like("value", "play, pause, next, previous"))?;
        let doing = match key {
            MediaKey::Play => words!("press Play", "继续播放"),
            MediaKey::Pause => words!("press Pause", "暂停播放"),
            MediaKey::Next => words!("skip to the next track", "切到下一首"),
            MediaKey::Previous => words!("go to the previous track", "切到上一首"),
        };
        Ok(Plan::adjust(doing, Adjustment::Media(key)))
    }
}

/// A date alone is its midnight.
fn date_and_time(text: &str) -> Option<DateTime> {
    let text = text.trim();
    let Some((date, time)) = text.split_once([' ', 'T']) else { return text.parse().ok() };
    let time = time_of_day(time).or_else(|| time.parse().ok())?;
    Some(date.parse::<jiff::civil::Date>().ok()?.to_datetime(time))
}

fn encoded(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

fn write_like(argument: &str, examples: &str) -> Words {
    words!(
        "Nothing was done. Write {argument} like this: {examples}",
        "没有执行。{argument} 请这样写：{examples}"
    )
}
