use tapline_base::text::{cut, fold, is_han};

/// One letter in this many may be wrong: recognisers have never heard of "Tapline".
const LETTERS_PER_SLIP: usize = 8;
/// Fewer would be said by chance all day. A Chinese character counts twice.
const SHORTEST: usize = 6;
const LONGEST: usize = 40;

/// What follows the wake phrase, if `heard` holds it. Spaces and punctuation make no difference.
pub fn after_wake_phrase<'a>(heard: &'a str, phrase: &str) -> Option<&'a str> {
    let phrase = letters(phrase);
    let inside_word = |at: usize| {
        let is_letter = |c: char| c.is_alphanumeric() && !is_han(c);
        heard[..at].ends_with(is_letter) && heard[at..].starts_with(is_letter)
    };
    let edges = heard.char_indices().map(|(at, _)| at).chain([heard.len()]).filter(|at| !inside_word(*at));
    let edges: Vec<_> = edges.take(10 * LONGEST).collect();
    let words = Vec::from_iter(edges.windows(2).map(|pair| (letters(&heard[pair[0]..pair[1]]), pair[1])));
    let words = Vec::from_iter(words.into_iter().filter(|(word, _)| !word.is_empty()));
    let length = phrase.chars().count();
    let allowed = length / LETTERS_PER_SLIP;
    let spans = (0..words.len()).flat_map(|first| {
        let spans = words[first..].iter().scan(String::new(), |span, (word, end)| {
            *span += word;
            (span.chars().count() <= length + allowed).then(|| (span.clone(), *end))
        });
        spans.filter(|(span, _)| span.chars().count() + allowed >= length)
    });
    let (slips, end) = spans.map(|(span, end)| (strsim::levenshtein(&span, &phrase), end)).min()?;
    (slips <= allowed).then(|| heard[end..].trim_start_matches(|c: char| !c.is_alphanumeric()).trim_end())
}

pub(crate) fn is_usable(phrase: &str) -> bool {
    let weight: usize = letters(phrase).chars().map(|c| 1 + usize::from(is_han(c))).sum();
    (SHORTEST..=LONGEST).contains(&weight)
}

fn letters(text: &str) -> String {
    fold(&cut(text, 4 * LONGEST)).chars().filter(|c| c.is_alphanumeric()).collect()
}
