//! The report that owners send us. It is in English, and holds no keys, messages or screen text.

use super::{CheckResult, Status};
use crate::{Bridge, Setup, exits::Exit, grants};
use serde_json::json;
use tapline_base::{
    Pattern,
    text::{cut, for_log},
};
use tapline_phone::AndroidSettings;

/// An error may quote a line of the config, and a Java exception's message may hold anything.
static PRIVATE: Pattern = Pattern::new(r#""[^"]*"|`[^`]*`|“[^”]*”|\w+://\S+|(Exception|Error): .*"#);
const MAX_CHARS: usize = 400;

pub(crate) async fn write(
    bridge: &Bridge,
    setup: &Setup,
    settings: &AndroidSettings,
    results: &[CheckResult],
) -> String {
    let Setup { maker, model, android, sdk, .. } = setup;
    let version = env!("CARGO_PKG_VERSION");
    let granted = grants::granted(bridge).await.unwrap_or_default();
    let mut lines = vec![
        format!(
            "Tapline {version} ({}) on {maker} {model}, Android {android} (API {sdk})",
            std::env::consts::ARCH
        ),
        format!("control: {}", json!(settings.control)),
        format!("allowed: {}", json!(granted)),
    ];
    lines.extend(results.iter().map(line));
    if let Ok(Some(exit)) = Exit::last(bridge).await {
        lines.push(format!("last exit: {}", exit.describe()));
    }
    let failure = std::fs::read_to_string(&setup.failure_file);
    lines.push(format!("last crash or failed start: {}", failure.as_deref().unwrap_or("none")));
    lines.join("\n")
}

fn line(result: &CheckResult) -> String {
    let name = &result.name.en;
    let advice = without_private_text(&result.advice.en);
    match result.status {
        Status::Passed => format!("ok    {name}: {} ms", result.time.as_millis()),
        Status::Failed => format!("FAIL  {name}: {advice}"),
        Status::Skipped => format!("skip  {name}: {advice}"),
    }
}

pub(crate) fn without_private_text(error: &str) -> String {
    let first_line = error.lines().next().unwrap_or_default();
    let masked = for_log(&PRIVATE.replace_all(first_line, "$1…"));
    cut(&masked, MAX_CHARS).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_an_error_quotes_is_left_out() {
        for (error, kept) in [
            ("line 2: invalid type: string \"hunter2\"\nkey = hunter2", "line 2: invalid type: string …"),
            ("unknown variant `hunter2` at https://example.com/hunter2", "unknown variant … at …"),
            ("error: java.lang.IllegalStateException: hunter2", "error: java.lang.IllegalStateException…"),
        ] {
            assert_eq!(without_private_text(error), kept);
        }
    }
}
