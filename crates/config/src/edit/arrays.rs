//! Changing a list, so that each item that stays keeps its comments.

use super::{comments::text, set_all, to_toml};
use serde_json::Value as Json;
use toml_edit::{Array, ArrayOfTables, Table, Value};

/// What is written around an item of a list with several lines.
struct Surroundings<'a> {
    item: &'a Value,
    /// From the line break before it on, with the indent. Empty if it shares a line.
    above: String,
    /// The rest of its line, after the comma.
    beside: String,
}

/// An id is the same whether it is written as a number or as a string.
fn identity(value: &Value) -> String {
    match value {
        Value::String(text) => text.value().clone(),
        Value::Integer(number) => number.value().to_string(),
        Value::InlineTable(table) => {
            let mut fields: Vec<_> = table.iter().map(|(key, value)| (key, identity(value))).collect();
            fields.sort();
            format!("{fields:?}")
        }
        other => other.clone().decorated("", "").to_string(),
    }
}

/// The text before each item and after the last, each split at its first line break.
fn gaps(array: &Array) -> Vec<(String, String)> {
    let suffixes = array.iter().map(|item| text(item.decor().suffix()));
    let prefixes = array.iter().map(|item| text(item.decor().prefix()));
    let gaps = [""].into_iter().chain(suffixes).zip(prefixes.chain([text(Some(array.trailing()))]));
    let split = |(suffix, prefix)| {
        let gap = format!("{suffix}{prefix}");
        let Some(line_break) = gap.find('\n') else { return Default::default() };
        (gap[..line_break].to_owned(), gap[line_break..].to_owned())
    };
    gaps.map(split).collect()
}

/// Lays `new` out as `old` is, if that has several lines.
pub(super) fn copy_layout(old: &Array, new: &mut Array) {
    let gaps = gaps(old);
    let Some((_, first_break)) = gaps.iter().find(|(_, below)| !below.is_empty()) else { return };
    let indent = first_break.rsplit('\n').next().filter(|indent| !indent.is_empty()).unwrap_or("  ");
    let new_line = format!("\n{indent}");
    let mut unused: Vec<_> = (old.iter().zip(gaps.windows(2)))
        .map(|(item, gaps)| Surroundings { item, above: gaps[0].1.clone(), beside: gaps[1].0.clone() })
        .collect();
    let mut rest_of_line = gaps[0].0.clone();
    for item in new.iter_mut() {
        let mut above = new_line.clone();
        let mut beside = String::new();
        if let Some(index) = unused.iter().position(|old| identity(old.item) == identity(item)) {
            let old = unused.remove(index);
            *item = old.item.clone();
            beside = old.beside;
            if !old.above.is_empty() {
                above = old.above;
            }
        }
        item.decor_mut().set_prefix(rest_of_line + &above);
        item.decor_mut().set_suffix("");
        rest_of_line = beside;
    }
    let last_lines = Some(&*gaps[old.len()].1).filter(|lines| !lines.is_empty()).unwrap_or("\n");
    new.set_trailing(rest_of_line + last_lines);
    new.set_trailing_comma(!new.is_empty());
}

pub(super) fn are_tables(value: &Value) -> bool {
    value.as_array().is_some_and(|items| !items.is_empty() && items.iter().all(Value::is_inline_table))
}

/// For a list that is written as `[[section.key]]`.
pub(super) fn set_tables(tables: &mut ArrayOfTables, items: &[Json]) {
    let positions: Vec<_> = tables.iter().map(Table::position).collect();
    let mut unused: Vec<_> = std::mem::take(tables).into_iter().collect();
    for (index, item) in items.iter().enumerate() {
        let wanted = to_toml(item).as_ref().map(identity);
        let same =
            unused.iter().position(|old| Some(identity(&old.clone().into_inline_table().into())) == wanted);
        let mut table = same.map(|index| unused.remove(index)).unwrap_or_default();
        if let Json::Object(fields) = item {
            set_all(&mut table, fields);
        }
        // Tables are written in the order of their positions, and the order of rules matters.
        table.set_position(positions.get(index).or(positions.last()).copied().flatten());
        tables.push(table);
    }
}
