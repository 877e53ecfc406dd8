//! Sends the log to logcat, or to stderr when the library runs on a desktop.

use std::io;
use tracing::{Level, Metadata};
use tracing_subscriber::{filter::Targets, fmt::MakeWriter, prelude::*};

/// Only Tapline's own crates are heard: libraries log whole frames and addresses, tokens included.
pub(crate) fn start() {
    let records = tracing_subscriber::fmt::layer().with_writer(Logcat).without_time().with_level(false);
    let ours = Targets::new().with_target("tapline", Level::INFO);
    // A core that starts again in the same process finds the log in place.
    tracing_subscriber::registry().with(records).with(ours).try_init().ok();
}

struct Logcat;

/// The subscriber writes each record in one piece.
struct Record(Level);

impl MakeWriter<'_> for Logcat {
    type Writer = Record;

    fn make_writer(&self) -> Record {
        Record(Level::INFO)
    }

    fn make_writer_for(&self, meta: &Metadata<'_>) -> Record {
        Record(*meta.level())
    }
}

impl io::Write for Record {
    #[cfg(target_os = "android")]
    #[expect(unsafe_code, reason = "logcat is a C library")]
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        use std::ffi::{CString, c_char, c_int};
        unsafe extern "C" {
            fn __android_log_write(priority: c_int, tag: *const c_char, text: *const c_char) -> c_int;
        }
        let priority = match self.0 {
            Level::ERROR => 6,
            Level::WARN => 5,
            Level::INFO => 4,
            _ => 3,
        };
        let line = CString::new(line_of(text))?;
        // SAFETY: both strings end in NUL and outlive the call.
        unsafe { __android_log_write(priority, c"Tapline".as_ptr(), line.as_ptr()) };
        Ok(text.len())
    }

    #[cfg(not(target_os = "android"))]
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        eprintln!("{} {}", self.0, line_of(text));
        Ok(text.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn line_of(record: &[u8]) -> String {
    tapline_base::text::for_log(String::from_utf8_lossy(record).trim_end())
}
