//! Finds the dependencies that are installed in the work tree, and makes them appear in its copy.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Component, Path, PathBuf};

use assize_system::create_folders;

use super::local_packages;
use super::paths::{Relocation, entries, is_free, link_inside};
use crate::Settings;

const PACKAGE_FOLDERS: [&str; 2] = ["node_modules", "vendor"];
const VIRTUAL_ENVIRONMENTS: [&str; 3] = [".venv", "venv", "env"];
/// Installing a Python project writes these into its package, which then cannot be imported without them.
const VERSION_FILES: [&str; 2] = ["_version.py", "__version__.py"];
/// Tools write to these in `node_modules`. What they hold was made from the work tree.
const CACHE_PREFIXES: [&str; 3] = [".cache", ".tmp", ".vite"];
/// The folders of links and loaders that refer to the project by a relative path. So does any `@scope`.
const REFER_TO_PROJECT: [&str; 3] = [".bin", "bin", "composer"];

/// Paths from the project's root that git does not track.
#[derive(Default)]
pub(super) struct Installed {
    work_tree: PathBuf,
    /// Folders of packages, some of which may be links to the project's own.
    packages: Vec<PathBuf>,
    virtual_environments: Vec<PathBuf>,
    /// Version files, and what the operator has named.
    others: Vec<PathBuf>,
}

impl Installed {
    pub fn find(settings: &Settings, relocation: &Relocation, tracked: &[PathBuf]) -> Self {
        let Some(work_tree) = &relocation.work_tree else { return Self::default() };
        let root = Path::new("");
        let folders: BTreeSet<&Path> = tracked.iter().flat_map(|file| file.ancestors().skip(1)).chain([root]).collect();
        let files: BTreeSet<&Path> = tracked.iter().map(PathBuf::as_path).collect();
        // A link on the way could be the change's own, and lead anywhere.
        let is_untracked = |path: &PathBuf| {
            let parent = work_tree.join(path.parent().unwrap_or(root));
            work_tree.join(path).exists()
                && !folders.contains(path.as_path())
                && !path.ancestors().any(|above| files.contains(above))
                && parent.canonicalize().is_ok_and(|real| real == parent)
        };
        let in_each_folder = |names: &[&str]| -> Vec<PathBuf> {
            folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name))).collect()
        };

        let mut packages = in_each_folder(&PACKAGE_FOLDERS);
        packages.retain(|path| is_untracked(path) && is_package_folder(&work_tree.join(path)));

        let active = settings.path_in("VIRTUAL_ENV").and_then(|path| Some(relocation.inside(&path)?.to_owned()));
        let mut virtual_environments: Vec<PathBuf> = active.into_iter().collect();
        virtual_environments.extend(in_each_folder(&VIRTUAL_ENVIRONMENTS));
        virtual_environments.retain(|path| is_untracked(path) && work_tree.join(path).join("pyvenv.cfg").is_file());

        let mut others = in_each_folder(&VERSION_FILES);
        others.retain(|path| is_untracked(path) && !work_tree.join(path).is_symlink());
        for path in &settings.readable {
            let parts = relocation.inside(path).unwrap_or(path).components().filter(|part| *part != Component::CurDir);
            let path: PathBuf = parts.collect();
            if path.components().all(|part| matches!(part, Component::Normal(_))) && is_untracked(&path) {
                others.push(path);
            }
        }
        Self { work_tree: work_tree.clone(), packages, virtual_environments, others }
    }

    /// Where they are in the work tree.
    pub fn sources(&self) -> Vec<PathBuf> {
        let all = self.packages.iter().chain(&self.virtual_environments).chain(&self.others);
        all.map(|path| self.work_tree.join(path)).collect()
    }

    /// The address of a private package index may hold its password.
    pub fn files_with_tokens(&self) -> impl Iterator<Item = PathBuf> {
        self.virtual_environments.iter().map(|path| self.work_tree.join(path).join("pip.conf"))
    }

    /// These link to a Python that may be installed anywhere.
    pub fn python_program_folders(&self) -> impl Iterator<Item = PathBuf> {
        self.virtual_environments.iter().map(|path| self.work_tree.join(path).join("bin"))
    }

    /// The folders in `copy` that hold the programs of the whole project's dependencies.
    pub fn program_folders(&self, copy: &Path) -> Vec<PathBuf> {
        let is_at_root = |path: &&PathBuf| path.components().count() == 1;
        let python = self.virtual_environments.iter().find(is_at_root).map(|path| path.join("bin"));
        let node = self.packages.iter().find(|path| *path == Path::new("node_modules")).map(|path| path.join(".bin"));
        python.into_iter().chain(node).map(|path| copy.join(path)).collect()
    }

    pub fn link(&self, copy: &Path, relocation: &Relocation) -> io::Result<()> {
        for path in self.packages.iter().filter(|path| is_free(copy, path)) {
            mirror(&self.work_tree.join(path), &copy.join(path), relocation, true)?;
        }
        for path in self.packages.iter().filter(|path| path.ends_with("node_modules")) {
            local_packages::link(&self.work_tree.join(path), copy, relocation)?;
        }
        for path in self.virtual_environments.iter().chain(&self.others) {
            link_inside(copy, path, &self.work_tree.join(path))?;
        }
        Ok(())
    }
}

/// It may be a link to packages that are shared with other checkouts, but not to any other folder.
fn is_package_folder(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| real.is_dir() && real.file_name() == path.file_name())
}

/// Makes a folder of links to the packages in `source`.
///
/// One link to all of `source` would not do: a workspace's link in it would lead back into the work tree.
fn mirror(source: &Path, target: &Path, relocation: &Relocation, is_top: bool) -> io::Result<()> {
    create_folders(target)?;
    for entry in entries(source) {
        let Some(name) = entry.file_name() else { continue };
        let mirrored = target.join(name);
        let name = name.to_string_lossy();
        if is_top && CACHE_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
            continue;
        }
        if entry.is_symlink() {
            symlink(relocation.apply(&fs::read_link(&entry)?), mirrored)?;
        } else if entry.is_file() {
            // A script finds the project from its own real path.
            fs::copy(&entry, mirrored)?;
        } else if is_top && (name.starts_with('@') || REFER_TO_PROJECT.contains(&name.as_ref())) {
            mirror(&entry, &mirrored, relocation, false)?;
        } else {
            symlink(&entry, mirrored)?;
        }
    }
    Ok(())
}
