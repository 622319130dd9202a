//! Finds the programs on `PATH`, the files that they need beside them, and the caches of downloaded packages.
//!
//! Many tools keep a token next to their `bin`, as `~/.cargo` and `~/.docker` do. So the folder above a `bin` is not
//! readable just for being there.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use assize_system::is_executable;

use super::installed::Installed;
use super::paths::{Relocation, entries};
use super::variables::{PATH_LISTS, TOOLCHAIN_HOMES, go_modules};
use super::{cargo, system};
use crate::Settings;

/// What a program usually needs beside its `bin`.
const BESIDE_BIN: [&str; 6] = ["lib", "lib64", "libexec", "include", "share", "pyvenv.cfg"];

/// A folder with one of these is an installation as a whole: of conda, Go, a JDK, Homebrew, Volta, or a manager of
/// versions such as pyenv.
const MARKS_OF_INSTALLATION: [&str; 6] = ["conda-meta", "pkg/tool", "bin/javac", "Cellar", "tools/image", "shims"];

/// What tools look for in the home folder when no variable says otherwise.
const IN_HOME: [&str; 4] = [".cache/node/corepack", ".rustup", ".local/lib", ".tool-versions"];

pub(super) struct Toolchains {
    /// Sorted, so that a folder comes before what is in it.
    pub paths: BTreeSet<PathBuf>,
    /// The home folder and `~/.local`. They have a `bin`, and all else in them is private.
    personal: Vec<PathBuf>,
    searched: BTreeSet<PathBuf>,
}

impl Toolchains {
    fn empty(settings: &Settings) -> Self {
        let personal = [settings.path_in("HOME"), settings.in_home(".local")].into_iter().flatten();
        let personal = personal.flat_map(|folder| folder.canonicalize()).collect();
        Self { paths: BTreeSet::new(), personal, searched: BTreeSet::new() }
    }

    pub fn find(settings: &Settings, relocation: &Relocation, installed: &Installed) -> Self {
        let mut found = Self::empty(settings);
        // The change controls what is tracked, so a link in the work tree must not open anything.
        let outside = |name: &&str| settings.paths_in(name).into_iter().filter(|path| !relocation.contains(path));
        for folder in outside(&"PATH").chain(installed.python_program_folders()) {
            found.add_program_folder(&folder);
        }
        found.paths.extend(TOOLCHAIN_HOMES.iter().chain(&PATH_LISTS).flat_map(outside));
        found.paths.extend(IN_HOME.iter().filter_map(|path| settings.in_home(path)));
        found.paths.extend(cargo::caches(settings));
        found.paths.extend(go_modules(settings));
        found
    }

    /// For a command that names its program by an absolute path.
    pub fn of_program(settings: &Settings, program: &Path) -> Self {
        let mut found = Self::empty(settings);
        if let Some(folder) = program.parent().filter(|folder| is_bin(folder)) {
            found.add_program_folder(folder);
        }
        found.add_program(program);
        found
    }

    fn add_program_folder(&mut self, folder: &Path) {
        if !self.searched.insert(folder.to_owned()) {
            return;
        }
        self.paths.insert(folder.to_owned());
        if let Some(prefix) = folder.parent()
            && is_bin(folder)
            && !system::has_program(folder)
        {
            self.add_prefix(prefix);
        }
        for link in entries(folder).filter(|entry| entry.is_symlink()) {
            self.add_program(&link);
        }
    }

    /// Adds the executable that `path` leads to, as pipx and npm install them, with its own installation.
    fn add_program(&mut self, path: &Path) {
        let Ok(program) = path.canonicalize() else { return };
        if !is_executable(&program) || system::has_program(&program) {
            return;
        }
        if let Some(packages) = program.ancestors().filter(|folder| folder.ends_with("node_modules")).last() {
            self.paths.insert(packages.to_owned());
        } else if let Some(folder) = program.parent().filter(|folder| is_bin(folder)) {
            self.add_program_folder(folder);
        } else {
            self.paths.insert(program);
        }
    }

    /// Adds what belongs to the programs in `prefix/bin`.
    fn add_prefix(&mut self, prefix: &Path) {
        if prefix.canonicalize().is_ok_and(|real| self.personal.contains(&real)) {
            return;
        }
        if MARKS_OF_INSTALLATION.iter().any(|mark| prefix.join(mark).exists()) {
            self.paths.insert(prefix.to_owned());
        } else {
            self.paths.extend(BESIDE_BIN.iter().map(|name| prefix.join(name)));
        }
    }
}

fn is_bin(folder: &Path) -> bool {
    ["bin", "sbin", "shims"].iter().any(|name| folder.ends_with(name))
}
