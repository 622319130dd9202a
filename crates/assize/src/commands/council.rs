//! `assize council`: has a board vote on a question. The flags for a board, which other commands share, are here too.

use std::path::PathBuf;

use assize_core::Reason;
use assize_core::council::{BoardQuestion, Council, DecisionBasis};
use assize_council::{FlatPack, Options, council};
use assize_host::Host;

use super::flags::{GateFlags, ModelFlags};
use crate::output_files::{self, EarlierResults, Flag};
use crate::{exit, log, output, render};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    /// The record alone
    Json,
    Markdown,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "The board")]
pub struct BoardFlags {
    /// The board's members and thresholds, instead of optimist, pragmatist and contrarian
    #[arg(long, value_name = "FILE")]
    board: Option<PathBuf>,
    /// Let rules vote instead of models; they score only facts that code measured
    #[arg(long, conflicts_with = "require_model")]
    offline: bool,
    /// A pack from context-pack, cut to each member's budget
    #[arg(long, value_name = "PACK")]
    context: Option<PathBuf>,
}

impl BoardFlags {
    /// Whether the user gave any of these flags.
    pub fn are_given(&self) -> bool {
        self.board.is_some() || self.offline || self.context.is_some()
    }

    /// Combines these flags with those for the model and the gate into the options of a council.
    pub fn options(self, model: &ModelFlags, gate: &GateFlags) -> anyhow::Result<Options> {
        Ok(Options {
            board: self.board,
            offline: self.offline,
            context: self.context,
            require_model: model.require_model,
            max_cost_usd: model.max_cost,
            config: gate.config.clone(),
            policy: gate.policy()?,
        })
    }
}

/// Returns the files that a board reads, so that the caller can check that no output overwrites one.
pub fn board_inputs(options: &Options) -> Vec<Flag<'_>> {
    let Options { board, context, config, .. } = options;
    vec![("--board", board.as_deref()), ("--context", context.as_deref()), ("--config", config.as_deref())]
}

#[derive(clap::Args)]
pub struct Arguments {
    /// A flat pack in JSON or YAML: question, framing, signals, constraints
    pack: PathBuf,
    /// What to print on stdout
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Format,
    /// Write the record to FILE
    #[arg(long, alias = "auditoria", value_name = "FILE")]
    audit: Option<PathBuf>,
    #[command(flatten)]
    board: BoardFlags,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    gate: GateFlags,
}

pub fn run(Arguments { pack, format, audit, board, model, gate }: Arguments, mut host: Host) -> anyhow::Result<u8> {
    host.models = model.settings()?;
    let options = board.options(&model, &gate)?;
    let mut inputs = board_inputs(&options);
    inputs.push(("PACK", Some(&pack)));
    output_files::check(&[("--audit", audit.as_deref())], &inputs)?;
    let mut earlier_results = EarlierResults::default();
    earlier_results.remove(audit.as_deref())?;

    let mut record = earlier_results.restore_if_refused(decide(host.clone(), pack, options))?;
    record.subject = Some(host.subject());

    log::save(&host, &record);
    let saved = output::save_result(audit.as_deref(), || output::json(&record));
    let text = match format {
        Format::Text => Ok(render::council::terminal(&record)),
        Format::Json => output::json(&record),
        Format::Markdown => Ok(render::council::markdown(&record)),
    };
    let printed = text.and_then(|text| output::print_result(&text));
    Ok(output::final_exit_code(record.consensus().exit_code(), [saved, printed]))
}

/// Has the board vote on the question in the file `pack`. A timeout or a panic gives a record without votes.
fn decide(host: Host, pack: PathBuf, options: Options) -> anyhow::Result<Council> {
    match exit::run_with_deadline(host.deadline, move || council(&host, &FlatPack::read(&pack)?, &options)) {
        Ok(result) => Ok(result?),
        Err(reason) => Ok(unfinished_record(reason)),
    }
}

/// Returns the record of a council that timed out or crashed. It has no votes.
pub fn unfinished_record(reason: Reason) -> Council {
    let basis = if reason == Reason::Timeout { DecisionBasis::Timeout } else { DecisionBasis::InternalError };
    Council::without_votes(BoardQuestion::default(), basis)
}
