//! The promises of [`Phone`], as one suite that every back end's tests run.

use bytes::Bytes;
use std::{collections::HashSet, error::Error};
use tapline_base::Clock;
use tapline_phone::{Ability, Action, Device, NodeRef, Phone, PhoneError, PixelWatch, Settler};
use tapline_screen::{Node, Rect, Tree};

/// Which promise was broken, or the error that the phone gave.
pub type Outcome<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

/// What a back end can put into a field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Typing {
    AnyText,
    /// The rest must be refused, with the field untouched.
    PlainAscii,
    /// A recording, whose screens show only what was typed back then.
    Nothing,
}

macro_rules! promise {
    ($kept:expr, $($broken:tt)+) => {
        let kept: bool = $kept;
        if !kept {
            return Err(format!($($broken)+).into());
        }
    };
}

/// The phone must be unlocked and show a text field that is not for a password. It is left at
/// Home, with two small files in `Download` if it has files.
pub async fn check(phone: &dyn Phone, clock: &Clock, typing: Typing) -> Outcome {
    phone.wake().await?;
    let device = phone.device().await?;
    promise!(!device.name.is_empty() && !device.locale.is_empty(), "a device says what it is: {device:?}");
    let pixels = PixelWatch::default();
    let suite = Suite { phone, settler: Settler { phone, clock, pixels: &pixels }, device };
    suite.trees().await?;
    suite.screenshots().await?;
    suite.old_nodes().await?;
    if typing != Typing::Nothing {
        suite.typing(typing).await?;
    }
    if suite.device.can(Ability::Clipboard) {
        suite.clipboard().await?;
    }
    suite.files().await?;
    suite.apps().await
}

struct Suite<'a> {
    phone: &'a dyn Phone,
    settler: Settler<'a>,
    device: Device,
}

impl Suite<'_> {
    async fn look(&self) -> Outcome<Tree> {
        Ok(self.settler.look().await?)
    }

    /// Acts on the field, and returns what it then holds.
    async fn edit(&self, action: impl FnOnce(NodeRef) -> Action) -> Outcome<String> {
        let before = self.look().await?;
        let after = self.settler.act(&action(field(&before)?.0), &before).await?;
        Ok(field(&after)?.1.text.clone())
    }

    async fn set_text(&self, text: &str) -> Outcome<String> {
        self.edit(|field| Action::SetText { field: Some(field), text: text.into() }).await
    }

    async fn trees(&self) -> Outcome {
        let (first, second) = (self.look().await?, self.look().await?);
        promise!(second.generation > first.generation, "each read has a new generation");
        promise!(first.fingerprint() == second.fingerprint(), "reading does not change the screen");
        promise!(!Rect::from(first.size).is_empty(), "a tree states the display's size");
        promise!(first.foreground().is_some_and(|app| !app.package.is_empty()), "a window names its app");
        let handles: HashSet<_> = first.nodes().map(|node| node.handle).collect();
        promise!(handles.len() == first.nodes().count(), "handles are unique within a tree");
        Ok(())
    }

    async fn screenshots(&self) -> Outcome {
        if !self.device.can(Ability::Screenshot) {
            return refused(self.phone.screenshot().await, "a screenshot, without that ability");
        }
        // The second has to wait its turn, not fail.
        for _ in 0..2 {
            let picture = self.phone.screenshot().await?;
            let (size, screen) = (picture.size, self.device.size);
            promise!(picture.rgba.len() as i64 == Rect::from(size).area() * 4, "four bytes a pixel");
            let skew = (size.width * screen.height).abs_diff(size.height * screen.width);
            promise!(
                size.width > 0 && skew <= screen.width + screen.height,
                "{size:?} is not shaped as {screen:?}"
            );
        }
        Ok(())
    }

    async fn old_nodes(&self) -> Outcome {
        let old = field(&self.look().await?)?.0;
        let before = self.look().await?;
        let result = self.phone.act(&Action::SetText { field: Some(old), text: "late".into() }).await;
        promise!(result == Err(PhoneError::Stale), "a node of an older tree is stale, not {result:?}");
        promise!(self.look().await?.fingerprint() == before.fingerprint(), "a stale action does nothing");
        Ok(())
    }

    async fn typing(&self, typing: Typing) -> Outcome {
        for text in ["hello", "", r#"-n it's "100%s" & $5; `id` $(id) \ *  %"#, "kept"] {
            let held = self.set_text(text).await?;
            promise!(held == text, "typed {text:?}, but the field holds {held:?}");
        }
        for text in ["周一：\"面条\"", "one\ntwo", "it's 👨‍👩‍👧 & $5"] {
            let result = self.set_text(text).await;
            let held = field(&self.look().await?)?.1.text.clone();
            if typing == Typing::AnyText {
                promise!(result? == text, "typed {text:?}, but the field holds {held:?}");
            } else {
                promise!(result.is_err() && held == "kept", "{text:?} must be refused, but left {held:?}");
            }
        }
        let held = self.edit(|_| Action::SetText { field: None, text: "at the focus".into() }).await?;
        promise!(held == "at the focus", "with no field, text replaces the focused one's, not {held:?}");
        Ok(())
    }

    async fn clipboard(&self) -> Outcome {
        self.set_text("😀面条 ok").await?;
        self.edit(|field| Action::Select { field, start: 1, end: 3 }).await?;
        self.edit(Action::Copy).await?;
        self.set_text("").await?;
        let held = self.edit(Action::Paste).await?;
        promise!(held == "面条", "a selection counts characters, and is what is pasted, not {held:?}");
        Ok(())
    }

    async fn files(&self) -> Outcome {
        let phone = self.phone;
        if !self.device.can(Ability::Files) {
            return refused(phone.list_files("Download").await, "a listing, without that ability");
        }
        let (name, content) = ("-it's $5 报告.bin", (0..=255).collect::<Bytes>());
        let first = phone.save_download(name, content.clone()).await?;
        let second = phone.save_download(name, "other".into()).await?;
        promise!(first != second && second.starts_with("Download/"), "{second} must lie beside {first}");
        promise!(phone.read_file(&first, 256).await? == content, "a file comes back byte for byte");
        let listed = phone.list_files("Download").await?;
        let is_first = |file: &&tapline_phone::FileEntry| format!("Download/{}", file.name) == first;
        promise!(
            listed.iter().find(is_first).and_then(|file| file.bytes) == Some(256),
            "{first} in {listed:?}"
        );
        refused(phone.read_file(&first, 255).await, "a file over the limit")?;
        refused(phone.read_file("Download/no such file", 256).await, "a missing file")?;
        refused(phone.list_files("No such folder").await, "a missing folder")?;
        refused(phone.list_files("Download/../..").await, "a path out of shared storage")
    }

    async fn apps(&self) -> Outcome {
        let apps = self.phone.apps().await?;
        let packages: HashSet<_> = apps.iter().map(|app| &app.package).collect();
        promise!(packages.len() == apps.len(), "each app is listed once: {apps:?}");
        promise!(apps.iter().all(|app| !app.label.is_empty()), "each app has a label: {apps:?}");
        let launch = |package: &str| Action::Launch { package: package.into() };
        refused(self.phone.act(&launch("org.example.absent")).await, "an app that is not installed")?;
        let package = &apps.first().ok_or("a phone has apps")?.package;
        let opened = self.settler.act(&launch(package), &self.look().await?).await?;
        promise!(
            opened.foreground().is_some_and(|app| app.package == *package),
            "{package} comes to the front"
        );
        self.settler.go_home(&opened).await?;
        Ok(())
    }
}

fn field(tree: &Tree) -> Outcome<(NodeRef, &Node)> {
    let node =
        tree.nodes().find(|node| node.editable && !node.password).ok_or("the screen has no text field")?;
    Ok((NodeRef { generation: tree.generation, handle: node.handle, at: node.bounds.centre() }, node))
}

fn refused<T>(result: Result<T, PhoneError>, what: &str) -> Outcome {
    promise!(matches!(result, Err(PhoneError::Failed(_))), "{what} must fail, and leave the phone usable");
    Ok(())
}
