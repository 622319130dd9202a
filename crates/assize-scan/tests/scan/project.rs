//! A base and a change in plain folders, on which a check runs with no sandbox.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use assize_core::Problem;
use assize_core::finding::Side;
use assize_scan::{ChangedPath, Check, CheckJob, Format, Scan, Trees};
use assize_system::Output;
use tempfile::TempDir;

use super::*;

/// A path with this start is in both trees, but no part of the change. It scripts the program.
const SCRIPTED: &str = "scripted.";

#[derive(Clone, Default)]
pub struct Project {
    old: BTreeMap<String, Vec<u8>>,
    new: BTreeMap<String, Vec<u8>>,
    /// The old path of each renamed file, by its new path.
    renames: BTreeMap<String, String>,
}

impl Project {
    pub fn keep(self, path: &str, text: &str) -> Self {
        self.edit(path, text, text)
    }

    pub fn add(mut self, path: &str, content: impl AsRef<[u8]>) -> Self {
        self.new.insert(path.into(), content.as_ref().into());
        self
    }

    pub fn delete(mut self, path: &str, text: &str) -> Self {
        self.old.insert(path.into(), text.into());
        self
    }

    pub fn edit(self, path: &str, old: &str, new: &str) -> Self {
        self.delete(path, old).add(path, new)
    }

    pub fn rename(mut self, from: &str, to: &str, text: &str) -> Self {
        self.renames.insert(to.into(), from.into());
        self.delete(from, text).add(to, text)
    }

    /// Runs a command that ends with these exit codes and outputs on the base and on the change.
    pub fn printing(self, base: (i32, &str), change: (i32, &str)) -> Outcome {
        let project = self.edit("scripted.out", base.1, change.1);
        let project = project.edit("scripted.code", &base.0.to_string(), &change.0.to_string());
        project.script(r#"sed "s|ROOT|$PWD|" scripted.out; exit $(cat scripted.code)"#).outcome
    }

    pub fn script(&self, script: &str) -> Scan {
        self.run(Format::Any, &["sh", "-c", script], &[0])
    }

    /// Runs a check in a copy that is reached through a symlink. The folder `excluded` is excluded.
    pub fn run(&self, format: Format, command: &[&str], ok_exit_codes: &[i32]) -> Scan {
        let mut changed = Vec::new();
        for path in self.old.keys().chain(self.new.keys()).collect::<BTreeSet<_>>() {
            let is_changed = self.old.get(path) != self.new.get(path) && !path.starts_with(SCRIPTED);
            if is_changed && !self.renames.values().any(|from| from == path) {
                let old = self.renames.get(path).or(self.old.get_key_value(path).map(|(path, _)| path));
                changed.push(ChangedPath { old: old.cloned(), new: self.new.contains_key(path).then(|| path.clone()) });
            }
        }
        let is_excluded = |path: &str| path.starts_with("excluded/");
        let job = CheckJob {
            changed: &changed,
            is_wanted: &|path| !is_excluded(path),
            is_excluded: &is_excluded,
            has_new_settings: false,
            uninstalled_dependencies: None,
            change_id: &format!("{:?}", self.new),
            locale: Locale::English,
        };
        let command = command.iter().map(|&word| word.into()).collect();
        let check = Check { name: "lint".into(), command, ok_exit_codes: ok_exit_codes.into(), format };
        let paths = [&self.old, &self.new].map(|files| files.keys().cloned().collect());
        let folder = TempDir::new().unwrap();
        std::os::unix::fs::symlink("real", folder.path().join("link")).unwrap();
        check.scan(&job, &mut Folders { project: self, paths, folder })
    }

    fn tree(&self, side: Side) -> &BTreeMap<String, Vec<u8>> {
        if side == Side::Old { &self.old } else { &self.new }
    }
}

struct Folders<'a> {
    project: &'a Project,
    paths: [BTreeSet<String>; 2],
    folder: TempDir,
}

impl Trees for Folders<'_> {
    fn files(&self, side: Side) -> &BTreeSet<String> {
        &self.paths[usize::from(side == Side::New)]
    }

    fn read(&self, side: Side, path: &str) -> Result<Vec<u8>, Problem> {
        Ok(self.project.tree(side)[path].clone())
    }

    fn check_out(&mut self, side: Side) -> Result<PathBuf, Problem> {
        let _ = fs::remove_dir_all(self.folder.path().join("real"));
        fs::create_dir(self.folder.path().join("real")).unwrap();
        for (path, content) in self.project.tree(side) {
            self.write(path, content)?;
        }
        Ok(self.folder.path().join("link"))
    }

    fn read_copy(&self, path: &str) -> Option<Vec<u8>> {
        fs::read(self.folder.path().join("real").join(path)).ok()
    }

    fn write(&self, path: &str, content: &[u8]) -> Result<(), Problem> {
        let path = self.folder.path().join("real").join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        Ok(())
    }

    fn run(&self, command: &[String]) -> Result<Output, Problem> {
        let output =
            Command::new(&command[0]).args(&command[1..]).current_dir(self.folder.path().join("link")).output();
        let output = output.map_err(|error| Problem::new(Reason::ScannerUnavailable, error.to_string()))?;
        Ok(Output { status: output.status, stdout: output.stdout, stderr: output.stderr })
    }
}
