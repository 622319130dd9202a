//! The evidence that a board reads: signals in free text, and facts that code measured.

use assize_core::council::BoardQuestion;
use assize_core::{Locale, Redacted, say};

assize_core::named_enum! {
    /// Something that code can measure. Each has the messages `fact-NAME-holds`, `fact-NAME-fails` and, if failing it
    /// has a penalty, `fact-NAME-mend`.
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

/// The result of measuring a [`Fact`].
pub(crate) struct Measurement {
    pub(crate) fact: Fact,
    /// What violates the fact, such as a list of files. It is `None` if the fact holds.
    pub(crate) violation: Option<String>,
    /// The label of the signal that states the result, such as `S3`.
    pub(crate) citation: Redacted,
}

impl Measurement {
    /// Says whether the fact holds or fails.
    pub(crate) fn describe(&self, locale: Locale) -> String {
        self.message(if self.violation.is_some() { "fails" } else { "holds" }, locale)
    }

    /// Says how to fix a fact that fails.
    pub(crate) fn remedy(&self, locale: Locale) -> String {
        self.message("mend", locale)
    }

    fn message(&self, suffix: &str, locale: Locale) -> String {
        say!(locale, &format!("fact-{}-{suffix}", self.fact), what = self.violation.as_deref().unwrap_or_default())
    }
}

/// A question for a board, with the signals that the board judges it by.
pub struct Evidence {
    pub(crate) question: BoardQuestion,
    pub(crate) locale: Locale,
    /// The signals that code measured. The offline board scores only these.
    pub(crate) measurements: Vec<Measurement>,
}

impl Evidence {
    pub fn new(question: BoardQuestion, locale: Locale) -> Self {
        Self { question, locale, measurements: Vec::new() }
    }

    /// Adds a signal in free text, which only a model can judge.
    pub fn signal(&mut self, text: &str) {
        self.question.signals.push(Redacted::new(text.trim()));
    }

    /// Adds a measured fact as a signal. The fact holds unless there is a `violation`.
    pub fn fact(&mut self, fact: Fact, violation: Option<String>) {
        let citation = Redacted::new(&format!("S{}", self.question.signals.len() + 1));
        let measurement = Measurement { fact, violation, citation };
        self.signal(&say!(self.locale, "measured", fact = measurement.describe(self.locale)));
        self.measurements.push(measurement);
    }
}
