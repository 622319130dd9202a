//! The built-in and external scanners of Assize.
//!
//! Each scanner takes a [`Job`] and returns an [`assize_core::gate::Outcome`]. A scan that did not finish is reported
//! as unfinished, never as "no findings".

mod builtin;
mod catalog;
mod changed;
mod changes;
mod check;
mod code;
mod counts;
mod dependencies;
mod description;
mod external;
mod flow;
mod gap;
mod go_module;
mod job;
mod manifests;
mod names;
mod paths;
mod sarif;
mod semgrep;
mod structural;
mod suppressions;
mod unwrapped;
mod yaml;

pub use builtin::{BuiltInScan, builtin_scan, key_store, secrets_in_name, secrets_in_text, treats_alike};
pub use catalog::{built_in_ids, code_rules};
pub use check::{ChangedPath, Check, CheckJob, Format, Trees};
pub use dependencies::{
    LockedVersions, LockfileReading, dependency_changes, is_lockfile, lists_dependencies, read_lockfile,
};
pub use description::RuleDescription;
pub use job::{Job, OldVersion, Scan, Target};
pub use semgrep::{RulePack, Semgrep};
pub use structural::{RuleScope, UserRules};

assize_core::catalog!();

/// Compiles a pattern that is written in this crate.
fn regex(pattern: &str) -> regex::Regex {
    regex::Regex::new(pattern).unwrap_or_else(|error| panic!("{error}"))
}
