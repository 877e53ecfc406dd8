//! `tapline screen --from`: a dump or a picture, as a model would be shown it.

use crate::{failure::Failure, options::Options, output::Output, reader};
use std::{fs::File, io::Read, path::Path};
use tapline_base::{Words, words};
use tapline_screen::{Picture, Screen, Tree, read_dump};

/// Above the largest dump or picture that is taken, so that its reader is the one to refuse.
const FILE_BYTES: u64 = 80 << 20;

pub async fn show(options: &Options, output: Output, file: &Path, json: bool) -> Result<(), Failure> {
    let screen = Screen::new(read_tree(options, file).await.map_err(Failure::Usage)?);
    if json {
        output.json(&serde_json::json!(screen));
    } else {
        output.print(screen.text());
    }
    Ok(())
}

async fn read_tree(options: &Options, file: &Path) -> Result<Tree, Words> {
    let name = file.display();
    let in_file = |why: Words| words!("{name}: {why}", "{name}：{why}"; why);
    let mut content = Vec::new();
    File::open(file)
        .and_then(|file| file.take(FILE_BYTES).read_to_end(&mut content))
        .map_err(|error| in_file(words!("Cannot read it: {error}", "无法读取：{error}")))?;
    if !Picture::is_file(&content) {
        return read_dump(&content).map_err(in_file);
    }
    let picture = Picture::decode(&content).map_err(in_file)?;
    drop(content);
    let size = picture.size;
    crate::heap::reuse_large_blocks();
    let (reader, _) = reader::open(options)?;
    Ok(Tree::of_labels(size, reader.read(picture, size.into()).await?))
}
