//! One `SKILL.md`: YAML front matter, then know-how.

use serde::Serialize;
use std::collections::BTreeMap;
use tapline_base::{Words, text::fold, words};
use yaml_rust2::{
    Yaml, YamlLoader,
    scanner::{Scanner, TokenType},
};

/// It is paid for on every model call once it has entered a conversation.
const KNOW_HOW_CHARS: usize = 8000;
const DEEPEST: i32 = 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Skill {
    pub name: String,
    pub description: String,
    /// Packages or labels.
    pub apps: Vec<String>,
    /// `None` sets no limit.
    pub tools: Option<Vec<String>>,
    pub know_how: String,
}

impl Skill {
    /// `name` is used if the file gives none.
    pub fn parse(source: &str, name: &str) -> Result<Self, Words> {
        let source = source.replace("\r\n", "\n").replace('\r', "\n");
        let mut lines = source.lines().skip_while(|line| line.trim().is_empty());
        let is_fence = |line: &str| line.trim() == "---";
        let opened = lines.next().is_some_and(is_fence) && lines.clone().any(is_fence);
        if !opened {
            return Err(words!(
                "It must begin with a line ---, then name and description, then another line ---.",
                "文件须以一行 --- 开头，接着写 name 和 description，再以一行 --- 结束。"
            ));
        }
        // The empty first line stands for the fence, so that errors give the file's own line numbers.
        let front = lines
            .by_ref()
            .take_while(|line| !is_fence(line))
            .fold(String::new(), |all, line| all + "\n" + line);
        let know_how = lines.map(str::trim_end).collect::<Vec<_>>().join("\n").trim().to_owned();
        let fields = fields(&front)?;
        let text =
            |key: &str| fields.get(key).and_then(Yaml::as_str).map(str::trim).filter(|text| !text.is_empty());
        let Some(description) = text("description") else {
            return Err(words!("It lacks a description.", "缺少 description。"));
        };
        if know_how.chars().count() > KNOW_HOW_CHARS {
            return Err(words!(
                "Its text may have at most {KNOW_HOW_CHARS} characters.",
                "正文最多 {KNOW_HOW_CHARS} 个字符。"
            ));
        }
        Ok(Self {
            name: fold(text("name").unwrap_or(name)),
            description: description.to_owned(),
            apps: list(&fields, "apps", ",，、;")?.unwrap_or_default(),
            tools: list(&fields, "allowed-tools", ",，、; \t\n")?,
            know_how,
        })
    }
}

/// With `metadata`, the convention's place for extra keys, merged in.
fn fields(front: &str) -> Result<BTreeMap<String, Yaml>, Words> {
    let not_yaml = |error: &dyn std::fmt::Display| {
        words!(
            "Its front matter is not YAML ({error}). Write each line as key: value, and quote a value that holds a colon.",
            "开头部分不是有效的 YAML（{error}）。每行请写成 key: value（半角冒号加空格），含冒号的值请加引号。"
        )
    };
    // A few lines of aliases can unfold into gigabytes.
    if Scanner::new(front.chars()).any(|token| matches!(token.1, TokenType::Alias(_))) {
        return Err(not_yaml(&"a value starts with *"));
    }
    // The parser recurses, and a few kilobytes of `- - -` would overflow the stack.
    let mut depths = Scanner::new(front.chars()).scan(0, |depth, token| {
        use TokenType::*;
        *depth += match token.1 {
            BlockSequenceStart | BlockMappingStart | FlowSequenceStart | FlowMappingStart => 1,
            BlockEnd | FlowSequenceEnd | FlowMappingEnd => -1,
            _ => 0,
        };
        Some(*depth)
    });
    if depths.any(|depth| depth > DEEPEST) {
        return Err(not_yaml(&format!("it is over {DEEPEST} levels deep")));
    }
    let read =
        YamlLoader::load_from_str(front).map_err(|error| not_yaml(&error))?.pop().unwrap_or(Yaml::Null);
    let nested = read["metadata"].as_hash().cloned().unwrap_or_default();
    let own = read.into_hash().ok_or_else(|| not_yaml(&"it has no keys"))?;
    let fields: BTreeMap<_, _> = (nested.into_iter().chain(own))
        .filter_map(|(key, value)| Some((fold(key.as_str()?).replace(['_', ' '], "-"), value)))
        .collect();
    // Other programs' keys pass, but a misspelt limit must not become no limit.
    let misspelt = |key: &&String| {
        let near = |known: &str| *key != known && strsim::damerau_levenshtein(key, known) <= known.len() / 4;
        near("apps") || near("allowed-tools") || (key.contains("tool") && *key != "allowed-tools")
    };
    match fields.keys().find(misspelt) {
        Some(key) => Err(words!(
            "There is no key “{key}”. Use apps or allowed-tools.",
            "没有“{key}”这个键，请用 apps 或 allowed-tools。"
        )),
        None => Ok(fields),
    }
}

fn list(fields: &BTreeMap<String, Yaml>, key: &str, separators: &str) -> Result<Option<Vec<String>>, Words> {
    let items = match fields.get(key) {
        None => return Ok(None),
        Some(Yaml::Array(items)) => &items[..],
        Some(one) => std::slice::from_ref(one),
    };
    let mut names = Vec::new();
    for item in items {
        let text = match item {
            Yaml::String(text) => text.clone(),
            Yaml::Integer(number) => number.to_string(),
            _ => return Err(words!("{key} must be a list of names.", "{key} 须为名称列表。")),
        };
        names.extend(text.split(|c| separators.contains(c)).map(fold).filter(|name| !name.is_empty()));
    }
    Ok(Some(names))
}
