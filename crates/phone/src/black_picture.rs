//! Android draws a secure window black in a screenshot, and reports no error.

use crate::PhoneError;
use tapline_base::words;
use tapline_screen::{Picture, Point, Rect, Size, Tree};

/// The system's bars lie within this part of the display's top and bottom. A dump does not list them.
const BAR_PARTS: i32 = 12;

/// Where a screenshot shows the app in front.
#[derive(Clone, Debug, Default)]
pub struct AppArea {
    display: Size,
    bounds: Option<Rect>,
    /// The windows above it, such as the keyboard, which are drawn as usual.
    covered: Vec<Rect>,
}

impl AppArea {
    pub fn of(tree: &Tree) -> Self {
        let Some(front) = tree.front() else { return Self::default() };
        let above = tree.windows.iter().rev().take_while(|window| !std::ptr::eq(*window, front));
        let covered = above.map(|window| window.bounds).collect();
        Self { display: tree.size, bounds: Some(front.bounds), covered }
    }

    /// A black picture would tell a model, or the owner, that the screen is empty.
    pub fn refuse_if_black(&self, picture: Picture) -> Result<Picture, PhoneError> {
        if !self.is_black(&picture) {
            return Ok(picture);
        }
        Err(PhoneError::Failed(words!(
            "The screenshot is all black. This app probably forbids screenshots of this screen.",
            "截图是全黑的，该应用可能禁止对此页面截图。"
        )))
    }

    fn is_black(&self, picture: &Picture) -> bool {
        let Size { width, height } = picture.size;
        let display = if Rect::from(self.display).is_empty() { picture.size } else { self.display };
        let whole = Rect::from(display);
        let bar = whole.height() / BAR_PARTS;
        let between_bars = Rect { top: bar, bottom: whole.bottom - bar, ..whole };
        let Some(area) = self.bounds.unwrap_or(whole).intersection(between_bars) else { return false };
        if width == 0 || height == 0 {
            return false;
        }
        let scale = |at: u64, from: u32, to: u32| (at * u64::from(to) / u64::from(from)) as i32;
        let shows_app = |index: u64| {
            let x = scale(index % u64::from(width), width, display.width);
            let y = scale(index / u64::from(width), height, display.height);
            let point = Point { x, y };
            area.contains(point) && !self.covered.iter().any(|window| window.contains(point))
        };
        let numbered = (0..).zip(picture.rgba.chunks_exact(4));
        let mut pixels = numbered.filter(|(index, _)| shows_app(*index)).peekable();
        pixels.peek().is_some() && pixels.all(|(_, rgba)| rgba[..3] == [0, 0, 0])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use tapline_screen::{Window, WindowKind};

    /// Half the display's size, and black but for these rows.
    fn lit(rows: &[usize]) -> Picture {
        let mut rgba = [0, 0, 0, 255].repeat(50 * 100);
        for row in rows {
            rgba[(row * 50 + 25) * 4] = 200;
        }
        Picture { size: Size { width: 50, height: 100 }, rgba: rgba.into() }
    }

    #[test]
    fn the_bars_and_the_keyboard_do_not_make_a_secure_app_visible() {
        let window = |kind, top| Window { kind, bounds: Rect::new(0, top, 100, 200), ..Window::default() };
        let windows = vec![window(WindowKind::App, 0), window(WindowKind::Keyboard, 120)];
        let area = AppArea::of(&Tree { size: Size { width: 100, height: 200 }, windows, ..Tree::default() });
        assert!(area.refuse_if_black(lit(&[2, 70, 98])).is_err());
        assert!(area.refuse_if_black(lit(&[30])).is_ok(), "a dark theme shows something");
        assert!(AppArea::default().refuse_if_black(lit(&[2])).is_err());
    }
}
