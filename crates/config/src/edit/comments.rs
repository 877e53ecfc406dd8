//! Comments whose key or item has gone stay in the file, on lines of their own.

use toml_edit::{Decor, DocumentMut, Item, RawString, Table, TableLike, Value};

/// Every comment above, beside and inside that entry.
pub(super) fn of_entry(table: &dyn TableLike, key: &str) -> Vec<String> {
    let Some((key, item)) = table.get_key_value(key) else { return Vec::new() };
    let inside = match item {
        Item::None => Vec::new(),
        Item::Value(value) => of_value(value),
        Item::Table(table) => of_table(table),
        Item::ArrayOfTables(tables) => tables.iter().flat_map(of_table).collect(),
    };
    [of_decor(key.leaf_decor()), inside].concat()
}

fn of_entries(table: &dyn TableLike) -> Vec<String> {
    table.iter().flat_map(|(key, _)| of_entry(table, key)).collect()
}

fn of_table(table: &Table) -> Vec<String> {
    [of_decor(table.decor()), of_entries(table)].concat()
}

fn of_value(value: &Value) -> Vec<String> {
    let inside = match value {
        Value::Array(items) => {
            items.iter().flat_map(of_value).chain(of_text(Some(items.trailing()))).collect()
        }
        Value::InlineTable(table) => of_entries(table),
        _ => Vec::new(),
    };
    [of_text(value.decor().prefix()), inside, of_text(value.decor().suffix())].concat()
}

fn of_decor(decor: &Decor) -> Vec<String> {
    [of_text(decor.prefix()), of_text(decor.suffix())].concat()
}

pub(super) fn text(raw: Option<&RawString>) -> &str {
    raw.and_then(RawString::as_str).unwrap_or_default()
}

fn of_text(raw: Option<&RawString>) -> Vec<String> {
    text(raw).lines().map(str::trim).filter(|line| !line.is_empty()).map(Into::into).collect()
}

/// Writes them before the section's entry at `position`, or after all others if there is none.
pub(super) fn insert(document: &mut DocumentMut, section: &str, position: usize, comments: &[String]) {
    if comments.is_empty() {
        return;
    }
    let lines = comments.join("\n");
    let with_header = |table: &&mut Table| !table.is_dotted() && !table.is_implicit();
    let Some(table) = document.get_mut(section).and_then(Item::as_table_mut).filter(with_header) else {
        let end = format!("{}{lines}\n", text(Some(document.trailing())));
        return document.set_trailing(end);
    };
    let append = |decor: &mut Decor| decor.set_suffix(format!("{}\n{lines}", text(decor.suffix())));
    match table.iter_mut().take(position).filter_map(|(_, item)| item.as_value_mut()).last() {
        Some(previous) => append(previous.decor_mut()),
        None => append(table.decor_mut()),
    }
}
