//! For `assize verify --run-tests`: runs the tests that a record rests on again.

use assize_core::audit::Audit;
use assize_core::proof::{Proof, TestOutcome, TestedCode};
use assize_core::{Locale, say};

use super::runner::TestRunner;
use crate::load::Loaded;

/// How the second running of a test compares with the record.
pub enum Repetition {
    Same,
    Different,
    /// With the cause.
    Unfinished(String),
}

/// Returns the path of each test that proved a finding or was run again for one, with its result.
pub fn repeat_tests(audit: &Audit, loaded: &Loaded) -> Vec<(String, Repetition)> {
    let mut runner = TestRunner::new(&loaded.change, &loaded.settings);
    let mut results = Vec::new();
    for (fingerprint, recorded) in audit.replay.iter().flat_map(|replay| replay.decisive_tests()) {
        let finding = audit.findings.iter().find(|finding| finding.fingerprint == *fingerprint);
        let repeated = match finding {
            Some(finding) if !recorded.is_rerun() => runner.prove(recorded.test.clone(), finding),
            _ => runner.rerun(recorded, finding, recorded.reruns.iter().any(|run| run.on == TestedCode::Base)),
        };
        results.push((recorded.test.path.clone(), compare(recorded, &repeated, loaded.settings.locale())));
    }
    results
}

/// A recorded run that did not finish claims nothing, so it need not end the same way.
fn compare(recorded: &Proof, repeated: &Proof, locale: Locale) -> Repetition {
    if recorded.command != repeated.command {
        return Repetition::Different;
    }
    let mut repeated_runs = repeated.latest_runs().iter();
    for run in recorded.latest_runs().iter().filter(|run| run.outcome != TestOutcome::Unfinished) {
        let Some(again) = repeated_runs.find(|again| again.on == run.on) else {
            return Repetition::Unfinished(say!(locale, "test-run-not-possible", on = run.on.as_str()));
        };
        if again.outcome == TestOutcome::Unfinished {
            return Repetition::Unfinished(again.output.lines().last().unwrap_or_default().to_owned());
        }
        if again.outcome != run.outcome {
            return Repetition::Different;
        }
    }
    // The record may have left out a run that speaks against it.
    let is_overstated =
        recorded.is_proved() && !repeated.is_proved() || recorded.passes_now() && !repeated.passes_now();
    if is_overstated { Repetition::Different } else { Repetition::Same }
}
