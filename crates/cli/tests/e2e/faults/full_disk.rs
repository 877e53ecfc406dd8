//! A disk that is full at a start, or fills while Tapline runs, and then has room again.
#![cfg(target_os = "linux")]

use super::{Installation, OWNER, SCHEDULE, STRANGER, files_in};
use crate::harness::{Process, Tapline};
use rustix::process::{Pid, Resource, Rlimit, prlimit};
use std::{fs, path::PathBuf, process::Command};

trait Disk {
    fn start(&self, tapline: &Tapline, full: bool) -> Process;
    fn set_full(&self, daemon: &Process, full: bool);
}

/// No file may be written to at all, which takes no privilege to arrange.
struct SizeLimit;

impl Disk for SizeLimit {
    fn start(&self, tapline: &Tapline, full: bool) -> Process {
        let (usual, limit) = (tapline.command(&["run"]), if full { "0" } else { "unlimited" });
        let (usual, mut shell) = (usual.as_std(), tokio::process::Command::new("/bin/sh"));
        shell.arg("-c").arg(format!("trap '' XFSZ; ulimit -S -f {limit}; exec \"$0\" \"$@\" </dev/null"));
        shell.arg(usual.get_program()).args(usual.get_args()).current_dir(tapline.home()).kill_on_drop(true);
        shell.env_clear().envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?))));
        Process::spawn(shell)
    }

    fn set_full(&self, daemon: &Process, full: bool) {
        let limit = Rlimit { current: full.then_some(0), maximum: None };
        prlimit(Pid::from_raw(daemon.pid().cast_signed()), Resource::Fsize, limit).unwrap();
    }
}

struct SmallDisk(PathBuf);

impl SmallDisk {
    fn under(tapline: &Tapline) -> Self {
        fs::create_dir(&tapline.data).unwrap();
        let mounted =
            Command::new("mount").args(["-t", "tmpfs", "-o", "size=2m", "tmpfs"]).arg(&tapline.data).status();
        assert!(mounted.unwrap().success());
        Self(tapline.data.clone())
    }

    fn fill(&self, full: bool) {
        let ballast = self.0.join("ballast");
        if !full {
            fs::remove_file(ballast).ok();
        } else {
            fs::write(ballast, vec![1; 4 << 20]).unwrap_err();
        }
    }
}

impl Disk for SmallDisk {
    fn start(&self, tapline: &Tapline, full: bool) -> Process {
        self.fill(full);
        Process::spawn(tapline.command(&["run"]))
    }

    fn set_full(&self, _: &Process, full: bool) {
        self.fill(full);
    }
}

impl Drop for SmallDisk {
    fn drop(&mut self) {
        Command::new("umount").arg("--lazy").arg(&self.0).status().ok();
    }
}

async fn survives(home: &Installation, disk: impl Disk, cause: &str) {
    let is_refused = async || {
        let why = disk.start(&home.tapline, true).end().await.expect_code(2).stderr;
        assert!(why.contains(cause) && why.contains("Check the free space"), "{why}");
    };
    is_refused().await;
    let daemon = disk.start(&home.tapline, false).ready().await;
    home.move_in(&daemon).await;

    disk.set_full(&daemon, true);
    let code = home.tapline.run(&["pair"]).await.expect_code(0).stdout;
    let before = home.telegram.sent(STRANGER).last().map_or(0, |sent| sent.id);
    home.telegram.say(STRANGER, &code[code.find("/pair").unwrap()..]);
    home.telegram.wait_text_after(STRANGER, before, "could not be saved").await;
    let last = home.last_message();
    for said in ["/remember my dog is Rex", "/schedules cancel 1", "/schedules", "open Settings"] {
        home.telegram.say(OWNER, said);
    }
    home.telegram.wait_text_after(OWNER, last, SCHEDULE).await;
    let failed = home.telegram.wait_text_after(OWNER, last, "Not done").await;
    assert!(failed.text.contains(cause), "{failed:?}");

    // An order that would have to wait is refused too, and does not run once there is room.
    for said in ["/pause", "open Calculator"] {
        home.telegram.say(OWNER, said);
    }
    home.telegram.wait_text_after(OWNER, last, "could not store this order").await;
    home.telegram.say(OWNER, "/status");
    let status = home.telegram.wait_text_after(OWNER, last, "Idle").await;
    assert!(!status.text.contains("Calculator"), "{status:?}");
    home.telegram.say(OWNER, "/resume");
    home.telegram.wait_text_after(OWNER, last, "Going on").await;

    disk.set_full(&daemon, false);
    home.expect_intact().await;

    assert!(!daemon.kill().await.stderr.contains("chat link failed"));
    is_refused().await;
    let _daemon = disk.start(&home.tapline, false).ready().await;
    home.expect_intact().await;
    assert_eq!(home.times_told("Rex"), 0);
    let names = files_in(&home.tapline.data).into_keys().map(|name| name.display().to_string());
    assert_eq!(names.filter(|name| name.contains("damaged") || name.contains("unfinished")).count(), 0);
}

#[tokio::test]
async fn no_file_can_be_written() {
    survives(&Installation::new("").await, SizeLimit, "File too large").await;
}

#[tokio::test]
#[ignore = "mounts a file system, which takes root"]
async fn no_space_is_left() {
    let home = Installation::new("").await;
    survives(&home, SmallDisk::under(&home.tapline), "No space left").await;
}
