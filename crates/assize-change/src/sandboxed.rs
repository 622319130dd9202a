//! A scratch copy of the change or of its base, in which commands run under the sandbox.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};

use assize_core::finding::Side;
use assize_core::text::decode;
use assize_git::{path_in_git, path_on_disk};
use assize_host::Host;
use assize_host::files::read_file;
use assize_sandbox::{Error, Limits, Output, Project, Sandbox};
use assize_syntax::is_prose;
use walkdir::WalkDir;

use crate::{FileChange, MAX_TEXT_BYTES, Workspace};

pub struct SandboxedCopy {
    sandbox: Sandbox,
    workspace: Workspace,
}

impl SandboxedCopy {
    /// The copy is empty until the first [check-out](Self::check_out).
    pub fn new(host: &Host, workspace: &Workspace) -> Result<Self, Error> {
        let snapshot = &workspace.snapshot;
        let new_paths = snapshot.all_files().map_err(io::Error::other)?.iter().map(|file| file.path.as_str());
        let old_paths = workspace.files.iter().map(FileChange::old_path);
        let project = Project {
            work_tree: snapshot.repository.work_tree(),
            git_folder: Some(snapshot.repository.git_folder()),
            tracked: new_paths.chain(old_paths).map(path_on_disk).collect(),
        };
        Ok(Self { sandbox: Sandbox::new(&host.sandbox, &project)?, workspace: workspace.clone() })
    }

    /// Replaces the copy with a fresh one of the base (`Old`) or of the change (`New`). Build caches are kept.
    pub fn check_out(&mut self, side: Side) -> Result<(), Error> {
        self.sandbox.fill(|root| self.workspace.write_tree(side, root))
    }

    /// A check-out for code that a model wrote. It lacks the files that the model must not see, since that could print them.
    pub fn check_out_for_model(&mut self, side: Side) -> Result<(), Error> {
        self.sandbox.fill(|root| {
            self.workspace.write_tree(side, root)?;
            for entry in WalkDir::new(root) {
                let entry = entry?;
                let path = path_in_git(entry.path().strip_prefix(root).unwrap_or(entry.path()));
                if entry.file_type().is_file() && self.workspace.is_withheld(&path) {
                    fs::remove_file(entry.path())?;
                }
            }
            Ok(())
        })
    }

    /// It is the same for every check-out.
    pub fn root(&self) -> &Path {
        self.sandbox.root()
    }

    /// Returns the content of a regular file, as a command may have left it.
    pub fn read(&self, path: &str) -> Option<Vec<u8>> {
        let file = self.locate(path).ok()?;
        if file.symlink_metadata().ok()?.is_file() { read_file(&file, MAX_TEXT_BYTES).ok() } else { None }
    }

    /// Adds or replaces a file. A replaced one stays executable.
    pub fn write(&self, path: &str, content: &[u8]) -> Result<(), Error> {
        let file = self.locate(path)?;
        let mut mode = 0o644;
        if let Ok(old) = file.symlink_metadata() {
            mode |= old.permissions().mode() & 0o111;
            fs::remove_file(&file)?;
        }
        assize_system::create_folders(file.parent().unwrap_or(self.root()))?;
        Ok(OpenOptions::new().write(true).create_new(true).mode(mode).open(file)?.write_all(content)?)
    }

    /// Assize itself is not confined, so it must not follow a link that the change has made.
    fn locate(&self, path: &str) -> io::Result<PathBuf> {
        let relative = path_on_disk(path);
        let is_plain = relative.components().all(|part| matches!(part, Component::Normal(_)));
        if !is_plain || relative.ancestors().skip(1).any(|folder| self.root().join(folder).is_symlink()) {
            return Err(io::Error::other(format!("{path} is outside the project, or behind a link")));
        }
        Ok(self.root().join(relative))
    }

    /// Runs a program with its arguments from the root. The output is not redacted yet.
    pub fn run(&self, command: &[String], limits: Limits) -> Result<Output, Error> {
        self.sandbox.run(command, limits)
    }
}

impl Workspace {
    fn write_tree(&self, side: Side, root: &Path) -> io::Result<()> {
        let tree = if side == Side::Old { self.old_tree } else { self.snapshot.tree };
        self.snapshot.repository.check_out(tree, root).map_err(io::Error::other)
    }

    /// Whether the change adds a file that its code may need, and that [a model's copy](SandboxedCopy::check_out_for_model) lacks.
    pub fn adds_withheld_file(&self) -> bool {
        let has_new_path = |file: &&FileChange| file.git.old.is_none() || file.path() != file.old_path();
        self.files.iter().filter(has_new_path).any(|file| self.is_withheld(file.path()) && !is_prose(file.path()))
    }

    fn is_withheld(&self, path: &str) -> bool {
        self.is_secret(path) || self.is_ignored(path)
    }

    /// Returns a list of dependencies that the change edits, and that the work tree has in another version.
    ///
    /// The installed dependencies are then not the change's. So a command may fail on the change alone, by no fault of it.
    pub fn uninstalled_dependencies(&self) -> Option<&str> {
        let repository = &self.snapshot.repository;
        let is_in_work_tree = |file: &FileChange| {
            let checked_out =
                read_file(&repository.work_tree()?.join(path_on_disk(file.path())), MAX_TEXT_BYTES).ok()?;
            let changed = repository.blob(file.git.new.as_ref()?.id, MAX_TEXT_BYTES).ok()?;
            // Git may have converted the line endings.
            Some(decode(&checked_out).lines().eq(decode(&changed).lines()))
        };
        let mut lists =
            self.files.iter().filter(|file| !file.is_deleted() && assize_scan::lists_dependencies(file.path()));
        lists.find(|file| is_in_work_tree(file) != Some(true)).map(FileChange::path)
    }
}
