//! What a running daemon holds, as the system sees it.

use crate::harness::{Process, Tapline};
use std::{fmt, fs, path::Path};

#[derive(Clone, Copy)]
pub struct Gauges {
    /// `RssAnon`: resident, and not a file's pages.
    pub memory_kib: u64,
    pub disk_bytes: u64,
    pub log_bytes: usize,
    pub open_files: usize,
    pub threads: u64,
}

impl Gauges {
    pub fn read(tapline: &Tapline, daemon: &Process) -> Self {
        let process = Path::new("/proc").join(daemon.pid().to_string());
        let status = fs::read_to_string(process.join("status")).unwrap();
        let field =
            |name| status.split_once(name).unwrap().1.split_whitespace().next().unwrap().parse().unwrap();
        Self {
            memory_kib: field("RssAnon:"),
            disk_bytes: bytes_in(tapline.home()),
            log_bytes: daemon.printed().len() + daemon.logged().len(),
            open_files: fs::read_dir(process.join("fd")).unwrap().count(),
            threads: field("Threads:"),
        }
    }
}

impl fmt::Display for Gauges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { memory_kib, disk_bytes, log_bytes, open_files, threads } = self;
        write!(f, "memory {memory_kib} KiB, disk {} KiB, log {log_bytes} bytes, ", disk_bytes >> 10)?;
        write!(f, "{open_files} open files, {threads} threads")
    }
}

pub fn bytes_in(path: &Path) -> u64 {
    match fs::read_dir(path) {
        Ok(entries) => entries.flatten().map(|entry| bytes_in(&entry.path())).sum(),
        Err(_) => path.metadata().map_or(0, |file| file.len()),
    }
}
