//! `assize fix`: prints the fixes that a review suggested as a patch.

use std::path::PathBuf;

use assize_host::Host;

use crate::log::{self, Kind};
use crate::{exit_code, output};

#[derive(clap::Args)]
pub struct Arguments {
    /// The audit of a review, from --audit
    audit: PathBuf,
    /// Also add the tests that prove findings, as new files
    #[arg(long)]
    with_tests: bool,
}

pub fn run(Arguments { audit, with_tests }: Arguments, host: &Host) -> anyhow::Result<u8> {
    let audit = log::resolve(host, audit, &[Kind::Review])?;
    let fixes = assize_workflows::fix::fixes(host, &audit, with_tests)?;
    for warning in &fixes.notes {
        host.progress.warn(warning);
    }
    Ok(output::final_exit_code(exit_code::SUCCESS, [output::print(&fixes.patch)]))
}
