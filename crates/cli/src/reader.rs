//! `tapline reader`, and `tapline screen --from` for a picture.

use crate::{failure::Failure, options::Options, output::Output};
use std::{
    fs::File,
    io::{self, Read},
    path::Path,
    sync::atomic::{AtomicU64, Ordering},
};
use tapline_base::{Clock, Desktop, Secret, Words, words};
use tapline_daemon::Settings;
use tapline_net::Route;
use tapline_ocr::{Progress, Reader};
use tapline_screen::{Picture, Screen, Tree};

/// Above the largest picture that is decoded, however badly it is packed.
const PICTURE_BYTES: u64 = 80 << 20;

/// It needs no gateway. One that is running finds the files at its next screen.
pub async fn download(options: &Options, output: Output) -> Result<(), Failure> {
    let (reader, settings) = open(options).map_err(Failure::Usage)?;
    let route = Route::new(&settings.network, &Secret::default()).map_err(Failure::Usage)?;
    let shown = AtomicU64::new(u64::MAX);
    let show = |progress: Progress| {
        let percent = progress.percent() / 10 * 10;
        if shown.swap(percent, Ordering::Relaxed) != percent {
            output.note(&words!("Downloading: {percent}%", "正在下载：{percent}%"));
        }
    };
    reader.download(&route, show).await?;
    output.say(&reader.describe());
    Ok(())
}

/// By its first bytes. A pipe cannot be read twice, so it counts as a dump.
pub fn is_picture(file: &Path) -> bool {
    file.is_file() && read_start(file, 8).is_ok_and(|start| Picture::is_file(&start))
}

/// Shows a PNG or JPEG file as a screen with no tree.
pub async fn screen(options: &Options, output: Output, file: &Path, json: bool) -> Result<(), Failure> {
    let content = read_start(file, PICTURE_BYTES)
        .map_err(|error| words!("Cannot read it: {error}", "无法读取：{error}"));
    let picture = content.and_then(|content| Picture::decode(&content)).map_err(|why| {
        let file = file.display();
        Failure::Usage(words!("{file}: {why}", "{file}：{why}"; why))
    })?;
    let size = picture.size;
    crate::heap::reuse_large_blocks();
    let (reader, _) = open(options).map_err(Failure::Usage)?;
    let labels = reader.read(picture, size.into()).await.map_err(Failure::Usage)?;
    let screen = Screen::new(Tree::of_labels(size, labels));
    if json {
        output.json(&serde_json::json!(screen));
    } else {
        output.print(screen.text());
    }
    Ok(())
}

fn read_start(file: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    File::open(file)?.take(limit).read_to_end(&mut start)?;
    Ok(start)
}

fn open(options: &Options) -> Result<(Reader, Settings), Words> {
    let settings: Settings = options.config()?.load(&Desktop)?;
    Ok((Reader::new(settings.reader.clone(), &options.data()?, Clock::system()), settings))
}
