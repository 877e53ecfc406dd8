//! Notices when the bot has been away: killed, frozen, or off with the phone.

use crate::power::LATEST_ALARM;
use jiff::{SignedDuration, Timestamp};
use tapline_base::{Clock, Words, words};
use tapline_storage::DataFolder;

const FILE: &str = "alive";
/// The last sign of life may be five minutes old without any gap.
const GAP_AFTER_RESTART: SignedDuration = SignedDuration::from_mins(10);
/// Doze may hold an alarm back for a quarter of an hour, while messages still get through.
const GAP_WHILE_RUNNING: SignedDuration = SignedDuration::from_mins(30);

/// Leaves a sign of life with each ring of the watchdog.
pub async fn watch(folder: DataFolder, clock: Clock, tell: impl Fn(&Words)) {
    let last: Option<Timestamp> = folder.read(FILE).unwrap_or_default();
    let mut gap = last.map(|last| clock.now().duration_since(last)).filter(|gap| *gap >= GAP_AFTER_RESTART);
    loop {
        gap.iter().for_each(|gap| tell(&report(*gap)));
        if let Err(why) = folder.write(FILE, &clock.now()) {
            tracing::warn!("{why}");
        }
        let asleep_at = clock.uptime();
        clock.sleep(LATEST_ALARM).await;
        gap = SignedDuration::try_from(clock.since(asleep_at)).ok().filter(|gap| *gap >= GAP_WHILE_RUNNING);
    }
}

fn report(gap: SignedDuration) -> Words {
    let length = match (gap.as_hours(), gap.as_mins() % 60) {
        (0, minutes) => words!("{minutes} min", "{minutes} 分钟"),
        (hours @ ..48, minutes) => words!("{hours} h {minutes} min", "{hours} 小时 {minutes} 分钟"),
        (hours, _) => {
            let days = hours / 24;
            words!("{days} days", "{days} 天")
        }
    };
    words!(
        "I was away for about {length}: the phone was off, or Android stopped me. If it was on, see Battery on Tapline's Device page.",
        "我离线了大约 {length}：手机关机了，或者我被系统停止了。如果手机一直开着，请查看 Tapline“设备”页面中的“电池”。";
        length
    )
}
