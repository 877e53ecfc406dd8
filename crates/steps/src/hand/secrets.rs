//! Masks the secrets that the owner has typed, wherever they turn up later. They are kept in
//! memory alone, so a restart forgets them.

use crate::Executor;
use parking_lot::RwLock;
use std::collections::VecDeque;
use tapline_base::{Pattern, Secret, text::fold};
use tapline_screen::{Node, Tree};

const MASK: &str = "(secret)";
const KEPT: usize = 32;
/// A shorter secret is part of too many other texts, and is masked only in a field.
const DISTINCT_CHARS: usize = 4;

#[derive(Default)]
pub(crate) struct Secrets {
    typed: RwLock<VecDeque<Secret>>,
    /// Also PINs and what was refused. These are masked only in the owner's messages: masking a
    /// PIN on screens would show what it is.
    sent: RwLock<VecDeque<Secret>>,
}

fn keep(all: &RwLock<VecDeque<Secret>>, secret: &Secret) {
    if !secret.is_empty() {
        let mut all = all.write();
        all.retain(|other| other != secret);
        all.truncate(KEPT - 1);
        all.push_front(secret.clone());
    }
}

impl Secrets {
    pub fn add(&self, secret: &Secret) {
        keep(&self.typed, secret);
        keep(&self.sent, secret);
    }

    pub fn mask_tree(&self, tree: &mut Tree) {
        for secret in self.typed.read().iter() {
            let wanted = squeezed(secret.expose());
            for window in &mut tree.windows {
                mask_text(&mut window.title, secret, &wanted);
                window.root.iter_mut().for_each(|root| mask_nodes(root, secret, &wanted));
            }
        }
    }
}

impl Executor {
    /// An owner has sent it, whether or not it is typed.
    pub fn note_secret(&self, secret: &Secret) {
        keep(&self.secrets.sent, secret);
    }

    /// An owner's message without the secrets and PINs that they have sent.
    pub fn mask_message(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for secret in self.secrets.sent.read().iter() {
            let wanted = squeezed(secret.expose());
            if wanted.bytes().all(|byte| byte.is_ascii_digit()) {
                text = mask_number(&text, &wanted);
            } else {
                mask_text(&mut text, secret, &wanted);
            }
        }
        text
    }

    /// `text` without the secrets that an owner has typed by hand.
    pub fn mask_secrets(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for secret in self.secrets.typed.read().iter() {
            mask_text(&mut text, secret, &squeezed(secret.expose()));
        }
        text
    }
}

/// Whether a picture must be black where this node is.
pub(crate) fn is_masked(node: &Node) -> bool {
    node.texts().iter().any(|text| text.contains(MASK))
}

fn mask_nodes(root: &mut Node, secret: &Secret, wanted: &str) {
    // A code is often spread over one box for each character.
    let is_box = |node: &Node| node.editable && node.text.chars().count() == 1;
    let in_boxes: String = root.walk().filter(|node| is_box(node)).map(|node| &*node.text).collect();
    let is_spread = squeezed(&in_boxes).contains(wanted);
    let mut pending = vec![root];
    while let Some(node) = pending.pop() {
        if is_spread && is_box(node) || node.editable && squeezed(&node.text) == wanted && !wanted.is_empty()
        {
            node.text = MASK.into();
        }
        for text in node.texts_mut() {
            mask_text(text, secret, wanted);
        }
        pending.extend(&mut node.children);
    }
}

fn mask_text(text: &mut String, secret: &Secret, wanted: &str) {
    if wanted.chars().count() < DISTINCT_CHARS || !squeezed(text).contains(wanted) {
        return;
    }
    // First in the whole text, since a secret may itself have several lines.
    let masked = text.replace(secret.expose(), MASK);
    let holds_it = |line: &str| squeezed(&line.replace(MASK, "\0")).contains(wanted);
    let lines: Vec<_> = masked.split('\n').map(|line| if holds_it(line) { MASK } else { line }).collect();
    *text = lines.join("\n");
}

/// Only the whole number, since a phone number may hold a PIN's digits by chance.
fn mask_number(text: &str, wanted: &str) -> String {
    static NUMBER: Pattern = Pattern::new(r"[0-9０-９](?: ?[0-9０-９])*");
    let mut masked = text.to_owned();
    let found: Vec<_> = NUMBER.find_iter(text).filter(|_| wanted.len() >= DISTINCT_CHARS).collect();
    for number in found.iter().rev() {
        let digits = number.as_str();
        if squeezed(digits) == wanted || digits.split(' ').any(|part| squeezed(part) == wanted) {
            masked.replace_range(number.range(), MASK);
        }
    }
    masked
}

/// Fields put a code in capitals or in groups, and text that is read from pixels gains spaces.
fn squeezed(text: &str) -> String {
    fold(text).replace([' ', '-'], "")
}
