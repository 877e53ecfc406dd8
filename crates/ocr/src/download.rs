//! Fetches files from the hub. A broken download goes on where it stopped, and a file gets its name
//! only once its checksum is right.

use crate::Weights;
use reqwest::{Client, Response, StatusCode, header};
use ring::digest::{Context, SHA256};
use rustix::fs::{FlockOperation, flock};
use std::{
    fs::{self, File},
    io::{self, Read, Seek, Write},
    os::unix::fs::DirBuilderExt,
    path::Path,
    time::Duration,
};
use tapline_base::{Clock, Words, words};
use tapline_net::{Route, cause, web_address};
use url::Url;

/// How long the hub may be silent.
const PATIENCE: Duration = Duration::from_secs(60);
const MAX_REDIRECTS: usize = 5;
/// A try is repeated only if it brought something.
const MAX_TRIES: usize = 20;

/// In bytes, of all the files together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Progress {
    pub done: u64,
    pub total: u64,
}

impl Progress {
    pub fn percent(self) -> u64 {
        self.done * 100 / self.total.max(1)
    }
}

pub struct Download<'a> {
    pub hub_url: &'a str,
    pub folder: &'a Path,
    pub route: &'a Route,
    pub clock: &'a Clock,
}

impl Download<'_> {
    /// Fetches those of `files` that are missing or damaged.
    pub async fn run(&self, files: &[Weights], report: impl Fn(Progress) + Sync) -> Result<(), Words> {
        let total = files.iter().map(|file| file.bytes).sum();
        let mut earlier = 0;
        for file in files {
            let path = self.folder.join(file.name);
            if !File::open(&path).is_ok_and(|mut present| is_intact(&mut present, file)) {
                self.fetch(file, &path, |done| report(Progress { done: earlier + done, total })).await?;
            }
            earlier += file.bytes;
        }
        Ok(())
    }

    async fn fetch(&self, file: &Weights, path: &Path, report: impl Fn(u64) + Sync) -> Result<(), Words> {
        let hub = web_address(self.hub_url).ok_or_else(|| {
            words!("hub_url under [reader] is not a web address.", "[reader] 中的 hub_url 不是有效的网址。")
        })?;
        let url = format!("{}/{}/{}", hub.as_str().trim_end_matches('/'), file.folder, file.name);
        let unfinished = path.with_extension("part");
        let mut part = self.open(&unfinished)?;
        let client = self.route.http()?;
        for tries in 1.. {
            let before = self.length(&part)?;
            match self.append(&client, &url, &mut part, file, &report).await {
                Ok(()) => break,
                Err(_) if tries < MAX_TRIES && self.length(&part)? > before => {}
                Err(why) => return Err(why),
            }
        }
        if !is_intact(&mut part, file) {
            fs::remove_file(&unfinished).map_err(|error| self.cannot_write(&error))?;
            return Err(wrong_file(file));
        }
        part.sync_all()
            .and_then(|()| fs::rename(&unfinished, path))
            .map_err(|error| self.cannot_write(&error))
    }

    fn open(&self, unfinished: &Path) -> Result<File, Words> {
        let folder = fs::DirBuilder::new().recursive(true).mode(0o700).create(self.folder);
        let opened =
            folder.and_then(|()| File::options().read(true).append(true).create(true).open(unfinished));
        let part = opened.map_err(|error| self.cannot_write(&error))?;
        flock(&part, FlockOperation::NonBlockingLockExclusive).map_err(|_| {
            words!("The text reader is already being downloaded.", "文字识别模型正在下载中。")
        })?;
        Ok(part)
    }

    /// Adds to `part` what it lacks.
    async fn append(
        &self,
        client: &Client,
        url: &str,
        part: &mut File,
        file: &Weights,
        report: &(impl Fn(u64) + Sync),
    ) -> Result<(), Words> {
        let mut length = self.length(part)?;
        if length >= file.bytes {
            return Ok(());
        }
        let mut response = self.request(client, url, length).await?;
        if response.status() != StatusCode::PARTIAL_CONTENT {
            part.set_len(0).map_err(|error| self.cannot_write(&error))?;
            length = 0;
        }
        // What is too long fails the checksum, so the rest of it need not be read.
        while length <= file.bytes
            && let Some(chunk) = self.with_stall_timeout(response.chunk()).await?
        {
            part.write_all(&chunk).map_err(|error| self.cannot_write(&error))?;
            length += chunk.len() as u64;
            report(length.min(file.bytes));
        }
        Ok(())
    }

    /// Hubs send large files from another host. No key goes along, so following them is safe.
    async fn request(&self, client: &Client, url: &str, from: u64) -> Result<Response, Words> {
        let mut url = url.to_owned();
        for _ in 0..=MAX_REDIRECTS {
            let request = client.get(&url).header(header::RANGE, format!("bytes={from}-"));
            let response =
                self.with_stall_timeout(request.header(header::USER_AGENT, "Tapline").send()).await?;
            match redirect_of(&response) {
                Some(next) => url = next.into(),
                None if response.status().is_success() => return Ok(response),
                None => return Err(failed(&Words::same(format!("HTTP {}", response.status())))),
            }
        }
        Err(failed(&words!("too many redirects", "重定向次数过多")))
    }

    async fn with_stall_timeout<T>(
        &self,
        work: impl Future<Output = reqwest::Result<T>>,
    ) -> Result<T, Words> {
        match self.clock.timeout(PATIENCE, work).await {
            Ok(done) => done.map_err(|error| failed(&Words::same(self.route.scrub(&cause(&error))))),
            Err(_) => Err(failed(&words!("the hub does not answer", "模型仓库没有响应"))),
        }
    }

    fn length(&self, part: &File) -> Result<u64, Words> {
        part.metadata().map(|about| about.len()).map_err(|error| self.cannot_write(&error))
    }

    fn cannot_write(&self, error: &io::Error) -> Words {
        let folder = self.folder.display();
        words!(
            "Cannot save the text reader in {folder}: {error}",
            "无法把文字识别模型保存到 {folder}：{error}"
        )
    }
}

fn redirect_of(response: &Response) -> Option<Url> {
    let location = response.headers().get(header::LOCATION).filter(|_| response.status().is_redirection())?;
    response.url().join(location.to_str().ok()?).ok()
}

fn is_intact(content: &mut File, file: &Weights) -> bool {
    sha256(content).is_ok_and(|found| found == file.sha256)
}

fn sha256(content: &mut File) -> io::Result<String> {
    content.rewind()?;
    let mut digest = Context::new(&SHA256);
    let mut block = vec![0; 64 << 10];
    loop {
        match content.read(&mut block)? {
            0 => return Ok(hex::encode(digest.finish())),
            length => digest.update(&block[..length]),
        }
    }
}

fn failed(why: &Words) -> Words {
    words!(
        "The text reader could not be downloaded: {why}. Try again, and it goes on where it stopped; or set hub_url or folder under [reader].",
        "文字识别模型下载失败：{why}。重试会从中断处继续；也可以设置 [reader] 中的 hub_url 或 folder。";
        why
    )
}

fn wrong_file(file: &Weights) -> Words {
    let name = file.name;
    words!(
        "What came as {name} has the wrong checksum, and was deleted. Try again, or check hub_url under [reader].",
        "下载到的 {name} 校验和不符，已删除。请重试，或检查 [reader] 中的 hub_url。"
    )
}
