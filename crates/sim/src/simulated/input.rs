//! What touches, keys, text and intents do to the simulated phone.

use super::{
    app::{FIRST_PAGE, Kind, Style},
    frame::{Frame, Target},
    layout::{STATUS_BAR, Stage},
    world::{LAUNCHER, SYSTEM, World},
};
use tapline_base::words;
use tapline_phone::{Action, Key, NodeRef, PhoneError};
use tapline_screen::{Point, Rect};

/// A finger that moves less than this has tapped.
const SLOP: i32 = 24;

impl World {
    /// `read` is the frame whose tree was handed out last.
    pub fn act(&mut self, action: &Action, read: &Frame) -> Result<(), PhoneError> {
        if self.memory.locked {
            return match action {
                Action::Key(Key::Lock) => {
                    self.pin_lock.entered = None;
                    Ok(())
                }
                Action::Key(Key::Power) if !self.memory.has_pin => self.wake(),
                _ => Err(PhoneError::Locked),
            };
        }
        let frame = self.frame(Stage::Drawn);
        let find = |node: &NodeRef| {
            let known = read.targets.iter().find(|target| target.handle == node.handle);
            let known = known.filter(|_| node.generation == read.tree.generation);
            let now = known.and_then(|known| frame.target(&known.identity));
            now.filter(|target| !target.shown.is_empty()).ok_or(PhoneError::Stale)
        };
        match action {
            Action::Tap { .. } | Action::LongPress { .. } | Action::Swipe { .. } if self.tv => {
                return Err(PhoneError::Failed(words!(
                    "This device has no touch screen.",
                    "此设备没有触摸屏。"
                )));
            }
            Action::Tap { at, count } => self.tap(*at, *count),
            Action::LongPress { at, .. } => match frame.target_at(*at) {
                Some(target) if !target.control.widget.hold.is_empty() => target.control.long_press(self),
                _ => self.tap(*at, 1),
            },
            Action::Swipe { from, to, .. } => self.swipe(&frame, *from, *to),
            Action::Click(node) => self.click(find(node)?, node.at),
            Action::Scroll { node, .. } if node.generation != read.tree.generation => {
                return Err(PhoneError::Stale);
            }
            Action::Scroll { forward, .. } => {
                self.scroll(&frame, frame.list.height() * if *forward { 4 } else { -4 } / 5);
            }
            Action::SetText { field, text } => {
                let field =
                    self.focus_field(field.as_ref().map(find).transpose()?.or(self.focused(&frame)))?;
                field.control.put(self, text.as_str());
                self.memory.selection = None;
            }
            Action::Select { field, start, end } => {
                self.focus_field(Some(find(field)?))?;
                self.memory.selection = Some((*start.min(end), *start.max(end)));
            }
            Action::Copy(field) => self.copy(find(field)?)?,
            Action::Paste(field) => self.paste(find(field)?)?,
            Action::Key(key) => self.press(&frame, *key),
            // As on a Xiaomi: the package named here asks the owner first.
            Action::Launch { .. }
                if self.get("system.launch_prompt").as_str().is_some_and(|asker| self.launch(asker)) => {}
            Action::Launch { package } if self.launch(package) => {}
            Action::Launch { package } => return Err(PhoneError::not_installed(package)),
            Action::OpenUrl { url } => self.open_url(url)?,
            Action::Start(intent) => self.start(intent)?,
        }
        Ok(())
    }

    pub fn wake(&mut self) -> Result<(), PhoneError> {
        self.memory.locked &= self.memory.has_pin;
        if self.memory.locked { Err(PhoneError::Locked) } else { Ok(()) }
    }

    /// False if it is not installed.
    pub fn launch(&mut self, package: &str) -> bool {
        let app = self.installed().find(|app| app.package == package).cloned();
        app.map(|app| self.bring_up(&app.name)).is_some()
    }

    fn open_url(&mut self, url: &str) -> Result<(), PhoneError> {
        let links = self.installed().flat_map(|app| app.links.iter().map(move |link| (app, link)));
        let fitting = links.filter_map(|(app, (start, page))| Some((app, page, url.strip_prefix(start)?)));
        let Some((app, page, rest)) = fitting.min_by_key(|(.., rest)| rest.len()) else {
            return Err(PhoneError::nothing_opens(url));
        };
        let (app, page) = (app.name.clone(), page.clone());
        let value =
            url::form_urlencoded::parse(format!("={rest}").as_bytes()).next().map(|(_, v)| v.into_owned());
        self.assign("link", &app, None, value.unwrap_or_default().into());
        self.assign("url", &app, None, url.into());
        self.bring_up(&app);
        if self.front().page != page {
            self.go(&app, &page);
        }
        Ok(())
    }

    fn tap(&mut self, at: Point, count: u8) {
        let page = self.front();
        for _ in 0..count {
            let (frame, front) = (self.frame(Stage::Drawn), self.front());
            match frame.target_at(at) {
                // A page that has begun to leave takes no further tap.
                _ if !front.is_page(&page) => {}
                Some(target) => self.click(target, at),
                None if !frame.window.contains(at) && self.front_style() == Style::Dialog => self.back(),
                None => {}
            }
        }
    }

    fn click(&mut self, target: &Target, at: Point) {
        let control = &target.control;
        match control.widget.is {
            Kind::Field | Kind::Password => {
                self.focus(target);
                self.memory.keyboard = !self.tv;
                return;
            }
            Kind::Puzzle => return,
            Kind::Switch => {
                let on = control.value(self) == "true";
                control.put(self, !on);
            }
            Kind::Radio => {
                let value = control.fill(self, &control.widget.value);
                control.put(self, value);
            }
            Kind::Slider => {
                let Rect { left, right, .. } = target.whole;
                control.put(self, (at.x.clamp(left, right) - left + 4) * 100 / (right - left));
            }
            _ => {}
        }
        control.fire(self);
    }

    fn swipe(&mut self, frame: &Frame, from: Point, to: Point) {
        let (right, down) = (to.x.saturating_sub(from.x), to.y.saturating_sub(from.y));
        let sideways = right.saturating_abs() > down.saturating_abs();
        match frame.target_at(from) {
            _ if right.saturating_abs().max(down.saturating_abs()) < SLOP => self.tap(from, 1),
            Some(target) if sideways && target.control.widget.is == Kind::Slider => self.click(target, to),
            Some(target) if target.control.widget.is == Kind::Puzzle => self.drag_puzzle(target, from, to),
            _ if sideways => {}
            _ if from.y < STATUS_BAR && down > 0 => self.press(frame, Key::Notifications),
            _ if frame.list.contains(from) => self.scroll(frame, down.saturating_neg()),
            _ => {}
        }
    }

    fn scroll(&mut self, frame: &Frame, by: i32) {
        let range = frame.list_range;
        self.change_front(|place| place.scroll = place.scroll.min(range).saturating_add(by).clamp(0, range));
    }

    fn press(&mut self, frame: &Frame, key: Key) {
        let front = self.front();
        let shows = |app, page| front.app == app && front.page == page;
        match key {
            Key::Back if self.memory.keyboard => self.drop_keyboard(),
            Key::Back => self.back(),
            Key::Home => self.home(),
            Key::Recents if shows(LAUNCHER, "recents") => self.back(),
            Key::Recents => self.go(LAUNCHER, "recents"),
            Key::Notifications if !shows(SYSTEM, FIRST_PAGE) => self.go(SYSTEM, FIRST_PAGE),
            Key::CloseNotifications if shows(SYSTEM, FIRST_PAGE) => self.back(),
            Key::Menu if self.tv && !shows(LAUNCHER, "menu") => self.go(LAUNCHER, "menu"),
            Key::Notifications | Key::CloseNotifications | Key::Menu => {}
            Key::Lock | Key::Power => {
                self.drop_keyboard();
                self.memory.locked = true;
            }
            Key::VolumeUp | Key::VolumeDown => {
                let step = if key == Key::VolumeUp { 10 } else { -10 };
                let volume = self.get("settings.volume").as_i64().unwrap_or_default() + step;
                self.assign("volume", "settings", None, volume.clamp(0, 100).into());
            }
            Key::Enter | Key::Select => match self.focused(frame) {
                Some(target) if target.control.widget.is_field() => self.submit(target),
                Some(target) => self.click(target, target.whole.centre()),
                None => {}
            },
            Key::Up => self.move_focus(frame, 0, -1),
            Key::Down => self.move_focus(frame, 0, 1),
            Key::Left => self.move_focus(frame, -1, 0),
            Key::Right => self.move_focus(frame, 1, 0),
        }
    }

    fn submit(&mut self, field: &Target) {
        self.drop_keyboard();
        if !field.control.value(self).is_empty() {
            field.control.fire(self);
        }
    }

    /// To the nearest control in that direction, which is scrolled into view.
    fn move_focus(&mut self, frame: &Frame, x: i32, y: i32) {
        let Some(from) = self.focused(frame).map(|target| target.whole.centre()) else {
            if let Some(first) = frame.targets.iter().find(|target| !target.shown.is_empty()) {
                self.focus(first);
            }
            return;
        };
        let distance = |target: &Target| {
            let (right, down) = (target.whole.centre().x - from.x, target.whole.centre().y - from.y);
            let (along, across) = (right * x + down * y, (right * y + down * x).abs());
            (along > 0 && (x == 0 || across == 0)).then_some(along * 4 + across)
        };
        let ahead = frame.targets.iter().filter_map(|target| Some((distance(target)?, target)));
        if let Some((_, next)) = ahead.min_by_key(|(distance, _)| *distance) {
            self.focus(next);
            if next.shown != next.whole {
                let (whole, list) = (next.whole, frame.list);
                self.scroll(frame, (whole.bottom - list.bottom).max(0) + (whole.top - list.top).min(0));
            }
        }
    }

    /// On a TV something always has the focus.
    pub fn ensure_focus(&mut self) {
        if self.tv {
            let frame = self.frame(Stage::Drawn);
            if self.focused(&frame).is_none() {
                self.move_focus(&frame, 0, 0);
            }
        }
    }

    fn focused<'a>(&self, frame: &'a Frame) -> Option<&'a Target> {
        frame.target(&self.front().focus?)
    }

    fn focus(&mut self, target: &Target) {
        if self.front().focus.as_ref() != Some(&target.identity) {
            self.memory.selection = None;
        }
        self.change_front(|place| place.focus = Some(target.identity.clone()));
    }

    fn focus_field<'a>(&mut self, target: Option<&'a Target>) -> Result<&'a Target, PhoneError> {
        let field =
            target.filter(|target| target.control.widget.is_field()).ok_or_else(PhoneError::no_field)?;
        self.focus(field);
        Ok(field)
    }

    /// A field's letters, and the selected range of them: with no selection, the empty one at the end.
    fn selection(&mut self, field: &Target) -> Result<(Vec<char>, std::ops::Range<usize>), PhoneError> {
        let letters: Vec<char> = self.focus_field(Some(field))?.control.value(self).chars().collect();
        let (start, end) = self.memory.selection.unwrap_or((usize::MAX, usize::MAX));
        let range = start.min(letters.len())..end.min(letters.len());
        Ok((letters, range))
    }

    fn copy(&mut self, field: &Target) -> Result<(), PhoneError> {
        let (letters, range) = self.selection(field)?;
        if range.is_empty() || field.control.widget.is == Kind::Password {
            return Err(PhoneError::Failed(words!(
                "Nothing is selected that can be copied.",
                "没有选中可复制的内容。"
            )));
        }
        self.memory.clipboard = letters[range].iter().collect();
        Ok(())
    }

    fn paste(&mut self, field: &Target) -> Result<(), PhoneError> {
        let (mut letters, range) = self.selection(field)?;
        letters.splice(range, self.memory.clipboard.chars());
        field.control.put(self, String::from_iter(letters));
        self.memory.selection = None;
        Ok(())
    }
}
