//! From steps back to lines.

use super::{
    StepOptions,
    parse::{KEYS, SHORT},
    plain_text,
};
use crate::step_kinds::only_informs_the_model;
use tapline_screen::Point;
use tapline_steps::{Event, Step};

pub fn quote(text: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\r', "\\r");
    format!("\"{escaped}\"")
}

pub fn step_line(step: &Step, options: &StepOptions) -> String {
    let mut args = step.args.clone();
    args.retain(|name, value| !value.is_null() && (*value != "" || name == "text"));
    let short = SHORT.iter().find(|(_, tool, _)| *tool == step.tool);
    let key = KEYS.into_iter().find(|key| args.get("key").is_some_and(|pressed| pressed == key));
    let mut line = match (&*step.tool, key, short) {
        ("press_key", Some(key), _) => {
            args.shift_remove("key");
            format!("#{key}")
        }
        ("take_screenshot", ..) => return "#screenshot".into(),
        (.., Some((command, _, main))) => match args.shift_remove(*main) {
            Some(value) => format!("#{command} {}", quote(&plain_text(&value))),
            None => format!("#{command}"),
        },
        (tool, ..) => format!("#{tool}"),
    };
    args.extend(options.beside.clone().map(|text| ("beside".into(), text.into())));
    let flags = [("scroll", options.scroll), ("quiet", options.quiet)];
    args.extend(flags.into_iter().filter(|flag| flag.1).map(|(name, on)| (name.into(), on.into())));
    for (name, value) in &args {
        let value = plain_text(value);
        let is_word = !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let is_label = matches!(&**name, "into" | "beside");
        line += &format!(" {name}={}", if is_word && !is_label { value } else { quote(&value) });
    }
    line
}

/// What a past task did, as a script to edit. Its numbers and coordinates meant the screens of
/// that day, so each target is named as it was found.
pub fn script_of<'a>(events: impl IntoIterator<Item = &'a Event>) -> String {
    let (mut script, mut pending) = (String::new(), None);
    for event in events {
        match event {
            Event::Resolved { step, target, .. } => pending = Some((step, target)),
            Event::Done { ok, .. } => {
                let Some((step, target)) = pending.take().filter(|_| *ok) else { continue };
                if only_informs_the_model(step) {
                    continue;
                }
                let mut step = step.clone();
                step.args.shift_remove("element");
                match (&*step.tool, target) {
                    ("input_text", Some(field)) if !field.label.is_empty() => {
                        step.args.insert("into".into(), field.label.clone().into());
                    }
                    ("tap" | "long_press", Some(target)) => {
                        step.args.retain(|name, _| !["text", "id", "x", "y"].contains(&&**name));
                        match &*target.label {
                            "" => step
                                .args
                                .extend([("x".into(), target.at.x.into()), ("y".into(), target.at.y.into())]),
                            label => step.args.extend([("text".into(), label.into())]),
                        }
                    }
                    ("swipe", Some(target)) => in_pixels(&mut step, target.at),
                    _ => {}
                }
                script += &(step_line(&step, &StepOptions::default()) + "\n");
            }
            _ => {}
        }
    }
    script
}

/// A model's points may be a screenshot's. Where the swipe began on the screen gives their scale.
fn in_pixels(swipe: &mut Step, began: Point) {
    let given = |name: &str| swipe.text(name)?.trim().parse::<f64>().ok();
    let [Some(x), Some(y), Some(to_x), Some(to_y)] = ["x", "y", "to_x", "to_y"].map(given) else { return };
    let scale = if x + y > 0.0 { f64::from(began.x + began.y) / (x + y) } else { 1.0 };
    let [to_x, to_y] = [to_x, to_y].map(|at| (at * scale) as i32);
    let points = [("x", began.x), ("y", began.y), ("to_x", to_x), ("to_y", to_y)];
    swipe.args.extend(points.map(|(name, at)| (name.into(), at.into())));
}
