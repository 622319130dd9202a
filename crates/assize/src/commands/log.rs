//! `assize log`: lists the records of past reviews, councils and missions.

use assize_config::{language, project_root};
use assize_host::Host;

use super::flags::TextOrJson;
use crate::{exit_code, log, output, render};

#[derive(clap::Args)]
#[command(after_help = "Where another command takes a record, an id from this list or @last names one.")]
pub struct Arguments {
    /// List the records of every project, not just this one's
    #[arg(long)]
    all: bool,
    /// List only the newest N
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    /// What to print on stdout
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: TextOrJson,
}

pub fn run(Arguments { all, limit, format }: Arguments, host: &Host) -> anyhow::Result<u8> {
    let project = project_root(&host.dir)?.display().to_string();
    let entries: Vec<_> = log::entries()
        .filter_map(|entry| match entry {
            Ok(entry) => Some(entry),
            Err(error) => {
                host.progress.warn(&format!("{error:#}"));
                None
            }
        })
        .filter(|entry| all || entry.project == project)
        .take(limit.unwrap_or(usize::MAX))
        .collect();
    let text = match format {
        TextOrJson::Json => output::json(&entries)?,
        TextOrJson::Text => render::log::listing(&entries, all, language(&host.dir)),
    };
    output::print(&text)?;
    Ok(exit_code::SUCCESS)
}
