//! The processor time of reading a screen, and of reading it again after it has scrolled or changed
//! a little. Fails if reading again takes over a third of the time, or loses what a full reading finds.
//!
//!     cargo bench -p tapline-ocr -- WEIGHTS_FOLDER PICTURE...

use rustix::time::{ClockId, clock_gettime};
use std::{error::Error, path::Path, process::ExitCode};
use tapline_ocr::Engine;
use tapline_screen::{Label, Picture, Size};

const MAX_TIME: f64 = 1.0 / 3.0;
const LEAST_FOUND: f64 = 0.9;

/// Makes the screen that came before a picture.
type Change = fn(&Picture) -> Picture;

#[derive(Default)]
struct Tally {
    seconds: f64,
    found: usize,
    wanted: usize,
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let Some((weights, files)) = arguments.split_first() else {
        println!("Nothing was measured. Name the folder of the weights, and some screenshots.");
        return Ok(ExitCode::SUCCESS);
    };
    let mut engine = Engine::load(Path::new(weights))?;
    let changes: [(&str, Change); 2] = [("scrolled by a sixth", scrolled), ("one part changed", patched)];
    let mut whole = 0.0;
    let mut tallies = [Tally::default(), Tally::default()];
    for file in files {
        let picture = Picture::decode(&std::fs::read(file)?)?;
        for ((_, change), tally) in changes.iter().zip(&mut tallies) {
            let wanted = read_afresh(&mut engine, &picture, &mut whole)?;
            read_afresh(&mut engine, &change(&picture), &mut 0.0)?;
            let found = timed(&mut tally.seconds, || engine.read(&picture, picture.size.into()))?;
            tally.wanted += wanted.len();
            tally.found +=
                wanted.iter().filter(|label| found.iter().any(|other| is_same(label, other))).count();
        }
    }
    whole /= changes.len() as f64;
    println!("a new screen: {:.0} ms", 1000.0 * whole / files.len() as f64);
    let mut holds = true;
    for ((name, _), Tally { seconds, found, wanted }) in changes.iter().zip(tallies) {
        let (time, same) = (seconds / whole, found as f64 / wanted as f64);
        println!("{name}: {time:.2} of that time, with {same:.2} of its texts the same");
        holds &= time <= MAX_TIME && same >= LEAST_FOUND;
    }
    Ok(if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn is_same(a: &Label, b: &Label) -> bool {
    a.text.replace(' ', "") == b.text.replace(' ', "") && a.bounds.contains(b.bounds.centre())
}

fn read_afresh(
    engine: &mut Engine,
    picture: &Picture,
    seconds: &mut f64,
) -> Result<Vec<Label>, Box<dyn Error>> {
    let nothing = Picture { size: Size { width: 1, height: 1 }, rgba: vec![0; 4].into() };
    engine.read(&nothing, nothing.size.into())?;
    Ok(timed(seconds, || engine.read(picture, picture.size.into()))?)
}

fn timed<T>(seconds: &mut f64, work: impl FnOnce() -> T) -> T {
    let now = || {
        let time = clock_gettime(ClockId::ProcessCPUTime);
        time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
    };
    let began = now();
    let done = work();
    *seconds += now() - began;
    done
}

/// The screen before its middle scrolled up, between bars that stay.
fn scrolled(picture: &Picture) -> Picture {
    let row = picture.size.width as usize * 4;
    let [top, shift, bottom] = [12, 16, 92].map(|percent| picture.size.height as usize * percent / 100 * row);
    let mut rgba = picture.rgba.to_vec();
    rgba.copy_within(top..bottom - shift, top + shift);
    rgba[top..top + shift].fill(255);
    Picture { size: picture.size, rgba: rgba.into() }
}

/// The screen before a part of its middle appeared, of about the height of a row.
fn patched(picture: &Picture) -> Picture {
    let row = picture.size.width as usize * 4;
    let height = picture.size.height as usize;
    let mut rgba = picture.rgba.to_vec();
    rgba[height / 2 * row..(height / 2 + height / 16) * row].fill(255);
    Picture { size: picture.size, rgba: rgba.into() }
}
