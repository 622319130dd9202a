//! The record of a council: the question, the board's votes, and the decision that follows from them.

mod consensus;

use serde::{Deserialize, Serialize};

use crate::subject::Subject;
use crate::usage::{CallRecord, UsageRecord};
use crate::{Locale, Redacted};
pub use consensus::{Ballot, Consensus, Decision, DecisionBasis, MIN_QUORUM, Thresholds, consensus};

/// The value of [`Council::format`].
pub const FORMAT: &str = "assize.council/1";
/// The role of the member who argues against. It votes last, and no board decides without its vote.
pub const CONTRARIAN: &str = "contrarian";

/// The question that a board is asked, with the evidence and the constraints.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BoardQuestion {
    pub question: Redacted,
    pub framing: Redacted,
    /// The evidence, cited as `S1`, `S2` and so on.
    pub signals: Vec<Redacted>,
    /// The constraints, cited as `C1`, `C2` and so on.
    pub constraints: Vec<Redacted>,
}

impl BoardQuestion {
    /// Looks up the signal or the constraint that a citation such as `S2` refers to.
    pub fn cited(&self, cite: &str) -> Option<&Redacted> {
        let list = match cite.get(..1)? {
            "S" => &self.signals,
            "C" => &self.constraints,
            _ => return None,
        };
        list.get(cite[1..].parse::<usize>().ok()?.checked_sub(1)?)
    }

    /// Whether `cites` can support a vote: everything cited exists, and at least one citation is a signal or a file.
    pub fn supports(&self, cites: &[Redacted], is_file: impl Fn(&str) -> bool) -> bool {
        let is_constraint = |cite: &str| cite.starts_with('C') && self.cited(cite).is_some();
        cites.iter().any(|cite| !is_constraint(cite))
            && cites.iter().all(|cite| self.cited(cite).is_some() || is_file(cite))
    }
}

/// One member's vote.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Vote {
    pub member: String,
    pub role: String,
    /// When the member voted. Members of a lower phase vote first.
    pub phase: u32,
    /// The member's model, or `offline` on the rule-based board.
    pub model: String,
    pub weight: f64,
    pub trust: f64,
    pub valid: bool,
    pub score: Option<f64>,
    pub rationale: Redacted,
    pub cites: Vec<Redacted>,
    /// What would have to change for the member to vote GO.
    pub conditions: Vec<Redacted>,
    /// Why the member gave no valid vote.
    pub error: Option<Redacted>,
    pub rounds: u32,
    pub calls: Vec<CallRecord>,
}

/// What a board was asked, how it voted, and what it decided.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Council {
    pub format: String,
    pub version: String,
    pub language: Locale,
    pub decision: Decision,
    pub reason: DecisionBasis,
    pub score: Option<f64>,
    pub valid_votes: usize,
    pub quorum: usize,
    pub thresholds: Thresholds,
    /// Whether rules voted instead of models.
    pub offline: bool,
    /// The question. Its fields are saved at the top level of the record.
    #[serde(flatten)]
    pub matter: BoardQuestion,
    /// The id of the layered pack that the members were given.
    pub context: Option<String>,
    /// The files that the votes cite, and that existed when the board voted.
    pub files: Vec<String>,
    pub votes: Vec<Vote>,
    /// The members whose score alone would have given a different decision.
    pub dissent: Vec<String>,
    pub usage: UsageRecord,
    pub notes: Vec<Redacted>,
    /// The work that was judged. `None` inside the record of a review or a mission, which has its own subject.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<Subject>,
}

impl Council {
    /// Makes the record of a board that has not voted. `reason` says why.
    pub fn without_votes(matter: BoardQuestion, reason: DecisionBasis) -> Self {
        Self {
            format: FORMAT.to_owned(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            language: Locale::default(),
            decision: Decision::NoGo,
            reason,
            score: None,
            valid_votes: 0,
            quorum: MIN_QUORUM,
            thresholds: Thresholds::default(),
            offline: false,
            matter,
            context: None,
            files: Vec::new(),
            votes: Vec::new(),
            dissent: Vec::new(),
            usage: UsageRecord::default(),
            notes: Vec::new(),
            subject: None,
        }
    }

    /// Reduces `vote` to a ballot. The ballot has no score if the member failed, or its citations do not support it.
    fn ballot(&self, vote: &Vote) -> Ballot {
        let is_file = |cite: &str| self.files.iter().any(|file| file == cite);
        let is_supported = vote.error.is_none() && self.matter.supports(&vote.cites, is_file);
        Ballot {
            score: if is_supported { vote.score } else { None },
            weight: vote.weight,
            trust: vote.trust,
            is_contrarian: vote.role == CONTRARIAN,
        }
    }

    fn count(&self, ballots: &[Ballot]) -> Consensus {
        consensus(self.matter.signals.len(), ballots, self.quorum, self.thresholds)
    }

    /// Computes the decision from the votes, rather than trusting the stated `decision`.
    pub fn consensus(&self) -> Consensus {
        let ballots: Vec<Ballot> = self.votes.iter().map(|vote| self.ballot(vote)).collect();
        let mut result = self.count(&ballots);
        if result.decision == Decision::Go && !self.is_go_with_invalid_low_scores(ballots) {
            result = Consensus { decision: Decision::NoGo, basis: DecisionBasis::NoQuorum, score: None, ..result };
        }
        // The votes cannot show why members failed, so an undecided board keeps the stated cause.
        let states_a_failure = matches!(
            self.reason,
            DecisionBasis::ModelUnavailable | DecisionBasis::Timeout | DecisionBasis::InternalError
        );
        if states_a_failure && result.basis != DecisionBasis::Score {
            result.basis = self.reason;
        }
        result
    }

    /// Whether the board would still say GO if the invalid votes with a score below GO were counted.
    ///
    /// An invalid vote must not help to reach a GO, and discarding it must not help either.
    fn is_go_with_invalid_low_scores(&self, mut ballots: Vec<Ballot>) -> bool {
        for (ballot, vote) in ballots.iter_mut().zip(&self.votes) {
            if ballot.score.is_none() {
                ballot.score = vote.score.filter(|score| *score < self.thresholds.go);
            }
        }
        self.count(&ballots).decision == Decision::Go
    }

    /// Counts the votes, and writes the result into the record.
    #[must_use]
    pub fn counted(mut self) -> Self {
        for index in 0..self.votes.len() {
            self.votes[index].valid = self.ballot(&self.votes[index]).counted().is_some();
        }
        let Consensus { decision, basis: ground, score, valid_votes } = self.consensus();
        // If the board could not decide, the members worth listing are those who were against a GO.
        let majority = if ground == DecisionBasis::Score { decision } else { Decision::Go };
        let dissenting = self.votes.iter().filter(|vote| vote.valid && self.decision_if_unanimous(vote) != majority);
        let dissent = dissenting.map(|vote| vote.member.clone()).collect();
        Self { decision, reason: ground, score, valid_votes, dissent, ..self }
    }

    /// Returns what a board would decide if every member cast `vote`.
    fn decision_if_unanimous(&self, vote: &Vote) -> Decision {
        let ballot = Ballot { is_contrarian: true, ..self.ballot(vote) };
        consensus(1, &[ballot; MIN_QUORUM], MIN_QUORUM, self.thresholds).decision
    }

    /// Names the fields whose stated value does not follow from the votes.
    pub fn misstated(&self) -> Vec<&'static str> {
        let recounted = self.clone().counted();
        let has_same_valid_votes = recounted.votes.iter().zip(&self.votes).all(|(a, b)| a.valid == b.valid);
        let checks = [
            ("decision", recounted.decision == self.decision),
            ("reason", recounted.reason == self.reason),
            ("score", recounted.score == self.score),
            ("valid_votes", recounted.valid_votes == self.valid_votes),
            ("dissent", recounted.dissent == self.dissent),
            ("quorum", self.quorum >= MIN_QUORUM),
            ("votes", has_same_valid_votes && !self.has_duplicate_member()),
        ];
        checks.into_iter().filter(|(_, agrees)| !agrees).map(|(field, _)| field).collect()
    }

    fn has_duplicate_member(&self) -> bool {
        let mut names: Vec<String> = self.votes.iter().map(|vote| vote.member.to_lowercase()).collect();
        names.sort();
        names.windows(2).any(|pair| pair[0] == pair[1])
    }
}
