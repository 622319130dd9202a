//! Parses Semgrep's JSON report, and turns its results into findings.
//!
//! The names of the deserialised types appear in the error message about a report that cannot be parsed.

use assize_core::text::{clip, decode, one_line};
use assize_core::{Finding, Origin, Redacted, Severity};
use serde::Deserialize;
use serde_json::Value;

use super::workspace::repository_path;
use crate::Target;
use crate::external::{MAX_MESSAGE_BYTES, SECRET_CWES, TargetsByPath, cwe_number, redact_literals};

/// The kind of error for a rule that needs Semgrep Pro.
pub(super) const MISSING_PLUGIN: &str = "Missing plugin";

#[derive(Deserialize)]
pub(super) struct Report {
    results: Vec<Match>,
    pub errors: Vec<Fault>,
    pub paths: Paths,
}

#[derive(Deserialize)]
pub(super) struct Paths {
    /// The files that some rule applies to.
    scanned: Vec<String>,
    #[serde(default)]
    pub skipped: Vec<Skip>,
}

#[derive(Deserialize)]
pub(super) struct Skip {
    pub path: String,
    pub reason: String,
}

#[derive(Deserialize)]
struct Match {
    check_id: String,
    #[serde(default)]
    path: String,
    #[serde(flatten)]
    span: Span,
    extra: Extra,
}

#[derive(Deserialize)]
struct Extra {
    #[serde(default)]
    message: String,
    severity: String,
    #[serde(default)]
    metadata: Value,
}

#[derive(Deserialize)]
pub(super) struct Span {
    #[serde(default)]
    start: Position,
    #[serde(default)]
    end: Position,
}

#[derive(Default, Deserialize)]
struct Position {
    line: u32,
    col: Option<u32>,
}

/// An entry of `errors`.
#[derive(Deserialize)]
pub(super) struct Fault {
    /// A name, or a list of a name and its details.
    #[serde(default, rename = "type")]
    kind: Value,
    #[serde(alias = "long_msg")]
    message: Option<String>,
    path: Option<String>,
    pub spans: Option<Vec<Span>>,
    level: Option<String>,
    rule_id: Option<String>,
}

/// A result whose file and lines exist.
pub(super) struct LocatedResult {
    pub finding: Finding,
    pub column: Option<u32>,
    pub touches_added: bool,
}

impl Span {
    /// Returns the first and the last line. The end is exclusive, so a span that ends in column 1 excludes that line.
    pub(super) fn lines(&self) -> Option<(u32, u32)> {
        let last = self.end.line.saturating_sub(u32::from(self.end.col == Some(1)));
        (self.start.line > 0).then_some((self.start.line, last.max(self.start.line)))
    }
}

impl Fault {
    pub(super) fn kind(&self) -> &str {
        self.kind.get(0).unwrap_or(&self.kind).as_str().unwrap_or("error")
    }

    /// If the error says only that a rule needs Semgrep Pro or another version, returns that rule's id.
    fn skipped_rule(&self) -> Option<&str> {
        let is_skip =
            self.level.as_deref() == Some("info") && matches!(self.kind(), "IncompatibleRule" | MISSING_PLUGIN);
        if is_skip { self.rule_id.as_deref() } else { None }
    }

    /// Returns the target that the error is about. An error in a rule names the pack, whose path a target may share.
    pub(super) fn target<'a>(&self, files: &TargetsByPath<'a>) -> Option<Target<'a>> {
        let about_rules = ["rule", "pattern", "yaml"].iter().any(|word| self.kind().to_lowercase().contains(word));
        if about_rules {
            return None;
        }
        files.get(repository_path(self.path.as_deref()?)).copied()
    }
}

impl Report {
    pub(super) fn parse(stdout: &[u8]) -> serde_json::Result<Self> {
        serde_json::from_str(&decode(stdout))
    }

    pub(super) fn has_results(&self) -> bool {
        !self.results.is_empty()
    }

    pub(super) fn blames_a_file(&self) -> bool {
        self.errors.iter().any(|fault| fault.path.is_some())
    }

    /// Returns the messages of the errors that are not about a target, such as an invalid rule.
    pub(super) fn general_failure(&self, files: &TargetsByPath<'_>) -> Option<String> {
        let general =
            self.errors.iter().filter(|fault| fault.target(files).is_none() && fault.skipped_rule().is_none());
        let causes: Vec<_> = general.map(|fault| fault.message.as_deref().unwrap_or(fault.kind())).collect();
        (!causes.is_empty()).then(|| causes.join("; "))
    }

    pub(super) fn skipped_rules(&self) -> impl Iterator<Item = &str> {
        self.errors.iter().filter_map(Fault::skipped_rule)
    }

    /// Returns the paths that some rule applies to.
    pub(super) fn scanned(&self) -> impl Iterator<Item = &str> {
        self.paths.scanned.iter().map(|path| repository_path(path))
    }

    /// Returns the results with their findings. If any result has an invalid location, it also returns that rule's id.
    pub(super) fn locate_results(&self, files: &TargetsByPath<'_>) -> (Vec<LocatedResult>, Option<&str>) {
        let mut located = Vec::new();
        let mut rule_without_location = None;
        for result in &self.results {
            let path = repository_path(&result.path);
            match files.get(path).zip(result.span.lines()) {
                Some((target, (first, last))) if first <= target.text.count() => located.push(LocatedResult {
                    finding: result.finding(target, (first, last.min(target.text.count()))),
                    column: result.span.start.col,
                    touches_added: target.adds_any(first, last),
                }),
                // Semgrep reports the end of a file as the line after the last one, and no change adds that line.
                Some((target, (first, _))) if first == target.text.count() + 1 => {}
                // This is the empty ignore file that `Workspace` creates.
                None if path == ".semgrepignore" => {}
                _ => rule_without_location = Some(result.check_id.as_str()),
            }
        }
        (located, rule_without_location)
    }
}

impl Match {
    fn finding(&self, target: &Target<'_>, lines: (u32, u32)) -> Finding {
        let metadata = &self.extra.metadata;
        let cwe = first_text(&metadata["cwe"]).and_then(cwe_number);
        let mut message = Redacted::new(&self.extra.message).into_string();
        if cwe.is_some_and(|cwe| SECRET_CWES.contains(&cwe)) {
            message = redact_literals(&message, target.text.span(lines.0, lines.1));
        }
        let message = one_line(if message.trim().is_empty() { &self.check_id } else { &message });
        let rule = format!("semgrep:{}", self.check_id);
        let message = clip(&message, MAX_MESSAGE_BYTES);
        Finding {
            cwe,
            help: ["help", "source", "references"].iter().find_map(|key| first_text(&metadata[key])).map(Redacted::new),
            ..Finding::new(Origin::Sast, &rule, severity(&self.extra.severity), target.path, lines, &message)
        }
    }
}

/// An unknown level counts as an error, so that a new one cannot slip through the gate.
fn severity(level: &str) -> Severity {
    match level.to_ascii_uppercase().as_str() {
        "INFO" | "LOW" | "INVENTORY" | "EXPERIMENT" => Severity::Info,
        "WARNING" | "MEDIUM" => Severity::Warning,
        _ => Severity::Error,
    }
}

/// Returns a string, or the first string of a list. Rule authors write metadata in both ways.
fn first_text(value: &Value) -> Option<&str> {
    value.get(0).unwrap_or(value).as_str()
}
