//! What follows a command: one value, bare or in quotes, then `name=value` options.

use serde_json::{Map, Value};
use tapline_base::{Words, text::fold, words};

const OPENING: [char; 7] = ['"', '“', '”', '＂', '「', '\'', '‘'];

#[derive(Debug, Default)]
pub struct Arguments {
    pub value: Option<String>,
    pub quoted: bool,
    pub options: Map<String, Value>,
}

impl Arguments {
    pub fn read(text: &str) -> Result<Self, Words> {
        if is_json(text) {
            let options = serde_json::from_str(text).map_err(|error| {
                words!("That is not a JSON object: {error}.", "这不是有效的 JSON 对象：{error}。")
            })?;
            return Ok(Self { options, ..Self::default() });
        }
        let (value, quoted, mut rest) = match quotation(text)? {
            Some((value, rest)) => (Some(value), true, rest),
            None => {
                let ends = |at: &usize| text[*at..].starts_with("//") || option_name(&text[*at..]).is_some();
                let end = word_starts(text).find(ends).unwrap_or(text.len());
                (Some(text[..end].trim_end().to_owned()).filter(|bare| !bare.is_empty()), false, &text[end..])
            }
        };
        let mut options = Map::new();
        loop {
            rest = rest.trim_start_matches(|c: char| c.is_whitespace() || ",，".contains(c));
            if rest.is_empty() || rest.starts_with("//") {
                return Ok(Self { value, quoted, options });
            }
            let (name, after) = option_name(rest).ok_or_else(|| {
                let rest = tapline_base::text::cut(rest, 30);
                words!(
                    "I cannot read “{rest}”. Put it inside the quotes, or write it as name=value.",
                    "无法理解“{rest}”。请把它放进引号里，或写成 名称=值。"
                )
            })?;
            let (given, after) = quotation(after)?.unwrap_or_else(|| {
                let (word, after) = after.split_once(char::is_whitespace).unwrap_or((after, ""));
                (word.to_owned(), after)
            });
            if options.insert(name.clone(), given.into()).is_some() {
                return Err(words!("{name} is given twice. Keep one.", "{name} 写了两次，请只保留一个。"));
            }
            rest = after;
        }
    }

    /// For text to type: all of the line, unless it opens with a quotation that is the text.
    pub fn read_verbatim(text: &str) -> Result<Self, Words> {
        let has_options = quotation(text).ok().flatten().is_some_and(|(_, rest)| {
            let rest = rest.trim_start();
            rest.is_empty() || rest.starts_with("//") || option_name(rest).is_some()
        });
        if has_options {
            return Self::read(text);
        }
        Ok(Self { value: Some(text.to_owned()).filter(|text| !text.is_empty()), ..Self::default() })
    }

    pub fn take(&mut self, name: &str) -> Option<String> {
        self.options.shift_remove(name).map(|value| plain_text(&value))
    }

    pub fn take_flag(&mut self, name: &str) -> Result<bool, Words> {
        match self.take(name).map(|value| fold(&value)).as_deref() {
            None | Some("false") => Ok(false),
            Some("true") => Ok(true),
            Some(_) => {
                Err(words!("Write {name}=true or {name}=false.", "请写 {name}=true 或 {name}=false。"))
            }
        }
    }

    /// The value as whole numbers, if it is bare and has no letters: `500,800`, `(500, 800)`.
    pub fn numbers(&self) -> Option<Result<Vec<u32>, std::num::ParseIntError>> {
        let text = fold(self.value.as_ref().filter(|_| !self.quoted)?);
        let numeric = text.contains(|c: char| c.is_ascii_digit()) && !text.contains(char::is_alphabetic);
        let parts = text.split([',', ' ', ';', '、', '(', ')', '[', ']']).filter(|part| !part.is_empty());
        numeric.then(|| parts.map(str::parse).collect())
    }
}

/// A string without its quotes, and any other value as JSON.
pub fn plain_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

fn is_json(text: &str) -> bool {
    text.strip_prefix('{').is_some_and(|inside| inside.trim_start().starts_with(['"', '}']))
}

fn word_starts(text: &str) -> impl Iterator<Item = usize> {
    let after_spaces = text.match_indices(char::is_whitespace).map(|(at, space)| at + space.len());
    std::iter::once(0).chain(after_spaces)
}

/// The `name=` that a text opens with, and what follows it.
fn option_name(text: &str) -> Option<(String, &str)> {
    let end = text.find(|c: char| !c.is_ascii_alphabetic() && c != '_').filter(|end| *end > 0)?;
    let after = text[end..].trim_start().strip_prefix(['=', '＝'])?;
    Some((text[..end].to_ascii_lowercase(), after.trim_start()))
}

/// The quotation that a text opens with, and what follows it. Phones curl quotes as they please.
fn quotation(text: &str) -> Result<Option<(String, &str)>, Words> {
    let Some(opening) = text.chars().next().filter(|c| OPENING.contains(c)) else { return Ok(None) };
    let (body, mut inside) = (&text[opening.len_utf8()..], String::new());
    let closing: &[char] = match opening {
        '「' => &['」'],
        '\'' | '‘' => &['\'', '’'],
        '"' if body.contains('"') => &['"'],
        _ => &['"', '“', '”', '＂'],
    };
    let mut letters = body.char_indices().peekable();
    while let Some((at, letter)) = letters.next() {
        let rest = &body[at + letter.len_utf8()..];
        let is_apostrophe = closing.contains(&'’') && rest.starts_with(char::is_alphabetic);
        if closing.contains(&letter) && !is_apostrophe {
            return Ok(Some((inside, rest)));
        }
        let escaped = letters.next_if(|(_, next)| letter == '\\' && "\"\\nr".contains(*next));
        inside.push(match escaped {
            Some((_, 'n')) => '\n',
            Some((_, 'r')) => '\r',
            Some((_, next)) => next,
            None => letter,
        });
    }
    Err(words!("A quotation is not closed. Add the closing quote.", "引号没有闭合，请补上后引号。"))
}
