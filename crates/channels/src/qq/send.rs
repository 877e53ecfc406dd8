//! Gets one piece past QQ's refusals, each of which has a plainer way round.

use super::{Qq, has_code, quota};
use crate::{
    ChannelError, Outgoing,
    markup::{Code, Content, Dialect, Escape, GAP, Media, break_live_syntax, button_rows},
    wire::{JsonExt, TRANSFER_LIMIT, check_size, md5, url_encode},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use reqwest::Method;
use ring::digest;
use serde_json::{Value, json};
use tapline_base::{Choice, ChoiceStyle, words};

/// Under the limit of 4,000, to leave room for links that must be written out.
pub const MARKUP: Dialect =
    Dialect { limit: 3600, most_pieces: 2, escape: Escape::Backslash, code: Code::Drawn, line_break: "\n" };
/// Marks an anchor that is a button press, not a message.
pub const EVENT: &str = "event:";
const INLINE_LIMIT: usize = 3 << 20;
const UPLOAD_LIMIT: usize = 100 << 20;
const HEAD_LENGTH: usize = 10_002_432;

const DELIVERED: [i64; 3] = [40_054_005, 304_023, 304_024];
const MARKDOWN_REFUSED: [i64; 12] = [
    40_034_008, 40_034_009, 40_034_010, 40_034_011, 40_034_012, 40_034_029, 40_034_124, 40_034_127, 50056,
    304_036, 304_037, 305_007,
];
const LINK_REFUSED: [i64; 3] = [304_003, 40_054_010, 40_034_028];
/// The anchor is spent or too old, or sending without one is not allowed.
const MODE_UNAVAILABLE: [i64; 14] = [
    40_034_128, 40_034_005, 40_034_024, 40_034_025, 40_034_026, 40_034_027, 304_103, 304_027, 22009,
    40_034_102, 40_034_105, 40_054_013, 40_034_122, 40_034_123,
];

/// How a piece is written. Each refusal moves it a step further from how it was meant.
#[derive(Default)]
struct SendFallbacks {
    /// The uploaded picture or file.
    file_info: Option<String>,
    no_markdown: bool,
    links_broken: bool,
    /// The words are in the file, and not beside it.
    words_in_file: bool,
}

impl SendFallbacks {
    fn body(&self, content: &Content<'_>) -> Value {
        let finish = |text: String| if self.links_broken { break_links(&text) } else { text };
        let plain = finish(break_live_syntax(&content.text.plain()));
        match &self.file_info {
            Some(file) if self.words_in_file || plain.is_empty() => {
                json!({"msg_type": 7, "media": {"file_info": file}})
            }
            Some(file) => json!({"msg_type": 7, "media": {"file_info": file}, "content": plain}),
            None if self.no_markdown => json!({"msg_type": 0, "content": plain}),
            None => markdown(finish(MARKUP.render(&content.text)), content.choices),
        }
    }
}

/// The fields of each way to send, best first: as a reply, unprompted, and as a wake-up.
fn send_modes(piece: Outgoing<'_>) -> Vec<Value> {
    let mut modes = Vec::new();
    if !piece.anchor.is_empty() && piece.number <= quota(piece.chat) {
        modes.push(match piece.anchor.strip_prefix(EVENT) {
            Some(event) => json!({"event_id": event, "msg_seq": piece.number}),
            None => json!({"msg_id": piece.anchor, "msg_seq": piece.number}),
        });
    }
    modes.push(json!({}));
    if !piece.chat.group {
        modes.push(json!({"is_wakeup": true}));
    }
    modes
}

impl Qq {
    pub(super) async fn send_piece(&self, piece: Outgoing<'_>) -> Result<String, ChannelError> {
        let kind = if piece.chat.group { "groups" } else { "users" };
        let chat = format!("/v2/{kind}/{}", url_encode(&piece.chat.id));
        let content = Content::of(piece.parts);
        let mut form = SendFallbacks::default();
        if let Some(media) = &content.media {
            form.file_info = Some(self.rest.required(&self.upload(&chat, media).await?["file_info"])?);
        }
        for mode in send_modes(piece) {
            loop {
                let mut body = form.body(&content);
                for (key, value) in mode.as_object().into_iter().flatten() {
                    body[key] = value.clone();
                }
                let response =
                    self.request_raw(Method::POST, &format!("{chat}/messages"), Some(&body)).await?;
                if has_code(&response, &DELIVERED) {
                    return Ok(String::new());
                }
                if has_code(&response, &MODE_UNAVAILABLE) {
                    break;
                }
                let link_refused = has_code(&response, &LINK_REFUSED);
                if has_code(&response, &MARKDOWN_REFUSED) && !form.no_markdown {
                    form.no_markdown = true;
                } else if link_refused && !form.links_broken {
                    form.links_broken = true;
                } else if link_refused && form.file_info.is_none() {
                    // Any other way round would change a character of the address.
                    let words = content.text.plain().into();
                    let file = Media { is_image: false, name: "reply.txt", content: &words };
                    form.file_info =
                        Some(self.rest.required(&self.upload(&chat, &file).await?["file_info"])?);
                    form.words_in_file = true;
                } else {
                    return self.rest.required(&self.parse_response(response)?["id"]);
                }
            }
        }
        Err(ChannelError::UntilOwnerWrites(words!(
            "QQ takes no more replies until you write to the bot again.",
            "QQ 暂不允许继续回复，请再给机器人发一条消息。"
        )))
    }

    async fn upload(&self, chat: &str, media: &Media<'_>) -> Result<Value, ChannelError> {
        let post = async |path: &str, body: Value| {
            self.call(Method::POST, &format!("{chat}/{path}"), Some(&body)).await
        };
        let kind = if media.is_image { 1 } else { 4 };
        let bytes = media.content;
        check_size(bytes, UPLOAD_LIMIT)?;
        if bytes.len() <= INLINE_LIMIT {
            let data = BASE64_STANDARD.encode(bytes);
            return post(
                "files",
                json!({"file_type": kind, "file_name": media.name, "file_data": data, "srv_send_msg": false}),
            )
            .await;
        }
        let file = json!({
            "file_type": kind,
            "file_name": media.name,
            "file_size": bytes.len(),
            "md5": md5(bytes),
            "sha1": hex::encode(digest::digest(&digest::SHA1_FOR_LEGACY_USE_ONLY, bytes)),
            "md5_10m": md5(&bytes[..bytes.len().min(HEAD_LENGTH)]),
        });
        let plan = post("upload_prepare", file).await?;
        self.rest.required(&plan["upload_id"])?;
        // Sources disagree on whether parts count from 0 or 1, so only their order is trusted.
        let mut parts = plan["parts"].items().to_vec();
        parts.sort_by_key(|part| part["index"].number());
        let size = usize::try_from(plan["block_size"].number()).unwrap_or(0).max(1);
        for (part, block) in parts.iter().zip(bytes.chunks(size)) {
            let put = self.rest.http().put(part["presigned_url"].text()).body(bytes.slice_ref(block));
            let response = self.rest.call(TRANSFER_LIMIT, put).await?;
            if !response.status.is_success() {
                return Err(self.rest.failure(&response, ""));
            }
            let done = json!({"upload_id": plan["upload_id"], "part_index": part["index"], "block_size": block.len(), "md5": md5(block)});
            post("upload_part_finish", done).await?;
        }
        post("files", json!({"upload_id": plan["upload_id"]})).await
    }
}

fn markdown(text: String, choices: &[Choice]) -> Value {
    let mut body = json!({"msg_type": 2, "markdown": {"content": text}});
    if !choices.is_empty() {
        let row = |row: &[Choice]| json!({"buttons": row.iter().map(button).collect::<Value>()});
        let rows: Value = button_rows(choices, choices.len().div_ceil(5).min(5)).take(5).map(row).collect();
        body["keyboard"] = json!({"content": {"rows": rows}});
    }
    body
}

fn button(choice: &Choice) -> Value {
    let label =
        tapline_base::text::cut(&choice.label, if choice.label.chars().count() > 10 { 9 } else { 10 });
    // Filled blue, red letters, and a blue outline.
    let style = match choice.style {
        ChoiceStyle::Allow => 4,
        ChoiceStyle::Deny => 3,
        ChoiceStyle::Plain | ChoiceStyle::Key => 1,
    };
    let mut button = json!({
        "id": md5(&choice.reply)[..8],
        "render_data": {"label": label, "visited_label": label, "style": style},
        "action": {"type": 1, "data": choice.reply, "permission": {"type": 2}},
    });
    // One press greys out the whole group.
    if choice.style != ChoiceStyle::Key {
        button["group_id"] = "answer".into();
    }
    button
}

/// QQ takes any `a.bc` for a link, package names too. An invisible gap after the dot hides it.
fn break_links(text: &str) -> String {
    let mut out = String::new();
    for (at, letter) in text.char_indices() {
        out.push(letter);
        if letter == '.' && text[..at].ends_with(|before: char| before.is_ascii_alphanumeric()) {
            out.push(GAP);
        }
    }
    out.replace("://", &format!(":{GAP}//"))
}
