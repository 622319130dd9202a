//! Going on from the record of an earlier run.

use std::path::{Path, PathBuf};

use assize_core::mission::{Run, RunOutcome, StartSettings};
use assize_core::{Reason, Record, Redacted, sha256_hex};
use assize_host::files::read_record;
use assize_host::{Host, Refusal};

use super::facts;
use super::plan::{Mission, Step};

pub(super) fn open(host: &Host, path: &Path) -> Result<Run, Refusal> {
    let refuse = |why: String| Err(Refusal::Usage(format!("{} cannot be resumed: {why}", path.display())));
    let Record::Run(saved) = read_record(&host.dir.join(path))? else {
        return refuse("it is not the record of `assize run`".to_owned());
    };
    if !saved.misstated().is_empty() {
        refuse(format!("its {} do not follow from its votes and steps", saved.misstated().join(", ")))
    } else if saved.ending() == RunOutcome::Refused {
        refuse(format!("the board said {}", saved.decision))
    } else {
        Ok(without_an_outage(*saved))
    }
}

/// A validation that has been given stands: a board is never rerun until it agrees. An outage gave none.
fn without_an_outage(mut saved: Run) -> Run {
    let gate = saved.review.as_ref().map(|review| &review.gate);
    if gate.is_some_and(|gate| gate.is_outage() && gate.reasons.contains(&Reason::ProviderFailure)) {
        saved.validation = None;
        saved.review = None;
    }
    // With no gate and no board, all that was found is that nothing had changed.
    if !saved.validate {
        saved.validation = None;
    }
    saved
}

/// `asked`, with what the mission began under wherever it names nothing.
pub(super) fn options(asked: &assize_council::Options, settings: Option<&StartSettings>) -> assize_council::Options {
    let mut options = asked.clone();
    if let Some(settings) = settings {
        options.config = options.config.or(settings.config.as_ref().map(PathBuf::from));
        options.policy = options.policy.or(settings.policy.as_ref().map(PathBuf::from));
        options.require_model |= settings.require_model;
    }
    options
}

/// Refuses to validate under a gate that a step, or anything else, has changed.
pub(super) fn check_settings(then: Option<&StartSettings>, now: &StartSettings) -> Result<(), Refusal> {
    if then.is_some_and(|then| then.gate_sha256 != now.gate_sha256) {
        let cause = "the configuration, policy, rules or skills are not those that the mission began under";
        return Err(Refusal::Usage(format!("{cause}: put them back, or run without --resume")));
    }
    Ok(())
}

/// Refuses a GO that rules gave, where a model's is needed.
pub(super) fn check_board(earlier: &Run, requires_model: bool) -> Result<(), Refusal> {
    if requires_model && [&earlier.council].into_iter().chain(&earlier.validation).any(|council| council.offline) {
        let cause = "a model is required, and the recorded decision is the offline board's: run without --resume";
        return Err(Refusal::Usage(cause.to_owned()));
    }
    Ok(())
}

/// `earlier`, if the board that it records judged exactly this mission.
pub(super) fn resumable(mut earlier: Run, mission: &Mission, command_sha256: &str) -> Result<Run, Refusal> {
    let judged = facts::texts(mission, earlier.council.language);
    let work = earlier.steps.iter().take(mission.work);
    let was_judged = judged.len() <= earlier.council.matter.signals.len()
        && judged
            .iter()
            .zip(&earlier.council.matter.signals)
            .all(|(text, signal)| Redacted::prose(text.trim()) == Redacted::prose(signal))
        && mission.steps[..mission.work].iter().map(|step| &step.name).eq(work.map(|step| &step.name));
    let checks = [
        (mission.goal.judged.path.as_str(), mission.goal.judged.sha256 == earlier.goal.sha256),
        ("the command", command_sha256 == earlier.command_sha256),
        (mission.plan.judged.path.as_str(), mission.plan.judged.sha256 == earlier.plan.sha256 && was_judged),
    ];
    if let Some((what, _)) = checks.iter().find(|(_, is_same)| !is_same) {
        return Err(changed(what));
    }
    // The result may have been edited since, so every check runs again, unless it has been judged for good.
    if earlier.validation.is_none() {
        earlier.steps.truncate(mission.work);
    }
    earlier.steps.extend(mission.steps.iter().skip(earlier.steps.len()).map(Step::pending));
    Ok(earlier)
}

/// The operator's checks: those that are given, which have to be the ones that a resumed mission began with.
pub(super) fn checks(given: &[String], earlier: Option<&Run>) -> Result<Vec<String>, Refusal> {
    let Some(earlier) = earlier else { return Ok(given.to_vec()) };
    let settings = earlier.settings.clone().unwrap_or_default();
    let checks =
        if given.is_empty() { settings.checks.iter().map(Redacted::to_string).collect() } else { given.to_vec() };
    if checks_sha256(&checks) == settings.checks_sha256 { Ok(checks) } else { Err(changed("--check")) }
}

pub(super) fn checks_sha256(checks: &[String]) -> Option<String> {
    (!checks.is_empty()).then(|| sha256_hex(checks.join("\0")))
}

fn changed(what: &str) -> Refusal {
    Refusal::Usage(format!(
        "{what} has changed since the board judged it, and needs a new decision: run without --resume"
    ))
}
