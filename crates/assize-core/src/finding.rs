//! A finding: one reported defect, in the same form whether a scanner or a model found it.

use assize_secrets::without_numbers;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::harm::{self, Harm, Reach};
use crate::proof::Proof;
use crate::text::Lines;
use crate::{Reason, Redacted, short_hash};

crate::named_enum! {
    /// How much a finding matters, from least to most.
    pub enum Severity as "severity" {
        Info = "info" | "low",
        Warning = "warning" | "medium",
        Error = "error" | "high" | "critical",
    }
}

impl From<assize_secrets::Severity> for Severity {
    fn from(severity: assize_secrets::Severity) -> Self {
        match severity {
            assize_secrets::Severity::Warning => Self::Warning,
            assize_secrets::Severity::Error => Self::Error,
        }
    }
}

crate::named_enum! {
    /// What kind of source a finding came from.
    pub enum Origin as "origin" {
        /// The built-in scanners and the repository's own structural rules.
        Analysis = "analysis",
        /// Semgrep.
        Sast = "sast",
        /// One of the team's own programs: the engines `command` and `sarif`.
        Scanner = "scanner",
        /// The model, citing a skill.
        Skills = "skills",
        /// The model, citing no skill.
        Model = "model",
        /// A board that did not say GO.
        Council = "council",
    }
}

crate::named_enum! {
    /// The version of a file that a line number refers to.
    #[derive(Default)]
    pub enum Side as "side" {
        #[default]
        New = "new",
        /// The version before the change, for lines that the change removes.
        Old = "old",
    }
}

crate::named_enum! {
    /// Whether a finding counts in the gate, and if not, why.
    #[derive(Default)]
    pub enum Status as "status" {
        /// The finding counts.
        #[default]
        Standing = "standing",
        /// The model named a place that does not exist.
        Unverified = "unverified",
        /// The verifier disproved the finding, and quoted real code as proof.
        Refuted = "refuted",
        /// An exception in the configuration covers the finding.
        Excepted = "excepted",
        /// A person waived the finding.
        Waived = "waived",
    }
}

crate::named_enum! {
    /// A verifier's verdict on a finding.
    pub enum Judgement as "verdict" {
        Confirmed = "confirmed",
        Refuted = "refuted",
        /// The verifier was in doubt, or it failed. The finding still counts.
        Uncertain = "uncertain",
    }
}

/// The result of having a verifier check one of the model's findings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verification {
    pub verdict: Judgement,
    pub reason: Redacted,
    /// The code that the verifier quoted in support of its verdict.
    pub quote: Redacted,
    /// Who meets a confirmed defect, if the verifier said so.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reach: Option<Reach>,
    /// What a confirmed defect does to them, if the verifier said so.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub harm: Option<Harm>,
}

impl Verification {
    /// A verdict that quotes nothing and weighs nothing.
    pub fn new(verdict: Judgement, reason: Redacted) -> Self {
        Self { verdict, reason, quote: Redacted::default(), reach: None, harm: None }
    }

    /// Whether the defect is real, and only deserves a warning. What is uncertain or left unsaid is not minor.
    pub fn is_minor(&self) -> bool {
        match (self.verdict, self.reach, self.harm) {
            (Judgement::Confirmed, Some(reach), Some(harm)) => harm::is_minor(reach, harm),
            _ => false,
        }
    }
}

/// A range of lines in one version of a file. `end_line` is inclusive.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Location {
    pub file: String,
    pub line: u32,
    pub end_line: u32,
    #[serde(default)]
    pub side: Side,
}

impl Location {
    pub fn new(file: &str, side: Side, (line, end_line): (u32, u32)) -> Self {
        Self { file: file.to_owned(), line, end_line, side }
    }

    /// Whether the two locations share a line of the same version of the same file.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.file == other.file && self.side == other.side && self.line <= other.end_line && other.line <= self.end_line
    }

    /// Returns the location of `finding`.
    pub fn of(finding: &Finding) -> Self {
        Self::new(&finding.file, finding.side, (finding.line, finding.end_line))
    }
}

/// Extra information about one of the model's findings. An audit stores it by the finding's fingerprint.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Detail {
    /// The other places that have the same defect.
    pub places: Vec<Location>,
    /// The code that the reviewer cited in support.
    pub evidence: Vec<Location>,
    /// Whether the verifier gave no verdict.
    /// The [`Verification`] is then `uncertain`, and its `reason` gives the cause.
    pub verifier_failed: bool,
    /// The test that proves the finding or, if none does, the last one that the verifier tried.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proof: Option<Proof>,
}

/// Source lines kept with a finding, so that a record can be shown without the repository.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Excerpt {
    pub start_line: u32,
    pub text: Redacted,
    /// The same lines as a diff, with a few lines of context. Empty if the file is unchanged or kept from the model.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub diff: Vec<DiffLine>,
}

/// A line of a diff, with its number in each version that has it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DiffLine {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub new: Option<u32>,
    pub text: Redacted,
}

/// A reported defect, and the lines that it is on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub file: String,
    pub line: u32,
    pub end_line: u32,
    #[serde(default)]
    pub side: Side,
    pub severity: Severity,
    /// The severity that the reviewer gave, if the finding was lowered because its `verification` found it minor.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lowered_from: Option<Severity>,
    pub rule: String,
    pub origin: Origin,
    pub message: Redacted,
    /// Whether the finding blocks the change. Only the gate sets this field.
    pub blocking: bool,
    /// The finding's id. It stays the same when the lines move or the message is reworded.
    pub fingerprint: String,
    /// The fingerprint that the first line alone gives, if that is another. Releases up to 0.1.2 used it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub former_fingerprint: Option<String>,
    #[serde(default)]
    pub status: Status,
    /// The reason for the status, as given by the exception, the waiver or the verifier.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<Redacted>,
    /// The last valid day of an expired exception that would otherwise cover the finding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exception_expired: Option<Date>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verification: Option<Verification>,
    /// Advice in words on how to fix the defect.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub help: Option<Redacted>,
    /// Code that replaces the lines `line..=end_line`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<Redacted>,
    /// The hash of the lines that `fix` was written for.
    /// The excerpt cannot serve, because it may hold only the first few.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix_replaces: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cwe: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<Excerpt>,
}

impl Finding {
    /// The rule of a finding that holds what a model said against a change, and left out of its answer.
    pub const DROPPED_OBJECTION: &str = "model/objection";

    /// Makes a standing finding in the new version of `file`. `lines` holds its first and its last line.
    pub fn new(origin: Origin, rule: &str, severity: Severity, file: &str, lines: (u32, u32), message: &str) -> Self {
        let line = lines.0.max(1);
        Self {
            file: file.to_owned(),
            line,
            end_line: lines.1.max(line),
            side: Side::New,
            severity,
            lowered_from: None,
            rule: rule.to_owned(),
            origin,
            message: Redacted::new(message),
            blocking: false,
            fingerprint: String::new(),
            former_fingerprint: None,
            status: Status::Standing,
            note: None,
            exception_expired: None,
            verification: None,
            help: None,
            fix: None,
            fix_replaces: None,
            cwe: None,
            excerpt: None,
        }
    }

    /// Returns a copy without the status, the note and the other fields that the gate sets.
    #[must_use]
    pub fn undecided(&self) -> Self {
        Self { status: Status::Standing, blocking: false, note: None, exception_expired: None, ..self.clone() }
    }

    /// Returns the same finding at another place.
    #[must_use]
    pub fn moved_to(self, place: &Location) -> Self {
        Self { file: place.file.clone(), line: place.line, end_line: place.end_line, side: place.side, ..self }
    }

    /// Sets the code that replaces the finding's lines, and remembers a hash of those lines in `text`.
    pub fn set_fix(&mut self, fix: Redacted, text: &Lines) {
        self.fix = Some(fix);
        self.fix_replaces = Some(short_hash(self.lines_from(self.line, text)));
    }

    /// Whether the lines that the fix was written for are in `text`, unchanged, starting at the line `first`.
    pub fn fix_fits(&self, text: &Lines, first: u32) -> bool {
        let last = first.saturating_add(self.end_line.saturating_sub(self.line));
        if first == 0 || last > text.count() {
            return false;
        }
        let lines = self.lines_from(first, text);
        match (&self.fix_replaces, &self.excerpt) {
            (Some(hash), _) => short_hash(lines) == *hash,
            // Older records have no hash, so the excerpt is all there is to compare with.
            (None, Some(excerpt)) => lines == without_numbers(&excerpt.text),
            (None, None) => false,
        }
    }

    /// Takes as many lines of `text` as the finding spans, starting at `first`.
    ///
    /// Line endings, a byte order mark and the numbers in redaction marks are normalised, so that they affect no hash.
    fn lines_from(&self, first: u32, text: &Lines) -> String {
        let last = first.saturating_add(self.end_line.saturating_sub(self.line));
        let lines: Vec<&str> = (first..=last).map(|number| text.line(number)).collect();
        without_numbers(lines.join("\n").trim_start_matches('\u{feff}')).into_owned()
    }

    /// Orders findings from the least harmful to the most. One that no verifier has weighed counts as a common failure.
    pub fn gravity(&self) -> impl Ord + use<> {
        let verification = self.verification.as_ref();
        let harm = verification.and_then(|verification| verification.harm).unwrap_or(Harm::Failure);
        let reach = verification.and_then(|verification| verification.reach).unwrap_or(Reach::Common);
        (self.blocking, self.severity, self.lowered_from, harm, reach)
    }

    /// Whether the finding is only informational. Such findings are shown briefly, after the defects.
    pub fn is_remark(&self) -> bool {
        self.severity == Severity::Info && !self.blocking
    }

    /// Why a review is inconclusive while this finding has no place.
    pub fn reason_if_unverified(&self) -> Reason {
        if self.rule == Self::DROPPED_OBJECTION { Reason::ModelParseFailure } else { Reason::UnanchoredFinding }
    }

    /// Whether a model reported the finding.
    pub fn is_from_model(&self) -> bool {
        matches!(self.origin, Origin::Model | Origin::Skills)
    }
}
