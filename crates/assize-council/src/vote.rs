//! What a member is asked for: a vote that cites evidence, and is no higher than any score that it gave on the way.

use assize_conversation::{Lost, ParsedReply, Task, extract, prose, wording};
use assize_core::Redacted;
use assize_core::council::{BoardQuestion, Vote};
use serde::Deserialize;
use serde_json::Value;

const MAX_LISTED: usize = 40;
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

pub(crate) struct Voting<'a> {
    pub(crate) matter: &'a BoardQuestion,
    /// The least score that means go.
    pub(crate) go: f64,
    /// Whether a citation names a file that the member could have seen.
    pub(crate) has_file: &'a dyn Fn(&str) -> bool,
}

impl Task for Voting<'_> {
    type Answer = Vote;

    fn read(&self, text: &str) -> Result<Vote, String> {
        let answer: Answer = extract(text, "score")?;
        let plain = |cite: &String| match cite.trim().trim_matches(['[', ']']).to_uppercase() {
            numbered if self.matter.cited(&numbered).is_some() => Redacted::new(&numbered),
            _ => prose(cite),
        };
        let cites: Vec<Redacted> = answer.cites.iter().map(plain).collect();
        let signals = self.matter.signals.len();
        if !(0.0..=1.0).contains(&answer.score) {
            return Err("the score is not from 0 to 1".to_owned());
        } else if cites.len() > signals + MAX_LISTED || !self.matter.supports(&cites, self.has_file) {
            return Err(format!("`cites` must name evidence that exists, such as a signal from S1 to S{signals}"));
        }
        let conditions = answer.conditions.iter().flatten().take(MAX_LISTED).map(|text| prose(text));
        let conditions = conditions.filter(|text| !text.is_empty()).collect();
        let rationale = prose(answer.rationale.as_deref().unwrap_or_default());
        Ok(Vote { score: Some(answer.score), rationale, cites, conditions, ..Vote::default() })
    }

    /// A score is never lost, since the lowest one counts. Words against the matter are, if the vote is then for go.
    fn lost(&self, said: &ParsedReply, vote: Option<&Vote>) -> Option<Lost> {
        let given = scores(said);
        if vote.is_some_and(|vote| vote.score < Some(self.go)) || given.iter().any(|score| *score < self.go) {
            return None;
        }
        let decisions = DECISION_KEYS.iter().flat_map(|key| said.values(key)).filter_map(Value::as_str);
        if decisions.chain([said.prose.as_str()]).any(wording::forbids) {
            return Some(Lost::Objection);
        }
        (said.is_unusable && given.is_empty() && !wording::is_harmless(&said.words())).then_some(Lost::Unclear)
    }
}

/// The lowest score in any of a member's replies.
pub(crate) fn lowest_score(said: &[ParsedReply]) -> Option<f64> {
    said.iter().flat_map(scores).min_by(f64::total_cmp)
}

fn scores(said: &ParsedReply) -> Vec<f64> {
    let of_value = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    // In a well-formed vote, a score further down is that of something else.
    let at_top = |key: &str| said.objects.iter().flat_map(|object| [&object[key], &object["vote"][key]]).collect();
    let values = |key: &&str| if said.is_unusable { said.values(key) } else { at_top(key) };
    let in_objects = SCORE_KEYS.iter().flat_map(values).map(of_value);
    let loose = SCORE_KEYS.iter().flat_map(|key| said.loose_values(key));
    let prose = said.prose.to_lowercase();
    let told = prose.split("my score is").skip(1).map(|after| after.chars().take(MAX_SCORE_LENGTH).collect());
    in_objects.chain(loose).chain(told).filter_map(|text| score_of(&text)).collect()
}

/// A score on the scale from 0 to 1, even if it was given out of 10 or 100.
fn score_of(text: &str) -> Option<f64> {
    let text = text.replace("out of", "/").replace('%', "/100");
    let number =
        |text: &str| text.split_whitespace().next()?.trim_end_matches(['.', ',', ':', ';']).parse::<f64>().ok();
    let (given, rest) = text.split_once('/').unwrap_or((&text, ""));
    let score = number(given)?;
    let stated = number(rest).filter(|scale| *scale > 0.0);
    let scale = stated.into_iter().chain([1.0, 10.0, 100.0]).find(|scale| score <= *scale)?;
    Some((score / scale).max(0.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_score_keeps_its_scale() {
        let read = ["0.3.", "1/10", "1 out of 5", "1%", "8/100", "7", "85", "high"].map(score_of);
        assert_eq!(read, [Some(0.3), Some(0.1), Some(0.2), Some(0.01), Some(0.08), Some(0.7), Some(0.85), None]);
    }
}
