//! The offline board: each member starts from a high score and subtracts a penalty for every measured fact that fails.

use assize_core::council::{CONTRARIAN, Vote};
use assize_core::{Redacted, say};

use crate::board_file::Member;
use crate::evidence::{Evidence, Fact, Measurement};

/// The model name that the record shows for an offline vote.
const MODEL_NAME: &str = "offline";
/// The score when every fact holds. It is below 1, because rules cannot see everything.
const BEST_SCORE: f64 = 0.95;
/// The usual penalty of each role, indexed by [`Role`].
const TYPICAL_PENALTIES: [f64; 3] = [0.3, 0.45, 0.5];

#[derive(Clone, Copy)]
enum Role {
    Optimist,
    Pragmatist,
    Contrarian,
}

impl Role {
    /// A custom role is scored like the pragmatist.
    fn of(member: &Member) -> Self {
        match member.role().as_str() {
            "optimist" => Self::Optimist,
            CONTRARIAN => Self::Contrarian,
            _ => Self::Pragmatist,
        }
    }

    /// Returns what this role subtracts when `fact` fails.
    ///
    /// With the default board, one failing fact gives PIVOT, or NO_GO if it means that the work cannot succeed.
    fn penalty(self, fact: Fact) -> f64 {
        // The columns are the optimist, the pragmatist and the contrarian.
        let penalties = match fact {
            // Code parks irreversible work until it is approved, so that is no reason to vote against a plan.
            Fact::Reversible => [0.0; 3],
            Fact::GoalIsCheckable => [0.3, 0.35, 0.4],
            Fact::PlanVerifies | Fact::ChangeHasTests => [0.1, 0.4, 0.45],
            Fact::Pinned | Fact::Repeatable | Fact::AllIsReadable => [0.15, 0.3, 0.55],
            Fact::InputsExist | Fact::OutputsExist => [0.5, 0.8, 0.6],
            Fact::PlanIsWritten | Fact::NothingBlocks => [0.6, 0.7, 0.8],
        };
        penalties[self as usize]
    }

    /// Whether `fact` matters at least as much to this role as to any other, relative to each role's usual penalty.
    fn cares_most_about(self, fact: Fact) -> bool {
        let concern = |role: Self| role.penalty(fact) - TYPICAL_PENALTIES[role as usize];
        [Self::Optimist, Self::Pragmatist, Self::Contrarian].into_iter().all(|other| concern(other) <= concern(self))
    }
}

/// Returns the rule-based vote of `member`. The member abstains if no fact was measured.
pub(crate) fn vote(member: &Member, evidence: &Evidence) -> Vote {
    let Evidence { locale, measurements, .. } = evidence;
    if measurements.is_empty() {
        return member.invalid_vote(MODEL_NAME, &say!(*locale, "offline-abstains"));
    }
    let role = Role::of(member);
    let is_penalized = |measured: &&Measurement| measured.violation.is_some() && role.penalty(measured.fact) > 0.0;
    let failing: Vec<&Measurement> = measurements.iter().filter(is_penalized).collect();
    let total_penalty: f64 = failing.iter().map(|measured| role.penalty(measured.fact)).sum();
    let score = (BEST_SCORE - total_penalty).max(0.0);

    // A member cites the failing facts. If none fails, it cites the facts that it cares most about, or else all of them.
    let mut cited = failing.clone();
    if cited.is_empty() {
        cited.extend(measurements.iter().filter(|measured| role.cares_most_about(measured.fact)));
    }
    if cited.is_empty() {
        cited.extend(measurements);
    }
    let rationale: Vec<String> = cited.iter().map(|measured| measured.describe(*locale)).collect();
    Vote {
        score: Some((score * 100.0).round() / 100.0),
        rationale: Redacted::new(&rationale.join(" ")),
        cites: cited.iter().map(|measured| measured.citation.clone()).collect(),
        conditions: failing.iter().map(|measured| Redacted::new(&measured.remedy(*locale))).collect(),
        ..member.blank_vote(MODEL_NAME)
    }
}
