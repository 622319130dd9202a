//! Checks a saved pack against its own hashes and against the files on disk.

use std::io::ErrorKind;
use std::path::Path;

use assize_core::pack::{Manifest, Pack, SealedFile, id_of};
use assize_core::{Locale, say};
use assize_system::parallel;
use serde_json::Value;

use crate::read;

/// Returns a message for each way in which `pack` differs from its ids or from the files under `dir`.
///
/// `layers` is the JSON of the pack's layers exactly as it was saved.
pub fn verify(pack: &Pack, layers: Value, dir: &Path, locale: Locale) -> Vec<String> {
    let manifest = &pack.layers.l7.manifest;
    let mut differences = Vec::new();
    for (stated, actual) in [(&pack.id, id_of(layers)), (&manifest.id, Manifest::new(manifest.files.clone()).id)] {
        if *stated != actual {
            differences.push(say!(locale, "seal-broken", stated = stated.as_str(), actual = actual));
        }
    }
    differences.extend(differences_on_disk(pack, dir, locale));
    differences
}

/// Returns a message for each file of `pack` that has changed, is missing or cannot be read under `dir`.
pub fn differences_on_disk(pack: &Pack, dir: &Path, locale: Locale) -> Vec<String> {
    let compare = |in_pack: &SealedFile| {
        let path = in_pack.path.as_str();
        match seal_file(path, dir) {
            Ok(on_disk) if on_disk == *in_pack => None,
            Ok(_) => Some(say!(locale, "file-changed", path = path)),
            Err(error) if error.kind() == ErrorKind::NotFound => Some(say!(locale, "file-missing", path = path)),
            Err(error) => Some(format!("{path}: {error}")),
        }
    };
    parallel::map(&pack.layers.l7.manifest.files, parallel::cores(), compare).into_iter().flatten().collect()
}

/// Hashes the regular file at `path` under `dir`. Anything else counts as not found.
pub fn seal_file(path: &str, dir: &Path) -> std::io::Result<SealedFile> {
    let location = dir.join(path);
    // The path is untrusted, and reading a device or a pipe might never end.
    if !std::fs::metadata(&location)?.is_file() {
        return Err(ErrorKind::NotFound.into());
    }
    let (sealed, _) = read::seal(path, &location, 0)?;
    Ok(sealed)
}
