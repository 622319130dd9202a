//! For `assize verify --run-tests`: runs the tests that a record rests on again.

use assize_core::audit::Audit;
use assize_core::proof::{Proof, TestOutcome};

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
            _ => runner.rerun(recorded, finding),
        };
        results.push((recorded.test.path.clone(), compare(recorded, &repeated)));
    }
    results
}

fn compare(recorded: &Proof, repeated: &Proof) -> Repetition {
    let claims = |proof: &Proof| (proof.is_proved(), proof.passes_now(), proof.is_fix_tested());
    match repeated.latest_runs().iter().find(|run| run.outcome == TestOutcome::Unfinished) {
        Some(run) => Repetition::Unfinished(run.output.lines().last().unwrap_or_default().to_owned()),
        None if claims(recorded) == claims(repeated) => Repetition::Same,
        None => Repetition::Different,
    }
}
