//! Where the tree says too little, only the pixels tell that a screen has changed or holds still.

use crate::Phone;
use parking_lot::Mutex;
use tapline_screen::{Picture, PixelText, Pixels, Thumbnail, Tree};

/// Numbers the pictures of one display: two in a row that look alike get the same number.
#[derive(Default)]
pub struct PixelWatch(Mutex<Option<(Thumbnail, u64)>>);

impl PixelWatch {
    /// `tree` with a screenshot, if it needs one and the phone gives one.
    pub async fn add_picture(&self, phone: &dyn Phone, tree: Tree) -> Tree {
        if tree.unread_areas().is_empty() {
            return tree;
        }
        match phone.screenshot().await {
            Ok(picture) => self.with_picture(tree, picture),
            Err(_) => tree,
        }
    }

    /// As [`add_picture`](Self::add_picture), for a screenshot that has been taken.
    pub fn with_picture(&self, mut tree: Tree, picture: Picture) -> Tree {
        let Some(thumbnail) = Thumbnail::new(&picture, &tree) else { return tree };
        let shows_a_page = thumbnail.shows_a_page();
        let version = self.number(thumbnail);
        if !tree.unread_areas().is_empty() {
            let source = tree.fingerprint();
            tree.pixels = Some(Pixels {
                version,
                source,
                shows_a_page,
                picture: Some(picture),
                text: PixelText::NotRead,
            });
        }
        tree
    }

    /// The number of the last picture.
    pub fn version(&self) -> u64 {
        self.0.lock().as_ref().map_or(0, |(_, version)| *version)
    }

    fn number(&self, thumbnail: Thumbnail) -> u64 {
        let mut last = self.0.lock();
        match &*last {
            // The older picture stays, so that a slow drift adds up to a change.
            Some((earlier, version)) if earlier.looks_like(&thumbnail) => *version,
            other => {
                let version = other.as_ref().map_or(0, |(_, version)| *version) + 1;
                *last = Some((thumbnail, version));
                version
            }
        }
    }
}
