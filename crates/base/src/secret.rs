use base64::{
    Engine,
    engine::general_purpose::{STANDARD, URL_SAFE},
};
use regex_lite::Regex;
use serde::{Deserialize, Serialize};
use std::{borrow::Cow, fmt};

const MASK: &str = "***";

/// A key or token. It cannot be printed by accident, and its schema (`writeOnly`) tells forms to
/// mask it and storage to seal it.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct Secret(String);

impl Secret {
    pub fn expose(&self) -> &str {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `text` without this secret, for error bodies and addresses that may repeat it: as it is, escaped
    /// for an address, JSON or HTML, or in Base64 or hex.
    pub fn scrub(&self, text: &str) -> String {
        if self.is_empty() {
            return text.to_owned();
        }
        let mut text = text.replace(&self.0, MASK);
        // A shorter one would be found by chance.
        if self.0.len() >= 6 {
            for encoded in self.encodings() {
                text = text.replace(&encoded, MASK);
            }
        }
        let escaped: String = self.0.chars().map(in_any_escape).collect();
        match Regex::new(&escaped) {
            Ok(escaped) => escaped.replace_all(&text, MASK).into_owned(),
            Err(_) => MASK.to_owned(),
        }
    }

    fn encodings(&self) -> Vec<String> {
        let mut encodings = vec![hex::encode_upper(&self.0), hex::encode(&self.0)];
        // Inside a longer value, such as "user:secret", it may start anywhere in a group of three bytes.
        for skipped in 0..3 {
            let bytes = &self.0.as_bytes()[skipped..];
            let whole_groups = &bytes[..bytes.len() / 3 * 3];
            encodings.extend([STANDARD.encode(whole_groups), URL_SAFE.encode(whole_groups)]);
        }
        encodings
    }
}

/// A pattern for one character, plain or escaped.
fn in_any_escape(c: char) -> String {
    let plain = regex_lite::escape(c.encode_utf8(&mut [0; 4]));
    let percent: String = c.to_string().bytes().map(|byte| format!("%(?:25)?{byte:02x}")).collect();
    let code = u32::from(c);
    let named = match c {
        ' ' => r"|\+",
        '&' | '<' | '>' | '"' | '\'' => "|&(?:amp|lt|gt|quot|apos);",
        _ => "",
    };
    format!(r"(?:(?i:{percent}|\\u{code:04x}|&#0*{code};|&#x0*{code:x};{named})|\\?{plain})")
}

/// Pasted keys often bring a space or line break along.
impl From<String> for Secret {
    fn from(text: String) -> Self {
        Self(text.trim().to_owned())
    }
}

impl From<&str> for Secret {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(MASK)
    }
}

impl schemars::JsonSchema for Secret {
    fn schema_name() -> Cow<'static, str> {
        "Secret".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "string", "writeOnly": true})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quoted_secret_is_found_in_any_encoding() {
        let secret = Secret::from("12:ab/cd+ef&gh=");
        for quoted in [
            "12:ab/cd+ef&gh=",
            "12%3Aab%2Fcd%2Bef%26gh%3D",
            "12%3aab/cd%252bef%26gh=",
            r"12:ab\/cd\u002Bef\u0026gh=",
            "12&#58;ab&#x2F;cd+ef&amp;gh=",
            "31323a61622f63642b65662667683d",
        ] {
            assert_eq!(secret.scrub(&format!("bad key {quoted}!")), "bad key ***!");
        }
        for user in ["", "a:", "ab:", "abc:"] {
            let header = STANDARD.encode(format!("{user}{}", secret.expose()));
            assert!(secret.scrub(&header).len() <= header.len() - 13, "{header}");
        }
    }
}
