use crate::{
    Lease, StepError, StepOutput, Tool,
    lease::PlannedActions,
    pixels::find_misread,
    policy::TOUCH_SLOP,
    target::{Target, quoted},
};
use schemars::JsonSchema;
use serde::Deserialize;
use tapline_base::{Words, words};
use tapline_phone::{Ability, Action, NodeRef};
use tapline_screen::{Element, Point, Rect, Screen};

/// In one direction; endless feeds have no last page.
const MAX_PAGES: u32 = 20;
/// A finger that rests before it lifts does not fling the list past what was never seen.
const REST_MS: u32 = 100;

#[derive(Default, Deserialize, JsonSchema)]
pub struct ScrollToFind {
    text: Option<String>,
    direction: Option<Direction>,
    element: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Direction {
    Down,
    Up,
    Left,
    Right,
}

impl Tool for ScrollToFind {
    const NAME: &str = "scroll_to_find";
    const ACTS: bool = true;
    const DESCRIPTION: &str =
        "Scroll until text shows; without text, one page. element: in the list to scroll";

    fn about() -> Words {
        words!("Scroll, or scroll until some text shows", "滚动，或滚动到某段文字出现")
    }

    async fn run(self, lease: &mut Lease) -> Result<StepOutput, StepError> {
        let screen = lease.screen().await?;
        let within = self.element.filter(|n| *n > 0).map(|n| lease.numbered(&screen, n)).transpose()?;
        let within = within.map(|element| element.bounds.centre());
        let Some(text) = self.text else {
            let done = scroll(lease, within, self.direction.unwrap_or(Direction::Down)).await?;
            let found = if done.changed == Some(false) { "That is the end." } else { "" };
            return Ok(StepOutput { found: found.into(), ..done });
        };
        let name = quoted(&text);
        let doing = words!("scroll to {name}", "滚动到{name}"; name);
        lease.announce(&doing);
        let mut changed = None;
        for direction in self.direction.map_or(vec![Direction::Down, Direction::Up], |given| vec![given]) {
            for _ in 0..MAX_PAGES {
                if is_found(&*lease.screen().await?, &text) {
                    break;
                }
                if scroll(lease, within, direction).await?.changed != Some(true) {
                    break;
                }
                changed = Some(true);
            }
        }
        if !is_found(&*lease.screen().await?, &text) {
            return Err(
                words!("Scrolled, but found no {name}.", "已滚动查找，但没有找到{name}。"; name).into()
            );
        }
        Ok(StepOutput { doing, changed, ..StepOutput::default() })
    }
}

fn is_found(screen: &Screen, text: &str) -> bool {
    screen.shows(text) || find_misread(screen, text).is_some()
}

async fn scroll(
    lease: &mut Lease,
    within: Option<Point>,
    direction: Direction,
) -> Result<StepOutput, StepError> {
    let screen = lease.screen().await?;
    let list = list_on(&screen, within);
    let (doing, across, down) = match direction {
        Direction::Down => (words!("scroll down", "向下滚动"), 0, 1),
        Direction::Up => (words!("scroll up", "向上滚动"), 0, -1),
        Direction::Left => (words!("scroll left", "向左滚动"), -1, 0),
        Direction::Right => (words!("scroll right", "向右滚动"), 1, 0),
    };
    let area = above_keyboard(&screen, list.map_or(screen.tree().size.into(), |list| list.bounds));
    let mut centre = area.centre();
    if let Some(point) = within.filter(|_| across != 0) {
        centre.y = point.y;
    }
    let mut target = None;
    let action = match (lease.device().await?.can(Ability::Touch), list) {
        (true, _) => {
            // Three fifths of the area: clear of the edges' system gestures, and pages overlap.
            let (dx, dy) = (across * area.width() * 3 / 10, down * area.height() * 3 / 10);
            let from = Point { x: centre.x + dx, y: centre.y + dy };
            let to = Point { x: centre.x - dx, y: centre.y - dy };
            // Sideways it may work a slider or clear a row, and in a low strip it is a tap.
            if 2 * dy.abs() < TOUCH_SLOP {
                target = Some(Target::at(&screen, from));
            }
            Action::Swipe { from, to, ms: 300, hold_ms: 0, hover_ms: REST_MS }
        }
        (false, Some(list)) => Action::Scroll {
            node: NodeRef { generation: screen.tree().generation, handle: list.handle, at: centre },
            forward: across + down > 0,
        },
        (false, None) => return Err(words!("Nothing here scrolls.", "这里没有可滚动的内容。").into()),
    };
    lease.perform(PlannedActions { doing, target, actions: vec![action] }).await
}

/// The innermost list around a point, or else the largest on the screen.
fn list_on(screen: &Screen, within: Option<Point>) -> Option<&Element> {
    let lists = screen.elements().iter().filter(|element| element.scrollable);
    match within {
        Some(point) => lists.filter(|list| list.bounds.contains(point)).min_by_key(|list| list.bounds.area()),
        None => lists.max_by_key(|list| list.bounds.area()),
    }
}

/// A swipe across a keyboard types a word.
fn above_keyboard(screen: &Screen, area: Rect) -> Rect {
    let keyboard = screen.tree().keyboard();
    keyboard
        .and_then(|keyboard| area.intersection(Rect { bottom: keyboard.bounds.top, ..area }))
        .unwrap_or(area)
}
