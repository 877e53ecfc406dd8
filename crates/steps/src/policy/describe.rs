//! Says exactly what a step would do, from what the screen shows.

use super::{
    Concern, Risk, apps,
    hide::is_hidden_note,
    scene::{Scene, price_in, price_on},
};
use crate::{lease::PlannedActions, target::Target};
use tapline_base::{
    Words,
    text::{cut, is_invisible},
    words,
};
use tapline_phone::{Action, App};

const SHOWN_CHARS: usize = 1500;
const PAGE_SUMMARY_CHARS: usize = 160;

pub fn concern(
    risk: Risk,
    doing: &Words,
    planned: &PlannedActions,
    app: &App,
    scene: Option<&Scene>,
) -> Concern {
    let mut concern = Concern::new(risk, words!("Action: {doing}", "操作：{doing}"; doing));
    let mut add = |name: Words, value: Option<&str>| {
        if let Some(whole) = value.filter(|value| !value.is_empty()) {
            let value = one_line(&cut(whole, SHOWN_CHARS));
            let summary = &concern.summary;
            concern.summary =
                words!("{summary}\n{name}: {value}", "{summary}\n{name}：{value}"; summary, name);
            concern.unchanged += whole;
        }
    };
    let target = planned.target.as_ref();
    let element = target.and_then(|target| target.element.as_ref());
    if matches!(planned.actions[..], [Action::Swipe { .. }]) {
        add(words!("On", "位置"), element.map(|element| element.label()));
    }
    add(words!("App", "应用"), Some(&app.label));
    let typed = planned.actions.iter().find_map(|action| match action {
        Action::SetText { text, .. } | Action::OpenUrl { url: text } => Some(&**text),
        _ => None,
    });
    let Some(scene) = scene.filter(|_| !matches!(risk, Risk::Rule | Risk::Web)) else {
        add(words!("Text", "内容"), typed);
        return concern;
    };
    let scene = &scene.worked_by(target).unwrap_or_else(|| scene.clone());
    let recipient =
        if matches!(risk, Risk::Send | Risk::Call) { scene.recipient() } else { scene.addressee() };
    add(words!("To", "对方"), recipient.as_deref());
    let drafts: Vec<_> = scene.drafts().filter_map(|draft| draft.value.as_deref()).collect();
    match typed {
        None if !matches!(risk, Risk::Send | Risk::Flagged) => {
            for field in scene.drafts() {
                let label_and_value = field.line.replace(" focused", "").replace("[field] ", "");
                add(words!("Filled in", "已填写"), Some(&label_and_value));
            }
        }
        _ => add(words!("Text", "内容"), Some(&typed.map_or_else(|| drafts.join("\n"), str::to_owned))),
    }
    let mut is_amount_unknown = false;
    if matches!(risk, Risk::Pay | Risk::Unsure | Risk::Flagged) {
        let on_it = element.and_then(price_on);
        let amount = on_it.or(scene.amount(target.map(Target::area)));
        add(words!("Amount", "金额"), amount);
        is_amount_unknown = risk == Risk::Pay && amount.is_none();
    }
    let question = scene.texts().find(|text| text.ends_with(['?', '？'])).filter(|_| risk != Risk::Send);
    add(words!("The screen asks", "屏幕提示"), question);
    let control = element.map(|element| (&element.texts, &element.id, element.checked));
    concern.unchanged += &format!("{:?}", (control, typed.is_none().then_some(drafts)));
    if is_amount_unknown {
        // Any of the prices may be the one that is charged.
        concern.unchanged.extend(scene.texts().filter_map(price_in));
    }
    concern.recipient = recipient
        .filter(|_| risk == Risk::Send && apps::is_messenger(&app.package))
        .map(|name| (app.package.clone(), name));
    concern
}

/// The window's first words, without its buttons and fields.
pub fn page_summary(scene: &Scene) -> String {
    let read = scene.elements.iter().filter(|element| {
        let is_control = element.editable || element.class.contains("Button");
        !is_hidden_note(element) && !is_control && !element.class.contains("Image")
    });
    let labels: Vec<_> = read.map(|element| element.label()).filter(|label| !label.is_empty()).collect();
    cut(&labels.join(" · "), PAGE_SUMMARY_CHARS).replace(char::is_control, " ")
}

/// The window's texts, a line for each element.
pub fn screen_text(scene: &Scene) -> String {
    let lines = scene.elements.iter().filter(|element| !element.covered).map(|element| {
        one_line(&element.texts_and_value().filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" · "))
    });
    cut(&lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n"), SHOWN_CHARS).into_owned()
}

/// So that no text can pose as another line of a question, or hide a part of itself.
pub fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ⏎ ").replace(is_invisible, "�")
}
