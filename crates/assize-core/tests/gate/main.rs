//! What the gate promises for every mix of rules, outcomes and coverage.
#![allow(clippy::unwrap_used, clippy::disallowed_methods)]

use assize_core::coverage::{Coverage, Skipped};
use assize_core::finding::Status;
use assize_core::gate::{self, Checks, Decision, Handling, Outcome, Rules, Ruling, Verdict, would_block};
use assize_core::overrule::{Date, Exception, Waiver};
use assize_core::{Finding, Origin, Problem, Reason, Severity};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

fn decide(rules: &Rules, outcomes: Vec<Outcome>, coverage: &Coverage) -> Ruling {
    gate::decide(rules, Checks { outcomes, coverage: coverage.clone(), ..Checks::default() })
}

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

    fn waives(&self, target: &str) -> bool {
        self.rules.waivers.iter().any(|waiver| waiver.target == target)
    }

    /// Whether a waiver, or an exception that has not expired, names `finding`.
    fn overrules(&self, finding: &Finding) -> bool {
        let names_it = |exception: &Exception| match &exception.fingerprint {
            Some(fingerprint) => *fingerprint == finding.fingerprint,
            None => {
                exception.rule.as_ref().is_some_and(|rule| rule == "code/*" || *rule == finding.rule)
                    && exception.path.as_ref().is_some_and(|path| path.as_str() == finding.file)
            }
        };
        let holds = |exception: &&Exception| exception.expires.is_none_or(|last| Some(last) >= self.rules.today);
        self.waives(&finding.fingerprint) || self.rules.exceptions.iter().filter(holds).any(names_it)
    }
}

const RULES: &[&str] = &["code/a", "code/b"];
const FILES: &[&str] = &["a.py", "b.py"];
const FINGERPRINTS: &[&str] = &["000000000000000a", "000000000000000b", "000000000000000c"];
const TODAY: Date = Date::constant(2030, 1, 2);

fn exception() -> impl Strategy<Value = Exception> {
    let by_place = (select(vec!["code/a", "code/*"]), select(FILES))
        .prop_map(|(rule, path)| serde_json::json!({"rule": rule, "path": path, "reason": "known"}));
    let by_fingerprint =
        select(FINGERPRINTS).prop_map(|fingerprint| serde_json::json!({"fingerprint": fingerprint, "reason": "known"}));
    let expires = proptest::option::of((1..4i8).prop_map(|day| Date::new(2030, 1, day).unwrap()));
    (prop_oneof![by_place, by_fingerprint], expires)
        .prop_map(|(fields, expires)| Exception { expires, ..serde_json::from_value(fields).unwrap() })
}

fn waiver() -> impl Strategy<Value = Waiver> {
    prop_oneof![select(FINGERPRINTS), select(Reason::ALL).prop_map(Reason::as_str)]
        .prop_map(|target| Waiver::new(target, "agreed", "a maintainer").unwrap())
}

fn finding() -> impl Strategy<Value = Finding> {
    let names = (select(RULES), select(FILES), select(FINGERPRINTS));
    (select(Origin::ALL), select(Severity::ALL), select(Status::ALL), any::<bool>(), 1..9u32, names).prop_map(
        |(origin, severity, status, blocking, line, (rule, file, fingerprint))| Finding {
            status,
            blocking,
            fingerprint: fingerprint.to_owned(),
            ..Finding::new(origin, rule, severity, file, (line, line), "message")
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
    let parts = (select(Severity::ALL), vec(handling, Reason::ALL.len()), vec(exception(), 0..3), vec(waiver(), 0..4));
    let rules = parts.prop_map(|(fail_on, handlings, exceptions, waivers)| Rules {
        fail_on,
        inconclusive: Reason::ALL.iter().copied().zip(handlings).collect(),
        exceptions,
        today: Some(TODAY),
        waivers,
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
    fn a_breach_exits_zero_only_if_it_is_waived(review in review(), breach in breach(), at: Index) {
        let is_waived = review.waives(breach.as_str());
        prop_assert!(review.with(failure(breach), at).ruling().verdict.exit_code() != 0 || is_waived);
    }

    #[test]
    fn a_blocking_finding_wins_unless_it_is_itself_overruled(
        review in review(), mut source in outcome(), found in finding(), at: Index,
    ) {
        let severity = found.severity.max(review.rules.fail_on);
        let found = Finding { severity, status: Status::Standing, line: 99, ..found };
        let is_overruled = review.overrules(&found);
        source.findings_mut().push(found);
        let ruling = review.with(source, at).ruling();
        prop_assert_eq!(ruling.findings.iter().find(|finding| finding.line == 99).unwrap().blocking, !is_overruled);
        prop_assert!(is_overruled || ruling.verdict == Verdict::Blocked && ruling.findings[0].blocking);
    }

    #[test]
    fn every_failure_behind_an_exit_zero_is_waived_or_tolerated(review in review()) {
        let ruling = review.clone().ruling();
        for reason in review.outcomes.iter().filter_map(Outcome::problem).map(|problem| problem.reason) {
            let is_excused = review.waives(reason.as_str()) || review.rules.inconclusive[&reason] == Handling::Warn;
            prop_assert!(is_excused || ruling.verdict.exit_code() != 0);
        }
    }

    #[test]
    fn a_waiver_that_had_an_effect_is_never_called_a_pass(review in review()) {
        let without = Review { rules: Rules { waivers: Vec::new(), ..review.rules.clone() }, ..review.clone() };
        if review.ruling().verdict.decision() == Decision::Pass {
            prop_assert_eq!(without.ruling().verdict.decision(), Decision::Pass);
        }
    }

    #[test]
    fn a_complete_review_with_only_lesser_findings_exits_zero(mut review in review()) {
        let fail_on = review.rules.fail_on;
        review.coverage.unreviewed.clear();
        review.outcomes.retain(|outcome| outcome.problem().is_none());
        for outcome in &mut review.outcomes {
            outcome.findings_mut().retain(|finding| finding.severity < fail_on);
        }
        let ruling = review.ruling();
        let expected = if ruling.waivers.is_empty() { Decision::Pass } else { Decision::Waived };
        prop_assert_eq!(ruling.verdict.decision(), expected);
    }
}

fn finding_that_is(status: Status, severity: Severity) -> Finding {
    let finding = Finding::new(Origin::Model, "model", severity, "a.py", (1, 1), "message");
    Finding { status, fingerprint: FINGERPRINTS[0].to_owned(), ..finding }
}

#[test]
fn only_a_grave_finding_that_stands_blocks_and_one_with_no_place_is_inconclusive() {
    for (status, severity, code) in [
        (Status::Standing, Severity::Error, 3),
        (Status::Unverified, Severity::Error, 1),
        (Status::Refuted, Severity::Error, 0),
        (Status::Standing, Severity::Warning, 0),
        (Status::Unverified, Severity::Warning, 0),
    ] {
        let (rules, finding) = (Rules::default(), finding_that_is(status, severity));
        assert_eq!(would_block(&rules, &finding), code == 3);
        let outcome = Outcome::Finished(vec![finding]);
        assert_eq!(outcome.findings().len(), 1);
        assert_eq!(
            decide(&rules, vec![outcome], &Coverage::default()).verdict.exit_code(),
            code,
            "{status} {severity}"
        );
    }
}

#[test]
fn a_tolerated_failure_excuses_only_the_paths_that_it_lost() {
    let rules = Rules { inconclusive: [(Reason::ProviderFailure, Handling::Warn)].into(), ..Rules::default() };
    let ruling = |reviewed: &[&str], lost: &[&str]| {
        let reviewed = reviewed.iter().map(|path| (*path).to_owned()).collect();
        let unreviewed = lost.iter().map(|why| Skipped::new("b.py", why)).collect();
        let coverage = Coverage { reviewed, unreviewed, ignored: Vec::new() };
        let ruling = decide(&rules, vec![failure(Reason::ProviderFailure)], &coverage);
        (ruling.verdict.exit_code(), ruling.reasons.iter().filter(|it| **it == Reason::PartialCoverage).count())
    };
    assert_eq!(ruling(&["a.py"], &[]), (0, 0));
    assert_eq!(ruling(&[], &["provider_failure"]), (0, 0));
    assert_eq!(ruling(&["a.py"], &["provider_failure"]), (0, 1));
    assert_eq!(ruling(&["a.py"], &["binary"]), (1, 1));
}

#[test]
fn a_ruling_lists_only_the_waivers_that_named_something() {
    let targets = [FINGERPRINTS[0], FINGERPRINTS[1], "timeout", "cost_limit"];
    let waivers = targets.map(|target| Waiver::new(target, "agreed", "a maintainer").unwrap()).into();
    let outcomes =
        vec![Outcome::Finished(vec![finding_that_is(Status::Standing, Severity::Error)]), failure(Reason::Timeout)];
    let ruling = decide(&Rules { waivers, ..Rules::default() }, outcomes, &Coverage::default());
    let used: Vec<&str> = ruling.waivers.iter().map(|waiver| waiver.target.as_str()).collect();
    assert_eq!((ruling.verdict, used), (Verdict::Waived, vec![FINGERPRINTS[0], "timeout"]));
}

/// Rules that tolerate every reason.
fn lenient() -> Rules {
    Rules { inconclusive: Reason::ALL.iter().map(|reason| (*reason, Handling::Warn)).collect(), ..Rules::default() }
}

#[test]
fn the_ruling_says_which_reasons_were_tolerated_and_which_cannot_be() {
    let outcomes = [Reason::ProviderFailure, Reason::ModelParseFailure, Reason::MaxRounds].map(failure).to_vec();
    let intolerable = [Reason::ModelParseFailure].into();
    let ruling = gate::decide(&lenient(), Checks { outcomes, intolerable, ..Checks::default() });
    assert_eq!(ruling.verdict, Verdict::Inconclusive);
    assert_eq!(ruling.tolerated, [Reason::ProviderFailure]);
    assert_eq!(ruling.intolerable, [Reason::ModelParseFailure, Reason::MaxRounds]);
}

#[test]
fn a_review_that_was_cut_short_is_neither_tolerated_nor_waived() {
    let rules = Rules { waivers: vec![Waiver::new("timeout", "in a hurry", "someone").unwrap()], ..lenient() };
    let cut_short_by = Some(Problem::new(Reason::Timeout, ""));
    let ruling = gate::decide(&rules, Checks { cut_short_by, ..Checks::default() });
    assert_eq!((ruling.verdict, ruling.waivers), (Verdict::Inconclusive, Vec::new()));
    assert_eq!(decide(&rules, vec![failure(Reason::Timeout)], &Coverage::default()).verdict, Verdict::Waived);
}
