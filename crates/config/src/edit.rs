//! Writes values into the file's text, and leaves its comments and layout as they are.

use super::FILE_BYTES;
use serde_json::Value;
use tapline_base::{Words, words};
use toml_edit::{DocumentMut, Item, Table};

/// Each write is a section, a key and its value; `null` removes the key.
pub(super) fn apply(text: &str, writes: &[(&str, &str, Value)]) -> Result<String, Words> {
    if writes.is_empty() {
        return Ok(text.to_owned());
    }
    let unreadable = || words!("The config file is not valid TOML.", "配置文件不是有效的 TOML。");
    let mut document: DocumentMut = text.replace("\r\n", "\n").parse().map_err(|_| unreadable())?;
    for (section, key, value) in writes {
        if !document.contains_key(section) {
            append_section(&mut document, section);
        }
        let table = document.get_mut(section).and_then(Item::as_table_like_mut).ok_or_else(unreadable)?;
        if value.is_null() {
            table.remove(key);
            continue;
        }
        // What TOML cannot say is kept as JSON text, which is read just as well.
        let mut new = to_toml(value).unwrap_or_else(|| value.to_string().into());
        match table.get_mut(key) {
            Some(Item::Value(old)) => {
                *new.decor_mut() = old.decor().clone();
                *old = new;
            }
            _ => {
                table.remove(key);
                table.insert(key, Item::Value(new));
            }
        }
    }
    let edited = document.to_string();
    let edited = if text.contains("\r\n") { edited.replace('\n', "\r\n") } else { edited };
    let limit = FILE_BYTES >> 10;
    if edited.len() as u64 > FILE_BYTES {
        return Err(words!("The config file would be over {limit} KiB.", "配置文件将超过 {limit} KiB。"));
    }
    Ok(edited)
}

/// It goes below the comments that end the file, since they belong to what is above them.
fn append_section(document: &mut DocumentMut, name: &str) {
    let comments = document.trailing().as_str().unwrap_or_default().trim_end().to_owned();
    let mut table = Table::new();
    if !comments.is_empty() {
        table.decor_mut().set_prefix(comments + "\n\n");
    }
    document.set_trailing("");
    document.insert(name, Item::Table(table));
}

fn to_toml(value: &Value) -> Option<toml_edit::Value> {
    match value {
        Value::Null => None,
        Value::Bool(on) => Some((*on).into()),
        Value::Number(number) if number.is_f64() => number.as_f64().map(Into::into),
        Value::Number(number) => number.as_i64().map(Into::into),
        // On one line, so that the file's line endings do not get into it.
        Value::String(text) if text.contains('\n') => {
            value.to_string().replace('\x7f', "\\u007f").parse().ok()
        }
        Value::String(text) => Some(text.into()),
        Value::Array(items) => items.iter().map(to_toml).collect(),
        Value::Object(table) => table.iter().map(|(key, value)| Some((key, to_toml(value)?))).collect(),
    }
}
