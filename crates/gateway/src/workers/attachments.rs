//! A message's photos go to the task, and its files to the phone's downloads.

use crate::{chats::PHOTOS_PER_TASK, queue::Job, state::Shared};
use bytes::Bytes;
use std::time::Duration;
use tapline_agent::Script;
use tapline_base::{Words, words};
use tapline_channels::{Attachment, AttachmentKind, Channel};

const PHOTO_BYTES: usize = 5 << 20;
const FILE_BYTES: usize = 20 << 20;
const SCRIPT_BYTES: usize = 64 << 10;
const FETCH_LIMIT: Duration = Duration::from_secs(180);

#[derive(Default)]
pub(super) struct Fetched {
    pub images: Vec<Bytes>,
    /// Paths on the phone.
    pub saved: Vec<String>,
    /// What a `.txt` file that came by itself holds, if that is a script.
    pub script: Option<String>,
}

pub(super) async fn fetch_all(shared: &Shared, job: &Job) -> Result<Fetched, Words> {
    if let Some(running) = shared.state.lock().queue.running_mut(job.id) {
        running.has_fetched = true;
    }
    let mut fetched = Fetched::default();
    let Some(channel) = shared.channels.get(&job.order.origin.address.channel) else { return Ok(fetched) };
    for attachment in &job.attachments {
        if attachment.kind == AttachmentKind::Photo && !job.order.text.is_empty() {
            if fetched.images.len() == PHOTOS_PER_TASK {
                return Err(words!(
                    "A task can take at most {PHOTOS_PER_TASK} photos.",
                    "一个任务最多可带 {PHOTOS_PER_TASK} 张图片。"
                ));
            }
            let photo = fetch(shared, &*channel, attachment, PHOTO_BYTES).await?;
            fetched.images.push(shrink(photo).await?);
            continue;
        }
        let content = fetch(shared, &*channel, attachment, FILE_BYTES).await?;
        match script_in(job, &content)? {
            Some(script) => fetched.script = Some(script),
            None => fetched.saved.push(shared.executor.save_download(&attachment.name, content).await?),
        }
    }
    Ok(fetched)
}

async fn fetch(
    shared: &Shared,
    channel: &dyn Channel,
    attachment: &Attachment,
    limit: usize,
) -> Result<Bytes, Words> {
    let why = match shared.services.clock.timeout(FETCH_LIMIT, channel.fetch(attachment, limit)).await {
        Ok(Ok(content)) => return Ok(content),
        Ok(Err(error)) => error.words().clone(),
        Err(_) => words!("The download took too long.", "下载超时。"),
    };
    Err(words!("I could not fetch your attachment.", "未能获取你发来的附件。").then(&why))
}

/// `None` for a file like any other, such as a text with a mere `#` heading.
fn script_in(job: &Job, content: &[u8]) -> Result<Option<String>, Words> {
    let [only] = &job.attachments[..] else { return Ok(None) };
    let is_text_file = only.name.to_lowercase().ends_with(".txt") && content.len() <= SCRIPT_BYTES;
    if !is_text_file || only.quoted || !job.order.text.is_empty() {
        return Ok(None);
    }
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(content);
    let is_heading = text.trim_start().trim_start_matches('#').starts_with(' ');
    if !Script::is_meant(&text) || is_heading {
        return Ok(None);
    }
    if has_errors {
        return Err(words!(
            "This script is not UTF-8 text, so I did not run it. Save the file as UTF-8, and send it again.",
            "这个脚本不是 UTF-8 文本，因此没有执行。请将文件另存为 UTF-8 后重新发送。"
        ));
    }
    Ok(Some(text.into_owned()))
}

/// Each photo is shrunk before the next is fetched, so that ten of them take little memory.
async fn shrink(photo: Bytes) -> Result<Bytes, Words> {
    let shrunk = tokio::task::spawn_blocking(|| tapline_model::shrink_photo(photo)).await;
    shrunk.map_err(|_| words!("I could not read your photo.", "无法读取你发来的图片。"))
}
