//! The one shape that every scanner's and model's finding takes.

use assize_secrets::without_numbers;
use serde::{Deserialize, Serialize};

use crate::overrule::Date;
use crate::text::Lines;
use crate::{Redacted, short_hash};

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
        /// A program that prints SARIF.
        Scanner = "scanner",
        /// The model, citing a skill.
        Skills = "skills",
        Model = "model",
        /// A board that did not say GO.
        Council = "council",
    }
}

crate::named_enum! {
    /// Which version of a file a line number counts in.
    #[derive(Default)]
    pub enum Side as "side" {
        #[default]
        New = "new",
        /// Lines that the change removes.
        Old = "old",
    }
}

crate::named_enum! {
    /// Whether a finding counts in the gate, and if not, why.
    #[derive(Default)]
    pub enum Status as "status" {
        #[default]
        Standing = "standing",
        /// The model named a place that does not exist.
        Unverified = "unverified",
        /// The verifier disproved it with code that exists.
        Refuted = "refuted",
        /// An exception in the configuration covers it.
        Excepted = "excepted",
        Waived = "waived",
    }
}

crate::named_enum! {
    /// What a verifier made of a finding.
    pub enum Judgement as "verdict" {
        Confirmed = "confirmed",
        Refuted = "refuted",
        /// Doubt, or a verifier that failed. The finding stands.
        Uncertain = "uncertain",
    }
}

/// A second look at a model's finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verification {
    pub verdict: Judgement,
    pub reason: Redacted,
    pub quote: Redacted,
}

/// Some lines of one version of a file.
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

    /// Whether both have a line of one version of one file in common.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.file == other.file && self.side == other.side && self.line <= other.end_line && other.line <= self.end_line
    }

    /// Where a finding is.
    pub fn of(finding: &Finding) -> Self {
        Self::new(&finding.file, finding.side, (finding.line, finding.end_line))
    }
}

/// More about a finding that the model made. A record keeps these by fingerprint.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Detail {
    /// Where else the same defect is.
    pub places: Vec<Location>,
    /// The code that the reviewer cited for it.
    pub evidence: Vec<Location>,
    /// Whether its verifier gave no verdict. [`Verification`] then says `uncertain`, and its reason is the cause.
    pub verifier_failed: bool,
}

/// Source lines kept with a finding, so that a record can be shown without the repository.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Excerpt {
    pub start_line: u32,
    pub text: Redacted,
    /// The same lines in the diff, with a few around them. Empty for a file that is unchanged or kept from the model.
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

/// A defect at a place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub file: String,
    pub line: u32,
    pub end_line: u32,
    #[serde(default)]
    pub side: Side,
    pub severity: Severity,
    pub rule: String,
    pub origin: Origin,
    pub message: Redacted,
    /// Set by the gate alone.
    pub blocking: bool,
    /// An identity that survives moved lines and a reworded message.
    pub fingerprint: String,
    #[serde(default)]
    pub status: Status,
    /// What is behind its status: the exception's, the waiver's or the verifier's reason.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<Redacted>,
    /// The last day of an exception that used to cover it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exception_expired: Option<Date>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verification: Option<Verification>,
    /// Advice on mending it, in words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub help: Option<Redacted>,
    /// Code that replaces the lines `line..=end_line`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<Redacted>,
    /// The hash of the lines that `fix` was written for. The excerpt may hold only the first of them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix_replaces: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cwe: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<Excerpt>,
}

impl Finding {
    /// A standing finding on the lines `line..=end_line` of the new version of `file`.
    pub fn new(origin: Origin, rule: &str, severity: Severity, file: &str, lines: (u32, u32), message: &str) -> Self {
        let line = lines.0.max(1);
        Self {
            file: file.to_owned(),
            line,
            end_line: lines.1.max(line),
            side: Side::New,
            severity,
            rule: rule.to_owned(),
            origin,
            message: Redacted::new(message),
            blocking: false,
            fingerprint: String::new(),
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

    /// A copy as it was before the gate or a verifier judged it.
    #[must_use]
    pub fn undecided(&self) -> Self {
        Self { status: Status::Standing, blocking: false, note: None, exception_expired: None, ..self.clone() }
    }

    /// The same finding at another place.
    #[must_use]
    pub fn moved_to(self, place: &Location) -> Self {
        Self { file: place.file.clone(), line: place.line, end_line: place.end_line, side: place.side, ..self }
    }

    /// Sets the code that replaces the finding's lines of `text`.
    pub fn set_fix(&mut self, fix: Redacted, text: &Lines) {
        self.fix = Some(fix);
        self.fix_replaces = Some(short_hash(self.lines_from(self.line, text)));
    }

    /// Whether `text` has, from the line `first` on, every line that the fix was written for.
    pub fn fix_fits(&self, text: &Lines, first: u32) -> bool {
        let last = first.saturating_add(self.end_line.saturating_sub(self.line));
        if first == 0 || last > text.count() {
            return false;
        }
        let lines = self.lines_from(first, text);
        match (&self.fix_replaces, &self.excerpt) {
            (Some(hash), _) => short_hash(lines) == *hash,
            // A record from before the hash says only as much as its excerpt.
            (None, Some(excerpt)) => lines == without_numbers(&excerpt.text),
            (None, None) => false,
        }
    }

    /// As many lines of `text` as the finding has, from `first` on, however the file ends its lines.
    fn lines_from(&self, first: u32, text: &Lines) -> String {
        let last = first.saturating_add(self.end_line.saturating_sub(self.line));
        let lines: Vec<&str> = (first..=last).map(|number| text.line(number)).collect();
        without_numbers(lines.join("\n").trim_start_matches('\u{feff}')).into_owned()
    }

    /// Whether it is worth knowing and no more, so that it is shown after the defects and in brief.
    pub fn is_remark(&self) -> bool {
        self.severity == Severity::Info && !self.blocking
    }

    /// Whether a model wrote it.
    pub fn is_from_model(&self) -> bool {
        matches!(self.origin, Origin::Model | Origin::Skills)
    }
}
