//! A picture to draw on.

use crate::{Picture, Rect, Size};
use std::ops::Range;
use tapline_base::Words;

pub struct Canvas {
    size: Size,
    rgb: Vec<u8>,
}

impl Canvas {
    /// Each pixel is the mean of those that it replaces, which keeps small print legible.
    pub fn resampled(picture: &Picture, size: Size) -> Result<Self, Words> {
        picture.check_whole()?;
        let (width, height) = (picture.size.width as usize, picture.size.height as usize);
        let columns: Vec<_> = spans(width, size.width as usize).collect();
        let mut rgb = Vec::with_capacity(columns.len() * size.height as usize * 3);
        let mut sums = vec![0_u32; width * 4];
        for rows in spans(height, size.height as usize) {
            sums.fill(0);
            for row in picture.rgba[rows.start * width * 4..rows.end * width * 4].chunks_exact(width * 4) {
                sums.iter_mut().zip(row).for_each(|(sum, byte)| *sum += u32::from(*byte));
            }
            for span in &columns {
                let mut total = [0; 3];
                for pixel in sums[span.start * 4..span.end * 4].chunks_exact(4) {
                    total = [total[0] + pixel[0], total[1] + pixel[1], total[2] + pixel[2]];
                }
                let count = (span.len() * rows.len()) as u32;
                rgb.extend_from_slice(&total.map(|sum| (sum / count) as u8));
            }
        }
        Ok(Self { size, rgb })
    }

    pub fn rgb(&self) -> &[u8] {
        &self.rgb
    }

    pub fn area(&self) -> Rect {
        self.size.into()
    }

    pub fn fill(&mut self, rect: Rect, colour: [u8; 3]) {
        for row in self.rows(rect) {
            self.rgb[row].chunks_exact_mut(3).for_each(|pixel| pixel.copy_from_slice(&colour));
        }
    }

    /// Drawn inside `rect`, and along the picture's edge where `rect` goes past it.
    pub fn outline(&mut self, rect: Rect, thickness: i32, colour: [u8; 3]) {
        let Some(rect) = rect.intersection(self.area()) else { return };
        self.fill(Rect { right: rect.left + thickness, ..rect }, colour);
        self.fill(Rect { left: rect.right - thickness, ..rect }, colour);
        self.fill(Rect { bottom: rect.top + thickness, ..rect }, colour);
        self.fill(Rect { top: rect.bottom - thickness, ..rect }, colour);
    }

    /// How many sharp edges there are in `rect`: none on a background, many on print.
    pub fn detail(&self, rect: Rect) -> i64 {
        let edges = |row: Range<usize>| {
            self.rgb[row].windows(6).step_by(3).filter(|two| two[1].abs_diff(two[4]) > 24).count()
        };
        self.rows(rect).map(edges).sum::<usize>() as i64
    }

    /// Where each row of `rect` is among the bytes.
    fn rows(&self, rect: Rect) -> impl Iterator<Item = Range<usize>> + use<> {
        let (rect, width) = (rect.intersection(self.area()).unwrap_or_default(), self.size.width as usize);
        let byte = move |x: i32, y: i32| (y as usize * width + x as usize) * 3;
        (rect.top..rect.bottom).map(move |y| byte(rect.left, y)..byte(rect.right, y))
    }
}

/// For each of `to` pixels, those of `from` that it stands for.
fn spans(from: usize, to: usize) -> impl Iterator<Item = Range<usize>> {
    (0..to).map(move |at| {
        let start = at * from / to;
        start..((at + 1) * from / to).max(start + 1)
    })
}
