//! Where a finger lands. A tree does not say what is drawn over what, so that is inferred.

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
        };
        self.elements().iter().filter(there).reduce(|top, next| if self.wins(next, top) { next } else { top })
    }

    /// A point of the element that is free of other controls and of windows above it.
    pub fn tap_point(&self, element: &Element) -> Option<Point> {
        let window = self.layout.spots.get(element.place)?.window;
        let windows = self.tree().windows.iter().skip(window + 1).map(|window| window.bounds);
        let others: Vec<&Element> = (self.elements().iter())
            .filter(|other| other.place != element.place && other.bounds.overlaps(element.bounds))
            .filter(|other| self.layout[other.place].window == window && other.role != Role::List)
            .filter(|other| !self.layout.holds(other.place, element.place))
            .collect();
        let lands = |point: &Point| {
            element.role != Role::Control
                || self.element_at(*point).is_some_and(|hit| hit.place == element.place)
        };
        // An unnamed control over a text is most likely how that text is tapped.
        let catches = |other: &Element| {
            other.role == Role::Control && (element.role != Role::Text || !other.texts.is_empty())
        };
        // First keep clear of all that might be on top, then only of what seems to be.
        [true, false].into_iter().find_map(|wary| {
            let in_the_way = others.iter().filter(|other| match self.wins(other, element) {
                true => wary || catches(other) || element.role == Role::Control,
                false => wary && other.role == Role::Control && !other.bounds.encloses(element.bounds),
            });
            let obstacles = windows.clone().chain(in_the_way.map(|other| other.bounds));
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
        // A bar or button that follows a list, and is no part of it, floats over it.
        let floats = |over: &Element, under: &Element| {
            let list = self.layout[under.place].list;
            over.role == Role::Control
                && list.is_some_and(|list| over.place >= self.layout[list].end)
                && self.layout[over.place].list.is_none_or(|own| self.layout.holds(own, under.place))
        };
        match () {
            () if at.window != other.window => at.window > other.window,
            () if rank(a) != rank(b) => rank(a) > rank(b),
            () if self.layout.holds(b.place, a.place) => true,
            () if self.layout.holds(a.place, b.place) => false,
            () if floats(a, b) || floats(b, a) => floats(a, b),
            () => (b.bounds.area(), a.place) > (a.bounds.area(), b.place),
        }
    }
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
