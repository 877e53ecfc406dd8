//! Finds a count on a filled disc after a label, as in "Filters ❸". The detector takes it for an icon.

use crate::{grey::Grey, ink::Shades, line::Line, recognise::RecognisedChar};
use tapline_screen::Rect;

/// A disc with a digit cut out of it fills more of its box than this, and a character less.
const FILLED: f32 = 0.55;
const CERTAIN: f32 = 0.9;

pub struct Badge {
    pub disc: Rect,
    /// What is written on it.
    pub print: Rect,
    pub shades: Shades,
}

impl Badge {
    pub fn after(line: &Line, picture: &Grey) -> Option<Self> {
        let disc = disc_after(line, picture)?;
        // So far in, the corners of a box lie on the disc.
        let inside = disc.grown(-disc.height() / 6);
        let shades = Shades::on_fill(picture, inside, line.shades.paper);
        let print = shades.strokes(picture, inside)?;
        // A logo fills its tile, and a count leaves room above and below.
        (disc.height() / 3..inside.height()).contains(&print.height()).then_some(Self { disc, print, shades })
    }

    /// A filled icon may be read as anything, so only a sure number counts.
    pub fn add_to(&self, line: &mut Line, letters: &[RecognisedChar]) {
        let count: String = letters.iter().map(|letter| letter.value).collect();
        let is_number = count.trim_end_matches('+').parse::<u16>().is_ok();
        if is_number && letters.iter().all(|letter| letter.certainty >= CERTAIN) {
            line.text = format!("{} ({count})", line.text);
            line.bounds.right = self.disc.right;
        }
    }
}

fn disc_after(line: &Line, picture: &Grey) -> Option<Rect> {
    let Rect { top, right, bottom, .. } = line.bounds;
    let height = line.bounds.height();
    let around = Rect::new(right + 1, top - height / 2, right + 4 * height, bottom + height / 2);
    let around = around.intersection(picture.area())?;
    let columns = line.shades.columns(picture, around).into_iter().next()?;
    let left = around.left + columns.start as i32;
    let disc = line.shades.strokes(picture, Rect { left, right: left + columns.len() as i32, ..around })?;
    let stands_free = around.encloses(disc.grown(1));
    let is_near = disc.left - right <= height;
    let is_round = disc.height() >= height && disc.width() * 10 >= disc.height() * 9;
    (stands_free && is_near && is_round && line.shades.inked_share(picture, disc) > FILLED).then_some(disc)
}
