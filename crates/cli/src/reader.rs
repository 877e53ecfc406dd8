//! `tapline reader`.

use crate::{failure::Failure, options::Options, output::Output};
use std::sync::atomic::{AtomicU64, Ordering};
use tapline_base::{Clock, Desktop, Secret, Words, words};
use tapline_daemon::Settings;
use tapline_net::Route;
use tapline_ocr::{Progress, Reader};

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

pub fn open(options: &Options) -> Result<(Reader, Settings), Words> {
    let settings: Settings = options.config()?.load(&Desktop)?;
    Ok((Reader::new(settings.reader.clone(), &options.data()?, Clock::system()), settings))
}
