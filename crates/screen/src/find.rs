//! Finds an element by what a model or a person calls it.

use crate::{
    Element, Screen,
    element::Role,
    line::{sanitised, says},
};
use tapline_base::{Pattern, text::fold};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selector {
    Text(String),
    /// With or without its package.
    Id(String),
    /// A field, by its label, its hint or the caption beside it.
    Field(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FindError {
    Nothing,
    /// The numbers of those that match equally well.
    Several(Vec<u32>),
}

/// From the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    Label,
    FoldedLabel,
    Line,
    OtherText,
    Words,
}

impl Screen {
    pub fn find(&self, selector: &Selector) -> Result<&Element, FindError> {
        let all = self.elements().iter();
        let mut found = match selector {
            Selector::Text(text) => {
                let wanted = TextQuery::new(text);
                best(all.map(|element| (wanted.matches(element), element)))
            }
            Selector::Field(text) => {
                let wanted = TextQuery::new(text);
                best(all.filter(|element| element.editable).map(|field| {
                    let by_caption = self.caption_of(field).and_then(|caption| wanted.matches(caption));
                    let by_caption = by_caption.map(|how| how.max(Match::OtherText));
                    (wanted.matches(field).into_iter().chain(by_caption).min(), field)
                }))
            }
            Selector::Id(id) => {
                let id = id.trim().trim_start_matches('#');
                all.filter(|element| !id.is_empty() && (element.id == id || element.short_id() == id))
                    .collect()
            }
        };
        // A control and its caption are one thing. If the caption is a control too, it is a row
        // that may open a page, and whoever taps its words means that.
        if let [a, b] = found[..] {
            for (control, caption) in [(a, b), (b, a)] {
                if control.caption == Some(caption.place) {
                    let is_row = caption.role == Role::Control && !control.editable;
                    found = vec![if is_row { caption } else { control }];
                }
            }
        }
        // So are controls within one another that have one label.
        if let [outer, inner] = found[..]
            && outer.role == Role::Control
            && !outer.texts.is_empty()
            && self.layout.holds(outer.place, inner.place)
            && inner.texts == outer.texts
        {
            found.truncate(1);
        }
        match found[..] {
            [] => Err(FindError::Nothing),
            [only] => Ok(only),
            _ => Err(FindError::Several(found.iter().map(|element| element.n).collect())),
        }
    }

    /// The element itself if it is a switch, or else the one switch that it labels.
    pub fn switch_of<'a>(&'a self, element: &'a Element) -> Option<&'a Element> {
        if element.checked.is_some() {
            return Some(element);
        }
        let labelled = |other: &&Element| other.checked.is_some() && other.caption == Some(element.place);
        let mut switches = self.elements().iter().filter(labelled);
        switches.next().filter(|_| switches.next().is_none())
    }

    /// Whether any element says this in whole words. A state counts too, as in `Wi-Fi [on]`.
    pub fn shows(&self, text: &str) -> bool {
        let wanted = TextQuery::new(text);
        self.elements().iter().any(|element| wanted.matches(element).is_some())
    }

    /// The elements that say this, fields aside.
    pub fn labels_showing(&self, text: &str) -> Vec<&Element> {
        let wanted = TextQuery::new(text);
        self.elements()
            .iter()
            .filter(|element| !element.editable && wanted.matches(element).is_some())
            .collect()
    }

    fn caption_of(&self, element: &Element) -> Option<&Element> {
        let index = self.elements().binary_search_by_key(&element.caption?, |other| other.place).ok()?;
        self.elements().get(index)
    }
}

fn best<'a>(rated: impl Iterator<Item = (Option<Match>, &'a Element)>) -> Vec<&'a Element> {
    let rated: Vec<_> = rated.filter(|(how, _)| how.is_some()).collect();
    let best = rated.iter().filter_map(|(how, _)| *how).min();
    rated.into_iter().filter(|(how, _)| *how == best).map(|(_, element)| element).collect()
}

struct TextQuery<'a> {
    exact: &'a str,
    /// To compare with lines, in which brackets mean states.
    line: String,
    /// To compare with texts.
    text: String,
    /// What it asks of the state, as `on` in `Wi-Fi [on]`, and the text before that.
    state: Option<(String, String)>,
}

impl<'a> TextQuery<'a> {
    fn new(text: &'a str) -> Self {
        let line = fold(text);
        let state = line.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
        let state = state.map(|(text, state)| (comparable(text), state.trim().to_owned()));
        Self { exact: text.trim(), text: comparable(text), state, line }
    }

    fn matches(&self, element: &Element) -> Option<Match> {
        if self.text.is_empty() {
            return None;
        }
        let line = fold(&element.line);
        let texts: Vec<String> = element.texts_and_value().map(comparable).collect();
        let is_line = self.line == line || self.line == format!("{} {line}", element.n);
        if let Some((text, state)) = self.state.as_ref().filter(|(_, state)| is_state(state)) {
            let marks = line.split(['[', ']']).nth(1).unwrap_or_default();
            let how = if texts.contains(text) { Match::OtherText } else { Match::Words };
            let named = texts.iter().any(|own| says(own, text)) || says(&line, text) || text.is_empty();
            return if is_line { Some(Match::Line) } else { (named && says(marks, state)).then_some(how) };
        }
        let ends = self.text.rsplit_once("...").map(|(start, end)| (start.trim_end(), end.trim_start()));
        let ends = ends.filter(|(start, _)| !start.is_empty());
        let is_cut_from =
            |text: &String| ends.is_some_and(|(start, end)| text.starts_with(start) && text.ends_with(end));
        let spans_texts = self.line.contains(['|', '[']) && says(&line, &self.line);
        Some(match () {
            () if element.label() == self.exact => Match::Label,
            () if !element.texts.is_empty() && texts[0] == self.text => Match::FoldedLabel,
            () if self.line == line => Match::Line,
            () if texts.contains(&self.text) => Match::OtherText,
            () if is_line || spans_texts => Match::Words,
            () if texts.iter().any(|text| affirms(text, &self.text) || is_cut_from(text)) => Match::Words,
            () => return None,
        })
    }
}

/// "Do not archive" and 取消关注 hold the words, and mean the opposite.
fn affirms(text: &str, words: &str) -> bool {
    static OPPOSITE: Pattern = Pattern::new(
        r"(?:\b(?:no|not|never|cancel|undo|stop|disable|failed to|unable to) |n't |取消|解除|关闭|停止|无法|没有|[不未别勿])$",
    );
    // Longer than any of those.
    let just_before = |at: usize| &text[text.floor_char_boundary(at.saturating_sub(16))..at];
    says(text, words) && text.match_indices(words).any(|(at, _)| !OPPOSITE.is_match(just_before(at)))
}

fn is_state(marks: &str) -> bool {
    marks.split(' ').any(|word| ["on", "off", "selected", "focused", "disabled"].contains(&word))
}

fn comparable(text: &str) -> String {
    fold(&sanitised(text, usize::MAX))
}
