//! Giving memory back once the work is done. Android chooses what to kill by resident size, and
//! most of ours would be code that ran once: the system maps it 64 KB at a time and leaves it there.

use std::{fs, net::IpAddr, ops::Range, os::fd::BorrowedFd, sync::Arc, time::Duration};
use tapline_base::{Awake, Host, Notice, Secret, Words};
use tokio::sync::watch;

const QUIET: Duration = Duration::from_secs(2);

/// For a program on glibc to call before it starts a thread. Left to itself, glibc keeps a heap for
/// each thread, each with its own gaps, and after one screenshot keeps the next one's buffer for good.
pub fn keep_heap_small() {
    #[cfg(target_env = "gnu")]
    #[expect(unsafe_code, reason = "there is no safe way to ask for it")]
    // SAFETY: these only choose where later allocations go.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 256 << 10);
    }
}

/// All work keeps the processor awake, so a host that counts those holds knows when there is none.
pub(crate) struct Watched {
    host: Arc<dyn Host>,
    holds: watch::Sender<usize>,
}

impl Watched {
    pub fn start(host: Arc<dyn Host>) -> Self {
        let (holds, counted) = watch::channel(0);
        tokio::spawn(after_work(counted, give_back));
        Self { host, holds }
    }
}

struct Hold {
    _awake: Awake,
    holds: watch::Sender<usize>,
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.holds.send_modify(|holds| *holds -= 1);
    }
}

#[deny(clippy::missing_trait_methods)]
impl Host for Watched {
    fn stay_awake(&self) -> Awake {
        self.holds.send_modify(|holds| *holds += 1);
        Box::new(Hold { _awake: self.host.stay_awake(), holds: self.holds.clone() })
    }

    fn seal(&self, secret: &Secret) -> Result<String, Words> {
        self.host.seal(secret)
    }

    fn unseal(&self, stored: &str) -> Result<Secret, Words> {
        self.host.unseal(stored)
    }

    fn notify(&self, notice: &Notice) -> bool {
        self.host.notify(notice)
    }

    fn withdraw(&self, tag: &str) {
        self.host.withdraw(tag);
    }

    fn prefer_wifi(&self, socket: BorrowedFd<'_>, to: IpAddr) {
        self.host.prefer_wifi(socket, to);
    }

    fn ask_to_notify(&self) {
        self.host.ask_to_notify();
    }

    fn network_changes(&self) -> Option<watch::Receiver<()>> {
        self.host.network_changes()
    }
}

/// Calls `tidy` once after the start, and once after each stretch of work.
#[expect(clippy::disallowed_methods, reason = "this is not worth waking a phone for, as the clock would")]
async fn after_work(mut holds: watch::Receiver<usize>, tidy: impl Fn()) -> Option<()> {
    loop {
        holds.wait_for(|holds| *holds == 0).await.ok()?;
        if let Ok(changed) = tokio::time::timeout(QUIET, holds.changed()).await {
            changed.ok()?;
        } else {
            tidy();
            holds.changed().await.ok()?;
        }
    }
}

#[expect(unsafe_code, reason = "there is no safe way to ask for either")]
fn give_back() {
    // Android's allocator does this by itself.
    #[cfg(target_env = "gnu")]
    // SAFETY: it touches only what is free.
    unsafe {
        libc::malloc_trim(0);
    }
    let maps = fs::read_to_string("/proc/self/maps").unwrap_or_default();
    let (code, constants) = (give_back as fn() as usize, "a constant".as_ptr().addr());
    for (line, pages) in maps.lines().filter_map(|line| Some((line, read_only_file(line)?))) {
        let is_glibc =
            line.contains(" r-xp ") && (line.ends_with("/libc.so.6") || line.ends_with("/libm.so.6"));
        if !(is_glibc || pages.contains(&code) || pages.contains(&constants)) {
            continue;
        }
        // SAFETY: these pages are never written or unmapped, so the next use of one finds the same
        // bytes in the file's cache.
        unsafe { libc::madvise(pages.start as _, pages.len(), libc::MADV_DONTNEED) };
    }
}

/// A loader may also copy a library into plain memory, as Android does when page sizes differ.
/// That has no file to come back from.
fn read_only_file(line: &str) -> Option<Range<usize>> {
    let mut fields = line.split_whitespace();
    let ((start, end), access, inode) = (fields.next()?.split_once('-')?, fields.next()?, fields.nth(2)?);
    let address = |hex| usize::from_str_radix(hex, 16).ok();
    (!access.contains('w') && inode != "0").then_some(address(start)?..address(end)?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use tapline_base::{Clock, Desktop};

    #[tokio::test(start_paused = true)]
    async fn it_tidies_once_after_each_stretch_of_work_and_never_during_one() {
        let (clock, (holds, counted), (tidy, tidied)) =
            (Clock::virtual_time(), watch::channel(0), watch::channel(0));
        tokio::spawn(after_work(counted, move || tidy.send_modify(|times| *times += 1)));
        let host = Watched { host: Arc::new(Desktop), holds };
        let times_after = async |length| {
            clock.sleep(length).await;
            *tidied.borrow()
        };
        assert_eq!(times_after(QUIET * 100).await, 1);
        let task = host.stay_awake();
        drop(host.stay_awake());
        assert_eq!(times_after(QUIET * 100).await, 1);
        drop(task);
        for _ in 0..5 {
            assert_eq!(times_after(QUIET / 2).await, 1);
            drop(host.stay_awake());
        }
        assert_eq!(times_after(QUIET * 100).await, 2);
    }

    #[test]
    fn only_what_a_file_can_bring_back_is_let_go() {
        assert_eq!(read_only_file("1000-3000 r-xp 00500000 fe:00 42    /a b/tapline"), Some(0x1000..0x3000));
        assert_eq!(read_only_file("1000-3000 rw-p 00500000 fe:00 42    /a b/tapline"), None);
        assert_eq!(read_only_file("1000-3000 r-xp 00000000 00:00 0     [anon:libtapline.so]"), None);
    }
}
