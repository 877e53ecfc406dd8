use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

/// As in Android, the right and bottom edges lie outside. In JSON: `[left, top, right, bottom]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "[i32; 4]", into = "[i32; 4]")]
pub struct Rect {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Rect {
    pub const fn new(left: i32, top: i32, right: i32, bottom: i32) -> Self {
        Self { left, top, right, bottom }
    }

    pub fn width(self) -> i32 {
        self.right.saturating_sub(self.left).max(0)
    }

    pub fn height(self) -> i32 {
        self.bottom.saturating_sub(self.top).max(0)
    }

    pub fn area(self) -> i64 {
        i64::from(self.width()) * i64::from(self.height())
    }

    pub fn is_empty(self) -> bool {
        self.area() == 0
    }

    pub fn centre(self) -> Point {
        Point { x: self.left.midpoint(self.right), y: self.top.midpoint(self.bottom) }
    }

    pub fn contains(self, point: Point) -> bool {
        (self.left..self.right).contains(&point.x) && (self.top..self.bottom).contains(&point.y)
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        let shared = Self::new(
            self.left.max(other.left),
            self.top.max(other.top),
            self.right.min(other.right),
            self.bottom.min(other.bottom),
        );
        (!shared.is_empty()).then_some(shared)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.intersection(other).is_some()
    }

    pub fn encloses(self, other: Self) -> bool {
        self.intersection(other) == Some(other)
    }

    /// The smallest rectangle around both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self::new(
            self.left.min(other.left),
            self.top.min(other.top),
            self.right.max(other.right),
            self.bottom.max(other.bottom),
        )
    }

    /// Its place in `to`, if `from` is stretched to fit that. Both begin at the origin.
    #[must_use]
    pub fn scaled(self, from: Self, to: Self) -> Self {
        let scale = |at: i32, from: i32, to: i32| {
            (f64::from(at) * f64::from(to) / f64::from(from.max(1))).round() as i32
        };
        let x = |at| scale(at, from.right, to.right);
        let y = |at| scale(at, from.bottom, to.bottom);
        Self::new(x(self.left), y(self.top), x(self.right), y(self.bottom))
    }

    /// Larger by `by` on every side.
    #[must_use]
    pub fn grown(self, by: i32) -> Self {
        Self::new(
            self.left.saturating_sub(by),
            self.top.saturating_sub(by),
            self.right.saturating_add(by),
            self.bottom.saturating_add(by),
        )
    }

    /// Whether it lies in the top of `window`, where a page has its title.
    pub fn is_in_toolbar_of(self, window: Self) -> bool {
        self.centre().y.saturating_sub(window.top) < window.height().max(window.width()) / 8
    }

    /// Whether the two are side by side, or at least at one height.
    pub fn is_level_with(self, other: Self) -> bool {
        self.top < other.bottom && other.top < self.bottom
    }
}

impl From<Size> for Rect {
    fn from(size: Size) -> Self {
        let side = |length| i32::try_from(length).unwrap_or(i32::MAX);
        Self::new(0, 0, side(size.width), side(size.height))
    }
}

impl From<[i32; 4]> for Rect {
    fn from([left, top, right, bottom]: [i32; 4]) -> Self {
        Self::new(left, top, right, bottom)
    }
}

impl From<Rect> for [i32; 4] {
    fn from(rect: Rect) -> Self {
        [rect.left, rect.top, rect.right, rect.bottom]
    }
}
