//! Computes a board's decision from its votes. The decision is arithmetic, and no model writes it.

use serde::{Deserialize, Serialize};

/// The fewest valid votes that a board can decide with, even if its file sets a lower quorum.
pub const MIN_QUORUM: usize = 3;

crate::named_enum! {
    /// What a board decided, from worst to best.
    pub enum Decision as "decision" {
        NoGo = "NO_GO",
        Pivot = "PIVOT",
        Go = "GO",
    }
}

crate::named_enum! {
    /// What a decision is based on. Every variant except `Score` means that the board could not decide.
    pub enum DecisionBasis as "reason" {
        Score = "score",
        NoEvidence = "no_evidence",
        NoQuorum = "no_quorum",
        NoContrarian = "no_contrarian",
        ModelUnavailable = "model_unavailable",
        Timeout = "timeout",
        InternalError = "internal_error",
    }
}

/// The lowest mean scores that give a GO and a PIVOT.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Thresholds {
    pub go: f64,
    pub pivot: f64,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self { go: 0.7, pivot: 0.4 }
    }
}

impl Thresholds {
    fn decision_for(self, score: f64) -> Decision {
        if score >= self.go {
            Decision::Go
        } else if score >= self.pivot {
            Decision::Pivot
        } else {
            Decision::NoGo
        }
    }
}

/// The parts of a vote that the count needs.
#[derive(Clone, Copy, Debug)]
pub struct Ballot {
    /// The member's score. `None` if the member gave no vote, or cited evidence that does not exist.
    pub score: Option<f64>,
    pub weight: f64,
    pub trust: f64,
    pub is_contrarian: bool,
}

impl Ballot {
    /// Returns the ballot's effective weight (weight × trust) and its score, or `None` if the ballot is invalid.
    pub fn counted(&self) -> Option<(f64, f64)> {
        let effective_weight = self.weight * self.trust;
        let score = self.score.filter(|score| (0.0..=1.0).contains(score))?;
        let has_valid_weight = self.weight > 0.0 && effective_weight > 0.0 && effective_weight.is_finite();
        has_valid_weight.then_some((effective_weight, score))
    }
}

/// The result of counting the votes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Consensus {
    pub decision: Decision,
    pub basis: DecisionBasis,
    /// The weighted mean score. `None` if the board could not decide, because no mean is computed then.
    pub score: Option<f64>,
    pub valid_votes: usize,
}

/// Counts the `ballots` of a board that was given `signals` pieces of evidence.
///
/// The board can decide only if it had evidence, a quorum of valid votes, and a valid vote from the contrarian.
pub fn consensus(signals: usize, ballots: &[Ballot], quorum: usize, thresholds: Thresholds) -> Consensus {
    let counted: Vec<(f64, f64)> = ballots.iter().filter_map(Ballot::counted).collect();
    let valid_votes = counted.len();
    let undecided = |ground| Consensus { decision: Decision::NoGo, basis: ground, score: None, valid_votes };
    if signals == 0 {
        return undecided(DecisionBasis::NoEvidence);
    }
    if valid_votes < quorum.max(MIN_QUORUM) {
        return undecided(DecisionBasis::NoQuorum);
    }
    if !ballots.iter().any(|ballot| ballot.is_contrarian && ballot.counted().is_some()) {
        return undecided(DecisionBasis::NoContrarian);
    }
    let score = weighted_mean(counted);
    Consensus { decision: thresholds.decision_for(score), basis: DecisionBasis::Score, score: Some(score), valid_votes }
}

/// Returns the weighted mean of one or more `(weight, score)` pairs, rounded to six decimals.
fn weighted_mean(mut votes: Vec<(f64, f64)>) -> f64 {
    // Floating-point sums depend on their order. Sorting makes the result the same for any order of members.
    votes.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.total_cmp(&b.1)));
    // Dividing by the largest weight keeps the sums finite.
    let max_weight = votes[0].0;
    let weighted_sum: f64 = votes.iter().map(|(weight, score)| weight / max_weight * score).sum();
    let total_weight: f64 = votes.iter().map(|(weight, _)| weight / max_weight).sum();
    (weighted_sum / total_weight * 1e6).round() / 1e6
}

impl Consensus {
    pub fn exit_code(&self) -> u8 {
        match (self.basis, self.decision) {
            (DecisionBasis::Score, Decision::Go) => 0,
            (DecisionBasis::Score, Decision::NoGo) => 3,
            (DecisionBasis::Score, Decision::Pivot) => 4,
            _ => 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn number() -> impl Strategy<Value = f64> {
        let odd = prop::sample::select(vec![
            0.0,
            -0.0,
            -1.0,
            1.0,
            0.7,
            f64::NAN,
            f64::INFINITY,
            f64::MAX,
            f64::MIN_POSITIVE,
            1e-300,
        ]);
        prop_oneof![8 => 0.0..=1.0, 2 => odd, 1 => prop::num::f64::ANY]
    }

    fn ballots() -> impl Strategy<Value = Vec<Ballot>> {
        let fields = (prop::option::weighted(0.9, number()), number(), number(), any::<bool>());
        vec(
            fields.prop_map(|(score, weight, trust, is_contrarian)| Ballot { score, weight, trust, is_contrarian }),
            0..8,
        )
    }

    fn decide(ballots: &[Ballot]) -> Consensus {
        consensus(1, ballots, MIN_QUORUM, Thresholds::default())
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn go_needs_three_sound_votes_a_contrarian_and_a_score_that_reaches_it(ballots in ballots(), quorum in 0..5usize) {
            let result = consensus(1, &ballots, quorum, Thresholds::default());
            let is_sound = |b: &&Ballot| b.weight > 0.0 && b.trust > 0.0 && b.score.is_some_and(|s| (0.0..=1.0).contains(&s));
            let sound: Vec<&Ballot> = ballots.iter().filter(is_sound).collect();
            if result.decision == Decision::Go {
                prop_assert!(sound.len() >= 3 && sound.iter().any(|ballot| ballot.is_contrarian));
                prop_assert!(sound.iter().any(|ballot| ballot.score >= Some(0.6999995)));
            }
            prop_assert!(result.score.is_none_or(|score| (0.0..=1.0).contains(&score)));
            prop_assert_eq!(consensus(0, &ballots, quorum, Thresholds::default()).basis, DecisionBasis::NoEvidence);
        }

        #[test]
        fn the_order_of_members_never_matters((ballots, shuffled) in ballots().prop_flat_map(|b| (Just(b.clone()), Just(b).prop_shuffle()))) {
            prop_assert_eq!(decide(&ballots), decide(&shuffled));
        }

        #[test]
        fn raising_a_score_never_worsens_the_decision(ballots in ballots(), which in 0..8usize, to in 0.0..=1.0) {
            let mut raised = ballots.clone();
            if let Some(ballot) = raised.get_mut(which).filter(|ballot| ballot.counted().is_some()) {
                ballot.score = ballot.score.map(|score| score.max(to));
            }
            prop_assert!(decide(&raised).decision >= decide(&ballots).decision);
        }
    }

    #[test]
    fn only_a_go_exits_zero() {
        let code = |score, count| {
            decide(&vec![Ballot { score: Some(score), weight: 1.0, trust: 1.0, is_contrarian: true }; count])
                .exit_code()
        };
        assert_eq!([code(0.9, 3), code(0.5, 3), code(0.1, 3), code(0.9, 2)], [0, 4, 3, 1]);
    }

    #[test]
    fn a_vote_weighs_less_with_less_trust() {
        let ballots = [(0.0, 1.0), (0.0, 1.0), (1.0, 0.5)].map(|(score, trust)| Ballot {
            score: Some(score),
            weight: 1.0,
            trust,
            is_contrarian: true,
        });
        assert_eq!(decide(&ballots).score, Some(0.2));
    }

    #[test]
    fn a_mean_exactly_on_the_threshold_reaches_it() {
        let ballots =
            [0.7, 0.7, 0.7].map(|score| Ballot { score: Some(score), weight: 0.1, trust: 3.0, is_contrarian: true });
        assert_eq!((decide(&ballots).decision, decide(&ballots).score), (Decision::Go, Some(0.7)));
    }
}
