//! Xiaomi, Huawei and Oppo phones ask "Allow Tapline to open X?" before they open an app.

use super::{
    apps,
    hide::{Hidden, OWN_NAME},
};
use crate::StepError;
use tapline_base::{text::fold, words};
use tapline_screen::{Node, Screen};

/// The question is about Tapline's own rights, so only the owner may answer it. `opening` is the
/// package that was asked for, if one was.
pub(crate) fn check_launch_prompt(screen: &Screen, opening: Option<&str>) -> Result<(), StepError> {
    let Some(window) = screen.tree().front() else { return Ok(()) };
    let package = window.package.as_str();
    // These name us for other reasons: an icon, our conversation, the console.
    let is_destination = opening == Some(package)
        || screen.tree().is_home()
        || apps::is_messenger(package)
        || apps::is_browser(package)
        || apps::is_store(package);
    let names_us = |node: &Node| Hidden::of(node) == Some(Hidden::Own) || fold(&node.text).contains(OWN_NAME);
    if is_destination || !window.nodes().any(names_us) {
        return Ok(());
    }
    Err(StepError::NeedsHandover(words!(
        "The phone is asking whether Tapline may open another app, which only you can answer. Choose to always allow it.",
        "手机正在询问是否允许 Tapline 打开其他应用，只能由你来回答。请选择始终允许。"
    )))
}
