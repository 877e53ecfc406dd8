//! Which field takes the owner's text or secret, and typing the secret.

use super::{MoveEnd, Sight, aim::outdated};
use crate::{Lease, StepError, StepOutput, lease::PlannedActions, target::Target};
use tapline_base::{Secret, Words, words};
use tapline_phone::Action;
use tapline_screen::{Element, Screen};

const TEXT_CHARS: usize = 4_000;
const SECRET_CHARS: usize = 200;

impl Sight {
    /// The field with the focus, or else the only one.
    pub fn text_field(&self) -> Option<&Element> {
        self.screen.focused_field().or_else(|| only(fields(&self.screen)))
    }

    /// The same, but on a form with one password field it is that, unless the owner has just tapped
    /// an empty field: a password must not go where the user name belongs, and show there.
    pub fn secret_field(&self) -> Option<&Element> {
        let password = only(fields(&self.screen).filter(|field| field.password));
        let is_chosen = |field: &&Element| field.password || self.follows_tap && is_empty(field);
        self.screen.focused_field().filter(is_chosen).or(password).or(self.text_field())
    }

    pub(super) fn check_same_focus(&self, now: &Sight) -> Result<(), Words> {
        self.check_same_app(now)?;
        self.same_field(Self::text_field, now).map(drop)
    }

    /// The field that `choose` gave on this picture, if it still gives that one. `None` where
    /// the tree knows no field; the text then goes to the input focus.
    fn same_field(
        &self,
        choose: fn(&Sight) -> Option<&Element>,
        now: &Sight,
    ) -> Result<Option<Target>, Words> {
        let input = |sight: &Sight| sight.screen.tree().input_window().map(|window| window.package.clone());
        if input(self) != input(now) {
            return Err(outdated());
        }
        let Some(field) = choose(now) else {
            return if choose(self).is_none() { Ok(None) } else { Err(outdated()) };
        };
        let seen = self.screen.same_as(&now.screen, field).ok_or_else(outdated)?;
        // They may tap a field on the picture and type, without waiting for the next picture.
        let is_their_choice = choose(self) == Some(seen) || now.moves != self.moves;
        if is_their_choice { Target::on(&now.screen, field).map(Some) } else { Err(outdated()) }
    }
}

impl Lease {
    pub(super) async fn plan_typing(
        &mut self,
        text: &str,
        seen: &Sight,
    ) -> Result<PlannedActions, StepError> {
        if text.chars().count() > TEXT_CHARS {
            return Err(too_long(TEXT_CHARS).into());
        }
        let (now, target) = self.field_now(seen, Sight::text_field).await?;
        let is_filled = now.text_field().is_some_and(|field| !field.password && !is_empty(field));
        if is_filled
            && !text.is_empty()
            && !now.follows_tap
            && fields(&now.screen).any(|field| field.password)
        {
            let name = field_name(target.as_ref());
            return Err(StepError::Refused(words!(
                "I typed nothing, since {name} is filled in. Send a password as a secret, or tap that field first to replace its text.",
                "{name}已有内容，因此没有输入。密码请作为密码发送；要替换内容，请先点按该输入框。";
                name
            )));
        }
        if target.as_ref().and_then(|target| target.element.as_ref()).is_some_and(|field| field.password) {
            let why =
                words!("That is a password field. Send it as a secret.", "这是密码框，请作为密码发送。");
            return Err(why.into());
        }
        // The text stays out of the record, since it may be a secret that was not called one.
        let (count, name) = (text.chars().count(), field_name(target.as_ref()));
        let actions =
            vec![Action::SetText { field: target.as_ref().and_then(Target::node), text: text.into() }];
        Ok(PlannedActions {
            doing: words!("type {count} characters into {name}", "在{name}中输入 {count} 个字符"; name),
            target,
            actions,
        })
    }

    /// The secret is in no [`Action`], since those are judged, recorded and compared.
    pub(super) async fn type_secret(
        &mut self,
        secret: &Secret,
        seen: &Sight,
        end: MoveEnd,
    ) -> Result<StepOutput, StepError> {
        if secret.expose().chars().count() > SECRET_CHARS {
            return Err(too_long(SECRET_CHARS).into());
        }
        let (now, target) = self.field_now(seen, Sight::secret_field).await?;
        let field = target.as_ref().and_then(Target::node);
        let name = field_name(target.as_ref());
        let doing = if secret.is_empty() {
            words!("clear {name}", "清空{name}"; name)
        } else {
            words!("type a secret into {name}", "在{name}中输入密码"; name)
        };
        let stand_in = Action::SetText { field, text: String::new() };
        let planned = PlannedActions { doing, target, actions: vec![stand_in.clone()] };
        self.judge_move(&planned, &now.screen).await?;
        self.executor.secrets.add(secret);
        self.executor.phone.type_secret(field.as_ref(), secret).await?;
        self.end_move(stand_in, now.screen, end).await;
        Ok(StepOutput { doing: planned.doing, ..StepOutput::default() })
    }

    /// Text is aimed at a node, which only the newest read knows.
    async fn field_now(
        &mut self,
        seen: &Sight,
        choose: fn(&Sight) -> Option<&Element>,
    ) -> Result<(Sight, Option<Target>), StepError> {
        self.settle_last_move().await;
        self.screens.latest = None;
        let screen = self.screen().await?;
        let now = self.executor.sight_of(screen);
        let target = seen.same_field(choose, &now)?;
        if target.is_none() && fields(&now.screen).next().is_some() {
            return Err(words!("Tap the field first.", "请先点按输入框。").into());
        }
        Ok((now, target))
    }
}

fn field_name(target: Option<&Target>) -> Words {
    target.map_or_else(|| words!("the field", "输入框"), Target::name)
}

fn is_empty(field: &Element) -> bool {
    field.value.as_ref().is_none_or(String::is_empty)
}

fn fields(screen: &Screen) -> impl Iterator<Item = &Element> {
    let input = screen.tree().input_window().map(|window| &window.package);
    screen.elements().iter().filter(move |field| field.editable && Some(&field.package) == input)
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

fn too_long(most: usize) -> Words {
    words!("That is over {most} characters, so I did not type it.", "超过了 {most} 个字符，因此没有输入。")
}
