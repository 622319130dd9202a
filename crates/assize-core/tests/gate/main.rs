//! What the gate promises for every mix of rules, outcomes and coverage.
#![allow(clippy::unwrap_used, clippy::disallowed_methods)]

use assize_core::coverage::{Coverage, Skipped};
use assize_core::finding::Status;
use assize_core::gate::{Decision, Handling, Outcome, Rules, Ruling, Verdict, decide};
use assize_core::{Finding, Origin, Problem, Reason, Severity};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

#[derive(Clone, Debug)]
struct Review {
    rules: Rules,
    outcomes: Vec<Outcome>,
    coverage: Coverage,
}

impl Review {
    fn with(mut self, outcome: Outcome, at: Index) -> Self {
        self.outcomes.insert(at.index(self.outcomes.len() + 1), outcome);
        self
    }

    fn ruling(self) -> Ruling {
        decide(&self.rules, self.outcomes, &self.coverage)
    }
}

fn finding() -> impl Strategy<Value = Finding> {
    (select(Origin::ALL), select(Severity::ALL), select(Status::ALL), any::<bool>(), 1..9u32).prop_map(
        |(origin, severity, status, blocking, line)| Finding {
            status,
            blocking,
            ..Finding::new(origin, "rule", severity, "a.py", (line, line), "message")
        },
    )
}

fn failure(reason: Reason) -> Outcome {
    Outcome::failed(Problem::new(reason, "detail"))
}

fn outcome() -> impl Strategy<Value = Outcome> {
    (proptest::option::weighted(0.25, select(Reason::ALL)), vec(finding(), 0..2)).prop_map(|(reason, findings)| {
        let mut outcome = reason.map_or(Outcome::Finished(Vec::new()), failure);
        *outcome.findings_mut() = findings;
        outcome
    })
}

fn unreviewed() -> impl Strategy<Value = Skipped> {
    prop_oneof![Just("binary"), select(Reason::ALL).prop_map(Reason::as_str)].prop_map(|why| Skipped::new("b.py", why))
}

fn review() -> impl Strategy<Value = Review> {
    // Mostly `warn`, since leniency is where a wrong exit 0 would come from.
    let handling = prop_oneof![3 => Just(Handling::Warn), 1 => Just(Handling::Block)];
    let rules = (select(Severity::ALL), vec(handling, Reason::ALL.len())).prop_map(|(fail_on, handlings)| Rules {
        fail_on,
        inconclusive: Reason::ALL.iter().copied().zip(handlings).collect(),
        ..Rules::default()
    });
    let coverage = (vec(Just("a.py".to_owned()), 0..2), vec(unreviewed(), 0..2))
        .prop_map(|(reviewed, unreviewed)| Coverage { reviewed, unreviewed, ignored: Vec::new() });
    (rules, vec(outcome(), 0..4), coverage).prop_map(|(rules, outcomes, coverage)| Review { rules, outcomes, coverage })
}

fn breach() -> impl Strategy<Value = Reason> {
    select(vec![Reason::MaxRounds, Reason::MaxCostTokens, Reason::ToolTimeout, Reason::MaxReadBytes])
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1024,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_failed_source_is_never_a_pass(review in review(), reason in select(Reason::ALL), at: Index) {
        let ruling = review.with(failure(reason), at).ruling();
        prop_assert_ne!(ruling.verdict.decision(), Decision::Pass);
        prop_assert!(ruling.reasons.contains(&reason));
    }

    #[test]
    fn an_unreviewed_path_is_never_a_pass(mut review in review(), path in unreviewed()) {
        review.coverage.unreviewed.push(path);
        let ruling = review.ruling();
        prop_assert_ne!(ruling.verdict.decision(), Decision::Pass);
        prop_assert!(!ruling.reasons.is_empty());
    }

    #[test]
    fn a_breach_never_exits_zero(review in review(), breach in breach(), at: Index) {
        prop_assert_ne!(review.with(failure(breach), at).ruling().verdict.exit_code(), 0);
    }

    #[test]
    fn a_blocking_finding_always_wins(review in review(), mut source in outcome(), found in finding(), at: Index) {
        let severity = found.severity.max(review.rules.fail_on);
        source.findings_mut().push(Finding { severity, status: Status::Standing, ..found });
        let ruling = review.with(source, at).ruling();
        prop_assert_eq!((ruling.verdict, ruling.verdict.exit_code()), (Verdict::Blocked, 3));
        prop_assert!(ruling.findings[0].blocking);
    }

    #[test]
    fn a_complete_review_with_only_lesser_findings_passes(mut review in review()) {
        let fail_on = review.rules.fail_on;
        review.coverage.unreviewed.clear();
        review.outcomes.retain(|outcome| outcome.problem().is_none());
        for outcome in &mut review.outcomes {
            outcome.findings_mut().retain(|finding| finding.severity < fail_on);
        }
        prop_assert_eq!(review.ruling().verdict.decision(), Decision::Pass);
    }
}
