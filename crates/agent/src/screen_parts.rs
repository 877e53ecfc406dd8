//! What the solvers ask of a screen's app.

use tapline_screen::{Element, Screen};

/// Those of the app in front, and so without the keyboard, the status bar and its clock.
pub fn app_elements(screen: &Screen) -> impl Iterator<Item = &Element> {
    screen.elements().iter().filter(|element| element.package == screen.package())
}

pub fn title_of(screen: &Screen) -> Option<&str> {
    screen.headings().first().copied()
}

/// The system's own are the only lists that are known to be fixed menus.
pub fn is_menu(screen: &Screen) -> bool {
    screen.package().ends_with(".settings") || screen.package() == "com.android.systemui"
}
