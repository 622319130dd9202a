//! A temporary repository for tests.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use assize_git::{ChangeSpec, Repository};

pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn empty() -> Self {
        Self(tempfile::Builder::new().prefix("odd: \"name").tempdir().unwrap())
    }

    /// A repository with `app.py` committed on `main`.
    pub fn new() -> Self {
        let sandbox = Self::empty();
        sandbox.sh("git init -qb main; echo one > app.py; save first");
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Runs a script, in which `save MESSAGE` commits everything.
    pub fn sh(&self, script: &str) -> String {
        let mut command = Command::new("sh");
        command.arg("-ec").arg(format!("save() {{ git add -A; git commit -qm \"$1\"; }}\n{script}"));
        command.envs([("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1")]);
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "T").env(format!("GIT_{role}_EMAIL"), "t@example.com");
        }
        let output = command.current_dir(self.0.path()).output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Whether the installed git is at least 2.`minor`.
    pub fn git_has(&self, minor: u32) -> bool {
        self.sh("git --version").split('.').nth(1).unwrap().parse::<u32>().unwrap() >= minor
    }

    pub fn open(&self, dir: &str) -> Repository {
        Repository::discover(&self.path(dir), None).unwrap()
    }

    /// Describes each changed path as `path=new content`, or as `-path` if it has no content to read.
    pub fn changes(&self, dir: &str, spec: &ChangeSpec) -> Vec<String> {
        let mut repository = self.open(dir);
        let change = repository.change(spec).unwrap();
        let describe = |file: &assize_git::ChangedFile| {
            assert_eq!(repository.entry(change.new_tree, &file.path).unwrap(), file.new);
            match file.new.as_ref().and_then(|entry| repository.blob(entry.id, 1000).ok()) {
                Some(blob) => format!("{}={}", file.path, String::from_utf8(blob).unwrap().trim_end_matches('\n')),
                None => format!("-{}", file.path),
            }
        };
        change.files.iter().map(describe).collect()
    }

    pub fn error_of(&self, dir: &str, spec: &ChangeSpec) -> String {
        self.open(dir).change(spec).unwrap_err().to_string()
    }

    /// Returns every file's content and timestamp.
    /// Objects have no timestamp here, since git touches those it finds stored.
    pub fn snapshot(&self) -> BTreeMap<PathBuf, (Vec<u8>, Option<SystemTime>)> {
        let (mut files, mut pending) = (BTreeMap::new(), vec![self.path("")]);
        while let Some(path) = pending.pop() {
            if path.is_dir() {
                pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
            } else {
                let touched =
                    |path: &Path| ["objects", "sharedindex"].iter().any(|name| path.to_string_lossy().contains(name));
                let time = (!touched(&path)).then(|| path.metadata().unwrap().modified().unwrap());
                files.insert(path.clone(), (fs::read(&path).unwrap(), time));
            }
        }
        files
    }
}

pub const UNCOMMITTED: ChangeSpec = ChangeSpec::Uncommitted { base: None };

pub fn since(base: &str) -> ChangeSpec {
    ChangeSpec::Range { base: base.into(), head: None }
}

pub fn last_commit() -> ChangeSpec {
    ChangeSpec::Commit("HEAD".into())
}
