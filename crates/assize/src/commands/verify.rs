//! `assize verify`.

use std::path::PathBuf;

use assize_engine::Host;

use super::TextOrJson;
use crate::{environment, exit, output, render};

const DIFFERS: u8 = 3;

#[derive(clap::Args)]
pub struct Arguments {
    /// An audit, a pack, or the record of a council or a mission
    record: PathBuf,
    /// Where the audit's central policy is now, instead of ASSIZE_POLICY or the recorded folder
    #[arg(long, alias = "politica", value_name = "DIR")]
    policy: Option<PathBuf>,
    /// What to print on stdout
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: TextOrJson,
}

pub fn run(Arguments { record, policy, format }: Arguments, host: Host) -> anyhow::Result<u8> {
    let policy = environment::policy(policy)?;
    let verification = exit::in_time(host.deadline, move || assize_engine::verify(&host, &record, policy.as_deref()))?;
    let printed = output::print(&match format {
        TextOrJson::Json => output::json(&verification)?,
        TextOrJson::Text => render::verification(&verification),
    });
    Ok(output::settle(if verification.differences.is_empty() { 0 } else { DIFFERS }, [printed]))
}
