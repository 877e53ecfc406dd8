//! Unpacks a tree. The reply's JSON lists the windows, and the bytes behind it hold their nodes
//! in reading order, each as `TreeWalk.java` writes it: depth (u16), flags (u16), drawing order (u16),
//! bounds (4 × i32) and six texts (u32 length, UTF-8), all big-endian.
//! A node's handle is its place in that order.

use bytes::Buf;
use serde::Deserialize;
use tapline_screen::{Node, Rect, Size, Tree, Window, WindowKind};

/// Copying and dropping a tree recurse.
pub(super) const MAX_DEPTH: u16 = 128;

#[derive(Deserialize)]
pub(super) struct PackedTree {
    size: Size,
    windows: Vec<PackedWindow>,
    truncated: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PackedWindow {
    id: i32,
    package: String,
    #[serde(rename = "type")]
    kind: i32,
    layer: i32,
    active: bool,
    focused: bool,
    picture_in_picture: bool,
    title: String,
    bounds: Rect,
    nodes: usize,
}

impl PackedTree {
    /// The ids of the status and navigation bars, whose clock and icons change by themselves.
    pub fn bars(&self) -> Vec<i32> {
        let area = Rect::from(self.size).area();
        let is_bar =
            |w: &&PackedWindow| w.kind() == WindowKind::System && !w.active && w.bounds.area() < area / 8;
        self.windows.iter().filter(is_bar).map(|window| window.id).collect()
    }

    /// `None` if the bytes are not what the windows announce.
    pub fn unpack(self, bytes: &[u8], generation: u64, display: u32) -> Option<Tree> {
        let mut nodes = Nodes { bytes, next_handle: 0 };
        let mut windows = Vec::new();
        for packed in self.windows {
            let root = if packed.nodes == 0 { None } else { Some(nodes.take(packed.nodes)?) };
            let kind = packed.kind();
            let PackedWindow { package, title, bounds, layer, focused, picture_in_picture, .. } = packed;
            let window = Window { package, kind, display, title, bounds, focused, picture_in_picture, root };
            windows.push((layer, window));
        }
        // Android lists them from the top down, which also settles equal layers.
        windows.reverse();
        windows.sort_by_key(|(layer, _)| *layer);
        let windows = windows.into_iter().map(|(_, window)| window).collect();
        Some(Tree { generation, size: self.size, windows, truncated: self.truncated, pixels: None })
    }
}

impl PackedWindow {
    /// From `AccessibilityWindowInfo.TYPE_*`. The assistant and makers' own windows have -1.
    fn kind(&self) -> WindowKind {
        match self.kind {
            1 => WindowKind::App,
            2 => WindowKind::Keyboard,
            4 | 6 => WindowKind::Overlay,
            _ => WindowKind::System,
        }
    }
}

struct Nodes<'a> {
    bytes: &'a [u8],
    next_handle: u32,
}

impl Nodes<'_> {
    fn take(&mut self, count: usize) -> Option<Node> {
        let mut path = Vec::new();
        for _ in 0..count {
            let depth = self.bytes.try_get_u16().ok().filter(|depth| *depth <= MAX_DEPTH)?;
            close_nodes_below(&mut path, depth.into())?;
            path.push(self.node()?);
        }
        close_nodes_below(&mut path, 1)?;
        path.pop()
    }

    fn node(&mut self) -> Option<Node> {
        let flags = self.bytes.try_get_u16().ok()?;
        let flag = |bit: u16| flags & (1 << bit) != 0;
        let drawing_order = self.bytes.try_get_u16().ok()?;
        let mut side = || self.bytes.try_get_i32().ok();
        let bounds = Rect::new(side()?, side()?, side()?, side()?);
        self.next_handle += 1;
        Some(Node {
            handle: self.next_handle - 1,
            class: self.text()?,
            id: self.text()?,
            text: self.text()?,
            description: self.text()?,
            hint: self.text()?,
            state: self.text()?,
            bounds,
            drawing_order,
            clickable: flag(0),
            long_clickable: flag(1),
            editable: flag(2),
            scrollable: flag(3),
            // A view that offers neither way says nothing of where it stands.
            more: (flag(11) || flag(12)).then_some(flag(11)),
            checked: flag(4).then_some(flag(5)),
            selected: flag(6),
            focusable: flag(7),
            focused: flag(8),
            disabled: flag(9),
            password: flag(10),
            children: Vec::new(),
        })
    }

    fn text(&mut self) -> Option<String> {
        let length = self.bytes.try_get_u32().ok()?;
        Some(String::from_utf8_lossy(self.bytes.split_off(..length as usize)?).into_owned())
    }
}

/// Moves finished nodes into their parents, until the path from the root is `depth` long.
fn close_nodes_below(path: &mut Vec<Node>, depth: usize) -> Option<()> {
    while path.len() > depth {
        let child = path.pop()?;
        path.last_mut()?.children.push(child);
    }
    (path.len() == depth).then_some(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn a_tree_deeper_than_was_asked_for_is_refused() {
        for (deepest, taken) in [(MAX_DEPTH, true), (u16::MAX, false)] {
            let nodes = (0..=deepest).flat_map(|depth| depth.to_be_bytes().into_iter().chain([0; 44]));
            let windows = vec![PackedWindow { nodes: usize::from(deepest) + 1, ..Default::default() }];
            let packed = PackedTree { size: Size::default(), windows, truncated: false };
            assert_eq!(packed.unpack(&Vec::from_iter(nodes), 1, 0).is_some(), taken);
        }
    }

    proptest! {
        #[test]
        fn bytes_of_any_kind_give_the_announced_nodes_or_no_tree(
            bytes in prop::collection::vec(prop_oneof![9 => Just(0u8), 1 => any::<u8>()], 0..300),
            nodes in 0..4usize,
        ) {
            let windows = vec![PackedWindow { nodes, ..Default::default() }];
            if let Some(tree) = (PackedTree { size: Size::default(), windows, truncated: false }).unpack(&bytes, 1, 0) {
                assert_eq!(tree.nodes().count(), nodes);
            }
        }
    }
}
