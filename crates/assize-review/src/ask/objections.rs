//! Finds everything that one reply says against the change, in whatever form the model wrote it.
//!
//! A reply may be broken JSON, JSON of another shape, or prose. An objection in it must not get lost for that reason.

use assize_change::quote::squeeze;
use assize_conversation::{ParsedReply, wording};
use assize_core::Severity;
use serde_json::Value;

use super::answer::{self, Stance};
use super::fields::{self, Object, field, text_field};
use super::raised::{RaisedIssue, Rating};

/// The keys under which models list defects.
const DEFECT_KEYS: &str = "blockers blocking_issues bugs concerns critical critical_issues defects errors finding \
    findings flaws issue issues objections problem problems required_changes violations vulnerabilities";
/// The keys under which models list things that are not defects.
const REMARK_KEYS: [&str; 6] = ["suggestions", "strengths", "test_plan", "limitations", "ci_analysis", EVIDENCE];
const EVIDENCE: &str = "evidence";
/// The keys that hold a verdict in a top-level object, but may hold anything in a nested one.
const VERDICT_KEYS: [&str; 5] = ["decision", "recommendation", "conclusion", "result", "status"];
/// The keys whose value `false` rejects the change.
const APPROVAL_KEYS: [&str; 5] = ["approve", "approved", "mergeable", "pass", "passed"];
/// The keys whose value `true` rejects the change, or marks an issue as blocking.
const BLOCKING_KEYS: [&str; 3] = ["block", "blocked", "blocking"];

/// What one reply says against the change.
#[derive(Default)]
pub(super) struct Objections {
    /// The issues in the reply's JSON objects.
    pub(super) issues: Vec<RaisedIssue>,
    /// The rating of each issue that was found by searching the text, such as `Severity: high`.
    pub(super) ratings_in_prose: Vec<Rating>,
    /// Whether the reply's verdict is against the change.
    pub(super) is_against: bool,
    /// Whether the reply is unusable, and its text may or may not be an objection.
    pub(super) is_unclear: bool,
}

impl Objections {
    /// Collects the objections in `reply`. `min_severity_of` gives the lowest severity of an issue that cites a rule.
    pub(super) fn in_reply(
        reply: &ParsedReply,
        fail_on: Severity,
        min_severity_of: &dyn Fn(&str) -> Option<Severity>,
    ) -> Self {
        let mut reader = Reader { reply, fail_on, min_severity_of, found: Self::default(), has_approved: false };
        for object in reply.objects.iter().filter_map(Value::as_object) {
            if has_rejecting_field(object) {
                reader.found.is_against = true;
            }
            reader.read_object(object, "");
        }
        reader.read_verdicts_in_prose();
        reader.read_ratings_in_prose();

        let mut found = reader.found;
        let mut summaries = reply.values("summary").into_iter().filter_map(Value::as_str);
        if summaries.any(wording::forbids) || wording::forbids(&reply.prose) {
            found.is_against = true;
        }
        let is_understood = reader.has_approved || !found.issues.is_empty() || !found.ratings_in_prose.is_empty();
        found.is_unclear = reply.is_unusable && !is_understood && !wording::is_harmless(&reply.words());
        found
    }

    /// Counts the issues whose severity is too low to block. The JSON and the prose may describe the same issues.
    pub(super) fn count_lesser_issues(&self) -> usize {
        let in_json = self.issues.iter().filter(|issue| issue.rating == Rating::Lesser).count();
        let in_prose = self.ratings_in_prose.iter().filter(|rating| **rating == Rating::Lesser).count();
        in_json.max(in_prose)
    }
}

/// Walks through one reply, and collects its objections.
struct Reader<'a> {
    reply: &'a ParsedReply,
    fail_on: Severity,
    min_severity_of: &'a dyn Fn(&str) -> Option<Severity>,
    found: Objections,
    has_approved: bool,
}

impl Reader<'_> {
    /// Reads an object and all that it holds. `parent_key` is the key that it is listed under, or "" at the top level.
    fn read_object(&mut self, object: &Object, parent_key: &str) {
        let issue = self.as_issue(object, parent_key);
        let is_issue = issue.is_some();
        if let Some(issue) = issue {
            self.add_issue(issue);
        }
        for (key, value) in object {
            let key = key.to_lowercase();
            // In an issue, `"problem": "..."` describes that issue and does not raise another.
            let lists_defects = is_defect_key(&key) && !(is_issue && value.is_string());
            let effective_key = if key == "verdict" || lists_defects {
                &key
            } else if is_issue {
                // Whatever else an issue holds supports it.
                EVIDENCE
            } else if is_defect_key(parent_key) {
                // In `{"issues": {"a.py": [...]}}`, the entries under `a.py` are still issues.
                parent_key
            } else {
                &key
            };
            self.read_value(value, effective_key);
        }
    }

    fn read_value(&mut self, value: &Value, key: &str) {
        match value {
            Value::Object(object) => self.read_object(object, key),
            Value::Array(items) => {
                for item in items {
                    self.read_value(item, key);
                }
            }
            Value::String(word) if key == "verdict" => self.read_verdict(word),
            Value::Bool(false) if key == "verdict" => self.found.is_against = true,
            Value::String(text) if is_defect_key(key) && !wording::is_harmless(text) => {
                self.add_issue(RaisedIssue::from_message(text));
            }
            _ => {}
        }
    }

    /// Reads `object` as an issue. It counts as one if it has a severity, or a message that describes a defect.
    fn as_issue(&self, object: &Object, parent_key: &str) -> Option<RaisedIssue> {
        let describes_defect = self.describes_defect(object, parent_key);
        let severity = match field(object, &["severity"]) {
            Some(severity) => Some(severity),
            // `level` and `priority` mean something else in an object that is no issue.
            None if describes_defect => field(object, fields::SEVERITY),
            None => return None,
        };
        // A severity that is not a string is treated like an unknown word.
        let severity_word = severity.map(|value| value.as_str().unwrap_or("?"));

        let rule = text_field(object, &["rule"]);
        let is_marked_blocking = field(object, &BLOCKING_KEYS).is_some_and(|value| *value == true);
        let must_block = is_marked_blocking || rule.and_then(self.min_severity_of) >= Some(self.fail_on);
        Some(RaisedIssue {
            rating: if must_block { Rating::Serious } else { self.rate(severity_word) },
            severity: if is_marked_blocking { None } else { severity_word.and_then(answer::severity_of) },
            file: text_field(object, fields::FILE).map(str::to_owned),
            line: answer::line_numbers(field(object, fields::LINE)).first().copied(),
            quote: squeeze(text_field(object, fields::QUOTE).unwrap_or_default()).collect(),
            message: text_field(object, fields::MESSAGE).unwrap_or_default().to_owned(),
            rule: rule.map(str::to_owned),
        })
    }

    /// Whether `object` has a message, and is either in a list of defects or about a file.
    fn describes_defect(&self, object: &Object, parent_key: &str) -> bool {
        let Some(message) = text_field(object, fields::MESSAGE) else { return false };
        if is_defect_key(parent_key) {
            return true;
        }
        if text_field(object, fields::FILE).is_none() {
            return false;
        }
        if parent_key.is_empty() {
            // A top-level object with a path and a `text` is most likely the arguments of a tool call.
            return text_field(object, &["text"]) != Some(message);
        }
        // A usable answer has its issues where they belong, so its other lists are not issues.
        self.reply.is_unusable && !REMARK_KEYS.contains(&parent_key)
    }

    /// Reads a verdict. A word that Assize does not know counts as a verdict against the change.
    fn read_verdict(&mut self, word: &str) {
        match Stance::read(word) {
            Some(Stance::Approve) => self.has_approved = true,
            Some(Stance::Comment) => {}
            // The model copied the list of choices from the prompt, or the reply was cut off before the verdict.
            None if word.contains('|') || word.trim().is_empty() => {}
            Some(Stance::RequestChanges) | None => self.found.is_against = true,
        }
    }

    fn read_verdicts_in_prose(&mut self) {
        for phrase in self.reply.loose_values("verdict") {
            // In a sentence, other words may follow the verdict.
            let first_word = phrase.split([' ', '.']).next().unwrap_or_default();
            if Stance::read(&phrase).is_some() {
                self.read_verdict(&phrase);
            } else if Stance::read(first_word).is_some() {
                self.read_verdict(first_word);
            } else if self.reply.is_unusable {
                self.read_verdict(&phrase);
            }
        }
    }

    fn read_ratings_in_prose(&mut self) {
        let mut ratings = Vec::new();
        for phrase in self.reply.loose_values("severity") {
            let sentence = phrase.split('.').next().unwrap_or_default();
            // Next to a usable answer, a severity in the middle of a sentence is about the code, and rates no issue.
            let stands_alone = sentence.split(" - ").next().and_then(answer::severity_of).is_some();
            if self.reply.is_unusable || stands_alone {
                ratings.push(self.rate(sentence.split(' ').next()));
            }
        }
        if self.reply.is_unusable {
            // An issue that was cut off may have a message and no severity yet. Each such issue counts as serious.
            let messages = self.reply.loose_values("message").len();
            let already_counted = ratings.len().max(self.found.issues.len());
            ratings.extend(std::iter::repeat_n(Rating::Serious, messages.saturating_sub(already_counted)));
        }
        self.found.ratings_in_prose = ratings;
    }

    fn add_issue(&mut self, issue: RaisedIssue) {
        // With more issues than the limit an answer is unusable anyway, and comparing every pair would be slow.
        if self.found.issues.len() > answer::MAX_ISSUES {
            self.found.is_against = true;
        } else if !self.found.issues.contains(&issue) {
            self.found.issues.push(issue);
        }
    }

    fn rate(&self, severity_word: Option<&str>) -> Rating {
        let Some(word) = severity_word else { return Rating::Missing };
        match answer::severity_of(word) {
            Some(severity) if severity < self.fail_on => Rating::Lesser,
            _ => Rating::Serious,
        }
    }
}

/// Whether a top-level object rejects the change with a field other than `verdict`, such as `"approved": false`.
fn has_rejecting_field(object: &Object) -> bool {
    object.iter().any(|(key, value)| {
        let key = key.to_lowercase();
        match value {
            Value::String(word) => {
                VERDICT_KEYS.contains(&key.as_str()) && Stance::read(word) == Some(Stance::RequestChanges)
            }
            Value::Bool(false) => APPROVAL_KEYS.contains(&key.as_str()),
            Value::Bool(true) => BLOCKING_KEYS.contains(&key.as_str()),
            _ => false,
        }
    })
}

fn is_defect_key(key: &str) -> bool {
    DEFECT_KEYS.split_whitespace().any(|listed| listed == key)
}
