//! The reviewer's answer: strict about what decides, lenient about the rest.

use assize_conversation::{extract, prose};
use assize_core::audit::{Advice, Suggestion};
use assize_core::{Redacted, Severity};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

pub(super) const MAX_ISSUES: usize = 500;
const MAX_REMARKS: usize = 20;
/// Places and evidence of all the issues together.
const MAX_CITATIONS: usize = 2000;

/// Other words for the severities than those that a configuration takes.
const SEVERITY_WORDS: [(Severity, &str); 3] = [
    (Severity::Error, "blocker blocking fatal major severe"),
    (Severity::Warning, "moderate warn"),
    (Severity::Info, "hint informational minor nit nitpick none note optional remark style suggestion trivial"),
];

assize_core::named_enum! {
    pub(super) enum Stance as "verdict" {
        Approve = "approve" | "approved" | "accept" | "accepted" | "lgtm" | "ok" | "pass",
        Comment = "comment" | "commented" | "approve_with_comments" | "approved_with_comments"
            | "approve_with_nits" | "approve_with_suggestions",
        RequestChanges = "request_changes" | "changes_requested" | "requested_changes" | "needs_changes"
            | "needs_work" | "reject" | "rejected" | "block" | "blocked" | "deny" | "fail" | "failed" | "no_go",
    }
}

impl Stance {
    pub(super) fn read(word: &str) -> Option<Self> {
        word.trim().replace([' ', '-'], "_").parse().ok()
    }
}

pub(super) fn severity_of(word: &str) -> Option<Severity> {
    let is_listed = |words: &str| words.split(' ').any(|listed| listed.eq_ignore_ascii_case(word.trim()));
    word.parse()
        .ok()
        .or_else(|| SEVERITY_WORDS.iter().find(|(_, words)| is_listed(words)).map(|(severity, _)| *severity))
}

#[derive(Deserialize)]
pub(super) struct Answer {
    #[serde(deserialize_with = "stance")]
    pub(super) verdict: Stance,
    pub(super) issues: Vec<Issue>,
    #[serde(flatten)]
    remarks: Value,
}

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
    #[serde(default, deserialize_with = "citations")]
    pub(super) places: Vec<Citation>,
    #[serde(default, deserialize_with = "citations")]
    pub(super) evidence: Vec<Citation>,
}

/// More code that an issue points to.
#[derive(Clone, Deserialize)]
pub(super) struct Citation {
    #[serde(default, alias = "path")]
    pub(super) file: Option<String>,
    #[serde(default, deserialize_with = "line_number")]
    pub(super) line: Option<u32>,
    pub(super) quote: Option<String>,
}

/// One in another form than an object is taken for `PATH:LINE`.
fn citations<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Citation>, D::Error> {
    let value = Value::deserialize(deserializer)?;
    let items = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
    let named = |item: &Value| {
        let text = item.as_str().unwrap_or_default();
        let (file, line) = text.rsplit_once(':').unwrap_or((text, ""));
        Citation { file: Some(file.to_owned()), line: line.trim().parse().ok().filter(|line| *line > 0), quote: None }
    };
    let given = items.iter().filter(|item| !item.is_null());
    Ok(given.map(|item| Citation::deserialize(item).unwrap_or_else(|_| named(item))).collect())
}

// These two replace the usual error, which would repeat what the model wrote.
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

fn line_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u32>, D::Error> {
    let value = Value::deserialize(deserializer)?;
    Ok(value.as_str().map_or_else(|| value.to_string(), str::to_owned).trim().parse().ok().filter(|line| *line > 0))
}

impl Answer {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let answer: Self = extract(text, "verdict")?;
        if answer.verdict == Stance::RequestChanges && answer.issues.is_empty() {
            Err("it requests changes but names no issue".to_owned())
        } else if answer.issues.len() > MAX_ISSUES {
            Err(format!("it lists more than {MAX_ISSUES} issues"))
        } else if answer.issues.iter().map(|issue| issue.places.len() + issue.evidence.len()).sum::<usize>()
            > MAX_CITATIONS
        {
            Err(format!("it cites more than {MAX_CITATIONS} places"))
        } else {
            Ok(answer)
        }
    }

    pub(super) fn advice(&self) -> Advice {
        let items = |key: &str| match &self.remarks[key] {
            Value::Array(items) => items.iter().take(MAX_REMARKS).collect(),
            Value::Null => Vec::new(),
            single => vec![single],
        };
        let words = |value: &Value| match value {
            Value::String(text) => prose(text),
            Value::Null => Redacted::default(),
            other => prose(&other.to_string()),
        };
        let list = |key: &str| items(key).into_iter().map(words).filter(|text| !text.is_empty()).collect();
        let suggestion = |item: &Value| match item {
            Value::Object(_) => Suggestion { title: words(&item["title"]), description: words(&item["description"]) },
            other => Suggestion { title: words(other), description: Redacted::default() },
        };
        Advice {
            verdict: Some(self.verdict.to_string()),
            summary: words(&self.remarks["summary"]),
            suggestions: items("suggestions").into_iter().map(suggestion).filter(|s| !s.title.is_empty()).collect(),
            strengths: list("strengths"),
            test_plan: list("test_plan"),
            limitations: list("limitations"),
            ci_analysis: list("ci_analysis"),
        }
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
