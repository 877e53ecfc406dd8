//! Screens that say too little get the text of their pixels, before anything is hidden or judged.

mod draft;
mod misread;
mod typing;

pub(crate) use draft::Draft;
pub(crate) use misread::find_misread;
pub(crate) use typing::{is_for_a_password, named_text};

use crate::{Executor, Lease};
use std::sync::Arc;
use tapline_ocr::{Reader, State};
use tapline_phone::{Action, PhoneError, Settler};
use tapline_screen::{Element, Label, PixelText, Rect, Screen, Tree};

impl Executor {
    /// Without one, pixels only tell whether a screen has changed.
    pub fn set_reader(&self, reader: Arc<Reader>) {
        *self.reader.lock() = Some(reader);
    }

    pub(crate) fn settler(&self) -> Settler<'_> {
        Settler { phone: &*self.phone, clock: &self.clock, pixels: &self.pixels }
    }

    /// Takes the picture out of `tree`, and puts its text in.
    pub(crate) async fn read_pixels(&self, tree: &mut Tree) -> Result<(), PhoneError> {
        let picture = tree.pixels.as_mut().and_then(|pixels| pixels.picture.take());
        let Some((picture, reader)) = picture.zip(self.reader.lock().clone()) else { return Ok(()) };
        let mut areas = tree.unread_areas();
        areas.retain(|(window, _)| !self.policy.lock().hides_app(&tree.windows[*window].package));
        let Some(wanted) = areas.iter().map(|(_, area)| *area).reduce(Rect::union) else { return Ok(()) };
        let text = match reader.state() {
            State::Off => PixelText::NotRead,
            State::Missing | State::Downloading(_) => {
                if tree.pixels.as_ref().is_some_and(|pixels| pixels.shows_a_page) {
                    reader.note_missed();
                }
                PixelText::NeedsReader
            }
            State::Ready => {
                let display = tree.area();
                let frame = Rect::from(picture.size);
                let read = reader.read(picture, wanted.scaled(display, frame)).await;
                let mut labels = read.map_err(PhoneError::Failed)?;
                labels.iter_mut().for_each(|label| label.bounds = label.bounds.scaled(frame, display));
                self.add_labels(tree, &areas, &labels);
                PixelText::Read
            }
        };
        tree.pixels.iter_mut().for_each(|pixels| pixels.text = text);
        Ok(())
    }

    fn add_labels(&self, tree: &mut Tree, areas: &[(usize, Rect)], labels: &[Label]) {
        for &(window, area) in areas {
            let mut own = tree.labels_of(window, area, labels);
            let mut draft = self.draft.lock();
            let draft = draft.as_mut().filter(|draft| draft.package == tree.windows[window].package);
            let field = draft.and_then(|draft| draft.take_field(&mut own, area));
            tree.add_labels(window, own, field);
        }
    }

    /// Keeps track of text that goes into a field which the tree does not know.
    pub(crate) fn note_draft(&self, action: &Action, before: &Screen) {
        let mut draft = self.draft.lock();
        match action {
            Action::SetText { field: None, text } if before.tree().is_read_from_pixels() => {
                *draft = Draft::new(text, before);
            }
            _ => drop(draft.take_if(|draft| !draft.was_seen())),
        }
    }

    /// The typing that was noted did not happen.
    pub(crate) fn forget_unseen_draft(&self) {
        self.draft.lock().take_if(|draft| !draft.was_seen());
    }
}

impl Lease {
    /// Whether the picture shows nothing where the tree still has these elements. A web page keeps in
    /// its tree what it has only covered.
    pub async fn is_painted_over(&self, screen: &Screen, elements: &[&Element]) -> bool {
        if elements.iter().any(|element| element.covered || !screen.is_in_web_view(element)) {
            return false;
        }
        let Ok(picture) = self.executor.phone.screenshot().await else { return false };
        let mut areas =
            elements.iter().map(|element| element.bounds.scaled(screen.tree().area(), picture.size.into()));
        areas.all(|area| picture.is_plain(area))
    }

    /// Whether an action changed the screen. What a tree does not tell, such as a colour, counts
    /// where the caller was shown the picture: it would else be told that what it can see did not happen.
    pub(crate) async fn has_changed(&mut self, before: &Screen, after: &Screen) -> bool {
        let shown = self.screens.picture_shown.take();
        if after.tree().fingerprint() != before.tree().fingerprint() {
            return true;
        }
        let Some(shown) = shown.filter(|_| after.tree().pixels.is_none()) else { return false };
        let Ok(picture) = self.executor.phone.screenshot().await else { return false };
        self.executor.pixels.with_picture(after.tree().clone(), picture);
        *self.screens.picture_shown.insert(self.executor.pixels.version()) != shown
    }
}
