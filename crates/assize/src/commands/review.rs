//! `assize review`: turns the flags into a review, and the review's report into outputs and an exit code.
//!
//! The review itself is [`assize_review::review`].

use std::path::{Path, PathBuf};
use std::sync::Arc;

use assize_core::overrule::Waiver;
use assize_core::say;
use assize_git::ChangeSpec;
use assize_host::Host;
use assize_review::{Interim, Options, Report, since_record};

use super::change::ChangeFlags;
use super::council::{BoardFlags, board_inputs};
use super::delivery::{Attestation, OutputFlags};
use super::flags::{GateFlags, ModelFlags, NoModel};
use super::pull::{PullFlags, PullRequest};
use crate::log::{self, Kind};
use crate::output_files::Flag;
use crate::{environment, exit, output, render};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    change: ChangeFlags,
    #[command(flatten)]
    pull: PullFlags,
    /// Go on from an earlier review of this change: its findings stand until fixed, and only what is new is read
    #[arg(long, value_name = "RECORD", help_heading = "An earlier review")]
    since: Option<PathBuf>,

    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    no_model: NoModel,
    /// Read the change once for each profile: security, correctness, performance, tests or your own
    #[arg(long, alias = "perfis", value_name = "NAMES", value_delimiter = ',', help_heading = "The model")]
    profiles: Vec<String>,
    /// Ask the model even where an answer is cached, and cache nothing
    #[arg(long, help_heading = "The model")]
    no_cache: bool,
    /// Show what would be sent and what it would cost; nothing is sent, decided or written
    #[arg(long, conflicts_with = "publish", help_heading = "The model")]
    dry_run: bool,

    #[command(flatten)]
    gate: GateFlags,
    /// Overrule one finding, by fingerprint, or one inconclusive reason
    #[arg(long, value_name = "FINGERPRINT|REASON", requires = "because", help_heading = "The gate")]
    waive: Vec<String>,
    /// Why, for the record: once for all waivers, or once for each
    #[arg(long, value_name = "TEXT", requires = "waive", help_heading = "The gate")]
    because: Vec<String>,

    /// Have a board judge the change too: NO_GO or PIVOT blocks, and GO clears nothing
    #[arg(long, conflicts_with = "no_model", help_heading = "The board")]
    council: bool,
    /// What the change is for, for the board
    #[arg(long, value_name = "FILE", requires = "council", help_heading = "The board")]
    goal: Option<PathBuf>,
    #[command(flatten)]
    board: BoardFlags,

    #[command(flatten)]
    outputs: OutputFlags,
    /// Write proof of the decision to FILE, signed with ASSIZE_SIGNING_KEY
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    attest: Option<PathBuf>,
}

/// Returns the exit code. An error means that the review could not start, which `main` turns into exit 2.
pub fn run(mut arguments: Arguments, mut host: Host, repo: Option<String>) -> anyhow::Result<u8> {
    host.models = arguments.no_model.settings(&arguments.model)?;
    if arguments.no_cache {
        host.cache = None;
    }
    let mut options = arguments.options()?;
    if let Some(name) = arguments.since.take() {
        let record = log::resolve(&host, name, &[Kind::Review])?;
        continue_from(&record, &mut options, &host)?;
        arguments.since = Some(record);
    }
    if arguments.dry_run {
        return dry_run(arguments, options, host, repo);
    }

    // Everything that could refuse an output comes first, so that no paid review is thrown away.
    let attestation = arguments.attest.take().map(Attestation::prepare).transpose()?;
    let attestation_path = attestation.as_ref().map(Attestation::path);
    let inputs = arguments.input_files(&options);
    let earlier_results = arguments.outputs.prepare(attestation_path, &inputs, options.earlier_memory())?;
    let pull = earlier_results.restore_if_refused(arguments.pull.open(&mut host, repo))?.map(Arc::new);
    let on_forge = |action: &dyn Fn(&PullRequest) -> anyhow::Result<()>| pull.as_deref().map_or(Ok(()), action);

    let marked_pending = on_forge(&PullRequest::begin);
    let target = Target::new(pull.clone(), arguments.change);
    let reviewed = in_time(&host, options, move |host, options| target.fill_in(host, options));
    let Report { verdict, audit } = match earlier_results.restore_if_refused(reviewed) {
        Ok(report) => report,
        Err(refusal) => {
            if let Err(error) = on_forge(&PullRequest::abandon) {
                output::error(&error);
            }
            return Err(refusal);
        }
    };

    // An output that fails turns exit 0 into exit 1. The attestation and the status state the code, so they come last.
    log::save(&host, &audit);
    let [saved, saved_as_sarif, printed] = arguments.outputs.deliver(&audit);
    let commented = on_forge(&|pull| pull.comment(&audit));
    let mut code =
        output::final_exit_code(verdict.exit_code(), [marked_pending, saved, saved_as_sarif, printed, commented]);
    if let Some(attestation) = attestation {
        code = output::final_exit_code(code, [attestation.write(&host, &audit, code)]);
    }
    Ok(output::final_exit_code(code, [on_forge(&|pull| pull.conclude(&audit, code))]))
}

/// Runs a review. If it crashes or outlasts `--timeout`, returns a report of what it had found by then.
pub(super) fn review_in_time(host: &Host, options: Options) -> anyhow::Result<Report> {
    in_time(host, options, |_, _| Ok(()))
}

/// `complete` adds to the options what may take long to get, so that the timeout covers it too.
fn in_time(
    host: &Host,
    mut options: Options,
    complete: impl FnOnce(&Host, &mut Options) -> anyhow::Result<()> + Send + 'static,
) -> anyhow::Result<Report> {
    let interim = Interim::new(host, options.earlier_memory().cloned());
    let review = {
        let host = host.clone();
        let interim = interim.clone();
        move || {
            complete(&host, &mut options)?;
            Ok(assize_review::review(&host, &options, &interim)?)
        }
    };
    exit::run_with_deadline(host.deadline, review).unwrap_or_else(|reason| Ok(interim.report(reason)))
}

fn dry_run(arguments: Arguments, mut options: Options, mut host: Host, repo: Option<String>) -> anyhow::Result<u8> {
    let pull = arguments.pull.open(&mut host, repo)?.map(Arc::new);
    let target = Target::new(pull, arguments.change);
    let preview = exit::run_or_exit(host.deadline, move || {
        target.fill_in(&host, &mut options)?;
        anyhow::Ok(assize_review::preview(&host, &options)?)
    })?;
    let text = if arguments.outputs.is_json() { output::json(&preview)? } else { render::preview(&preview) };
    output::print(&text)?;
    Ok(0)
}

/// Has the review continue the one whose audit is at `record`.
fn continue_from(record: &Path, options: &mut Options, host: &Host) -> anyhow::Result<()> {
    let (earlier, damage) = since_record(record)?;
    if let Some(cause) = damage {
        options.notes.push(say!(assize_config::language(&host.dir), "since-damaged", cause = cause));
    }
    options.since = Some(earlier);
    options.checks_since = true;
    Ok(())
}

impl Arguments {
    /// The options that the flags give. [`Target::fill_in`] adds the change.
    fn options(&self) -> anyhow::Result<Options> {
        anyhow::ensure!(self.council || !self.board.are_given(), "--board, --offline and --context need --council");
        Ok(Options {
            config: self.gate.config.clone(),
            policy: self.gate.policy()?,
            waivers: waivers(&self.waive, &self.because)?,
            require_model: self.model.require_model,
            no_model: self.no_model.no_model,
            max_cost_usd: self.model.max_cost,
            profiles: self.profiles.clone(),
            council: if self.council { Some(self.board.clone().options(&self.model, &self.gate)?) } else { None },
            goal: self.goal.clone(),
            ..Options::new(ChangeSpec::Auto)
        })
    }

    /// The files that the review reads, which no output may overwrite.
    fn input_files<'a>(&'a self, options: &'a Options) -> Vec<Flag<'a>> {
        let mut files = vec![
            ("--since", self.since.as_deref()),
            ("--patch", self.change.patch()),
            ("--config", self.gate.config.as_deref()),
            ("--goal", self.goal.as_deref()),
        ];
        if let Some(council) = &options.council {
            files.extend(board_inputs(council));
        }
        files
    }
}

/// What is to be reviewed.
enum Target {
    PullRequest(Arc<PullRequest>),
    Local(ChangeFlags),
}

impl Target {
    fn new(pull: Option<Arc<PullRequest>>, change: ChangeFlags) -> Self {
        match pull {
            Some(pull) => Self::PullRequest(pull),
            None => Self::Local(change),
        }
    }

    /// Names the change in `options`. That may fetch commits, or wait for a patch on stdin.
    fn fill_in(self, host: &Host, options: &mut Options) -> anyhow::Result<()> {
        match self {
            Self::PullRequest(pull) => pull.describe(host, options)?,
            Self::Local(change) => options.change = change.into_spec()?,
        }
        Ok(())
    }
}

/// Pairs each `--waive` with its `--because`, or with the only one.
fn waivers(targets: &[String], reasons: &[String]) -> anyhow::Result<Vec<Waiver>> {
    if targets.is_empty() {
        return Ok(Vec::new());
    }
    anyhow::ensure!([1, targets.len()].contains(&reasons.len()), "give --because once, or once for each --waive");
    let by = environment::operator();
    let pairs = targets.iter().zip(reasons.iter().cycle());
    pairs.map(|(target, because)| Waiver::new(target, because, &by).map_err(anyhow::Error::msg)).collect()
}
