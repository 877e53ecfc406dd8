use crate::{
    Lease, StepError, StepOutput, Tool,
    lease::PlannedActions,
    pixels::{is_for_a_password, named_text},
    target::{Target, quoted, selected},
};
use schemars::JsonSchema;
use serde::Deserialize;
use tapline_base::{Words, text::cut, words};
use tapline_phone::{Ability, Action, Key};
use tapline_screen::Selector;

const MAX_CHARS: usize = 20_000;

#[derive(Deserialize, JsonSchema)]
pub struct InputText {
    text: String,
    element: Option<u32>,
    /// field label
    into: Option<String>,
    enter: Option<bool>,
}

impl Tool for InputText {
    const NAME: &str = "input_text";
    const ACTS: bool = true;
    const DESCRIPTION: &str = "Replace a field's text; no tap needed first. enter then submits it";

    fn about() -> Words {
        words!("Type into a field", "在输入框中输入文字")
    }

    async fn run(self, lease: &mut Lease) -> Result<StepOutput, StepError> {
        if self.text.chars().count() > MAX_CHARS {
            return Err(words!(
                "At most {MAX_CHARS} characters can be typed.",
                "一次最多输入 {MAX_CHARS} 个字符。"
            )
            .into());
        }
        let is_named = self.element.is_some_and(|n| n > 0) || self.into.is_some();
        let target = field(lease, self.element, self.into).await?;
        let typed = quoted(&self.text);
        let enter = self.enter == Some(true);
        let mut actions =
            vec![Action::SetText { field: target.as_ref().and_then(Target::node), text: self.text.clone() }];
        // The phone knows no node there, so only a finger can give it the focus.
        if let Some(target) = target.as_ref().filter(|target| is_named && target.node().is_none()) {
            actions.insert(0, Action::Tap { at: target.at, count: 1 });
        }
        let doing = if enter {
            actions.push(Action::Key(Key::Enter));
            words!("type {typed} and press Enter", "输入{typed}并回车"; typed)
        } else {
            words!("type {typed}", "输入{typed}"; typed)
        };
        let mut done = lease.perform(PlannedActions { doing, target, actions }).await?;
        // The text has arrived, but the field may have formatted it.
        if !enter
            && let Some(held) = lease.screen().await?.focused_field().and_then(|field| field.value.as_ref())
            && *held != self.text
        {
            done.found = format!("The field now holds {:?}.", cut(held, 200));
        }
        Ok(done)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Clipboard {
    action: Edit,
    element: Option<u32>,
    text: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Edit {
    Select,
    Copy,
    Paste,
}

impl Tool for Clipboard {
    const NAME: &str = "clipboard";
    const ACTS: bool = true;
    const DESCRIPTION: &str = "Select, copy or paste in a field; text: the part, else all";
    const NEEDS: Option<Ability> = Some(Ability::Clipboard);

    fn about() -> Words {
        words!("Select, copy and paste", "选择、复制和粘贴")
    }

    async fn run(self, lease: &mut Lease) -> Result<StepOutput, StepError> {
        let target = field(lease, self.element, None).await?;
        let node = target.as_ref().and_then(Target::node).ok_or_else(name_a_field)?;
        let held =
            target.as_ref().and_then(|target| target.element.as_ref()?.value.clone()).unwrap_or_default();
        let part = self.text.as_deref().unwrap_or(&held);
        let name = quoted(part);
        let select = || match held.find(part) {
            Some(at) => {
                let start = held[..at].chars().count();
                Ok(Action::Select { field: node, start, end: start + part.chars().count() })
            }
            None => Err(words!("The field does not hold {name}.", "输入框中没有{name}。"; name)),
        };
        let (doing, actions) = match self.action {
            Edit::Select => (words!("select {name}", "选择{name}"; name), vec![select()?]),
            Edit::Copy => (words!("copy {name}", "复制{name}"; name), vec![select()?, Action::Copy(node)]),
            Edit::Paste => (words!("paste", "粘贴"), vec![Action::Paste(node)]),
        };
        lease.perform(PlannedActions { doing, target, actions }).await
    }
}

/// The field named, else the focused one, else the only one. `None` where the tree knows no field,
/// as in a game: the text then goes to the input focus.
async fn field(
    lease: &mut Lease,
    number: Option<u32>,
    label: Option<String>,
) -> Result<Option<Target>, StepError> {
    let screen = lease.screen().await?;
    let fields: Vec<_> = screen.elements().iter().filter(|element| element.editable).collect();
    let element = match (number.filter(|n| *n > 0), label, screen.focused_field(), &fields[..]) {
        (Some(n), ..) => lease.numbered(&screen, n)?,
        (_, Some(label), ..) => selected(&screen, &Selector::Field(label.clone()))
            .or_else(|why| named_text(&screen, &label).ok_or(why))?,
        (_, _, Some(field), _) | (.., &[field]) => field,
        (.., []) => return Ok(None),
        _ => return Err(name_a_field().into()),
    };
    if is_for_a_password(element) {
        return Err(StepError::NeedsHandover(words!(
            "This needs a password, which I never type or read.",
            "这一步需要密码，我不会输入或读取密码。"
        )));
    }
    let target = Target::on(&screen, element)?;
    if !element.editable && !element.is_from_pixels() {
        let name = target.name();
        return Err(
            words!("{name} is not a field. Tap it first.", "{name}不是输入框，请先点按它。"; name).into()
        );
    }
    Ok(Some(target))
}

fn name_a_field() -> Words {
    words!("No field has the focus. Say which one.", "没有输入框获得焦点，请指明是哪一个。")
}
