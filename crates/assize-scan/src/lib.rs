//! The built-in and external scanners of Assize.
//!
//! Each scanner takes a [`Job`] and returns an [`assize_core::gate::Outcome`]. A scan that did not finish is reported
//! as unfinished, never as "no findings".

mod builtin;
mod catalog;
mod changes;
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
mod unwrapped;
mod yaml;

pub use builtin::{BuiltInScan, builtin_scan, key_store, secrets_in_name, secrets_in_text, treats_alike};
pub use catalog::{built_in_ids, code_rules};
pub use dependencies::{LockfileReading, dependency_changes, is_lockfile, read_lockfile};
pub use description::RuleDescription;
pub use job::{Job, OldVersion, Scan, Target};
pub use sarif::SarifProgram;
pub use semgrep::{RulePack, Semgrep};
pub use structural::{RuleScope, UserRules};

assize_core::catalog!();
