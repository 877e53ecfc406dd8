//! A slider captcha: its knob must be dragged until the piece above it is over the gap.

use super::{
    frame::{Target, TextStyle, View, band, inset, square},
    state::Control,
    widgets::{MARGIN, Theme},
    world::World,
};
use tapline_screen::{Point, Rect};

pub const HEIGHT: i32 = 660;
const KNOB: i32 = 150;
/// How far from the gap the piece may end, in pixels.
const TOLERANCE: i32 = 40;

pub fn view(control: &Control, area: Rect, text: &str, theme: Theme) -> View {
    let scene = band(inset(area, MARGIN, 0), 20, 440);
    let level = |x| square(Point { x, y: scene.centre().y }, 120);
    View::new("View", "", area)
        .shape(scene, 32, 0x3f8f7a)
        .shape(level(gap(control, area)), 16, 0x173a31)
        .shape(level(knob(area).centre().x), 16, 0xf3d36b)
        .shape(track(area), 32, theme.card)
        .write(track(area), text, TextStyle::new(40, theme.faint).centred())
        .shape(knob(area), 32, theme.accent)
}

impl World {
    /// A miss springs back.
    pub fn drag_puzzle(&mut self, puzzle: &Target, from: Point, to: Point) {
        let knob = knob(puzzle.whole);
        let piece = knob.centre().x + to.x.saturating_sub(from.x);
        if knob.contains(from) && (piece - gap(&puzzle.control, puzzle.whole)).abs() <= TOLERANCE {
            puzzle.control.fire(self);
        }
    }
}

fn track(area: Rect) -> Rect {
    band(inset(area, MARGIN, 0), 490, KNOB)
}

fn knob(area: Rect) -> Rect {
    let track = track(area);
    Rect { right: track.left + KNOB, ..track }
}

fn gap(control: &Control, area: Rect) -> i32 {
    area.left + area.width() * control.widget.value.parse().unwrap_or(50) / 100
}
