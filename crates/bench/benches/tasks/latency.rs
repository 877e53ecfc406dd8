//! In real time: from a message to its first action, with 1,000 routines on disk.

use crate::{
    Targets,
    rig::{Rig, Watched},
};
use std::{fs, time::Duration};
use tapline_agent::Library;
use tapline_base::Clock;
use tapline_gateway::Ending;
use tapline_sim::SimPhone;

const ROUTINES: usize = 1000;
const ORDERS: usize = 200;

pub async fn measure(targets: &mut Targets) {
    let (folder, clock) = (tempfile::tempdir().unwrap(), Clock::system());
    fs::create_dir(folder.path().join("routines")).unwrap();
    for n in 0..ROUTINES {
        // All open alike, so that none is ruled out by its first word.
        let text = format!(
            "#when find {{text}} in list {n}\n#launch Contacts\n#on \"Contacts\"\n#type \"{{text}}\""
        );
        fs::write(folder.path().join(format!("routines/{n}.txt")), text).unwrap();
    }
    let (library, began) = (Library::new(folder.path()), clock.uptime());
    library.warm_up();
    println!("Reading {ROUTINES} routines, beside the start: {:.1?}", clock.since(began));

    let sim = SimPhone::new(clock.clone()).instant();
    let mut rig = Rig::new(Watched::simulated(&sim, &clock), None, library, None);
    for solver in ["router", "routine"] {
        let mut times: Vec<Duration> = Vec::new();
        for n in 0..ORDERS {
            let order = match solver {
                "router" => ["open Settings", "open Clock"][n % 2].into(),
                _ => format!("find Person {n} in list {}", n * 7 % ROUTINES),
            };
            rig.phone.seen.lock().acts.clear();
            let sent = clock.uptime();
            assert_eq!(rig.order(&order).await.outcome.record.ending, Ending::Done, "{order}");
            times.push(rig.phone.seen.lock().acts[0].at - sent);
        }
        times.sort();
        println!("By {solver}: least {:.1?}, median {:.1?}", times[0], times[ORDERS / 2]);
        let p99 = times[ORDERS * 99 / 100].as_secs_f64() * 1000.0;
        targets.at_most(&format!("message to first action by {solver}, p99, ms"), p99, 20.0);
    }
    rig.gateway.shut_down().await;
}
