//! A picture's brightness. Colour adds little to reading, and would triple the work.

use std::ops::Range;
use tapline_screen::{Picture, Rect};

/// A difference in brightness that neither JPEG's noise nor a gradient makes.
pub const VISIBLE: u8 = 28;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Grey {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<u8>,
}

impl Grey {
    pub fn filled(width: usize, height: usize, value: u8) -> Self {
        Self { width, height, pixels: vec![value; width * height] }
    }

    /// `picture` must be whole.
    pub fn of(picture: &Picture) -> Self {
        let brightness = |pixel: &[u8; 4]| {
            let [red, green, blue, _] = pixel.map(u16::from);
            ((77 * red + 150 * green + 29 * blue) >> 8) as u8
        };
        let pixels = picture.rgba.as_chunks().0.iter().map(brightness).collect();
        Self { width: picture.size.width as usize, height: picture.size.height as usize, pixels }
    }

    pub fn area(&self) -> Rect {
        Rect::new(0, 0, self.width as i32, self.height as i32)
    }

    pub fn row(&self, y: usize) -> &[u8] {
        &self.pixels[y * self.width..][..self.width]
    }

    /// The rows of `rect`, which must lie in the picture.
    pub fn rows(&self, rect: Rect) -> impl Iterator<Item = &[u8]> {
        rows_of(rect).map(move |y| &self.row(y)[columns_of(rect)])
    }

    /// Paints over all but `rect`, in the shade of its corner.
    pub fn blank_around(&mut self, rect: Rect) {
        let rect = rect.intersection(self.area()).unwrap_or_default();
        let shade = self.row(rect.top as usize)[rect.left as usize];
        for (y, row) in self.pixels.chunks_exact_mut(self.width).enumerate() {
            let kept = if rows_of(rect).contains(&y) { columns_of(rect) } else { 0..0 };
            row[..kept.start].fill(shade);
            row[kept.end..].fill(shade);
        }
    }

    /// Copies `part` in, with its corner at `left` and `top`.
    pub fn paste(&mut self, part: &Self, left: usize, top: usize) {
        for y in 0..part.height {
            self.pixels[(top + y) * self.width + left..][..part.width].copy_from_slice(part.row(y));
        }
    }

    /// `rect` at another size. Every pixel counts, so thin strokes survive shrinking.
    pub fn resized(&self, rect: Rect, width: usize, height: usize) -> Self {
        let columns = filters(rect.width() as usize, width);
        let mut pixels = Vec::with_capacity(width * height);
        let mut blended = vec![0.0; rect.width() as usize];
        for filter in filters(rect.height() as usize, height) {
            blended.fill(0.0);
            for (y, weight) in (rect.top as usize + filter.first..).zip(filter.weights) {
                let row = &self.row(y)[columns_of(rect)];
                blended.iter_mut().zip(row).for_each(|(sum, pixel)| *sum += weight * f32::from(*pixel));
            }
            pixels.extend(columns.iter().map(|column| column.apply(&blended)));
        }
        Self { width, height, pixels }
    }
}

pub fn rows_of(rect: Rect) -> Range<usize> {
    rect.top as usize..rect.bottom as usize
}

pub fn columns_of(rect: Rect) -> Range<usize> {
    rect.left as usize..rect.right as usize
}

/// Whether any pixel of one row is visibly unlike that of the other.
pub fn differ(a: &[u8], b: &[u8]) -> bool {
    // Without an early exit, this compiles to vector instructions.
    a.iter().zip(b).fold(0, |most, (a, b)| a.abs_diff(*b).max(most)) > VISIBLE
}

/// The stretches in which `marks` holds.
pub fn runs(marks: &[bool]) -> Vec<Range<usize>> {
    let mut start = 0;
    let mut runs = Vec::new();
    for run in marks.chunk_by(|a, b| a == b) {
        if run[0] {
            runs.push(start..start + run.len());
        }
        start += run.len();
    }
    runs
}

/// The share that each of some neighbouring pixels has in a new one.
struct Filter {
    first: usize,
    weights: Vec<f32>,
}

impl Filter {
    fn apply(&self, row: &[f32]) -> u8 {
        let sum: f32 =
            self.weights.iter().zip(&row[self.first..]).map(|(weight, pixel)| weight * pixel).sum();
        (sum + 0.5) as u8
    }
}

fn filters(from: usize, to: usize) -> Vec<Filter> {
    let step = from as f32 / to as f32;
    let reach = (step * 0.75).max(1.0);
    let filter = |at: usize| {
        let centre = (at as f32 + 0.5) * step;
        let first = (centre - reach + 0.5).max(0.0) as usize;
        let end = ((centre + reach + 0.5) as usize).min(from);
        let nearness = |pixel: usize| (reach - (pixel as f32 + 0.5 - centre).abs()).max(0.0);
        let total: f32 = (first..end).map(nearness).sum();
        Filter { first, weights: (first..end).map(|pixel| nearness(pixel) / total).collect() }
    };
    (0..to).map(filter).collect()
}
