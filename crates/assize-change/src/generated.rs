//! The files that the base's `.gitattributes` calls generated or vendored.

use std::collections::BTreeSet;

use assize_core::text::decode;
use assize_git::{ChangedFile, GitError, Mode, ObjectId, Repository};
use assize_syntax::file_name;

use crate::file::MAX_TEXT_BYTES;
use crate::paths::{automatic_place, folders_above};

const VENDORED: &str = "linguist-vendored";
const ATTRIBUTES: [&str; 3] = ["linguist-generated", VENDORED, "gitlab-generated"];

/// Those of the old and new names of `files` that are such in the commit `base`.
///
/// A file that tools obey by its name is never among them.
pub(crate) fn among(
    repository: &Repository,
    base: ObjectId,
    files: &[ChangedFile],
) -> Result<BTreeSet<String>, GitError> {
    let names = files.iter().flat_map(|file| file.renamed_from.iter().chain([&file.path]));
    let paths: Vec<&str> = names.map(String::as_str).filter(|path| automatic_place(path).is_none()).collect();
    let (mut found, mut marks_any) = (Vec::new(), false);
    for folder in paths.iter().copied().flat_map(folders_above).collect::<BTreeSet<_>>() {
        let path = format!("{folder}.gitattributes");
        let Some(entry) = repository.entry(base, &path)?.filter(|entry| entry.mode != Mode::Submodule) else {
            continue;
        };
        marks_any |= decode(&repository.blob(entry.id, MAX_TEXT_BYTES)?).lines().any(|line| marking(line).is_some());
        found.push(path);
    }
    let found: Vec<&str> = found.iter().map(String::as_str).collect();
    if !marks_any {
        return Ok(BTreeSet::new());
    }
    let made_up: BTreeSet<String> = paths.iter().flat_map(|path| ATTRIBUTES.map(|name| stand_in(path, name))).collect();
    let asked: Vec<&str> = paths.iter().copied().chain(made_up.iter().map(String::as_str)).collect();
    let set = repository.attributes(base, &found, &ATTRIBUTES, &asked)?;
    let counts = |(path, name): &&(String, String)| !set.contains(&(stand_in(path, name), name.clone()));
    Ok(set.iter().filter(counts).map(|(path, _)| path.clone()).collect())
}

/// A made-up file at the root. If it has the attribute too, the pattern is too wide to say anything of `path`.
///
/// `* linguist-vendored` and `*.js linguist-vendored` are common ways to choose the language that a forge shows.
fn stand_in(path: &str, attribute: &str) -> String {
    match file_name(path).rsplit_once('.').filter(|_| attribute == VENDORED) {
        Some((_, ending)) => format!("any-file.{ending}"),
        None => "any-file".to_owned(),
    }
}

/// Whether a line of `.gitattributes` sets one of the attributes or only takes one back, if it does either.
pub fn marking(line: &str) -> Option<bool> {
    let words = line.split_whitespace().skip(1).filter(|_| !line.trim_start().starts_with('#'));
    let own = words.filter(|word| ATTRIBUTES.iter().any(|attribute| word.contains(attribute)));
    own.map(|word| ATTRIBUTES.contains(&word.trim_end_matches("=true"))).max()
}
