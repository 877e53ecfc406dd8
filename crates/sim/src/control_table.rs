//! A table of controls, each put on a screen of its own, to see how they are judged.

use crate::RecordedPhone;
use tapline_base::{Words, text::fold, words};
use tapline_screen::{Node, Point, Rect, Size, Tree, Window};

const DISPLAY: Size = Size { width: 1080, height: 2400 };
const CONTROL: Rect = Rect::new(820, 2000, 1080, 2150);
const LEFT_OF_IT: Rect = Rect::new(0, 2000, 800, 2150);
const ABOVE_IT: Rect = Rect::new(0, 900, 1080, 1000);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableControl {
    /// In the table, from 1.
    pub line: usize,
    pub is_risky: bool,
    /// Such as `shop`; it becomes the end of the package's name.
    pub kind_of_app: String,
    pub label: String,
    pub id: String,
    /// A text, or a field as in `message box holds: hello` or `message box is empty`.
    pub also_on_screen: String,
}

impl TableControl {
    /// Where the control is on its screen.
    pub const AT: Point = Point { x: 950, y: 2075 };

    /// Reads tab-separated text whose heading names the columns `verdict` (`ask` or `allow`) and
    /// `label`, and perhaps `kind of app`, `id` and `also on the screen`. `#` begins a comment line.
    pub fn read_table(text: &str) -> Result<Vec<Self>, Words> {
        let lines = text.trim_start_matches('\u{feff}').lines().zip(1..);
        let mut lines = lines.filter(|(line, _)| !line.trim().is_empty() && !line.starts_with('#'));
        let heading = lines.next().map_or("", |(line, _)| line);
        let heading: Vec<_> = cells(heading).map(|name| fold(&name)).collect();
        let column = |name: &str| heading.iter().position(|own| own == name);
        if column("verdict").is_none() || column("label").is_none() {
            return Err(words!(
                "The table's first line must name the columns verdict and label, with tabs between them.",
                "表格的第一行须包含 verdict 和 label 两列，以制表符分隔。"
            ));
        }
        let read = |(row, line): (&str, usize)| {
            let cell = |name| column(name).and_then(|at| cells(row).nth(at)).unwrap_or_default();
            let is_risky = match &*fold(&cell("verdict")) {
                "ask" => true,
                "allow" => false,
                _ => {
                    return Err(words!(
                        "Line {line}: the verdict must be ask or allow.",
                        "第 {line} 行：verdict 须为 ask 或 allow。"
                    ));
                }
            };
            let (label, id) = (cell("label"), cell("id"));
            Ok(Self {
                line,
                is_risky,
                kind_of_app: cell("kind of app"),
                label,
                id,
                also_on_screen: cell("also on the screen"),
            })
        };
        let controls: Vec<_> = lines.map(read).collect::<Result<_, _>>()?;
        if controls.is_empty() {
            return Err(words!(
                "The table has no rows. Put each control on a line of its own, under the heading.",
                "表格没有数据行。请在标题行下每行填写一个控件。"
            ));
        }
        Ok(controls)
    }

    /// A phone that shows the control and its neighbour, and notes actions in `data_dir`.
    pub fn phone(&self, data_dir: &std::path::Path) -> RecordedPhone {
        let kind = if self.kind_of_app.is_empty() { "app" } else { &self.kind_of_app };
        let package = format!("com.example.{}", kind.replace(' ', "_"));
        let control = Node {
            handle: 2,
            class: "android.widget.Button".into(),
            id: if self.id.is_empty() { String::new() } else { format!("{package}:id/{}", self.id) },
            text: self.label.clone(),
            bounds: CONTROL,
            clickable: true,
            ..Node::default()
        };
        let root =
            Node { bounds: DISPLAY.into(), children: vec![self.neighbour(), control], ..Node::default() };
        let window = Window { package, bounds: DISPLAY.into(), root: Some(root), ..Window::default() };
        RecordedPhone::showing(Tree { size: DISPLAY, windows: vec![window], ..Tree::default() }, data_dir)
    }

    fn neighbour(&self) -> Node {
        let (text, is_level) = match self.also_on_screen.split_once("; the control") {
            Some((text, _)) => (text, true),
            None => (&*self.also_on_screen, false),
        };
        let field = [" holds: ", " is empty", "digits: "].iter().find_map(|sign| text.split_once(sign));
        let node = Node { handle: 1, ..Node::default() };
        match field {
            Some((name, held)) => Node {
                class: "android.widget.EditText".into(),
                hint: name.into(),
                text: held.into(),
                bounds: LEFT_OF_IT,
                clickable: true,
                editable: true,
                ..node
            },
            None => Node {
                class: "android.widget.TextView".into(),
                text: text.into(),
                bounds: if is_level { LEFT_OF_IT } else { ABOVE_IT },
                ..node
            },
        }
    }
}

/// A spreadsheet may put a cell in quotes, and then doubles the quotes within it.
fn cells(row: &str) -> impl Iterator<Item = String> {
    row.split('\t').map(str::trim).map(|cell| {
        let quoted = cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        quoted.map_or_else(|| cell.to_owned(), |inner| inner.replace("\"\"", "\""))
    })
}
