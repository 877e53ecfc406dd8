//! Sends and edits. Their bodies are plain JSON, since teloxide knows no button styles.

use super::{Telegram, html, number};
use crate::{
    ChannelError, Outgoing,
    markup::{Content, Media, button_data, button_rows},
    wire::{TRANSFER_LIMIT, check_size, file_part},
};
use reqwest::multipart::Form;
use serde_json::{Value, json};
use tapline_base::{Choice, ChoiceStyle};

const UPLOAD_LIMIT: usize = 50 << 20;

impl Telegram {
    pub(super) async fn send_piece(&self, piece: Outgoing<'_>) -> Result<String, ChannelError> {
        let content = Content::of(piece.parts);
        let mut fields = common_fields(piece, content.choices)?;
        fields["disable_notification"] = piece.silent.into();
        if let Some(topic) = &piece.chat.thread {
            fields["message_thread_id"] = number::<i32>(topic)?.into();
        }
        let text = html::render(&content.text);
        let sent = match &content.media {
            None => self.post_text("SendMessage", fields, text).await?,
            Some(media) => {
                fields["caption"] = text.into();
                let method = if media.is_image { "sendPhoto" } else { "sendDocument" };
                self.upload(method, &fields, kind_of(media), media).await?
            }
        };
        self.rest.required(&sent["message_id"])
    }

    pub(super) async fn edit_piece(&self, sent: &str, piece: Outgoing<'_>) -> Result<(), ChannelError> {
        let content = Content::of(piece.parts);
        let mut fields = common_fields(piece, content.choices)?;
        fields["message_id"] = number::<i32>(sent)?.into();
        let text = html::render(&content.text);
        let Some(media) = &content.media else {
            return self.post_text("EditMessageText", fields, text).await.map(drop);
        };
        fields["media"] =
            json!({"type": kind_of(media), "media": "attach://new", "caption": text, "parse_mode": "HTML"});
        self.upload("editMessageMedia", &fields, "new", media).await.map(drop)
    }

    async fn post_text(&self, method: &str, mut fields: Value, text: String) -> Result<Value, ChannelError> {
        fields["text"] = text.into();
        // A preview would make Telegram fetch whatever address a model wrote.
        fields["link_preview_options"] = json!({"is_disabled": true});
        self.call(self.method(method).json(&fields)).await
    }

    async fn upload(
        &self,
        method: &str,
        fields: &Value,
        file_field: &'static str,
        media: &Media<'_>,
    ) -> Result<Value, ChannelError> {
        check_size(media.content, UPLOAD_LIMIT)?;
        let mut form = Form::new().percent_encode_noop();
        for (name, value) in fields.as_object().into_iter().flatten() {
            form = form.text(name.clone(), value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        }
        let form = form.part(file_field, file_part(media.name, media.content));
        self.parse_response(self.rest.call(TRANSFER_LIMIT, self.method(method).multipart(form)).await?)
    }
}

fn kind_of(media: &Media<'_>) -> &'static str {
    if media.is_image { "photo" } else { "document" }
}

fn common_fields(piece: Outgoing<'_>, choices: &[Choice]) -> Result<Value, ChannelError> {
    let mut fields = json!({"chat_id": number::<i64>(&piece.chat.id)?, "parse_mode": "HTML"});
    if !choices.is_empty() {
        let rows: Vec<Value> = button_rows(choices, 2).map(|row| row.iter().map(button).collect()).collect();
        fields["reply_markup"] = json!({"inline_keyboard": rows});
    }
    Ok(fields)
}

fn button(choice: &Choice) -> Value {
    let mut button = json!({"text": choice.label, "callback_data": button_data(choice)});
    match choice.style {
        ChoiceStyle::Allow => button["style"] = "success".into(),
        ChoiceStyle::Deny => button["style"] = "danger".into(),
        ChoiceStyle::Plain | ChoiceStyle::Key => {}
    }
    button
}
