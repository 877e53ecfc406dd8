use crate::{Lease, StepError, StepOutput, Tool, target::quoted};
use schemars::JsonSchema;
use serde::Deserialize;
use tapline_base::{File, Part, Words, words};
use tapline_phone::Ability;

const LARGEST_FILE: u64 = 20 << 20;
const MAX_LISTED: usize = 50;
const STORAGE_ROOTS: [&str; 2] = ["/sdcard/", "/storage/emulated/0/"];

#[derive(Deserialize, JsonSchema)]
pub struct ListFiles {
    folder: Option<String>,
    containing: Option<String>,
}

impl Tool for ListFiles {
    const NAME: &str = "list_files";
    const ONLY_LOOKS: bool = true;
    const DESCRIPTION: &str = "List a shared folder, newest first; with no folder, the folders";
    const NEEDS: Option<Ability> = Some(Ability::Files);

    fn about() -> Words {
        words!("List the files in shared folders", "列出可访问文件夹中的文件")
    }

    fn needs_screen(&self) -> bool {
        false
    }

    async fn run(self, lease: &mut Lease) -> Result<StepOutput, StepError> {
        let doing = words!("list files", "列出文件");
        let Some(folder) = self.folder else {
            return Ok(StepOutput {
                doing,
                found: format!("Folders: {}", shared_folders(lease).join(", ")),
                ..StepOutput::default()
            });
        };
        let mut entries = lease.executor.phone.list_files(&allowed(lease, &folder)?).await?;
        let wanted = self.containing.unwrap_or_default().to_lowercase();
        entries.retain(|entry| !entry.name.starts_with('.') && entry.name.to_lowercase().contains(&wanted));
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.modified));
        let mut found = format!("{} entries, newest first:", entries.len());
        for entry in entries.iter().take(MAX_LISTED) {
            let kind = entry.bytes.map_or("folder".into(), |bytes| format!("{} KB", bytes.div_ceil(1024)));
            found += &format!("\n{:?} {kind}", entry.name);
        }
        Ok(StepOutput { doing, found, ..StepOutput::default() })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct SendFile {
    path: String,
}

impl Tool for SendFile {
    const NAME: &str = "send_file";
    const DESCRIPTION: &str = "Send the owner a file from a shared folder";
    const NEEDS: Option<Ability> = Some(Ability::Files);

    fn about() -> Words {
        words!("Send you a file from a shared folder", "把可访问文件夹中的文件发给你")
    }

    fn needs_screen(&self) -> bool {
        false
    }

    async fn run(self, lease: &mut Lease) -> Result<StepOutput, StepError> {
        let path = allowed(lease, &self.path)?;
        let content = lease.executor.phone.read_file(&path, LARGEST_FILE).await?;
        let name = path.rsplit('/').next().unwrap_or_default().to_owned();
        let shown = quoted(&name);
        let doing = words!("send you {shown}", "把{shown}发给你"; shown);
        Ok(StepOutput { doing, for_owner: Some(Part::File(File { name, content })), ..StepOutput::default() })
    }
}

fn shared_folders(lease: &Lease) -> Vec<String> {
    lease.executor.settings.read().folders.clone()
}

/// The path within shared storage, if it lies in a shared folder. Apps' own data, Tapline's
/// included, is outside that storage or under `Android`.
fn allowed(lease: &Lease, path: &str) -> Result<String, Words> {
    let folders = shared_folders(lease);
    let path = segments(path);
    let inside = |folder: &String| {
        let folder = segments(folder);
        folder.len() <= path.len() && folder.iter().zip(&path).all(|(a, b)| a.eq_ignore_ascii_case(b))
    };
    let hidden = path.iter().any(|name| name.starts_with('.'))
        || path.first().is_some_and(|name| name.eq_ignore_ascii_case("Android"));
    if hidden || !folders.iter().any(inside) {
        let folders = folders.join(", ");
        return Err(words!("Only these folders are shared: {folders}.", "只能访问这些文件夹：{folders}。"));
    }
    Ok(path.join("/"))
}

fn segments(path: &str) -> Vec<&str> {
    let path = path.trim();
    let relative = STORAGE_ROOTS.iter().find_map(|root| path.strip_prefix(root)).unwrap_or(path);
    relative.split(['/', '\\']).filter(|name| !name.is_empty()).collect()
}
