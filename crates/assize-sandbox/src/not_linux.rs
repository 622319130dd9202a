//! Stands in for `linux/` on systems that have no built-in sandbox.

use std::path::Path;

use crate::plan::Plan;
use crate::{Confinement, Error, Limits, Output, Settings};

pub(crate) fn run(_: Plan, _: &Settings, _: &Path, _: Limits) -> Result<(Output, Confinement), Error> {
    Err(Error::Unavailable("the built-in one needs Linux".to_owned()))
}

/// Does nothing, since no stage is ever started here.
pub fn run_stage() -> Option<u8> {
    None
}
