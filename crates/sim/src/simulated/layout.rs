//! Lays the front page out as windows, with the status bar and the keyboard.

use super::{
    app::{FIRST_PAGE, Kind, Page, Style, Widget},
    frame::{Frame, Paint, TextStyle, View, band, inset, square},
    state::Control,
    widgets::{MARGIN, Theme, WidgetContext},
    world::{PageState, World},
};
use std::sync::Arc;
use tapline_screen::{Point, Rect, SYSTEM_UI, WindowKind};

pub const STATUS_BAR: i32 = 110;
const GESTURE_BAR: i32 = 60;
const BAR: i32 = 176;
const KEYBOARD: i32 = 720;

/// How far the front page has come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Empty,
    Loading,
    Drawn,
}

impl World {
    pub fn frame(&self, stage: Stage) -> Frame {
        let mut frame = Frame::default();
        let style = self.front_style();
        if style == Style::Dialog {
            // Android reports no window behind a dialog, though it shows through.
            let is_whole =
                |place: &PageState| self.page(place).is_some_and(|(_, page)| page.style != Style::Dialog);
            let mut behind = Frame::default();
            self.add_page(&mut behind, &self.places().find(is_whole).unwrap_or_default(), Stage::Drawn);
            frame.paints = behind.paints;
            frame.paints.push((self.size().into(), Paint::Shade));
        }
        self.add_page(&mut frame, &self.front(), stage);
        self.add_pin_pad(&mut frame);
        if self.memory.keyboard {
            self.add_keyboard(&mut frame);
        }
        if !self.tv {
            self.add_status_bar(&mut frame, self.theme(style).ink);
        }
        frame.tree.size = self.size();
        frame
    }

    fn theme(&self, style: Style) -> Theme {
        let dark =
            self.tv || !matches!(style, Style::Plain | Style::Dialog) || self.get("settings.dark") == true;
        if dark { Theme::DARK } else { Theme::LIGHT }
    }

    fn add_page(&self, frame: &mut Frame, place: &PageState, stage: Stage) {
        let Some((app, page)) = self.page(place) else { return };
        let kit = WidgetContext {
            world: self,
            package: &app.package,
            theme: self.theme(page.style),
            focus: place.focus.as_deref(),
        };
        let layout = Layout { kit, place, page };
        let (window, mut free) = layout.window();
        let mut parts = Vec::new();
        if stage != Stage::Empty {
            parts.extend(layout.title_bar(&mut free));
        }
        match stage {
            Stage::Empty => {}
            Stage::Loading => parts.push(layout.kit.spinner(free)),
            Stage::Drawn => parts.extend(layout.content(frame, free)),
        }
        let root = View::new("FrameLayout", "", window);
        let root = match page.style {
            Style::Plain | Style::System => root.shape(window, 0, layout.kit.theme.ground),
            Style::Dialog => root.shape(window, 72, layout.kit.theme.ground),
            Style::Home => root.paint(Paint::Gradient { area: window, top: 0x1d2b64, bottom: 0x8a5a9e }),
            Style::Canvas => root.paint(Paint::Gradient { area: window, top: 0x06323b, bottom: 0x11786b }),
        };
        let content = View::new("FrameLayout", "android:id/content", window).holding(parts);
        let root = root.holding([View::new("LinearLayout", "", window).holding([content])]);
        let kind = if page.style == Style::System { WindowKind::System } else { WindowKind::App };
        frame.window = window;
        let added = frame.add_window(self, &app.package, kind, root);
        added.title = self.pick(&app.label).into();
        added.root.take_if(|_| page.protected);
        let Some(root) = &mut added.root else { return };
        if page.style == Style::Canvas {
            root.class = "android.view.SurfaceView".into();
        }
        if page.style == Style::Canvas || page.no_tree {
            root.children.clear();
        }
    }

    fn add_status_bar(&self, frame: &mut Frame, ink: u32) {
        let screen = Rect::from(self.size());
        let bar = band(screen, 0, STATUS_BAR);
        // Its time stands still and would belie the prompt's, so like the icons it is only paint.
        let says = self.get("system.status_bar").as_str().unwrap_or_default().to_owned();
        let network = if self.get("settings.airplane") == true { "flight" } else { "signal_cellular_4_bar" };
        let wifi = if self.get("settings.wifi") == true { "wifi" } else { "" };
        let mut view = View::new("FrameLayout", "com.android.systemui:id/status_bar", bar)
            .with(|node| node.description = says)
            .write(Rect::new(64, 30, 200, 90), "9:30", TextStyle::new(38, ink).bold());
        for (x, icon) in [(996, "battery_full"), (942, network), (884, wifi)] {
            view = view.icon(Point { x, y: 60 }, icon, 44, ink);
        }
        frame.add_window(self, SYSTEM_UI, WindowKind::System, view);
        let handle = inset(band(screen, screen.bottom - 34, 10), 400, 0);
        frame.paints.push((screen, Paint::Shape { area: handle, radius: 5, colour: ink }));
    }

    /// It covers and shrinks the page as a real one does, but its keys are only paint.
    fn add_keyboard(&self, frame: &mut Frame) {
        let (screen, theme) = (Rect::from(self.size()), self.theme(Style::Plain));
        let area = Rect { top: screen.bottom - KEYBOARD, ..screen };
        let mut view = View::new("FrameLayout", "android:id/inputArea", area).shape(area, 0, theme.card);
        for (row, letters) in (0..).zip(["qwertyuiop", "asdfghjkl", "zxcvbnm"]) {
            let left = (area.width() - 106 * letters.len() as i32) / 2;
            for (x, letter) in (left..).step_by(106).zip(letters.chars()) {
                let key = Rect { left: x + 6, right: x + 100, ..band(area, 40 + row * 150, 126) };
                let pen = TextStyle::new(54, theme.ink).centred();
                view = view.shape(key, 18, theme.ground).write(key, &letter.to_string(), pen);
            }
        }
        let view = view.shape(inset(band(area, 490, 126), 260, 0), 18, theme.ground);
        frame.add_window(self, "com.google.android.inputmethod.latin", WindowKind::Keyboard, view);
    }
}

struct Layout<'a> {
    kit: WidgetContext<'a>,
    place: &'a PageState,
    page: &'a Page,
}

impl Layout<'_> {
    fn controls(&self, widgets: &[Arc<Widget>]) -> Vec<Control> {
        self.kit.world.controls(widgets, &self.place.app)
    }

    /// The window, and the part of it that widgets may use.
    fn window(&self) -> (Rect, Rect) {
        let world = self.kit.world;
        let screen = Rect::from(world.size());
        let below = if world.memory.keyboard { KEYBOARD } else { GESTURE_BAR };
        let usable = match world.tv {
            true => inset(screen, 96, 48),
            false => Rect { top: STATUS_BAR, bottom: screen.bottom - below, ..screen },
        };
        if self.page.style != Style::Dialog {
            return (screen, usable);
        }
        let column = inset(usable, (usable.width() - 900) / 2, 0);
        let height =
            self.stack(&self.page.top, column).1 + self.stack(&self.page.body, column).1 + 2 * BAR + 48;
        let window = inset(column, 0, (usable.height() - height).max(0) / 2);
        (window, inset(window, 0, 24))
    }

    fn title_bar(&self, free: &mut Rect) -> Option<View> {
        let (kit, app) = (&self.kit, &self.place.app);
        let title = Some(kit.world.fill(&self.page.title, app, None)).filter(|title| !title.is_empty())?;
        let area = band(*free, 0, BAR);
        free.top = area.bottom;
        let mut line = inset(area, MARGIN, 40);
        let (mut before, mut after) = (Vec::new(), Vec::new());
        let has_tabs = self.page.bottom.iter().any(|widget| widget.is == Kind::Tab);
        if self.page.style == Style::Plain && self.place.page != FIRST_PAGE && !has_tabs && !kit.world.tv {
            let (text, icon) = ("Navigate up|转到上一层级".into(), "arrow_back".into());
            let widget = Arc::new(Widget { is: Kind::Icon, text, icon, back: 1, ..Widget::default() });
            let control = Control { app: app.clone(), widget, item: None };
            before.push(kit.view(control, Rect { left: area.left + 14, right: area.left + 160, ..area }));
            line.left = area.left + 176;
        }
        for control in self.controls(&self.page.menu).into_iter().rev() {
            line.right -= 132;
            after.insert(
                0,
                kit.view(control, Rect { left: line.right + 28, right: line.right + 160, ..area }),
            );
        }
        let title = View::label(&kit.id("toolbar_title"), line, &title, TextStyle::new(60, kit.theme.ink));
        let bar = View::new("android.view.ViewGroup", &kit.id("toolbar"), area);
        Some(bar.holding(before).holding([title]).holding(after))
    }

    fn content(&self, frame: &mut Frame, mut free: Rect) -> Vec<View> {
        let (mut views, height) = self.stack(&self.page.top, free);
        free.top += height;
        let bottom = self.bottom_bar(&mut free);
        let (mut rows, height) = self.stack(&self.page.body, free);
        (frame.list, frame.list_range) = (free, (height - free.height()).max(0));
        let scroll = self.place.scroll.clamp(0, frame.list_range);
        if scroll > 0 {
            rows = self.stack(&self.page.body, Rect { top: free.top - scroll, ..free }).0;
        }
        let list =
            View::new("androidx.recyclerview.widget.RecyclerView", &self.kit.id("recycler_view"), free);
        let more = (frame.list_range > 0).then_some(scroll < frame.list_range);
        views.push(list.with(|node| (node.scrollable, node.more) = (more.is_some(), more)).holding(rows));
        for control in self.controls(self.page.floating.as_slice()) {
            let area = square(Point { x: free.centre().x, y: free.bottom - 150 }, 220);
            let mut button = self.kit.view(control, area);
            button.paints.insert(0, Paint::Shape { area, radius: 110, colour: self.kit.theme.tint });
            views.push(button);
        }
        views.extend(bottom);
        views
    }

    /// Icons keep to their own width, and the others share the rest.
    fn bottom_bar(&self, free: &mut Rect) -> Option<View> {
        const ICON: i32 = 150;
        let controls = Some(self.controls(&self.page.bottom)).filter(|controls| !controls.is_empty())?;
        free.bottom -= BAR;
        let area = band(*free, free.height(), BAR);
        let icons = controls.iter().filter(|control| control.widget.is == Kind::Icon).count() as i32;
        let share = (area.width() - 48 - icons * ICON) / (controls.len() as i32 - icons).max(1);
        let mut right = area.left + 24;
        let views = controls.into_iter().map(|control| {
            let left = right;
            right += if control.widget.is == Kind::Icon { ICON } else { share };
            self.kit.view(control, Rect { left, right, ..area })
        });
        Some(View::new("LinearLayout", &self.kit.id("bottom_bar"), area).holding(views))
    }

    /// Widgets one below another from the top of `area`, tiles side by side; and their height.
    fn stack(&self, widgets: &[Arc<Widget>], area: Rect) -> (Vec<View>, i32) {
        let columns = (area.width() / 260).max(1);
        let (mut views, mut used, mut column) = (Vec::new(), 0, 0);
        for control in self.controls(widgets) {
            let height = self.kit.height(&control, area.width());
            let is_tile = control.widget.is == Kind::Tile;
            if !is_tile || column == 0 {
                used += height;
            }
            let mut place = band(area, used - height, height);
            if is_tile {
                place.left += column * area.width() / columns;
                place.right = place.left + area.width() / columns;
            }
            column = if is_tile { (column + 1) % columns } else { 0 };
            views.push(self.kit.view(control, place));
        }
        (views, used)
    }
}
