//! The built-in and outside scanners of Assize.
//!
//! Each takes a [`Job`] and gives an [`assize_core::gate::Outcome`]: a scan that did not finish is never "no findings".

mod builtin;
mod job;
mod outside;
mod sarif;
mod semgrep;
mod structural;
mod unwrapped;

pub use builtin::{BuiltInScan, builtin, builtin_scan, secrets_in_name, treats_alike};
pub use job::{Job, Scan, Target};
pub use sarif::SarifProgram;
pub use semgrep::{OldVersion, RulePack, Semgrep};
pub use structural::{RuleDescription, RuleReach, UserRules, code_rules};

assize_core::catalog!();
