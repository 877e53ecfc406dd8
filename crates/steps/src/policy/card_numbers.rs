//! Masks the card numbers on a screen before anyone is shown it.

use std::borrow::Cow;
use tapline_base::cards;
use tapline_screen::{Node, Tree};

pub fn mask(tree: &mut Tree) {
    let mut pending: Vec<&mut Node> = tree.windows.iter_mut().flat_map(|window| &mut window.root).collect();
    while let Some(node) = pending.pop() {
        for text in node.texts_mut() {
            if let Cow::Owned(masked) = cards::mask(text) {
                *text = masked;
            }
        }
        mask_split_number(&mut node.children);
        pending.extend(&mut node.children);
    }
}

/// Whether a picture must be black where this node is.
pub fn is_masked(node: &Node) -> bool {
    node.texts().iter().any(|text| text.contains(cards::MASK_START))
}

/// A picture of a card, or a form, may give each four digits a view of their own.
fn mask_split_number(siblings: &mut [Node]) {
    let is_group = |node: &Node| node.text.len() == 4 && node.text.bytes().all(|byte| byte.is_ascii_digit());
    let side_by_side = |a: &Node, b: &Node| is_group(a) && is_group(b) && a.bounds.top == b.bounds.top;
    for groups in siblings.chunk_by_mut(side_by_side).filter(|groups| groups.len() == 4) {
        let number: String = groups.iter().map(|group| group.text.as_str()).collect();
        if let Cow::Owned(masked) = cards::mask(&number) {
            groups.iter_mut().for_each(|group| group.text.clone_from(&masked));
        }
    }
}
