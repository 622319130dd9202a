//! `assize learn`: drafts lessons from past reviews, and prints the approved ones as a patch.

use std::path::PathBuf;

use assize_core::{Locale, say};
use assize_host::Host;
use assize_workflows::learn::learn;

use super::council::BoardFlags;
use super::flags::{GateFlags, ModelFlags};
use crate::log::{self, Kind};
use crate::{exit, exit_code, output, render};

#[derive(clap::Args)]
pub struct Arguments {
    /// Audit records, from `review --audit`
    #[arg(required = true, value_name = "RECORD")]
    records: Vec<PathBuf>,
    #[command(flatten)]
    board: BoardFlags,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    gate: GateFlags,
}

pub fn run(Arguments { records, board, model, gate }: Arguments, mut host: Host) -> anyhow::Result<u8> {
    host.models = model.settings()?;
    let options = board.options(&model, &gate)?;
    let records = log::resolve_all(&host, records, &[Kind::Review])?;
    let progress = std::sync::Arc::clone(&host.progress);
    let learned = match exit::run_with_deadline(host.deadline, move || learn(&host, &records, &options)) {
        Ok(learned) => learned?,
        Err(reason) => {
            progress.warn(&say!(Locale::default(), "verdict-inconclusive", reasons = reason.as_str()));
            return Ok(exit_code::INCONCLUSIVE);
        }
    };
    for council in &learned.councils {
        output::print_to_stderr(&(render::council::terminal(council) + "\n"));
    }
    for note in &learned.notes {
        progress.warn(note);
    }
    Ok(output::final_exit_code(learned.exit_code(), [output::print(&learned.patch)]))
}
