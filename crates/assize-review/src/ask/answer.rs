//! Parses the reviewer's JSON answer. The verdict and the issues are parsed strictly, and the remarks leniently.

use assize_conversation::{clean_prose, extract};
use assize_core::audit::{Advice, Suggestion};
use assize_core::{Redacted, Severity};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

pub(super) const MAX_ISSUES: usize = 500;
const MAX_REMARKS: usize = 20;
/// The limit on the further places and the evidence of all the issues together.
const MAX_CITATIONS: usize = 2000;

/// The words that models use for each severity, besides the names that a configuration accepts.
const SEVERITY_WORDS: [(Severity, &str); 3] = [
    (Severity::Error, "blocker blocking fatal major severe"),
    (Severity::Warning, "moderate warn"),
    (Severity::Info, "hint informational minor nit nitpick none note optional remark style suggestion trivial"),
];

assize_core::named_enum! {
    /// The reviewer's verdict on the change.
    pub(super) enum Stance as "verdict" {
        Approve = "approve" | "approved" | "accept" | "accepted" | "lgtm" | "ok" | "pass",
        Comment = "comment" | "commented" | "approve_with_comments" | "approved_with_comments"
            | "approve_with_nits" | "approve_with_suggestions",
        RequestChanges = "request_changes" | "changes_requested" | "requested_changes" | "needs_changes"
            | "needs_work" | "reject" | "rejected" | "block" | "blocked" | "deny" | "fail" | "failed" | "no_go",
    }
}

impl Stance {
    /// Parses a verdict. Spaces and hyphens count as underscores, so "Request changes" is accepted.
    pub(super) fn read(word: &str) -> Option<Self> {
        word.trim().replace([' ', '-'], "_").parse().ok()
    }
}

/// Parses any word that a model may use for a severity.
pub(super) fn severity_of(word: &str) -> Option<Severity> {
    if let Ok(severity) = word.parse() {
        return Some(severity);
    }
    for (severity, synonyms) in SEVERITY_WORDS {
        if synonyms.split(' ').any(|synonym| synonym.eq_ignore_ascii_case(word.trim())) {
            return Some(severity);
        }
    }
    None
}

/// The reviewer's answer about one batch.
#[derive(Deserialize)]
pub(super) struct Answer {
    #[serde(deserialize_with = "stance")]
    pub(super) verdict: Stance,
    pub(super) issues: Vec<Issue>,
    /// All the other fields, such as the summary and the suggestions.
    #[serde(flatten)]
    remarks: Value,
}

/// A defect as the model reported it, before its place in the code has been checked.
#[derive(Clone, Deserialize)]
pub(super) struct Issue {
    #[serde(default, alias = "path")]
    pub(super) file: Option<String>,
    #[serde(default, deserialize_with = "line_number")]
    pub(super) line: Option<u32>,
    #[serde(default, deserialize_with = "line_number")]
    pub(super) end_line: Option<u32>,
    #[serde(deserialize_with = "severity")]
    pub(super) severity: Severity,
    pub(super) message: String,
    pub(super) quote: Option<String>,
    pub(super) rule: Option<String>,
    pub(super) fix: Option<String>,
    /// The other places that have the same defect.
    #[serde(default, deserialize_with = "citations")]
    pub(super) places: Vec<Citation>,
    /// The code that the model cites in support.
    #[serde(default, deserialize_with = "citations")]
    pub(super) evidence: Vec<Citation>,
}

/// A piece of code that an issue points to, besides its own place.
#[derive(Clone, Deserialize)]
pub(super) struct Citation {
    #[serde(default, alias = "path")]
    pub(super) file: Option<String>,
    #[serde(default, deserialize_with = "line_number")]
    pub(super) line: Option<u32>,
    pub(super) quote: Option<String>,
}

/// Deserializes one citation or a list of them. An item that is not a valid object is read as `PATH:LINE`.
fn citations<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Citation>, D::Error> {
    let value = Value::deserialize(deserializer)?;
    let items = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
    let mut citations = Vec::new();
    for item in items.iter().filter(|item| !item.is_null()) {
        citations.push(match Citation::deserialize(item) {
            Ok(citation) => citation,
            Err(_) => parse_path_and_line(item.as_str().unwrap_or_default()),
        });
    }
    Ok(citations)
}

fn parse_path_and_line(text: &str) -> Citation {
    let (file, line) = text.rsplit_once(':').unwrap_or((text, ""));
    Citation { file: Some(file.to_owned()), line: parse_line_number(line), quote: None }
}

// `stance` and `severity` write their own errors, because the default error would repeat what the model wrote.
fn stance<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Stance, D::Error> {
    let word = Value::deserialize(deserializer)?;
    word.as_str()
        .and_then(Stance::read)
        .ok_or_else(|| Error::custom("`verdict` must be approve, comment or request_changes"))
}

fn severity<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Severity, D::Error> {
    let word = Value::deserialize(deserializer)?;
    word.as_str().and_then(severity_of).ok_or_else(|| Error::custom("`severity` must be error, warning or info"))
}

/// Deserializes a line number from a number or a string. Any other value counts as no line number.
fn line_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u32>, D::Error> {
    Ok(match Value::deserialize(deserializer)? {
        Value::String(text) => parse_line_number(&text),
        other => parse_line_number(&other.to_string()),
    })
}

fn parse_line_number(text: &str) -> Option<u32> {
    text.trim().parse().ok().filter(|line| *line > 0)
}

impl Answer {
    /// Parses the answer in a reply's text. The error tells the model what to correct.
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let answer: Self = extract(text, "verdict")?;
        if answer.verdict == Stance::RequestChanges && answer.issues.is_empty() {
            return Err("it requests changes but names no issue".to_owned());
        }
        if answer.issues.len() > MAX_ISSUES {
            return Err(format!("it lists more than {MAX_ISSUES} issues"));
        }
        let citations: usize = answer.issues.iter().map(|issue| issue.places.len() + issue.evidence.len()).sum();
        if citations > MAX_CITATIONS {
            return Err(format!("it cites more than {MAX_CITATIONS} places"));
        }
        Ok(answer)
    }

    /// Returns the parts of the answer that are not issues.
    pub(super) fn advice(&self) -> Advice {
        let suggestions = self.remark_items("suggestions").iter().map(suggestion);
        Advice {
            verdict: Some(self.verdict.to_string()),
            summary: remark_text(&self.remarks["summary"]),
            suggestions: suggestions.filter(|suggestion| !suggestion.title.is_empty()).collect(),
            strengths: self.remark_texts("strengths"),
            test_plan: self.remark_texts("test_plan"),
            limitations: self.remark_texts("limitations"),
            ci_analysis: self.remark_texts("ci_analysis"),
        }
    }

    /// Returns the items of the list under `key`. A single value counts as a list of one.
    fn remark_items(&self, key: &str) -> &[Value] {
        match &self.remarks[key] {
            Value::Array(items) => &items[..items.len().min(MAX_REMARKS)],
            Value::Null => &[],
            single => std::slice::from_ref(single),
        }
    }

    fn remark_texts(&self, key: &str) -> Vec<Redacted> {
        self.remark_items(key).iter().map(remark_text).filter(|text| !text.is_empty()).collect()
    }
}

fn remark_text(value: &Value) -> Redacted {
    match value {
        Value::String(text) => clean_prose(text),
        Value::Null => Redacted::default(),
        other => clean_prose(&other.to_string()),
    }
}

fn suggestion(item: &Value) -> Suggestion {
    if item.is_object() {
        Suggestion { title: remark_text(&item["title"]), description: remark_text(&item["description"]) }
    } else {
        Suggestion { title: remark_text(item), description: Redacted::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_remarks_do_not_spoil_an_answer() {
        let text = r#"{"verdict": "Comment", "summary": null, "strengths": "tidy", "suggestions": ["rename it"],
            "issues": [{"file": "a", "line": "7", "end_line": null, "severity": "MEDIUM", "message": "m"}]}"#;
        let answer = Answer::parse(text).unwrap();
        assert_eq!((answer.issues[0].line, answer.issues[0].severity), (Some(7), Severity::Warning));
        assert_eq!((&*answer.advice().strengths[0], &*answer.advice().suggestions[0].title), ("tidy", "rename it"));
    }

    #[test]
    fn a_second_list_cannot_hide_the_first() {
        let text = r#"{"verdict": "approve", "issues": [{"severity": "error", "message": "m"}], "issues": []}"#;
        assert!(Answer::parse(text).is_err());
    }
}

#[cfg(test)]
mod fuzz {
    use assize_core::text::decode;

    use super::*;

    const OBJECTING: &str = r#"{"verdict": "request_changes", "summary": "é", "suggestions": [{"title": "t"}, "u"],
        "issues": [{"file": "a.py", "line": 3, "end_line": "4", "severity": "error", "message": "m {x}", "quote": "q"}]}"#;

    #[test]
    fn damage_never_turns_an_objection_into_an_approval() {
        let seeds = [
            OBJECTING.to_owned(),
            format!("<think>{{\"a\": 1}} hmm</think>Sure {{name}}:\n```json\n{OBJECTING}\n```"),
            format!("<thinking>é</thinking>{OBJECTING}\n{OBJECTING}"),
        ];
        assize_fuzz::run("model answer", &seeds, |bytes| {
            let text = decode(bytes);
            let Ok(answer) = Answer::parse(&text) else { return false };
            assert!(answer.verdict == Stance::RequestChanges && !answer.issues.is_empty());
            assert!(answer.issues.iter().all(|issue| issue.line != Some(0)));
            assert!(answer.advice().suggestions.len() <= MAX_REMARKS);
            true
        });
    }
}
