//! The record of a council, and the decision that follows from it.

mod consensus;

use serde::{Deserialize, Serialize};

use crate::audit::{CallRecord, UsageRecord};
use crate::subject::Subject;
use crate::{Locale, Redacted};
pub use consensus::{Ballot, Consensus, Decision, DecisionBasis, MIN_QUORUM, Thresholds, consensus};

/// The value of [`Council::format`].
pub const FORMAT: &str = "assize.council/1";
/// The role that speaks last, and without whose vote no board decides.
pub const CONTRARIAN: &str = "contrarian";

/// What is put to a board.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BoardQuestion {
    pub question: Redacted,
    pub framing: Redacted,
    /// The evidence, cited as `S1`, `S2` and so on.
    pub signals: Vec<Redacted>,
    /// Cited as `C1`, `C2` and so on.
    pub constraints: Vec<Redacted>,
}

impl BoardQuestion {
    /// The signal or constraint that `cite` names.
    pub fn cited(&self, cite: &str) -> Option<&Redacted> {
        let list = match cite.get(..1)? {
            "S" => &self.signals,
            "C" => &self.constraints,
            _ => return None,
        };
        list.get(cite[1..].parse::<usize>().ok()?.checked_sub(1)?)
    }

    /// Whether `cites` names some evidence, and nothing that does not exist. A constraint alone is not evidence.
    pub fn supports(&self, cites: &[Redacted], is_file: impl Fn(&str) -> bool) -> bool {
        let is_constraint = |cite: &str| cite.starts_with('C') && self.cited(cite).is_some();
        cites.iter().any(|cite| !is_constraint(cite))
            && cites.iter().all(|cite| self.cited(cite).is_some() || is_file(cite))
    }
}

/// One member's part.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Vote {
    pub member: String,
    pub role: String,
    pub phase: u32,
    /// `offline` for the rule-based board.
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

/// What a board was asked, how it voted, and what follows.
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
    #[serde(flatten)]
    pub matter: BoardQuestion,
    /// The id of the layered pack that the members were given.
    pub context: Option<String>,
    /// The files that votes cite, each of which existed.
    pub files: Vec<String>,
    pub votes: Vec<Vote>,
    /// The members whose own score would have given another decision.
    pub dissent: Vec<String>,
    pub usage: UsageRecord,
    pub notes: Vec<Redacted>,
    /// None for a council inside a review or a mission, which has the subject itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<Subject>,
}

impl Council {
    /// The record of a board that has not voted, for the reason given.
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

    fn ballot(&self, vote: &Vote) -> Ballot {
        let stands = vote.error.is_none()
            && self.matter.supports(&vote.cites, |cite| self.files.iter().any(|file| file == cite));
        let (weight, trust) = (vote.weight, vote.trust);
        Ballot { score: vote.score.filter(|_| stands), weight, trust, is_contrarian: vote.role == CONTRARIAN }
    }

    /// The decision that the votes give, whatever the record states.
    pub fn consensus(&self) -> Consensus {
        let ballots: Vec<Ballot> = self.votes.iter().map(|vote| self.ballot(vote)).collect();
        let count = |ballots: &[Ballot]| consensus(self.matter.signals.len(), ballots, self.quorum, self.thresholds);
        let mut counted = count(&ballots);
        // An invalid vote cannot help to reach a GO, and neither can throwing it away.
        let with_low_score = |(vote, ballot): (&Vote, &Ballot)| Ballot {
            score: ballot.score.or(vote.score.filter(|score| *score < self.thresholds.go)),
            ..*ballot
        };
        let with_lost_votes: Vec<Ballot> = self.votes.iter().zip(&ballots).map(with_low_score).collect();
        if counted.decision == Decision::Go && count(&with_lost_votes).decision != Decision::Go {
            counted = Consensus { decision: Decision::NoGo, ground: DecisionBasis::NoQuorum, score: None, ..counted };
        }
        match self.reason {
            DecisionBasis::ModelUnavailable | DecisionBasis::Timeout | DecisionBasis::InternalError
                if counted.ground != DecisionBasis::Score =>
            {
                Consensus { ground: self.reason, ..counted }
            }
            _ => counted,
        }
    }

    /// Counts the votes, and states the result.
    #[must_use]
    pub fn counted(mut self) -> Self {
        let validity: Vec<bool> = self.votes.iter().map(|vote| self.ballot(vote).counted().is_some()).collect();
        self.votes.iter_mut().zip(validity).for_each(|(vote, valid)| vote.valid = valid);
        let Consensus { decision, ground, score, valid_votes } = self.consensus();
        let alone = |vote: &Vote| {
            let ballot = Ballot { is_contrarian: true, ..self.ballot(vote) };
            consensus(1, &[ballot; MIN_QUORUM], MIN_QUORUM, self.thresholds).decision
        };
        // When the board could not decide, those who were against a GO are the ones worth hearing.
        let majority = if ground == DecisionBasis::Score { decision } else { Decision::Go };
        let dissent = self
            .votes
            .iter()
            .filter(|vote| vote.valid && alone(vote) != majority)
            .map(|vote| vote.member.clone())
            .collect();
        Self { decision, reason: ground, score, valid_votes, dissent, ..self }
    }

    /// The fields whose stated value is not what the votes give.
    pub fn misstated(&self) -> Vec<&'static str> {
        let again = self.clone().counted();
        let validity = |council: &Self| council.votes.iter().map(|vote| vote.valid).collect::<Vec<_>>();
        let mut names: Vec<String> = self.votes.iter().map(|vote| vote.member.to_lowercase()).collect();
        names.sort();
        let checks = [
            ("decision", again.decision == self.decision),
            ("reason", again.reason == self.reason),
            ("score", again.score == self.score),
            ("valid_votes", again.valid_votes == self.valid_votes),
            ("dissent", again.dissent == self.dissent),
            ("quorum", self.quorum >= MIN_QUORUM),
            ("votes", validity(&again) == validity(self) && names.windows(2).all(|pair| pair[0] != pair[1])),
        ];
        checks.into_iter().filter(|(_, agrees)| !agrees).map(|(field, _)| field).collect()
    }
}
