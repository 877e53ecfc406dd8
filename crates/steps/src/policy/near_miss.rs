//! Where a label that was read from pixels must match to the letter.

use super::{
    apps,
    lexicon::{Meaning, meaning},
    scene::price_in,
};
use tapline_base::Pattern;
use tapline_screen::{Element, Screen};

/// A page with such words may list people.
static ADDRESSING: Pattern = Pattern::new(
    r"(?i)^to\b|\b(?:contacts?|recipients?|payees?|friends?|people|send|share|forward|transfer|pay|call|invite|chats?)\b|联系人|通讯录|收[件款]人|发送|分享|转[发账]",
);

/// On any screen at all.
pub fn could_be_risky(label: &str) -> bool {
    meaning(label, |_| true) != Meaning::Unknown || price_in(label).is_some()
}

pub fn could_name_a_recipient(screen: &Screen, element: &Element, label: &str) -> bool {
    let is_full_name =
        label.contains(' ') && label.split_whitespace().all(|word| word.starts_with(char::is_uppercase));
    let lists_people = screen.elements().iter().any(|other| ADDRESSING.is_match(other.label()));
    is_full_name || label.contains('@') || lists_people || apps::is_messenger(&element.package)
}
