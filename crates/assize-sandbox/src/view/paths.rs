//! Operations on paths: from the work tree to its copy, a folder without some of its parts, and links.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use assize_system::create_folders;

/// Turns a path in the work tree into the same path in its copy.
pub(super) struct Relocation {
    /// With its links resolved.
    pub work_tree: Option<PathBuf>,
    copy: PathBuf,
}

impl Relocation {
    pub fn new(work_tree: Option<&Path>, copy: &Path) -> io::Result<Self> {
        Ok(Self { work_tree: work_tree.map(Path::canonicalize).transpose()?, copy: copy.to_owned() })
    }

    /// The part of an absolute `path` that is inside the work tree. It may reach the work tree through a link.
    pub fn inside<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        let work_tree = self.work_tree.as_ref()?;
        let is_work_tree =
            |folder: &&Path| folder.is_absolute() && folder.canonicalize().is_ok_and(|real| real == *work_tree);
        path.strip_prefix(path.ancestors().find(is_work_tree)?).ok()
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.inside(path).is_some()
    }

    /// Any path outside the work tree stays as it is.
    pub fn apply(&self, path: &Path) -> PathBuf {
        self.inside(path).map_or_else(|| path.to_owned(), |inside| self.copy.join(inside))
    }
}

/// Returns the real paths that cover all of `paths`, except for the `hidden` ones.
///
/// Landlock can only allow a whole folder. So a folder with a hidden path in it gives way to its other entries.
pub(super) fn without<'p>(paths: impl IntoIterator<Item = &'p PathBuf>, hidden: &[PathBuf]) -> Vec<PathBuf> {
    let mut pending: Vec<PathBuf> = paths.into_iter().flat_map(fs::canonicalize).collect();
    let mut kept = BTreeSet::new();
    while let Some(path) = pending.pop() {
        if hidden.contains(&path) {
            continue;
        }
        if hidden.iter().any(|hidden| hidden.starts_with(&path)) {
            pending.extend(entries(&path).filter(|entry| !entry.is_symlink()));
        } else {
            kept.insert(path);
        }
    }
    kept.into_iter().collect()
}

/// The paths in `folder`. There are none if it cannot be listed.
pub(super) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Whether `path` can be created in `root`: nothing is there yet, and no link or file is on the way to it.
pub(super) fn is_free(root: &Path, path: &Path) -> bool {
    let is_in_the_way = |folder: &Path| root.join(folder).symlink_metadata().is_ok_and(|found| !found.is_dir());
    !path.ancestors().any(is_in_the_way) && !root.join(path).exists()
}

/// Makes `path` in `root` a link to `target`, if that exists and the place is free.
pub(super) fn link_inside(root: &Path, path: &Path, target: &Path) -> io::Result<()> {
    if !target.exists() || !is_free(root, path) {
        return Ok(());
    }
    let link = root.join(path);
    create_folders(link.parent().unwrap_or(root))?;
    symlink(target, link)
}
