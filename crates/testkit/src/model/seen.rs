//! A request, apart from its dialect.

use super::Dialect;
use serde_json::Value;

#[derive(Clone, Debug, Default)]
pub struct Seen {
    pub dialect: Dialect,
    pub streamed: bool,
    /// How many requests came before this one.
    pub number: usize,
    /// How many of the model's own turns are in the history: 0 when a task starts, or starts afresh.
    pub turn: usize,
    pub system: String,
    pub tools: Vec<SeenTool>,
    /// All that the user and the tools said, oldest first.
    pub texts: Vec<String>,
    /// What they said since the model's last turn, joined by line breaks.
    pub newest: String,
    /// Images in the whole request.
    pub images: usize,
    /// The bytes of those that came since the model's last turn.
    pub newest_images: Vec<Vec<u8>>,
    /// The request as it was sent.
    pub body: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SeenTool {
    pub name: String,
    pub description: String,
    pub parameters: Value,
}

impl Seen {
    /// The newest text that has numbered lines, or nothing.
    pub fn screen(&self) -> &str {
        self.texts.iter().rfind(|text| numbered(text).next().is_some()).map_or("", String::as_str)
    }

    /// The number of the line on the newest screen that holds `text`. A line that starts with it
    /// wins, then the shortest.
    pub fn find(&self, text: &str) -> Option<u32> {
        numbered(self.screen())
            .filter(|(_, line)| line.contains(text))
            .min_by_key(|(_, line)| (!line.trim_start_matches('"').starts_with(text), line.len()))
            .map(|(number, _)| number)
    }

    /// As [`find`](Self::find), but panics with the screen if it is not there.
    pub fn element(&self, text: &str) -> u32 {
        self.find(text).unwrap_or_else(|| panic!("no element holds {text:?} on:\n{}", self.screen()))
    }

    /// Whether `text` is anywhere in the system prompt or the conversation.
    pub fn mentions(&self, text: &str) -> bool {
        self.system.contains(text) || self.texts.iter().any(|said| said.contains(text))
    }

    pub fn asks_for_opinion(&self) -> bool {
        self.tools.is_empty() && self.system.starts_with("Second opinion")
    }

    pub fn tool(&self, name: &str) -> Option<&SeenTool> {
        self.tools.iter().find(|tool| tool.name == name)
    }

    /// The input that the fake reports: a token for four bytes, and 700 for an image.
    pub fn tokens(&self) -> u64 {
        let tools =
            self.tools.iter().map(|t| t.name.len() + t.description.len() + t.parameters.to_string().len());
        let bytes = self.system.len() + tools.chain(self.texts.iter().map(String::len)).sum::<usize>();
        (bytes.div_ceil(4) + 700 * self.images) as u64
    }

    pub(super) fn continues(&self, earlier: &Self) -> bool {
        self.system == earlier.system
            && self.tools == earlier.tools
            && self.texts.starts_with(&earlier.texts)
            && self.images >= earlier.images
    }

    pub(super) fn note_text(&mut self, text: &str) {
        if !self.newest.is_empty() {
            self.newest.push('\n');
        }
        self.newest.push_str(text);
        self.texts.push(text.into());
    }

    pub(super) fn note_model_turn(&mut self) {
        self.turn += 1;
        self.newest.clear();
        self.newest_images.clear();
    }
}

fn numbered(text: &str) -> impl Iterator<Item = (u32, &str)> {
    text.lines().filter_map(|line| {
        let line = line.trim_start();
        let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
        Some((line[..line.len() - rest.len()].parse().ok()?, rest.trim_start()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn elements_are_found_on_the_newest_screen_only() {
        let mut seen = Seen::default();
        for text in ["1 Settings", "Network\n1 Use Wi-Fi\n2 Wi-Fi calling\n13 Wi-Fi [on]", "hurry up"] {
            seen.note_text(text);
        }
        assert_eq!(
            (seen.find("Wi-Fi"), seen.find("calling"), seen.find("Settings")),
            (Some(13), Some(2), None)
        );
    }
}
