use proptest::{prelude::*, test_runner::RngSeed};
use tapline_car::{
    CarSettings,
    Direction::{self, Back, Forward, Left, Right, Stop},
    Phrases,
};

fn expect(settings: &CarSettings, direction: Option<Direction>, texts: &str) {
    let phrases = Phrases::new(settings);
    let wrong: Vec<_> =
        texts.split('|').filter(|text| phrases.find(text).direction.ok() != direction).collect();
    assert!(wrong.is_empty(), "not {direction:?}: {wrong:?}");
}

#[test]
fn orders_and_their_homophones_are_understood() {
    for (direction, texts) in [
        (Forward, "前进|钱进|前近|千斤|前景|前進|向前进|请往前开一点|小车，前进！|前进前进|往前走|qian jin"),
        (
            Forward,
            "Forward.|ＦＯＲＷＡＲＤ|go forwards|Go straight ahead, please|foreword|go forward right now",
        ),
        (
            Back,
            "后退|后腿|厚退|後退|到车|往后退|倒车吧|back|Go back.|back up a little bit|reverse|move backwards",
        ),
        (
            Left,
            "左转|做转|左钻|左轉|向左转|往左拐|左转弯|左|Left!|turn left|turn left right now|go to the left",
        ),
        (Right, "右转|有转|又赚|右撞|向右转|右拐|right|Write.|turn right now|\u{feff}Turn  Right\r\n"),
        (
            Stop,
            "停|停止|停滞|亭子|停下来|快停车|别动|别前进了，停|STOP|stop it|don't move|break|forward, no, stop",
        ),
    ] {
        expect(&CarSettings::default(), Some(direction), texts);
    }
}

#[test]
fn near_misses_and_refusals_move_nothing() {
    for texts in [
        "|  |。|请|吧|go|please|you|right now|Thank you.|[BLANK_AUDIO]",
        "不要前进|别后退|不前进|不许左转|先别往右|千万别倒车|不用向前了|没让你后退|前进不了|禁止右转",
        "don't go forward|Don’t turn left|dont go back|do not reverse|never go right|no, left|not left",
        "左右|前后|前进后退|左转还是右转|left right|forward or back|left, I mean right",
        "钱|做|有|厚|后来|以前|前天|后天|强劲|抢镜|作业|坐船|邮政|有钱|朋友|今天天气挺好|千金难买|我想做|前进吗",
        "I left my keys|all right|that's right|be right back|looking forward to it|light|lift|bag|black|backpack|top|bright",
    ] {
        expect(&CarSettings::default(), None, texts);
    }
    expect(&CarSettings::default(), None, &format!("{} don't", "left ".repeat(200)));
}

#[test]
fn own_keywords_replace_ours_and_stop_wins_a_tie() {
    let list = |words: &[&str]| words.iter().map(|word| (*word).to_owned()).collect();
    let settings = CarSettings {
        forward: list(&["冲啊", " Go ", "", "whoa"]),
        left: list(&["port，绕圈"]),
        right: list(&["绕圈"]),
        stop: list(&["whoa"]),
        ..CarSettings::default()
    };
    expect(&settings, Some(Forward), "冲啊|葱啊|go");
    expect(&settings, Some(Left), "port");
    expect(&settings, Some(Back), "go back");
    expect(&settings, Some(Stop), "whoa|stop|停");
    expect(&settings, None, "前进|绕圈");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn nothing_around_a_stop_or_a_refusal_makes_a_move(
        before in "(前进|left |请|往后|go |\\PC){0,5}",
        word in "停|stop|不要|别|don't|not",
        after in "(右转|back |吧|\\PC){0,5}",
    ) {
        let found = Phrases::new(&CarSettings::default()).find(&format!("{before} {word} {after}")).direction.ok();
        prop_assert!(found == Some(Stop) || found.is_none() && word != "停" && word != "stop");
    }
}
