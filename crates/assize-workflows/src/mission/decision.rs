//! Asks the board whether a mission may run, and creates the mission's record from the answer.

use assize_change::Workspace;
use assize_core::council::Council;
use assize_core::mission::{FORMAT, Run, RunOutcome, Start, StartSettings, Trace};
use assize_core::{Redacted, say};
use assize_council::Board;
use assize_host::{Host, Refusal};
use assize_model::Ledger;
use assize_secrets::{Syntax, hide_values, values};
use assize_syntax::shell;

use super::facts;
use super::plan::{Mission, Step};

/// Returns the board's vote on whether the mission may run unattended.
pub(super) fn ask_board(
    host: &Host,
    mission: &Mission,
    board: &Board<'_>,
    workspace: Option<&Workspace>,
    ledger: &Ledger,
) -> Result<Council, Refusal> {
    let locale = board.locale();
    let evidence = facts::evidence(mission, &host.dir, locale);
    board.check_size(&evidence)?;
    let mut council = board.vote(evidence, workspace, ledger);
    if let Some(command) = mission.irreversible_in_plan.as_deref() {
        council.notes.push(Redacted::new(&say!(locale, "plan-irreversible", what = command)));
    }
    Ok(council)
}

/// Builds the record of a mission that the board has judged, with every step pending.
pub(super) fn new_record(
    mission: &Mission,
    council: Council,
    start: Option<Start>,
    settings: Option<StartSettings>,
) -> Run {
    Run {
        format: FORMAT.to_owned(),
        decision: council.decision,
        reason: council.reason,
        outcome: RunOutcome::Interrupted,
        goal: mission.goal.judged.clone(),
        plan: mission.plan.judged.clone(),
        command: redact_command(&mission.command),
        command_sha256: mission.command_sha256(),
        steps: mission.steps.iter().map(Step::pending_record).collect(),
        council,
        validate: false,
        validation: None,
        start,
        subject: None,
        review: None,
        settings,
        trace: Trace::default(),
    }
}

/// Redacts each word of a command. Secrets are found in the whole command, because in `--password VALUE` only the
/// preceding word shows that the value is secret.
fn redact_command(command: &[String]) -> Vec<Redacted> {
    let script = shell::quote(command);
    let hide = hide_values(values(&script, Syntax::Shell));
    command.iter().map(|word| Redacted::new(&hide(word))).collect()
}
