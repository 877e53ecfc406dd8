//! What a move does to the phone.

use super::{Aim, Direction, DragEnd, Move, Sight, aim::Place};
use crate::{
    Lease, StepError, find_app,
    lease::PlannedActions,
    target::{Target, app_name},
    tools::{HOLD_MS, LONGEST_GESTURE_MS, describe_key},
};
use tapline_base::{Words, words};
use tapline_phone::{Ability, Action, Key};
use tapline_screen::{Point, Rect, Window, WindowKind};

/// Slow enough that a list does not fly on, so that nothing is skipped between two pictures.
const SWIPE_MS: u32 = 600;
/// As in "7 PQRS".
const KEY_LABEL_CHARS: usize = 7;

impl Lease {
    pub(super) async fn plan_move(
        &mut self,
        wanted: &Move,
        seen: &Sight,
        now: &Sight,
    ) -> Result<PlannedActions, StepError> {
        let has_touch = self.device().await?.can(Ability::Touch);
        let press = |key| PlannedActions::untargeted(describe_key(key), Action::Key(key));
        Ok(match wanted {
            Move::Tap(aim) => {
                let target = seen.target(aim, now)?;
                let (name, action) = (name_for_record(&target), target.tap(1, has_touch));
                PlannedActions::targeted(words!("tap {name}", "点按{name}"; name), target, action)
            }
            Move::Hold(aim) => {
                let target = seen.target(aim, now)?;
                let (name, hold) =
                    (name_for_record(&target), Action::LongPress { at: target.at, ms: HOLD_MS });
                PlannedActions::targeted(words!("hold {name}", "长按{name}"; name), target, hold)
            }
            Move::Drag { from, to, ms, holds } => drag(seen, now, (from, to), *ms, *holds)?,
            Move::Swipe(direction) if has_touch => {
                seen.check_same_app(now)?;
                swipe(now, *direction)
            }
            // A remote's arrow goes where the page comes from.
            Move::Swipe(Direction::Up) => press(Key::Down),
            Move::Swipe(Direction::Down) => press(Key::Up),
            Move::Swipe(Direction::Left) => press(Key::Right),
            Move::Swipe(Direction::Right) => press(Key::Left),
            Move::Type(text) => self.plan_typing(text, seen).await?,
            Move::Key(key @ (Key::Enter | Key::Select)) => {
                seen.check_same_focus(now)?;
                press(*key)
            }
            Move::Key(key) => press(*key),
            Move::Open(name) => {
                let apps = self.apps().await?;
                let app = find_app(&apps, name)
                    .map_err(|_| words!("No one app has that name.", "找不到这个名称的应用。"))?;
                let (name, package) = (app_name(&app.label), app.package.clone());
                PlannedActions::untargeted(
                    words!("open {name}", "打开{name}"; name),
                    Action::Launch { package },
                )
            }
            Move::Secret(_) | Move::Look => {
                PlannedActions { doing: Words::default(), target: None, actions: Vec::new() }
            }
        })
    }
}

/// A row of keys or of exact places would spell out a PIN that is tapped on an app's own pad.
fn name_for_record(target: &Target) -> Words {
    let tree = target.screen.tree();
    let is_on_keyboard =
        |window: &Window| window.kind == WindowKind::Keyboard && window.bounds.contains(target.at);
    let label = target.element.as_ref().map_or("", |element| element.label());
    let is_digit_key =
        label.starts_with(|c: char| c.is_ascii_digit()) && label.chars().count() <= KEY_LABEL_CHARS;
    if tree.windows.iter().any(is_on_keyboard) || is_digit_key || label.chars().count() == 1 {
        words!("a key", "按键")
    } else if label.is_empty() {
        words!("the screen", "屏幕")
    } else {
        target.name()
    }
}

fn drag(
    seen: &Sight,
    now: &Sight,
    (from, to): (&Aim, &DragEnd),
    ms: u32,
    holds: bool,
) -> Result<PlannedActions, Words> {
    let point = |aim| {
        seen.place(aim).map(|place| match place {
            Place::Element(element) => element.bounds.centre(),
            Place::Point(at) => at,
        })
    };
    let start = point(from)?;
    let end = match to {
        DragEnd::At(aim) => point(aim)?,
        DragEnd::Across(x) => Point { y: start.y, ..point(&Aim::Point(Point { x: (*x).into(), y: 0 }))? },
    };
    // One flick follows another while the list still moves, and chooses nothing on it.
    let (across, down) = ((end.x - start.x).abs(), (end.y - start.y).abs());
    let only_scrolls = !holds && down > 2 * across && down > crate::policy::TOUCH_SLOP;
    let mut target = if only_scrolls {
        seen.check_same_app(now)?;
        Target::at(&now.screen, start)
    } else {
        seen.target(from, now)?
    };
    // A captcha's track takes a finger only on its knob, which starts at the left.
    if let (Aim::Number(_) | Aim::Text(_), Some(track)) = (from, &target.element)
        && track.is_slider()
    {
        target.at.x = track.bounds.left + track.bounds.height().min(track.bounds.width() / 8) / 2;
    }
    let hold_ms = if holds { HOLD_MS } else { 0 };
    let ms = ms.clamp(1, LONGEST_GESTURE_MS);
    let action = Action::Swipe { from: target.at, to: end, ms, hold_ms, hover_ms: 0 };
    let name = name_for_record(&target);
    Ok(PlannedActions::targeted(words!("drag {name}", "拖动{name}"; name), target, action))
}

fn swipe(now: &Sight, direction: Direction) -> PlannedActions {
    let tree = now.screen.tree();
    let mut area: Rect = tree.front().map_or(tree.area(), |window| window.bounds);
    area.bottom = tree.keyboard().map_or(area.bottom, |keyboard| keyboard.bounds.top.min(area.bottom));
    let (wide, high) = (area.width() / 3, area.height() / 4);
    let (x, y, doing) = match direction {
        Direction::Up => (0, -high, words!("scroll down", "向上滑动")),
        Direction::Down => (0, high, words!("scroll up", "向下滑动")),
        Direction::Left => (-wide, 0, words!("scroll right", "向左滑动")),
        Direction::Right => (wide, 0, words!("scroll left", "向右滑动")),
    };
    let centre = area.centre();
    let (from, to) = (Point { x: centre.x - x, y: centre.y - y }, Point { x: centre.x + x, y: centre.y + y });
    let action = Action::Swipe { from, to, ms: SWIPE_MS, hold_ms: 0, hover_ms: 0 };
    PlannedActions::targeted(doing, Target::at(&now.screen, from), action)
}
