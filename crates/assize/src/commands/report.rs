//! `assize report`.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use assize_core::{Locale, Record};
use assize_host::Host;
use assize_host::files::read_record;

use crate::log::{self, Kind};
use crate::overview::Overview;
use crate::{exit, output, output_files, render};

#[derive(clap::Args)]
pub struct Arguments {
    /// An audit, or the record of a council or a mission; several, or a folder of them, make an overview
    #[arg(required = true, value_name = "RECORD")]
    records: Vec<PathBuf>,
    /// Write the page to FILE instead of stdout
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(Arguments { records, output: target }: Arguments, host: &Host) -> anyhow::Result<u8> {
    let records = log::resolve_all(host, records, &Kind::ALL)?;
    let inputs: Vec<_> = records.iter().map(|record| ("RECORD", Some(record.as_path()))).collect();
    output_files::check(&[("--output", target.as_deref())], &inputs)?;
    let (locale, place) = (assize_config::language(&host.dir), target.clone());
    let (page, unreadable) = exit::in_time(host.deadline, move || match records.as_slice() {
        [record] if !record.is_dir() => Ok((page_of_one(record)?, Vec::new())),
        _ => page_of_many(&records, place.as_deref(), locale),
    })?;
    let delivered = match target {
        Some(target) => output::save_result(Some(&target), || Ok(page)),
        None => output::print_result(&page),
    };
    let gaps = unreadable.into_iter().map(|cause| Err(anyhow::Error::msg(cause)));
    Ok(output::settle(0, gaps.chain([delivered])))
}

fn page_of_one(record: &Path) -> anyhow::Result<String> {
    let page = match read_record(record)? {
        Record::Audit(audit) => render::html::audit(&audit),
        Record::Council(council) => render::html::council(&council),
        Record::Run(run) => render::html::mission(&run),
        Record::Pack(_) => {
            bail!("{}: only an audit, or the record of a council or a mission, has a report", record.display())
        }
    };
    page.context("cannot lay out the page")
}

/// The page, and what could not be read for it.
fn page_of_many(places: &[PathBuf], target: Option<&Path>, locale: Locale) -> anyhow::Result<(String, Vec<String>)> {
    let overview = Overview::read(places, target)?;
    let causes: String = overview.unreadable.iter().flat_map(|cause| ["\n", cause]).collect();
    ensure!(overview.count() > 0, "there is no record of a review, a council or a mission to report on{causes}");
    Ok((render::html::overview(&overview, locale).context("cannot lay out the page")?, overview.unreadable))
}
