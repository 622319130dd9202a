//! `assize doctor`: checks git, the configuration, the scanners and the model.

use std::path::PathBuf;

use assize_host::Host;
use assize_workflows::doctor::{Health, doctor};

use super::flags::TextOrJson;
use crate::{environment, exit, exit_code, output, render};

#[derive(clap::Args)]
pub struct Arguments {
    /// The model's name, instead of ASSIZE_MODEL
    #[arg(long, alias = "modelo", value_name = "NAME")]
    model: Option<String>,
    /// The central policy, instead of ASSIZE_POLICY
    #[arg(long, alias = "politica", value_name = "DIR")]
    policy: Option<PathBuf>,
    /// What to print on stdout
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: TextOrJson,
}

pub fn run(Arguments { model, policy, format }: Arguments, mut host: Host) -> anyhow::Result<u8> {
    host.models = environment::models(model.as_deref())?;
    let policy = environment::policy(policy)?;
    let diagnoses = exit::run_or_exit(host.deadline, move || anyhow::Ok(doctor(&host, policy.as_deref())))?;
    let text = match format {
        TextOrJson::Json => output::json(&diagnoses)?,
        TextOrJson::Text => render::doctor::terminal(&diagnoses),
    };
    let is_failing = diagnoses.iter().any(|diagnosis| diagnosis.health == Health::Failing);
    let code = if is_failing { exit_code::INCONCLUSIVE } else { exit_code::SUCCESS };
    Ok(output::final_exit_code(code, [output::print(&text)]))
}
