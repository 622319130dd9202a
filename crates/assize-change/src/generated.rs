//! Finds the files that the base's `.gitattributes` marks as generated or vendored.

use std::collections::BTreeSet;

use assize_core::text::decode;
use assize_git::{ChangedFile, GitError, Mode, ObjectId, Repository};
use assize_syntax::file_name;

use crate::file::MAX_TEXT_BYTES;
use crate::paths::{auto_load_location, folders_above};

const VENDORED: &str = "linguist-vendored";
const ATTRIBUTES: [&str; 3] = ["linguist-generated", VENDORED, "gitlab-generated"];

/// Returns the old and new paths of `files` that the commit `base` marks as generated or vendored.
///
/// A file that tools load automatically, such as a CI workflow, is never included.
pub(crate) fn find(
    repository: &Repository,
    base: ObjectId,
    files: &[ChangedFile],
) -> Result<BTreeSet<String>, GitError> {
    let all_paths = files.iter().flat_map(|file| file.renamed_from.iter().chain([&file.path]));
    let paths: Vec<&str> = all_paths.map(String::as_str).filter(|path| auto_load_location(path).is_none()).collect();

    let mut attribute_files = Vec::new();
    let mut has_marking = false;
    for folder in paths.iter().copied().flat_map(folders_above).collect::<BTreeSet<_>>() {
        let path = format!("{folder}.gitattributes");
        let Some(entry) = repository.entry(base, &path)?.filter(|entry| entry.mode != Mode::Submodule) else {
            continue;
        };
        let content = repository.blob(entry.id, MAX_TEXT_BYTES)?;
        has_marking |= decode(&content).lines().any(|line| marking(line).is_some());
        attribute_files.push(path);
    }
    if !has_marking {
        return Ok(BTreeSet::new());
    }

    let attribute_files: Vec<&str> = attribute_files.iter().map(String::as_str).collect();
    let probes: BTreeSet<String> =
        paths.iter().flat_map(|path| ATTRIBUTES.map(|name| probe_path(path, name))).collect();
    let queried: Vec<&str> = paths.iter().copied().chain(probes.iter().map(String::as_str)).collect();
    let marked = repository.attributes(base, &attribute_files, &ATTRIBUTES, &queried)?;
    let specifically_marked =
        marked.iter().filter(|(path, attribute)| !marked.contains(&(probe_path(path, attribute), attribute.clone())));
    Ok(specifically_marked.map(|(path, _)| path.clone()).collect())
}

/// Returns a made-up path at the root. If it has `attribute` too, the pattern is too broad to say anything of `path`.
///
/// Projects often write `* linguist-vendored` or `*.js linguist-vendored` only to choose the language that a forge
/// displays.
fn probe_path(path: &str, attribute: &str) -> String {
    match file_name(path).rsplit_once('.') {
        Some((_, extension)) if attribute == VENDORED => format!("any-file.{extension}"),
        _ => "any-file".to_owned(),
    }
}

/// Says what a line of `.gitattributes` does with the attributes for generated and vendored files.
///
/// Returns `Some(true)` if the line sets one, `Some(false)` if it only unsets some, and `None` if it mentions none.
pub fn marking(line: &str) -> Option<bool> {
    if line.trim_start().starts_with('#') {
        return None;
    }
    let settings = line.split_whitespace().skip(1);
    let relevant = settings.filter(|setting| ATTRIBUTES.iter().any(|attribute| setting.contains(attribute)));
    relevant.map(|setting| ATTRIBUTES.contains(&setting.trim_end_matches("=true"))).max()
}
