//! `assize fix`.

use std::path::PathBuf;

use assize_host::Host;

use crate::log::{self, Kind};
use crate::output;

#[derive(clap::Args)]
pub struct Arguments {
    /// The audit of a review, from --audit
    audit: PathBuf,
}

pub fn run(Arguments { audit }: Arguments, host: &Host) -> anyhow::Result<u8> {
    let fixes = assize_workflows::fix::fixes(host, &log::resolve(host, audit, &[Kind::Review])?)?;
    fixes.skipped.iter().for_each(|why| host.progress.warn(why));
    Ok(output::settle(0, [output::print(&fixes.patch)]))
}
