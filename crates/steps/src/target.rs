//! From how a step names its target to an element and a free point on the screen of this moment.
//! When in doubt it refuses: a wrong element is worse than another look.

use crate::{Lease, StepError, pixels::find_misread};
use schemars::JsonSchema;
use serde::Deserialize;
use std::sync::Arc;
use tapline_base::{
    Words,
    text::{cut, is_han},
    words,
};
use tapline_phone::{Action, NodeRef};
use tapline_screen::{Element, FindError, Point, Rect, Screen, Selector, Size};

const LABEL_CHARS: usize = 60;
/// Half the width of a fingertip, in pixels.
pub const FINGER: i32 = 60;

#[derive(Default, Deserialize, JsonSchema)]
pub struct TargetArgs {
    pub element: Option<u32>,
    pub text: Option<String>,
    pub id: Option<String>,
    pub x: Option<i32>,
    pub y: Option<i32>,
}

#[derive(Clone)]
pub struct Target {
    pub screen: Arc<Screen>,
    /// `None` for a point on which the tree knows nothing.
    pub element: Option<Element>,
    pub at: Point,
}

impl Target {
    pub fn on(screen: &Arc<Screen>, element: &Element) -> Result<Self, Words> {
        let name = name_of(element);
        if element.disabled {
            return Err(words!("{name} is disabled.", "{name}当前不可用。"; name));
        }
        let at = screen.tap_point(element).ok_or_else(|| {
            words!(
                "{name} is covered. Scroll, or close what lies over it.",
                "{name}被遮挡了。请滚动，或先关闭上层内容。";
                name
            )
        })?;
        Ok(Self { screen: screen.clone(), element: Some(element.clone()), at })
    }

    pub fn at(screen: &Arc<Screen>, at: Point) -> Self {
        Self { screen: screen.clone(), element: screen.element_at(at).cloned(), at }
    }

    pub fn found_on(&self, newer: &Arc<Screen>) -> Option<Self> {
        Self::on(newer, newer.same_as(&self.screen, self.element.as_ref()?)?).ok()
    }

    pub fn area(&self) -> Rect {
        let finger = touch_area(self.at);
        self.element.as_ref().filter(|element| !element.scrollable).map_or(finger, |element| element.bounds)
    }

    pub fn name(&self) -> Words {
        describe_control(self.element.as_ref(), self.at, self.screen.tree().size)
    }

    pub fn record(&self) -> crate::TargetRecord {
        crate::TargetRecord {
            label: self.element.as_ref().map_or("", Element::label).to_owned(),
            at: self.at,
        }
    }

    /// A device with no touch screen clicks the node instead.
    pub fn tap(&self, count: u8, has_touch: bool) -> Action {
        match self.node() {
            Some(node) if !has_touch => Action::Click(node),
            _ => Action::Tap { at: self.at, count },
        }
    }

    pub fn node(&self) -> Option<NodeRef> {
        let generation = self.screen.tree().generation;
        let known_to_the_phone = self.element.as_ref().filter(|element| !element.is_from_pixels());
        known_to_the_phone.map(|element| NodeRef { generation, handle: element.handle, at: self.at })
    }
}

pub fn touch_area(Point { x, y }: Point) -> Rect {
    Rect::new(x - FINGER, y - FINGER, x + FINGER, y + FINGER)
}

/// For the owner, to whom an element's number means nothing.
pub fn describe_control(element: Option<&Element>, at: Point, display: Size) -> Words {
    let (place, Point { x, y }) = (describe_position(at, display), at);
    match element {
        Some(element) if !element.label().is_empty() => quoted(element.label()),
        Some(field) if field.editable => words!("the field at the {place}", "{place}的输入框"; place),
        Some(switch) if switch.checked.is_some() => {
            words!("the switch at the {place}", "{place}的开关"; place)
        }
        Some(button) if !button.scrollable => {
            words!("the unlabelled button at the {place}", "{place}没有文字的按钮"; place)
        }
        _ => words!("the spot at the {place} ({x}, {y})", "{place}的位置 ({x}, {y})"; place),
    }
}

pub fn describe_position(at: Point, display: Size) -> Words {
    const NAMES: [[(&str, &str); 3]; 3] = [
        [("top left", "左上角"), ("top", "顶部"), ("top right", "右上角")],
        [("left", "左侧"), ("centre", "中间"), ("right", "右侧")],
        [("bottom left", "左下角"), ("bottom", "底部"), ("bottom right", "右下角")],
    ];
    let third = |at: i32, whole: u32| (i64::from(at) * 3 / i64::from(whole.max(1))).clamp(0, 2) as usize;
    let (en, zh) = NAMES[third(at.y, display.height)][third(at.x, display.width)];
    Words { en: en.into(), zh: zh.into() }
}

pub fn name_of(element: &Element) -> Words {
    let n = element.n;
    match element.label() {
        "" => words!("element {n}", "第 {n} 个元素"),
        label => quoted(label),
    }
}

pub fn quoted(text: &str) -> Words {
    Words::same(format!("“{}”", cut(text, LABEL_CHARS).replace(char::is_control, " ")))
}

/// For the end of a sentence: in Chinese, a name in Latin letters stands apart.
pub fn app_name(label: &str) -> Words {
    let gap = if label.starts_with(is_han) { "" } else { " " };
    Words { en: label.to_owned(), zh: format!("{gap}{label}") }
}

impl Lease {
    /// The element of the last step, and the screen that it was found on.
    pub fn last_target(&self) -> Option<(&Arc<Screen>, &Element)> {
        self.current.target.as_ref().and_then(|target| Some((&target.screen, target.element.as_ref()?)))
    }

    /// Numbers refer to this screen from now on.
    pub fn use_numbers_of(&mut self, screen: &Arc<Screen>) {
        self.screens.shown = Some(screen.clone());
        self.screens.acted_since_shown = false;
    }

    pub(crate) async fn resolve(&mut self, args: &TargetArgs) -> Result<Target, StepError> {
        let screen = self.screen().await?;
        // Some models fill every optional argument, numbers with 0.
        let element = match (args.element.filter(|n| *n > 0), &args.text, &args.id, args.x.zip(args.y)) {
            (Some(n), ..) => self.numbered(&screen, n)?,
            (_, Some(text), ..) => self.labelled(&screen, text).await?,
            (_, _, Some(id), _) => selected(&screen, &Selector::Id(id.clone()))?,
            (.., Some((x, y))) => return Ok(self.at_point(&screen, Point { x, y })?),
            _ => {
                return Err(words!(
                    "Name the target by element, text or id, or else by x and y.",
                    "请用 element、text 或 id 指定目标，或者给出 x 和 y。"
                )
                .into());
            }
        };
        Ok(Target::on(&screen, element)?)
    }

    async fn labelled<'a>(&mut self, screen: &'a Screen, text: &str) -> Result<&'a Element, StepError> {
        let selector = Selector::Text(text.to_owned());
        match selected(screen, &selector) {
            Err(why)
                if matches!(screen.find(&selector), Err(FindError::Nothing))
                    && self.device().await?.hides_protected_buttons =>
            {
                Err(why.then(&may_be_protected()).into())
            }
            found => Ok(found?),
        }
    }

    /// The element that had this number on the screen last shown.
    pub(crate) fn numbered<'a>(&self, screen: &'a Screen, n: u32) -> Result<&'a Element, Words> {
        let missing =
            || words!("The screen last shown has no element {n}.", "上次看到的屏幕上没有第 {n} 个元素。");
        let shown = self.screens.shown.as_ref().ok_or_else(missing)?;
        let element = shown.element(n).ok_or_else(missing)?;
        screen.same_as(shown, element).ok_or_else(|| gone(element))
    }

    pub(crate) fn at_point(&self, screen: &Arc<Screen>, given: Point) -> Result<Target, Words> {
        let at = self.on_screen(screen, given)?;
        let element = screen.element_at(at);
        // Later in a batch, a point is meant for whatever screen the steps before it lead to.
        if let Some(shown) = self.screens.shown.as_ref().filter(|_| !self.screens.acted_since_shown)
            && let Some(seen) = shown.element_at(at)
            && element.is_none_or(|now| (&now.texts, &now.id) != (&seen.texts, &seen.id))
        {
            return Err(gone(seen));
        }
        Ok(Target::at(screen, at))
    }

    pub(crate) fn on_screen(&self, screen: &Screen, given: Point) -> Result<Point, Words> {
        let frame = self.frame(screen.tree().size);
        let (Point { x, y }, Rect { right, bottom, .. }) = (given, frame.size().into());
        if !(0..=right).contains(&x) || !(0..=bottom).contains(&y) {
            return Err(words!(
                "({x}, {y}) is off the screen, which is {right}x{bottom}.",
                "({x}, {y}) 超出了屏幕范围（{right}x{bottom}）。"
            ));
        }
        Ok(frame.to_screen(Point { x: x.min(right - 1), y: y.min(bottom - 1) }))
    }
}

pub fn selected<'a>(screen: &'a Screen, selector: &Selector) -> Result<&'a Element, Words> {
    let (Selector::Text(name) | Selector::Id(name) | Selector::Field(name)) = selector;
    let name = quoted(name);
    let misread = |miss| match (&miss, selector) {
        (FindError::Nothing, Selector::Text(text)) => find_misread(screen, text).ok_or(miss),
        _ => Err(miss),
    };
    screen.find(selector).or_else(misread).map_err(|miss| match miss {
        FindError::Nothing => words!("{name} is not on the screen.", "屏幕上没有{name}。"; name),
        FindError::Several(numbers) => {
            let numbers = numbers.iter().map(u32::to_string).collect::<Vec<_>>().join(", ");
            words!("{name} matches several elements: {numbers}.", "{name}对应多个元素：{numbers}。"; name)
        }
    })
}

fn may_be_protected() -> Words {
    words!(
        "If it is a confirm or pay button, Android may be protecting it, and only a person can tap it.",
        "如果它是确认或支付按钮，可能受到了系统保护，只能由人亲自点按。"
    )
}

fn gone(element: &Element) -> Words {
    let name = name_of(element);
    words!("{name} has gone or changed since it was shown.", "{name}已消失或发生了变化。"; name)
}
