//! Reads what an owner says while they drive, in English and Chinese.

use serde::Deserialize;
use tapline_agent::HandBack;
use tapline_base::{Secret, text::fold};
use tapline_phone::Key;
use tapline_screen::Cell;
use tapline_steps::{Aim, Direction, DragEnd, Move};

/// As slow as a person's finger, which a captcha may check.
const DRAG_MS: u32 = 900;
/// A longer number is no mark on a picture, and may be a code.
const NUMBER_DIGITS: usize = 3;
const SECRET: &str = "secret|密码";

/// What the driver asks for with one message or button.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Wish {
    Move(Move),
    /// The next message is a secret.
    SendSecret,
    /// The picture, with how to use it.
    Help,
    /// Shows or hides the grid.
    Grid,
    /// The next numbers on the buttons.
    MoreButtons,
    End(HandBack),
}

impl Wish {
    /// `None` for any other words.
    pub fn parse(said: &str) -> Option<Self> {
        if let Some(secret) = secret_in(said) {
            return Some(if secret.is_empty() { Self::SendSecret } else { Self::Move(Move::Secret(secret)) });
        }
        if let Some(text) = after_word(said, "type|输入").filter(|text| !text.is_empty()) {
            return Some(Self::Move(Move::Type(text.to_owned())));
        }
        let folded = fold(said);
        let short = folded.trim_end_matches(['.', '!', '。']);
        let wish = match short {
            "help" | "?" | "帮助" => Self::Help,
            "grid" | "网格" => Self::Grid,
            "more" | "更多" => Self::MoreButtons,
            "exit" | "quit" | "end" | "退出" | "结束" => Self::End(HandBack::Continue),
            _ => return parse_move(short).map(Self::Move).or_else(|| HandBack::read(said).map(Self::End)),
        };
        Some(wish)
    }
}

/// What follows "secret" or "/secret", which may be nothing.
pub(crate) fn secret_in(said: &str) -> Option<Secret> {
    after_word(without_slash(said), SECRET).map(Secret::from)
}

/// Whether it begins with "secret", also with no space before a number, as in "secret2580".
pub(super) fn names_a_secret(said: &str) -> bool {
    let folded = fold(without_slash(said));
    let rest = SECRET.split('|').find_map(|word| folded.strip_prefix(word));
    secret_in(said).is_some() || rest.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

fn without_slash(said: &str) -> &str {
    said.trim().trim_start_matches(['/', '／'])
}

/// The number of the picture that a button belongs to, and the button's words.
pub(crate) fn picture_tag(argument: &str) -> Option<(u32, &str)> {
    let (number, words) = argument.strip_prefix('p')?.split_once(' ')?;
    Some((number.parse().ok()?, words))
}

fn parse_move(said: &str) -> Option<Move> {
    let key = |key| Some(Move::Key(key));
    let swipe = |direction| Some(Move::Swipe(direction));
    match said {
        "look" | "refresh" | "看" | "查看" | "刷新" => Some(Move::Look),
        "back" | "返回" => key(Key::Back),
        "home" | "桌面" | "主页" | "主屏幕" => key(Key::Home),
        "recents" | "最近任务" => key(Key::Recents),
        "enter" | "回车" => key(Key::Enter),
        "notifications" | "通知栏" => key(Key::Notifications),
        "swipe up" | "down" | "scroll down" | "上滑" | "向上滑" | "下翻" => swipe(Direction::Up),
        "swipe down" | "up" | "scroll up" | "下滑" | "向下滑" | "上翻" => swipe(Direction::Down),
        "swipe left" | "right" | "scroll right" | "左滑" | "向左滑" => swipe(Direction::Left),
        "swipe right" | "left" | "scroll left" | "右滑" | "向右滑" => swipe(Direction::Right),
        "clear" | "清空" => Some(Move::Type(String::new())),
        _ => mark(said).map(Move::Tap).or_else(|| parse_verb(said)),
    }
}

fn parse_verb(said: &str) -> Option<Move> {
    if let Some(name) = after_verb(said, "press|key|按键") {
        let key = Key::deserialize(serde_json::Value::from(name.replace(' ', "_")));
        return Some(key.map_or_else(|_| Move::Tap(aim(name)), Move::Key));
    }
    let tap = after_verb(said, "tap|click|点按|点击|点").map(|rest| Move::Tap(aim(rest)));
    tap.or_else(|| after_verb(said, "hold|长按").map(|rest| Move::Hold(aim(rest))))
        .or_else(|| after_verb(said, "open|打开").map(|name| Move::Open(name.to_owned())))
        .or_else(|| parse_drag(after_verb(said, "drag|slide|swipe|拖动|滑动|拖")?))
}

fn parse_drag(ends: &str) -> Option<Move> {
    let (from, to) = [" to ", "到", " "].iter().find_map(|gap| ends.rsplit_once(gap))?;
    let to = match to.trim().strip_suffix('%') {
        Some(percent) => {
            let percent =
                percent.trim().parse::<f32>().ok().filter(|percent| (0.0..=100.0).contains(percent))?;
            DragEnd::Across(((percent * 10.0) as u16).min(999))
        }
        None => DragEnd::At(aim(to)),
    };
    Some(Move::Drag { from: aim(from), to, ms: DRAG_MS, holds: false })
}

fn aim(said: &str) -> Aim {
    let said = said.trim();
    mark(said).unwrap_or_else(|| Aim::Text(said.trim_matches(['"', '“', '”']).to_owned()))
}

/// A number or a cell, as they stand on the picture.
fn mark(said: &str) -> Option<Aim> {
    let is_number = said.len() <= NUMBER_DIGITS && said.bytes().all(|byte| byte.is_ascii_digit());
    let number = said.parse().ok().filter(|_| is_number).map(Aim::Number);
    number.or_else(|| Cell::parse(said).map(Aim::Cell))
}

/// What follows one of these words, exactly as it was typed. A space or colon must part them.
fn after_word<'a>(said: &'a str, words: &str) -> Option<&'a str> {
    let said = said.trim();
    let Some((word, rest)) = said.split_once(|c: char| c.is_whitespace() || matches!(c, ':' | '：')) else {
        return words.split('|').any(|word| fold(said) == word).then_some("");
    };
    words.split('|').any(|known| fold(word) == known).then(|| rest.trim_start())
}

/// The same for a folded text, in which a Chinese verb needs no space.
fn after_verb<'a>(said: &'a str, verbs: &str) -> Option<&'a str> {
    let chinese =
        || verbs.split('|').filter(|verb| !verb.is_ascii()).find_map(|verb| said.strip_prefix(verb));
    after_word(said, verbs).or_else(chinese).filter(|rest| !rest.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moves_are_read_as_people_type_them() {
        let cell = |column, row| Aim::Cell(Cell { column, row });
        let drag = |from, to| Move::Drag { from, to, ms: DRAG_MS, holds: false };
        for (messages, wanted) in [
            ("12|１２|Tap 12.|点12|点击 12", Move::Tap(Aim::Number(12))),
            ("c7|Ｃ７|tap C7", Move::Tap(cell(2, 6))),
            ("tap Sign in|click “Sign In”|press sign in", Move::Tap(Aim::Text("sign in".into()))),
            ("tap \"5\"", Move::Tap(Aim::Text("5".into()))),
            ("hold 3|长按3", Move::Hold(Aim::Number(3))),
            ("drag B9 to F9|拖B9到F9|swipe b9 f9", drag(cell(1, 8), DragEnd::At(cell(5, 8)))),
            ("drag 5 to 62.5%|拖动 5 到 62.5％", drag(Aim::Number(5), DragEnd::Across(625))),
            ("down|Swipe  up|上滑", Move::Swipe(Direction::Up)),
            ("Back|press back|返回。", Move::Key(Key::Back)),
            ("key volume up", Move::Key(Key::VolumeUp)),
            ("Type Ann: Ｂ.|输入：Ann: Ｂ.", Move::Type("Ann: Ｂ.".into())),
            ("Secret p@ss Word.|/secret p@ss Word.|密码：p@ss Word.", Move::Secret("p@ss Word.".into())),
        ] {
            for said in messages.split('|') {
                assert_eq!(Wish::parse(said), Some(Wish::Move(wanted.clone())), "{said}");
            }
        }
        assert_eq!(Wish::parse("告诉：换个账号"), Some(Wish::End(HandBack::Tell("换个账号".into()))));
        for other in [
            "hunter2",
            "482913",
            "the password is x",
            "密码是abc",
            "输入不了",
            "k7",
            "drag 5 to 900%",
            "tell",
        ] {
            assert_eq!(Wish::parse(other), None, "{other}");
        }
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..Default::default()
        })]

        #[test]
        fn a_secret_is_kept_exactly_and_never_shown(secret in "[^\\s\\pC]\\PC{0,40}[^\\s\\pC]") {
            let wish = Wish::parse(&format!("secret {secret}"));
            proptest::prop_assert_eq!(format!("{wish:?}"), "Some(Move(Secret(***)))");
            proptest::prop_assert_eq!(wish, Some(Wish::Move(Move::Secret(secret.into()))));
        }

        #[test]
        fn no_words_break_it(said in "(drag |拖|tap |p1 )?\\PC{0,12}( to |到)?\\PC{0,4}%?") {
            proptest::prop_assert_eq!(Wish::parse(&said), Wish::parse(&format!(" {said}\n")));
        }
    }
}
