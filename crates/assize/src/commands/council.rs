//! `assize council`.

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
    pub fn are_given(&self) -> bool {
        self.board.is_some() || self.offline || self.context.is_some()
    }

    pub fn options(self, model: &ModelFlags, gate: &GateFlags) -> anyhow::Result<Options> {
        let mut options = Options {
            board: self.board,
            offline: self.offline,
            context: self.context,
            require_model: model.require_model,
            max_cost_usd: model.max_cost,
            ..Options::default()
        };
        options.config.clone_from(&gate.config);
        options.policy = gate.policy()?;
        Ok(options)
    }
}

/// The files that a board reads, which no output may replace.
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
    output_files::check(
        &[("--audit", audit.as_deref())],
        &[board_inputs(&options), vec![("PACK", Some(&pack))]].concat(),
    )?;
    let mut replaced = EarlierResults::default();
    replaced.remove(audit.as_deref())?;
    let inner = host.clone();
    let decided = exit::bounded(host.deadline, move || council(&inner, &FlatPack::read(&pack)?, &options));
    let ground = |reason| if reason == Reason::Timeout { DecisionBasis::Timeout } else { DecisionBasis::InternalError };
    let record = decided.unwrap_or_else(|reason| Ok(Council::without_votes(BoardQuestion::default(), ground(reason))));
    let record = replaced.restore_if_refused(record.map_err(Into::into))?;

    let record = &Council { subject: Some(host.subject()), ..record };
    log::keep(&host, record);
    let saved = output::save_result(audit.as_deref(), || output::json(record));
    let text = match format {
        Format::Text => Ok(render::council::terminal(record)),
        Format::Json => output::json(record),
        Format::Markdown => Ok(render::council::markdown(record)),
    };
    Ok(output::settle(record.consensus().exit_code(), [saved, text.and_then(|text| output::print_result(&text))]))
}
