//! What a command sees of the machine: which paths it may read, where they appear, and its environment.

mod cargo;
mod installed;
mod local_packages;
mod paths;
mod programs;
mod system;
mod toolchains;
mod variables;

use std::ffi::OsStr;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use assize_system::create_folders;
use installed::Installed;
use paths::{Relocation, link_inside, without};
pub use programs::find_program;
use toolchains::Toolchains;

use crate::Settings;
use crate::plan::Plan;
use crate::settings::Variables;

/// The project whose code is run.
#[derive(Default)]
pub struct Project<'a> {
    /// The checkout that the dependencies are installed in.
    pub work_tree: Option<&'a Path>,
    pub git_folder: Option<&'a Path>,
    /// The files of every tree that will be run, from the root. No installed folder may take their place.
    pub tracked: Vec<PathBuf>,
}

/// The sandbox's own folders.
pub(crate) struct Folders {
    pub tree: PathBuf,
    pub home: PathBuf,
    pub temp: PathBuf,
    /// For compilers, so that a second run does not build every dependency again.
    pub cache: PathBuf,
    /// Read-only. It holds the module that every Python loads at its start.
    pub python: PathBuf,
}

impl Folders {
    pub(crate) fn under(root: &Path) -> Self {
        let [tree, home, temp, cache, python] = ["tree", "home", "tmp", "cache", "python"].map(|name| root.join(name));
        Self { tree, home, temp, cache, python }
    }
}

pub(crate) struct View {
    pub folders: Folders,
    relocation: Relocation,
    installed: Installed,
    toolchains: Toolchains,
    readable: Vec<PathBuf>,
    /// The paths that stay unreadable, even inside a folder that is readable.
    hidden: Vec<PathBuf>,
    variables: Variables,
    settings: Settings,
}

impl View {
    pub(crate) fn new(settings: &Settings, project: &Project<'_>, folders: Folders) -> io::Result<Self> {
        let relocation = Relocation::new(project.work_tree, &folders.tree)?;
        let installed = Installed::find(settings, &relocation, &project.tracked);
        let toolchains = Toolchains::find(settings, &relocation, &installed);

        let of_project: Vec<PathBuf> =
            [project.work_tree, project.git_folder].into_iter().flatten().flat_map(Path::canonicalize).collect();
        let mut private = vec![std::env::temp_dir()];
        private.extend(settings.path_in("HOME"));
        private.extend(system::private_paths());
        private.extend(cargo::files_with_tokens(settings));
        private.extend(installed.files_with_tokens());
        let hidden: Vec<PathBuf> = private.iter().flat_map(fs::canonicalize).chain(of_project.clone()).collect();

        let mut readable = without(system::paths().iter().chain(&toolchains.paths), &hidden);
        readable.extend(without(&installed.sources(), &hidden));
        readable.extend(without(settings.readable.iter().filter(|path| path.is_absolute()), &of_project));
        readable.push(folders.python.clone());

        create_folders(&folders.python)?;
        fs::write(folders.python.join("sitecustomize.py"), include_str!("../../python/sitecustomize.py"))?;
        let mut search_path = installed.program_folders(&folders.tree);
        search_path.extend(variables::relocated_paths(settings, "PATH", &relocation));
        let variables = variables::for_commands(settings, &folders, &relocation, &search_path)?;
        let settings = settings.clone();
        Ok(Self { folders, relocation, installed, toolchains, readable, hidden, variables, settings })
    }

    /// Makes the dependencies appear in the fresh tree, and the toolchains of the user's home in the fresh home.
    pub(crate) fn link_installed(&self) -> io::Result<()> {
        self.installed.link(&self.folders.tree, &self.relocation)?;
        if let Some(home) = self.settings.path_in("HOME") {
            for path in self.toolchains.paths.iter().chain(&self.settings.readable) {
                if let Ok(inside) = path.strip_prefix(&home)
                    && !self.relocation.contains(path)
                {
                    link_inside(&self.folders.home, inside, path)?;
                }
            }
        }
        cargo::set_up_home(&self.settings, &self.folders.home)
    }

    pub(crate) fn plan(&self, program: &OsStr, arguments: &[String], network: bool) -> Plan {
        let program = self.relocation.apply(Path::new(program));
        let mut readable = self.readable.clone();
        if program.is_absolute() && !program.starts_with(&self.folders.tree) {
            readable.extend(without(&Toolchains::of_program(&self.settings, &program).paths, &self.hidden));
        }
        let mut variables = self.variables.clone();
        variables.extend(variables::for_network(&self.settings, network));
        if network {
            readable.extend(without(&variables::certificates(&self.settings), &self.hidden));
        }
        let Folders { tree, home, temp, cache, .. } = &self.folders;
        Plan {
            program: program.into_os_string(),
            arguments: arguments.to_vec(),
            folder: tree.clone(),
            variables: variables.into_iter().collect(),
            readable,
            writable: [tree, home, temp, cache].map(PathBuf::clone).into(),
            network,
        }
    }
}
