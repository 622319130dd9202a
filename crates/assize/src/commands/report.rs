//! `assize report`: turns one record, or many, into an HTML page.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use assize_core::{Locale, Record};
use assize_host::Host;
use assize_host::files::read_record;

use crate::log::{self, Kind};
use crate::overview::Overview;
use crate::{exit, exit_code, output, output_files, render};

#[derive(clap::Args)]
pub struct Arguments {
    /// An audit, or the record of a council or a mission; several, or a folder of them, make an overview
    #[arg(required = true, value_name = "RECORD")]
    records: Vec<PathBuf>,
    /// Write the page to FILE instead of stdout
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

/// A finished page, and an error message for each file that could not be read for it.
struct Page {
    html: String,
    unreadable: Vec<String>,
}

pub fn run(Arguments { records, output: output_file }: Arguments, host: &Host) -> anyhow::Result<u8> {
    let records = log::resolve_all(host, records, &Kind::ALL)?;
    let inputs: Vec<_> = records.iter().map(|record| ("RECORD", Some(record.as_path()))).collect();
    output_files::check(&[("--output", output_file.as_deref())], &inputs)?;

    let locale = assize_config::language(&host.dir);
    let page_path = output_file.clone();
    let Page { html, unreadable } = exit::run_or_exit(host.deadline, move || match records.as_slice() {
        [record] if !record.is_dir() => record_page(record),
        _ => overview_page(&records, page_path.as_deref(), locale),
    })?;
    let written = match output_file {
        Some(path) => output::save_result(Some(&path), || Ok(html)),
        None => output::print_result(&html),
    };
    // A page that lacks some of the records is still written, but the command does not exit with 0.
    let read_errors = unreadable.into_iter().map(|message| Err(anyhow::Error::msg(message)));
    Ok(output::final_exit_code(exit_code::SUCCESS, read_errors.chain([written])))
}

fn record_page(record: &Path) -> anyhow::Result<Page> {
    let html = match read_record(record)? {
        Record::Audit(audit) => render::html::audit(&audit),
        Record::Council(council) => render::html::council(&council),
        Record::Run(run) => render::html::mission(&run),
        Record::Pack(_) => {
            bail!("{}: only an audit, or the record of a council or a mission, has a report", record.display())
        }
    };
    Ok(Page { html: html.context("cannot lay out the page")?, unreadable: Vec::new() })
}

fn overview_page(paths: &[PathBuf], output_file: Option<&Path>, locale: Locale) -> anyhow::Result<Page> {
    let overview = Overview::read(paths, output_file)?;
    if overview.record_count() == 0 {
        let errors: String = overview.unreadable.iter().map(|message| format!("\n{message}")).collect();
        bail!("there is no record of a review, a council or a mission to report on{errors}");
    }
    let html = render::html::overview(&overview, locale).context("cannot lay out the page")?;
    Ok(Page { html, unreadable: overview.unreadable })
}
