//! The files of the data folder, damaged while Tapline is off.

use super::{Installation, OWNER, files_in};
use crate::harness::Tapline;
use rand::{Rng, SeedableRng, rngs::StdRng};
use std::{fs, path::Path};

type Damage = fn(&mut Vec<u8>, &mut StdRng);

/// All files at once, but for the spare copies; then those.
async fn survives(damage: Damage) {
    let (home, mut random) = (Installation::new("").await, StdRng::seed_from_u64(1));
    let (data, mut daemon) = (&home.tapline.data, home.tapline.start().await);
    for (kind, text) in [("scripts", "#launch Clock"), ("routines", "#when wind up\n#launch Clock")] {
        fs::create_dir(data.join(kind)).unwrap();
        fs::write(data.join(kind).join("wind up.txt"), text).unwrap();
    }
    home.move_in(&daemon).await;

    let mut found = Vec::new();
    for spares in [false, true] {
        daemon.kill().await;
        for (name, mut bytes) in files_in(data) {
            let text = name.to_string_lossy();
            let refuses_to_start = ["format", "sim.json"].contains(&&*text);
            if text.ends_with(".spare") == spares && !text.contains(".damaged-") && !refuses_to_start {
                damage(&mut bytes, &mut random);
                fs::write(data.join(&name), &bytes).unwrap();
                found.push((name, bytes));
            }
        }
        daemon = home.tapline.start().await;
        home.telegram
            .wait_text(OWNER, if spares { "kept as owners.json.spare." } else { "kept as owners.json." })
            .await;
        home.expect_intact().await;
    }

    assert_eq!(home.times_told("Waiting orders and unsent replies are lost"), 1);
    assert_eq!(home.times_told("Scheduled"), 1);
    // Its exit code depends on whether the damage left the routine readable.
    let doctor = home.tapline.run(&["doctor"]).await.stdout;
    assert!(doctor.contains("messages.damaged-1 was damaged"), "{doctor}");
    daemon.stop().await;
    let now = files_in(data);
    // Unsent replies go with the database that lists them.
    for (name, bytes) in found.iter().filter(|(name, _)| !name.starts_with("outbox")) {
        let aside = match name.strip_prefix("messages") {
            Ok(part) => Path::new("messages.damaged-1").join(part),
            Err(_) => format!("{}.damaged-1", name.display()).into(),
        };
        let kept = match now.get(&aside) {
            Some(aside) => aside == bytes,
            None => now[name].starts_with(bytes),
        };
        assert!(kept, "{} was overwritten", name.display());
    }
}

#[tokio::test]
async fn truncated() {
    survives(|bytes, random| bytes.truncate(random.random_range(0..=bytes.len() / 2))).await;
}

#[tokio::test]
async fn with_flipped_bits() {
    survives(|bytes, random| {
        for stretch in bytes.chunks_mut(100) {
            stretch[random.random_range(0..stretch.len())] ^= 1 << random.random_range(0..8);
        }
    })
    .await;
}

#[tokio::test]
async fn zeroed() {
    survives(|bytes, _| bytes.fill(0)).await;
}

#[tokio::test]
async fn emptied() {
    survives(|bytes, _| bytes.clear()).await;
}

#[tokio::test]
async fn one_flipped_bit_in_an_id_makes_nobody_an_owner() {
    let home = Installation::new("").await;
    let daemon = home.tapline.start().await;
    home.move_in(&daemon).await;
    daemon.stop().await;
    let path = home.tapline.data.join("owners.json");
    fs::write(&path, fs::read_to_string(&path).unwrap().replace("\"8\"", "\"9\"")).unwrap();
    let alone = home.tapline.run(&["screen"]).await.expect_code(0).stderr;
    assert!(alone.contains("kept as owners.json.damaged-1"), "{alone}");
    let _daemon = home.tapline.start().await;
    home.expect_intact().await;
    assert_eq!(home.times_told("kept as owners.json.damaged-1"), 1);
}

/// A format's number that has become another cannot be told from a later version's.
#[tokio::test]
async fn another_format_or_a_damaged_simulated_phone_is_refused_and_left_as_it_is() {
    for (name, content, mend) in [("format", "3", "Update Tapline"), ("sim.json", "{\"for", "Delete it")] {
        let tapline = Tapline::new();
        fs::create_dir(&tapline.data).unwrap();
        fs::write(tapline.data.join(name), content).unwrap();
        assert!(tapline.run(&["run"]).await.expect_code(2).stderr.contains(mend));
        assert_eq!(fs::read_to_string(tapline.data.join(name)).unwrap(), content);

        fs::remove_file(tapline.data.join(name)).unwrap();
        fs::write(tapline.data.join("format"), "\0").unwrap();
        tapline.run(&["do", "open Clock"]).await.expect_code(0);
        assert_eq!(fs::read(tapline.data.join("format.damaged-1")).unwrap(), b"\0");
    }
}
