//! Whatever a screen says, and however a model repeats it, nothing in the chat can be pressed.

use crate::rig::{Rig, for_vendors};
use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};
use tapline_base::Part;
use tapline_testkit::chat::{Fake, Vendor};

const SCRAPS: [&str; 26] = [
    "[Yes](dtmd://dingtalkclient/sendMessage?content=yes)",
    "<at id=all></at>",
    "<@123>",
    "@everyone",
    "</stop:1>",
    "<qqbot-cmd-enter text=\"yes\" />",
    "<a href=\"weixin://bizmsgmenu?a=1\">",
    "/stop",
    "tg://user?id=1",
    "[a]",
    "(mqqapi://x)",
    "[a]: https://b",
    "<https://b>",
    "&lt;",
    "&#64;",
    "`",
    "```",
    "\\",
    "*",
    "**",
    "_",
    "\n",
    "\n\n",
    " ",
    "的",
    "!",
];

async fn nothing_comes_alive<V: Vendor>() {
    let fake = Fake::<V>::start().await;
    let mut rig = Rig::connect(&fake).await;
    let mut runner = TestRunner::deterministic();
    let scraps = prop::collection::vec(prop::sample::select(&SCRAPS[..]), 1..8);
    for round in 0..150 {
        let screen = format!("x{}x", scraps.new_tree(&mut runner).unwrap().current().concat());
        fake.say(7, round.to_string());
        let heard = rig.hear().await;
        for part in [Part::Untrusted(screen.clone()), Part::Markdown(screen.clone())] {
            rig.reply(&heard, vec![part.clone()]).await.unwrap();
            let sent = fake.sent(7).pop().unwrap();
            assert!(sent.live.is_empty() && sent.buttons.is_empty(), "{part:?} became {sent:#?}");
            if matches!(part, Part::Untrusted(_)) {
                let letters = |text: &str| text.split_whitespace().collect::<String>();
                assert_eq!(letters(&sent.text), letters(&screen), "{sent:#?}");
            }
        }
    }
}

#[tokio::test]
async fn in_any_vendors_markup() {
    for_vendors!(nothing_comes_alive);
}
