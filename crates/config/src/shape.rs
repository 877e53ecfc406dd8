//! What one value's schema allows.

use serde_json::Value;
use tapline_base::{Words, text, words};

#[derive(Clone, Copy)]
pub(super) struct Shape<'a>(pub &'a Value);

impl<'a> Shape<'a> {
    /// This schema and all of its alternatives.
    fn forms(self) -> Vec<&'a Value> {
        let others = ["anyOf", "oneOf"].into_iter().filter_map(|key| self.0[key].as_array()).flatten();
        [self.0].into_iter().chain(others.flat_map(|other| Shape(other).forms())).collect()
    }

    pub fn get(self, keyword: &str) -> Option<&'a Value> {
        self.forms().into_iter().find_map(|form| form.get(keyword))
    }

    /// The values of a keyword that holds one value or a list of them.
    fn all(self, keyword: &'a str) -> impl Iterator<Item = &'a str> {
        let values = self.forms().into_iter().filter_map(move |form| form.get(keyword));
        values
            .flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice))
            .filter_map(Value::as_str)
    }

    pub fn takes(self, kind: &str) -> bool {
        self.all("type").any(|allowed| allowed == kind)
    }

    fn choices(self) -> Vec<&'a str> {
        self.all("enum").chain(self.all("const")).collect()
    }

    fn in_range(self, number: &Value) -> bool {
        let bound = |keyword| self.get(keyword).and_then(Value::as_f64);
        number.as_f64().is_some_and(|number| {
            bound("minimum").is_none_or(|least| number >= least)
                && bound("maximum").is_none_or(|most| number <= most)
        })
    }

    /// `value` in the type that is wanted, if it can be read so. Everything from the environment
    /// is text, and only the schema can tell whether `00123` is a number.
    pub fn fit(self, value: &Value) -> Option<Value> {
        let choices = self.choices();
        if self.all("type").next().is_none() && choices.is_empty() {
            return Some(value.clone());
        }
        match value {
            Value::String(typed) if !choices.is_empty() => {
                let typed = text::fold(typed).replace(['_', ' '], "-");
                choices
                    .into_iter()
                    .find(|choice| choice.to_lowercase().replace('_', "-") == typed)
                    .map(Value::from)
            }
            _ if !choices.is_empty() => None,
            Value::String(_) if self.takes("string") => Some(value.clone()),
            Value::String(typed) => self.fit(&self.read(typed)?),
            Value::Bool(_) => self.takes("boolean").then(|| value.clone()),
            Value::Number(number) if self.takes("number") || (self.takes("integer") && !number.is_f64()) => {
                self.in_range(value).then(|| value.clone())
            }
            Value::Number(number) if self.takes("array") && !number.is_f64() => {
                self.fit(&vec![value.clone()].into())
            }
            Value::Number(number) => {
                (self.takes("string") && !number.is_f64()).then(|| number.to_string().into())
            }
            Value::Array(items) if self.takes("array") => {
                let item = Shape(self.get("items").unwrap_or(&Value::Null));
                items.iter().map(|value| item.fit(value)).collect()
            }
            Value::Object(_) => self.takes("object").then(|| value.clone()),
            Value::Array(_) | Value::Null => None,
        }
    }

    /// Text as a value of another type.
    fn read(self, typed: &str) -> Option<Value> {
        let folded = text::fold(typed);
        if self.takes("boolean") {
            let on = matches!(folded.as_str(), "true" | "yes" | "on" | "1");
            (on || matches!(folded.as_str(), "false" | "no" | "off" | "0")).then_some(on.into())
        } else if self.takes("array") {
            serde_json::from_str(typed).ok().filter(Value::is_array).or_else(|| {
                let items = typed.trim().trim_start_matches('[').trim_end_matches(']').split([',', '，']);
                let items = items.map(|item| item.trim().trim_matches(['"', '\'']));
                Some(items.filter(|item| !item.is_empty()).collect())
            })
        } else if self.takes("object") {
            serde_json::from_str(if folded.is_empty() { "{}" } else { typed }).ok().filter(Value::is_object)
        } else {
            let digits = folded.replace('_', "");
            digits.parse::<i64>().map(Value::from).or_else(|_| digits.parse::<f64>().map(Value::from)).ok()
        }
    }

    /// What to write instead.
    pub fn wanted(self) -> Words {
        let choices = self.choices().join("\", \"");
        let item_choices = Shape(self.get("items").unwrap_or(&Value::Null)).choices().join("\", \"");
        if !choices.is_empty() {
            words!("one of \"{choices}\"", "以下之一：\"{choices}\"")
        } else if !item_choices.is_empty() {
            words!("a list of any of \"{item_choices}\"", "由以下各项组成的列表：\"{item_choices}\"")
        } else if self.takes("array") {
            words!("a list, such as [\"a\", \"b\"]", "列表，例如 [\"a\", \"b\"]")
        } else if self.takes("string") {
            words!("text in quotes", "带引号的文本")
        } else if self.takes("boolean") {
            words!("true or false", " true 或 false")
        } else if self.takes("object") {
            words!("a [section] with keys below it", "一个 [小节]，各个键写在它下面")
        } else {
            let number = if self.takes("number") {
                words!("a number", "数字")
            } else {
                words!("a whole number", "整数")
            };
            match (self.get("minimum"), self.get("maximum")) {
                (Some(least), Some(most)) => {
                    words!("{number} from {least} to {most}", " {least} 到 {most} 之间的{number}"; number)
                }
                (Some(least), None) => {
                    words!("{number}, at least {least}", "不小于 {least} 的{number}"; number)
                }
                _ => number,
            }
        }
    }
}
