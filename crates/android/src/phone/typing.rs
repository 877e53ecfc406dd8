//! Text and the Enter key, through the accessibility service.

use super::service::{CLIPBOARD, Service};
use crate::{HostError, Op};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::ops::Range;
use tapline_base::Secret;
use tapline_phone::NodeRef;
use tapline_screen::Tree;

const EDITOR: Op = Op::new("editor", "act");
const EDITOR_ACTION: Op = Op::new("editor_action", "act");
const COMMIT_TEXT: Op = Op::new("commit_text", "act");

/// The window that took the input at the latest read, which is the one that a step was judged by.
#[derive(Clone, Default)]
pub(super) struct InputFocus {
    /// Empty if Android withheld the window's root.
    pub package: String,
    handles: Range<u32>,
    /// Android's `findFocus` may give a wrapper instead of the field, as it does in Compose.
    field: Option<NodeRef>,
}

impl InputFocus {
    pub fn of(tree: &Tree) -> Self {
        let Some(window) = tree.input_window() else { return Self::default() };
        let nodes = || window.root.iter().flat_map(|root| root.walk());
        let first = nodes().next().map_or(0, |root| root.handle);
        let field = nodes().find(|node| node.editable && node.focused);
        Self {
            package: window.package.clone(),
            handles: first..first + nodes().count() as u32,
            field: field.map(|node| NodeRef {
                generation: tree.generation,
                handle: node.handle,
                at: node.bounds.centre(),
            }),
        }
    }
}

/// The field that a keyboard is connected to, from its `EditorInfo`.
#[derive(Serialize, Deserialize)]
struct Editor {
    package: String,
    input_type: i32,
    ime_options: i32,
}

impl Editor {
    /// Go, search, send, next or done. `None` where Enter only starts a new line.
    fn enter_action(&self) -> Option<i32> {
        const NO_ENTER_ACTION: i32 = 0x4000_0000;
        let action = self.ime_options & 0xff;
        ((2..=6).contains(&action) && self.ime_options & NO_ENTER_ACTION == 0).then_some(action)
    }

    fn is_password(&self) -> bool {
        const CLASS_AND_VARIATION: i32 = 0xfff;
        // `InputType`'s text password, visible password, web password and number password.
        matches!(self.input_type & CLASS_AND_VARIATION, 0x81 | 0x91 | 0xe1 | 0x12)
    }
}

#[derive(PartialEq)]
enum Commit {
    Done,
    NoEditor,
    Password,
}

impl Service {
    /// Tries three ways, the most harmless first. Each replaces the whole text, so none can type
    /// it twice.
    pub(super) async fn set_text(&self, named: Option<&NodeRef>, text: &str) -> Result<bool, HostError> {
        let focus = self.input_focus();
        let field = named.or(focus.field.as_ref());
        let before = match self.node(field, json!({"action": "focus"})).await {
            // An app that shows no nodes still connects to the keyboard.
            Err(HostError::Stale) if named.is_none() => {
                return Ok(self.commit_text(&focus, text).await? == Commit::Done);
            }
            focused => focused?,
        };
        if before.password {
            return Ok(false);
        }
        let set = self.node(field, json!({"action": "set_text", "text": text})).await?;
        // A field may reformat what it is given, so any change counts.
        if set.done && (set.text == text || set.text != before.text) {
            return Ok(true);
        }
        // A keyboard's text goes to the focused field of the focused window.
        if named.is_none_or(|named| set.focused && focus.handles.contains(&named.handle)) {
            match self.commit_text(&focus, text).await? {
                Commit::Done => return Ok(true),
                Commit::Password => return Ok(false),
                Commit::NoEditor => {}
            }
        }
        // Some fields show their new text late, which is no reason to destroy the owner's clipboard.
        if set.done {
            return Ok(true);
        }
        self.bridge.ask::<()>(CLIPBOARD, json!({"text": text})).await?;
        self.select(field, &set.text, 0..usize::MAX).await?;
        Ok(self.node(field, json!({"action": "paste"})).await?.done)
    }

    /// As [`set_text`](Self::set_text), but also into a password field, and never by the clipboard.
    pub(super) async fn set_secret(
        &self,
        named: Option<&NodeRef>,
        secret: &Secret,
    ) -> Result<bool, HostError> {
        let focus = self.input_focus();
        let field = named.or(focus.field.as_ref());
        let has_focus = match self.node(field, json!({"action": "focus"})).await {
            Err(HostError::Stale) if named.is_none() => true,
            Err(error) => return Err(error),
            Ok(_) => {
                let set = self.node(field, json!({"action": "set_text", "text": secret.expose()})).await?;
                if set.done {
                    return Ok(true);
                }
                named.is_none_or(|named| set.focused && focus.handles.contains(&named.handle))
            }
        };
        let Some(editor) = self.editor(&focus).await?.filter(|_| has_focus) else { return Ok(false) };
        self.bridge.ask(COMMIT_TEXT, json!({"text": secret.expose(), "editor": editor})).await
    }

    /// Types as a keyboard would. The host does so only if the editor is still the one checked here.
    async fn commit_text(&self, focus: &InputFocus, text: &str) -> Result<Commit, HostError> {
        let Some(editor) = self.editor(focus).await? else { return Ok(Commit::NoEditor) };
        if editor.is_password() {
            return Ok(Commit::Password);
        }
        let done = self.bridge.ask(COMMIT_TEXT, json!({"text": text, "editor": editor})).await?;
        Ok(if done { Commit::Done } else { Commit::NoEditor })
    }

    /// Android counts UTF-16 units, and reports failure for a range that is selected already.
    pub(super) async fn select(
        &self,
        field: Option<&NodeRef>,
        text: &str,
        chars: Range<usize>,
    ) -> Result<(), HostError> {
        let units = |count| text.chars().take(count).map(char::len_utf16).sum::<usize>();
        let args = json!({"action": "select", "start": units(chars.start), "end": units(chars.end)});
        self.node(field, args).await.map(drop)
    }

    pub(super) async fn press_enter(&self) -> Result<bool, HostError> {
        if self.sdk < 30 {
            return Err(HostError::Unsupported);
        }
        let focus = self.input_focus();
        let pressed = match self.node(focus.field.as_ref(), json!({"action": "enter"})).await {
            Err(HostError::Stale) => false,
            state => state?.done,
        };
        if pressed || focus.field.is_some() {
            return Ok(pressed);
        }
        let editor = self.editor(&focus).await?.filter(|editor| !editor.is_password());
        let Some(action) = editor.as_ref().and_then(Editor::enter_action) else { return Ok(false) };
        self.bridge.ask(EDITOR_ACTION, json!({"action": action, "editor": editor})).await
    }

    /// `None` unless it belongs to the app that had the focus at the latest read.
    async fn editor(&self, focus: &InputFocus) -> Result<Option<Editor>, HostError> {
        if self.sdk < 33 {
            return Ok(None);
        }
        let editor: Option<Editor> = self.bridge.ask(EDITOR, json!({})).await?;
        Ok(editor.filter(|editor| editor.package == focus.package))
    }
}
