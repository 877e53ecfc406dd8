use parking_lot::Mutex;
use std::fs;
use tapline_base::{Clock, Words};
use tapline_net::Route;
use tapline_ocr::{Download, Progress, Weights};
use tapline_testkit::hub::{FakeHub, HubFaults};
use tempfile::TempDir;

const FILE: Weights = Weights {
    name: "model.onnx",
    folder: "det",
    bytes: 100_000,
    sha256: "cd2df694e424bc7968cc37f47751019e5ca0cd1bdf2e479ea537c3a1c32ee1aa",
};

fn content() -> Vec<u8> {
    (0..FILE.bytes).map(|at| (at % 251) as u8).collect()
}

struct Rig {
    hub: FakeHub,
    folder: TempDir,
    progress: Mutex<Vec<Progress>>,
}

impl Rig {
    async fn new() -> Self {
        let hub = FakeHub::start().await;
        hub.put("det/model.onnx", content());
        Self { hub, folder: TempDir::new().unwrap(), progress: Mutex::default() }
    }

    async fn download(&self) -> Result<(), Words> {
        let hub_url = format!(" {}/ ", self.hub.url());
        let download = Download {
            hub_url: &hub_url,
            folder: self.folder.path(),
            route: &Route::default(),
            clock: &Clock::system(),
        };
        download.run(&[FILE], |progress| self.progress.lock().push(progress)).await
    }

    fn saved(&self) -> Option<Vec<u8>> {
        fs::read(self.folder.path().join(FILE.name)).ok()
    }

    async fn break_off_at(&self, offset: usize) {
        self.hub.set_faults(HubFaults {
            breaks_after: Some(offset),
            down_from: Some(offset),
            ..HubFaults::default()
        });
        let why = self.download().await.unwrap_err();
        assert!(why.en.contains("502") && why.en.contains("Try again"), "{why}");
        assert_eq!(self.saved(), None);
    }
}

#[tokio::test]
async fn a_file_is_fetched_once_with_progress() {
    let rig = Rig::new().await;
    rig.download().await.unwrap();
    rig.download().await.unwrap();
    assert_eq!(rig.saved(), Some(content()));
    assert_eq!(rig.hub.starts(), [0]);
    assert_eq!(rig.progress.lock().last(), Some(&Progress { done: FILE.bytes, total: FILE.bytes }));
    assert_eq!(fs::read_dir(rig.folder.path()).unwrap().count(), 1);
}

#[tokio::test]
async fn a_link_that_keeps_breaking_still_brings_the_file() {
    let rig = Rig::new().await;
    rig.hub.set_faults(HubFaults { breaks_after: Some(40_000), ..HubFaults::default() });
    rig.download().await.unwrap();
    assert_eq!(rig.saved(), Some(content()));
    assert_eq!(rig.hub.starts(), [0, 40_000, 80_000]);
}

#[tokio::test]
async fn a_later_try_goes_on_where_the_last_stopped() {
    for (ignores_ranges, start) in [(false, 30_000), (true, 0)] {
        let rig = Rig::new().await;
        rig.break_off_at(30_000).await;
        rig.hub.set_faults(HubFaults { ignores_ranges, ..HubFaults::default() });
        rig.download().await.unwrap();
        assert_eq!(rig.saved(), Some(content()));
        assert_eq!(rig.hub.starts(), [0, start]);
    }
}

#[tokio::test]
async fn another_file_is_refused_and_not_kept() {
    for wrong in [b"<html>Sign in to the Wi-Fi</html>".to_vec(), vec![7; 100_000], vec![7; 900_000]] {
        let rig = Rig::new().await;
        rig.hub.put("det/model.onnx", wrong);
        assert!(rig.download().await.unwrap_err().en.contains("wrong checksum"));
        assert_eq!(fs::read_dir(rig.folder.path()).unwrap().count(), 0);
    }
}

#[tokio::test]
async fn a_damaged_file_is_replaced() {
    let rig = Rig::new().await;
    fs::write(rig.folder.path().join(FILE.name), &content()[..500]).unwrap();
    rig.download().await.unwrap();
    assert_eq!(rig.saved(), Some(content()));
}
