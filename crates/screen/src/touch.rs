//! Where a finger lands. Where `cover.rs` cannot tell what is on top, nesting and size decide.

use crate::{Element, Point, Rect, Screen, element::Role};

/// How many free pieces of an element are kept while others are cut out of it.
const MAX_PIECES: usize = 32;

impl Screen {
    /// What a finger there would hit: a control, failing that a text, failing that a list.
    pub fn element_at(&self, point: Point) -> Option<&Element> {
        let window = self.tree().windows.iter().rposition(|window| window.bounds.contains(point));
        let there = |element: &&Element| {
            element.bounds.contains(point)
                && window.is_none_or(|top| self.layout[element.place].window >= top)
                && !self.layers.panels_over(&self.layout, element).any(|panel| panel.contains(point))
        };
        self.elements().iter().filter(there).reduce(|top, next| if self.wins(next, top) { next } else { top })
    }

    /// The controls there that are drawn after the one that seems to be on top, if the order of
    /// drawing is in doubt. Any of them may get the touch.
    pub fn may_lie_on_top(&self, point: Point) -> impl Iterator<Item = &Element> {
        let hit = self.element_at(point);
        self.elements().iter().filter(move |other| {
            other.role == Role::Control
                && !other.texts.is_empty()
                && other.bounds.contains(point)
                && hit.is_some_and(|hit| self.layers.is_later(&self.layout, other.place, hit.place))
        })
    }

    /// The bounds of the nearest list or scrolling view that it is in.
    pub fn list_around(&self, element: &Element) -> Option<Rect> {
        Some(self.layout[self.layout.spots.get(element.place)?.list?].rect)
    }

    pub fn is_in_web_view(&self, element: &Element) -> bool {
        let mut web_views = self.tree().nodes().filter(|node| node.is_web_view());
        web_views.any(|view| view.walk().any(|node| node.handle == element.handle))
    }

    /// A point of the element that is free of other controls, and of panels and windows above it.
    pub fn tap_point(&self, element: &Element) -> Option<Point> {
        let window = self.layout.spots.get(element.place)?.window;
        let windows = self.tree().windows.iter().skip(window + 1).map(|window| window.bounds);
        let above = self.layers.over(&self.layout, self.elements(), element);
        let others: Vec<&Element> = (self.elements().iter())
            .filter(|other| other.place != element.place && other.bounds.overlaps(element.bounds))
            .filter(|other| self.layout[other.place].window == window && other.role != Role::List)
            .filter(|other| !self.layout.holds(other.place, element.place))
            .collect();
        let lands = |point: &Point| {
            element.role != Role::Control
                || self.element_at(*point).is_some_and(|hit| hit.place == element.place)
        };
        // A control over a text, if it has no other name, is most likely how that text is tapped.
        let catches = |other: &Element| {
            let is_its_own =
                element.role == Role::Text && (other.texts.is_empty() || other.texts == element.texts);
            other.role == Role::Control && !is_its_own
        };
        // First keep clear of all that might be on top, then only of what seems to be.
        [true, false].into_iter().find_map(|wary| {
            let in_the_way = others.iter().filter(|other| match self.wins(other, element) {
                true => wary || catches(other) || element.role == Role::Control,
                false => wary && other.role == Role::Control && !other.bounds.encloses(element.bounds),
            });
            let obstacles =
                windows.clone().chain(above.iter().copied()).chain(in_the_way.map(|other| other.bounds));
            let aim = element.aim.intersection(element.bounds);
            aim.into_iter()
                .chain([element.bounds])
                .find_map(|area| free_points(area, obstacles.clone()).find(lands))
        })
    }

    /// Whether `a` gets a touch where both are.
    fn wins(&self, a: &Element, b: &Element) -> bool {
        let (at, other) = (self.layout[a.place], self.layout[b.place]);
        let rank = |element: &Element| match element.role {
            Role::List => 0,
            Role::Text if self.layout[element.place].large => 1,
            Role::Control if self.layout[element.place].large => 2,
            Role::Text => 3,
            Role::Control => 4,
        };
        if at.window != other.window {
            return at.window > other.window;
        }
        let covers = |over, under| self.layers.control_covers(&self.layout, over, under);
        if covers(a, b) || covers(b, a) {
            return covers(a, b);
        }
        if rank(a) != rank(b) {
            return rank(a) > rank(b);
        }
        if self.layout.holds(b.place, a.place) || self.layout.holds(a.place, b.place) {
            return a.place > b.place;
        }
        if self.floats(a, b) || self.floats(b, a) {
            return self.floats(a, b);
        }
        (b.bounds.area(), a.place) > (a.bounds.area(), b.place)
    }

    /// A bar or button that follows a list, and is no part of it, floats over it. A strip within a
    /// page is different: it may be pinned, with the page passing under it.
    fn floats(&self, over: &Element, under: &Element) -> bool {
        let (layout, own) = (&self.layout, self.layout[over.place].list);
        let mut lists = std::iter::successors(layout[under.place].list, |list| layout[*list].list);
        over.role == Role::Control
            && lists.any(|list| {
                over.place >= layout[list].end
                    && own.is_none_or(|own| layout[list].large && layout.holds(own, list))
            })
    }
}

pub fn is_hidden_by(area: Rect, above: Vec<Rect>) -> bool {
    !above.is_empty() && free_points(area, above.into_iter()).next().is_none()
}

/// The centres of what is left of `area`, the roomiest first.
fn free_points(area: Rect, obstacles: impl Iterator<Item = Rect>) -> impl Iterator<Item = Point> {
    let mut pieces = vec![area];
    for obstacle in obstacles.filter(|obstacle| obstacle.overlaps(area)) {
        let mut rest = Vec::new();
        for piece in pieces {
            match piece.intersection(obstacle) {
                None => rest.push(piece),
                Some(hole) => rest.extend([
                    Rect { right: hole.left, ..piece },
                    Rect { left: hole.right, ..piece },
                    Rect { bottom: hole.top, ..piece },
                    Rect { top: hole.bottom, ..piece },
                ]),
            }
        }
        rest.sort_by_key(|piece| std::cmp::Reverse((piece.width().min(piece.height()), piece.area())));
        pieces = Vec::new();
        for piece in rest.into_iter().filter(|piece| !piece.is_empty()) {
            if pieces.len() < MAX_PIECES && !pieces.iter().any(|kept: &Rect| kept.encloses(piece)) {
                pieces.push(piece);
            }
        }
    }
    pieces.into_iter().map(Rect::centre)
}
