mod slider;

use super::bounded;
use crate::{
    Lease, StepError, StepOutput, Tool,
    lease::PlannedActions,
    step::RISKY,
    target::{Target, TargetArgs},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tapline_base::{Words, words};
use tapline_phone::{Ability, Action, Device};
use tapline_screen::{Element, Point};

pub(crate) const LONGEST_GESTURE_MS: u32 = 10_000;
/// Above the longest "touch and hold delay" that phones ship with.
pub(crate) const HOLD_MS: u32 = 800;
const MAX_TAPS: u32 = 10;

#[derive(Deserialize, JsonSchema)]
pub struct Tap {
    #[serde(flatten)]
    target: TargetArgs,
    count: Option<u32>,
    state: Option<State>,
    /// sets a slider: the number it shows, else percent
    value: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum State {
    On,
    Off,
}

impl Tool for Tap {
    const NAME: &str = "tap";
    const ACTS: bool = true;
    const DESCRIPTION: &str = "Tap any line by element number, text or id, else at x,y. state sets a switch, tapping only if needed";

    fn about() -> Words {
        words!("Tap, double-tap or set a switch", "点按、双击或设置开关")
    }

    /// Every tool takes the flag; naming it on this one is enough.
    fn adapt_schema(schema: &mut Value, _: &Device) {
        schema["properties"][RISKY] = json!({"type": "boolean"});
    }

    async fn run(self, lease: &mut Lease) -> Result<StepOutput, StepError> {
        let count = bounded("count", self.count, 1, MAX_TAPS)? as u8;
        let mut target = lease.resolve(&self.target).await?;
        let on_slider = target.element.as_ref().is_some_and(Element::is_slider);
        // Some models fill every optional argument, numbers with 0.
        if let Some(value) = self.value.filter(|value| *value != 0.0 || on_slider) {
            return slider::set(lease, target, value).await;
        }
        let name = target.name();
        let doing = match self.state {
            Some(State::On) => words!("turn on {name}", "开启{name}"; name),
            Some(State::Off) => words!("turn off {name}", "关闭{name}"; name),
            None if count > 1 => words!("tap {name} {count} times", "点按{name} {count} 次"; name),
            None => words!("tap {name}", "点按{name}"; name),
        };
        if let Some(wanted) = self.state {
            let Some(switch) = target.element.as_ref().and_then(|element| target.screen.switch_of(element))
            else {
                return Err(words!(
                    "{name} shows no on or off state. Tap it without a state.",
                    "{name}没有开关状态，请不带 state 点按。";
                    name
                )
                .into());
            };
            if switch.checked == Some(wanted == State::On) {
                lease.current.target = Some(target.clone());
                return Ok(StepOutput {
                    doing,
                    verified: true,
                    found: "It was already so; not tapped.".into(),
                    ..StepOutput::default()
                });
            }
            target = Target::on(&target.screen, switch)?;
        }
        // The first tap may put another button there, so each is aimed and judged anew. Only a
        // double tap on what is no button is one gesture.
        let on_button = target.element.as_ref().is_some_and(|element| element.class.ends_with("Button"));
        let (at_once, more) = match count {
            _ if self.state.is_some() => (1, 0),
            ..=2 if !on_button => (count, 0),
            _ => (1, count - 1),
        };
        let mut done = tap(lease, &doing, target.clone(), at_once).await?;
        for _ in 0..more {
            let screen = lease.screen().await?;
            let bare_point = || Target { screen: screen.clone(), ..target.clone() };
            let again = target.found_on(&screen).or_else(|| target.element.is_none().then(bare_point));
            let again = again.ok_or_else(
                || words!("{name} was gone before the last tap.", "{name}在点按完成前消失了。"; name),
            )?;
            done.changed = done.changed.max(tap(lease, &doing, again, 1).await?.changed);
        }
        if self.state.is_some() {
            // Within a batch, the caller sees no screen on which to read it.
            let screen = lease.screen().await?;
            let now = screen.element_at(target.at).filter(|switch| switch.checked.is_some());
            done.verified = now.is_some_and(|switch| {
                let is_same = target.element.as_ref().is_some_and(|was| was.label() == switch.label());
                is_same && switch.checked == Some(self.state == Some(State::On))
            });
            done.found = now.map(|switch| format!("Now: {}", switch.line)).unwrap_or_default();
        }
        Ok(done)
    }
}

async fn tap(lease: &mut Lease, doing: &Words, target: Target, count: u8) -> Result<StepOutput, StepError> {
    let action = target.tap(count, lease.device().await?.can(Ability::Touch));
    lease.perform(PlannedActions::targeted(doing.clone(), target, action)).await
}

#[derive(Deserialize, JsonSchema)]
pub struct LongPress {
    #[serde(flatten)]
    target: TargetArgs,
    ms: Option<u32>,
}

impl Tool for LongPress {
    const NAME: &str = "long_press";
    const ACTS: bool = true;
    const DESCRIPTION: &str = "Touch and hold, as for a context menu; aimed like tap";
    const NEEDS: Option<Ability> = Some(Ability::Touch);

    fn about() -> Words {
        words!("Touch and hold", "长按")
    }

    async fn run(self, lease: &mut Lease) -> Result<StepOutput, StepError> {
        let ms = bounded("ms", self.ms, HOLD_MS, LONGEST_GESTURE_MS)?;
        let target = lease.resolve(&self.target).await?;
        let name = target.name();
        let action = Action::LongPress { at: target.at, ms };
        let doing = words!("hold {name}", "长按{name}"; name);
        lease.perform(PlannedActions::targeted(doing, target, action)).await
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Swipe {
    x: i32,
    y: i32,
    to_x: i32,
    to_y: i32,
    ms: Option<u32>,
    drag: Option<bool>,
    hover_ms: Option<u32>,
}

impl Tool for Swipe {
    const NAME: &str = "swipe";
    const ACTS: bool = true;
    const DESCRIPTION: &str =
        "Move a finger from x,y to to_x,to_y. drag holds first; hover_ms rests at the end";
    const NEEDS: Option<Ability> = Some(Ability::Touch);

    fn about() -> Words {
        words!("Swipe, drag or hover", "滑动、拖动或悬停")
    }

    async fn run(self, lease: &mut Lease) -> Result<StepOutput, StepError> {
        let screen = lease.screen().await?;
        let from = lease.on_screen(&screen, Point { x: self.x, y: self.y })?;
        let to = lease.on_screen(&screen, Point { x: self.to_x, y: self.to_y })?;
        let action = Action::Swipe {
            from,
            to,
            ms: bounded("ms", self.ms, 300, LONGEST_GESTURE_MS)?,
            hold_ms: if self.drag == Some(true) { HOLD_MS } else { 0 },
            hover_ms: bounded("hover_ms", self.hover_ms, 0, LONGEST_GESTURE_MS)?,
        };
        let (across, down) = (to.x - from.x, to.y - from.y);
        let doing = match (across.abs() > down.abs(), across > 0, down > 0) {
            (true, true, _) => words!("swipe right", "向右滑动"),
            (true, false, _) => words!("swipe left", "向左滑动"),
            (false, _, true) => words!("swipe down", "向下滑动"),
            (false, _, false) => words!("swipe up", "向上滑动"),
        };
        lease.perform(PlannedActions::targeted(doing, Target::at(&screen, from), action)).await
    }
}
