//! Square cells over a screen, by which a person names a place that has no number.

use crate::{Frame, Point, Rect, Size, canvas::Canvas, screenshot::in_frame, tag};

/// So that each column is a tenth of the width, and a percentage can be read off the picture.
const COLUMNS: u32 = 10;
/// It shows on light and dark pages alike.
const LINE: [u8; 3] = [128, 128, 128];
const LABEL: [u8; 3] = [50, 50, 50];
const DOT: i32 = 2;

/// Counted from 0. People write column 2 of row 6 as "C7".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    pub column: u32,
    pub row: u32,
}

impl Cell {
    /// From a name in lower case, such as "c7".
    pub fn parse(name: &str) -> Option<Self> {
        let (letter, number) = name.split_at_checked(1)?;
        let column = u32::from(letter.as_bytes()[0]).checked_sub(u32::from(b'a'))?;
        let is_number = number.len() <= 2 && number.bytes().all(|byte| byte.is_ascii_digit());
        let row = number.parse::<u32>().ok()?.checked_sub(1)?;
        (is_number && column < COLUMNS).then_some(Self { column, row })
    }

    /// `None` if a screen of this size has no such cell.
    pub fn centre(self, size: Size) -> Option<Point> {
        (self.row < rows(size)).then(|| self.area(size).centre())
    }

    fn area(self, size: Size) -> Rect {
        let x = |column: u32| (column * size.width / COLUMNS) as i32;
        let y = |row: u32| (row * size.height / rows(size)) as i32;
        Rect::new(x(self.column), y(self.row), x(self.column + 1), y(self.row + 1))
    }
}

fn rows(size: Size) -> u32 {
    ((size.height * COLUMNS + size.width / 2) / size.width.max(1)).clamp(1, 99)
}

/// Letters stand along the top and bottom edges, and numbers along both sides.
pub(crate) fn draw(canvas: &mut Canvas, display: Size, frame: Frame) {
    let page = canvas.area();
    let area = |column, row| in_frame(Cell { column, row }.area(display), frame);
    for column in 0..COLUMNS {
        let cell = area(column, 0);
        canvas.fill(Rect { left: cell.left, right: cell.left + 1, ..page }, LINE);
        let name = char::from(b'A' + column as u8).to_string();
        let (width, height) = tag::size(&name, DOT);
        let left = cell.centre().x - width / 2;
        for top in [0, page.bottom - height] {
            tag::draw(canvas, Rect::new(left, top, left + width, top + height), &name, DOT, LABEL);
        }
    }
    for row in 0..rows(display) {
        let cell = area(0, row);
        canvas.fill(Rect { top: cell.top, bottom: cell.top + 1, ..page }, LINE);
        let name = (row + 1).to_string();
        let (width, height) = tag::size(&name, DOT);
        let top = cell.centre().y - height / 2;
        for left in [0, page.right - width] {
            tag::draw(canvas, Rect::new(left, top, left + width, top + height), &name, DOT, LABEL);
        }
    }
}
