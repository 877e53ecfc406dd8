//! What every part of the gateway is given. None of it knows any part.

use crate::{events::EventBus, settings::GatewaySettings};
use jiff::{Timestamp, ZonedDateTime};
use parking_lot::RwLock;
use std::{sync::Arc, time::Duration};
use tapline_base::{Clock, Host, Lang};
use tapline_storage::{DataFolder, Store};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

const MEMORY_LOST: &str = "memory-lost";

pub(crate) struct Services {
    pub clock: Clock,
    pub host: Arc<dyn Host>,
    /// Written only under the state lock, so that a flush never takes half of a change.
    pub store: Store,
    pub folder: DataFolder,
    pub events: EventBus,
    pub settings: RwLock<GatewaySettings>,
    workers: TaskTracker,
    ended: CancellationToken,
}

impl Services {
    pub fn new(
        clock: Clock,
        host: Arc<dyn Host>,
        store: Store,
        folder: DataFolder,
        settings: GatewaySettings,
    ) -> Arc<Self> {
        if store.lost_memory {
            // Vendors give times in whole seconds.
            let now = Timestamp::from_second(clock.now().as_second()).unwrap_or_default();
            store.put(MEMORY_LOST, &now);
        }
        Arc::new(Self {
            clock,
            host,
            store,
            folder,
            events: EventBus::new(),
            settings: RwLock::new(settings),
            workers: TaskTracker::new(),
            ended: CancellationToken::new(),
        })
    }

    /// Ids rise, and follow the clock so that they stay unique if the database is ever lost.
    pub fn next_id(&self) -> u64 {
        let now = u64::try_from(self.clock.now().as_millisecond()).unwrap_or_default();
        self.store.next_id(now)
    }

    /// When the database was last found damaged. What was done before then is no longer known.
    pub fn memory_lost_at(&self) -> Option<Timestamp> {
        // A time ahead of the clock was taken while that was wrong.
        self.store.get(MEMORY_LOST).filter(|lost| *lost <= self.clock.now())
    }

    pub fn local_time(&self) -> ZonedDateTime {
        self.clock.now().to_zoned_datetime(self.clock.zone())
    }

    /// The language that is set, or else `spoken`.
    pub fn lang_or(&self, spoken: Lang) -> Lang {
        self.settings.read().language.or(spoken)
    }

    /// How long a task waits for its owner.
    pub fn time_to_answer(&self) -> Duration {
        Duration::from_mins(self.settings.read().answer_minutes)
    }

    /// Starts work that a shutdown ends.
    pub fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.workers.spawn(self.ended.clone().run_until_cancelled_owned(work));
    }

    /// Starts work during which the phone must not sleep.
    pub fn spawn_awake(&self, work: impl Future<Output = ()> + Send + 'static) {
        let awake = self.host.stay_awake();
        self.spawn(async move {
            work.await;
            drop(awake);
        });
    }

    /// Gives all spawned work `grace` to finish, and then cancels the rest.
    pub async fn end_workers(&self, grace: Duration) {
        self.workers.close();
        self.clock.timeout(grace, self.workers.wait()).await.ok();
        self.ended.cancel();
        self.workers.wait().await;
    }
}
