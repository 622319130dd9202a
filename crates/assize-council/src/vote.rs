//! Parses a member's vote, which has to cite evidence, and finds every score that the member gave along the way.

use assize_conversation::{DroppedObjection, ParsedReply, Task, clean_prose, extract, wording};
use assize_core::Redacted;
use assize_core::council::{BoardQuestion, Vote};
use serde::Deserialize;
use serde_json::Value;

/// The limit on a vote's conditions, and on how far its citations may outnumber the signals.
const MAX_LIST_ITEMS: usize = 40;
/// How many characters after "my score is" are read as the score.
const MAX_SCORE_LENGTH: usize = 16;
const SCORE_KEYS: [&str; 2] = ["score", "rating"];
const DECISION_KEYS: [&str; 3] = ["decision", "verdict", "vote"];

#[derive(Deserialize)]
struct Answer {
    score: f64,
    rationale: Option<String>,
    cites: Vec<String>,
    conditions: Option<Vec<String>>,
}

/// The task of voting on one question.
pub(crate) struct VoteTask<'a> {
    pub(crate) question: &'a BoardQuestion,
    /// The lowest score that means GO.
    pub(crate) go_threshold: f64,
    /// Says whether a citation names a file that the member could have seen.
    pub(crate) is_known_file: &'a dyn Fn(&str) -> bool,
}

impl VoteTask<'_> {
    /// Turns `[s1]` into `S1` if that signal or constraint exists. Any other citation is kept as prose.
    fn normalize_citation(&self, cite: &str) -> Redacted {
        let label = cite.trim().trim_matches(['[', ']']).to_uppercase();
        if self.question.cited(&label).is_some() { Redacted::new(&label) } else { clean_prose(cite) }
    }
}

impl Task for VoteTask<'_> {
    type Answer = Vote;

    fn read(&self, text: &str) -> Result<Vote, String> {
        let answer: Answer = extract(text, "score")?;
        if !(0.0..=1.0).contains(&answer.score) {
            return Err("the score is not from 0 to 1".to_owned());
        }
        let cites: Vec<Redacted> = answer.cites.iter().map(|cite| self.normalize_citation(cite)).collect();
        let signal_count = self.question.signals.len();
        if cites.len() > signal_count + MAX_LIST_ITEMS || !self.question.supports(&cites, self.is_known_file) {
            return Err(format!("`cites` must name evidence that exists, such as a signal from S1 to S{signal_count}"));
        }
        let conditions = answer.conditions.iter().flatten().take(MAX_LIST_ITEMS).map(|text| clean_prose(text));
        let conditions = conditions.filter(|text| !text.is_empty()).collect();
        let rationale = clean_prose(answer.rationale.as_deref().unwrap_or_default());
        Ok(Vote { score: Some(answer.score), rationale, cites, conditions, ..Vote::default() })
    }

    /// A low score is never lost, because the lowest score counts. An objection in words is lost if the vote is for GO.
    fn dropped_objection(&self, reply: &ParsedReply, vote: Option<&Vote>) -> Option<DroppedObjection> {
        let scores = scores_in(reply);
        let votes_against = vote.is_some_and(|vote| vote.score < Some(self.go_threshold));
        if votes_against || scores.iter().any(|score| *score < self.go_threshold) {
            return None;
        }
        let mut decisions = DECISION_KEYS.iter().flat_map(|key| reply.values(key)).filter_map(Value::as_str);
        if decisions.any(wording::forbids) || wording::forbids(&reply.prose) {
            return Some(DroppedObjection::Objection);
        }
        if reply.is_unusable && scores.is_empty() && !wording::is_harmless(&reply.words()) {
            return Some(DroppedObjection::Unclear);
        }
        None
    }
}

/// Returns the lowest score in any of a member's replies.
pub(crate) fn lowest_score(replies: &[ParsedReply]) -> Option<f64> {
    replies.iter().flat_map(scores_in).min_by(f64::total_cmp)
}

/// Finds every score in a reply: in its JSON, after `score:` in its prose, and after "my score is".
fn scores_in(reply: &ParsedReply) -> Vec<f64> {
    let mut texts = Vec::new();
    for key in SCORE_KEYS {
        for value in json_values(reply, key) {
            texts.push(value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        }
        texts.extend(reply.loose_values(key));
    }
    for rest in reply.prose.to_lowercase().split("my score is").skip(1) {
        texts.push(rest.chars().take(MAX_SCORE_LENGTH).collect());
    }
    texts.iter().filter_map(|text| parse_score(text)).collect()
}

fn json_values<'r>(reply: &'r ParsedReply, key: &str) -> Vec<&'r Value> {
    if reply.is_unusable {
        return reply.values(key);
    }
    // In a well-formed vote, a more deeply nested score rates something else.
    reply.objects.iter().flat_map(|object| [&object[key], &object["vote"][key]]).collect()
}

/// Parses a score and scales it to the range 0 to 1. For example, `0.7`, `7`, `70%` and `7 out of 10` all give 0.7.
fn parse_score(text: &str) -> Option<f64> {
    let text = text.replace("out of", "/").replace('%', "/100");
    let (numerator, denominator) = text.split_once('/').unwrap_or((&text, ""));
    let score = leading_number(numerator)?;
    let scale = match leading_number(denominator) {
        Some(stated) if stated > 0.0 && score <= stated => stated,
        _ => [1.0, 10.0, 100.0].into_iter().find(|scale| score <= *scale)?,
    };
    Some((score / scale).max(0.0))
}

fn leading_number(text: &str) -> Option<f64> {
    text.split_whitespace().next()?.trim_end_matches(['.', ',', ':', ';']).parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_score_keeps_its_scale() {
        let read = ["0.3.", "1/10", "1 out of 5", "1%", "8/100", "7", "85", "high"].map(parse_score);
        assert_eq!(read, [Some(0.3), Some(0.1), Some(0.2), Some(0.01), Some(0.08), Some(0.7), Some(0.85), None]);
    }
}
