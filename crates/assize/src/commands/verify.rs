//! `assize verify`.

use std::path::PathBuf;

use assize_engine::Host;

use super::TextOrJson;
use crate::{exit, output, render};

const DIFFERS: u8 = 3;

#[derive(clap::Args)]
pub struct Arguments {
    /// A saved pack, or the record of a council or a mission
    record: PathBuf,
    /// What to print on stdout
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: TextOrJson,
}

pub fn run(Arguments { record, format }: Arguments, host: Host) -> anyhow::Result<u8> {
    let verification = exit::in_time(host.deadline, move || assize_engine::verify(&host, &record))?;
    let printed = output::print(&match format {
        TextOrJson::Json => output::json(&verification)?,
        TextOrJson::Text => render::verification(&verification),
    });
    Ok(output::settle(if verification.differences.is_empty() { 0 } else { DIFFERS }, [printed]))
}
