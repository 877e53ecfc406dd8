//! Writing to a terminal. A closed pipe is not an error: the daemon outlives its terminal.

use std::{
    env, fs,
    io::{self, Write},
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
};
use tapline_base::{Clock, Lang, Part, Words, files, text::inert, words};

/// How many pictures and files stay in the data folder for the terminal.
const FILES_KEPT: usize = 20;

#[derive(Clone, Copy)]
pub struct Output {
    pub lang: Lang,
}

impl Output {
    pub fn new() -> Self {
        let mut locales =
            ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().filter_map(|name| env::var(name).ok());
        Self { lang: Lang::of_locale(&locales.find(|tag| !tag.is_empty()).unwrap_or_default()) }
    }

    /// A line on stdout.
    pub fn print(self, text: &str) {
        writeln!(io::stdout(), "{}", inert(text, &['\n', '\t'])).ok();
    }

    /// For programs: JSON has its own escapes.
    pub fn json(self, value: &serde_json::Value) {
        writeln!(io::stdout(), "{value}").ok();
    }

    /// A line on stderr.
    pub fn aside(self, text: &str) {
        writeln!(io::stderr(), "{}", inert(text, &['\n', '\t'])).ok();
    }

    pub fn say(self, words: &Words) {
        self.print(words.get(self.lang));
    }

    pub fn note(self, words: &Words) {
        self.aside(words.get(self.lang));
    }

    /// A message as text. Its pictures and files are saved under `data`, and named by their paths.
    pub fn render(self, parts: &[Part], data: &Path) -> String {
        let lines = parts.iter().filter_map(|part| match part {
            Part::Text(text) | Part::Markdown(text) | Part::Untrusted(text) => Some(text.clone()),
            Part::Image(image) => Some(self.saved(data, "screenshot.jpg", &image.jpeg)),
            Part::File(file) => Some(self.saved(data, &file.name, &file.content)),
            Part::Choices(_) => None,
        });
        lines.collect::<Vec<_>>().join("\n")
    }

    fn saved(self, data: &Path, name: &str, content: &[u8]) -> String {
        let said = match save(&data.join("terminal"), name, content) {
            Ok(path) => {
                let path = path.display();
                words!("Saved: {path}", "已保存：{path}")
            }
            Err(error) => words!("Could not save {name}: {error}", "无法保存 {name}：{error}"),
        };
        said.get(self.lang).to_owned()
    }
}

fn save(folder: &Path, name: &str, content: &[u8]) -> io::Result<PathBuf> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let mut older: Vec<_> = fs::read_dir(folder)?.flatten().map(|entry| entry.path()).collect();
    older.sort();
    older.iter().rev().skip(FILES_KEPT - 1).try_for_each(fs::remove_file)?;
    let name = name.replace(|c: char| !c.is_alphanumeric() && c != '.', "_");
    let ending = &name[name.ceil_char_boundary(name.len().saturating_sub(200))..];
    let path = folder.join(format!("{}-{ending}", Clock::system().now().as_microsecond()));
    files::replace(&path, content).map(|()| path)
}
