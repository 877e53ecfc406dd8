//! WeChat's media host takes and gives files under AES-128-ECB.

use super::WeChat;
use crate::{
    ChannelError,
    markup::Media,
    wire::{JsonExt, TRANSFER_LIMIT, check_size, md5, too_large, url_encode},
};
use aes::{
    Aes128,
    cipher::{BlockModeDecrypt, BlockModeEncrypt, KeyInit, block_padding::Pkcs7},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use serde_json::{Value, json};

const BLOCK: usize = 16;
const UPLOAD_LIMIT: usize = 100 << 20;

impl WeChat {
    /// Returns the item that shows it.
    pub(super) async fn upload(&self, to: &str, media: &Media<'_>) -> Result<Value, ChannelError> {
        let rest = &self.api.rest;
        let plain = media.content;
        check_size(plain, UPLOAD_LIMIT)?;
        let key = rand::random::<[u8; BLOCK]>();
        let name = hex::encode(rand::random::<[u8; BLOCK]>());
        let sealed = ecb::Encryptor::<Aes128>::new(&key.into()).encrypt_padded_vec::<Pkcs7>(plain);
        let sealed_size = sealed.len();
        let request = json!({
            "filekey": name,
            "media_type": if media.is_image { 1 } else { 3 },
            "to_user_id": to,
            "rawsize": plain.len(),
            "rawfilemd5": md5(plain),
            "filesize": sealed_size,
            "no_need_thumb": true,
            "aeskey": hex::encode(key),
        });
        let place = self.api.call("getuploadurl", request).await?;
        let url = match place["upload_full_url"].text() {
            url if !url.is_empty() => url,
            _ => format!(
                "{}/upload?encrypted_query_param={}&filekey={name}",
                self.cdn,
                url_encode(&rest.required(&place["upload_param"])?)
            ),
        };
        let stored = rest
            .call(
                TRANSFER_LIMIT,
                rest.http().post(url).header("content-type", "application/octet-stream").body(sealed),
            )
            .await?;
        let found_by = stored.header("x-encrypted-param");
        if found_by.is_empty() {
            return Err(rest.failure(&stored, stored.header("x-error-message")));
        }
        // The key goes as base64 of its hex digits. With its raw bytes the owner sees a grey box.
        let place = json!({"encrypt_query_param": found_by, "aes_key": BASE64_STANDARD.encode(hex::encode(key)), "encrypt_type": 1});
        Ok(match media.is_image {
            true => json!({"type": 2, "image_item": {"media": place, "mid_size": sealed_size}}),
            false => {
                json!({"type": 4, "file_item": {"media": place, "file_name": media.name, "len": plain.len().to_string()}})
            }
        })
    }

    /// `source` is the item's body as it came.
    pub(super) async fn download(&self, source: &str, limit: usize) -> Result<Bytes, ChannelError> {
        let item: Value = serde_json::from_str(source).unwrap_or_default();
        let url = match item["media"]["full_url"].text() {
            url if !url.is_empty() => url,
            _ => format!(
                "{}/download?encrypted_query_param={}",
                self.cdn,
                url_encode(&item["media"]["encrypt_query_param"].text())
            ),
        };
        let key = match item["aeskey"].text() {
            digits if !digits.is_empty() => digits.into_bytes(),
            _ => BASE64_STANDARD.decode(item["media"]["aes_key"].text()).unwrap_or_default(),
        };
        if key.is_empty() {
            return self.api.rest.download(&url, limit).await;
        }
        let key = if key.len() == BLOCK { key } else { hex::decode(key).unwrap_or_default() };
        let sealed = self.api.rest.download(&url, limit.saturating_add(BLOCK)).await?;
        let cipher = ecb::Decryptor::<Aes128>::new_from_slice(&key).ok();
        match cipher.and_then(|cipher| cipher.decrypt_padded_vec::<Pkcs7>(&sealed).ok()) {
            Some(plain) if plain.len() > limit => Err(too_large(limit)),
            Some(plain) => Ok(plain.into()),
            None => Err(self.api.rest.bad_response("unreadable file")),
        }
    }
}
