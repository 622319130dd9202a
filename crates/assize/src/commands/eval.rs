//! `assize eval`: scores a model on labelled changes, or mines such changes from the history.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use assize_host::Host;
use assize_workflows::eval::{Options, evaluate, mine};

use super::flags::TextOrJson;
use crate::{environment, exit, exit_code, output, render};

#[derive(clap::Args)]
pub struct Arguments {
    /// Labelled changes, one JSON object a line: repository, base, head, comments
    #[arg(required_unless_present = "mine")]
    cases: Option<PathBuf>,
    /// Print cases from this repository's history: commits that a later fix rewrote, and commits that lasted
    #[arg(long, conflicts_with_all = ["cases", "repos", "config", "format", "model", "max_cost", "no_cache"])]
    mine: bool,
    /// Look for each OWNER/NAME in DIR, as OWNER/NAME or NAME
    #[arg(long, value_name = "DIR")]
    repos: Option<PathBuf>,
    /// Use FILE instead of the configuration committed on each base
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Take only the first N cases; with --mine, N of each kind (25 unless given)
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// What to print on stdout
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: TextOrJson,

    /// The model's name, instead of ASSIZE_MODEL
    #[arg(long, alias = "modelo", value_name = "NAME", help_heading = "The model")]
    model: Option<String>,
    /// Spend at most USD on all the cases together; needs ASSIZE_PRICE_INPUT and ASSIZE_PRICE_OUTPUT
    #[arg(long, alias = "limite", value_name = "USD", help_heading = "The model")]
    max_cost: Option<f64>,
    /// Ask the model even where its answer is cached
    #[arg(long, help_heading = "The model")]
    no_cache: bool,
}

pub fn run(arguments: Arguments, mut host: Host) -> anyhow::Result<u8> {
    let Arguments { cases, repos, config, limit, format, model, max_cost, no_cache, mine: _ } = arguments;
    // Clap requires either a file of cases or `--mine`.
    let Some(cases) = cases else { return print_mined(host, limit) };
    host.models = environment::models(model.as_deref())?;
    if no_cache {
        host.cache = None;
    }
    let options = Options { cases, repos, config, limit, max_cost_usd: max_cost };

    let evaluation = exit::run_or_exit(host.deadline, move || evaluate(&host, &options))?;
    let text = match format {
        TextOrJson::Text => Ok(render::eval::terminal(&evaluation)),
        TextOrJson::Json => output::json(&evaluation),
    };
    let code = if evaluation.total.inconclusive == 0 { exit_code::SUCCESS } else { exit_code::INCONCLUSIVE };
    Ok(output::final_exit_code(code, [text.and_then(|text| output::print(&text))]))
}

/// Prints cases from the history of the repository, one JSON object on each line.
fn print_mined(host: Host, limit: Option<NonZeroUsize>) -> anyhow::Result<u8> {
    let cases = exit::run_or_exit(host.deadline, move || mine(&host, limit))?;
    let lines = cases.iter().map(output::json_line).collect::<anyhow::Result<String>>();
    Ok(output::final_exit_code(exit_code::SUCCESS, [lines.and_then(|lines| output::print(&lines))]))
}
