//! The frame in which a model gives points. Many are trained on one, and keep to it whatever the
//! prompt says.

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Coordinates {
    /// The pixels of the screenshot.
    #[default]
    Pixels,
    /// From 0 to 1000 along each side.
    Thousandths,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CoordinatesSetting {
    #[default]
    Auto,
    Pixels,
    Thousandths,
}

impl CoordinatesSetting {
    pub(crate) fn for_model(self, name: &str) -> Coordinates {
        match self {
            Self::Auto if gives_thousandths(name) => Coordinates::Thousandths,
            Self::Auto | Self::Pixels => Coordinates::Pixels,
            Self::Thousandths => Coordinates::Thousandths,
        }
    }
}

fn gives_thousandths(name: &str) -> bool {
    // Hosts spell one model `Qwen/Qwen3-VL-8B`, `qwen3-vl:8b` or `qwen3_vl`.
    let name = name.to_lowercase().replace(['-', '_', '.', ' '], "");
    let version_after = |family: &str| name.rsplit_once(family).map_or("", |(_, version)| version);
    let is_any = |families: &[&str]| families.iter().any(|family| name.contains(family));
    is_any(&["gemini", "doubao", "bytedanceseed", "glm", "guiowl15", "qwen2vl"])
        // Qwen2.5-VL, and the models built on it, give pixels.
        || version_after("qwen").starts_with(|first| ('3'..='9').contains(&first))
        || (name.contains("uitars") && !version_after("uitars").starts_with("15"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_frame_follows_the_name_however_a_host_spells_it() {
        let thousandths = "Qwen/Qwen3-VL-8B-Instruct qwen3-vl:8b qwen3.6-plus z-ai/glm-4.6v GLM-4.5V autoglm-phone \
            doubao-seed-1-6-vision models/gemini-3-flash GUI-Owl-1.5-8B UI-TARS-7B-DPO doubao-1.5-ui-tars";
        let pixels = "gpt-5 claude-sonnet-4-5 Qwen/Qwen2.5-VL-72B qwen-vl-max GUI-Owl-7B UI-TARS-1.5-7B";
        for (names, frame) in [(thousandths, Coordinates::Thousandths), (pixels, Coordinates::Pixels)] {
            for name in names.split_whitespace() {
                assert_eq!(CoordinatesSetting::Auto.for_model(name), frame, "{name}");
            }
        }
        assert_eq!(CoordinatesSetting::Pixels.for_model("gemini-3-flash"), Coordinates::Pixels);
    }
}
