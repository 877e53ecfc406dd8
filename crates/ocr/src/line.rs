//! From letters to labels. The model takes a row of tabs for one line, so a line is cut at wide
//! gaps, and at spaces where its print changes.

use crate::{
    grey::{Grey, VISIBLE},
    ink::Shades,
    recognise::RecognisedChar,
};
use std::ops::Range;
use tapline_base::text::is_han;
use tapline_screen::{Picture, Rect};

/// As shares of the line's height: a gap that is wider than any space, and the narrowest space.
const WIDE_GAP: f32 = 0.65;
const SPACE: f32 = 0.2;
/// Thin strokes of one colour differ by less than this.
const OTHER_COLOUR: u8 = 60;
/// Bold strokes are at least this much wider.
const BOLDER: f32 = 1.25;
/// As in "Total: 5" and "[Unread] Hello".
const CAPTION_ENDS: &str = ":：])）】";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub bounds: Rect,
    pub text: String,
    pub shades: Shades,
}

pub fn split(
    picture: &Grey,
    colours: &Picture,
    bounds: Rect,
    shades: Shades,
    letters: &[RecognisedChar],
) -> Vec<Line> {
    let words = words(picture, bounds, shades);
    let mut lines = Vec::new();
    let mut left = bounds.left;
    let mut rest = letters;
    for pair in words.windows(2) {
        let gap = pair[0].right..pair[1].left;
        let (before, after) =
            rest.split_at(rest.partition_point(|letter| letter.x < gap.start.midpoint(gap.end)));
        let wide = if is_punctuation_gap(before, after) { 2.0 * WIDE_GAP } else { WIDE_GAP };
        let [ink, next_ink] = [pair[0], pair[1]].map(|word| shades.strongest(picture, word));
        let is_other_print = || {
            let [weight, next_weight] = [pair[0], pair[1]].map(|word| shades.stroke_width(picture, word));
            let [tint, next_tint] = [pair[0], pair[1]].map(|word| shades.saturation(picture, colours, word));
            ink.abs_diff(next_ink) > VISIBLE
                || tint.abs_diff(next_tint) > OTHER_COLOUR
                || weight.max(next_weight) > BOLDER * weight.min(next_weight)
        };
        let ends_caption = last_letter(before).is_some_and(|letter| CAPTION_ENDS.contains(letter));
        let is_wide = gap.len() as f32 > wide * bounds.height() as f32;
        if is_wide || ink.abs_diff(next_ink) > OTHER_COLOUR || (ends_caption && is_other_print()) {
            lines.extend(line(picture, Rect { left, right: gap.start, ..bounds }, shades, before));
            left = gap.end;
            rest = after;
        }
    }
    lines.extend(line(picture, Rect { left, ..bounds }, shades, rest));
    lines
}

fn words(picture: &Grey, bounds: Rect, shades: Shades) -> Vec<Rect> {
    let space = (SPACE * bounds.height() as f32) as usize;
    let strokes = shades.columns(picture, bounds);
    let word = |strokes: &[Range<usize>]| across(bounds, strokes[0].start..strokes[strokes.len() - 1].end);
    strokes.chunk_by(|a, b| b.start - a.end <= space).map(word).collect()
}

fn across(bounds: Rect, columns: Range<usize>) -> Rect {
    Rect { left: bounds.left + columns.start as i32, right: bounds.left + columns.end as i32, ..bounds }
}

fn last_letter(letters: &[RecognisedChar]) -> Option<char> {
    letters.iter().map(|letter| letter.value).rfind(|letter| *letter != ' ')
}

/// Chinese punctuation is a small mark in a square of the full width.
fn is_punctuation_gap(before: &[RecognisedChar], after: &[RecognisedChar]) -> bool {
    let next = after.iter().find(|letter| letter.value != ' ');
    last_letter(before).is_some_and(|letter| "，。、：；！？）】》」”,.:;!?)".contains(letter))
        || next.is_some_and(|letter| "（【《「“(".contains(letter.value))
}

/// `None` for what is more likely an icon than text.
fn line(picture: &Grey, bounds: Rect, shades: Shades, letters: &[RecognisedChar]) -> Option<Line> {
    let text: String = letters.iter().map(|letter| letter.value).collect();
    let mut text = text.trim().to_owned();
    let certainty = letters.iter().map(|letter| letter.certainty).sum::<f32>() / letters.len() as f32;
    let needed = match text.chars().collect::<Vec<_>>()[..] {
        [] => return None,
        [only] if only.is_ascii_digit() || is_han(only) => 0.8,
        [_] => 0.9,
        _ => 0.6,
    };
    if is_price_without_point(&text) && ends_in_small_print(picture, bounds, shades) {
        text.insert(text.len() - 2, '.');
    }
    let shades = Shades { ink: shades.strongest(picture, bounds), ..shades };
    (certainty >= needed).then_some(Line { bounds, text, shades })
}

fn is_price_without_point(text: &str) -> bool {
    let digits = text.trim_start_matches(['$', '€', '£', '¥', '￥']);
    digits.len() < text.len() && digits.len() > 2 && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// Shops print cents small and with no point, and $4²¹ must not be read as $421.
fn ends_in_small_print(picture: &Grey, bounds: Rect, shades: Shades) -> bool {
    let height =
        |columns: Range<usize>| shades.strokes(picture, across(bounds, columns)).map_or(0, Rect::height);
    let heights: Vec<i32> = shades.columns(picture, bounds).into_iter().map(height).collect();
    let [.., units, tens_of_cents, cents] = heights[..] else { return false };
    tens_of_cents.max(cents) * 4 < units * 3
}
