//! Whether a switch that a model once chose is still the one that a request means.

use crate::{
    screen_parts::is_menu,
    wording::{Phrase, stems},
};
use std::collections::BTreeSet;
use tapline_screen::{Element, Screen};

/// Whether the request names this switch, and no other of its screen.
pub fn names_switch(request: &Phrase, screen: &Screen, switch: &Element) -> bool {
    let stems_of = |element: &Element| stems(&element.texts.join(" "));
    let own = screen.switch_of(switch).map(|own| own.n);
    let others = screen.elements().iter().filter(|other| other.checked.is_some() && Some(other.n) != own);
    let shared: BTreeSet<_> = others.flat_map(stems_of).collect();
    let asked = stems(&request.folded);
    request.has(switch.label())
        || stems_of(switch).iter().any(|stem| asked.contains(stem) && !shared.contains(stem))
}

/// In "turn off the alarms", the model picked the one that was on that day.
pub fn is_picked_from_list(request: &Phrase, screen: &Screen, switch: &Element) -> bool {
    screen.list_around(switch).is_some() && !is_menu(screen) && !names_switch(request, screen, switch)
}
