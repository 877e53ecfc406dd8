//! Finds where the lines of text are.
//!
//! Much of a screen is empty, so only the bands of rows that show something are shrunk and stacked
//! on one sheet for the model. The sheet is read in strips, which keeps memory small.

use crate::{
    grey::{Grey, differ, runs},
    network::{Network, Workers},
};
use std::ops::Range;
use tapline_base::Words;
use tapline_screen::Rect;

/// A whole screen is shrunk to the area of a square with this side.
const SHEET_SIDE: f32 = 640.0;
/// A thread needs about 200 bytes for each.
const STRIP_PIXELS: usize = 130_000;
const STRIPS_AT_ONCE: usize = 2;
/// The likelihood that each pixel of a line must have, and that they must have on average.
const POSSIBLE: f32 = 0.25;
const SURE: f32 = 0.45;
/// More than the edge of a card has.
const STROKE_CONTRAST: u8 = 90;
/// The model takes sides that are multiples of this.
const BLOCK: usize = 32;
/// What neighbouring strips share of the sheet, so that a line on their border is seen whole.
const OVERLAP: usize = 16;
/// In rows of the sheet: what is kept around a band, and the least that can be a line of text.
const MARGIN: f32 = 3.0;
const LOWEST_TEXT: f32 = 4.0;

/// A line as the model marks it.
#[derive(Clone, Copy, Debug)]
pub struct DetectedLine {
    /// The middle of the line, which is surely text.
    pub core: Rect,
    /// All of it, with some room.
    pub outline: Rect,
}

/// A band of the picture, and where it is on the sheet.
struct Band {
    source: Rect,
    rows: Range<usize>,
}

/// `wanted` says for each row of the picture whether to look there.
pub fn detect(
    network: &Network,
    workers: &Workers,
    picture: &Grey,
    wanted: &[bool],
) -> Result<Vec<DetectedLine>, Words> {
    let width = sheet_width(picture);
    let bands = bands(picture, wanted, width as f32 / picture.width as f32);
    let Some(last) = bands.last() else { return Ok(Vec::new()) };
    let background = picture.row(last.source.bottom as usize - 1)[0];
    let mut sheet = Grey::filled(width, last.rows.end.next_multiple_of(BLOCK), background);
    for band in &bands {
        sheet.paste(&picture.resized(band.source, width, band.rows.len()), 0, band.rows.start);
    }
    let likelihood = likelihood(network, workers, &sheet)?;
    let mut found = Vec::new();
    for band in &bands {
        let patches = patches(&likelihood[band.rows.start * width..band.rows.end * width], width);
        found.extend(patches.into_iter().filter_map(|patch| band.locate(patch, width)));
    }
    Ok(found)
}

/// Screens differ in pixels far more than in how much they show, so all get about the same area.
fn sheet_width(picture: &Grey) -> usize {
    let side = ((picture.width * picture.height) as f32).sqrt();
    let scale = (SHEET_SIDE / side).min(1.0);
    let blocks = (picture.width as f32 * scale / BLOCK as f32).round() as usize;
    blocks.max(1) * BLOCK
}

fn bands(picture: &Grey, wanted: &[bool], scale: f32) -> Vec<Band> {
    let margin = (MARGIN / scale).ceil() as usize;
    let shows_something = |y: usize| wanted[y] && differ(picture.row(y), picture.row(y.saturating_sub(2)));
    let busy: Vec<bool> = (0..picture.height).map(shows_something).collect();
    let mut joined: Vec<Range<usize>> = Vec::new();
    for run in runs(&busy) {
        match joined.last_mut() {
            Some(last) if run.start <= last.end + 2 * margin => last.end = run.end,
            Some(last) if is_within_large_print(picture, last.end..run.start) => last.end = run.end,
            _ => joined.push(run),
        }
    }
    let mut top = 0;
    let band = |rows: Range<usize>| {
        let (first, end) = (rows.start.saturating_sub(margin), picture.height.min(rows.end + margin));
        let source = Rect::new(0, first as i32, picture.width as i32, end as i32);
        let rows = top..top + (source.height() as f32 * scale).ceil() as usize;
        top = rows.end;
        Band { source, rows }
    };
    joined.into_iter().filter(|rows| rows.len() as f32 * scale >= LOWEST_TEXT).map(band).collect()
}

/// Through the middle of a large 0, each row is like the one above, yet not empty.
fn is_within_large_print(picture: &Grey, rows: Range<usize>) -> bool {
    let row = picture.row(rows.start.midpoint(rows.end));
    rows.len() < picture.width / 8 && row.windows(4).any(|near| near[0].abs_diff(near[3]) > STROKE_CONTRAST)
}

impl Band {
    /// From a patch of this band on a sheet of `width` to the picture.
    fn locate(&self, patch: Rect, width: usize) -> Option<DetectedLine> {
        let across = self.source.width() as f32 / width as f32;
        let down = self.source.height() as f32 / self.rows.len() as f32;
        let grown = |by: f32| {
            let x = |at: f32| (at * across).round() as i32;
            let y = |at: f32| (at * down).round() as i32 + self.source.top;
            let [left, top, right, bottom] = <[i32; 4]>::from(patch).map(|edge| edge as f32);
            Rect::new(x(left - by), y(top - by), x(right + by), y(bottom + by)).intersection(self.source)
        };
        // The model was taught to mark lines shrunk by a distance that follows from their shape.
        let shrunk_by = patch.area() as f32 / (2 * (patch.width() + patch.height())) as f32;
        Some(DetectedLine { core: grown(0.0)?, outline: grown(1.6 * shrunk_by + 0.5)? })
    }
}

/// For each pixel of the sheet, how likely it is to be in a line.
fn likelihood(network: &Network, workers: &Workers, sheet: &Grey) -> Result<Vec<f32>, Words> {
    let count = (sheet.width * sheet.height).div_ceil(STRIP_PIXELS);
    let step = sheet.height.div_ceil(count).next_multiple_of(BLOCK);
    let strips: Vec<Range<usize>> =
        (0..sheet.height).step_by(step).map(|top| top..sheet.height.min(top + step)).collect();
    let parts = workers.map(&strips, STRIPS_AT_ONCE, |own, worker| {
        let height = sheet.height.min(own.len() + 2 * OVERLAP);
        let top = own.start.saturating_sub(OVERLAP).min(sheet.height - height);
        let pixels = sheet.pixels[top * sheet.width..][..height * sheet.width].to_vec();
        let output = network.run::<4>(&Grey { width: sheet.width, height, pixels }, worker)?;
        let own_part = output.values.into_iter().skip((own.start - top) * sheet.width);
        Ok(own_part.take(own.len() * sheet.width).collect::<Vec<_>>())
    })?;
    let mut likelihood = parts.concat();
    likelihood.resize(sheet.pixels.len(), 0.0);
    Ok(likelihood)
}

/// The boxes around connected pixels that are likely to be text.
fn patches(likelihood: &[f32], width: usize) -> Vec<Rect> {
    let mut open: Vec<bool> = likelihood.iter().map(|value| *value > POSSIBLE).collect();
    let mut patches = Vec::new();
    for start in 0..open.len() {
        if !std::mem::take(&mut open[start]) {
            continue;
        }
        let pixel = |at: usize| {
            let (x, y) = ((at % width) as i32, (at / width) as i32);
            Rect::new(x, y, x + 1, y + 1)
        };
        let mut patch = pixel(start);
        let mut sum = 0.0;
        let mut count = 0.0;
        let mut pending = vec![start];
        while let Some(at) = pending.pop() {
            patch = patch.union(pixel(at));
            sum += likelihood[at];
            count += 1.0;
            let left = (at % width > 0).then(|| at - 1);
            let right = (at % width + 1 < width).then_some(at + 1);
            for next in [left, right, at.checked_sub(width), Some(at + width)].into_iter().flatten() {
                if open.get_mut(next).is_some_and(std::mem::take) {
                    pending.push(next);
                }
            }
        }
        if sum / count > SURE && patch.width().min(patch.height()) >= 2 {
            patches.push(patch);
        }
    }
    patches
}
