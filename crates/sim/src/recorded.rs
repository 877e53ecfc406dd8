//! A phone that plays real recordings: it moves to the next screen when it is given the action
//! that was recorded, and otherwise stays.

use crate::saved::cannot_write;
use async_trait::async_trait;
use bytes::Bytes;
use serde::Deserialize;
use serde_json::{Value, json};
use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
};
use tapline_base::{Lang, Words, text::fold, words};
use tapline_phone::{Ability, Action, App, Device, FileEntry, Key, NodeRef, Phone, PhoneError};
use tapline_screen::{Node, Picture, Point, Screen, Size, Tree, read_dump};
use tokio::sync::{Mutex, watch};

const LOG_FILE: &str = "recorded.jsonl";
const PICTURE_ENDINGS: [&str; 3] = ["png", "jpg", "jpeg"];

pub struct RecordedPhone {
    /// Never empty.
    steps: Vec<(Tree, Recorded)>,
    /// For each step, the file of its screenshot.
    pictures: Vec<Option<PathBuf>>,
    lang: Lang,
    packages: BTreeSet<String>,
    log: PathBuf,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    step: usize,
    reads: u64,
    /// The recorded text has been typed into this field, and Enter is still to come.
    typed: Option<(Option<u32>, String)>,
    /// What was typed on the last of a folder's dumps, where no later one can show it.
    filled: BTreeMap<Option<u32>, String>,
}

#[derive(Deserialize)]
struct Episode {
    #[serde(default)]
    task: String,
    app: Option<String>,
    steps: Vec<Step>,
}

#[derive(Deserialize)]
struct Step {
    screen: PathBuf,
    #[serde(flatten)]
    action: Recorded,
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Recorded {
    Tap {
        x: i32,
        y: i32,
    },
    Swipe {
        x: i32,
        y: i32,
        to_x: i32,
        to_y: i32,
    },
    Type {
        text: String,
        submit: Option<bool>,
    },
    Enter,
    Home,
    Done,
    /// In a folder of bare dumps.
    #[serde(skip)]
    Anything,
}

impl RecordedPhone {
    /// `dir` holds dumps or screenshots, and perhaps `episode.json`. Actions are noted in `data_dir/recorded.jsonl`.
    pub fn open(dir: &Path, data_dir: &Path) -> Result<Self, Words> {
        let episode = read_episode(dir)?;
        let mut steps = Vec::new();
        let mut pictures = Vec::new();
        for step in episode.steps {
            let path = dir.join(step.screen);
            steps.push((read_tree(&path, episode.app.as_deref())?, step.action));
            pictures.push(if is_picture(&path) { Some(path) } else { picture_beside(&path) });
        }
        if steps.is_empty() {
            let dir = dir.display();
            return Err(words!(
                "{dir} holds no recorded screens. Name a folder of .xml dumps or screenshots.",
                "{dir} 中没有录制的屏幕。请指定一个存放 .xml 转储或截图的文件夹。"
            ));
        }
        let shown = steps.iter().filter_map(|(tree, _)| Some(tree.foreground()?.package.clone()));
        let packages =
            episode.app.map_or_else(|| shown.filter(|name| !name.is_empty()).collect(), |app| [app].into());
        let lang = Lang::of_text(&episode.task).unwrap_or_default();
        fs::create_dir_all(data_dir).map_err(|error| cannot_write(data_dir, &error))?;
        Ok(Self { steps, pictures, lang, packages, log: data_dir.join(LOG_FILE), progress: Mutex::default() })
    }

    /// One that stays on this screen.
    pub fn showing(tree: Tree, data_dir: &Path) -> Self {
        Self {
            packages: tree.windows.iter().map(|window| window.package.clone()).collect(),
            steps: vec![(tree, Recorded::Anything)],
            pictures: vec![None],
            lang: Lang::En,
            log: data_dir.join(LOG_FILE),
            progress: Mutex::default(),
        }
    }

    /// Which screen it shows, counted from 0.
    pub async fn position(&self) -> usize {
        self.progress.lock().await.step
    }

    fn note(&self, action: &Action) -> Result<(), PhoneError> {
        let file = fs::OpenOptions::new().create(true).append(true).open(&self.log);
        file.and_then(|mut file| file.write_all(format!("{}\n", describe(action)).as_bytes()))
            .map_err(|error| PhoneError::Failed(cannot_write(&self.log, &error)))
    }
}

#[async_trait]
impl Phone for RecordedPhone {
    async fn device(&self) -> Result<Device, PhoneError> {
        // A dump of a dialog is smaller than the display.
        let sizes = self.steps.iter().map(|(tree, _)| tree.size);
        let size = sizes.max_by_key(|Size { width, height }| u64::from(*width) * u64::from(*height));
        let screenshots = self.pictures.iter().any(Option::is_some).then_some(Ability::Screenshot);
        Ok(Device {
            name: "Recorded phone".into(),
            android: "unknown".into(),
            size: size.unwrap_or_default(),
            locale: if self.lang == Lang::Zh { "zh-CN" } else { "en-US" }.into(),
            hides_protected_buttons: false,
            abilities: [Ability::Touch].into_iter().chain(screenshots).collect(),
        })
    }

    async fn tree(&self) -> Result<Tree, PhoneError> {
        let mut progress = self.progress.lock().await;
        progress.reads += 1;
        let mut tree = Tree { generation: progress.reads, ..self.steps[progress.step].0.clone() };
        for root in tree.windows.iter_mut().flat_map(|window| &mut window.root) {
            if let Some((field, text)) = &progress.typed
                && let Some(node) = find_field(root, *field)
            {
                node.text.clone_from(text);
            }
            for (field, text) in &progress.filled {
                if let Some(node) = find_field(root, *field).filter(|node| node.text.is_empty()) {
                    node.text.clone_from(text);
                }
            }
        }
        Ok(tree)
    }

    async fn screenshot(&self) -> Result<Picture, PhoneError> {
        let picture = match &self.pictures[self.position().await] {
            Some(path) => read_picture(path),
            None => Err(words!(
                "The recording has no screenshot of this screen.",
                "录制内容中没有这个屏幕的截图。"
            )),
        };
        picture.map_err(PhoneError::Failed)
    }

    async fn act(&self, action: &Action) -> Result<(), PhoneError> {
        let mut progress = self.progress.lock().await;
        if action.node().is_some_and(|node| node.generation != progress.reads) {
            return Err(PhoneError::Stale);
        }
        self.note(action)?;
        let (tree, recorded) = &self.steps[progress.step];
        let is_last = progress.step + 1 == self.steps.len();
        let moves_on = match (recorded, action) {
            (Recorded::Anything, Action::SetText { field, text }) if is_last => {
                progress.filled.insert(field.map(|field| field.handle), text.clone());
                false
            }
            (Recorded::Anything, _) => true,
            (&Recorded::Tap { x, y }, Action::Tap { at, .. } | Action::Click(NodeRef { at, .. })) => {
                same_element(tree, Point { x, y }, *at)
            }
            (&Recorded::Swipe { x, y, to_x, to_y }, Action::Swipe { from, to, .. }) => {
                direction(Point { x, y }, Point { x: to_x, y: to_y }) == direction(*from, *to)
            }
            (Recorded::Type { text: wanted, submit }, Action::SetText { field, text }) => {
                let (right, waits) = (fold(wanted) == fold(text), *submit == Some(true));
                progress.typed = (right && waits).then(|| (field.map(|field| field.handle), text.clone()));
                right && !waits
            }
            (Recorded::Type { .. }, Action::Key(Key::Enter)) => progress.typed.is_some(),
            (Recorded::Enter, Action::Key(Key::Enter)) | (Recorded::Home, Action::Key(Key::Home)) => true,
            (_, Action::Launch { package }) if !self.packages.contains(package) => {
                return Err(PhoneError::not_installed(package));
            }
            _ => false,
        };
        if moves_on && !is_last {
            (progress.step, progress.typed) = (progress.step + 1, None);
        }
        Ok(())
    }

    async fn apps(&self) -> Result<Vec<App>, PhoneError> {
        Ok(App::from_packages(self.packages.iter().map(String::as_str), self.lang))
    }

    fn changes(&self) -> Option<watch::Receiver<()>> {
        None
    }

    fn animates(&self) -> bool {
        false
    }

    async fn wake(&self) -> Result<(), PhoneError> {
        Ok(())
    }

    async fn start_from_home(&self) -> Result<(), PhoneError> {
        Ok(())
    }

    async fn list_files(&self, _: &str) -> Result<Vec<FileEntry>, PhoneError> {
        Err(no_files())
    }

    async fn read_file(&self, _: &str, _: u64) -> Result<Bytes, PhoneError> {
        Err(no_files())
    }

    async fn save_download(&self, _: &str, _: Bytes) -> Result<String, PhoneError> {
        Err(no_files())
    }
}

fn read_episode(dir: &Path) -> Result<Episode, Words> {
    let path = dir.join("episode.json");
    match fs::read_to_string(&path) {
        Ok(text) => serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| unreadable(&path, &error)),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let files = fs::read_dir(dir).map_err(|error| unreadable(dir, &error))?;
            let mut names: Vec<PathBuf> = files.flatten().map(|file| file.file_name().into()).collect();
            let dumps: BTreeSet<PathBuf> = names
                .iter()
                .filter(|name| ends_in(name, "xml"))
                .map(|name| name.with_extension(""))
                .collect();
            names.retain(|name| {
                ends_in(name, "xml") || is_picture(name) && !dumps.contains(&name.with_extension(""))
            });
            // So that 10.xml follows 9.xml.
            names.sort_by_cached_key(|name| {
                (name.file_stem().and_then(|stem| stem.to_str()?.parse::<u64>().ok()), name.clone())
            });
            let steps = names.into_iter().map(|screen| Step { screen, action: Recorded::Anything }).collect();
            Ok(Episode { task: String::new(), app: None, steps })
        }
        Err(error) => Err(unreadable(&path, &error)),
    }
}

/// A screenshot by itself is a screen of `app` with no tree.
fn read_tree(path: &Path, app: Option<&str>) -> Result<Tree, Words> {
    if !is_picture(path) {
        return read_file(path, read_dump);
    }
    let mut tree = Tree::of_size(read_picture(path)?.size);
    tree.windows.iter_mut().for_each(|window| window.package = app.unwrap_or_default().to_owned());
    Ok(tree)
}

fn read_picture(path: &Path) -> Result<Picture, Words> {
    read_file(path, Picture::decode)
}

fn read_file<T>(path: &Path, parse: impl Fn(&[u8]) -> Result<T, Words>) -> Result<T, Words> {
    let content = fs::read(path).map_err(|error| unreadable(path, &error))?;
    parse(&content).map_err(|why| Words::same(format!("{}:", path.display())).then(&why))
}

fn ends_in(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
}

fn is_picture(path: &Path) -> bool {
    PICTURE_ENDINGS.iter().any(|ending| ends_in(path, ending))
}

fn picture_beside(dump: &Path) -> Option<PathBuf> {
    let endings = PICTURE_ENDINGS.into_iter().flat_map(|ending| [ending.to_owned(), ending.to_uppercase()]);
    endings.map(|ending| dump.with_extension(ending)).find(|path| path.is_file())
}

fn unreadable(path: &Path, error: &dyn std::error::Error) -> Words {
    let path = path.display();
    words!("Cannot read the recording {path}: {error}.", "无法读取录制内容 {path}：{error}。")
}

fn no_files() -> PhoneError {
    PhoneError::Failed(words!("A recording has no files.", "录制内容中没有文件。"))
}

/// A recording gives the centre of the element that it names. Another element may lie over that
/// point, and then either counts.
fn same_element(tree: &Tree, recorded: Point, tapped: Point) -> bool {
    let near = |point: Point, by| point.x.abs_diff(recorded.x) <= by && point.y.abs_diff(recorded.y) <= by;
    let screen = Screen::new(tree.clone());
    match (screen.element_at(recorded), screen.element_at(tapped)) {
        (Some(wanted), Some(hit)) => wanted.n == hit.n || near(hit.bounds.centre(), 1),
        // Where there is no tree, a tap on a text lands in its middle and not in its button's.
        _ if !tree.unread_areas().is_empty() => {
            tapped.y.abs_diff(recorded.y) <= 48 && near(tapped, tree.size.width / 8)
        }
        _ => near(tapped, 48),
    }
}

fn direction(from: Point, to: Point) -> (bool, std::cmp::Ordering) {
    let sideways = from.x.abs_diff(to.x) > from.y.abs_diff(to.y);
    (sideways, if sideways { from.x.cmp(&to.x) } else { from.y.cmp(&to.y) })
}

/// The field with this handle, or else the one with the focus.
fn find_field(node: &mut Node, field: Option<u32>) -> Option<&mut Node> {
    if node.editable && field.map_or(node.focused, |handle| handle == node.handle) {
        return Some(node);
    }
    node.children.iter_mut().find_map(|child| find_field(child, field))
}

/// In the episodes' own terms, where they have any.
fn describe(action: &Action) -> Value {
    match action {
        Action::Tap { at, count: 0 | 1 } | Action::Click(NodeRef { at, .. }) => {
            json!({"action": "tap", "x": at.x, "y": at.y})
        }
        Action::Tap { at, count } => json!({"action": "tap", "x": at.x, "y": at.y, "count": count}),
        Action::LongPress { at, .. } => json!({"action": "long_press", "x": at.x, "y": at.y}),
        Action::Swipe { from, to, .. } => {
            json!({"action": "swipe", "x": from.x, "y": from.y, "to_x": to.x, "to_y": to.y})
        }
        Action::Scroll { forward, .. } => json!({"action": "scroll", "forward": forward}),
        Action::SetText { text, .. } => json!({"action": "type", "text": text}),
        Action::Select { start, end, .. } => json!({"action": "select_text", "start": start, "end": end}),
        Action::Copy(_) => json!({"action": "copy"}),
        Action::Paste(_) => json!({"action": "paste"}),
        Action::Key(key) => json!({"action": key}),
        Action::Launch { package } => json!({"action": "launch", "package": package}),
        Action::OpenUrl { url } => json!({"action": "open_url", "url": url}),
        Action::Start(intent) => json!({"action": "start", "intent": intent.action}),
    }
}
