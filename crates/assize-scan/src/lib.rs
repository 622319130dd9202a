//! The built-in and outside scanners of Assize.
//!
//! Each takes a [`Job`] and gives an [`assize_core::gate::Outcome`]: a scan that did not finish is never "no findings".

mod builtin;
mod job;
mod semgrep;

pub use builtin::builtin;
pub use job::{Job, Target};
pub use semgrep::{RulePack, Semgrep};

assize_core::catalog!();
