//! A scratch copy of the change or of its base, in which commands run under the sandbox.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};

use assize_core::finding::Side;
use assize_core::text::decode;
use assize_git::path_on_disk;
use assize_host::Host;
use assize_host::files::read_file;
use assize_sandbox::{Error, Limits, Output, Project, Sandbox};

use crate::{FileChange, MAX_TEXT_BYTES, Workspace};

pub struct SandboxedCopy {
    sandbox: Sandbox,
    workspace: Workspace,
    /// The tracked paths that a model may not read because they hold secrets.
    secret_files: Vec<String>,
}

impl SandboxedCopy {
    /// The copy is empty until the first [check-out](Self::check_out).
    pub fn new(host: &Host, workspace: &Workspace) -> Result<Self, Error> {
        let snapshot = &workspace.snapshot;
        let new_paths = snapshot.all_files().map_err(io::Error::other)?.iter().map(|file| file.path.as_str());
        let paths: Vec<&str> = new_paths.chain(workspace.files.iter().map(|file| file.old_path())).collect();
        let project = Project {
            work_tree: snapshot.repository.work_tree(),
            git_folder: Some(snapshot.repository.git_folder()),
            tracked: paths.iter().map(|path| path_on_disk(path)).collect(),
        };
        Ok(Self {
            sandbox: Sandbox::new(&host.sandbox, &project)?,
            workspace: workspace.clone(),
            secret_files: paths.into_iter().filter(|path| workspace.holds_secrets(path)).map(str::to_owned).collect(),
        })
    }

    /// Replaces the copy with a fresh one of the base (`Old`) or of the change (`New`). Build caches are kept.
    pub fn check_out(&mut self, side: Side) -> Result<(), Error> {
        let snapshot = &self.workspace.snapshot;
        let tree = if side == Side::Old { self.workspace.old_tree } else { snapshot.tree };
        self.sandbox.fill(|root| snapshot.repository.check_out(tree, root).map_err(io::Error::other))
    }

    /// It is the same for every check-out.
    pub fn root(&self) -> &Path {
        self.sandbox.root()
    }

    /// Takes the secret files out of the copy, before it runs code that a model wrote.
    pub fn remove_secret_files(&self) -> Result<(), Error> {
        for path in &self.secret_files {
            if let Ok(file) = self.locate(path)
                && file.symlink_metadata().is_ok_and(|found| found.is_file())
            {
                fs::remove_file(file)?;
            }
        }
        Ok(())
    }

    /// Whether the copy has a file, a folder or a link at `path`.
    pub fn has(&self, path: &str) -> bool {
        self.root().join(path_on_disk(path)).symlink_metadata().is_ok()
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
    /// Whether the change adds a file that [is taken out](SandboxedCopy::remove_secret_files) of a test's copy.
    pub fn adds_secret_file(&self) -> bool {
        let has_new_path = |file: &&FileChange| file.git.old.is_none() || file.path() != file.old_path();
        self.files.iter().filter(has_new_path).any(|file| self.holds_secrets(file.path()))
    }

    fn holds_secrets(&self, path: &str) -> bool {
        self.snapshot.has_secret_name(path) || self.is_secret(path)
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
