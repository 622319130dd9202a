//! `assize review`.

use std::path::PathBuf;

use assize_core::overrule::Waiver;
use assize_engine::Host;
use assize_engine::review::{Options, Report, review};

use super::change::ChangeFlags;
use crate::{environment, exit, output, render};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// For a terminal
    Text,
    /// The audit record alone
    Json,
    Markdown,
    Sarif,
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    change: ChangeFlags,

    /// The model's name, instead of ASSIZE_MODEL
    #[arg(long, alias = "modelo", value_name = "NAME", help_heading = "The model")]
    model: Option<String>,
    /// Without a model, be inconclusive instead of using scanners alone
    #[arg(long, help_heading = "The model")]
    require_model: bool,
    /// Read the change once for each profile: security, correctness, performance, tests or your own
    #[arg(long, alias = "perfis", value_name = "NAMES", value_delimiter = ',', help_heading = "The model")]
    profiles: Vec<String>,
    /// Spend at most USD; needs ASSIZE_PRICE_INPUT and ASSIZE_PRICE_OUTPUT
    #[arg(long, alias = "limite", value_name = "USD", help_heading = "The model")]
    max_cost: Option<f64>,

    /// Use FILE instead of the configuration committed on the base
    #[arg(long, value_name = "FILE", help_heading = "The gate")]
    config: Option<PathBuf>,
    /// Obey the central policy in DIR, instead of ASSIZE_POLICY
    #[arg(long, alias = "politica", value_name = "DIR", help_heading = "The gate")]
    policy: Option<PathBuf>,
    /// Overrule one finding, by fingerprint, or one inconclusive reason
    #[arg(long, value_name = "FINGERPRINT|REASON", requires = "because", help_heading = "The gate")]
    waive: Vec<String>,
    /// Why, for the record: once for all waivers, or once for each
    #[arg(long, value_name = "TEXT", requires = "waive", help_heading = "The gate")]
    because: Vec<String>,

    /// What to print on stdout
    #[arg(long, value_enum, ignore_case = true, default_value = "text", help_heading = "Output")]
    format: Format,
    /// Write the audit record to FILE
    #[arg(long, alias = "auditoria", value_name = "FILE", help_heading = "Output")]
    audit: Option<PathBuf>,
    /// Write SARIF 2.1.0 to FILE
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    sarif: Option<PathBuf>,
}

pub fn run(arguments: Arguments, mut host: Host) -> anyhow::Result<u8> {
    let Arguments { change, model, require_model, max_cost, config, format, audit: audit_file, sarif, .. } = arguments;
    let (policy, profiles) = (environment::policy(arguments.policy)?, arguments.profiles);
    let waivers = waivers(&arguments.waive, &arguments.because)?;
    host.models = environment::models(model.as_deref())?;
    output::check_place(audit_file.as_deref())?;
    output::check_place(sarif.as_deref())?;

    let reviewed = exit::bounded(host.deadline, move || {
        let mut options = Options::new(change.into_spec()?);
        options.config = config;
        options.policy = policy;
        options.profiles = profiles;
        options.waivers = waivers;
        options.require_model = require_model;
        options.max_cost_usd = max_cost;
        anyhow::Ok(review(&host, &options)?)
    });
    let Report { verdict, audit, .. } = reviewed.unwrap_or_else(|reason| Ok(Report::aborted(reason)))?;

    let saved_audit = output::save(audit_file.as_deref(), || output::json(&audit));
    let saved_sarif = output::save(sarif.as_deref(), || output::json(&render::sarif(&audit)));
    let text = match format {
        Format::Text => Ok(render::terminal(&audit)),
        Format::Json => output::json(&audit),
        Format::Markdown => Ok(render::markdown(&audit)),
        Format::Sarif => output::json(&render::sarif(&audit)),
    };
    Ok(output::settle(verdict.exit_code(), [saved_audit, saved_sarif, text.and_then(|text| output::print(&text))]))
}

fn waivers(targets: &[String], reasons: &[String]) -> anyhow::Result<Vec<Waiver>> {
    if targets.is_empty() {
        return Ok(Vec::new());
    }
    anyhow::ensure!([1, targets.len()].contains(&reasons.len()), "give --because once, or once for each --waive");
    let by = environment::operator();
    let waiver = |(target, because): (&String, &String)| Waiver::new(target, because, &by).map_err(anyhow::Error::msg);
    targets.iter().zip(reasons.iter().cycle()).map(waiver).collect()
}
