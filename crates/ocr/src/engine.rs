use crate::{
    badge::Badge,
    changes::{Changes, Reading},
    detect::{DetectedLine, detect},
    grey::Grey,
    ink::Shades,
    line::{Line, split},
    network::{MAX_THREADS, Network, Worker, Workers},
    paragraphs::paragraphs,
    recognise::Recogniser,
    weights::{DETECTION, RECOGNITION},
};
use std::path::Path;
use tapline_base::Words;
use tapline_screen::{Label, Picture, Rect};

/// Several times what a dense page has.
const MAX_LINES: usize = 500;

/// The loaded models, their threads, and the last picture. Dropping it frees them all.
pub struct Engine {
    detector: Network,
    recogniser: Recogniser,
    workers: Workers,
    last: Reading,
}

impl Engine {
    pub fn load(folder: &Path) -> Result<Self, Words> {
        Ok(Self {
            detector: Network::load(&folder.join(DETECTION.name))?,
            recogniser: Recogniser::load(&folder.join(RECOGNITION.name))?,
            workers: Workers::new(),
            last: Reading::default(),
        })
    }

    /// The texts in `wanted`, in reading order, with bounds in the picture's pixels. What is as it was in the
    /// last picture, or has only scrolled, is not read again.
    pub fn read(&mut self, colours: &Picture, wanted: Rect) -> Result<Vec<Label>, Words> {
        colours.check_whole()?;
        let mut picture = Grey::of(colours);
        picture.blank_around(wanted);
        let Changes { kept: mut lines, unread } = self.last.changes(&picture);
        let mut found = detect(&self.detector, &self.workers, &picture, &unread)?;
        found.retain(|found| !is_covered(*found, &lines));
        found.truncate(MAX_LINES);
        let read = self
            .workers
            .map(&found, MAX_THREADS, |found, worker| self.read_line(&picture, colours, *found, worker))?;
        let mut read: Vec<Line> = read.into_iter().flatten().collect();
        // A line takes the place of those within it, such as its badge.
        read.sort_by_key(|line| line.bounds.area());
        for line in read {
            lines.retain(|kept| !line.bounds.contains(kept.bounds.centre()));
            lines.push(line);
        }
        let labels = paragraphs(&lines);
        self.last = Reading { picture, lines };
        Ok(labels)
    }

    fn read_line(
        &self,
        picture: &Grey,
        colours: &Picture,
        found: DetectedLine,
        worker: &Worker,
    ) -> Result<Vec<Line>, Words> {
        let shades = Shades::of(picture, found);
        let mut lines = Vec::new();
        for bounds in shades.lines(picture, found) {
            let letters = self.recogniser.read(picture, bounds, shades, worker)?;
            lines.extend(split(picture, colours, bounds, shades, &letters));
        }
        for line in &mut lines {
            if let Some(badge) = Badge::after(line, picture) {
                badge.add_to(line, &self.recogniser.read(picture, badge.print, badge.shades, worker)?);
            }
        }
        Ok(lines)
    }
}

/// Whether it lies within a line that is already known.
fn is_covered(found: DetectedLine, known: &[Line]) -> bool {
    known.iter().any(|line| line.bounds.grown(line.bounds.height() / 3).encloses(found.core))
}
