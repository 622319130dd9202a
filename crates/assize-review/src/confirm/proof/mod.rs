//! Proves findings with tests. A verifier writes the test, and code decides what its runs show.

mod earlier;
mod repeat;
mod runner;
mod tool;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use assize_change::Workspace;
use assize_core::Finding;
use assize_core::proof::{Proof, Test};
pub(super) use earlier::rerun_earlier_tests;
pub use repeat::{Repetition, repeat_tests};
use runner::TestRunner;

use crate::load::{LoadedChange, Settings};
use crate::reviewers::Reviewers;

/// The most tests that are run for one finding in one review.
const MAX_ATTEMPTS: usize = 4;

/// The tests that were run for each finding, by its fingerprint.
pub(crate) type TriedTests = BTreeMap<String, Vec<Proof>>;

/// Runs the tests of one review, and keeps their results. The verifiers' tools share it.
pub(crate) struct Prover {
    command: Vec<String>,
    workspace: Workspace,
    /// One test runs at a time: they share a folder and its build cache, and must not compete for the cores.
    state: Mutex<State>,
}

struct State {
    /// None in a replay, which has the record's results and runs nothing.
    runner: Option<TestRunner>,
    tried: TriedTests,
}

impl Prover {
    /// None unless the configuration has a command for tests.
    pub(crate) fn new(reviewers: &Reviewers<'_>, change: &LoadedChange, settings: &Settings) -> Option<Arc<Self>> {
        let command = settings.config().review.tests.command.clone();
        if command.is_empty() {
            return None;
        }
        let state = match reviewers.recorded_tests() {
            Some(tried) => State { runner: None, tried: with_status_recomputed(tried) },
            None => State { runner: Some(TestRunner::new(change, settings)), tried: TriedTests::new() },
        };
        Some(Arc::new(Self { command, workspace: change.workspace.clone(), state: Mutex::new(state) }))
    }

    /// Runs a new `test` of `finding`, unless it has been run already. None if the finding has had all of its tries.
    fn try_test(&self, finding: &Finding, test: Test) -> Option<Proof> {
        let mut state = self.lock();
        let State { runner, tried } = &mut *state;
        let tried = tried.entry(finding.fingerprint.clone()).or_default();
        if let Some(known) = tried.iter().find(|proof| !proof.is_rerun() && proof.test == test) {
            return Some(known.clone());
        }
        if tried.iter().filter(|proof| !proof.is_rerun()).count() >= MAX_ATTEMPTS {
            return None;
        }
        tried.push(runner.as_mut()?.prove(test, finding));
        tried.last().cloned()
    }

    /// Runs the test that proved `finding` in an earlier review on today's code.
    fn rerun(&self, finding: &Finding, earlier: &Proof, has_new_base: bool) -> Proof {
        let mut state = self.lock();
        let State { runner, tried } = &mut *state;
        let tried = tried.entry(finding.fingerprint.clone()).or_default();
        match runner {
            Some(runner) => {
                let proof = runner.rerun(earlier, Some(finding), has_new_base);
                tried.push(proof.clone());
                proof
            }
            None => {
                tried.iter().find(|proof| proof.is_rerun() && proof.test == earlier.test).unwrap_or(earlier).clone()
            }
        }
    }

    /// The best of the new tests of `finding`. Of equals it is the last, since a verifier mends a test that failed for
    /// the wrong reason. One that proves nothing cannot take a proof back.
    pub(super) fn best_attempt(&self, finding: &Finding) -> Option<Proof> {
        let state = self.lock();
        let attempts = state.tried.get(&finding.fingerprint)?.iter().filter(|proof| !proof.is_rerun());
        attempts.max_by_key(|proof| (proof.is_proved(), proof.is_fix_tested())).cloned()
    }

    pub(crate) fn tried(&self) -> TriedTests {
        let mut tried = self.lock().tried.clone();
        tried.retain(|_, proofs| !proofs.is_empty());
        tried
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A record's runs are taken on trust, but not what it says that they show.
fn with_status_recomputed(recorded: &TriedTests) -> TriedTests {
    let mut tried = recorded.clone();
    for proof in tried.values_mut().flatten() {
        proof.status = Proof::status_of(&proof.runs);
    }
    tried
}
