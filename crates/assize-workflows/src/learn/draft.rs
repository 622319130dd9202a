//! Asks a model to draft lessons from past findings, and checks each draft.

use std::collections::BTreeSet;

use assize_config::Config;
use assize_conversation::tools::Toolbox;
use assize_conversation::{
    ConversationSettings, DroppedObjection, Failure, FirstPrompt, ModelClient, ParsedReply, Task, extract,
    input_window, language_instruction, prompt_budget,
};
use assize_core::text::{clip, is_active, one_line};
use assize_core::{Problem, Redacted, say};
use assize_host::Host;
use assize_model::{Ledger, Model};
use serde::Deserialize;

use super::past_findings::{self, PastFindings};

/// Each lesson costs one vote of the whole board.
const MAX_LESSONS: usize = 10;
const MAX_TITLE_BYTES: usize = 120;
const MAX_TEXT_BYTES: usize = 1200;

#[derive(Deserialize)]
struct Draft {
    lessons: Vec<Lesson>,
}

/// A proposed rule for later reviews.
#[derive(Deserialize)]
pub(super) struct Lesson {
    pub(super) title: String,
    pub(super) text: String,
    /// The fingerprints of the findings that the lesson is based on.
    #[serde(default)]
    pub(super) cites: BTreeSet<String>,
}

impl Lesson {
    /// Puts the title and the text on one line each, without secrets or characters that a reader could not see.
    fn sanitized(self) -> Self {
        let sanitize = |text: &str| Redacted::new(&one_line(text).replace(is_active, "")).trim().to_owned();
        let cites = self.cites.iter().map(|cite| cite.trim().to_lowercase()).collect();
        Self { title: sanitize(&self.title), text: sanitize(&self.text), cites }
    }

    /// Checks that the lesson may go to the board. The error is the key of the message that says why not.
    pub(super) fn check(&self, findings: &PastFindings) -> Result<(), &'static str> {
        let cites_unknown_finding = findings.cited(&self.cites).count() < self.cites.len();
        if cites_unknown_finding || !past_findings::can_support_a_lesson(findings.cited(&self.cites)) {
            return Err("lesson-unfounded");
        }
        if self.title.len() > MAX_TITLE_BYTES || !(1..=MAX_TEXT_BYTES).contains(&self.text.len()) {
            return Err("lesson-unfit");
        }
        Ok(())
    }
}

struct DraftTask<'f> {
    findings: &'f PastFindings,
}

impl Task for DraftTask<'_> {
    type Answer = Vec<Lesson>;

    fn read(&self, text: &str) -> Result<Vec<Lesson>, String> {
        let Draft { lessons } = extract(text, "lessons")?;
        if lessons.len() > MAX_LESSONS {
            return Err(format!("it has more than {MAX_LESSONS} lessons"));
        }
        Ok(lessons.into_iter().map(Lesson::sanitized).collect())
    }

    fn flaw(&self, lessons: &Vec<Lesson>) -> Option<String> {
        let number = lessons.iter().position(|lesson| lesson.check(self.findings).is_err())? + 1;
        Some(format!(
            "lesson {number} must be short, and cite only the ids given: a finding that was overruled or wrong, or several that stood"
        ))
    }

    /// Dropping a lesson cannot weaken a review, so nothing counts as lost.
    fn dropped_objection(&self, _: &ParsedReply, _: Option<&Vec<Lesson>>) -> Option<DroppedObjection> {
        None
    }
}

/// Asks `model` for new lessons. `existing_lessons` is the text of the lessons that the team already has.
pub(super) fn draft_lessons(
    host: &Host,
    config: &Config,
    model: &dyn Model,
    ledger: &Ledger,
    findings: &PastFindings,
    existing_lessons: &str,
) -> Result<Vec<Lesson>, Problem> {
    let locale = config.review.language;
    let question = user_prompt(host, config, model, findings, existing_lessons);
    let settings = ConversationSettings {
        host,
        locale,
        limits: &config.deliberation,
        display_name: model.name(),
        changed_lines: 0,
    };
    let result = ModelClient::live(model, ledger, None).ask(settings, &DraftTask { findings }, false, |_| {
        Ok(FirstPrompt {
            id: "lessons".to_owned(),
            toolbox: Toolbox::default(),
            system: Redacted::instructions(
                &[include_str!("../../prompts/learn.md"), language_instruction(locale)].concat(),
            ),
            question: Redacted::new(&question),
        })
    });
    match (result.answer, result.failure) {
        (Some(lessons), None) => Ok(lessons),
        (_, failure) => Err(failure.unwrap_or(Failure::Unusable(String::new())).into_problem(locale)),
    }
}

/// Renders the findings that fit in the prompt, and the existing lessons. It warns if findings are left out.
fn user_prompt(host: &Host, config: &Config, model: &dyn Model, findings: &PastFindings, existing: &str) -> String {
    // Counting three bytes a token, where four is usual, leaves space for the rest of the prompt.
    let max_bytes = usize::try_from(prompt_budget(config, input_window(model)).saturating_mul(3)).unwrap_or(usize::MAX);
    let existing = clip(existing.trim(), max_bytes / 4);
    let descriptions = past_findings::describe_within(findings.all(), max_bytes.saturating_sub(existing.len()));
    let left_out = findings.all().count() - descriptions.len();
    if left_out > 0 {
        host.progress.warn(&say!(config.review.language, "learn-left-out", count = left_out));
    }
    let mut text = format!("# Findings\n{}\n", descriptions.join("\n\n"));
    if !existing.is_empty() {
        text.push_str(&format!("\n# The lessons that the team has\n{existing}\n"));
    }
    text
}
