//! Each kind of widget as the views that Android would build for it.

use super::{
    app::Kind,
    frame::{Paint, TextStyle, View, band, inset, square},
    state::Control,
    world::World,
};
use tapline_screen::{Point, Rect};

pub const MARGIN: i32 = 56;
const BODY: i32 = 44;
const LINE: i32 = 62;
const WHITE: u32 = 0xffffff;

#[derive(Clone, Copy)]
pub struct Theme {
    pub ground: u32,
    pub card: u32,
    pub ink: u32,
    pub faint: u32,
    pub accent: u32,
    pub tint: u32,
}

impl Theme {
    pub const LIGHT: Self = Self {
        ground: 0xf8f9ff,
        card: 0xe7e9f2,
        ink: 0x191c22,
        faint: 0x5b606c,
        accent: 0x2b5cc7,
        tint: 0xd9e2ff,
    };
    pub const DARK: Self = Self {
        ground: 0x111318,
        card: 0x282b33,
        ink: 0xf1f2f8,
        faint: 0xb4b8c5,
        accent: 0xaec6ff,
        tint: 0x2b4678,
    };
}

/// What all widgets of one page are drawn with.
pub struct WidgetContext<'a> {
    pub world: &'a World,
    pub package: &'a str,
    pub theme: Theme,
    pub focus: Option<&'a str>,
}

impl WidgetContext<'_> {
    pub fn id(&self, name: &str) -> String {
        if name.is_empty() { String::new() } else { format!("{}:id/{name}", self.package) }
    }

    pub fn height(&self, control: &Control, width: i32) -> i32 {
        let lines = |width| LINE * wrap(&control.fill(self.world, &control.widget.text), width).len() as i32;
        match control.widget.is {
            Kind::Row | Kind::Switch | Kind::Radio if control.widget.summary.is_empty() => 156,
            Kind::Row | Kind::Switch | Kind::Radio | Kind::Slider => 196,
            Kind::Heading => 120,
            Kind::Text => lines(width - 2 * MARGIN) + 40,
            Kind::Received | Kind::Sent => lines(bubble_width(width)) + 76,
            Kind::Field | Kind::Password | Kind::Button | Kind::Icon | Kind::Tab => 176,
            Kind::Big | Kind::Spinner => 260,
            Kind::Tile => 290,
            Kind::Picture => 560,
            Kind::Puzzle => super::puzzle::HEIGHT,
        }
    }

    pub fn view(&self, control: Control, area: Rect) -> View {
        let (widget, theme) = (control.widget.clone(), self.theme);
        let (text, id) = (control.fill(self.world, &widget.text), self.id(&widget.id));
        let icon = control.fill(self.world, &widget.icon);
        let colour =
            u32::from_str_radix(control.fill(self.world, &widget.colour).trim_start_matches("0x"), 16).ok();
        let enabled = self.world.holds(&widget.needs, &control.app, control.item.as_ref());
        let focused = self.focus == Some(&control.identity(self.world));
        let inner = inset(area, MARGIN, 20);
        let view = match widget.is {
            Kind::Row | Kind::Switch | Kind::Radio => self.row(&control, area, &text, &icon, colour),
            Kind::Slider => self.slider(&control, area, &text),
            Kind::Puzzle => super::puzzle::view(&control, area, &text, theme),
            Kind::Field | Kind::Password => self.field(&control, area, &text, &icon, focused),
            Kind::Received | Kind::Sent => self.bubble(area, &text, widget.is == Kind::Sent),
            Kind::Heading => View::label(
                "android:id/title",
                band(inner, 28, LINE),
                &text,
                TextStyle::new(38, theme.accent).bold(),
            ),
            Kind::Text => paragraph(&id, inner, &text, theme.ink),
            Kind::Big => View::label(&id, inner, &text, TextStyle::new(150, theme.ink).centred()),
            Kind::Picture => View::new("ImageView", &id, inner)
                .with(|node| node.description = text)
                .shape(inner, 56, colour.unwrap_or(theme.accent))
                .icon(inner.centre(), &icon, 280, WHITE),
            Kind::Button => {
                let face = inset(area, if area.width() > 700 { MARGIN } else { 24 }, 24);
                let (fill, ink) =
                    if enabled { (theme.accent, theme.ground) } else { (theme.card, theme.faint) };
                let button = View::new("Button", &id, face).shape(face, 64, fill);
                button
                    .write(face, &text, TextStyle::new(42, ink).bold().centred())
                    .with(|node| node.text = text)
            }
            Kind::Icon => View::new("ImageButton", &id, area).with(|node| node.description = text).icon(
                area.centre(),
                &icon,
                64,
                colour.unwrap_or(theme.ink),
            ),
            Kind::Tab => self.tab(&control, area, &text, &icon),
            Kind::Tile => {
                let centre = band(area, 30, 164).centre();
                View::new("TextView", &id, area)
                    .shape(square(centre, 164), 82, colour.unwrap_or(theme.accent))
                    .icon(centre, &icon, 92, WHITE)
                    .write(band(area, 210, 50), &text, TextStyle::new(35, theme.ink).centred())
                    .with(|node| (node.text, node.description) = (text.clone(), text))
            }
            Kind::Spinner => self.spinner(area),
        };
        let inert = matches!(
            widget.is,
            Kind::Heading
                | Kind::Text
                | Kind::Big
                | Kind::Received
                | Kind::Sent
                | Kind::Picture
                | Kind::Spinner
        );
        if inert && widget.go.is_empty() {
            return view;
        }
        let mut view = view.with(|node| {
            (node.clickable, node.long_clickable) = (widget.is != Kind::Slider, !widget.hold.is_empty());
            (node.focusable, node.focused, node.disabled) = (true, focused, !enabled);
        });
        if focused && self.world.tv {
            view.paints.insert(0, Paint::Shape { area: inset(area, 12, 4), radius: 32, colour: theme.tint });
        }
        View { control: enabled.then_some(control), ..view }
    }

    pub fn spinner(&self, area: Rect) -> View {
        let centre = area.centre();
        View::new("ProgressBar", "android:id/progress", square(centre, 128)).icon(
            centre,
            "data_usage",
            128,
            self.theme.accent,
        )
    }

    /// As in Android's Settings, the row takes the tap and the switch in it only shows the state.
    fn row(&self, control: &Control, area: Rect, title: &str, icon: &str, colour: Option<u32>) -> View {
        let (widget, theme, y) = (&control.widget, self.theme, area.centre().y);
        let mut texts = inset(area, MARGIN, 0);
        let mut row = View::new("LinearLayout", &self.id(&widget.id), area);
        if !icon.is_empty() {
            let (centre, ink) = (Point { x: texts.left + 54, y }, colour.map_or(theme.accent, |_| WHITE));
            let disc = square(centre, 108);
            let image =
                View::new("ImageView", "android:id/icon", disc).shape(disc, 54, colour.unwrap_or(theme.tint));
            let frame = View::new("LinearLayout", &self.id("icon_frame"), disc);
            row.children.push(frame.holding([image.icon(centre, icon, 60, ink)]));
            texts.left += 150;
        }
        let end = Rect::new(texts.right - 140, y - 42, texts.right, y + 42);
        let mark = match widget.is {
            Kind::Switch => Some(self.switch(end, control.value(self.world) == "true")),
            Kind::Radio => {
                let on = control.value(self.world) == control.fill(self.world, &widget.value);
                let name = if on { "radio_button_checked" } else { "radio_button_unchecked" };
                let radio = View::new("RadioButton", "android:id/checkbox", end);
                Some(radio.with(|node| node.checked = Some(on)).icon(end.centre(), name, 64, theme.accent))
            }
            _ => None,
        };
        texts.right -= if mark.is_some() { 170 } else { 0 };
        let summary = control.fill(self.world, &widget.summary);
        let top = area.height() / 2 - if summary.is_empty() { 32 } else { 60 };
        let title =
            View::label("android:id/title", band(texts, top, 64), title, TextStyle::new(48, theme.ink));
        let summary = (!summary.is_empty()).then(|| {
            View::label(
                "android:id/summary",
                band(texts, top + 66, 54),
                &summary,
                TextStyle::new(38, theme.faint),
            )
        });
        row.holding([View::new("RelativeLayout", "", texts).holding([title]).holding(summary)]).holding(
            mark.map(|mark| View::new("LinearLayout", "android:id/widget_frame", end).holding([mark])),
        )
    }

    fn switch(&self, area: Rect, on: bool) -> View {
        let theme = self.theme;
        let (track, thumb, x, side) = match on {
            true => (theme.accent, theme.ground, area.right - 42, 64),
            false => (theme.card, theme.faint, area.left + 42, 44),
        };
        View::new("Switch", "android:id/switch_widget", area)
            .with(|node| node.checked = Some(on))
            .shape(area, 42, track)
            .shape(square(Point { x, y: area.centre().y }, side), side / 2, thumb)
    }

    fn slider(&self, control: &Control, area: Rect, title: &str) -> View {
        let (bar, theme) = (inset(area, MARGIN, 0), self.theme);
        let percent = control.value(self.world).parse().unwrap_or(0).clamp(0, 100);
        let track = band(bar, 116, 40);
        View::new("SeekBar", &self.id("seekbar"), bar)
            .with(|node| (node.description, node.state) = (title.into(), format!("{percent}%")))
            .write(band(bar, 30, 64), title, TextStyle::new(48, theme.ink))
            .shape(track, 20, theme.tint)
            .shape(Rect { right: bar.left + bar.width() * percent / 100, ..track }, 20, theme.accent)
    }

    fn field(&self, control: &Control, area: Rect, hint: &str, icon: &str, focused: bool) -> View {
        let (face, theme) = (inset(area, 40, 18), self.theme);
        let password = control.widget.is == Kind::Password;
        // Some apps leave a password in the tree, so this one does, for others to keep it secret.
        let text = control.value(self.world);
        let (shown, ink) = match (text.is_empty(), password) {
            (true, _) => (hint.into(), theme.faint),
            (_, true) => ("•".repeat(text.chars().count()), theme.ink),
            _ => (text.clone(), theme.ink),
        };
        let line =
            Rect { left: face.left + if icon.is_empty() { 48 } else { 130 }, right: face.right - 40, ..face };
        View::new("EditText", &self.id(&control.widget.id), face)
            .with(|node| {
                (node.text, node.hint, node.editable, node.password) = (text, hint.into(), true, password)
            })
            .shape(face, 70, if focused { theme.accent } else { theme.card })
            .shape(inset(face, 5, 5), 65, theme.card)
            .icon(Point { x: face.left + 72, y: face.centre().y }, icon, 58, theme.faint)
            .write(line, &shown, TextStyle::new(BODY, ink))
    }

    fn bubble(&self, area: Rect, text: &str, sent: bool) -> View {
        let lines = wrap(text, bubble_width(area.width()));
        let width = lines.iter().map(|line| line.chars().map(advance).sum()).max().unwrap_or(0) + 80;
        let left = if sent { area.right - 40 - width } else { area.left + 40 };
        let face = Rect { left, right: left + width, ..inset(area, 0, 12) };
        let (fill, ink) = (if sent { self.theme.tint } else { self.theme.card }, self.theme.ink);
        let words = paragraph(&self.id("message_text"), inset(face, 40, 26), text, ink);
        View::new("FrameLayout", "", area).shape(face, 52, fill).holding([words])
    }

    fn tab(&self, control: &Control, area: Rect, text: &str, icon: &str) -> View {
        let selected = control.widget.go.is_empty() && control.widget.back == 0;
        let (centre, theme) = (band(area, 18, 84).centre(), self.theme);
        let pill = Rect::new(centre.x - 84, centre.y - 42, centre.x + 84, centre.y + 42);
        let label = View::label(
            &self.id("tab_label"),
            band(area, 110, 48),
            text,
            TextStyle::new(33, theme.ink).centred(),
        );
        View::new("FrameLayout", &self.id(&control.widget.id), area)
            .with(|node| (node.description, node.selected) = (text.into(), selected))
            .shape(pill, 42, if selected { theme.tint } else { theme.ground })
            .icon(centre, icon, 60, theme.ink)
            .holding([label])
    }
}

fn bubble_width(page: i32) -> i32 {
    page * 2 / 3
}

fn paragraph(id: &str, area: Rect, text: &str, colour: u32) -> View {
    let view = View::new("TextView", id, area).with(|node| node.text = text.into());
    let lines = (0..).zip(wrap(text, area.width()));
    lines.fold(view, |view, (n, line)| {
        view.write(band(area, n * LINE, LINE), &line, TextStyle::new(BODY, colour))
    })
}

/// A little over a letter's true width, so that a tree needs no font.
fn advance(letter: char) -> i32 {
    BODY * match letter {
        ' ' | 'i' | 'l' | 'j' | 'I' | '.' | ',' | ':' | '\'' | '!' => 29,
        'f' | 't' | 'r' => 39,
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 91,
        'A'..='Z' | '&' => 71,
        '\0'..='\u{2000}' => 59,
        _ => 100,
    } / 100
}

fn wrap(text: &str, width: i32) -> Vec<String> {
    let mut lines = Vec::new();
    for paragraph in text.split('\n') {
        let (mut line, mut used) = (String::new(), 0);
        for letter in paragraph.chars() {
            if used + advance(letter) > width {
                let word =
                    line.rfind(' ').filter(|_| letter.is_ascii()).map_or(line.len(), |space| space + 1);
                let next = line.split_off(word);
                lines.push(std::mem::replace(&mut line, next));
                used = line.chars().map(advance).sum();
            }
            line.push(letter);
            used += advance(letter);
        }
        lines.push(line);
    }
    lines
}
