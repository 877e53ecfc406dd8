//! What the next screen must show. Apps ignore an intent's values without a word.

use jiff::civil::Time;
use tapline_base::{Pattern, cards, text::fold};
use tapline_screen::{Element, Screen};

/// A timer has been running since the app took the intent.
const TIMER_RAN_SECONDS: u32 = 15;
/// An app may cut a long text, or break it into lines.
const COMPARED_CHARS: usize = 20;

static COUNTDOWN: Pattern = Pattern::new(r"^(?:\d{1,2}|\d{1,4}(?::\d\d){1,2})$");

pub enum Evidence {
    /// The app is in front.
    Page,
    Alarm(Time),
    /// In seconds.
    Timer(u32),
    /// It holds this text, and has yet to be saved or sent.
    Form(String),
}

impl Evidence {
    pub fn is_on(&self, screen: &Screen, package: &str, has_changed: bool) -> bool {
        let mut elements = screen.app_elements();
        match self {
            // Makers hand some Settings pages on to apps of their own.
            Self::Page => screen.package() == package || has_changed && !screen.tree().is_home(),
            Self::Alarm(time) => elements.any(|element| shows_alarm(screen, element, *time)),
            Self::Timer(length) => {
                let mut left =
                    elements.flat_map(|element| &element.texts).filter_map(|text| seconds_left(text));
                left.any(|left| (length.saturating_sub(TIMER_RAN_SECONDS)..=*length).contains(&left))
            }
            Self::Form(text) => {
                let wanted: String = bare(&cards::mask(text)).chars().take(COMPARED_CHARS).collect();
                let mut texts = elements.flat_map(Element::texts_and_value);
                texts.any(|text| bare(text).contains(&wanted))
            }
        }
    }
}

fn shows_alarm(screen: &Screen, element: &Element, time: Time) -> bool {
    let figures = tapline_times::time_figures(time);
    // The half of the day may be a text of its own.
    let names_it =
        tapline_times::figures_in(&element.texts.join(" ")).iter().any(|(_, found)| *found == figures);
    names_it && screen.switch_of(element).is_none_or(|switch| switch.checked == Some(true))
}

/// From "11:58", "1:00:00" or "11 minutes 58 seconds remaining".
fn seconds_left(text: &str) -> Option<u32> {
    let text = fold(text);
    if COUNTDOWN.is_match(&text) {
        return text.split(':').try_fold(0, |sum, part| Some(sum * 60 + part.parse::<u32>().ok()?));
    }
    tapline_times::seconds_of(&text.replace([',', '，'], "").replace("remaining", "").replace("剩余", ""))
}

/// Forms add spaces, dashes and brackets to numbers.
fn bare(text: &str) -> String {
    fold(text).replace(|c: char| !c.is_alphanumeric(), "")
}
