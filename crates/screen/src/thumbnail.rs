//! A screenshot made small, to tell whether an app's picture has changed.

use crate::{Picture, Rect, Tree, WindowKind};

/// Along the shorter side. A cell is about as wide as a letter's stroke.
const CELLS: usize = 270;
/// More than noise, and less than one stroke makes of a cell.
const VISIBLE: u8 = 14;
/// A text cursor's most cells across and down.
const CURSOR: (i32, i32) = (3, 30);

#[derive(Debug)]
pub struct Thumbnail {
    width: usize,
    /// Each cell's brightness; 0 outside the apps.
    cells: Vec<u8>,
}

impl Thumbnail {
    /// Leaves out what changes by itself: the status bar, the keyboard and the scroll bar.
    pub fn new(picture: &Picture, tree: &Tree) -> Option<Self> {
        let mut small = Self::shrunk(picture)?;
        let area = tree.area();
        let scroll_bar = Rect { left: area.right - area.width() / 64, ..area };
        let others = tree
            .windows
            .iter()
            .filter(|window| matches!(window.kind, WindowKind::System | WindowKind::Keyboard));
        let whole = small.area();
        for rect in others.map(|window| window.bounds).chain([scroll_bar, tree.status_strip()]) {
            let Some(rect) = rect.scaled(area, whole).grown(1).intersection(whole) else { continue };
            for y in rect.top as usize..rect.bottom as usize {
                small.cells[y * small.width..][rect.left as usize..rect.right as usize].fill(0);
            }
        }
        Some(small)
    }

    fn shrunk(picture: &Picture) -> Option<Self> {
        let (width, height) = (picture.size.width as usize, picture.size.height as usize);
        let side = width.min(height).div_ceil(CELLS);
        if !picture.is_whole() {
            return None;
        }
        let mut cells = Vec::new();
        let mut sums = vec![0_u32; width / side];
        for rows in picture.rgba.chunks_exact(width * 4 * side) {
            sums.fill(0);
            for row in rows.chunks_exact(width * 4) {
                for (sum, pixels) in sums.iter_mut().zip(row.as_chunks::<4>().0.chunks_exact(side)) {
                    for [red, green, blue, _] in pixels {
                        *sum += 3 * u32::from(*red) + 4 * u32::from(*green) + u32::from(*blue);
                    }
                }
            }
            cells.extend(sums.iter().map(|sum| (sum / (8 * side * side) as u32) as u8));
        }
        Some(Self { width: sums.len(), cells })
    }

    fn area(&self) -> Rect {
        Rect::new(0, 0, self.width as i32, (self.cells.len() / self.width) as i32)
    }

    /// Whether nothing differs but a blinking cursor.
    pub fn looks_like(&self, other: &Self) -> bool {
        let cell = |at: usize| {
            let (x, y) = ((at % self.width) as i32, (at / self.width) as i32);
            Rect::new(x, y, x + 1, y + 1)
        };
        let pairs = self.cells.iter().zip(&other.cells).enumerate();
        let changed = pairs.filter(|(_, (a, b))| a.abs_diff(**b) > VISIBLE).map(|(at, _)| cell(at));
        let is_cursor = |rect: Rect| rect.width() <= CURSOR.0 && rect.height() <= CURSOR.1;
        self.area() == other.area() && changed.reduce(Rect::union).is_none_or(is_cursor)
    }

    /// Whether `part` of a display is nearly the same in both. A cursor or a glint may differ.
    pub fn looks_like_within(&self, other: &Self, part: Rect, display: Rect) -> bool {
        let part = part.scaled(display, self.area()).intersection(self.area()).unwrap_or_default();
        let cells = (part.top..part.bottom)
            .flat_map(|y| (part.left..part.right).map(move |x| y as usize * self.width + x as usize));
        let differs = |at: &usize| self.cells[*at].abs_diff(other.cells[*at]) > VISIBLE;
        self.area() == other.area() && cells.filter(differs).count() as i64 <= part.area() / 40
    }

    /// Whether it shows a page, and not just a colour or a logo as an app does while it starts.
    pub fn shows_a_page(&self) -> bool {
        let has_print =
            |row: &[u8]| row.windows(2).filter(|two| two[0].abs_diff(two[1]) > 2 * VISIBLE).count() > 4;
        let printed: Vec<bool> = self.cells.chunks(self.width).map(has_print).collect();
        let bands = printed.chunk_by(|a, b| a == b).filter(|band| band[0]).count();
        let has_title = printed[..printed.len() / 6].contains(&true);
        bands >= 4 || (has_title && bands >= 2)
    }
}
