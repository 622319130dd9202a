//! Reads the instruction files that a repository keeps for coding agents, such as `AGENTS.md`.

use std::collections::{BTreeMap, BTreeSet};

use assize_core::text::decode;
use assize_host::Refusal;

use crate::commit::Commit;
use crate::source::FileSource;

const REPOSITORY_FILES: [&str; 3] = ["AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md"];
const FOLDER_FILES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];

/// An instruction file.
pub struct Instructions {
    /// The path at which the file was found.
    pub name: String,
    /// The path at which the text is stored. It differs from `name` if the file is a symbolic link.
    pub target: String,
    pub text: String,
}

/// Reads the instruction files that apply to the whole repository.
pub(crate) fn read_repository_wide(source: &FileSource) -> Result<Vec<Instructions>, Refusal> {
    read_files(source, &REPOSITORY_FILES)
}

/// Reads the instruction files that `base` has in each of `folders`, and returns them by folder.
///
/// Each folder ends in a slash. The root, which is the empty string, is skipped.
pub fn instructions_in(base: &Commit, folders: BTreeSet<&str>) -> Result<BTreeMap<String, Vec<Instructions>>, Refusal> {
    let source = FileSource::Commit(base.clone());
    let mut by_folder = BTreeMap::new();
    for folder in folders.into_iter().filter(|folder| !folder.is_empty()) {
        let files = read_files(&source, &FOLDER_FILES.map(|name| format!("{folder}{name}")))?;
        if !files.is_empty() {
            by_folder.insert(folder.to_owned(), files);
        }
    }
    Ok(by_folder)
}

/// Reads the files at `paths`, skipping any that is missing, empty or a duplicate of an earlier one.
fn read_files(source: &FileSource, paths: &[impl AsRef<str>]) -> Result<Vec<Instructions>, Refusal> {
    let mut files: Vec<Instructions> = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        let content = match source.read(path) {
            // Other tools share these files, so a broken link among them must not stop a review.
            Err(Refusal::Usage(_)) => None,
            other => other?,
        };
        let text = decode(&content.unwrap_or_default()).replace("\r\n", "\n").trim().to_owned();
        if !text.is_empty() && files.iter().all(|earlier| earlier.text != text) {
            files.push(Instructions { name: path.to_owned(), target: source.resolve_links(path)?, text });
        }
    }
    Ok(files)
}
