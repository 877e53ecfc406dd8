use crate::{rig::Rig, sleep::DeepSleepClock};
use serde_json::json;
use std::sync::{Arc, Mutex};
use tapline_android::downtime;
use tapline_base::Clock;
use tapline_storage::DataFolder;

#[tokio::test(start_paused = true)]
async fn only_real_gaps_are_reported() {
    let (data, sleeper, told) =
        (tempfile::tempdir().unwrap(), DeepSleepClock::new(), Arc::new(Mutex::new(Vec::new())));
    let (folder, rig) = (DataFolder::open(data.path()).unwrap(), Rig::on(Clock::new(sleeper.clone()), 36));
    let start = || {
        let told = told.clone();
        let tell = move |news: &tapline_base::Words| told.lock().unwrap().push(news.en.clone());
        tokio::spawn(downtime::watch(folder.clone(), rig.clock.clone(), tell))
    };
    // A first start, a quiet day, and a quick restart such as an update's.
    let process = start();
    rig.pass(86_400.0 + 240.0).await;
    process.abort();
    rig.pass(20.0).await;
    let process = start();
    rig.pass(1.0).await;
    assert!(told.lock().unwrap().is_empty());

    process.abort();
    rig.pass(2.5 * 3600.0).await;
    start();
    rig.pass(1.0).await;
    sleeper.sleep_deeply(45 * 60);
    rig.report("alarm", json!({}));
    rig.pass(1.0).await;
    let told = told.lock().unwrap();
    assert!(
        told.len() == 2 && told[0].contains("2 h 30 min") && told[1].contains("about 45 min"),
        "{told:?}"
    );
}
