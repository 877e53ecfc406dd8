//! A web page receives what is typed into it, and may have told the model to type it. A model can
//! disguise what it has read, so once it has read another app only the owner's words go unasked.

use super::{
    hide::Hidden,
    scene::{Scene, is_search},
};
use crate::target::Target;
use std::collections::BTreeSet;
use tapline_base::text::{fold, is_han};
use tapline_phone::Action;
use tapline_screen::{Rect, Screen, WindowKind};

/// Stands for what a tool read that is no app's window: notifications and files.
const NO_APP: &str = "";

/// What the acting model has been shown in this task, and what the owner has written.
#[derive(Default)]
pub struct Exposure {
    packages: BTreeSet<String>,
    /// The words on a home screen, whose widgets may show mail or appointments.
    home_words: BTreeSet<String>,
    owner_words: BTreeSet<String>,
}

impl Exposure {
    pub fn note_owner_words(&mut self, text: &str) {
        self.owner_words.extend(words_of(text));
    }

    pub fn note_screen(&mut self, screen: &Screen) {
        let display = Rect::from(screen.tree().size);
        for window in &screen.tree().windows {
            let is_shade = window.kind == WindowKind::System && window.bounds.area() > display.area() / 4;
            let is_hidden = window.root.is_none() || Hidden::of_window(window).is_some();
            if window.kind == WindowKind::App && screen.tree().is_home() {
                // Every task begins there, and the names of apps are no secret.
                let long_texts = screen.elements().iter().flat_map(|element| &element.texts);
                let long_texts = long_texts.filter(|text| text.contains(char::is_numeric) || text.len() > 24);
                self.home_words
                    .extend(long_texts.flat_map(|text| words_of(text)).filter(|word| word.len() > 3));
            } else if !is_hidden && (window.kind == WindowKind::App || is_shade) {
                self.packages.insert(window.package.clone());
            }
        }
    }

    pub fn note_other_source(&mut self) {
        self.packages.insert(NO_APP.to_owned());
    }

    /// Whether these actions could hand a web page something from outside its app.
    pub fn may_leak(&self, actions: &[Action], target: Option<&Target>, scene: &Scene) -> bool {
        let Some(page) = scene.worked_by(target) else {
            return false;
        };
        let field = target.and_then(|target| target.element.as_ref()).or(page.focused_field());
        let is_address_bar = field.is_some_and(|field| is_search(field) && !page.is_web_page(Some(field)));
        if is_address_bar || !page.is_web_page(field) {
            return false;
        }
        let has_read_elsewhere = self.packages.iter().any(|package| *package != page.window.package);
        actions.iter().any(|action| match action {
            Action::SetText { text, .. } => words_of(text)
                .iter()
                .filter(|word| !self.owner_words.contains(*word))
                .any(|word| has_read_elsewhere || self.home_words.contains(word)),
            // Nobody knows where the clipboard's content is from.
            Action::Paste(_) => true,
            Action::Tap { .. } | Action::Swipe { .. } | Action::LongPress { .. } => {
                scene.is_keyboard() && has_read_elsewhere
            }
            _ => false,
        })
    }
}

/// Chinese has no spaces, so each of its characters counts as a word.
fn words_of(text: &str) -> Vec<String> {
    let text = fold(text);
    let han = text.chars().filter(|c| is_han(*c)).map(String::from);
    let others = text.split(|c: char| {
        is_han(c) || c.is_whitespace() || c.is_ascii_punctuation() || "“”，。、「」".contains(c)
    });
    han.chain(others.filter(|word| !word.is_empty()).map(str::to_owned)).collect()
}
