//! Joins the lines of a wrapped text, and puts all in reading order.

use crate::{grey::VISIBLE, line::Line};
use tapline_base::text::is_han;
use tapline_screen::{Label, Rect};

/// The widest gap between the lines of one text, as a share of their height.
const LEADING: f32 = 0.65;

pub fn paragraphs(lines: &[Line]) -> Vec<Label> {
    let mut lines: Vec<&Line> = lines.iter().collect();
    lines.sort_by_key(|line| (line.bounds.top, line.bounds.left));
    let mut groups: Vec<Vec<&Line>> = Vec::new();
    for line in lines {
        match groups.iter_mut().rfind(|group| wraps_into(group, line)) {
            Some(group) => group.push(line),
            None => groups.push(vec![line]),
        }
    }
    // What begins at one height is read from left to right.
    let mut rest = &mut groups[..];
    while let Some(first) = rest.first().map(|group| group[0].bounds) {
        let level = rest.iter().take_while(|group| group[0].bounds.top <= first.centre().y).count();
        let (row, below) = rest.split_at_mut(level);
        row.sort_by_key(|group| group[0].bounds.left);
        rest = below;
    }
    groups.iter().map(|group| label(group)).collect()
}

/// Whether `next` goes on where `line` ran out of room: close below, aligned, and in the same print.
fn wraps_into(paragraph: &[&Line], next: &Line) -> bool {
    let Some(line) = paragraph.last() else { return false };
    let (above, below) = (line.bounds, next.bounds);
    let height = above.height().max(below.height());
    let gap = below.top - above.bottom;
    let close = gap > -height / 4 && (gap as f32) < LEADING * above.height().min(below.height()) as f32;
    let aligned = (above.left - below.left).abs() < height / 2
        || (above.centre().x - below.centre().x).abs() < height / 4;
    let same_print = above.height().min(below.height()) * 3 >= height * 2
        && line.shades.ink.abs_diff(next.shades.ink) < VISIBLE
        && line.shades.paper.abs_diff(next.shades.paper) < VISIBLE;
    // A line that was full leaves no room for the next one's first word.
    let first_word = next.text.chars().take_while(|c| *c != ' ' && !is_han(*c)).count() + 1;
    let needed = below.width() * first_word as i32 / next.text.chars().count().max(1) as i32;
    let widest = paragraph.iter().map(|line| line.bounds.width()).fold(below.width(), i32::max);
    let is_caption = line.text.ends_with([':', '：']) && !line.text.contains(' ');
    close && !is_caption && aligned && same_print && above.width() + needed >= widest
}

fn label(lines: &[&Line]) -> Label {
    let mut text = String::new();
    for line in lines {
        let unspaced = |c: char| c >= '\u{2e80}';
        if !text.is_empty() && !text.ends_with(unspaced) && !line.text.starts_with(unspaced) {
            text.push(' ');
        }
        text.push_str(&line.text);
    }
    Label { bounds: lines.iter().map(|line| line.bounds).reduce(Rect::union).unwrap_or_default(), text }
}
