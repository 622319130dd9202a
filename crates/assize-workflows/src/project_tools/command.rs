//! Turns a tool of the table into a command for one project, and looks for its programs.

use std::path::{Path, PathBuf};

use assize_host::Host;
use assize_syntax::{folder, is_test_path};
use assize_system::is_executable;

use super::project::{Project, within};
use super::table::{Ecosystem, Extra, Form, Source, Tool};
use super::workflow::Installation;
use super::{FoundTool, is_product_folder};

/// The folders of the root that the sandbox puts on the `PATH`.
const FOLDERS_ON_PATH: [&str; 4] = [".venv/bin", "venv/bin", "env/bin", "node_modules/.bin"];

/// A project, and what surrounds it.
pub(super) struct Site<'a> {
    pub host: &'a Host,
    pub root: &'a Path,
    pub ecosystem: &'static Ecosystem,
    pub project: &'a Project<'a>,
    /// The projects that hold it, outermost first.
    pub outer: &'a [&'a Project<'a>],
}

/// Where a program is installed among a project's dependencies.
#[derive(Clone, Copy)]
pub(super) struct Home<'a> {
    pub project: &'a str,
    /// One of the ecosystem's `programs`.
    pub programs: &'a str,
}

impl Site<'_> {
    pub fn found_tool(&self, tool: &'static Tool, form: &Form, is_test_runner: bool, file_count: usize) -> FoundTool {
        let folder = self.project.folder;
        let home = self.homes().find(|home| is_executable(&self.path_of(*home).join(tool.program())));
        let mut name = tool.name.clone();
        let mut files = form.files.as_ref().unwrap_or(&self.ecosystem.files).clone();
        if !folder.is_empty() {
            name = format!("{name}-{folder}");
            files = files.iter().map(|pattern| format!("{folder}/**/{pattern}")).collect();
        }
        FoundTool {
            name,
            is_test_runner,
            command: if is_test_runner {
                self.test_command(tool, form, home)
            } else {
                self.check_command(tool, form, home)
            },
            files,
            missing: self.missing_program(tool, home),
            installation: Installation::of(self, tool, home),
            file_count,
        }
    }

    /// The project itself, and then those around it.
    pub fn projects_outwards(&self) -> impl Iterator<Item = &Project<'_>> {
        std::iter::once(self.project).chain(self.outer.iter().rev().copied())
    }

    /// Returns the places where the project's dependencies may have their programs, nearest first.
    fn homes(&self) -> impl Iterator<Item = Home<'_>> {
        self.projects_outwards().flat_map(|project| {
            self.ecosystem.programs.iter().map(|programs| Home { project: project.folder, programs })
        })
    }

    fn path_of(&self, home: Home<'_>) -> PathBuf {
        self.root.join(home.project).join(home.programs)
    }

    fn missing_program(&self, tool: &Tool, home: Option<Home<'_>>) -> Option<String> {
        // If the project has an environment of its own, a package on the `PATH` would not see its dependencies.
        let has_environment = self.homes().any(|home| self.path_of(home).is_dir());
        let must_be_own = tool.source == Source::Package && (self.ecosystem.only_own_programs || has_environment);
        if home.is_none() && (must_be_own || !self.is_on_path(tool.program())) {
            return Some(tool.program().to_owned());
        }
        tool.needs.iter().find(|program| !self.is_on_path(program)).cloned()
    }

    fn is_on_path(&self, program: &str) -> bool {
        let path = self.host.environment.iter().find(|(name, _)| name == "PATH");
        path.is_some_and(|(_, path)| std::env::split_paths(path).any(|folder| is_executable(&folder.join(program))))
    }

    /// A test's path is from the root, so its runner starts there.
    fn test_command(&self, tool: &Tool, form: &Form, home: Option<Home<'_>>) -> Vec<String> {
        let folder = self.project.folder;
        let arguments = match &form.in_folder {
            Some(arguments) if !folder.is_empty() => arguments,
            _ => &form.arguments,
        };
        let fits = |extra: &&Extra| self.project.meets(&extra.when) && !self.project.shows_any(&extra.unless);
        let extras = tool.extras.iter().filter(fits).flat_map(|extra| &extra.arguments);
        let arguments = arguments.iter().chain(extras).map(|argument| argument.replace("{project}", folder));
        std::iter::once(program_word(tool.program(), home, "")).chain(arguments).collect()
    }

    /// A check starts in its project's folder, where it finds its settings.
    fn check_command(&self, tool: &Tool, form: &Form, home: Option<Home<'_>>) -> Vec<String> {
        let folder = self.project.folder;
        let mut command = Vec::new();
        if !folder.is_empty() {
            command.extend(["env", "-C", folder].map(str::to_owned));
        }
        command.push(program_word(tool.program(), home, folder));
        for argument in &form.arguments {
            match argument.as_str() {
                // The changed files are named from the root, so they would not be found.
                "{files}" if !folder.is_empty() => command.push(".".to_owned()),
                "{folders}" => command.extend(self.matched_folders(form)),
                _ => command.push(argument.clone()),
            }
        }
        command
    }

    fn matched_folders(&self, form: &Form) -> Vec<String> {
        let files = form.when.iter().flat_map(|sign| self.project.files_matching(sign));
        let folders = files.filter(|path| !is_test_path(path)).map(folder).filter(|name| is_product_folder(name));
        let mut folders: Vec<String> = folders.map(str::to_owned).collect();
        folders.sort();
        if folders.is_empty() { vec![".".to_owned()] } else { folders }
    }
}

/// Returns the word that starts `program` from the folder `from`, which is its home's project or lies inside that.
fn program_word(program: &str, home: Option<Home<'_>>, from: &str) -> String {
    let Some(Home { project, programs }) = home else { return program.to_owned() };
    if project.is_empty() && FOLDERS_ON_PATH.contains(&programs) {
        return program.to_owned();
    }
    let path = within(project, &format!("{programs}/{program}"));
    match path.strip_prefix(&within(from, "")) {
        Some(inside) => inside.to_owned(),
        None => "../".repeat(from.split('/').count()) + &path,
    }
}
