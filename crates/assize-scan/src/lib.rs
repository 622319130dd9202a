//! The built-in and outside scanners of Assize.
//!
//! Each takes a [`Job`] and gives an [`assize_core::gate::Outcome`]: a scan that did not finish is never "no findings".

mod builtin;
mod job;
mod outside;
mod sarif;
mod semgrep;
mod structural;

pub use builtin::builtin;
pub use job::{Job, Target};
pub use sarif::SarifProgram;
pub use semgrep::{RulePack, Semgrep};
pub use structural::{RuleDescription, UserRules, code_rules};

assize_core::catalog!();
