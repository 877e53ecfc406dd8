//! Gives a slider a value by tapping its track, which every kind of phone can do. Its range and
//! its margins are unknown, so each tap is corrected by the number that it then shows.

use crate::{Lease, StepError, StepOutput, lease::PlannedActions, target::Target};
use tapline_base::words;
use tapline_phone::Action;
use tapline_screen::{Element, Point, Rect, Screen};

const MAX_TAPS: usize = 8;
/// As a share of the track: how far to go on when two taps gave the same number.
const STEP: f64 = 0.08;

/// `wanted` is the number that the slider shows, or a percentage if it shows none.
pub(super) async fn set(lease: &mut Lease, mut target: Target, wanted: f64) -> Result<StepOutput, StepError> {
    let name = target.name();
    let Some(mut slider) = target.element.clone().filter(Element::is_slider) else {
        return Err(words!("{name} is not a slider. Tap it without a value.", "{name}不是滑块，请不带 value 点按。"; name).into());
    };
    let mut shown = reading(&target.screen, &slider);
    let is_percentage = shown.is_none_or(|shown| shown.is_percentage);
    if is_percentage && !(0.0..=100.0).contains(&wanted) {
        return Err(words!("The value of {name} is a percentage, from 0 to 100.", "{name}的值是百分比，范围为 0 到 100。"; name).into());
    }
    let doing = words!("set {name} to {wanted}", "把{name}调到 {wanted}"; name);
    let mut output = StepOutput { doing: doing.clone(), ..StepOutput::default() };
    let mut tried: Vec<Try> = Vec::new();
    while tried.len() < MAX_TAPS && shown.is_none_or(|shown| shown.number != wanted) {
        let share = next_share(&tried, wanted, is_percentage);
        let at = on_track(slider.bounds, share);
        if tried.iter().any(|earlier| on_track(slider.bounds, earlier.share) == at) {
            break;
        }
        if target.screen.element_at(at).is_none_or(|top| top.n != slider.n) {
            return Err(words!("That part of {name} is covered.", "{name}的这一段被遮挡了。"; name).into());
        }
        let tap = PlannedActions::targeted(
            doing.clone(),
            Target { at, ..target.clone() },
            Action::Tap { at, count: 1 },
        );
        let changed = output.changed;
        output = lease.perform(tap).await?;
        output.changed = output.changed.max(changed);

        // Its texts change with its value, so it is known again by its place.
        let screen = lease.screen().await?;
        let in_place =
            |element: &&Element| (element.bounds, &element.class) == (slider.bounds, &slider.class);
        let Some(again) = screen.elements().iter().find(in_place) else { return Ok(output) };
        slider = again.clone();
        target = Target::on(&screen, &slider)?;
        shown = reading(&screen, &slider);
        let Some(Reading { number, .. }) = shown else { break };
        tried.push(Try { share, number });
    }
    output.found = match shown {
        Some(shown) if shown.number != wanted => format!("It did not reach {wanted}. Now: {}", slider.line),
        Some(_) => format!("Now: {}", slider.line),
        None => "It shows no number, so its value is not checked.".into(),
    };
    Ok(output)
}

#[derive(Clone, Copy)]
struct Reading {
    number: f64,
    is_percentage: bool,
}

/// From a text of the slider that is only a number, such as `40%`, or that ends in a percentage.
fn reading(screen: &Screen, slider: &Element) -> Option<Reading> {
    let node = screen.nodes_of(slider).next()?;
    [&node.state, &node.text, &node.description].into_iter().find_map(|text| {
        let percentage = text.trim().strip_suffix(['%', '％']).map(str::trim_end);
        let digits = percentage.and_then(|text| text.rsplit([' ', ',', '，']).next()).unwrap_or(text.trim());
        let number = digits.parse().ok().filter(|number: &f64| number.is_finite())?;
        Some(Reading { number, is_percentage: percentage.is_some() })
    })
}

/// A tap at this share of the track gave this number.
struct Try {
    share: f64,
    number: f64,
}

fn next_share(tried: &[Try], wanted: f64, is_percentage: bool) -> f64 {
    let Some(last) = tried.last() else { return if is_percentage { wanted / 100.0 } else { 0.5 } };
    let missing = wanted - last.number;
    let share = match tried.iter().rfind(|earlier| earlier.number != last.number) {
        Some(other) => last.share + missing * (last.share - other.share) / (last.number - other.number),
        None if is_percentage && tried.len() == 1 => last.share + missing / 100.0,
        None => last.share + missing.signum() * STEP * tried.len() as f64,
    };
    share.clamp(0.0, 1.0)
}

/// An upright slider grows upwards.
fn on_track(track: Rect, share: f64) -> Point {
    let along = |length: i32| (f64::from(length - 1) * share).round() as i32;
    if track.height() > track.width() {
        Point { y: track.bottom - 1 - along(track.height()), ..track.centre() }
    } else {
        Point { x: track.left + along(track.width()), ..track.centre() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_is_reached_whatever_the_range_and_the_margins() {
        for (least, most, is_percentage) in [(0, 100, true), (0, 15, false), (-50, 20, false), (1, 5, false)]
        {
            let shows = |share: f64| {
                (f64::from(least) + ((share - 0.04) / 0.92).clamp(0.0, 1.0) * f64::from(most - least)).round()
            };
            for wanted in (least..=most).map(f64::from) {
                let mut tried: Vec<Try> = Vec::new();
                while tried.last().is_none_or(|last| last.number != wanted) {
                    assert!(tried.len() < MAX_TAPS, "{wanted} in {least}..={most}");
                    let share = next_share(&tried, wanted, is_percentage);
                    tried.push(Try { share, number: shows(share) });
                }
            }
        }
    }
}
