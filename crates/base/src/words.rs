//! Text that the owner reads exists in both languages, or it does not compile.

use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Lang {
    #[default]
    En,
    Zh,
}

impl Lang {
    /// The language that a person wrote in, or `None` if the text does not tell (`/help`, `#tap`, `42`).
    /// Quoted text is left out: it is what to type or tap, not how the person speaks.
    pub fn of_text(text: &str) -> Option<Self> {
        if text.trim_start().starts_with(['#', '＃']) || text.contains("\n#") {
            return None;
        }
        let spoken: String = text.split(['"', '“', '”', '「', '」']).step_by(2).collect();
        let han = spoken.chars().filter(|c| crate::text::is_han(*c)).count();
        let latin_words = spoken
            .split(|c: char| !c.is_ascii_alphabetic() && c != '/')
            .filter(|word| word.len() > 1 && !word.starts_with('/'))
            .count();
        let opens_in_han = spoken.trim_start().starts_with(crate::text::is_han);
        match (han, latin_words) {
            (0, 0) => None,
            _ if opens_in_han || han > 2 * latin_words + 2 => Some(Self::Zh),
            (1.., 0) => Some(Self::Zh),
            _ => Some(Self::En),
        }
    }

    /// From a tag such as `zh-Hans-CN` or `en_US.UTF-8`.
    pub fn of_locale(tag: &str) -> Self {
        if tag.to_ascii_lowercase().starts_with("zh") { Self::Zh } else { Self::En }
    }
}

/// One sentence in English and Chinese; make it with [`words!`](crate::words). It is also the
/// error type of whatever ends up before the owner. Logs and models get the English.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Words {
    pub en: String,
    pub zh: String,
}

impl Words {
    /// Text that has no translation, such as a name.
    pub fn same(text: impl Into<String>) -> Self {
        let en = text.into();
        Self { zh: en.clone(), en }
    }

    pub fn get(&self, lang: Lang) -> &str {
        match lang {
            Lang::En => &self.en,
            Lang::Zh => &self.zh,
        }
    }

    /// This sentence, then another.
    #[must_use]
    pub fn then(self, next: &Self) -> Self {
        Self { en: format!("{} {}", self.en, next.en), zh: self.zh + &next.zh }
    }
}

impl fmt::Display for Words {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.en)
    }
}

impl std::error::Error for Words {}

/// `words!("Opened {app}.", "已打开{app}。")`. Nested [`Words`] go after a semicolon, and appear
/// in each sentence's own language: `words!("Failed: {why}", "失败：{why}"; why)`.
#[macro_export]
macro_rules! words {
    ($en:literal, $zh:literal $(; $($nested:ident),+)? $(,)?) => {
        $crate::Words {
            en: format!($en $($(, $nested = $nested.en)+)?),
            zh: format!($zh $($(, $nested = $nested.zh)+)?),
        }
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_words_keep_their_language() {
        let (why, tries) = (words!("locked", "已锁定"), 2);
        let said = words!("{tries}: {why}", "{tries}：{why}"; why);
        assert_eq!((said.get(Lang::En), said.get(Lang::Zh)), ("2: locked", "2：已锁定"));
    }

    #[test]
    fn language_follows_the_sentence_not_the_names_in_it() {
        for (text, lang) in [
            ("open 微信", Some(Lang::En)),
            ("打开 Google Play Store", Some(Lang::Zh)),
            ("type \"今天天气很好，我们出去玩\"", Some(Lang::En)),
            ("Chrome里搜一下今天的天气", Some(Lang::Zh)),
            ("/later 截图", Some(Lang::Zh)),
            ("/help", None),
        ] {
            assert_eq!(Lang::of_text(text), lang, "{text}");
        }
    }
}
