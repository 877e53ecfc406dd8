//! What the solvers ask of a screen's app.

use tapline_screen::Screen;

pub fn title_of(screen: &Screen) -> Option<&str> {
    screen.headings().first().copied()
}

/// The system's own are the only lists that are known to be fixed menus.
pub fn is_menu(screen: &Screen) -> bool {
    screen.package().ends_with(".settings") || screen.package() == "com.android.systemui"
}
