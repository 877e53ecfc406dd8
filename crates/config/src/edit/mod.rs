//! Writes values into the file's text, and leaves its comments and layout as they are.

mod arrays;
mod comments;

use super::FILE_BYTES;
use serde_json::{Map, Value};
use tapline_base::{Words, words};
use toml_edit::{DocumentMut, Item, Table, TableLike};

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
        let position = table.iter().position(|(other, _)| other == *key).unwrap_or_default();
        let mut displaced = comments::of_entry(table, key);
        set(table, key, value);
        for kept in comments::of_entry(table, key) {
            if let Some(index) = displaced.iter().position(|comment| *comment == kept) {
                displaced.remove(index);
            }
        }
        comments::insert(&mut document, section, position, &displaced);
    }
    let edited = document.to_string();
    let edited = if text.contains("\r\n") { edited.replace('\n', "\r\n") } else { edited };
    let limit = FILE_BYTES >> 10;
    if edited.len() as u64 > FILE_BYTES {
        return Err(words!("The config file would be over {limit} KiB.", "配置文件将超过 {limit} KiB。"));
    }
    Ok(edited)
}

/// Changes as little as it can, so that what stays keeps its comments.
fn set(table: &mut dyn TableLike, key: &str, value: &Value) {
    if value.is_null() {
        table.remove(key);
        return;
    }
    // What TOML cannot say is kept as JSON text, which is read just as well.
    let mut new = to_toml(value).unwrap_or_else(|| value.to_string().into());
    match (table.get_mut(key), value) {
        (Some(Item::Table(old)), Value::Object(fields)) if new.is_inline_table() => set_all(old, fields),
        (Some(Item::ArrayOfTables(old)), Value::Array(items)) if arrays::are_tables(&new) => {
            arrays::set_tables(old, items);
        }
        (Some(Item::Value(old)), _) => {
            if let (Some(old), Some(new)) = (old.as_array(), new.as_array_mut()) {
                arrays::copy_layout(old, new);
            }
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        _ => {
            table.remove(key);
            table.insert(key, Item::Value(new));
        }
    }
}

fn set_all(table: &mut Table, fields: &Map<String, Value>) {
    table.retain(|key, _| fields.contains_key(key));
    if fields.is_empty() {
        // With no keys left, only a header says that it is there.
        table.set_dotted(false);
        table.set_implicit(false);
    }
    for (key, value) in fields {
        set(table, key, value);
    }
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

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn edited(text: &str, key: &str, value: Value) -> String {
        apply(text, &[("a", key, value)]).unwrap()
    }

    #[test]
    fn an_item_keeps_the_comments_above_and_beside_it() {
        let text = "[a]\nids = [ # who\n    # family\n    100, # Alice\n    '200' # Bob\n] # end\n";
        assert_eq!(
            edited(text, "ids", json!(["200", "100", "300"])),
            "[a]\nids = [ # who\n    '200', # Bob\n    # family\n    100, # Alice\n    \"300\",\n] # end\n"
        );
    }

    #[test]
    fn an_emptied_key_leaves_its_comments_where_they_were() {
        let text = "[a]\nx = 1\n# why\ny = 2 # how\nz = 3\n";
        assert_eq!(edited(text, "y", Value::Null), "[a]\nx = 1\n# why\n# how\nz = 3\n");
    }

    #[test]
    fn a_table_is_changed_key_by_key() {
        let text = "[a]\nx = 1\n\n# extras\n[a.more] # head\n# why\nk = 1 # how\n";
        assert_eq!(edited(text, "more", json!({"k": 2})), text.replace("k = 1", "k = 2"));
    }

    #[test]
    fn every_layout_takes_every_value_and_loses_no_comment() {
        let layouts = [
            "[a] #0\n#1\nk = 1 #2\n#3\n[b]\nx = 1 #4",
            "#0\na.k = 1 #1\n#2\nb.x = 1 #3\n#4\n",
            "#0\na = { k = [ #1\n 1, #2\n] } #3\n#4\n",
            "[a]\r\n#0\r\nk = [1, #1\r\n 2, 3 #2\r\n #3\r\n , 4] #4\r\n",
            "[a]\nk = [ #0\n #1\n] #2\n#3\nj = 1 #4\n",
            "[a]\n#0\nk.x = 1 #1\n#2\nk.y.z = 2 #3\nj = 1 #4\n",
            "#0\n[a.k] #1\nx = 1 #2\n#3\n[a.k.y]\nz = 2 #4\n",
            "[a]\n#0\n[[a.k]] #1\nx = 1 #2\n#3\n[[a.k]]\nx = 2 #4\n[b]\nx = 1\n",
            "[a]\nk = [\n #0\n {x = 1}, #1\n #2\n {x = 2}, #3\n] #4\n",
        ];
        let values = json!([
            null, 5, "# text", [], [4, 9, 1], {}, {"x": 3}, {"y": {"w": [1]}, "x": {"z": 1}}, {"y": {}},
            [{"x": 2}, {"x": 7}, {"x": 1}], [{"x": 2}]
        ]);
        for layout in layouts {
            for value in values.as_array().unwrap() {
                let text = edited(layout, "k", value.clone());
                for comment in ["#0", "#1", "#2", "#3", "#4"] {
                    assert_eq!(text.matches(comment).count(), 1, "{comment} with {value}:\n{text}");
                }
                let file = config::File::from_str(&text, config::FileFormat::Toml);
                let read = config::Config::builder().add_source(file).build();
                let read: Value = read.expect(&text).try_deserialize().unwrap();
                assert_eq!(read["a"]["k"], *value, "{text}");
            }
        }
    }
}
