//! Points a `file:` dependency at the tree under test. Yarn and pnpm install a snapshot of its folder, which goes stale.

use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::Value;

use super::paths::{Relocation, link_inside};

const SECTIONS: [&str; 3] = ["dependencies", "devDependencies", "optionalDependencies"];

/// `modules` is a `node_modules` of the work tree, which has been mirrored in `copy`.
pub(super) fn link(modules: &Path, copy: &Path, relocation: &Relocation) -> io::Result<()> {
    let Some(project) = modules.parent() else { return Ok(()) };
    for (name, folder) in file_dependencies(&project.join("package.json")) {
        let installed = modules.join(&name);
        let (Ok(snapshot), Ok(source)) = (installed.canonicalize(), project.join(folder).canonicalize()) else {
            continue;
        };
        let (Some(place), Some(package)) = (relocation.inside(&installed), relocation.inside(&source)) else {
            continue;
        };
        if snapshot == source || !copy.join(package).is_dir() || !is_mirrored(copy, place) {
            continue;
        }
        fs::remove_file(copy.join(place))?;
        symlink(copy.join(package), copy.join(place))?;
        // The package's own dependencies. pnpm keeps them beside the snapshot, and Yarn inside it.
        let beside = snapshot.ancestors().find(|folder| folder.ends_with("node_modules"));
        let own = match beside {
            Some(beside) if installed.is_symlink() => beside.to_owned(),
            _ => snapshot.join("node_modules"),
        };
        link_inside(copy, &package.join("node_modules"), &own)?;
    }
    Ok(())
}

/// Whether `place` is a link with no other link on the way to it. The change has written the name that it ends with.
fn is_mirrored(copy: &Path, place: &Path) -> bool {
    let place = copy.join(place);
    place.is_symlink() && place.parent().is_some_and(|folder| folder.canonicalize().is_ok_and(|real| real == folder))
}

/// The name and the folder of each. There are none if the manifest cannot be read.
fn file_dependencies(manifest: &Path) -> Vec<(String, String)> {
    let text = if manifest.is_file() { fs::read_to_string(manifest).unwrap_or_default() } else { String::new() };
    let manifest: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
    let all = SECTIONS.iter().filter_map(|section| manifest[section].as_object()).flatten();
    all.filter_map(|(name, version)| Some((name.clone(), version.as_str()?.strip_prefix("file:")?.to_owned())))
        .collect()
}
