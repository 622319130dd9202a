//! What one reply holds against the change, in whatever form, and whether an answer keeps it.

use assize_change::quote::squeeze;
use assize_conversation::{Lost, ParsedReply, wording};
use assize_core::Severity;
use serde_json::{Map, Value};

use super::answer::{self, Answer, Issue, Stance};
use super::placement::PlacedIssue;
use super::raised::{Raised, Rating};

/// Keys under which models list defects.
const DEFECT_KEYS: &str = "blockers blocking_issues bugs concerns critical critical_issues defects errors finding \
    findings flaws issue issues objections problem problems required_changes violations vulnerabilities";
/// Keys under which models list what is no defect.
const REMARK_KEYS: [&str; 6] = ["suggestions", "strengths", "test_plan", "limitations", "ci_analysis", EVIDENCE];
const EVIDENCE: &str = "evidence";
/// Keys that rate an issue, and in any other object something else.
const LEVEL_KEYS: [&str; 2] = ["level", "priority"];
const MESSAGE_KEYS: [&str; 6] = ["message", "description", "comment", "body", "text", "title"];
/// Keys that hold a verdict at the top of an object, and anything else further down.
const VERDICT_KEYS: [&str; 5] = ["decision", "recommendation", "conclusion", "result", "status"];
const APPROVAL_KEYS: [&str; 5] = ["approve", "approved", "mergeable", "pass", "passed"];
const BLOCKING_KEYS: [&str; 3] = ["block", "blocked", "blocking"];

pub(super) struct Objections<'f> {
    fail_on: Severity,
    /// The least severity of an issue that cites a rule.
    floor: &'f dyn Fn(&str) -> Option<Severity>,
    raised: Vec<Raised>,
    /// The ratings in text that is no JSON.
    loose: Vec<Rating>,
    is_against: bool,
    has_approved: bool,
    is_unclear: bool,
    is_well_formed: bool,
}

impl<'f> Objections<'f> {
    pub(super) fn of(said: &ParsedReply, fail_on: Severity, floor: &'f dyn Fn(&str) -> Option<Severity>) -> Self {
        let (raised, loose) = Default::default();
        let mut found = Self {
            fail_on,
            floor,
            raised,
            loose,
            is_against: false,
            has_approved: false,
            is_unclear: false,
            is_well_formed: !said.is_unusable,
        };
        for object in said.objects.iter().filter_map(Value::as_object) {
            found.read_top(object);
            found.read_object(object, "");
        }
        found.read_loose(said);
        let summaries = said.values("summary").into_iter().filter_map(Value::as_str);
        found.is_against |= summaries.chain([said.prose.as_str()]).any(wording::forbids);
        let is_plain = found.has_approved || !found.raised.is_empty() || !found.loose.is_empty();
        found.is_unclear = said.is_unusable && !is_plain && !wording::is_harmless(&said.words());
        found
    }

    fn read_top(&mut self, object: &Map<String, Value>) {
        for (key, value) in object {
            let key = key.to_lowercase();
            let is_refusal = || value.as_str().is_some_and(|word| Stance::read(word) == Some(Stance::RequestChanges));
            self.is_against |= VERDICT_KEYS.contains(&key.as_str()) && is_refusal()
                || APPROVAL_KEYS.contains(&key.as_str()) && *value == false
                || BLOCKING_KEYS.contains(&key.as_str()) && *value == true;
        }
    }

    /// `under` is the key of the list or the field that the object is in.
    fn read_object(&mut self, object: &Map<String, Value>, under: &str) {
        let raised = self.issue(object, under);
        let is_issue = raised.is_some();
        raised.into_iter().for_each(|raised| self.raise(raised));
        // The entries of `{"issues": {"a.py": [...]}}` are issues still.
        let inherited = if is_issue { Some(EVIDENCE) } else { Some(under).filter(|under| is_defect_key(under)) };
        for (key, value) in object {
            let key = key.to_lowercase();
            let has_own_meaning = key == "verdict" || is_defect_key(&key) && !(is_issue && value.is_string());
            self.read_value(value, inherited.filter(|_| !has_own_meaning).unwrap_or(&key));
        }
    }

    /// The issue that an object is, if it is one.
    fn issue(&self, object: &Map<String, Value>, under: &str) -> Option<Raised> {
        let field = |names: &[&str]| {
            let found = object.iter().find(|(key, _)| names.contains(&key.to_lowercase().as_str()));
            found.map(|(_, value)| value).filter(|value| !value.is_null())
        };
        let text = |names: &[&str]| field(names).and_then(Value::as_str).map(str::to_owned);
        let (message, file) = (text(&MESSAGE_KEYS), text(&["file", "path"]));
        // At the top, a path and a text are most likely the arguments of a call.
        let is_call = under.is_empty() && text(&["text"]) == message;
        // A well-formed answer has its issues where they belong, and may list what it likes beside them.
        let is_remark = REMARK_KEYS.contains(&under) || self.is_well_formed && !under.is_empty();
        let is_located = file.is_some() && !is_call && !is_remark;
        let is_described = message.is_some() && (is_located || is_defect_key(under));
        let severity = field(&["severity"]).or(field(&LEVEL_KEYS).filter(|_| is_described));
        if severity.is_none() && !is_described {
            return None;
        }

        let rule = text(&["rule"]);
        let word = severity.map(|value| value.as_str().unwrap_or("?"));
        let is_called_blocking = field(&BLOCKING_KEYS).is_some_and(|value| *value == true);
        let must_block = is_called_blocking || rule.as_deref().and_then(self.floor) >= Some(self.fail_on);
        Some(Raised {
            rating: if must_block { Rating::Serious } else { self.rate(word) },
            severity: word.and_then(answer::severity_of).filter(|_| !is_called_blocking),
            line: field(&["line"]).and_then(Value::as_u64),
            quote: squeeze(&text(&["quote"]).unwrap_or_default()).collect(),
            message: message.unwrap_or_default(),
            file,
            rule,
        })
    }

    fn read_value(&mut self, value: &Value, under: &str) {
        match value {
            Value::Object(object) => self.read_object(object, under),
            Value::Array(items) => items.iter().for_each(|item| self.read_value(item, under)),
            Value::String(word) if under == "verdict" => self.read_verdict(word),
            Value::Bool(false) if under == "verdict" => self.is_against = true,
            Value::String(text) if is_defect_key(under) && !wording::is_harmless(text) => {
                let (severity, file, line, quote, rule) = Default::default();
                self.raise(Raised {
                    rating: Rating::Serious,
                    severity,
                    file,
                    line,
                    quote,
                    message: text.clone(),
                    rule,
                });
            }
            _ => {}
        }
    }

    fn read_verdict(&mut self, word: &str) {
        match Stance::read(word) {
            Some(Stance::Approve) => self.has_approved = true,
            Some(Stance::Comment) => {}
            // The form itself, copied from the prompt, or a verdict that was cut off before it began.
            None if word.contains('|') || word.trim().is_empty() => {}
            Some(Stance::RequestChanges) | None => self.is_against = true,
        }
    }

    fn read_loose(&mut self, said: &ParsedReply) {
        for word in said.loose_values("verdict") {
            // In a sentence the word may be followed by others.
            let first = word
                .split([' ', '.'])
                .next()
                .filter(|first| Stance::read(first).is_some() && Stance::read(&word).is_none());
            match first.unwrap_or(&word) {
                word if said.is_unusable || Stance::read(word).is_some() => self.read_verdict(word),
                _ => {}
            }
        }
        let severities = said.loose_values("severity");
        // Beside an answer, a severity in the middle of a sentence is the code's.
        let sentences = severities.iter().filter_map(|words| words.split('.').next());
        let is_rating = |words: &&str| words.split(" - ").next().and_then(answer::severity_of).is_some();
        let ratings = sentences.filter(|words| said.is_unusable || is_rating(words));
        let rated: Vec<Rating> = ratings.map(|words| self.rate(words.split(' ').next())).collect();
        let messages = if said.is_unusable { said.loose_values("message").len() } else { 0 };
        // What is in whole objects has been counted, and an issue that was cut off may lack its severity.
        let in_objects = if said.is_unusable { self.raised.len() } else { 0 };
        let unrated = messages.saturating_sub(rated.len().max(in_objects));
        self.loose = rated.into_iter().chain(std::iter::repeat_n(Rating::Serious, unrated)).collect();
    }

    fn raise(&mut self, raised: Raised) {
        // Past the limit on issues an answer is unusable anyway, and comparing each with each would be slow.
        if self.raised.len() > answer::MAX_ISSUES {
            self.is_against = true;
        } else if !self.raised.contains(&raised) {
            self.raised.push(raised);
        }
    }

    fn rate(&self, word: Option<&str>) -> Rating {
        match word.map(answer::severity_of) {
            None => Rating::Missing,
            Some(Some(severity)) if severity < self.fail_on => Rating::Lesser,
            Some(_) => Rating::Serious,
        }
    }

    /// What an answer, with the finding of each of its issues, does not keep. With no answer, all is lost.
    pub(super) fn lost_by(&self, kept: Option<(&Answer, &[PlacedIssue])>) -> Option<Lost> {
        let issues: Vec<(&Issue, bool)> = kept
            .iter()
            .flat_map(|(answer, placed)| answer.issues.iter().zip(*placed))
            .map(|(issue, placed)| (issue, placed.finding.severity >= self.fail_on))
            .collect();
        let blocking = issues.iter().filter(|(_, blocks)| *blocks).count();

        let has_to_block = |rating: Rating| rating == Rating::Serious || rating == Rating::Missing && self.is_against;
        let open: Vec<&Raised> = self
            .raised
            .iter()
            .filter(|raised| raised.rating != Rating::Lesser && !issues.iter().any(|(issue, _)| raised.is(issue)))
            .collect();
        let is_kept = |raised: &&Raised| {
            issues.iter().any(|(issue, blocks)| raised.may_be(issue) && (*blocks || !has_to_block(raised.rating)))
        };
        let keeps_issues = open.iter().all(is_kept)
            && open.iter().filter(|raised| has_to_block(raised.rating)).count() <= blocking
            && self.loose.iter().filter(|rating| has_to_block(**rating)).count() <= blocking;

        // The gate counts findings.
        // So a verdict against the change is kept by one that blocks, or by its own lesser ones.
        let is_lesser = |rating: &Rating| *rating == Rating::Lesser;
        let lesser = self
            .raised
            .iter()
            .map(|raised| raised.rating)
            .filter(is_lesser)
            .count()
            .max(self.loose.iter().copied().filter(is_lesser).count());
        let is_own = self.raised.iter().any(|raised| issues.iter().any(|(issue, _)| raised.is(issue)));
        let is_still_against = kept.is_some_and(|(answer, _)| answer.verdict == Stance::RequestChanges);
        let keeps_verdict =
            !self.is_against || blocking > 0 || is_still_against && (lesser > 0 || is_own) && issues.len() >= lesser;

        if !keeps_issues || !keeps_verdict {
            Some(Lost::Objection)
        } else {
            (self.is_unclear && blocking == 0).then_some(Lost::Unclear)
        }
    }
}

fn is_defect_key(key: &str) -> bool {
    DEFECT_KEYS.split_whitespace().any(|listed| listed == key)
}
