//! Logs, on stderr.

use std::{env, fmt};
use tracing::{field::Field, level_filters::LevelFilter};
use tracing_subscriber::{field::MakeExt, filter::Targets, fmt::format, prelude::*};

/// Only Tapline's own crates are heard, at any level: libraries log whole frames and addresses,
/// tokens included.
pub fn start(is_daemon: bool) {
    let asked = ["TAPLINE_LOG", "RUST_LOG"]
        .into_iter()
        .find_map(|name| env::var(name).ok().filter(|level| !level.is_empty())?.parse::<LevelFilter>().ok());
    let level = asked.unwrap_or(if is_daemon { LevelFilter::INFO } else { LevelFilter::ERROR });
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_target(false)
        .log_internal_errors(false)
        .fmt_fields(format::debug_fn(write_field).delimited(" "));
    tracing_subscriber::registry().with(lines).with(Targets::new().with_target("tapline", level)).init();
}

fn write_field(line: &mut format::Writer<'_>, field: &Field, value: &dyn fmt::Debug) -> fmt::Result {
    if field.name() != "message" {
        write!(line, "{field}=")?;
    }
    write!(line, "{}", tapline_base::text::for_log(&format!("{value:?}")))
}
