//! `channels.toml` with the environment on top. The settings' schema says which keys exist, what
//! each takes and which are secret, so a new section needs no code here.

mod check;
mod draft;
mod edit;
mod keys;
mod shape;

pub use draft::{ChangeError, ChangeErrorKind, Changes, Draft};
pub use keys::masked;

use check::{Checker, Problem};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::{
    collections::BTreeMap,
    fs::File,
    io::{ErrorKind, Read},
    path::PathBuf,
};
use tapline_base::{Host, Words, words};
use toml_edit::Document;

const PREFIX: &str = "TAPLINE_";
const FILE_BYTES: u64 = 256 << 10;
const PROBLEMS_SHOWN: usize = 10;
/// A part of the parser's message, which is in English only, and what it means.
const SYNTAX_FAULTS: [(&str, &str); 9] = [
    ("must be quoted", "文本没有加引号"),
    ("key with no value", "键的后面缺少 = 和值"),
    ("missing comma", "列表中缺少逗号"),
    ("unclosed", "缺少右括号"),
    ("escape", "反斜杠要写成两个"),
    ("unicode", "反斜杠要写成两个"),
    ("invalid basic string", "缺少右引号"),
    ("invalid literal string", "缺少右引号"),
    ("unexpected key or value", "值的后面有多余的内容"),
];

/// Where settings come from. It is not `Debug`, since the environment holds keys.
#[derive(Clone, Default)]
pub struct Source {
    /// It need not exist.
    pub file: PathBuf,
    environment: BTreeMap<String, String>,
    /// The names of the other `TAPLINE_` variables that are set.
    strays: Vec<String>,
    unplaced: bool,
}

/// The JSON Schema of a settings struct, with nothing behind a reference.
pub fn schema<S: JsonSchema>() -> Value {
    let generator =
        SchemaSettings::default().with(|settings| settings.inline_subschemas = true).into_generator();
    generator.into_root_schema_for::<S>().to_value()
}

/// The known name that `typed` most likely stands for.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    closest(typed, known).filter(|(_, likeness)| *likeness > 0.75).map(|(name, _)| name)
}

fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<(&'a str, f64)> {
    let typed = tapline_base::text::fold(&tapline_base::text::cut(typed, 64));
    let likeness = |name: &str| {
        let shares_a_word = name.split('_').any(|word| typed.split(['_', '-']).any(|typed| typed == word));
        strsim::jaro_winkler(&typed, name) + if shares_a_word { 0.8 } else { 0.0 }
    };
    known.into_iter().map(|name| (name, likeness(name))).max_by(|a, b| a.1.total_cmp(&b.1))
}

impl Source {
    /// Of `environment`, only names like `TAPLINE_SECTION__KEY` count.
    pub fn new(file: PathBuf, environment: impl IntoIterator<Item = (String, String)>) -> Self {
        let ours = environment.into_iter().filter(|(name, _)| name.starts_with(PREFIX));
        let (environment, strays): (BTreeMap<_, _>, BTreeMap<_, _>) = ours
            .map(|(name, value)| (name.to_ascii_uppercase(), value))
            .partition(|(name, _)| name.contains("__"));
        let strays =
            strays.into_iter().filter(|(_, value)| !value.is_empty()).map(|(name, _)| name).collect();
        Self { file, environment, strays, unplaced: false }
    }

    /// The same source, but its faults name no line: they are for a form, which has none.
    #[must_use]
    pub fn unplaced(&self) -> Self {
        Self { unplaced: true, ..self.clone() }
    }

    /// The file's text; empty if there is no file.
    pub fn text(&self) -> Result<String, Words> {
        let (path, mut bytes) = (self.file.display(), Vec::new());
        match File::open(&self.file).and_then(|file| file.take(FILE_BYTES + 1).read_to_end(&mut bytes)) {
            Err(error) if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Err(words!("Cannot read {path}: {error}", "无法读取 {path}：{error}"));
            }
            Ok(length) if length as u64 > FILE_BYTES => {
                let limit = FILE_BYTES >> 10;
                return Err(words!(
                    "{path} is over {limit} KiB. Is it the right file?",
                    "{path} 超过了 {limit} KiB，请确认文件是否正确。"
                ));
            }
            _ => {}
        }
        match encoding_rs::UTF_8.decode(&bytes) {
            (text, _, false) if !text.contains('\n') => Ok(text.replace('\r', "\n")),
            (text, _, false) => Ok(text.into_owned()),
            (text, ..) => Err(self.at_offset(&text, text.find('\u{fffd}')).then(&words!(
                "This is not UTF-8 text. Save the file as UTF-8.",
                "这不是 UTF-8 文本，请将文件另存为 UTF-8。"
            ))),
        }
    }

    pub fn load<S: JsonSchema + DeserializeOwned>(&self, host: &dyn Host) -> Result<S, Words> {
        self.parse(&self.text()?, host)
    }

    /// The settings that the file would give if it held `text`. An error names each place and
    /// its mend, and repeats no value, since any value may be a key.
    pub fn parse<S: JsonSchema + DeserializeOwned>(&self, text: &str, host: &dyn Host) -> Result<S, Words> {
        if let Err(error) = Document::parse(text) {
            return Err(self.syntax_error(text, &error));
        }
        let environment = config::Environment::with_prefix("TAPLINE")
            .prefix_separator("_")
            .separator("__")
            .ignore_empty(true)
            .source(Some(self.environment.clone().into_iter().collect()));
        let layered = config::Config::builder()
            .add_source(config::File::from_str(text, config::FileFormat::Toml))
            .add_source(environment)
            .build()
            .and_then(config::Config::try_deserialize::<Value>);
        let mut values = layered.map_err(|_| {
            self.at_offset(text, None).then(&words!(
                "A key here, or a TAPLINE_ variable, has a name that is not made of letters, digits and _.",
                "此文件中的某个键或某个 TAPLINE_ 环境变量的名称含有字母、数字和 _ 以外的字符。"
            ))
        })?;
        let schema = schema::<S>();
        self.check_misspelt_variables(&schema)?;
        let mut problems = Checker::run(&schema, &mut values, host);
        if problems.is_empty() {
            match S::deserialize(&values) {
                Ok(settings) => return Ok(settings),
                Err(_) => problems.push(check::find_invalid_key::<S>(&values)),
            }
        }
        Err(self.report(text, problems))
    }

    /// Refuses a variable that is a key's but for one underscore, unless the right one is set too.
    fn check_misspelt_variables(&self, schema: &Value) -> Result<(), Words> {
        for (section, table) in keys::properties(schema) {
            for (key, _) in keys::properties(table) {
                let meant = variable_name(&[section, key]);
                let typed = meant.replace("__", "_");
                if self.strays.contains(&typed) && self.variable(&[section, key]).is_none() {
                    return Err(words!(
                        "Environment variable {typed}: Name it {meant}, with two underscores after the section.",
                        "环境变量 {typed}：请改名为 {meant}，小节名后面是两个下划线。"
                    ));
                }
            }
        }
        Ok(())
    }

    /// The variable that fixes a key such as `["model", "api_key"]`, if one does.
    pub fn variable(&self, path: &[impl AsRef<str>]) -> Option<String> {
        let name = variable_name(path);
        self.environment.get(&name).is_some_and(|value| !value.is_empty()).then_some(name)
    }

    /// Puts the place of a section or key before a fault that only using it has shown.
    pub fn blame(&self, path: &[&str], why: &Words) -> Words {
        let problem = Problem { path: path.iter().map(|key| (*key).to_owned()).collect(), why: why.clone() };
        self.report(&self.text().unwrap_or_default(), vec![problem])
    }

    fn report(&self, text: &str, problems: Vec<Problem>) -> Words {
        let document = Document::parse(text).ok();
        let mut placed: Vec<_> = problems
            .into_iter()
            .map(|problem| (document.as_ref().and_then(|document| offset(document, &problem.path)), problem))
            .collect();
        placed.sort_by(|a, b| (a.0, &a.1.path).cmp(&(b.0, &b.1.path)));
        let lines = placed.into_iter().take(PROBLEMS_SHOWN).map(|(offset, Problem { path, why })| {
            let below = format!("{}__", variable_name(&path));
            let within = self.environment.keys().find(|name| offset.is_none() && name.starts_with(&below));
            match self.variable(&path).or(within.cloned()) {
                Some(name) => words!("Environment variable {name}:", "环境变量 {name}："),
                None if self.unplaced => return why,
                None => self.at_offset(text, offset),
            }
            .then(&why)
        });
        lines
            .reduce(|above, line| words!("{above}\n{line}", "{above}\n{line}"; above, line))
            .unwrap_or_default()
    }

    fn syntax_error(&self, text: &str, error: &toml_edit::TomlError) -> Words {
        let offset = error.span().map(|span| span.start);
        let line = text.lines().nth(line_number(text, offset.unwrap_or_default()) - 1).unwrap_or_default();
        let cause = error.message().lines().next().unwrap_or_default();
        let mend = if line.contains([
            '“', '”', '‘', '’', '＂', '＝', '，', '［', '］', '【', '】', '＃', '\u{3000}', '\u{a0}',
        ]) {
            words!(
                "This line has curly quotes, full-width punctuation or an unusual space. Type plain \" = [ ] , instead.",
                "这一行含有中文引号、全角标点或特殊空格，请改用英文半角的 \" = [ ] ,。"
            )
        } else if cause.contains("duplicate") {
            words!("This key or section appears twice. Keep one.", "这个键或小节出现了两次，请只保留一个。")
        } else {
            let known = SYNTAX_FAULTS.iter().find(|(english, _)| cause.contains(english));
            let cause =
                Words { en: cause.into(), zh: known.map_or("语法有误", |(_, chinese)| chinese).into() };
            words!(
                "This is not valid TOML ({cause}). Write [section] or key = \"text\", with text in quotes.",
                "这不是有效的 TOML（{cause}）。请写成 [小节] 或 键 = \"文本\"，文本要加引号。";
                cause
            )
        };
        self.at_offset(text, offset).then(&mend)
    }

    fn at_offset(&self, text: &str, offset: Option<usize>) -> Words {
        let path = self.file.display();
        match offset.map(|offset| line_number(text, offset)) {
            Some(line) => words!("{path}, line {line}:", "{path} 第 {line} 行："),
            None => words!("{path}:", "{path}："),
        }
    }
}

fn variable_name(path: &[impl AsRef<str>]) -> String {
    let keys: Vec<_> = path.iter().map(|key| key.as_ref().to_ascii_uppercase()).collect();
    format!("{PREFIX}{}", keys.join("__"))
}

fn line_number(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1
}

fn offset(document: &Document<&str>, path: &[String]) -> Option<usize> {
    let (last, sections) = path.split_last()?;
    let table = sections.iter().try_fold(document.as_item(), |item, key| item.get(key))?;
    let (key, item) = table.as_table_like()?.get_key_value(last)?;
    key.span().or(item.span()).map(|span| span.start)
}
