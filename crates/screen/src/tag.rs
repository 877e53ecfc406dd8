//! Small labels of digits and the letters A to J, in white on a colour.

use crate::{Rect, canvas::Canvas};

pub(crate) const WHITE: [u8; 3] = [255, 255, 255];
/// Five by seven dots; a row in each byte.
const DIGITS: [[u8; 7]; 10] = [
    [14, 17, 17, 17, 17, 17, 14],
    [4, 12, 4, 4, 4, 4, 14],
    [14, 17, 1, 2, 4, 8, 31],
    [30, 1, 1, 14, 1, 1, 30],
    [2, 6, 10, 18, 31, 2, 2],
    [31, 16, 30, 1, 1, 17, 14],
    [6, 8, 16, 30, 17, 17, 14],
    [31, 1, 2, 4, 8, 8, 8],
    [14, 17, 17, 14, 17, 17, 14],
    [14, 17, 17, 15, 1, 2, 12],
];
const LETTERS: [[u8; 7]; 10] = [
    [14, 17, 17, 31, 17, 17, 17],
    [30, 17, 17, 30, 17, 17, 30],
    [14, 17, 16, 16, 16, 17, 14],
    [30, 17, 17, 17, 17, 17, 30],
    [31, 16, 16, 30, 16, 16, 31],
    [31, 16, 16, 30, 16, 16, 16],
    [14, 17, 16, 23, 17, 17, 15],
    [17, 17, 17, 31, 17, 17, 17],
    [14, 4, 4, 4, 4, 4, 14],
    [7, 2, 2, 2, 2, 18, 12],
];

/// Its width and height, with dots of `dot` pixels.
pub(crate) fn size(text: &str, dot: i32) -> (i32, i32) {
    ((text.len() as i32 * 6 + 1) * dot, 9 * dot)
}

pub(crate) fn draw(canvas: &mut Canvas, tag: Rect, text: &str, dot: i32, colour: [u8; 3]) {
    canvas.fill(tag, colour);
    for (letter, left) in text.bytes().zip((tag.left + dot..).step_by(6 * dot as usize)) {
        let rows = match letter {
            b'0'..=b'9' => DIGITS[usize::from(letter - b'0')],
            b'A'..=b'J' => LETTERS[usize::from(letter - b'A')],
            _ => continue,
        };
        for (dots, top) in rows.iter().zip((tag.top + dot..).step_by(dot as usize)) {
            for x in (0..5).filter(|x| dots & (16 >> x) != 0).map(|x| left + x * dot) {
                canvas.fill(Rect::new(x, top, x + dot, top + dot), WHITE);
            }
        }
    }
}
