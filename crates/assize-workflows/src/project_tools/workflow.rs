//! Works out the steps with which a workflow installs the tools that were found.

use super::command::{Home, Site};
use super::table::{Ecosystem, Installer, Source, Tool};

/// How a workflow installs one tool, together with the dependencies of its project.
pub struct Installation {
    ecosystem: &'static Ecosystem,
    installer: &'static Installer,
    /// The folder in which the installer runs.
    folder: String,
    /// The tool's package, if it has one.
    package: Option<&'static str>,
}

impl Installation {
    /// `home` is where this machine has the tool. The command looks for it there, so CI has to put it there too.
    pub(super) fn of(site: &Site<'_>, tool: &'static Tool, home: Option<Home<'_>>) -> Option<Self> {
        if tool.source == Source::Separate {
            return None;
        }
        let ecosystem = site.ecosystem;
        let package = if tool.source == Source::Package { Some(tool.name.as_str()) } else { None };
        let is_usable = |folder: &str| match (ecosystem.programs.first(), home) {
            (None, _) => true,
            (Some(usual), Some(home)) if !home.project.is_empty() => folder == home.project && home.programs == usual,
            (Some(_), _) => folder.is_empty(),
        };
        ecosystem.installers.iter().find_map(|installer| {
            let mut projects = site.projects_outwards().filter(|project| is_usable(project.folder));
            let project = projects.find(|project| project.meets(&installer.when))?;
            Some(Self { ecosystem, installer, folder: project.folder.to_owned(), package })
        })
    }

    /// Whether it works only on GitHub's runners.
    pub fn needs_github_runner(&self) -> bool {
        self.installer.needs_github_runner
    }

    fn is_same_step(&self, other: &Self) -> bool {
        std::ptr::eq(self.installer, other.installer) && self.folder == other.folder
    }
}

/// Returns the steps as the items of a YAML list, with no indentation.
pub fn workflow_steps(installations: &[&Installation]) -> String {
    let mut steps: Vec<String> = Vec::new();
    for installation in installations {
        let sharing = installations.iter().filter(|other| installation.is_same_step(other));
        let mut packages: Vec<&str> = sharing.filter_map(|other| other.package).collect();
        packages.sort_unstable();
        packages.dedup();
        for step in installation.ecosystem.setup.iter().cloned().chain([install_step(installation, &packages)]) {
            if !steps.contains(&step) {
                steps.push(step);
            }
        }
    }
    steps.iter().map(|step| format!("- {}\n", step.trim_end().replace('\n', "\n  "))).collect()
}

fn install_step(Installation { installer, folder, .. }: &Installation, packages: &[&str]) -> String {
    let mut step = "run: |\n".to_owned();
    for command in &installer.run {
        if !packages.is_empty() || !command.contains("{tools}") {
            step.push_str(&format!("  {}\n", command.replace("{tools}", &packages.join(" "))));
        }
    }
    if !folder.is_empty() {
        step.push_str(&format!("working-directory: \"{folder}\"\n"));
    }
    step
}
