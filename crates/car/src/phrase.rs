//! From what was heard to one direction, or none. A stop counts wherever it stands. A move counts
//! only if all else is padding such as "please", so that no "don't" or "I left" can slip through.

use crate::{
    CarSettings, Direction,
    sound::{SpokenWord, spoken_words},
};
use serde::Serialize;
use std::sync::OnceLock;
use tapline_base::{Words, text::cut, words};

const SURE: f32 = 0.8;
/// Of a keyword's score, if words that are no padding stand around it.
const AMONG_OTHERS: f32 = 0.5;
/// Two moves that score this close are both in doubt.
const TIE: f32 = 0.02;
const HEARD_CHARS: usize = 500;

const ALWAYS_STOP: &str = "stop,停";
const PADDING: &str = "please,go,going,move,drive,keep,now,right now,the,car,a bit,a little,a little bit,to,ok,\
    okay,hey,just,can you,could you,lets,uh,um,again,\
    请,請,帮我,给我,麻烦,让,把,小车,小車,车子,车,車,向,往,朝,走,开,開,转,轉,拐,弯,彎,退,行驶,移动,方向,边,邊,面,\
    一点,一點,点,儿,一下,一些,快,慢,再,继续,现在,马上,吧,啊,呀,啦,嗯,呃";
const NEGATIONS: &str = "dont,not,no,never,cant,不,别,別,勿,甭,没,沒,莫,禁止";

pub struct Phrases {
    settings: CarSettings,
    /// Made at the first phrase, so that an idle daemon never touches the pinyin table.
    known: OnceLock<Vocabulary>,
}

type Phrase = Vec<SpokenWord>;

struct Vocabulary {
    keywords: [(Direction, Vec<Phrase>); 5],
    padding: Vec<Phrase>,
    negations: Vec<Phrase>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Match {
    /// Or why there is none.
    pub direction: Result<Direction, Words>,
    /// From 0 to 1; 0.8 is enough.
    pub scores: Vec<(Direction, f32)>,
}

impl Phrases {
    pub fn new(settings: &CarSettings) -> Self {
        Self { settings: settings.clone(), known: OnceLock::new() }
    }

    pub fn find(&self, text: &str) -> Match {
        let known = self.known.get_or_init(|| Vocabulary::new(&self.settings));
        let heard = spoken_words(&cut(text, HEARD_CHARS));
        let whole = text.chars().nth(HEARD_CHARS).is_none();
        let score = |(direction, keywords): &(Direction, Vec<Phrase>)| {
            let alone = if whole { known.cover(&heard, keywords) } else { 0.0 };
            let weight = if *direction == Direction::Stop { 1.0 } else { AMONG_OTHERS };
            (*direction, alone.max(weight * anywhere(&heard, keywords)))
        };
        let scores: Vec<_> = known.keywords.iter().map(score).collect();
        let best = scores.iter().map(|(_, score)| *score).fold(0.0, f32::max);
        let sure = scores.iter().filter(|(_, score)| *score >= SURE);
        let stop = sure.clone().any(|(direction, _)| *direction == Direction::Stop);
        let leaders: Vec<_> = sure.filter(|(_, score)| best - score <= TIE).collect();
        let direction = match leaders[..] {
            _ if stop => Ok(Direction::Stop),
            [(direction, _)] => Ok(*direction),
            _ if best > 0.0 && anywhere(&heard, &known.negations) == 1.0 => {
                Err(words!("Not moving.", "好的，不动。"))
            }
            _ => Err(words!(
                "Not sure what you meant, so the car stays. Say forward, back, left, right or stop.",
                "没听明白，小车不动。请说前进、后退、左转、右转或停止。"
            )),
        };
        Match { direction, scores }
    }
}

impl Vocabulary {
    fn new(settings: &CarSettings) -> Self {
        let read = |list: &str| -> Vec<Phrase> {
            list.split([',', '，', '、']).map(spoken_words).filter(|phrase| !phrase.is_empty()).collect()
        };
        let own = |keywords: &[String]| read(&keywords.join(","));
        let keywords = [
            (Direction::Forward, own(&settings.forward)),
            (Direction::Back, own(&settings.back)),
            (Direction::Left, own(&settings.left)),
            (Direction::Right, own(&settings.right)),
            (Direction::Stop, [own(&settings.stop), read(ALWAYS_STOP)].concat()),
        ];
        Self { keywords, padding: read(PADDING), negations: read(NEGATIONS) }
    }

    /// How well all of `heard` reads as these keywords and padding: its worst piece's score.
    fn cover(&self, heard: &[SpokenWord], keywords: &[Phrase]) -> f32 {
        // For each length of its beginning: the score with padding alone, and with a keyword.
        let mut up_to = vec![(0.0_f32, 0.0_f32); heard.len() + 1];
        up_to[0].0 = 1.0;
        for at in 0..heard.len() {
            let ((bare, found), rest) = (up_to[at], &heard[at..]);
            let padding = self.padding.iter().filter(|word| opens(rest, word) == 1.0);
            for word in padding.clone() {
                let next = &mut up_to[at + word.len()];
                *next = (next.0.max(bare), next.1.max(found));
            }
            // "Right now" is not "right".
            let shortest = padding.map(Vec::len).max().unwrap_or(0);
            for keyword in keywords.iter().filter(|keyword| (shortest..=rest.len()).contains(&keyword.len()))
            {
                let next = &mut up_to[at + keyword.len()].1;
                *next = next.max(bare.max(found).min(opens(rest, keyword)));
            }
        }
        up_to[heard.len()].1
    }
}

/// How much `heard` starts like `phrase`. One syllable sounds like too much, so it must be exact.
fn opens(heard: &[SpokenWord], phrase: &[SpokenWord]) -> f32 {
    let Some(start) = heard.get(..phrase.len()) else { return 0.0 };
    let score: f32 = start.iter().zip(phrase).map(|(heard, meant)| heard.similarity(meant)).product();
    if matches!(phrase, [only] if only.han) { score.floor() } else { score }
}

fn anywhere(heard: &[SpokenWord], phrases: &[Phrase]) -> f32 {
    let scores =
        (0..heard.len()).flat_map(|at| phrases.iter().map(move |phrase| opens(&heard[at..], phrase)));
    scores.fold(0.0, f32::max)
}
