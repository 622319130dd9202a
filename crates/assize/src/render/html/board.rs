//! Builds the page of a council, and the section with a board's votes that reviews and missions also show.

use assize_core::council::{Council, Decision, DecisionBasis, Vote};
use assize_core::{Redacted, say};
use serde_json::{Value, json};

use super::format::{on_one_line, usage_tiles};
use super::timeline;
use crate::render::council as council_text;
use crate::render::wording::{self, Row};

fn tone_and_mark(council: &Council) -> (&'static str, &'static str) {
    match (council.reason, council.decision) {
        (DecisionBasis::Score, Decision::Go) => ("good", "✓"),
        (DecisionBasis::Score, Decision::Pivot) => ("doubt", "↻"),
        (DecisionBasis::Score, Decision::NoGo) => ("bad", "✗"),
        _ => ("doubt", "?"),
    }
}

pub(super) fn page(council: &Council) -> Value {
    let locale = council.language;
    let (tone, mark) = tone_and_mark(council);
    json!({
        "tone": tone,
        "mark": mark,
        "kind": say!(locale, "report-council"),
        "headline": council_text::headline(council),
        "subject": council.matter.question,
        "tiles": tiles(council),
        "boards": [section(council, "heading-votes", None)],
    })
}

/// Returns the header tiles for the score, the number of valid votes and the usage.
pub(super) fn tiles(council: &Council) -> Vec<Row> {
    let locale = council.language;
    let score = council.score.map_or_else(|| "–".to_owned(), |score| format!("{score:.3}"));
    let mut tiles = vec![
        (say!(locale, "report-score"), score),
        (say!(locale, "report-valid-votes"), format!("{} / {}", council.valid_votes, council.votes.len())),
    ];
    tiles.extend(usage_tiles(&council.usage, locale));
    tiles
}

/// Returns a board's section for the page of a review or a mission, whose header shows another verdict.
pub(super) fn section_with_verdict(council: &Council, heading_key: &str) -> Value {
    section(council, heading_key, Some(council_text::headline(council)))
}

fn section(council: &Council, heading_key: &str, verdict: Option<String>) -> Value {
    let locale = council.language;
    let question = &council.matter;
    let (tone, _mark) = tone_and_mark(council);
    let threshold_marks = [council.thresholds.pivot, council.thresholds.go].map(score_percent);
    let mut evidence = numbered('S', &question.signals);
    evidence.extend(numbered('C', &question.constraints));
    let usage = if council.usage.calls > 0 { Some(wording::usage(&council.usage, locale)) } else { None };
    json!({
        "heading": say!(locale, heading_key),
        "tone": tone,
        "verdict": verdict,
        "question": question.question,
        "framing": question.framing,
        "marks": threshold_marks,
        "votes": council.votes.iter().map(|vote| vote_card(council, vote)).collect::<Value>(),
        "closing": council_text::closing_sections(council),
        "evidence": evidence,
        "usage": usage,
    })
}

/// Labels each item with the id that votes cite it by, such as `S1` for the first signal.
fn numbered(prefix: char, items: &[Redacted]) -> Vec<Row> {
    (1..).zip(items).map(|(number, text)| (format!("{prefix}{number}"), text.to_string())).collect()
}

fn vote_card(council: &Council, vote: &Vote) -> Value {
    let score = if vote.valid { vote.score } else { None };
    let tone = match score {
        None => "quiet",
        Some(score) if score >= council.thresholds.go => "good",
        Some(score) if score >= council.thresholds.pivot => "doubt",
        Some(_) => "bad",
    };
    let rounds = if vote.calls.is_empty() {
        None
    } else {
        Some(timeline::rounds(vote.calls.iter(), vote.rounds, vote.valid, council.language))
    };
    json!({
        "member": on_one_line(&vote.member),
        "voter": council_text::voter(vote),
        "tone": tone,
        "score": score.map(|score| format!("{score:.2}")),
        "width": score.map_or(0.0, score_percent),
        "text": vote.error.as_ref().unwrap_or(&vote.rationale),
        "cites": council_text::citations(council, vote),
        "rounds": rounds,
    })
}

/// Converts a score from 0 to 1 into a position on its bar, in percent.
fn score_percent(score: f64) -> f64 {
    (score.clamp(0.0, 1.0) * 1000.0).round() / 10.0
}
