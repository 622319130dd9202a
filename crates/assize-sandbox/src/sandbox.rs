//! A scratch folder in which commands run, one after another.

use std::ffi::OsStr;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use assize_system::{Scratch, create_folders, in_temp_folder, remove_tree};

use crate::view::{Folders, Project, View};
use crate::{Error, Output, Settings, linux, wrapper};

/// How long the command that only tries the sandbox may take.
const TRIAL_TIME: Duration = Duration::from_secs(60);

/// The limits of one command. Those on memory and processes are in the [`Settings`].
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub deadline: Instant,
    /// The most bytes on stdout, and the most on stderr.
    pub max_output: u64,
    /// Whether the command may use the machine's network.
    pub network: bool,
}

/// What keeps a command in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Confinement {
    /// Landlock and seccomp.
    Kernel {
        landlock_version: i32,
        /// Whether it also has its own network, `/dev/shm`, terminals and list of processes.
        has_namespaces: bool,
        /// Whether it can start a server on loopback, and connect to that.
        has_loopback: bool,
        max_memory_mb: u64,
        max_processes: u64,
    },
    /// The operator's wrapper command.
    Wrapper(String),
}

pub struct Sandbox {
    settings: Settings,
    view: View,
    /// Holds the view's folders, and the files through which the sandbox is controlled. No command can reach the latter.
    scratch: Scratch,
}

impl Sandbox {
    pub fn new(settings: &Settings, project: &Project<'_>) -> Result<Self, Error> {
        let scratch = Scratch::new()?;
        let folders = Folders::under(&scratch.path().canonicalize()?);
        create_folders(&folders.cache).map_err(in_temp_folder)?;
        let view = View::new(settings, project, folders)?;
        Ok(Self { settings: settings.clone(), view, scratch })
    }

    /// Runs a command that does nothing, and returns what confined it.
    pub fn try_out(settings: &Settings) -> Result<Confinement, Error> {
        let mut sandbox = Self::new(settings, &Project::default())?;
        sandbox.fill(|_| Ok(()))?;
        let limits = Limits { deadline: Instant::now() + TRIAL_TIME, max_output: 1 << 16, network: false };
        let (output, confinement) = sandbox.run_confined(&["/bin/sh", "-c", ":"].map(str::to_owned), limits)?;
        if !output.status.success() {
            let stderr = String::from_utf8_lossy(&output.stderr);
            return Err(
                io::Error::other(format!("an empty script ended with {}: {}", output.status, stderr.trim())).into()
            );
        }
        Ok(confinement)
    }

    /// The folder that commands start in.
    pub fn root(&self) -> &Path {
        &self.view.folders.tree
    }

    /// Removes all that earlier commands left, except for build caches. `write_tree` then fills the empty root.
    pub fn fill(&mut self, write_tree: impl FnOnce(&Path) -> io::Result<()>) -> Result<(), Error> {
        let Folders { tree, home, temp, .. } = &self.view.folders;
        for folder in [tree, home, temp] {
            remove_tree(folder)?;
            create_folders(folder).map_err(in_temp_folder)?;
        }
        write_tree(tree)?;
        Ok(self.view.link_installed()?)
    }

    /// Runs `command`, a program and its arguments. When this returns, none of its processes is left.
    pub fn run(&self, command: &[String], limits: Limits) -> Result<Output, Error> {
        Ok(self.run_confined(command, limits)?.0)
    }

    fn run_confined(&self, command: &[String], limits: Limits) -> Result<(Output, Confinement), Error> {
        let (program, arguments) = command.split_first().ok_or_else(|| Error::NotFound(String::new()))?;
        let plan = self.view.plan(OsStr::new(program), arguments, limits.network);
        match &self.settings.wrapper {
            Some(words) => Ok((wrapper::run(words, plan, limits)?, Confinement::Wrapper(words.clone()))),
            None => linux::run(plan, &self.settings, self.scratch.path(), limits),
        }
    }
}
