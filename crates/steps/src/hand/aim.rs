//! From a place on the picture that the owner saw to a target on the screen of this moment.
//! No refusal repeats the owner's words, which may be a password sent by mistake.

use super::{Aim, Sight};
use crate::target::{FINGER, Target, touch_area};
use tapline_base::{Words, words};
use tapline_screen::{Element, FindError, Frame, Point, Rect, Selector};

/// The place on the picture itself.
pub(super) enum Place<'a> {
    Element(&'a Element),
    Point(Point),
}

impl Sight {
    pub(super) fn place(&self, aim: &Aim) -> Result<Place<'_>, Words> {
        let size = self.screen.tree().size;
        match aim {
            Aim::Number(n) => self
                .screen
                .element(*n)
                .map(Place::Element)
                .ok_or_else(|| words!("The picture has no such number.", "图片上没有这个编号。")),
            Aim::Text(text) => match self.screen.find(&Selector::Text(text.clone())) {
                Ok(element) => Ok(Place::Element(element)),
                Err(FindError::Nothing) => Err(words!("I see no such text.", "屏幕上没有这段文字。")),
                Err(FindError::Several(_)) => {
                    Err(words!("Several things say that. Send the number.", "有多处这样的文字，请发送编号。"))
                }
            },
            Aim::Cell(cell) => cell
                .centre(size)
                .map(Place::Point)
                .ok_or_else(|| words!("The grid has no such cell.", "网格中没有这一格。")),
            Aim::Point(point) if [point.x, point.y].iter().all(|at| (0..1000).contains(at)) => {
                Ok(Place::Point(Frame::thousandths(size).to_screen(*point)))
            }
            Aim::Point(_) => Err(words!("That is off the screen.", "该位置超出了屏幕。")),
        }
    }

    /// Whether only the pixels can tell that this place is still as it was.
    pub(super) fn needs_pixels(&self, aim: &Aim) -> bool {
        matches!(self.place(aim), Ok(Place::Point(at)) if self.control_at(at).is_none())
    }

    /// The same target on `now`. It is refused unless it is what the owner saw.
    pub(super) fn target(&self, aim: &Aim, now: &Sight) -> Result<Target, Words> {
        self.check_same_app(now)?;
        let same = |element| now.screen.same_as(&self.screen, element).ok_or_else(outdated);
        let at = match self.place(aim)? {
            Place::Element(element) => return Target::on(&now.screen, same(element)?),
            Place::Point(at) => at,
        };
        let is_unchanged = match (self.control_at(at), now.control_at(at)) {
            (Some(seen), Some(there)) => same(seen)?.n == there.n,
            (None, None) => self.looks_the_same_at(at, now),
            _ => false,
        };
        if is_unchanged { Ok(Target::at(&now.screen, at)) } else { Err(outdated()) }
    }

    pub(super) fn check_same_app(&self, now: &Sight) -> Result<(), Words> {
        let shape = |sight: &Sight| (sight.screen.package().to_owned(), sight.screen.tree().size);
        if shape(self) == shape(now) { Ok(()) } else { Err(outdated()) }
    }

    /// What the tree knows at a point. A list, a web page or a canvas says nothing of one place.
    fn control_at(&self, at: Point) -> Option<&Element> {
        let quarter = self.screen.tree().area().area() / 4;
        let is_one_thing = |element: &&Element| {
            !element.scrollable && !element.is_from_pixels() && element.bounds.area() < quarter
        };
        self.screen.element_at(at).filter(is_one_thing)
    }

    fn looks_the_same_at(&self, at: Point, now: &Sight) -> bool {
        let near = touch_area(at);
        let around = Rect { left: near.left - 2 * FINGER, right: near.right + 2 * FINGER, ..near };
        match (&self.thumbnail, &now.thumbnail) {
            (Some(seen), Some(there)) => seen.looks_like_within(there, around, self.screen.tree().area()),
            _ => self.screen.tree().fingerprint_of_source() == now.screen.tree().fingerprint_of_source(),
        }
    }
}

pub(super) fn outdated() -> Words {
    words!(
        "The screen has changed since that picture, so I did nothing.",
        "屏幕已和那张图片不同，因此没有操作。"
    )
}
