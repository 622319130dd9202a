//! The types of `tools.yml`, the table of the tools that can be found in a project.

use std::sync::LazyLock;

use serde::Deserialize;

pub(super) static ECOSYSTEMS: LazyLock<Vec<Ecosystem>> = LazyLock::new(|| {
    assize_core::yaml::parse("tools.yml", include_bytes!("../../tools.yml")).expect("the built-in table is valid")
});

/// A language with its package manager and its tools.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Ecosystem {
    /// Signs that a folder below the root is a project of its own.
    pub manifests: Vec<String>,
    /// The patterns of the files whose change the tools check.
    pub files: Vec<String>,
    /// The folders of a project in which its dependencies' programs may be installed. Installers use the first.
    pub programs: Vec<String>,
    /// Whether a program on the `PATH` will not do, because it would lack the project's plugins and types.
    pub only_own_programs: bool,
    /// The places that list the project's dependencies.
    pub packages: Vec<String>,
    /// Linters and type checkers. Every one that is found is used.
    pub checks: Vec<Tool>,
    /// Test runners. The first that is found is used.
    pub runners: Vec<Tool>,
    /// The step of a workflow that installs the language.
    pub setup: Option<String>,
    /// The first that fits is used.
    pub installers: Vec<Installer>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Tool {
    pub name: String,
    /// Its program, if it is not `name`.
    program: Option<String>,
    /// Further programs that have to be on the `PATH`.
    pub needs: Vec<String>,
    pub source: Source,
    /// Any of these shows that the project uses the tool.
    pub signs: Vec<String>,
    /// Any of these shows that it does not.
    pub unless: Vec<String>,
    /// The ways to call it. The first that fits is used.
    pub forms: Vec<Form>,
    /// Further arguments of a test runner. All that fit are added.
    pub extras: Vec<Extra>,
}

impl Tool {
    pub fn program(&self) -> &str {
        self.program.as_deref().unwrap_or(&self.name)
    }
}

/// Where a tool comes from.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Source {
    /// A package among the project's dependencies.
    #[default]
    Package,
    /// It comes with the language.
    Toolchain,
    /// It is installed by hand.
    Separate,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Form {
    /// Signs, of which one must hold, if there are any.
    pub when: Vec<String>,
    /// `{folders}` stands for the folders of the files that `when` matched, except those of tests.
    pub arguments: Vec<String>,
    /// A test runner's arguments for the `{project}` in a folder below the root, if they differ.
    pub in_folder: Option<Vec<String>>,
    /// Whether it leaves out the projects below its own, so that each needs a command too.
    pub skips_inner_projects: bool,
    /// Replaces the ecosystem's `files`.
    pub files: Option<Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Extra {
    /// Signs, of which one must hold, if there are any.
    pub when: Vec<String>,
    /// Signs, of which none may hold.
    pub unless: Vec<String>,
    pub arguments: Vec<String>,
}

/// How CI installs a project's dependencies.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Installer {
    /// Signs, of which one must hold, if there are any.
    pub when: Vec<String>,
    /// Shell commands. One with `{tools}`, the names of the tools' packages, is left out if there are none.
    pub run: Vec<String>,
    /// Whether the commands need a program that only GitHub's runners are known to have.
    pub needs_github_runner: bool,
}
