//! A message's photos go to the task, and its files to the phone's downloads.

use super::Job;
use crate::{Gateway, chats::PHOTOS_PER_TASK};
use bytes::Bytes;
use std::time::Duration;
use tapline_agent::Script;
use tapline_base::{Words, words};
use tapline_channels::AttachmentKind;

const PHOTO_BYTES: usize = 5 << 20;
const FILE_BYTES: usize = 20 << 20;
const SCRIPT_BYTES: usize = 64 << 10;
const FETCH_LIMIT: Duration = Duration::from_secs(180);

#[derive(Default)]
pub(super) struct Gathered {
    pub images: Vec<Bytes>,
    /// Paths on the phone.
    pub saved: Vec<String>,
    /// What a `.txt` file that came by itself holds, if that is a script.
    pub script: Option<String>,
}

pub(super) async fn gather(gateway: &Gateway, job: &Job) -> Result<Gathered, Words> {
    let address = &job.order.origin.address;
    let (channel, loose_photos) = {
        let mut desk = gateway.desk();
        if let Some(running) = &mut desk.tasks.running {
            running.gathering = false;
        }
        let photos = if job.order.text.is_empty() { Vec::new() } else { desk.take_photos(address) };
        (desk.links.get(&address.channel).map(|link| link.channel.clone()), photos)
    };
    let mut gathered = Gathered::default();
    let Some(channel) = channel else { return Ok(gathered) };
    for attachment in job.attachments.iter().chain(&loose_photos) {
        let to_look_at = attachment.kind == AttachmentKind::Photo && !job.order.text.is_empty();
        if to_look_at && gathered.images.len() == PHOTOS_PER_TASK {
            return Err(words!(
                "A task can take at most {PHOTOS_PER_TASK} photos.",
                "一个任务最多可带 {PHOTOS_PER_TASK} 张图片。"
            ));
        }
        let fetch = channel.fetch(attachment, if to_look_at { PHOTO_BYTES } else { FILE_BYTES });
        let content = match gateway.0.clock.timeout(FETCH_LIMIT, fetch).await {
            Ok(fetched) => fetched.map_err(|error| error.words().clone()),
            Err(_) => Err(words!("The download took too long.", "下载超时。")),
        }
        .map_err(|why| words!("I could not fetch your attachment.", "未能获取你发来的附件。").then(&why))?;
        if to_look_at {
            gathered.images.push(content);
        } else if let Some(script) = script_in(job, &content) {
            gathered.script = Some(script);
        } else {
            gathered.saved.push(gateway.0.executor.save_download(&attachment.name, content).await?);
        }
    }
    Ok(gathered)
}

/// A text file with a mere `#` heading is a file like any other.
fn script_in(job: &Job, content: &[u8]) -> Option<String> {
    let [only] = &job.attachments[..] else { return None };
    let may_be = job.order.text.is_empty()
        && only.name.to_lowercase().ends_with(".txt")
        && content.len() <= SCRIPT_BYTES;
    let text = may_be.then(|| encoding_rs::UTF_8.decode(content).0.into_owned())?;
    (Script::is_meant(&text) && !text.trim_start().trim_start_matches('#').starts_with(' ')).then_some(text)
}
