//! Reads the letters of one line.

use crate::{
    grey::Grey,
    ink::Shades,
    network::{Network, Output, Worker},
};
use std::path::Path;
use tapline_base::{Words, words};
use tapline_screen::Rect;

/// The height that the model was taught on, and how much of it the strokes fill. A line's time grows
/// with the latter, and below it narrow letters begin to go missing.
const HEIGHT: usize = 48;
const TEXT_HEIGHT: usize = 32;
/// The model gives one guess for every so many columns.
const STEP: usize = 8;
const PADDING: usize = 4;
/// A longer line is squeezed. It is about 250 letters.
const MAX_WIDTH: usize = 2400;
const SURELY_A_LETTER: f32 = 0.9;

#[derive(Clone, Copy, Debug)]
pub struct RecognisedChar {
    pub value: char,
    /// The column of the picture at which it was seen.
    pub x: i32,
    pub certainty: f32,
}

pub struct Recogniser {
    network: Network,
    /// By the model's classes, less the first, which stands for "no new letter".
    alphabet: Vec<char>,
}

impl Recogniser {
    pub fn load(path: &Path) -> Result<Self, Words> {
        let network = Network::load(path)?;
        let listed = network.metadata("character").ok_or_else(|| {
            let path = path.display();
            words!("{path} lists no characters.", "{path} 中没有字符表。")
        })?;
        let alphabet = listed.lines().map(|line| line.chars().next().unwrap_or(' ')).chain([' ']).collect();
        Ok(Self { network, alphabet })
    }

    pub fn read(
        &self,
        picture: &Grey,
        bounds: Rect,
        shades: Shades,
        worker: &Worker,
    ) -> Result<Vec<RecognisedChar>, Words> {
        let source = bounds.grown(1).intersection(picture.area()).unwrap_or(bounds);
        let width = (source.width() as usize * TEXT_HEIGHT / source.height() as usize).clamp(STEP, MAX_WIDTH);
        let mut input = Grey::filled((width + 2 * PADDING).next_multiple_of(STEP), HEIGHT, shades.paper);
        input.paste(&picture.resized(source, width, TEXT_HEIGHT), PADDING, (HEIGHT - TEXT_HEIGHT) / 2);
        let Output { shape: [_, _, classes], values } = self.network.run(&input, worker)?;

        let mut letters: Vec<RecognisedChar> = Vec::new();
        let mut previous = 0;
        for (step, guesses) in values.chunks_exact(classes.max(1)).enumerate() {
            let (class, certainty) = likeliest(guesses);
            let value = class.checked_sub(1).and_then(|index| self.alphabet.get(index));
            match (value, letters.last_mut()) {
                (Some(_), Some(last)) if class == previous => last.certainty = last.certainty.max(certainty),
                (Some(&value), _) => {
                    let column = (step * STEP + STEP / 2).saturating_sub(PADDING);
                    let x = source.left + (column * source.width() as usize / width) as i32;
                    letters.push(RecognisedChar { value, x, certainty });
                }
                (None, _) => {}
            }
            previous = class;
        }
        read_zeros(&mut letters);
        Ok(letters)
    }
}

/// In many typefaces the two look alike. Beside a digit, an O that the model doubts is a zero.
fn read_zeros(letters: &mut [RecognisedChar]) {
    for at in 0..letters.len() {
        let near = &letters[at.saturating_sub(1)..letters.len().min(at + 2)];
        let is_beside_digit = near.iter().any(|letter| letter.value.is_ascii_digit());
        if is_beside_digit && letters[at].value == 'O' && letters[at].certainty < SURELY_A_LETTER {
            letters[at].value = '0';
        }
    }
}

fn likeliest(guesses: &[f32]) -> (usize, f32) {
    // The bits of positive floats sort as the floats do, and integers compare in vector instructions.
    let most = guesses.iter().map(|guess| guess.to_bits()).max().unwrap_or(0);
    (guesses.iter().position(|guess| guess.to_bits() == most).unwrap_or(0), f32::from_bits(most))
}
