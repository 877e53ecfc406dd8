//! A tree as one list in reading order, with what is visible of each node.

use crate::{Node, Rect, Tree, WindowKind};

/// A number pad has this many.
const FEWEST_KEYS: usize = 10;

/// Where a node is. Its index in the list is its *place*.
#[derive(Clone, Copy, Debug)]
pub struct NodePosition {
    pub window: usize,
    pub parent: Option<usize>,
    /// The place after its last descendant.
    pub end: usize,
    /// The nearest list or scrolling view around it.
    pub list: Option<usize>,
    /// Empty if it is out of sight.
    pub rect: Rect,
    /// More of a page or a backdrop than a row, card or button.
    pub large: bool,
    /// A list whose children are its items, unlike a view that scrolls one long page.
    pub has_items: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub spots: Vec<NodePosition>,
}

impl Layout {
    /// The layout, and the node at each place. A keyboard's keys are left out: they would cost
    /// more than most screens, and text is typed into fields.
    pub fn of(tree: &Tree) -> (Self, Vec<&Node>) {
        let area = tree.area();
        let (mut spots, mut nodes) = (Vec::<NodePosition>::new(), Vec::new());
        for (index, window) in tree.windows.iter().enumerate() {
            let controls = window.nodes().filter(|node| node.is_control());
            let has_keys = window.kind == WindowKind::Keyboard && controls.count() >= FEWEST_KEYS;
            let mut pending: Vec<_> = window.root.iter().map(|root| (root, None, None, area)).collect();
            while let Some((node, parent, list, clip)) = pending.pop() {
                if has_keys && node.is_control() {
                    continue;
                }
                let place = spots.len();
                let rect = node.bounds.intersection(clip).unwrap_or_default();
                let large = rect.area() > area.area() / 5 * 2;

                let has_items = recycles(node) || (node.scrollable && node.children.len() > 1);
                spots.push(NodePosition {
                    window: index,
                    parent,
                    end: place + 1,
                    list,
                    rect,
                    large,
                    has_items,
                });
                nodes.push(node);
                let list = if node.scrollable || recycles(node) { Some(place) } else { list };
                let clip = if node.scrollable && !rect.is_empty() { rect } else { clip };
                pending.extend(node.children.iter().rev().map(|child| (child, Some(place), list, clip)));
            }
        }
        for place in (0..spots.len()).rev() {
            if let NodePosition { parent: Some(parent), end, .. } = spots[place] {
                spots[parent].end = spots[parent].end.max(end);
            }
        }
        (Self { spots }, nodes)
    }

    /// Whether `inner` is `outer` or lies below it in the tree.
    pub fn holds(&self, outer: usize, inner: usize) -> bool {
        (outer..self.spots[outer].end).contains(&inner)
    }

    /// From the parent up.
    pub fn ancestors(&self, place: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.spots[place].parent, |above| self.spots[*above].parent)
    }
}

impl std::ops::Index<usize> for Layout {
    type Output = NodePosition;

    fn index(&self, place: usize) -> &NodePosition {
        &self.spots[place]
    }
}

/// A list that is short enough to fit does not claim to scroll.
fn recycles(node: &Node) -> bool {
    ["RecyclerView", "ListView", "GridView"].iter().any(|kind| node.class.ends_with(kind))
}
