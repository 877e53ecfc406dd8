//! Changing the config from a form or an API: all of a change is checked before any is saved.

use super::{
    Source, closest, edit,
    keys::{self, MASK},
    schema,
    shape::Shape,
};
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};
use std::{collections::BTreeMap, fs, path::PathBuf};
use tapline_base::{Host, REDACTED, Secret, Words, files, text, words};

const VALUE_BYTES: usize = 16 << 10;

/// New values by section and key. `null` brings a key's default back.
pub type Changes = BTreeMap<String, Map<String, Value>>;

/// The file and the settings as they would be.
pub struct Draft<S> {
    pub text: String,
    pub settings: S,
}

/// Why changes were not taken.
#[derive(Debug, PartialEq)]
pub struct ChangeError {
    pub kind: ChangeErrorKind,
    /// Such as `model.name`.
    pub fields: Vec<String>,
    pub why: Words,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeErrorKind {
    Wrong,
    /// An address changes, so the fields, which are secrets, must be given again or emptied.
    NeedsKeys,
    /// The environment, or the file as it is, stands in the way.
    Blocked,
    Unsaved,
}

impl ChangeError {
    pub fn new(kind: ChangeErrorKind, field: Option<String>, why: Words) -> Self {
        Self { kind, fields: field.into_iter().collect(), why }
    }

    /// Lays a fault that only the settings as a whole have shown at the field that it speaks of.
    pub fn against(changes: &Changes, why: Words) -> Self {
        let fields = changes.iter().flat_map(|(section, keys)| keys.keys().map(move |key| (section, key)));
        let named = fields.clone().find(|(section, key)| why.en.contains(&format!("{section}.{key}")));
        let field = named.or_else(|| fields.clone().find(|(_, key)| why.en.contains(*key)));
        Self::new(ChangeErrorKind::Wrong, field.map(|(section, key)| format!("{section}.{key}")), why)
    }
}

impl Source {
    /// Starts from the file as it is now, so that an edit by hand is never lost. A secret that
    /// comes back masked stays as it is.
    pub fn draft<S>(&self, changes: &Changes, host: &dyn Host) -> Result<Draft<S>, ChangeError>
    where
        S: JsonSchema + Serialize + DeserializeOwned,
    {
        let blocked = |why| ChangeError::new(ChangeErrorKind::Blocked, None, why);
        let (schema, old_text) = (schema::<S>(), self.text().map_err(blocked)?);
        let before = json!(self.parse::<S>(&old_text, host).map_err(blocked)?);
        let (mut writes, mut retyped) = (Vec::new(), Vec::new());
        for (section, keys) in changes {
            let known = known(&schema, section, section)?;
            for (key, value) in keys {
                let field = format!("{section}.{key}");
                let (shape, old) = (Shape(self::known(known, key, &field)?), &before[section][key]);
                let secret = shape.get("writeOnly").is_some();
                let shown = keys::masked_value(key, shape.0, old);
                if *value == shown && (secret || shown != *old) {
                    continue;
                }
                let wrong = |why| ChangeError::new(ChangeErrorKind::Wrong, Some(field.clone()), why);
                let mut value = accept(shape, &field, value).map_err(wrong)?;
                if secret {
                    retyped.push(field.clone());
                }
                if value == *old {
                    continue;
                }
                if let Some(name) = self.variable(&[section, key]) {
                    let why = words!(
                        "`{field}` is fixed by the environment variable {name}. Change it there.",
                        "`{field}` 由环境变量 {name} 固定，请在那里修改。"
                    );
                    return Err(ChangeError::new(ChangeErrorKind::Blocked, Some(field), why));
                }
                let is_masked = keys::masked_value(key, shape.0, &value) != value;
                if let Some(plain) = value.as_str().filter(|_| is_masked) {
                    value = host.seal(&Secret::from(plain)).map_err(blocked)?.into();
                }
                writes.push((section.as_str(), key.as_str(), value));
            }
        }
        let text = edit::apply(&old_text, &writes).map_err(blocked)?;
        let settings =
            self.unplaced().parse::<S>(&text, host).map_err(|why| ChangeError::against(changes, why))?;
        let mut fields = keys::redirected(&schema, &before, &json!(settings));
        fields.retain(|field| !retyped.contains(field));
        if fields.is_empty() { Ok(Draft { text, settings }) } else { Err(self.needs_keys(fields)) }
    }

    fn needs_keys(&self, fields: Vec<String>) -> ChangeError {
        let rule = words!(
            "A stored key is never sent to a changed address or through a changed proxy.",
            "已保存的密钥不会被发往改动过的地址，也不会经过改动过的代理。"
        );
        let fixed = fields.iter().find_map(|field| self.variable(&field.split('.').collect::<Vec<_>>()));
        if let Some(name) = fixed {
            let mend = words!(
                "The key comes from {name}, so make this change in the config file or the environment.",
                "密钥来自 {name}，因此请在配置文件或环境变量中修改。"
            );
            return ChangeError { kind: ChangeErrorKind::Blocked, fields, why: rule.then(&mend) };
        }
        let names = fields.join("`, `");
        ChangeError {
            kind: ChangeErrorKind::NeedsKeys,
            why: rule.then(&words!("Enter `{names}` again.", "请重新输入 `{names}`。")),
            fields,
        }
    }

    /// A kill during a save leaves a copy of the file beside it, keys and all.
    pub fn remove_unfinished_copies(&self) {
        files::remove_unfinished(files::folder_of(&self.real_file()));
    }

    fn real_file(&self) -> PathBuf {
        fs::canonicalize(&self.file).unwrap_or_else(|_| self.file.clone())
    }

    /// Replaces the file, or the one that it links to.
    pub fn save(&self, text: &str) -> Result<(), Words> {
        let path = self.file.display();
        files::replace(&self.real_file(), text.as_bytes()).map_err(|error| {
            words!(
                "Cannot save {path}: {error}. Check the free space, and that this user may write to its folder.",
                "无法保存 {path}：{error}。请检查剩余空间，以及当前用户对该文件夹是否有写入权限。"
            )
        })
    }
}

fn known<'a>(table: &'a Value, key: &str, field: &str) -> Result<&'a Value, ChangeError> {
    table["properties"].get(key).ok_or_else(|| {
        let names = table["properties"].as_object().into_iter().flat_map(Map::keys);
        let near = closest(key, names.map(String::as_str)).unwrap_or_default().0;
        let field = text::cut(field, 64).into_owned();
        let why = words!(
            "There is no setting `{field}`. The nearest known one is `{near}`.",
            "没有 `{field}` 这项设置，最接近的是 `{near}`。"
        );
        ChangeError::new(ChangeErrorKind::Wrong, Some(field), why)
    })
}

/// The value as it is to be stored.
fn accept(shape: Shape<'_>, field: &str, value: &Value) -> Result<Value, Words> {
    if value.is_null() {
        return Ok(Value::Null);
    }
    if value.to_string().len() > VALUE_BYTES {
        let limit = VALUE_BYTES >> 10;
        return Err(words!("`{field}` is over {limit} KiB long.", "`{field}` 的长度超过了 {limit} KiB。"));
    }
    let wanted = if shape.takes("object") { words!("a JSON object", " JSON 对象") } else { shape.wanted() };
    let fitted = shape
        .fit(value)
        .ok_or_else(|| words!("`{field}` must be {wanted}.", "`{field}` 必须是{wanted}。"; wanted))?;
    let Some(typed) = fitted.as_str() else { return Ok(fitted) };
    let typed = typed.trim_matches(|c: char| c.is_whitespace() || text::is_invisible(c));
    let secret = shape.get("writeOnly").is_some();
    if secret && typed.starts_with(MASK) || field.ends_with("url") && typed.contains(REDACTED) {
        Err(words!(
            "`{field}` holds part of a masked value. Enter all of it anew.",
            "`{field}` 含有被遮盖的内容，请完整地重新输入。"
        ))
    } else if secret && typed.contains(char::is_control) {
        Err(words!("`{field}` must be on one line.", "`{field}` 不能包含换行或控制字符。"))
    } else if field.ends_with("url") && !typed.is_empty() && !is_address(typed) {
        Err(words!(
            "`{field}` must be a whole address, such as https://example.com.",
            "`{field}` 必须是完整的地址，例如 https://example.com。"
        ))
    } else {
        Ok(typed.into())
    }
}

/// Its scheme may be left out, but one bare word is more likely a slip than a host.
fn is_address(typed: &str) -> bool {
    let typed = text::fold(typed).replacen("wss://", "https://", 1).replacen("ws://", "http://", 1);
    typed.contains(['.', ':']) && tapline_net::web_address(&typed).is_some()
}
