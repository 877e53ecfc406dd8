//! JSON from outside. Parsed, `[[0],[0],…]` takes a hundred times its bytes, so a limit on bytes
//! alone does not bound memory.

use serde::de::{DeserializeOwned, Error as _};

/// The most memory that one document may take once parsed. Real JSON of 4 MB stays below it.
pub const MEMORY_LIMIT: usize = 40 << 20;

/// What a `serde_json::Value` spends on an item or a key, and on the first allocation of a list or
/// an object.
const ITEM_BYTES: usize = 100;
const CONTAINER_BYTES: usize = 400;

/// As `serde_json::from_slice`, but allows a byte order mark, and refuses a document that would
/// take more than [`MEMORY_LIMIT`].
pub fn parse<T: DeserializeOwned>(json: impl AsRef<[u8]>) -> serde_json::Result<T> {
    let json = json.as_ref();
    if parsed_size(json) > MEMORY_LIMIT {
        return Err(serde_json::Error::custom("the JSON has too many items"));
    }
    serde_json::from_slice(json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json))
}

/// About how many bytes `json` takes as a `serde_json::Value`.
pub fn parsed_size(json: &[u8]) -> usize {
    let mut size = json.len();
    let mut in_string = false;
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' if in_string => drop(bytes.next()),
            b',' | b':' if !in_string => size += ITEM_BYTES,
            b'[' | b'{' if !in_string => size += CONTAINER_BYTES,
            _ => {}
        }
    }
    size
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    #[test]
    fn tiny_items_are_refused_but_text_that_looks_like_them_is_not() {
        let items = format!("[{}0]", "[0],".repeat(500_000));
        assert!(parse::<Value>(&items).unwrap_err().to_string().contains("too many items"));
        let text = json!({"text": format!("\\\"{items}")});
        assert_eq!(parse::<Value>(format!("\u{feff}{text}")).unwrap(), text);
    }
}
