//! Continues a mission from the record of an earlier run, after checking that the board judged this same mission.

use std::path::{Path, PathBuf};

use assize_core::mission::{Run, RunOutcome, StartSettings};
use assize_core::{Reason, Record, Redacted, sha256_hex};
use assize_host::files::read_record;
use assize_host::{Host, Refusal};

use super::facts;
use super::plan::{Mission, Step};

/// Reads the record of a run. It is refused if it contradicts itself, or if the board did not say GO.
pub(super) fn read(host: &Host, path: &Path) -> Result<Run, Refusal> {
    let refuse = |why: String| Err(Refusal::Usage(format!("{} cannot be resumed: {why}", path.display())));
    let Record::Run(saved) = read_record(&host.dir.join(path))? else {
        return refuse("it is not the record of `assize run`".to_owned());
    };
    if !saved.misstated().is_empty() {
        refuse(format!("its {} do not follow from its votes and steps", saved.misstated().join(", ")))
    } else if saved.computed_outcome() == RunOutcome::Refused {
        refuse(format!("the board said {}", saved.decision))
    } else {
        Ok(without_an_outage(*saved))
    }
}

/// Drops a validation that a provider's failure stopped. Any other stands, so that nobody can retry until a board agrees.
fn without_an_outage(mut saved: Run) -> Run {
    let gate = saved.review.as_ref().map(|review| &review.gate);
    if gate.is_some_and(|gate| gate.failed_only_for(|reason| reason == Reason::ProviderFailure)) {
        saved.validation = None;
        saved.review = None;
    }
    // Without `--validate`, a validation can only say that no file had changed, and that may be different now.
    if !saved.validate {
        saved.validation = None;
    }
    saved
}

/// Fills in the board options that the user left out from the settings with which the earlier run started.
pub(super) fn merge_options(given: &assize_council::Options, earlier: Option<&Run>) -> assize_council::Options {
    let mut options = given.clone();
    if let Some(settings) = earlier.and_then(|run| run.settings.as_ref()) {
        options.config = options.config.or(settings.config.as_ref().map(PathBuf::from));
        options.policy = options.policy.or(settings.policy.as_ref().map(PathBuf::from));
        options.require_model |= settings.require_model;
    }
    options
}

/// Returns the `--check` commands. A resumed run takes them from its record, and refuses different ones.
pub(super) fn merge_checks(given: &[String], earlier: Option<&Run>) -> Result<Vec<String>, Refusal> {
    let Some(earlier) = earlier else { return Ok(given.to_vec()) };
    let settings = earlier.settings.clone().unwrap_or_default();
    let checks =
        if given.is_empty() { settings.checks.iter().map(Redacted::to_string).collect() } else { given.to_vec() };
    if checks_sha256(&checks) != settings.checks_sha256 {
        return Err(changed_since_vote("--check"));
    }
    Ok(checks)
}

pub(super) fn checks_sha256(checks: &[String]) -> Option<String> {
    if checks.is_empty() { None } else { Some(sha256_hex(checks.join("\0"))) }
}

/// Refuses an earlier run in which the offline board judged the plan or the result.
pub(super) fn check_models_decided(earlier: &Run) -> Result<(), Refusal> {
    if earlier.council.offline || earlier.validation.as_ref().is_some_and(|council| council.offline) {
        let cause = "a model is required, and the recorded decision is the offline board's: run without --resume";
        return Err(Refusal::Usage(cause.to_owned()));
    }
    Ok(())
}

/// Prepares an earlier run to continue. It is refused unless its board judged exactly this mission.
///
/// `settings` are stored if the record has none. A record of the first release has none, and may have been validated
/// without a review.
pub(super) fn continue_run(mut run: Run, mission: &Mission, settings: Option<StartSettings>) -> Result<Run, Refusal> {
    if mission.goal.judged.sha256 != run.goal.sha256 {
        return Err(changed_since_vote(&mission.goal.judged.path));
    }
    if mission.command_sha256() != run.command_sha256 {
        return Err(changed_since_vote("the command"));
    }
    if mission.plan.judged.sha256 != run.plan.sha256
        || !board_read_mission(&run, mission)
        || !has_same_work(&run, mission)
    {
        return Err(changed_since_vote(&mission.plan.judged.path));
    }
    // The result may have been edited since, so every check runs again, unless the result has a final verdict.
    if run.validation.is_none() {
        run.steps.truncate(mission.work().len());
    }
    run.steps.extend(mission.steps.iter().skip(run.steps.len()).map(Step::pending_record));
    run.settings = run.settings.or(settings);
    Ok(run)
}

/// Whether the signals that the recorded board read start with this mission's goal, plan and steps.
fn board_read_mission(run: &Run, mission: &Mission) -> bool {
    let expected = facts::mission_signals(mission, run.council.language);
    let recorded = &run.council.matter.signals;
    expected.len() <= recorded.len()
        && expected.iter().zip(recorded).all(|(text, signal)| Redacted::prose(text.trim()) == Redacted::prose(signal))
}

/// Whether the recorded steps start with steps of the same names as the mission's work.
fn has_same_work(run: &Run, mission: &Mission) -> bool {
    let recorded_names = run.steps.iter().take(mission.work().len()).map(|step| &step.name);
    mission.work().iter().map(|step| &step.name).eq(recorded_names)
}

fn changed_since_vote(what: &str) -> Refusal {
    Refusal::Usage(format!(
        "{what} has changed since the board judged it, and needs a new decision: run without --resume"
    ))
}
