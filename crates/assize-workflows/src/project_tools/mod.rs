//! Finds a project's linters, type checkers and test runners for `assize init`. It reads files, and runs none of them.

mod command;
mod project;
mod table;
mod workflow;

use std::collections::BTreeSet;
use std::path::Path;

use assize_git::path_in_git;
use assize_host::{Host, Refusal};
use assize_syntax::{file_name, folder, is_test_path, matches_wildcard};
use project::{Project, within};
use table::{ECOSYSTEMS, Ecosystem};
pub use workflow::{Installation, workflow_steps};

/// How far below the root a project is looked for, as in `packages/web`.
const MAX_PROJECT_DEPTH: usize = 2;
/// Folders whose manifests are not those of the product.
const SIDE_FOLDERS: &str = "bench benches benchmarks demo demos doc docs example examples fixtures fuzz node_modules \
    samples template templates testdata third_party vendor";

/// A tool that the project uses, and the command that runs it from the repository's root.
pub struct FoundTool {
    /// A name that no other found tool has, and that is valid for a scanner.
    pub name: String,
    pub is_test_runner: bool,
    pub command: Vec<String>,
    /// The patterns of the files that it checks.
    pub files: Vec<String>,
    /// A program that it needs, and that is not installed here.
    pub missing: Option<String>,
    /// How a workflow can install it, if that is known.
    pub installation: Option<Installation>,
    /// How many of the repository's files it is for.
    pub file_count: usize,
}

/// Returns the tools of the project at `root`, and of the projects in the folders just below it.
pub fn find(host: &Host, root: &Path) -> Result<Vec<FoundTool>, Refusal> {
    let listed = assize_git::listed_files(root, root)?;
    let paths: Vec<String> = listed.iter().filter_map(|path| path.strip_prefix(root).ok()).map(path_in_git).collect();
    let mut found: Vec<FoundTool> = Vec::new();
    for ecosystem in ECOSYSTEMS.iter() {
        let folders = project_folders(ecosystem, &paths);
        let projects: Vec<_> = folders.iter().map(|folder| Project::new(root, folder, &paths, ecosystem)).collect();
        for project in &projects {
            let outer: Vec<&Project<'_>> = projects.iter().filter(|other| contains(other, project)).collect();
            let site = command::Site { host, root, ecosystem, project, outer: &outer };
            let file_count = count_files(ecosystem, project, &paths);
            let checks = ecosystem.checks.iter().filter_map(|tool| Some((tool, project.form_of(tool)?, false)));
            let runner = ecosystem.runners.iter().find_map(|tool| Some((tool, project.form_of(tool)?, true)));
            for (tool, form, is_test_runner) in checks.chain(runner) {
                if outer.iter().any(|other| other.form_of(tool).is_some_and(|form| !form.skips_inner_projects)) {
                    continue;
                }
                let tool = site.found_tool(tool, form, is_test_runner, file_count);
                found.push(FoundTool { name: free_name(&tool.name, &found), ..tool });
            }
        }
    }
    Ok(found)
}

/// Returns the root, which is empty, and then each folder that has a manifest.
fn project_folders<'p>(ecosystem: &Ecosystem, paths: &'p [String]) -> BTreeSet<&'p str> {
    let is_manifest = |path: &&String| ecosystem.manifests.iter().any(|name| matches_wildcard(name, file_name(path)));
    let manifests = paths.iter().filter(is_manifest).filter(|path| !is_test_path(path));
    let folders = manifests.map(|path| folder(path)).filter(|folder| folder.split('/').count() <= MAX_PROJECT_DEPTH);
    folders.filter(|folder| folder.split('/').all(is_product_folder)).chain([""]).collect()
}

/// Whether a folder of this name may hold the product. The name goes into commands, so it has to be plain.
fn is_product_folder(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        && !SIDE_FOLDERS.split(' ').any(|side| name.eq_ignore_ascii_case(side))
}

fn contains(outer: &Project<'_>, inner: &Project<'_>) -> bool {
    outer.folder != inner.folder && inner.folder.starts_with(&within(outer.folder, ""))
}

fn count_files(ecosystem: &Ecosystem, project: &Project<'_>, paths: &[String]) -> usize {
    let prefix = within(project.folder, "");
    let is_source = |path: &&String| ecosystem.files.iter().any(|name| matches_wildcard(name, file_name(path)));
    paths.iter().filter(|path| path.starts_with(&prefix)).filter(is_source).count()
}

/// Makes a valid scanner's name of `wanted`, with a number if it is taken.
fn free_name(wanted: &str, found: &[FoundTool]) -> String {
    let plain: String = wanted.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).take(40).collect();
    let mut name = plain.clone();
    let mut number = 1;
    while found.iter().any(|tool| tool.name == name) {
        number += 1;
        name = format!("{plain}-{number}");
    }
    name
}
