//! Facts that code measured, and the rule-based board that scores them.

use assize_core::council::{BoardQuestion, CONTRARIAN, Vote};
use assize_core::{Locale, Redacted, say};

/// What a member gives when every fact holds. Rules cannot see everything, so it is not 1.
const BEST_SCORE: f64 = 0.95;

assize_core::named_enum! {
    /// Something that code can measure. Its name is the stem of its messages.
    pub enum Fact as "fact" {
        GoalIsCheckable = "goal",
        PlanIsWritten = "written",
        PlanVerifies = "verifies",
        Reversible = "reversible",
        Pinned = "pinned",
        Repeatable = "repeatable",
        InputsExist = "inputs",
        OutputsExist = "outputs",
        ChangeHasTests = "tests",
        NothingBlocks = "findings",
        AllIsReadable = "readable",
    }
}

impl Fact {
    /// What failing it costs with the optimist, the pragmatist and the contrarian. With the default board, one failure
    /// gives PIVOT, or NO_GO if the work cannot succeed.
    fn penalties(self) -> [f64; 3] {
        match self {
            // Irreversible work is parked by code, so it is no reason to vote against a plan.
            Self::Reversible => [0.0; 3],
            Self::GoalIsCheckable => [0.3, 0.35, 0.4],
            Self::PlanVerifies | Self::ChangeHasTests => [0.1, 0.4, 0.45],
            Self::Pinned | Self::Repeatable | Self::AllIsReadable => [0.15, 0.3, 0.55],
            Self::InputsExist | Self::OutputsExist => [0.5, 0.8, 0.6],
            Self::PlanIsWritten | Self::NothingBlocks => [0.6, 0.7, 0.8],
        }
    }
}

struct Measured {
    kind: Fact,
    /// What breaks it, if anything does.
    breach: Option<String>,
    cite: Redacted,
}

/// A matter, with those of its signals that code measured.
pub struct Evidence {
    pub matter: BoardQuestion,
    pub locale: Locale,
    facts: Vec<Measured>,
}

impl Evidence {
    pub fn new(matter: BoardQuestion, locale: Locale) -> Self {
        Self { matter, locale, facts: Vec::new() }
    }

    /// Adds free text, which only a model can judge.
    pub fn signal(&mut self, text: &str) {
        self.matter.signals.push(Redacted::new(text.trim()));
    }

    /// Adds a measured fact. It holds unless there is a `breach`.
    pub fn fact(&mut self, kind: Fact, breach: Option<String>) {
        self.signal(&say!(self.locale, "measured", fact = self.words(kind, breach.as_deref(), "fails")));
        self.facts.push(Measured { kind, breach, cite: Redacted::new(&format!("S{}", self.matter.signals.len())) });
    }

    fn words(&self, kind: Fact, breach: Option<&str>, form: &str) -> String {
        let form = if breach.is_some() { form } else { "holds" };
        say!(self.locale, &format!("fact-{kind}-{form}"), what = breach.unwrap_or_default())
    }

    /// The vote of a rule-based member, whose other fields are those of `blank`.
    pub(crate) fn offline_vote(&self, blank: Vote) -> Vote {
        if self.facts.is_empty() {
            return Vote { error: Some(Redacted::new(&say!(self.locale, "offline-abstains"))), ..blank };
        }
        let column = match blank.role.as_str() {
            "optimist" => 0,
            CONTRARIAN => 2,
            _ => 1,
        };
        let penalty = |fact: &Measured| fact.breach.as_ref().map_or(0.0, |_| fact.kind.penalties()[column]);
        let failing: Vec<&Measured> = self.facts.iter().filter(|fact| penalty(fact) > 0.0).collect();
        // With nothing against it, each member names the facts that weigh most with it.
        let weighs_most_here = |fact: &&Measured| {
            let penalties = fact.kind.penalties();
            let lean = |column: usize| penalties[column] - [0.3, 0.45, 0.5][column];
            (0..3).all(|other| lean(other) <= lean(column))
        };
        let own: Vec<&Measured> = self.facts.iter().filter(weighs_most_here).collect();
        let behind = [&failing, &own]
            .into_iter()
            .find(|facts| !facts.is_empty())
            .cloned()
            .unwrap_or_else(|| self.facts.iter().collect());
        let words = |fact: &&Measured, form| self.words(fact.kind, fact.breach.as_deref(), form);
        let score = (BEST_SCORE - self.facts.iter().map(penalty).sum::<f64>()).max(0.0);
        Vote {
            score: Some((score * 100.0).round() / 100.0),
            rationale: Redacted::new(&behind.iter().map(|fact| words(fact, "fails")).collect::<Vec<_>>().join(" ")),
            cites: behind.iter().map(|fact| fact.cite.clone()).collect(),
            conditions: failing.iter().map(|fact| Redacted::new(&words(fact, "mend"))).collect(),
            ..blank
        }
    }
}
