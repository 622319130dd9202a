//! Going on from the record of an earlier run.

use std::path::Path;

use assize_core::Redacted;
use assize_core::mission::{Ending, FullRun, Run};

use super::facts;
use super::plan::Mission;
use crate::{Host, Record, Refusal, Saved};

pub(super) fn open(host: &Host, path: &Path) -> Result<FullRun, Refusal> {
    let refuse = |why: String| Err(Refusal::Usage(format!("{} cannot be resumed: {why}", path.display())));
    let Saved { record: Record::Run(run), review, .. } = Saved::open(&host.dir.join(path))? else {
        return refuse("it is not the record of `assize run`".to_owned());
    };
    let saved = FullRun::new(*run, review);
    if !saved.misstated().is_empty() {
        refuse(format!("its {} do not follow from its votes and steps", saved.misstated().join(", ")))
    } else if saved.run.ending() == Ending::Refused {
        refuse(format!("the board said {}", saved.run.decision))
    } else {
        Ok(saved)
    }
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
pub(super) fn resumable(earlier: Run, mission: &Mission, command_sha256: &str) -> Result<Run, Refusal> {
    let judged = facts::texts(mission, earlier.council.language);
    let was_judged = judged.len() <= earlier.council.matter.signals.len()
        && judged
            .iter()
            .zip(&earlier.council.matter.signals)
            .all(|(text, signal)| Redacted::new(text.trim()) == *signal)
        && mission.steps.iter().map(|step| &step.name).eq(earlier.steps.iter().map(|step| &step.name));
    let checks = [
        (mission.goal.judged.path.as_str(), mission.goal.judged.sha256 == earlier.goal.sha256),
        ("the command", command_sha256 == earlier.command_sha256),
        (mission.plan.judged.path.as_str(), mission.plan.judged.sha256 == earlier.plan.sha256 && was_judged),
    ];
    match checks.iter().find(|(_, is_same)| !is_same) {
        Some((what, _)) => Err(Refusal::Usage(format!(
            "{what} has changed since the board judged it, and needs a new decision: run without --resume"
        ))),
        None => Ok(earlier),
    }
}
