//! `assize report`.

use std::path::PathBuf;

use anyhow::{Context, bail};
use assize_core::audit::FullAudit;
use assize_engine::{Host, Record, Saved};

use crate::log::{self, Kind};
use crate::{exit, output, render};

#[derive(clap::Args)]
pub struct Arguments {
    /// An audit, or the record of a council or a mission
    record: PathBuf,
    /// Write the page to FILE instead of stdout
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(Arguments { record, output: target }: Arguments, host: &Host) -> anyhow::Result<u8> {
    let record = host.dir.join(log::resolve(host, record, &Kind::ALL)?);
    let target = target.map(|target| host.dir.join(target));
    output::check_place(target.as_deref())?;
    let existing = target.as_ref().and_then(|target| target.canonicalize().ok());
    if existing.is_some() && existing == record.canonicalize().ok() {
        bail!("{}: the page would replace the record; give --output another file", record.display());
    }
    let page = exit::in_time(host.deadline, move || {
        let Saved { record: opened, extras, review, trace, .. } = Saved::open(&record)?;
        let page = match opened {
            Record::Audit(audit) => render::html::audit(&FullAudit::new(*audit, extras)),
            Record::Council(council) => render::html::council(&council),
            Record::Run(run) => render::html::mission(&run, review.as_ref(), &trace),
            _ => bail!("{}: only an audit, or the record of a council or a mission, has a report", record.display()),
        };
        page.context("cannot lay out the page")
    })?;
    let delivered = match target {
        Some(target) => output::save(Some(&target), || Ok(page)),
        None => output::print(&page),
    };
    Ok(output::settle(0, [delivered]))
}
