//! The shell of a phone that is plugged into this computer.

use super::{Output, Shell};
use crate::PhoneError;
use async_trait::async_trait;
use bytes::Bytes;
use std::{io::ErrorKind, path::PathBuf, process::Stdio};
use tapline_base::{Words, words};
use tokio::{io::AsyncWriteExt, process::Command};

pub struct Adb {
    program: PathBuf,
    serial: Option<String>,
}

impl Adb {
    /// With no serial number, the only phone that is attached.
    pub fn new(serial: Option<String>) -> Self {
        Self { program: "adb".into(), serial }
    }

    /// Another program than the `adb` on the path.
    #[must_use]
    pub fn at(self, program: impl Into<PathBuf>) -> Self {
        Self { program: program.into(), ..self }
    }

    /// What adb itself complains of, as opposed to the program on the phone.
    fn complaint(&self, stderr: &str) -> Option<Words> {
        let said =
            stderr.lines().find_map(|line| line.strip_prefix("adb: ").or(line.strip_prefix("error: ")))?;
        let says = |part| said.contains(part);
        Some(match &self.serial {
            _ if says("no devices") => words!(
                "No phone is connected. Plug one in and turn on USB debugging in its Developer options.",
                "没有连接手机。请插上手机，并在开发者选项中打开 USB 调试。"
            ),
            _ if says("more than one") => words!(
                "Several phones are connected. Choose one with --phone adb:SERIAL; `adb devices` lists them.",
                "连接了多部手机。请用 --phone adb:序列号 指定一部；`adb devices` 可列出序列号。"
            ),
            _ if says("unauthorized") || says("authorizing") => words!(
                "The phone does not trust this computer yet. Unlock it and accept “Allow USB debugging?”.",
                "手机尚未信任这台电脑。请解锁手机，并在“允许 USB 调试吗？”中点按允许。"
            ),
            _ if says("offline") || says("closed") || says("connecting") => words!(
                "The phone is offline. Plug it in again, or run `adb reconnect offline`.",
                "手机已离线。请重新插拔，或运行 `adb reconnect offline`。"
            ),
            _ if says("permissions") => words!(
                "This user may not open the phone's USB port. Install Android's udev rules and join the plugdev group.",
                "当前用户无权访问手机的 USB 端口。请安装 Android 的 udev 规则，并加入 plugdev 用户组。"
            ),
            Some(serial) if says("not found") => words!(
                "The phone {serial} is not connected. `adb devices` lists those that are.",
                "手机 {serial} 未连接。`adb devices` 可列出已连接的手机。"
            ),
            _ => {
                words!("adb failed: {said}. Check `adb devices`.", "adb 出错：{said}。请检查 `adb devices`。")
            }
        })
    }
}

#[async_trait]
impl Shell for Adb {
    async fn run(&self, arguments: &[&str], input: Bytes) -> Result<Output, PhoneError> {
        // adb joins its arguments with spaces and hands the line to the phone's `sh`.
        let quoted: Vec<_> =
            arguments.iter().map(|word| format!("'{}'", word.replace('\'', r"'\''"))).collect();
        let mut command = Command::new(&self.program);
        command.args(self.serial.iter().flat_map(|serial| ["-s", serial]));
        // Without a terminal (-T), bytes pass unchanged, and the exit status and stderr stay apart.
        command.args(["shell", "-T", &quoted.join(" ")]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let mut child = command.spawn().map_err(cannot_run)?;
        let stdin = child.stdin.take();
        // If the program stops reading, its exit status tells why.
        let feed = async { stdin?.write_all(&input).await.ok() };
        let output = tokio::join!(feed, child.wait_with_output()).1.map_err(cannot_run)?;
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        match self.complaint(&stderr) {
            Some(why) if !output.status.success() => Err(PhoneError::Unreachable(why)),
            _ => Ok(Output {
                status: output.status.code().unwrap_or(-1),
                stdout: output.stdout.into(),
                stderr,
            }),
        }
    }
}

fn cannot_run(error: std::io::Error) -> PhoneError {
    match error.kind() {
        ErrorKind::NotFound => PhoneError::Unreachable(words!(
            "adb is not installed. Install Android's platform tools and put adb on the PATH.",
            "没有安装 adb。请安装 Android 平台工具（platform-tools），并把 adb 加入 PATH。"
        )),
        _ => PhoneError::Failed(words!("Cannot run adb: {error}.", "无法运行 adb：{error}。")),
    }
}
