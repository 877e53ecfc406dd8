//! What the rules say of an action: ask, go or unsure.

use super::{
    Risk, apps,
    opinion::{Control, Gesture},
    scene::{Scene, is_search},
    web,
};
use crate::target::Target;
use tapline_base::Pattern;
use tapline_phone::{Action, Key};
use tapline_screen::{Element, Point};
use url::Url;

/// A swipe shorter than this is a tap to Android.
pub const TOUCH_SLOP: i32 = 80;

static SLIDER: Pattern = Pattern::new(r"(?i)\b(?:slide|swipe|drag)\b|滑");
/// Such a page takes the swipe anywhere.
static SWIPE_UP: Pattern = Pattern::new(r"(?i)^swipe up to\b|^上滑");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ruling {
    /// There is a positive reason to think it harmless.
    Go,
    /// A second opinion must settle it.
    Unsure,
    /// It is known to be risky. Only the owner lifts this.
    Ask(Risk),
}

impl Ruling {
    /// Of two that ask, the first.
    pub(super) fn stricter(self, other: Self) -> Self {
        match (self, other) {
            (Self::Ask(_), _) | (_, Self::Go) => self,
            _ => other,
        }
    }
}

/// A ruling, and the control that a second opinion would be about.
pub struct ControlRuling<'a> {
    pub ruling: Ruling,
    pub control: Option<Control<'a>>,
}

impl ControlRuling<'_> {
    const GO: Self = Self { ruling: Ruling::Go, control: None };

    fn ask(risk: Risk) -> Self {
        Self { ruling: Ruling::Ask(risk), control: None }
    }

    fn stricter(self, other: Self) -> Self {
        if self.ruling.stricter(other.ruling) == self.ruling { self } else { other }
    }
}

/// The strictest ruling on any of a step's actions. `given` are the addresses that the owner gave.
pub fn rule_on<'a>(
    actions: &[Action],
    target: Option<&'a Target>,
    scene: Option<&Scene<'a>>,
    given: &[Url],
) -> ControlRuling<'a> {
    let of = |action: &Action| match (action, scene) {
        (Action::OpenUrl { url }, _) if url.starts_with("market://search?") => ControlRuling::GO,
        (Action::OpenUrl { url }, _) => rule_on_address(url, given),
        (_, Some(scene)) => rule_in_window(action, target, scene, given),
        // With no window at all, nothing says what a finger or Enter would do.
        (Action::Tap { .. } | Action::LongPress { .. } | Action::Key(Key::Enter | Key::Select), None) => {
            ControlRuling { ruling: Ruling::Unsure, control: None }
        }
        (_, None) => ControlRuling::GO,
    };
    actions.iter().map(of).fold(ControlRuling::GO, ControlRuling::stricter)
}

fn rule_on_address(address: &str, given: &[Url]) -> ControlRuling<'static> {
    let is_given = web::parse(address).is_some_and(|url| given.iter().any(|given| web::is_same(given, &url)));
    if is_given { ControlRuling::GO } else { ControlRuling::ask(Risk::Web) }
}

fn rule_in_window<'a>(
    action: &Action,
    target: Option<&'a Target>,
    scene: &Scene<'a>,
    given: &[Url],
) -> ControlRuling<'a> {
    let field = target.and_then(|target| target.element.as_ref()).or(scene.focused_field());
    let browses = apps::is_browser(&scene.window.package) || scene.window.package.contains("quicksearchbox");
    let in_address_bar = browses && field.is_none_or(is_search);
    match (action, target) {
        (Action::Tap { .. } | Action::Click(_), Some(target)) => touch(Gesture::Tap, target, scene),
        (Action::LongPress { .. }, Some(target)) => touch(Gesture::Hold, target, scene),
        (&Action::Swipe { from, to, hold_ms, .. }, _) => swipe(from, to, hold_ms > 0, target, scene),
        // A browser fetches an address while it is still being typed.
        (Action::SetText { text, .. }, _) if in_address_bar && web::is_address(text) => {
            rule_on_address(text, given)
        }
        (Action::Paste(_), _) if in_address_bar => ControlRuling::ask(Risk::Web),
        (Action::Key(Key::Enter), _) => enter(field.filter(|field| field.editable), scene),
        (Action::Key(Key::Select), _) => enter(None, scene),
        _ => ControlRuling::GO,
    }
}

/// What the finger would hit, what the step meant to hit, and whatever else may be on top there.
fn touch<'a>(gesture: Gesture, target: &'a Target, scene: &Scene<'a>) -> ControlRuling<'a> {
    if scene.is_keyboard() {
        return keyboard(target.at, scene);
    }
    let on = |element: Option<&'a Element>| ControlRuling {
        ruling: scene.rule_on_touch(element),
        control: Some(Control::at(gesture, element, target.at)),
    };
    let hit = scene.screen.element_at(target.at);
    let others = scene.screen.may_lie_on_top(target.at).chain(&target.element);
    others.map(|other| on(Some(other))).fold(on(hit), ControlRuling::stricter)
}

/// A keyboard's keys are not read, so any of them may be its Enter.
fn keyboard<'a>(at: Point, keys: &Scene<'a>) -> ControlRuling<'a> {
    let Some(scene) = Scene::at(keys.screen, None) else { return ControlRuling::GO };
    match scene.focused_field() {
        Some(field) if field.value.as_ref().is_some_and(String::is_empty) => ControlRuling::GO,
        Some(field) => enter(Some(field), &scene),
        None => ControlRuling { ruling: Ruling::Unsure, control: Some(Control::at(Gesture::Tap, None, at)) },
    }
}

fn enter<'a>(field: Option<&'a Element>, scene: &Scene<'a>) -> ControlRuling<'a> {
    let control =
        Control::at(Gesture::Enter, field.or(scene.focused_control()), scene.window.bounds.centre());
    ControlRuling { ruling: scene.rule_on_enter(field), control: Some(control) }
}

fn swipe<'a>(
    from: Point,
    to: Point,
    drags: bool,
    target: Option<&'a Target>,
    scene: &Scene<'a>,
) -> ControlRuling<'a> {
    let (across, down) = ((to.x - from.x).abs(), (to.y - from.y).abs());
    if let Some(target) = target.filter(|_| across.max(down) < TOUCH_SLOP || scene.is_keyboard()) {
        return touch(Gesture::Tap, target, scene);
    }
    let sideways = across > down;
    let finger = target.map(Target::area).unwrap_or_default();
    let is_slid = |element: &&&Element| match sideways {
        true => SLIDER.is_match(element.label()) && element.bounds.is_level_with(finger),
        false => to.y < from.y && SWIPE_UP.is_match(element.label()),
    };
    if let Some(slid) = scene.elements.iter().find(is_slid)
        && let Ruling::Ask(risk) = scene.rule_on_touch(Some(slid))
    {
        return ControlRuling::ask(risk);
    }
    let under = scene.screen.element_at(from);
    let gesture = match (drags, sideways) {
        (true, _) => Gesture::Drag,
        (false, false) => return ControlRuling::GO,
        (false, true) if only_scrolls_sideways(under, from, scene) => return ControlRuling::GO,
        (false, true) if to.x < from.x => Gesture::SwipeLeft,
        (false, true) => Gesture::SwipeRight,
    };
    ControlRuling { ruling: Ruling::Unsure, control: Some(Control::at(gesture, under, from)) }
}

/// On a row, a sideways swipe may delete it or call someone. On a strip or a home screen it scrolls.
fn only_scrolls_sideways(under: Option<&Element>, from: Point, scene: &Scene) -> bool {
    if let Some(slider) = under.filter(|under| under.is_slider()) {
        return scene.rule_on_touch(Some(slider)) == Ruling::Go;
    }
    let lists = scene.elements.iter().filter(|list| list.scrollable && list.bounds.contains(from));
    let innermost = lists.min_by_key(|list| list.bounds.area());
    let on_row = under.is_some_and(|under| !under.scrollable && scene.is_list_row(under));
    scene.is_home() || !on_row && innermost.is_some_and(|list| list.line.contains("[scroll sideways"))
}
