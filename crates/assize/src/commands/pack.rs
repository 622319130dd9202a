//! `assize context-pack`: packs files for a model to read, within a budget of tokens.

use std::path::PathBuf;

use assize_host::Host;
use assize_pack::{Options, markdown, pack};

use super::search::RankingFlags;
use crate::log::{self, Kind};
use crate::{exit, exit_code, output, render};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Json,
    /// Ready to paste
    Markdown,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// Files and folders, in or out of a git repository
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// What the pack is for; it decides which files come first
    #[arg(long, value_name = "TEXT")]
    brief: String,
    /// The reader's role, for pack.budget.perRole
    #[arg(long)]
    role: Option<String>,
    /// The reader's model, for pack.budget.perModel
    #[arg(long, alias = "modelo")]
    model: Option<String>,
    /// The size in tokens, instead of the configuration's (32000)
    #[arg(long, value_name = "TOKENS")]
    budget: Option<u64>,
    /// The record of an earlier review, council or mission; may be repeated
    #[arg(long, value_name = "FILE")]
    history: Vec<PathBuf>,
    /// A text file to attach; may be repeated
    #[arg(long, value_name = "FILE")]
    attach: Vec<PathBuf>,
    /// A time to record, such as 2030-01-31T12:00:00Z; it is part of no id
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    created_at: Option<String>,
    /// Add the best excerpts for QUERY from an index
    #[arg(long, value_name = "QUERY", requires = "family")]
    retrieve: Option<String>,
    /// The index to retrieve from
    #[arg(long, value_name = "NAME")]
    family: Option<String>,
    #[command(flatten)]
    ranking: RankingFlags,
    /// What to print on stdout
    #[arg(long, value_enum, ignore_case = true, default_value = "json")]
    format: Format,
}

/// Checks that `text` is a date or a time, and returns it as it was typed.
fn parse_time(text: &str) -> Result<String, &'static str> {
    let is_time = text.parse::<jiff::Timestamp>().is_ok() || text.parse::<jiff::civil::DateTime>().is_ok();
    if is_time { Ok(text.to_owned()) } else { Err("expected a date or time such as 2030-01-31T12:00:00Z") }
}

pub fn run(arguments: Arguments, host: Host, quiet: bool) -> anyhow::Result<u8> {
    let retrieve = match (arguments.retrieve, arguments.family) {
        (Some(query), Some(family)) => Some(arguments.ranking.search(query, family)),
        _ => None,
    };
    let options = Options {
        retrieve,
        paths: arguments.paths,
        brief: arguments.brief,
        role: arguments.role,
        model: arguments.model,
        budget: arguments.budget,
        history: log::resolve_all(&host, arguments.history, &Kind::ALL)?,
        attachments: arguments.attach,
        created_at: arguments.created_at,
        max_budget: None,
    };
    let locale = assize_config::language(&host.dir);
    let pack = exit::run_or_exit(host.deadline, move || pack(&host, &options))?;
    let text = match arguments.format {
        Format::Json => output::json(&pack)?,
        Format::Markdown => markdown(&pack),
    };
    let printed = output::print_result(&text);
    if !quiet {
        output::print_to_stderr(&render::pack::token_table(&pack, locale));
    }
    Ok(output::final_exit_code(exit_code::SUCCESS, [printed]))
}
