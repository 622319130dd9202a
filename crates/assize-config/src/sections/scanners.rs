//! The `quality_gates` section, which lists the outside scanners.

use std::num::NonZeroU32;

use assize_core::globs::Glob;
use schemars::JsonSchema;
use serde::Deserialize;

use super::defaults::{or_default, positive};

/// Outside scanners. The built-in ones always run.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct QualityGates {
    /// Outside scanners. The built-in ones always run.
    #[serde(deserialize_with = "or_default")]
    pub scanners: Vec<Scanner>,
}

assize_core::named_enum! {
    /// The kind of an outside scanner.
    pub enum Engine as "engine" {
        Semgrep = "semgrep",
        /// Any program that prints SARIF.
        Sarif = "sarif",
        /// Any program that fails when something is wrong, such as a type checker or the tests.
        Command = "command",
    }
}

/// One outside scanner.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scanner {
    pub engine: Engine,
    /// Its name in records and tools; the engine's if not given.
    pub name: Option<String>,
    /// If false, it runs only when the model asks for it, or when no model can.
    #[serde(default = "required_by_default")]
    pub required: bool,
    /// The longest that it may run.
    #[serde(default = "ten_minutes")]
    pub timeout_seconds: NonZeroU32,
    #[serde(default, deserialize_with = "or_default")]
    pub options: ScannerOptions,
    /// Paths that it is not given. They are shown in the record.
    #[serde(default, deserialize_with = "or_default")]
    pub exclude: Vec<Exclusion>,
}

impl Scanner {
    /// Returns the configured name, or the engine's name if none is given.
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(self.engine.as_str())
    }
}

fn required_by_default() -> bool {
    true
}

fn ten_minutes() -> NonZeroU32 {
    positive(600)
}

/// The settings of a scanner's engine.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ScannerOptions {
    /// Semgrep: rule files or folders from the repository's root, or registry packs such as `p/python`.
    pub rule_packs: Vec<String>,
    /// `command` and `sarif`: the program and its arguments. `{files}` stands for the changed files.
    pub command: Vec<String>,
    /// `command` and `sarif`: the exit codes that are no failure. Only 0, if not given.
    pub ok_exit_codes: Option<Vec<i32>>,
    /// The changed files that the scanner is given. All, if not given.
    pub files: Vec<Glob>,
    /// `command` and `sarif`: whether the program may use the network.
    pub network: bool,
}

/// Paths that a scanner is not given.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Exclusion {
    pub path: Glob,
    pub reason: String,
}
