//! Messages name settings by their keys in the file. In a browser they name the form's labels.

use crate::{Backend, Console, causes};
use regex_lite::Captures;
use serde::Deserialize;
use serde_json::{Value, json};
use std::cell::OnceCell;
use tapline_base::{Lang, Pattern, Words};

/// A word, perhaps in backticks or after `[section]`. It takes in all of a host name, path or command,
/// and an opening quotation mark: what is quoted is a value, even if a key has the same name.
static WORD: Pattern = Pattern::new(r"(?:\[(\w+)\] )?(`?)([/“]?\w[\w./:@-]*\w)`?");

impl Console {
    /// The message as a page shows it. `field` is the one beside which the message is shown, such as `model.name`.
    pub fn with_labels(&self, message: &Words, field: Option<&str>) -> Words {
        let schema = self.backend().schema();
        let labelled = |lang| Labels { sections: &schema["properties"], lang, field }.show(message.get(lang));
        Words { en: labelled(Lang::En), zh: labelled(Lang::Zh) }
    }

    /// Each channel's state, for a page.
    pub(crate) fn labelled_channels(&self) -> Vec<Value> {
        let labelled = |channel| {
            let mut shown = json!(channel);
            if let Ok(why) = Words::deserialize(&shown["why"]) {
                shown["why"] = json!(self.with_labels(&why, None));
            }
            shown
        };
        self.backend().channels().into_iter().map(labelled).collect()
    }
}

/// Labels why tasks and steps failed. The schema is slow to build, so that is done once, if at all.
pub(crate) struct Failures<'a> {
    backend: &'a dyn Backend,
    schema: OnceCell<Value>,
}

impl<'a> Failures<'a> {
    pub fn new(backend: &'a dyn Backend) -> Self {
        Self { backend, schema: OnceCell::new() }
    }

    /// What names no `[section]` may quote a screen, and stays as it is.
    pub fn with_labels(&self, why: &str) -> String {
        if !why.contains('[') {
            return why.to_owned();
        }
        let sections = &self.schema.get_or_init(|| self.backend.schema())["properties"];
        let mut names = sections.as_object().into_iter().flat_map(|sections| sections.keys());
        if !names.any(|name| why.contains(&format!("[{name}]"))) {
            return why.to_owned();
        }
        Labels { sections, lang: Lang::of_text(why).unwrap_or_default(), field: None }.show(why)
    }
}

struct Labels<'a> {
    sections: &'a Value,
    lang: Lang,
    field: Option<&'a str>,
}

impl Labels<'_> {
    fn show(&self, text: &str) -> String {
        let labelled = self.apply(text);
        if self.lang == Lang::Zh { causes::in_chinese(&labelled) } else { labelled }
    }

    fn label<'a>(&self, schema: &'a Value) -> Option<&'a str> {
        schema["label"][usize::from(self.lang == Lang::Zh)].as_str()
    }

    fn key_label(&self, section: &str, key: &str) -> Option<&str> {
        self.label(&self.sections[section]["properties"][key])
    }

    fn full_label(&self, section: &str, key: &str) -> Option<String> {
        let label = self.key_label(section, key)?;
        if self.field.and_then(|field| field.split_once('.')) == Some((section, key)) {
            return Some(label.to_owned());
        }
        Some(format!("“{} › {label}”", self.label(&self.sections[section])?))
    }

    fn apply(&self, text: &str) -> String {
        let Some(sections) = self.sections.as_object() else { return text.to_owned() };
        let is_named =
            |name: &&String| text.contains(&format!("[{name}]")) || text.contains(&format!("{name}."));
        let named: Vec<_> = sections.keys().filter(is_named).collect();
        let replace =
            |found: &Captures<'_>| self.label_for(found, &named).unwrap_or_else(|| found[0].to_owned());
        let mut text = WORD.replace_all(text, replace).into_owned();
        for section in named {
            if let Some(label) = self.label(&self.sections[section]) {
                text = text.replace(&format!("[{section}]"), &format!("“{label}”"));
            }
        }
        text
    }

    /// `named` are the sections of which the message speaks.
    fn label_for(&self, found: &Captures<'_>, named: &[&String]) -> Option<String> {
        let word = &found[3];
        if let Some(section) = found.get(1) {
            return self.full_label(section.as_str(), word);
        }
        if let Some((section, key)) = word.split_once('.') {
            return self.full_label(section, key);
        }
        // In English, a key such as `name` is also an ordinary word.
        let is_key = word.contains('_') || !found[2].is_empty() || self.lang == Lang::Zh;
        let label = named.iter().find_map(|section| self.key_label(section, word)).filter(|_| is_key)?;
        Some(format!("“{label}”"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_become_labels_and_other_words_stay() {
        let keys = json!({"api_key": {"label": ["API key", "密钥"]}, "name": {"label": ["Name", "名称"]}});
        let sections = json!({"model": {"label": ["Model", "模型"], "properties": keys}});
        for (lang, text, labelled) in [
            (Lang::En, "Check [model] api_key.", "Check “Model › API key”."),
            (Lang::En, "`model.name` must be text.", "Name must be text."),
            (Lang::En, "Give [model] a name and an api_key.", "Give “Model” a name and an “API key”."),
            (Lang::En, "model.name.example is down", "model.name.example is down"),
            (Lang::En, "[model]: did you mean “api_key”?", "“Model”: did you mean “api_key”?"),
            (Lang::Zh, "[model]：请发送 /name。", "“模型”：请发送 /name。"),
            (Lang::Zh, "请检查 [model] api_key 和 name。", "请检查 “模型 › 密钥” 和 “名称”。"),
        ] {
            assert_eq!(Labels { sections: &sections, lang, field: Some("model.name") }.apply(text), labelled);
        }
    }
}
