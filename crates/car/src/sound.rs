//! Text as it sounds: a Chinese character is its pinyin without tone, and an English word is itself.

use pinyin::ToPinyin;
use tapline_base::text::{fold, is_han};

/// As likely as a match, since a recogniser picks among them by guessing.
const SAME_SOUND: f32 = 0.97;
const NEAR_SOUND: f32 = 0.87;

/// What recognisers write for English orders that come without a sentence around them.
const HOMOPHONES: [(&str, &str); 9] = [
    ("write", "right"),
    ("rite", "right"),
    ("wright", "right"),
    ("foreword", "forward"),
    ("forwards", "forward"),
    ("backwards", "backward"),
    ("strait", "straight"),
    ("break", "brake"),
    ("stopped", "stop"),
];
/// Sounds that many speakers do not tell apart.
const FUZZY_INITIALS: [(&str, &str); 5] = [("zh", "z"), ("ch", "c"), ("sh", "s"), ("n", "l"), ("f", "h")];

#[derive(Clone, Debug)]
pub(crate) struct SpokenWord {
    written: String,
    sound: String,
    /// With the fuzzy sounds made one.
    fuzzy_sound: String,
    pub han: bool,
}

impl SpokenWord {
    /// 1 for the same word, 0 for one that does not sound like it.
    pub fn similarity(&self, other: &Self) -> f32 {
        if self.written == other.written {
            1.0
        } else if self.sound == other.sound {
            SAME_SOUND
        } else if self.han && other.han && self.fuzzy_sound == other.fuzzy_sound {
            NEAR_SOUND
        } else {
            0.0
        }
    }

    fn word(written: &str) -> Self {
        let sound =
            HOMOPHONES.iter().find(|(heard, _)| *heard == written).map_or(written, |(_, meant)| meant);
        Self { written: written.into(), sound: sound.into(), fuzzy_sound: String::new(), han: false }
    }

    fn character(written: char) -> Self {
        let sound = written.to_pinyin().map_or_else(|| written.into(), |pinyin| pinyin.plain().to_owned());
        let merged = |(from, to): &(&str, &str)| Some(format!("{to}{}", sound.strip_prefix(from)?));
        let mut fuzzy_sound = FUZZY_INITIALS.iter().find_map(merged).unwrap_or_else(|| sound.clone());
        // Nobody hears "qiang" for "qian": their vowels differ too.
        if ["ang", "eng", "ing"].iter().any(|end| fuzzy_sound.ends_with(end))
            && !fuzzy_sound.ends_with("iang")
        {
            fuzzy_sound.pop();
        }
        Self { written: written.into(), sound, fuzzy_sound, han: true }
    }
}

pub(crate) fn spoken_words(text: &str) -> Vec<SpokenWord> {
    let mut spaced = String::new();
    for c in fold(text).chars().filter(|c| *c != '\'') {
        match c {
            _ if is_han(c) => spaced.extend([' ', c, ' ']),
            _ if c.is_alphanumeric() => spaced.push(c),
            _ => spaced.push(' '),
        }
    }
    let unit = |word: &str| {
        word.chars().find(|c| is_han(*c)).map_or_else(|| SpokenWord::word(word), SpokenWord::character)
    };
    spaced.split_whitespace().map(unit).collect()
}
