//! An answer's characters arrive as they were, as each vendor's app draws them.

use crate::rig::{Rig, for_vendors};
use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};
use tapline_base::Part;
use tapline_channels::StyledText;
use tapline_testkit::chat::{Fake, Media, Vendor};

const EXAMPLES: [&str; 12] = [
    "138****5678, 139****1234",
    "张**，李**和王*明 **** **** 1234",
    "3. three\n7. seven\n7) again\n\n2024. A year",
    "2*3*4 and 5 * 6 * 7, 2**8 or 2**9, *#06#",
    "__init__.py, _a_, a_b_c, ~5~ ~~6~~",
    r"C:\Users\*\_x \\nas\share\",
    "&amp; &#65; &copy; <b>x</b> <!-- y -->",
    "- 5 degrees\n+ 3\n> 4\n# 1\n===\n---\n***",
    "[1]: note\n[a](b \"c\") ![d](e) <f@g>",
    "|a|b|\n|-|-|\n|1|2|3|",
    "a\n\n    indented\nit`s :100: ``",
    "```\nnever closed",
];
const SCRAPS: [&str; 34] = [
    "*", "**", "****", "_", "__", "`", "```", "~", "~~", "\\", "#", "-", "+", ">", "<", "=", "|", "[", "]",
    "(", ")", ":", "&amp;", "@", "/", "1.", "7) ", "138", "a", "的😀", " ", "    ", "\n", "\n\n",
];

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

/// All that the owner can read of a reply.
async fn shown<V: Vendor>(fake: &Fake<V>, rig: &mut Rig, part: Part) -> String {
    fake.say(7, format!("after {}", fake.sent(7).len()));
    let order = rig.hear().await;
    let before = fake.sent(7).len();
    rig.reply(&order, vec![part]).await.unwrap();
    let sent = fake.sent(7).split_off(before);
    match sent.last().and_then(|last| last.media.clone()) {
        Some(Media::File(_, whole)) => String::from_utf8(whole).unwrap(),
        _ => sent.into_iter().map(|piece| piece.text).collect::<Vec<_>>().join("\n"),
    }
}

async fn nothing_is_lost<V: Vendor>() {
    let fake = Fake::<V>::start().await;
    let mut rig = Rig::connect(&fake).await;
    for example in EXAMPLES {
        let shown = shown(&fake, &mut rig, Part::Markdown(example.into())).await;
        assert_eq!(shown.replace("\n\n", "\n"), example.replace("\n\n", "\n"), "on {}", V::NAME);
    }
    let mut runner = TestRunner::deterministic();
    for round in 0..120 {
        let most = if round % 30 == 0 { 4000 } else { 14 };
        let scraps = prop::collection::vec(prop::sample::select(&SCRAPS[..]), most / 2..most);
        let text = scraps.new_tree(&mut runner).unwrap().current().concat() + "z";
        for part in [Part::Markdown(text.clone()), Part::Text(text.clone()), Part::Untrusted(text.clone())] {
            let meant = StyledText::of(std::slice::from_ref(&part)).plain();
            let shown = shown(&fake, &mut rig, part.clone()).await;
            assert_eq!(without_spaces(&shown), without_spaces(&meant), "{part:?} on {}", V::NAME);
        }
    }
}

#[tokio::test]
async fn on_any_vendor() {
    for_vendors!(nothing_is_lost);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 3000, ..Default::default() })]

    /// The console and the voice show this same text.
    #[test]
    fn only_the_marks_around_formatted_words_are_left_out(scraps in prop::collection::vec(prop::sample::select(&SCRAPS[..]), 0..20)) {
        let source = scraps.concat();
        let styled = StyledText::of(&[Part::Markdown(source.clone())]);
        let unmarked = |text: &str| without_spaces(text).replace(['*', '`'], "");
        prop_assert_eq!(unmarked(&styled.plain()), unmarked(&source));
        if styled.runs().all(|(_, style)| style == Default::default()) {
            prop_assert_eq!(styled.plain(), source.trim_end());
        }
    }
}
