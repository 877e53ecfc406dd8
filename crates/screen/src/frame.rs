use crate::{Point, Size};

const MAX_WIDTH: u32 = 720;
const MAX_HEIGHT: u32 = 1280;

/// The coordinates that a model speaks in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    screen: Size,
    size: Size,
}

impl Frame {
    /// The screen's own pixels.
    pub fn pixels(screen: Size) -> Self {
        Self { screen, size: screen }
    }

    /// The pixels of its screenshots: at most 720 wide and 1280 high, and never enlarged.
    pub fn picture(screen: Size) -> Self {
        let fit = |limit: u32, side: u32| f64::from(limit) / f64::from(side.max(limit));
        let scale = fit(MAX_WIDTH, screen.width).min(fit(MAX_HEIGHT, screen.height));
        let side = |length: u32| ((f64::from(length) * scale).round() as u32).max(1);
        Self { screen, size: Size { width: side(screen.width), height: side(screen.height) } }
    }

    /// From 0 to 1000 along each side, whatever the screen's shape.
    pub fn thousandths(screen: Size) -> Self {
        Self { screen, size: Size { width: 1000, height: 1000 } }
    }

    pub fn size(self) -> Size {
        self.size
    }

    pub fn to_screen(self, point: Point) -> Point {
        rescale(point, self.size, self.screen)
    }

    pub fn to_frame(self, point: Point) -> Point {
        rescale(point, self.screen, self.size)
    }
}

/// Maps a pixel's middle, so that a point inside one frame is inside the other, and one outside
/// the smaller stays outside.
fn rescale(point: Point, from: Size, to: Size) -> Point {
    if from == to {
        return point;
    }
    let along = |at: i32, from: u32, to: u32| {
        ((f64::from(at) + 0.5) * f64::from(to) / f64::from(from.max(1))).floor() as i32
    };
    Point { x: along(point.x, from.width, to.width), y: along(point.y, from.height, to.height) }
}
