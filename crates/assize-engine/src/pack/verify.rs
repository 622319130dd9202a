//! Checking a saved pack against its seal and against the disk.

use std::io::ErrorKind;
use std::path::Path;

use assize_core::pack::{Manifest, Pack, SealedFile, id_of};
use assize_core::{Locale, say};
use assize_process::parallel;
use serde_json::Value;

/// Each way in which the pack, whose layers were saved as `layers`, differs from its ids or from the files under `dir`.
pub(crate) fn verify(pack: &Pack, layers: Value, dir: &Path, locale: Locale) -> Vec<String> {
    let manifest = &pack.layers.l7.manifest;
    let ids = [(&pack.id, id_of(layers)), (&manifest.id, Manifest::new(manifest.files.clone()).id)];
    let broken = ids.into_iter().filter(|(stated, actual)| *stated != actual);
    let broken = broken.map(|(stated, actual)| say!(locale, "seal-broken", stated = stated.as_str(), actual = actual));
    let compare = |sealed: &SealedFile| {
        let (path, location) = (sealed.path.as_str(), dir.join(&sealed.path));
        // The pack may come from anywhere, and a device or a pipe would never end.
        let regular = std::fs::metadata(&location)
            .and_then(|found| found.is_file().then_some(()).ok_or(ErrorKind::NotFound.into()));
        match regular.and_then(|()| super::source::seal(path, &location, 0)) {
            Ok((on_disk, _)) => (on_disk != *sealed).then(|| say!(locale, "file-changed", path = path)),
            Err(error) if error.kind() == ErrorKind::NotFound => Some(say!(locale, "file-missing", path = path)),
            Err(error) => Some(format!("{path}: {error}")),
        }
    };
    broken.chain(parallel::map(&manifest.files, parallel::cores(), compare).into_iter().flatten()).collect()
}
