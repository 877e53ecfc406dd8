//! What a screen has in common with the one read before it, in place or scrolled.

use crate::{
    grey::{Grey, columns_of, differ, rows_of, runs},
    line::Line,
};
use std::collections::BTreeMap;
use tapline_screen::Rect;

/// Rows are compared in this many pieces, since a side bar stays while the list beside it scrolls.
const PIECES: usize = 16;
/// How many rows are looked for in the earlier picture, to learn how far it scrolled.
const PROBES: usize = 48;

/// A picture that has been read.
#[derive(Default)]
pub struct Reading {
    pub picture: Grey,
    pub lines: Vec<Line>,
}

pub struct Changes {
    /// The lines whose pixels are as they were, at their new places.
    pub kept: Vec<Line>,
    /// For each row, whether it may hold other text.
    pub unread: Vec<bool>,
}

impl Reading {
    pub fn changes(&self, now: &Grey) -> Changes {
        let before = &self.picture;
        if before.area() != now.area() {
            return Changes { kept: Vec::new(), unread: vec![true; now.height] };
        }
        let shifts = [0, scrolled_by(before, now)];
        let mut changed: Vec<bool> = (0..now.height).map(|y| is_new_row(before, now, y, shifts)).collect();
        let mut kept = Vec::new();
        for line in &self.lines {
            let places = shifts.map(|shift| moved(line.bounds, shift));
            let same: Vec<Rect> =
                places.into_iter().filter(|place| is_same(before, line.bounds, now, *place)).collect();
            if same.is_empty() {
                let shown = places.into_iter().filter_map(|place| place.intersection(now.area()));
                shown.for_each(|place| changed[rows_of(place)].fill(true));
            }
            for bounds in same {
                if !kept.iter().any(|other: &Line| other.bounds.contains(bounds.centre())) {
                    kept.push(Line { bounds, ..line.clone() });
                }
            }
        }
        Changes { kept, unread: whole_lines(now, &changed) }
    }
}

fn moved(rect: Rect, down: i32) -> Rect {
    Rect { top: rect.top + down, bottom: rect.bottom + down, ..rect }
}

/// The room beside a line counts too: a digit may have been added.
fn is_same(before: &Grey, was: Rect, now: &Grey, is: Rect) -> bool {
    let with_room = |rect: Rect| {
        let left = (rect.left - rect.height()).max(0);
        let right = (rect.right + rect.height()).min(compared_width(now) as i32).max(rect.right);
        Rect::new(left, rect.top - 2, right, rect.bottom + 2)
    };
    let (was, is) = (with_room(was), with_room(is));
    now.area().encloses(was)
        && now.area().encloses(is)
        && !before.rows(was).zip(rows_of(is)).any(|(old, y)| differ(old, &now.row(y)[columns_of(is)]))
}

/// Without the scroll bar, which moves against the rest.
fn compared_width(picture: &Grey) -> usize {
    picture.width - picture.width / 64
}

fn is_new_row(before: &Grey, now: &Grey, y: usize, shifts: [i32; 2]) -> bool {
    let sources = shifts.map(|shift| y.checked_add_signed(-shift as isize).filter(|y| *y < before.height));
    let length = compared_width(now).div_ceil(PIECES);
    now.row(y)[..compared_width(now)].chunks(length).enumerate().any(|(index, piece)| {
        sources.iter().flatten().all(|source| differ(piece, &before.row(*source)[index * length..]))
    })
}

/// Widens each stretch of changed rows to the nearest empty ones, so that no line is cut.
fn whole_lines(picture: &Grey, changed: &[bool]) -> Vec<bool> {
    let tallest = picture.width.min(picture.height) / 12;
    let is_busy = |y: &usize| differ(picture.row(*y), picture.row(y.saturating_sub(4)));
    let mut unread = changed.to_vec();
    for run in runs(changed) {
        let above = (0..run.start).rev().take(tallest).take_while(is_busy);
        let below = (run.end..picture.height).take(tallest).take_while(is_busy);
        above.chain(below).for_each(|y| unread[y] = true);
    }
    unread
}

/// How far down most of what changed has moved. A wrong answer costs only time.
fn scrolled_by(before: &Grey, now: &Grey) -> i32 {
    let telling = |y: &usize| differ(now.row(*y), now.row(y - 1)) && differ(now.row(*y), before.row(*y));
    let rows: Vec<usize> = (1..now.height).filter(telling).collect();
    let earlier: Vec<[u8; 64]> = (0..before.height).map(|y| outline(before, y)).collect();
    let mut votes: BTreeMap<i32, f32> = BTreeMap::new();
    for &y in rows.iter().step_by(rows.len().div_ceil(PROBES).max(1)) {
        let wanted = outline(now, y);
        let distance = |other: &[u8; 64]| -> u32 {
            wanted.iter().zip(other).map(|(a, b)| u32::from(a.abs_diff(*b))).sum()
        };
        let distances: Vec<u32> = earlier.iter().map(distance).collect();
        let least = distances.iter().min();
        let nearest: Vec<usize> = (0..distances.len()).filter(|at| Some(&distances[*at]) == least).collect();
        for source in &nearest {
            *votes.entry(y as i32 - *source as i32).or_default() += 1.0 / nearest.len() as f32;
        }
    }
    votes.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(shift, _)| shift)
}

/// A row in few numbers.
fn outline(picture: &Grey, y: usize) -> [u8; 64] {
    let row = &picture.row(y)[..compared_width(picture)];
    let mut outline = [0; 64];
    for (mean, piece) in outline.iter_mut().zip(row.chunks(row.len().div_ceil(64))) {
        *mean = (piece.iter().map(|pixel| u32::from(*pixel)).sum::<u32>() / piece.len() as u32) as u8;
    }
    outline
}
