//! Tapline's own windows hold keys, pairing codes and approvals, so the host never reads their nodes.

use tapline_screen::{Node, Tree, Window, WindowKind};

const APP_TITLE: &str = "Tapline";

/// Takes our overlays out. The app's window stays under its package, by which the policy keeps
/// steps and screenshots off it.
pub(super) fn mark(tree: &mut Tree, package: &str) {
    // A window whose root Android withholds names no package, only its title.
    let is_ours = |window: &Window| match window.package.as_str() {
        "" => [package, APP_TITLE].contains(&window.title.as_str()),
        named => named == package,
    };
    tree.windows.retain(|window| window.kind != WindowKind::Overlay || !is_ours(window));
    for window in tree.windows.iter_mut().filter(|window| is_ours(window)) {
        window.package = package.to_owned();
        // With no root it would be waited for, as a window that is still loading.
        window.root =
            Some(Node { handle: u32::MAX, text: APP_TITLE.into(), bounds: window.bounds, ..Node::default() });
    }
}
