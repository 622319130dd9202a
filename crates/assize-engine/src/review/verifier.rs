//! A second look at each finding of the model that would block. Only a refutation with a real quote clears one.

use assize_core::finding::{Judgement, Side, Status, Verification};
use assize_core::gate;
use assize_core::pack::Snippet;
use assize_core::text::{Lines, clip, printable_line};
use assize_core::{Finding, Redacted, say};
use assize_model::Reply;
use assize_process::parallel;
use assize_syntax::outline;
use serde::Deserialize;

use super::input::Input;
use super::{prompt, refutation};
use crate::llm::tools::Toolbox;
use crate::llm::{self, Failure, Lost, Opening, Said, Speaker, Task, extract, prose, wording};
use crate::workspace::{FileChange, context};

const AROUND_LINES: u32 = 25;
const MAX_FUNCTION_LINES: u32 = 150;
const MAX_PART_BYTES: usize = 8000;

#[derive(Deserialize)]
struct Answer {
    verdict: Judgement,
    reason: Option<String>,
    quote: Option<String>,
}

struct Verifying;

impl Task for Verifying {
    type Answer = Answer;
    /// An unusable answer leaves the finding standing, which is safe.
    const GETS_A_REPAIR: bool = false;

    fn read(&self, text: &str) -> Result<Answer, String> {
        extract(text, "verdict")
    }

    /// Any other verdict beside a refutation.
    fn lost(&self, said: &Said, answer: Option<&Answer>) -> Option<Lost> {
        let given =
            said.values("verdict").into_iter().map(|verdict| verdict.as_str().unwrap_or_default().to_lowercase());
        let upholds =
            given.chain(said.loose_values("verdict")).any(|word| !word.trim().starts_with(Judgement::Refuted.as_str()));
        let upholds = upholds || wording::upholds(&said.prose);
        (upholds && answer.is_some_and(|answer| answer.verdict == Judgement::Refuted)).then_some(Lost::Objection)
    }
}

pub(super) fn verify(input: &Input, speaker: &Speaker<'_>, findings: &mut [Finding]) {
    let (review, rules) = (&input.config().review, input.rules());
    let is_due = |finding: &&mut Finding| review.verification.enabled && gate::would_block(&rules, finding);
    let mut due: Vec<&mut Finding> = findings.iter_mut().filter(is_due).collect();
    due.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    due.truncate(review.verification.max_calls as usize);
    let verifications =
        parallel::map(&due, review.concurrency.get() as usize, |finding| examine(input, speaker, finding));
    for (finding, verification) in due.into_iter().zip(verifications) {
        if verification.verdict == Judgement::Refuted {
            finding.status = Status::Refuted;
            finding.note = Some(verification.reason.clone());
        }
        finding.verification = Some(verification);
    }
}

fn examine(input: &Input, speaker: &Speaker<'_>, finding: &Finding) -> Verification {
    let locale = input.locale();
    // Each of the three parts gets a share of a small window.
    let most = speaker.facts.window.map_or(MAX_PART_BYTES, |window| (window as usize / 4 * 3).min(MAX_PART_BYTES));
    let (question, code) = question(input, finding, most);
    let talk = speaker.ask(input.setting(&speaker.facts.name), &Verifying, false, |_| {
        let system = Redacted::new(&[include_str!("../../prompts/verify.md"), llm::language(locale)].concat());
        let id = format!("verifier {}", finding.fingerprint);
        Ok(Opening { id, toolbox: Toolbox::default(), system, question: question.clone() })
    });

    let doubt = |reason: &str| Verification {
        verdict: Judgement::Uncertain,
        reason: Redacted::new(reason),
        quote: Redacted::default(),
    };
    let Answer { verdict, reason, quote } = match (talk.answer.filter(|_| talk.lost.is_none()), talk.failure) {
        (Some(answer), None) => answer,
        (_, None | Some(Failure::Unusable(_))) => return doubt(&say!(locale, "verifier-unusable")),
        (_, Some(failure)) => return doubt(&failure.into_problem(locale).detail),
    };
    let quote = prose(quote.as_deref().unwrap_or_default());
    let shown: Vec<&str> = code.iter().map(|snippet| snippet.path.as_str()).collect();
    if verdict == Judgement::Refuted && !refutation::is_founded(&quote, finding, &shown, &input.workspace) {
        return doubt(&say!(locale, "verifier-unfounded"));
    }
    Verification { verdict, reason: prose(reason.as_deref().unwrap_or_default()), quote }
}

/// Whether the recorded `replies` of a verifier are a refutation of `finding` that counts.
pub(crate) fn is_refuted_by(replies: &[Reply], finding: &Finding, input: &Input) -> bool {
    let Some(reply) = replies.last() else { return false };
    let Ok(answer) = Verifying.read(&reply.text) else { return false };
    let (_, code) = question(input, finding, MAX_PART_BYTES);
    let shown: Vec<&str> = code.iter().map(|snippet| snippet.path.as_str()).collect();
    let quote = prose(answer.quote.as_deref().unwrap_or_default());
    answer.verdict == Judgement::Refuted
        && Verifying.lost(&Said::new(reply, &[]), Some(&answer)).is_none()
        && refutation::is_founded(&quote, finding, &shown, &input.workspace)
}

/// The finding with its rule, its diff and the code around it, each within `most` bytes; and that code.
fn question(input: &Input, finding: &Finding, most: usize) -> (Redacted, Vec<Snippet>) {
    let workspace = &input.workspace;
    let claim = format!("{}\n{}", finding.message, finding.excerpt.as_ref().map_or("", |excerpt| &excerpt.text));
    let mut text = format!("# The finding\n{}:{}", printable_line(&finding.file), finding.line);
    text.push_str(if finding.side == Side::Old { " (a removed line)\n" } else { "\n" });
    text.push_str(&prompt::quoted(&claim));
    if let Some((_, section)) = input.setup.guidance.section(&finding.rule) {
        text.push_str(&format!("\n# The team's rule that it cites\n{}\n", clip(&section.text, most)));
    }

    let changed = workspace.find(&finding.file);
    if let Some(hunk) = changed.and_then(|file| hunk_at(file, finding, most)) {
        text.push_str(&format!("\n# The diff there\n{}\n", clip(hunk, most)));
    }
    let edits = changed.filter(|_| finding.side == Side::Old).map_or(&[][..], |file| &file.edits);
    let line = edits.iter().find(|edit| edit.old.end >= finding.line).map_or(finding.line, |edit| edit.new.start + 1);
    // Removed code that moved to another name has its successor there.
    let path = changed.and_then(|file| file.moved_to.as_deref()).unwrap_or(&finding.file);
    let line = if path == finding.file { line } else { finding.line };
    let mut code = Vec::from_iter(around(path, &workspace.snapshot.read(path).unwrap_or_default(), line, most));
    code.extend(context::definitions(workspace, path, &claim, most).unwrap_or_default());
    text.extend(code.iter().map(prompt::excerpt));
    (Redacted::new(&text), code)
}

/// The hunk that holds the finding's line, from at most half of `most` bytes before that line.
fn hunk_at<'f>(file: &'f FileChange, finding: &Finding, most: usize) -> Option<&'f str> {
    let diff = file.diff().as_str();
    let at = diff.find(&format!("\n{} {}", finding.line, if finding.side == Side::Old { '-' } else { '+' }))?;
    let earliest = diff[..diff.floor_char_boundary(at.saturating_sub(most / 2))].rfind('\n').map_or(0, |end| end + 1);
    let start = diff[earliest..=at].rfind("\n@@\n").map_or(earliest, |end| earliest + end + 1);
    Some(&diff[start..diff[at..].find("\n@@\n").map_or(diff.len(), |end| at + end + 1)])
}

/// The function that holds `line` if it is short, and in any case the lines around, within `most` bytes.
fn around(path: &str, file: &Lines, line: u32, most: usize) -> Option<Snippet> {
    let outline = outline(path, file.text());
    let function = outline.enclosing(line).filter(|found| found.end_line - found.start_line <= MAX_FUNCTION_LINES);
    let mut start = line.saturating_sub(AROUND_LINES).min(function.map_or(u32::MAX, |found| found.start_line)).max(1);
    let mut end = (line + AROUND_LINES).max(function.map_or(0, |found| found.end_line)).min(file.count());
    while file.span(start, end).len() > most && start < end {
        if end.saturating_sub(line) >= line.saturating_sub(start) { end -= 1 } else { start += 1 }
    }
    let text = Redacted::new(&clip(file.span(start, end), most));
    (start <= end).then(|| Snippet {
        path: path.to_owned(),
        start_line: start,
        end_line: end,
        text,
        why: Some("as it is now".to_owned()),
    })
}
