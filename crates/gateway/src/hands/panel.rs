//! The message that an owner drives with: the picture, a line or two, and the buttons.

use crate::text::{plain, untrusted};
use tapline_base::{Choice, ChoiceStyle, Image, Lang, Part, Words, text::cut, words};
use tapline_screen::Element;
use tapline_steps::Sight;

/// Two rows. Discord allows five rows in all.
const NUMBER_BUTTONS: usize = 10;
const SCREEN_CHARS: usize = 1_500;

pub(crate) struct Panel<'a> {
    pub sight: &'a Sight,
    pub image: Result<Image, Words>,
    /// The picture's number, which its buttons carry.
    pub picture: u32,
    /// What was done or refused, or why the phone is handed over. It may quote the screen.
    pub news: Option<Words>,
    /// Our own words.
    pub advice: Vec<Words>,
    pub has_grid: bool,
    /// False after too many wrong PINs.
    pub takes_pin: bool,
    pub is_hand_over: bool,
    /// Which page of numbers is on the buttons; `None` where buttons may not show.
    pub keypad: Option<usize>,
    pub lang: Lang,
}

impl Panel<'_> {
    pub fn parts(self) -> Vec<Part> {
        let (lang, choices) = (self.lang, self.choices());
        let mut parts: Vec<_> = self.image.clone().map(Part::Image).into_iter().collect();
        parts.extend(self.news.iter().map(|news| untrusted(news, lang)));
        if let Err(why) = &self.image
            && !self.sight.is_locked
        {
            parts.push(untrusted(why, lang));
            let lines = cut(self.sight.screen.text(), SCREEN_CHARS).into_owned();
            parts.extend((!self.sight.screen.elements().is_empty()).then_some(Part::Untrusted(lines)));
        }
        parts.extend(self.fields().iter().map(|field| untrusted(field, lang)));
        parts.extend(self.hint().iter().chain(&self.advice).map(|advice| plain(advice, lang)));
        // A picture can be replaced only if it has words.
        if parts.iter().all(Part::is_media) {
            parts.push(plain(&words!("The screen now.", "当前屏幕。"), lang));
        }
        parts.push(Part::Choices(choices));
        parts
    }

    /// On a form with a password field, where typing the wrong thing into the wrong field does harm.
    fn fields(&self) -> Vec<Words> {
        let has_password = self.sight.screen.elements().iter().any(|element| element.password);
        let name = |field: Option<&Element>| {
            field
                .filter(|_| has_password)
                .map(|field| cut(field.label(), 40).into_owned())
                .filter(|name| !name.is_empty())
        };
        let text = name(self.sight.text_field().filter(|field| !field.password));
        let text = text.map(|name| words!("Text goes into “{name}”.", "文字会输入到“{name}”。"));
        let secret = name(self.sight.secret_field());
        let secret = secret.map(|name| words!("A secret goes into “{name}”.", "密码会输入到“{name}”。"));
        text.into_iter().chain(secret).collect()
    }

    fn hint(&self) -> Option<Words> {
        if self.sight.is_locked && !self.takes_pin {
            Some(words!(
                "The phone is locked. Someone must unlock it by hand.",
                "手机已锁定，需要有人亲手解锁。"
            ))
        } else if self.sight.is_locked {
            let how = words!(
                "The phone is locked. Send “secret” and its PIN.",
                "手机已锁定。请发送“密码 锁屏密码”。"
            );
            Some(how.then(&vendor_sees()))
        } else if self.sight.is_private() {
            Some(words!(
                "This app is private. Send “look” to ask to see it.",
                "这是私密应用。发送“查看”可申请显示。"
            ))
        } else {
            self.has_grid.then(|| {
                words!(
                    "“C7” taps a cell. “drag B9 to F9” or “drag B9 to 62%” drags; a column is 10%.",
                    "“C7”点按该格。“拖 B9 到 F9”或“拖 B9 到 62%”可拖动，每列为 10%。"
                )
            })
        }
    }

    fn choices(&self) -> Vec<Choice> {
        let choice = |label: &str, said: &str| Choice::new(label, format!("/hands p{} {said}", self.picture));
        let key = |label: Words, said: &str| choice(label.get(self.lang), said).with_style(ChoiceStyle::Key);
        let done = if self.is_hand_over { words!("Continue", "继续") } else { words!("Done", "完成") };
        let mut choices = vec![choice(done.get(self.lang), "done").with_style(ChoiceStyle::Allow)];
        let Some(page) = self.keypad else { return choices };
        choices.extend([
            key(words!("Back", "返回"), "back"),
            key(words!("Home", "桌面"), "home"),
            key(Words::same("▲"), "up"),
            key(Words::same("▼"), "down"),
            key(words!("Enter", "回车"), "enter"),
            key(words!("Secret", "密码"), "secret"),
            key(words!("Grid", "网格"), "grid"),
            key(words!("Look", "刷新"), "look"),
            key(words!("Help", "帮助"), "help"),
            key(words!("More", "更多"), "more"),
        ]);
        let screen = &self.sight.screen;
        let controls = screen.elements().iter().filter(|element| {
            let takes_taps = element.clickable || element.editable || element.is_from_pixels();
            takes_taps && !element.disabled && !element.covered
        });
        let numbers: Vec<_> = controls.map(|element| element.n.to_string()).collect();
        let pages: Vec<_> = numbers.chunks(NUMBER_BUTTONS).collect();
        let shown = pages.get(page % pages.len().max(1)).copied().unwrap_or_default();
        choices.extend(shown.iter().map(|number| key(Words::same(number), number)));
        choices
    }
}

pub(crate) fn vendor_sees() -> Words {
    words!("I keep no copy, but a chat app's vendor sees it.", "我不会保存，但聊天应用的平台能看到。")
}

/// What is enough for most logins.
pub(crate) fn first_help(is_hand_over: bool) -> Words {
    let (opening, end) = if is_hand_over {
        (words!("Do it on the phone, or send:", "请在手机上完成，或发送："), words!("continue", "继续"))
    } else {
        (words!("You are driving. Send:", "现在由你操作。可发送："), words!("done", "完成"))
    };
    let vendor = vendor_sees();
    words!(
        "{opening}\n12 – taps that number\ntype hello – types it\nsecret abc123 – types a password. {vendor}\n{end} – when you have finished\nhelp – all the rest",
        "{opening}\n12 – 点按该编号\n输入 你好 – 输入文字\n密码 abc123 – 输入密码。{vendor}\n{end} – 操作完成\n帮助 – 其他操作";
        opening, vendor, end
    )
}

pub(crate) fn full_help() -> Words {
    let vendor = vendor_sees();
    words!(
        "12, C7, tap Sign in – tap\nhold 12 – long press\ntype hello, clear – a field's text\nsecret abc123 – a password. {vendor}\nup, down, left, right – scroll\ndrag B9 to F9, drag 12 to 62%\nback, home, recents, enter\nopen Mail – an app\ngrid – cells on or off\nlook – a new picture\ntell … – your words, to the model\ndone, cancel – finish, give up",
        "12、C7、点 登录 – 点按\n长按 12\n输入 你好、清空 – 输入框的文字\n密码 abc123 – 输入密码。{vendor}\n上滑、下滑、左滑、右滑\n拖 B9 到 F9、拖 12 到 62%\n返回、桌面、最近任务、回车\n打开 邮箱\n网格 – 显示或隐藏\n刷新 – 新的图片\n告诉 … – 转告模型\n完成、取消 – 结束、放弃";
        vendor
    )
}

/// For other words from someone who can drive.
pub(crate) fn reminder() -> Words {
    words!(
        "I kept nothing of that; if it held a password, delete it. Send a number, “type …”, “secret …”, “tell …” for the model, “done” or “help”.",
        "这条消息我没有保存；如含有密码，请删除。可发送编号、“输入 …”、“密码 …”、“告诉 …”（转告模型）、“完成”或“帮助”。"
    )
}
