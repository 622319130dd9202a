//! `assize verify`: checks a saved record or an attestation.

use std::path::PathBuf;

use assize_host::Host;
use assize_workflows::{VerifyOptions, verify, verify_attestation};

use super::flags::TextOrJson;
use crate::log::{self, Kind};
use crate::{environment, exit, output, render};

#[derive(clap::Args)]
pub struct Arguments {
    /// An audit, a pack, the record of a council or a mission, or an attestation
    record: PathBuf,
    /// For an attestation: the public key, in PEM, that it has to be signed with
    #[arg(long, value_name = "PUBLIC")]
    key: Option<PathBuf>,
    /// For an attestation: the commit that has to make the reviewed change [default: HEAD]
    #[arg(long, value_name = "REV", requires = "key")]
    commit: Option<String>,
    /// The file that the review was given as --config, if it is not where the record says
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The central policy that the review had to obey, instead of ASSIZE_POLICY or the recorded folder
    #[arg(long, alias = "politica", value_name = "DIR")]
    policy: Option<PathBuf>,
    /// The branch whose configuration may start a scanner, instead of the default branch
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Run the tests that proved findings again, in the sandbox
    #[arg(long)]
    run_tests: bool,
    /// What to print on stdout
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: TextOrJson,
}

pub fn run(
    Arguments { record, key, commit, config, policy, base, run_tests, format }: Arguments,
    host: Host,
) -> anyhow::Result<u8> {
    let record = log::resolve(&host, record, &Kind::ALL)?;
    let options = VerifyOptions { config, base, run_tests, policy: environment::policy(policy)? };
    let verification = exit::run_or_exit(host.deadline, move || match key {
        Some(key) => verify_attestation(&host, &record, &key, commit.as_deref().unwrap_or("HEAD"), &options),
        None => verify(&host, &record, &options),
    })?;
    let text = match format {
        TextOrJson::Json => output::json(&verification)?,
        TextOrJson::Text => render::verification(&verification),
    };
    Ok(output::final_exit_code(verification.exit_code(), [output::print(&text)]))
}
