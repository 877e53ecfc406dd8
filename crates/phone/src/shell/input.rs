//! Actions as `input` and `am` commands.

use super::{DEADLINE, ShellPhone};
use crate::{Action, Key, NodeRef, Phone, PhoneError};
use std::time::Duration;
use tapline_base::{Secret, words};
use tapline_screen::{Node, Point};

/// Before Android 12 `input` takes longer to start than a double tap may last, so they overlap.
const TAPS: &str = r#"n=$3; while [ "$n" -gt 1 ]; do input tap "$1" "$2" & sleep 0.1; n=$((n - 1)); done
input tap "$1" "$2"; s=$?; wait; exit $s"#;
/// `input swipe` cannot rest. The finger lifts however this ends.
const DRAG: &str = r#"trap 'input motionevent UP "$3" "$4"' EXIT; trap exit HUP TERM
input motionevent DOWN "$1" "$2" && sleep "$5" &&
input motionevent MOVE $((($1 + $3) / 2)) $((($2 + $4) / 2)) && sleep "$6" &&
input motionevent MOVE "$3" "$4" && sleep "$7""#;
const TYPE_INPUT: &str = r#"input text "$(cat)""#;

/// How long a tapped field takes to get the focus.
const FOCUSING: Duration = Duration::from_millis(300);
/// Keys or characters in one command, so that each ends well within its deadline.
const BATCH: usize = 200;
const LONGEST_TEXT: usize = 10_000;
/// A dump does not tell how long a password is.
const LONGEST_PASSWORD: usize = 128;

impl ShellPhone {
    pub(super) async fn run_action(&self, action: &Action) -> Result<(), PhoneError> {
        let node = match action.node() {
            Some(node) => Some(self.resolve(node).await?),
            None => None,
        };
        match action {
            Action::Tap { at, count: 0 | 1 } | Action::Click(NodeRef { at, .. }) => self.tap(*at).await,
            Action::Tap { at, count } => {
                self.gesture(&["sh", "-c", TAPS, "sh"], &[*at], &[count.to_string()]).await
            }
            Action::LongPress { at, ms } => self.swipe(*at, *at, *ms).await,
            Action::Swipe { from, to, ms, hold_ms: 0, hover_ms: 0 } => self.swipe(*from, *to, *ms).await,
            Action::Swipe { from, to, ms, hover_ms: 0, .. } => {
                self.gesture(&["input", "draganddrop"], &[*from, *to], &[ms.to_string()]).await
            }
            Action::Swipe { from, to, ms, hold_ms, hover_ms } => {
                let seconds = [hold_ms, ms, hover_ms].map(|ms| (f64::from(*ms) / 1000.0).to_string());
                self.gesture(&["sh", "-c", DRAG, "sh"], &[*from, *to], &seconds).await
            }
            Action::Scroll { forward, .. } => {
                let area = node.unwrap_or_default().bounds;
                let (Point { x, y }, reach) = (area.centre(), area.height() / if *forward { 3 } else { -3 });
                self.swipe(Point { x, y: y + reach }, Point { x, y: y - reach }, 600).await
            }
            Action::SetText { field, text } => {
                self.set_text(field.map(|field| field.at).zip(node), text).await
            }
            Action::Select { .. } | Action::Copy(_) | Action::Paste(_) => Err(PhoneError::Failed(words!(
                "Text cannot be selected, copied or pasted through the shell.",
                "通过命令行无法选择、复制或粘贴文字。"
            ))),
            Action::Key(key) => self.run(&key_command(*key)).await.map(drop),
            Action::Launch { package } => {
                let (category, entries) = self.entry_points().await?;
                let entry = entries.get(package).ok_or_else(|| PhoneError::not_installed(package))?;
                // NEW_TASK and RESET_TASK_IF_NEEDED, as from a launcher: an open app comes back as it was.
                let intent =
                    ["-a", "android.intent.action.MAIN", "-c", category, "-f", "0x10200000", "-n", entry];
                self.start(&intent, PhoneError::not_installed(package)).await
            }
            Action::OpenUrl { url } => {
                let intent = [
                    "-a",
                    "android.intent.action.VIEW",
                    "-c",
                    "android.intent.category.BROWSABLE",
                    "-d",
                    url,
                ];
                self.start(&intent, PhoneError::nothing_opens(url)).await
            }
            Action::Start(intent) => self.start_intent(intent).await,
        }
    }

    async fn resolve(&self, node: &NodeRef) -> Result<Node, PhoneError> {
        let latest = self.latest.lock().await;
        let found = latest.nodes().find(|other| other.handle == node.handle);
        found.filter(|_| latest.generation == node.generation).cloned().ok_or(PhoneError::Stale)
    }

    async fn gesture(&self, command: &[&str], points: &[Point], more: &[String]) -> Result<(), PhoneError> {
        let numbers: Vec<_> =
            points.iter().flat_map(|point| [point.x, point.y]).map(|n| n.max(0).to_string()).collect();
        let arguments: Vec<_> =
            command.iter().copied().chain(numbers.iter().chain(more).map(String::as_str)).collect();
        self.run(&arguments).await.map(drop)
    }

    async fn tap(&self, at: Point) -> Result<(), PhoneError> {
        self.gesture(&["input", "tap"], &[at], &[]).await
    }

    async fn swipe(&self, from: Point, to: Point, ms: u32) -> Result<(), PhoneError> {
        self.gesture(&["input", "swipe"], &[from, to], &[ms.to_string()]).await
    }

    /// `am` reports most failures in words alone.
    pub(super) async fn start(&self, intent: &[&str], unresolved: PhoneError) -> Result<(), PhoneError> {
        let output = self.attempt(&[&["am", "start"], intent].concat()).await?;
        let said = output.text() + &output.stderr;
        match said.lines().find(|line| line.starts_with("Error:")) {
            Some(line) if line.contains("unable to resolve") || line.contains("does not exist") => {
                Err(unresolved)
            }
            None if output.status == 0 => Ok(()),
            _ => Err(output.failure("am start")),
        }
    }

    async fn set_text(&self, field: Option<(Point, Node)>, text: &str) -> Result<(), PhoneError> {
        let plain = text.chars().all(is_typable);
        if !plain && !self.shell.types_any_text() {
            return Err(untypable(text));
        }
        self.focus_and_empty(field, text.chars().count()).await?;
        if !plain {
            return self.within(DEADLINE, self.shell.type_text(text)).await;
        }
        for piece in pieces(text) {
            self.run(&["input", "text", piece]).await?;
        }
        Ok(())
    }

    /// It goes on standard input, since any program on the computer can read adb's arguments.
    pub(super) async fn set_secret(
        &self,
        field: Option<&NodeRef>,
        secret: &Secret,
    ) -> Result<(), PhoneError> {
        // The shell's other way to type goes through the clipboard.
        if !secret.expose().chars().all(is_typable) {
            return Err(PhoneError::Failed(words!(
                "Through the shell, a secret can hold only plain ASCII. The Tapline app can type any.",
                "通过命令行只能输入纯 ASCII 的密码。Tapline 应用可以输入任意密码。"
            )));
        }
        let field = match field {
            Some(field) => Some((field.at, self.resolve(field).await?)),
            None => None,
        };
        self.focus_and_empty(field, secret.expose().len()).await?;
        for piece in pieces(secret.expose()) {
            let typing = self.shell.run(&["sh", "-c", TYPE_INPUT], piece.to_owned().into());
            // What a failed command prints may repeat its argument.
            if !self.within(DEADLINE, typing).await.is_ok_and(|output| output.status == 0) {
                return Err(PhoneError::secret_refused());
            }
        }
        Ok(())
    }

    async fn focus_and_empty(
        &self,
        field: Option<(Point, Node)>,
        new_chars: usize,
    ) -> Result<(), PhoneError> {
        // What has the focus now, not at the last read, is what will be emptied.
        let (at, node) = match field {
            Some((at, node)) if node.editable => (Some(at).filter(|_| !node.focused), Some(node)),
            Some(_) => return Err(PhoneError::no_field()),
            None => (None, self.tree().await?.nodes().find(|node| node.editable && node.focused).cloned()),
        };
        let held =
            node.map_or(0, |node| if node.password { LONGEST_PASSWORD } else { node.text.chars().count() });
        if held.max(new_chars) > LONGEST_TEXT {
            return Err(PhoneError::Failed(words!(
                "Through the shell, a field can take or lose at most {LONGEST_TEXT} characters.",
                "通过命令行，一次最多只能输入或清除 {LONGEST_TEXT} 个字符。"
            )));
        }
        if let Some(at) = at {
            self.tap(at).await?;
            self.clock.sleep(FOCUSING).await;
        }
        // The cursor may be anywhere, and the key for the end goes only to the end of its line.
        let deletions = [["KEYCODE_FORWARD_DEL"].repeat(held), ["KEYCODE_DEL"].repeat(held)].concat();
        for keys in deletions.chunks(BATCH) {
            self.run(&[&["input", "keyevent"], keys].concat()).await?;
        }
        Ok(())
    }
}

/// `input` knows only the keys of a US keyboard, and would press Enter for a line break.
fn is_typable(letter: char) -> bool {
    matches!(letter, ' '..='~')
}

pub(super) fn untypable(text: &str) -> PhoneError {
    let letter = text.chars().find(|letter| !is_typable(*letter)).unwrap_or_default().escape_debug();
    PhoneError::Failed(words!(
        "Nothing was typed: the phone's shell can type only one line of plain ASCII, not “{letter}”. The Tapline app can type any text.",
        "没有输入任何内容：手机命令行只能输入单行 ASCII 字符，无法输入“{letter}”。Tapline 应用可以输入任意文字。"
    ))
}

/// `input text` turns `%s` into a space and has no escape for it, so the two go in separate commands.
fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let length = text.find("%s").map_or(text.len(), |percent| percent + 1).min(BATCH);
        let (piece, rest) = text.split_at_checked(length)?;
        text = rest;
        Some(piece).filter(|piece| !piece.is_empty())
    })
}

fn key_command(key: Key) -> [&'static str; 3] {
    let code = match key {
        Key::Notifications => return ["cmd", "statusbar", "expand-notifications"],
        Key::CloseNotifications => return ["cmd", "statusbar", "collapse"],
        Key::Back => "KEYCODE_BACK",
        Key::Home => "KEYCODE_HOME",
        Key::Recents => "KEYCODE_APP_SWITCH",
        Key::Enter => "KEYCODE_ENTER",
        Key::Lock => "KEYCODE_SLEEP",
        Key::VolumeUp => "KEYCODE_VOLUME_UP",
        Key::VolumeDown => "KEYCODE_VOLUME_DOWN",
        Key::Up => "KEYCODE_DPAD_UP",
        Key::Down => "KEYCODE_DPAD_DOWN",
        Key::Left => "KEYCODE_DPAD_LEFT",
        Key::Right => "KEYCODE_DPAD_RIGHT",
        Key::Select => "KEYCODE_DPAD_CENTER",
        Key::Menu => "KEYCODE_MENU",
        Key::Power => "KEYCODE_POWER",
    };
    ["input", "keyevent", code]
}
