//! `assize review`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use assize_core::overrule::Waiver;
use assize_core::say;
use assize_host::{Host, Refusal};
use assize_review::{Interim, Options, Report, preview, review_watched, since_record};

use super::change::ChangeFlags;
use super::council::{BoardFlags, board_inputs};
use super::delivery::{OutputFlags, Proof};
use super::flags::{GateFlags, ModelFlags, NoModel};
use super::pull::{PullFlags, PullRequest};
use crate::log::{self, Kind};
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

pub fn run(arguments: Arguments, mut host: Host, repo: Option<String>) -> anyhow::Result<u8> {
    let Arguments {
        change,
        pull,
        since,
        model,
        no_model,
        profiles,
        no_cache,
        dry_run,
        gate,
        waive,
        because,
        council,
        goal,
        board,
        outputs,
        attest,
    } = arguments;
    host.models = no_model.settings(&model)?;
    anyhow::ensure!(council || !board.are_given(), "--board, --offline and --context need --council");
    let mut options = Options::new(assize_git::ChangeSpec::Auto);
    options.config.clone_from(&gate.config);
    options.policy = gate.policy()?;
    options.waivers = waivers(&waive, &because)?;
    options.require_model = model.require_model;
    options.no_model = no_model.no_model;
    options.max_cost_usd = model.max_cost;
    options.profiles = profiles;
    options.council = council.then_some(board.options(&model, &gate)?);
    options.goal = goal;
    let since = since.map(|record| log::resolve(&host, record, &[Kind::Review])).transpose()?;
    if let Some(record) = &since {
        let (since, damage) = since_record(record)?;
        let locale = || assize_config::language(&host.dir);
        options.notes.extend(damage.map(|cause| say!(locale(), "since-damaged", cause = cause)));
        (options.since, options.checks_since) = (Some(since), true);
    }
    let earlier = options.since.as_ref().and_then(|since| since.memory.clone());
    host.cache.take_if(|_| no_cache);
    if dry_run {
        let pull = Arc::new(pull.open(&mut host, repo)?);
        let job = Job { host: host.clone(), options, change, pull };
        let planned = exit::in_time(host.deadline, move || job.run(preview))?;
        let text = if outputs.is_json() { output::json(&planned)? } else { render::preview(&planned) };
        return output::print(&text).map(|()| 0);
    }

    let proof = attest.map(Proof::prepare).transpose()?;
    let inputs = [
        ("--since", since.as_deref()),
        ("--patch", change.patch()),
        ("--config", gate.config.as_deref()),
        ("--goal", options.goal.as_deref()),
    ];
    let inputs = [&inputs[..], &options.council.as_ref().map(board_inputs).unwrap_or_default()].concat();
    let replaced = outputs.prepare(proof.as_ref().map(Proof::path), &inputs, earlier.as_ref())?;
    let pull = Arc::new(replaced.restore_if_refused(pull.open(&mut host, repo))?);
    let job = Job { host: host.clone(), options, change, pull: Arc::clone(&pull) };

    let on_forge = |act: &dyn Fn(&PullRequest) -> anyhow::Result<()>| pull.iter().try_for_each(act);
    let begun = on_forge(&PullRequest::begin);
    let reviewed = in_time(host.deadline, |interim| job.run(|host, options| review_watched(host, options, &interim)));
    let reviewed = replaced.restore_if_refused(reviewed);
    let report = reviewed.inspect_err(|_| _ = on_forge(&PullRequest::abandon).inspect_err(output::error))?;
    let (verdict, mut audit) = (report.verdict, report.audit);
    // The record of a review that was cut short may take the earlier one's place.
    audit.memory = audit.memory.or(earlier);
    audit.subject.get_or_insert_with(|| host.subject());
    log::keep(&host, &audit);
    let [saved, as_sarif, shown] = outputs.deliver(&audit);
    let code =
        output::settle(verdict.exit_code(), [begun, saved, as_sarif, shown, on_forge(&|pull| pull.comment(&audit))]);
    let code = output::settle(code, proof.map(|proof| proof.write(&host, &audit, code)));
    Ok(output::settle(code, [on_forge(&|pull| pull.conclude(&audit, code))]))
}

/// Runs a review. If it crashes or outlasts `deadline`, gives what it had found by then.
pub(super) fn in_time(
    deadline: Option<Instant>,
    review: impl FnOnce(Interim) -> anyhow::Result<Report> + Send + 'static,
) -> anyhow::Result<Report> {
    let interim = Interim::default();
    let watched = interim.clone();
    exit::bounded(deadline, move || review(watched)).unwrap_or_else(|reason| Ok(interim.report(reason)))
}

/// The part of the command that `--timeout` bounds.
struct Job {
    host: Host,
    options: Options,
    change: ChangeFlags,
    pull: Arc<Option<PullRequest>>,
}

impl Job {
    fn run<T>(mut self, work: impl FnOnce(&Host, &Options) -> Result<T, Refusal>) -> anyhow::Result<T> {
        match &*self.pull {
            Some(pull) => pull.describe(&self.host, &mut self.options)?,
            None => self.options.change = self.change.into_spec()?,
        }
        Ok(work(&self.host, &self.options)?)
    }
}

fn waivers(targets: &[String], reasons: &[String]) -> anyhow::Result<Vec<Waiver>> {
    if targets.is_empty() {
        return Ok(Vec::new());
    }
    anyhow::ensure!([1, targets.len()].contains(&reasons.len()), "give --because once, or once for each --waive");
    let by = environment::operator();
    let waiver = |(target, because): (&String, &String)| Waiver::new(target, because, &by).map_err(anyhow::Error::msg);
    targets.iter().zip(reasons.iter().cycle()).map(waiver).collect()
}
