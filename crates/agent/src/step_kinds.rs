//! What kind of thing a step does, as far as its arguments tell.

use tapline_base::text::fold;
use tapline_steps::Step;

/// It types, or opens a form with its values, and submits nothing.
pub fn only_fills_in(step: &Step) -> bool {
    let job = fold(&step.text("action").unwrap_or_default());
    match &*step.tool {
        "input_text" => !step.is_set("enter"),
        "direct" => ["event", "contact", "dial", "sms", "mail", "share"].contains(&&*job),
        _ => false,
    }
}

/// Such a step has no place in a script.
pub fn only_informs_the_model(step: &Step) -> bool {
    match &*step.tool {
        "get_screen_info" | "find_node_info" | "get_installed_apps" => true,
        "take_screenshot" => !step.is_set("to_owner"),
        _ => false,
    }
}

/// A drag does not count.
pub fn swipes_vertically(step: &Step) -> bool {
    let number = |name: &str| step.args.get(name)?.as_i64();
    let distance = |from, to| Some(number(from)?.abs_diff(number(to)?));
    step.tool == "swipe" && !step.is_set("drag") && distance("y", "to_y") > distance("x", "to_x")
}
