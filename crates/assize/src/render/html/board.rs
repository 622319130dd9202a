//! What the page shows of a council, and of a mission around one.

use assize_core::council::{Council, Decision, DecisionBasis, Vote};
use assize_core::mission::{Run, RunOutcome, StepRecord, StepStatus, Trace};
use assize_core::{Redacted, say};
use serde_json::{Value, json};

use super::{effort, on_one_line};
use crate::render::{council as wording, words};

fn tone_and_mark(council: &Council) -> (&'static str, &'static str) {
    match (council.reason, council.decision) {
        (DecisionBasis::Score, Decision::Go) => ("good", "✓"),
        (DecisionBasis::Score, Decision::Pivot) => ("doubt", "↻"),
        (DecisionBasis::Score, Decision::NoGo) => ("bad", "✗"),
        _ => ("doubt", "?"),
    }
}

pub(super) fn page(council: &Council) -> Value {
    let (locale, (tone, mark)) = (council.language, tone_and_mark(council));
    json!({
        "tone": tone,
        "mark": mark,
        "kind": say!(locale, "report-council"),
        "headline": wording::headline(council),
        "subject": council.matter.question,
        "tiles": tiles(council),
        "boards": [board(council, "heading-votes", false)],
    })
}

pub(super) fn mission_page(run: &Run, trace: &Trace) -> Value {
    let (locale, ending) = (run.council.language, run.ending());
    let (tone, mark) = match ending {
        RunOutcome::Completed | RunOutcome::Decided => ("good", "✓"),
        RunOutcome::Refused | RunOutcome::Failed | RunOutcome::ValidationFailed => ("bad", "✗"),
        RunOutcome::Parked | RunOutcome::Unconfirmed | RunOutcome::Interrupted => ("doubt", "‖"),
    };
    let step = |step: &StepRecord| {
        let tone = match step.status {
            StepStatus::Done => "good",
            StepStatus::Failed => "bad",
            StepStatus::Parked | StepStatus::Running => "doubt",
            StepStatus::Pending => "quiet",
        };
        let mut about: Vec<String> = step.tier.iter().map(ToString::to_string).collect();
        about.extend(step.approved.then(|| say!(locale, "report-approved")));
        about.extend(step.exit_code.map(|code| say!(locale, "report-exit", code = code, time = step.duration_ms)));
        json!({
            "name": on_one_line(&step.name),
            "tone": tone,
            "status": say!(locale, &format!("step-{}", step.status)),
            "about": about.join(" · "),
            "run": step.run.trim(),
            "note": step.note,
            "output": trace.outputs.get(&step.name).map(|output| output.trim_end()),
        })
    };
    let done = run.steps.iter().filter(|step| step.status == StepStatus::Done).count();
    let mut tiles = tiles(&run.council);
    tiles.insert(0, (say!(locale, "report-steps"), format!("{done} / {}", run.steps.len())));
    let mut boards = vec![board(&run.council, "report-council", true)];
    boards.extend(run.validation.iter().map(|validation| board(validation, "report-validation", true)));
    json!({
        "tone": tone,
        "mark": mark,
        "kind": say!(locale, "report-mission"),
        "headline": format!("{}: {}", run.decision, say!(locale, &format!("ending-{ending}"))),
        "subject": format!("{} · {}", on_one_line(&run.goal.path), on_one_line(&run.plan.path)),
        "tiles": tiles,
        "steps": run.steps.iter().map(step).collect::<Value>(),
        "boards": boards,
    })
}

fn tiles(council: &Council) -> Vec<(String, String)> {
    let locale = council.language;
    let mut tiles = vec![
        (say!(locale, "report-score"), council.score.map_or_else(|| "–".to_owned(), |score| format!("{score:.3}"))),
        (say!(locale, "report-valid-votes"), format!("{} / {}", council.valid_votes, council.votes.len())),
    ];
    tiles.extend(effort::tiles(&council.usage, locale));
    tiles
}

/// A board's votes under the message `heading`. `with_verdict` unless its decision already heads the page.
pub(super) fn board(council: &Council, heading: &str, with_verdict: bool) -> Value {
    let (locale, matter) = (council.language, &council.matter);
    let labelled = |letter: char, list: &[Redacted]| -> Vec<_> {
        (1..).zip(list).map(|(number, text)| (format!("{letter}{number}"), text.to_string())).collect()
    };
    json!({
        "heading": say!(locale, heading),
        "tone": tone_and_mark(council).0,
        "verdict": with_verdict.then(|| wording::headline(council)),
        "question": matter.question,
        "framing": matter.framing,
        "marks": ([council.thresholds.pivot, council.thresholds.go].map(share)),
        "votes": council.votes.iter().map(|cast| vote(council, cast)).collect::<Value>(),
        "closing": wording::closing(council),
        "evidence": ([labelled('S', &matter.signals), labelled('C', &matter.constraints)].concat()),
        "usage": (council.usage.calls > 0).then(|| words::usage(&council.usage, locale)),
    })
}

fn vote(council: &Council, vote: &Vote) -> Value {
    let score = vote.score.filter(|_| vote.valid);
    let tone = match score {
        None => "quiet",
        Some(score) if score >= council.thresholds.go => "good",
        Some(score) if score >= council.thresholds.pivot => "doubt",
        Some(_) => "bad",
    };
    let rounds = || effort::rounds(vote.calls.iter(), vote.rounds, vote.valid, council.language);
    json!({
        "member": on_one_line(&vote.member),
        "voter": wording::voter(vote),
        "tone": tone,
        "score": score.map(|score| format!("{score:.2}")),
        "width": score.map_or(0.0, share),
        "text": vote.error.as_ref().unwrap_or(&vote.rationale),
        "cites": wording::evidence(council, vote),
        "rounds": (!vote.calls.is_empty()).then(rounds),
    })
}

/// A score as a percentage of its bar.
fn share(score: f64) -> f64 {
    (score.clamp(0.0, 1.0) * 1000.0).round() / 10.0
}
