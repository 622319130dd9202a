//! Finds the locked versions of the libraries that a changed file imports.

use std::collections::{BTreeSet, HashMap};

use assize_scan::LockedVersions;
use assize_syntax::{Ecosystem, folder};

use crate::{FileChange, PathClass, Workspace};

/// Looks up the libraries of changed files. Each lockfile is read once.
pub struct Libraries<'w> {
    workspace: &'w Workspace,
    by_folder: HashMap<(Ecosystem, &'w str), Vec<LockedVersions>>,
}

impl<'w> Libraries<'w> {
    pub fn new(workspace: &'w Workspace) -> Self {
        Self { workspace, by_folder: HashMap::new() }
    }

    /// Returns `name version` for each library that `file` imports, from the nearest folder that has a lockfile.
    pub fn of(&mut self, file: &'w FileChange) -> BTreeSet<String> {
        let Some(ecosystem) = Ecosystem::of_path(file.path()) else { return BTreeSet::new() };
        let imports = ecosystem.imported_paths(file.new.shown().text());
        if imports.is_empty() {
            return BTreeSet::new();
        }
        let mut place = file.path();
        while !place.is_empty() {
            place = folder(place);
            let read = || lockfiles_in(self.workspace, place, ecosystem);
            let lockfiles = self.by_folder.entry((ecosystem, place)).or_insert_with(read);
            if !lockfiles.is_empty() {
                let locked = |import: &String| lockfiles.iter().find_map(|lockfile| lockfile.of_import(import));
                return imports.iter().filter_map(locked).map(str::to_owned).collect();
            }
        }
        BTreeSet::new()
    }
}

/// A lockfile that is ignored, secret or unreadable is passed over: versions only help.
fn lockfiles_in(workspace: &Workspace, folder: &str, ecosystem: Ecosystem) -> Vec<LockedVersions> {
    let snapshot = &workspace.snapshot;
    let read = |name: &&str| {
        let path = if folder.is_empty() { (*name).to_owned() } else { format!("{folder}/{name}") };
        let class = snapshot.rules.class(&path);
        if class == PathClass::Ignored || class.is_secret() || snapshot.moved_away.contains(&path) {
            return None;
        }
        let lines = match workspace.find(&path) {
            Some(file) if file.is_deleted() => return None,
            Some(file) => file.new.raw.clone(),
            None => snapshot.read_entry(&path, &snapshot.repository.entry(snapshot.tree, &path).ok()??).ok()?,
        };
        Some(LockedVersions::read(ecosystem, &path, lines.text()))
    };
    LockedVersions::file_names(ecosystem).iter().filter_map(read).collect()
}
