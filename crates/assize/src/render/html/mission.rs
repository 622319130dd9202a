//! Builds the page of a mission: its steps, its boards, and the findings of its review.

use assize_core::mission::{Run, RunOutcome, StepRecord, StepStatus};
use assize_core::say;
use serde_json::{Value, json};

use super::format::on_one_line;
use super::{board, review};

pub(super) fn page(run: &Run) -> Value {
    let locale = run.council.language;
    let outcome = run.computed_outcome();
    let (tone, mark) = match outcome {
        RunOutcome::Completed | RunOutcome::Decided => ("good", "✓"),
        RunOutcome::Refused | RunOutcome::Failed | RunOutcome::ValidationFailed => ("bad", "✗"),
        RunOutcome::Parked | RunOutcome::Unconfirmed | RunOutcome::Interrupted => ("doubt", "‖"),
    };
    let steps_done = run.steps.iter().filter(|step| step.status == StepStatus::Done).count();
    let mut tiles = vec![(say!(locale, "report-steps"), format!("{steps_done} / {}", run.steps.len()))];
    tiles.extend(board::tiles(&run.council));
    let mut boards = vec![board::section_with_verdict(&run.council, "report-council")];
    if let Some(validation) = &run.validation {
        boards.push(board::section_with_verdict(validation, "report-validation"));
    }
    let mut page = json!({
        "tone": tone,
        "mark": mark,
        "kind": say!(locale, "report-mission"),
        "headline": format!("{}: {}", run.decision, say!(locale, &format!("ending-{outcome}"))),
        "subject": format!("{} · {}", on_one_line(&run.goal.path), on_one_line(&run.plan.path)),
        "tiles": tiles,
        "steps": run.steps.iter().map(|step| step_card(run, step)).collect::<Value>(),
        "boards": boards,
    });
    if let Some(audit) = &run.review {
        let mut review_page = review::page(audit);
        page["unchecked"] = review_page["unchecked"].take();
        page["findings"] = review_page["findings"].take();
    }
    page
}

fn step_card(run: &Run, step: &StepRecord) -> Value {
    let locale = run.council.language;
    let tone = match step.status {
        StepStatus::Done => "good",
        StepStatus::Failed => "bad",
        StepStatus::Parked | StepStatus::Running => "doubt",
        StepStatus::Pending => "quiet",
    };
    let mut about = Vec::new();
    if let Some(tier) = step.tier {
        about.push(tier.to_string());
    }
    if step.approved {
        about.push(say!(locale, "report-approved"));
    }
    if let Some(code) = step.exit_code {
        about.push(say!(locale, "report-exit", code = code, time = step.duration_ms));
    }
    json!({
        "name": on_one_line(&step.name),
        "tone": tone,
        "status": say!(locale, &format!("step-{}", step.status)),
        "about": about.join(" · "),
        "run": step.run.trim(),
        "note": step.note,
        "output": run.trace.outputs.get(&step.name).map(|output| output.trim_end()),
    })
}
