//! Checking a saved pack against its seal and against the disk.

use std::io::ErrorKind;
use std::path::Path;

use assize_core::pack::{Manifest, Pack, SealedFile, id_of};
use assize_core::{Locale, say};
use assize_system::parallel;
use serde_json::Value;

/// Each way in which the pack, whose layers were saved as `layers`, differs from its ids or from the files under `dir`.
pub fn verify(pack: &Pack, layers: Value, dir: &Path, locale: Locale) -> Vec<String> {
    let manifest = &pack.layers.l7.manifest;
    let ids = [(&pack.id, id_of(layers)), (&manifest.id, Manifest::new(manifest.files.clone()).id)];
    let broken = ids.into_iter().filter(|(stated, actual)| *stated != actual);
    let broken = broken.map(|(stated, actual)| say!(locale, "seal-broken", stated = stated.as_str(), actual = actual));
    broken.chain(differences_on_disk(pack, dir, locale)).collect()
}

pub fn differences_on_disk(pack: &Pack, dir: &Path, locale: Locale) -> Vec<String> {
    let compare = |sealed: &SealedFile| {
        let path = sealed.path.as_str();
        match self::sealed(path, dir) {
            Ok(on_disk) => (on_disk != *sealed).then(|| say!(locale, "file-changed", path = path)),
            Err(error) if error.kind() == ErrorKind::NotFound => Some(say!(locale, "file-missing", path = path)),
            Err(error) => Some(format!("{path}: {error}")),
        }
    };
    parallel::map(&pack.layers.l7.manifest.files, parallel::cores(), compare).into_iter().flatten().collect()
}

/// The seal of a file under `dir`. Its name may come from anywhere, and a device or a pipe would never end.
pub fn sealed(path: &str, dir: &Path) -> std::io::Result<SealedFile> {
    let location = dir.join(path);
    std::fs::metadata(&location)?.is_file().then_some(()).ok_or(ErrorKind::NotFound)?;
    Ok(super::source::seal(path, &location, 0)?.0)
}
