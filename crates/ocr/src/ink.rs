//! Tells a line's strokes from its background, which gives its exact bounds and its gaps.

use crate::{
    detect::DetectedLine,
    grey::{Grey, columns_of, rows_of, runs},
};
use std::ops::Range;
use tapline_screen::{Picture, Rect};

/// In pixels. What is lower is a stroke, as in 二.
const LOWEST_LINE: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shades {
    pub paper: u8,
    pub ink: u8,
}

impl Shades {
    /// Most of a line's box is background, and the strokes are what is least like it.
    pub fn of(picture: &Grey, found: DetectedLine) -> Self {
        let paper = percentile(picture, found.outline, 50);
        let darkest = percentile(picture, found.core, 3);
        let lightest = percentile(picture, found.core, 97);
        let ink = if paper.abs_diff(darkest) > paper.abs_diff(lightest) { darkest } else { lightest };
        Self { paper, ink }
    }

    /// For print that is cut out of a filled shape, and so has the shade of what is `around` that.
    pub fn on_fill(picture: &Grey, inside: Rect, around: u8) -> Self {
        Self { paper: percentile(picture, inside, 50), ink: around }
    }

    fn is_ink(self, pixel: u8) -> bool {
        pixel.abs_diff(self.paper) > self.ink.abs_diff(self.paper) / 3
    }

    /// The shade in `rect` that is least like the paper.
    pub fn strongest(self, picture: &Grey, rect: Rect) -> u8 {
        let pixels = picture.rows(rect).flatten().copied();
        if self.ink < self.paper { pixels.min() } else { pixels.max() }.unwrap_or(self.ink)
    }

    /// Twice the strokes' area over their edges, which is about their width.
    pub fn stroke_width(self, picture: &Grey, rect: Rect) -> f32 {
        let inked: Vec<bool> = picture.rows(rect).flatten().map(|pixel| self.is_ink(*pixel)).collect();
        let edges = |step: usize| inked.iter().zip(inked.iter().skip(step)).filter(|(a, b)| a != b).count();
        let area = inked.iter().filter(|inked| **inked).count();
        2.0 * area as f32 / (edges(1) + edges(rect.width() as usize)).max(1) as f32
    }

    /// How far the strokes in `rect` are from grey. `colours` is what `picture` was made of.
    pub fn saturation(self, picture: &Grey, colours: &Picture, rect: Rect) -> u8 {
        let pixels = colours.rgba.as_chunks::<4>().0;
        let places = rows_of(rect).flat_map(|y| columns_of(rect).map(move |x| y * picture.width + x));
        let (mut sum, mut count) = (0, 0);
        for at in places.filter(|at| self.is_ink(picture.pixels[*at])) {
            let [red, green, blue, _] = pixels[at];
            sum += usize::from(red.max(green).max(blue) - red.min(green).min(blue));
            count += 1;
        }
        (sum / count.max(1)) as u8
    }

    pub fn inked_share(self, picture: &Grey, rect: Rect) -> f32 {
        picture.rows(rect).flatten().filter(|pixel| self.is_ink(**pixel)).count() as f32 / rect.area() as f32
    }

    /// The box around all strokes in `rect`.
    pub fn strokes(self, picture: &Grey, rect: Rect) -> Option<Rect> {
        let span = |runs: Vec<Range<usize>>| Some(runs.first()?.start as i32..runs.last()?.end as i32);
        let (x, y) = (span(self.columns(picture, rect))?, span(self.rows(picture, rect))?);
        Some(Rect::new(rect.left + x.start, rect.top + y.start, rect.left + x.end, rect.top + y.end))
    }

    /// The stretches of columns in `rect` that have strokes, counted from its left.
    pub fn columns(self, picture: &Grey, rect: Rect) -> Vec<Range<usize>> {
        let mut inked = vec![false; rect.width() as usize];
        for row in picture.rows(rect) {
            inked.iter_mut().zip(row).for_each(|(inked, pixel)| *inked |= self.is_ink(*pixel));
        }
        runs(&inked)
    }

    fn rows(self, picture: &Grey, rect: Rect) -> Vec<Range<usize>> {
        let inked: Vec<bool> =
            picture.rows(rect).map(|row| row.iter().any(|pixel| self.is_ink(*pixel))).collect();
        runs(&inked)
    }

    /// The box around the strokes of each line in `found`: the model joins lines that are close.
    /// On a photograph, where everything differs from everything, it is the outline.
    pub fn lines(self, picture: &Grey, found: DetectedLine) -> Vec<Rect> {
        let DetectedLine { core, outline } = found;
        // The outline may cut strokes off, so they are followed a little beyond it.
        let reach = outline.grown(outline.height() / 4).intersection(picture.area()).unwrap_or(outline);
        let rows = self.rows(picture, Rect { left: core.left, right: core.right, ..reach });
        let rows = own(rows, [reach, outline, core].map(|rect| rect.top..rect.bottom));
        let line = |rows: Range<i32>| {
            let band = Rect { top: rows.start, bottom: rows.end, ..reach };
            let columns =
                own(self.columns(picture, band), [reach, outline, core].map(|rect| rect.left..rect.right));
            Some(Rect { left: columns.first()?.start, right: columns.last()?.end, ..band })
        };
        stacked(rows, core).into_iter().filter_map(line).collect()
    }
}

/// Those of `runs` that belong to the line, and not to its neighbours. They count from the start
/// of `reach`; the result does not.
fn own(runs: Vec<Range<usize>>, [reach, outline, core]: [Range<i32>; 3]) -> Vec<Range<i32>> {
    let own = |run: Range<usize>| {
        let (start, end) = (reach.start + run.start as i32, reach.start + run.end as i32);
        let in_core = start < core.end && core.start < end;
        let in_outline = outline.start <= start && end <= outline.end;
        let start = if start == reach.start { outline.start } else { start };
        let end = if end == reach.end { outline.end } else { end };
        (in_core || in_outline).then_some(start..end)
    };
    runs.into_iter().filter_map(own).collect()
}

/// The rows of each line. One character, such as 吕, may have an empty row in it too.
fn stacked(rows: Vec<Range<i32>>, core: Rect) -> Vec<Range<i32>> {
    let tallest = rows.iter().map(ExactSizeIterator::len).max().unwrap_or(0);
    let lines: Vec<Range<i32>> = rows.iter().filter(|run| run.len() * 2 > tallest).cloned().collect();
    if lines.len() > 1 && tallest >= LOWEST_LINE && core.width() as usize > 4 * tallest {
        return lines;
    }
    rows.into_iter().reduce(|first, last| first.start..last.end).into_iter().collect()
}

fn percentile(picture: &Grey, rect: Rect, percent: i64) -> u8 {
    let mut counts = [0_i64; 256];
    picture.rows(rect).flatten().for_each(|pixel| counts[usize::from(*pixel)] += 1);
    let mut left = rect.area() * percent / 100;
    let reached = |value: &u8| {
        left -= counts[usize::from(*value)];
        left < 0
    };
    (0..=u8::MAX).find(reached).unwrap_or(u8::MAX)
}
