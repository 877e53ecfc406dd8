//! What the model is told of a step that the next screen would not tell it.

use crate::session::Session;
use tapline_screen::Screen;
use tapline_steps::Step;

/// Where the model aimed, in its own frame. Without that it could not correct a miss.
pub fn points_of(step: &Step) -> String {
    let point = |x: &str, y: &str| Some(format!("({},{})", step.args.get(x)?, step.args.get(y)?));
    match (point("x", "y"), point("to_x", "to_y")) {
        (Some(from), Some(to)) if step.is_set("drag") => format!(" as a drag from x,y {from} to {to}"),
        (Some(from), Some(to)) => format!(" from x,y {from} to {to}"),
        (Some(at), None) => format!(" at x,y {at}"),
        (None, _) => String::new(),
    }
}

/// Whether a web page has answered a tap only by covering itself, which its lines do not show.
pub async fn has_vanished(session: &mut Session<'_>) -> bool {
    let Some(now) = session.lease.screen_if_unlocked().await else { return false };
    let Some((before, tapped)) = session.lease.last_target() else { return false };
    let has_same_texts =
        before.elements().iter().map(|e| &e.texts).eq(now.elements().iter().map(|e| &e.texts));
    let still_listed = now.element(tapped.n).filter(|element| has_same_texts && !element.editable);
    let Some(element) = still_listed else { return false };
    // A plain square may always have looked like that, but a text may not.
    let text = now
        .elements()
        .iter()
        .filter(|other| !other.texts.is_empty() && !other.editable)
        .min_by_key(|other| other.n.abs_diff(element.n));
    let Some(text) = text else { return false };
    session.lease.is_painted_over(&now, &[element, text]).await
}

/// A screen's lines do not name its app, so a step that has led to another one says so.
pub async fn other_app(left: Option<&Screen>, session: &mut Session<'_>) -> Option<String> {
    let (left, now) = (left?, session.lease.screen_if_unlocked().await?);
    let package = Some(now.package()).filter(|package| *package != left.package())?;
    session.lease.apps().await.ok()?.into_iter().find(|app| app.package == package).map(|app| app.label)
}
