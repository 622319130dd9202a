//! What a member is asked for: a vote that cites evidence, and is no higher than any score that it gave on the way.

use assize_core::Redacted;
use assize_core::council::{Matter, Vote};
use serde::Deserialize;
use serde_json::Value;

use crate::llm::{Lost, Said, Task, extract, prose, wording};

const MAX_LISTED: usize = 40;

#[derive(Deserialize)]
struct Answer {
    score: f64,
    rationale: Option<String>,
    cites: Vec<String>,
    conditions: Option<Vec<String>>,
}

pub(super) struct Voting<'a> {
    pub(super) matter: &'a Matter,
    /// The least score that means go.
    pub(super) go: f64,
    /// Whether a citation names a file that the member could have seen.
    pub(super) has_file: &'a dyn Fn(&str) -> bool,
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

    /// A score is never lost, since the lowest one counts. Words with no score are, if the vote is then for go.
    fn lost(&self, said: &Said, vote: Option<&Vote>) -> Option<Lost> {
        let is_for_go = vote.is_none_or(|vote| vote.score >= Some(self.go));
        let may_object = said.is_unusable && scores(said).is_empty() && !wording::is_harmless(&said.words());
        (is_for_go && may_object).then_some(Lost::Unclear)
    }
}

/// The lowest score in any of a member's replies.
pub(super) fn lowest_score(said: &[Said]) -> Option<f64> {
    said.iter().flat_map(scores).min_by(f64::total_cmp)
}

/// Each score in a reply, on the scale from 0 to 1 even if it was given out of 10 or 100.
fn scores(said: &Said) -> Vec<f64> {
    let number = |text: &str| text.split_whitespace().next()?.trim_end_matches(['%', '.']).parse::<f64>().ok();
    let of_value = |value: &Value| value.as_f64().or_else(|| number(value.as_str()?.split('/').next()?));
    let given = said
        .values("score")
        .into_iter()
        .filter_map(of_value)
        .chain(said.loose_values("score").into_iter().filter_map(|text| number(&text)));
    let scaled =
        |score: f64| [1.0, 10.0, 100.0].into_iter().find(|scale| score <= *scale).map(|scale| (score / scale).max(0.0));
    given.filter_map(scaled).collect()
}
