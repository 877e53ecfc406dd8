//! Real screens, which are kept beside the checkout.

use super::*;
use std::path::{Path, PathBuf};
use tapline_screen::{Point, read_dump};

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    entries.flatten().map(|entry| entry.path()).collect()
}

fn folders(name: &str) -> Vec<PathBuf> {
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared");
    entries(&shared.join(name)).into_iter().filter(|path| path.is_dir()).collect()
}

fn read(dump: &Path) -> Screen {
    Screen::new(read_dump(&std::fs::read(dump).expect("a dump")).expect("a readable dump"))
}

#[test]
#[ignore = "needs the recordings in ../shared"]
fn real_elements_are_found_recognised_and_hit() {
    let files =
        [folders("screens"), folders("episodes")].concat().into_iter().flat_map(|folder| entries(&folder));
    let (mut all, mut out_of_reach) = (0, Vec::new());
    for dump in files.filter(|file| file.extension().is_some_and(|end| end == "xml")) {
        let screen = read(&dump);
        for element in screen.elements() {
            let what = format!("{}: {} {}", dump.display(), element.n, element.line);
            assert_eq!(screen.same_as(&screen, element), Some(element), "{what}");
            assert_eq!(number(&screen, &format!("{} {}", element.n, element.line)), Ok(element.n), "{what}");
            all += 1;
            match screen.tap_point(element) {
                Some(point) if element.clickable && !element.scrollable => {
                    assert_eq!(screen.element_at(point), Some(element), "{what}");
                }
                None if !element.scrollable => out_of_reach.push(what),
                _ => {}
            }
        }
    }
    assert!(out_of_reach.len() * 100 < all, "of {all}:\n{}", out_of_reach.join("\n"));
}

#[test]
#[ignore = "needs the recordings in ../shared"]
fn each_recorded_tap_is_an_element_that_leads_to_the_same_control() {
    let (mut taps, mut faults) = (0, Vec::new());
    for episode in folders("episodes") {
        let json: serde_json::Value =
            serde_json::from_slice(&std::fs::read(episode.join("episode.json")).unwrap()).unwrap();
        for step in json["steps"].as_array().unwrap().iter().filter(|step| step["action"] == "tap") {
            let dump = episode.join(step["screen"].as_str().unwrap());
            let (screen, tap) = (read(&dump), serde_json::from_value::<Point>(step.clone()).unwrap());
            let control_at = |point| {
                let controls =
                    screen.tree().nodes().filter(|node| node.clickable && node.bounds.contains(point));
                controls.map(|node| node.bounds).min_by_key(|bounds| bounds.area())
            };
            let element = screen.element_at(tap);
            let point = element.and_then(|element| screen.tap_point(element));
            if !point.is_some_and(|point| {
                screen.element_at(point) == element && control_at(point) == control_at(tap)
            }) {
                faults.push(format!(
                    "{}: {tap:?} became {point:?} on {:?}",
                    dump.display(),
                    element.map(|e| &e.line)
                ));
            }
            taps += 1;
        }
    }
    assert!(taps > 0 && faults.is_empty(), "{}", faults.join("\n"));
}
