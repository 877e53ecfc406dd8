//! The phone's shell, reached through Shizuku.

use super::service::CLIPBOARD;
use crate::{Bridge, Op};
use async_trait::async_trait;
use bytes::Bytes;
use serde::Deserialize;
use serde_json::json;
use std::time::Duration;
use tapline_base::words;
use tapline_phone::{Output, PhoneError, Shell};

/// The host ends a program after this. The shell back end gives up no later.
const LIMIT: Duration = Duration::from_secs(30);
const SHELL: Op = Op::new("shell", "shell").longer_by(LIMIT);

pub(crate) struct Shizuku(pub Bridge);

#[async_trait]
impl Shell for Shizuku {
    /// Only files are ever sent as input, and the app writes those itself.
    async fn run(&self, arguments: &[&str], _input: Bytes) -> Result<Output, PhoneError> {
        #[derive(Deserialize)]
        struct ShellExit {
            status: i32,
            errors: String,
        }
        let args = json!({"arguments": arguments, "limit_ms": LIMIT.as_millis()});
        let (ShellExit { status, errors }, stdout) = self.0.ask_for_bytes(SHELL, args).await?;
        Ok(Output { status, stdout, stderr: errors })
    }

    fn types_any_text(&self) -> bool {
        true
    }

    /// The shell has no other way than the clipboard, whose old content is lost.
    async fn type_text(&self, text: &str) -> Result<(), PhoneError> {
        self.0.ask::<()>(CLIPBOARD, json!({"text": text})).await?;
        match self.run(&["input", "keyevent", "KEYCODE_PASTE"], Bytes::new()).await? {
            Output { status: 0, .. } => Ok(()),
            Output { stderr, .. } => Err(PhoneError::Failed(words!(
                "The text could not be pasted: {stderr}",
                "无法粘贴文字：{stderr}"
            ))),
        }
    }
}
