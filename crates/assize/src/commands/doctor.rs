//! `assize doctor`.

use std::path::PathBuf;

use anstyle::AnsiColor;
use assize_core::text::printable_line;
use assize_host::Host;
use assize_workflows::doctor::{Diagnosis, Health, doctor};

use super::TextOrJson;
use crate::{environment, exit, output, render};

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
    let diagnoses = exit::in_time(host.deadline, move || anyhow::Ok(doctor(&host, policy.as_deref())))?;
    let printed = output::print(&match format {
        TextOrJson::Json => output::json(&diagnoses)?,
        TextOrJson::Text => diagnoses.iter().map(line).collect(),
    });
    let is_failing = diagnoses.iter().any(|diagnosis| diagnosis.health == Health::Failing);
    Ok(output::settle(if is_failing { exit::INCONCLUSIVE } else { 0 }, [printed]))
}

fn line(Diagnosis { subject, health, detail, .. }: &Diagnosis) -> String {
    let (mark, style) = match health {
        Health::Good => ('✓', AnsiColor::Green.on_default()),
        Health::Warning => ('!', AnsiColor::Yellow.on_default()),
        Health::Failing => ('✗', AnsiColor::Red.on_default()),
    };
    let indent = " ".repeat(17);
    format!(
        "{style}{mark} {:14}{style:#} {}\n",
        printable_line(subject),
        render::wrapped(detail, &indent, &indent).trim_start()
    )
}
