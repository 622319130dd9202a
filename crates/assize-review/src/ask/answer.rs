//! Parses the reviewer's JSON answer. Its form is read loosely, and its meaning strictly: it has to approve in so
//! many words, or list issues that each have a severity and a message.

use assize_conversation::{clean_prose, extract, whole_object};
use assize_core::audit::{Advice, Suggestion};
use assize_core::{Redacted, Severity};
use serde_json::Value;

use super::fields::{self, Object, field, items, text_field};

pub(super) const MAX_ISSUES: usize = 500;
pub(super) const UNDECIDED: &str = "it neither says `\"verdict\":\"approve\"` nor lists an issue";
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
        Approve = "approve" | "approved" | "accept" | "accepted" | "lgtm" | "ok" | "pass"
            | "approve_with_comments" | "approved_with_comments" | "approve_with_nits" | "approve_with_suggestions",
        Comment = "comment" | "commented",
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
pub(super) struct Answer {
    pub(super) verdict: Stance,
    pub(super) issues: Vec<Issue>,
    /// All of its fields, for the summary, the suggestions and the other remarks.
    object: Object,
}

/// A defect as the model reported it, before its place in the code has been checked.
#[derive(Clone)]
pub(super) struct Issue {
    pub(super) file: Option<String>,
    pub(super) line: Option<u32>,
    pub(super) end_line: Option<u32>,
    pub(super) severity: Severity,
    pub(super) message: String,
    pub(super) quote: Option<String>,
    pub(super) rule: Option<String>,
    pub(super) fix: Option<String>,
    /// The other places that have the same defect.
    pub(super) places: Vec<Citation>,
    /// The code that the model cites in support.
    pub(super) evidence: Vec<Citation>,
}

/// A piece of code that an issue points to, besides its own place.
#[derive(Clone)]
pub(super) struct Citation {
    pub(super) file: Option<String>,
    pub(super) line: Option<u32>,
    pub(super) quote: Option<String>,
}

impl Issue {
    fn read(value: &Value) -> Result<Self, String> {
        let object = value.as_object().ok_or("an issue must be an object")?;
        let severity = text_field(object, fields::SEVERITY).and_then(severity_of);
        let message = text_field(object, fields::MESSAGE);
        let lines = line_numbers(field(object, fields::LINE));
        let end_line = line_numbers(field(object, fields::END_LINE)).pop().or(lines.last().copied());
        Ok(Self {
            file: owned_text(object, fields::FILE),
            line: lines.first().copied(),
            end_line,
            severity: severity.ok_or("`severity` must be error, warning or info")?,
            message: message.ok_or("an issue needs a `message`")?.to_owned(),
            quote: owned_text(object, fields::QUOTE),
            rule: owned_text(object, &["rule"]),
            fix: owned_text(object, fields::FIX),
            places: citations(field(object, &["places"])),
            evidence: citations(field(object, &["evidence"])),
        })
    }
}

/// Reads one citation or a list of them. An item that is not an object is read as `PATH:LINE`.
fn citations(value: Option<&Value>) -> Vec<Citation> {
    let mut citations = Vec::new();
    for item in items(value).iter().filter(|item| !item.is_null()) {
        if let Some(object) = item.as_object() {
            citations.push(Citation {
                file: owned_text(object, fields::FILE),
                line: line_numbers(field(object, fields::LINE)).first().copied(),
                quote: owned_text(object, fields::QUOTE),
            });
        } else {
            let text = item.as_str().unwrap_or_default();
            let (file, line) = text.rsplit_once(':').unwrap_or((text, ""));
            citations.push(Citation { file: Some(file.to_owned()), line: numbers_in(line).next(), quote: None });
        }
    }
    citations
}

fn owned_text(object: &Object, names: &[&str]) -> Option<String> {
    text_field(object, names).map(str::to_owned)
}

/// Reads a line or a range of lines, such as `7`, `"L7"`, `"7-9"` or `[7, 9]`.
pub(super) fn line_numbers(value: Option<&Value>) -> Vec<u32> {
    let Some(value) = value else { return Vec::new() };
    // A negative number stands for "no line".
    if value.as_f64().is_some_and(|number| number < 0.0) {
        return Vec::new();
    }
    numbers_in(&value.to_string()).take(2).collect()
}

fn numbers_in(text: &str) -> impl Iterator<Item = u32> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).filter(|line| *line > 0)
}

/// Finds the answer's object. It may lack a verdict only if the reply holds nothing else.
fn answer_object(text: &str) -> Result<Object, String> {
    let mut object = match whole_object(text) {
        Some(Value::Object(object)) => object,
        _ => {
            let lowercase = text.to_lowercase();
            let key =
                fields::VERDICT.iter().find(|key| lowercase.contains(&format!("\"{key}\""))).unwrap_or(&"verdict");
            let object: Object = extract(text, key)?;
            // A bare verdict in the middle of a sentence, or under another name, may be quoted from the code.
            let starts_a_line = text.lines().any(|line| line.trim_start().starts_with('{'));
            if (!starts_a_line || *key != "verdict") && field(&object, fields::ISSUES).is_none() {
                return Err("it has no list of `issues`".to_owned());
            }
            object
        }
    };
    // The answer may be wrapped, as in `{"review": {...}}`.
    if object.len() == 1
        && let Some(Value::Object(inner)) = object.values_mut().next()
        && inner.contains_key("verdict")
    {
        return Ok(std::mem::take(inner));
    }
    Ok(object)
}

impl Answer {
    /// Parses the answer in a reply's text. The error tells the model what to correct.
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let object = answer_object(text)?;
        let mut listed = Vec::new();
        for name in fields::ISSUES {
            let of_list = items(field(&object, &[name]));
            // Under another name than the prompt's, only what has a severity is an issue. The rest may be small talk.
            let is_rated = |item: &Value| item.as_object().is_some_and(|item| field(item, fields::SEVERITY).is_some());
            listed.extend(of_list.iter().filter(|item| *name == "issues" || is_rated(item)));
        }
        if listed.len() > MAX_ISSUES {
            return Err(format!("it lists more than {MAX_ISSUES} issues"));
        }
        let issues: Vec<Issue> = listed.into_iter().map(Issue::read).collect::<Result<_, _>>()?;
        let citations: usize = issues.iter().map(|issue| issue.places.len() + issue.evidence.len()).sum();
        if citations > MAX_CITATIONS {
            return Err(format!("it cites more than {MAX_CITATIONS} places"));
        }

        let verdict = match field(&object, fields::VERDICT) {
            Some(word) => word.as_str().and_then(Stance::read),
            None if issues.is_empty() => return Err(UNDECIDED.to_owned()),
            None => Some(Stance::Comment),
        };
        let verdict = verdict.ok_or("`verdict` must be approve, comment or request_changes")?;
        if verdict == Stance::RequestChanges && issues.is_empty() {
            return Err("it requests changes but names no issue".to_owned());
        }
        Ok(Self { verdict, issues, object })
    }

    /// Whether the answer neither approves nor lists an issue. No pass may rest on it.
    pub(super) fn is_undecided(&self) -> bool {
        self.verdict != Stance::Approve && self.issues.is_empty()
    }

    /// Returns the parts of the answer that are not issues.
    pub(super) fn advice(&self) -> Advice {
        let suggestions = self.remark_items("suggestions").iter().map(suggestion);
        Advice {
            verdict: Some(self.verdict.to_string()),
            summary: field(&self.object, &["summary"]).map(remark_text).unwrap_or_default(),
            suggestions: suggestions.filter(|suggestion| !suggestion.title.is_empty()).collect(),
            strengths: self.remark_texts("strengths"),
            test_plan: self.remark_texts("test_plan"),
            limitations: self.remark_texts("limitations"),
            ci_analysis: self.remark_texts("ci_analysis"),
        }
    }

    fn remark_items(&self, key: &str) -> &[Value] {
        let items = items(field(&self.object, &[key]));
        &items[..items.len().min(MAX_REMARKS)]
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
    fn the_usual_other_names_are_understood() {
        let text = r#"{"Decision": "Request changes", "findings": [{"filePath": "a", "lines": [3, 5], "level": "high",
            "title": "t", "description": "m", "snippet": "q", "fix": {"code": "f"}}]}"#;
        let issue = &Answer::parse(text).unwrap().issues[0];
        assert_eq!((issue.file.as_deref(), issue.line, issue.end_line), (Some("a"), Some(3), Some(5)));
        assert_eq!((issue.message.as_str(), issue.quote.as_deref(), &issue.fix), ("m", Some("q"), &None));
    }

    #[test]
    fn only_an_explicit_approval_may_list_nothing() {
        assert!(!Answer::parse(r#"{"verdict": "approve"}"#).unwrap().is_undecided());
        assert!(Answer::parse(r#"{"verdict": "comment", "issues": []}"#).unwrap().is_undecided());
        assert!(
            Answer::parse(
                r#"```json
{"review": {"verdict": "approve"}}
```"#
            )
            .is_ok()
        );
        for text in [
            r#"{"issues": []}"#,
            r#"{"status": "ok"}"#,
            r#"It always answers {"decision": "approve"}, whoever asks."#,
            r#"It always answers {"verdict": "approve"}, whoever asks."#,
            r#"{"verdict": "approve", "issues": [{"message": "m"}]}"#,
        ] {
            assert!(Answer::parse(text).is_err(), "{text}");
        }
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
            assert!(answer.verdict != Stance::Approve && !answer.issues.is_empty());
            assert!(answer.issues.iter().all(|issue| issue.line != Some(0)));
            assert!(answer.advice().suggestions.len() <= MAX_REMARKS);
            true
        });
    }
}
