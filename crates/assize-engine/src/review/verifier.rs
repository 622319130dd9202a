//! A second look at each finding of the model that would block. Only a refutation with a real quote clears one.

use assize_core::finding::{Judgement, Side, Status, Verification};
use assize_core::gate;
use assize_core::pack::Snippet;
use assize_core::text::{Lines, clip, printable_line};
use assize_core::{Finding, Redacted, say};
use assize_syntax::outline;
use serde::Deserialize;

use super::quote::{Squeezed, readings};
use super::reviewer::{Opening, Purpose, Reviewer};
use super::{Case, context, prompt};
use crate::answer::{extract, prose};
use crate::deliberation::{self, usable_text};
use crate::tools::Toolbox;
use crate::{change, parallel};

const AROUND_LINES: u32 = 25;
const MAX_FUNCTION_LINES: u32 = 150;
const MAX_PART_BYTES: usize = 8000;
/// Fewer letters than this, such as `if` or a brace, stand in any file and prove nothing.
const MIN_QUOTE_LETTERS: usize = 4;

#[derive(Deserialize)]
struct Answer {
    verdict: Judgement,
    reason: Option<String>,
    quote: Option<String>,
}

/// None if the answer was unusable.
#[derive(Default)]
struct Reading(Option<Answer>);

impl Purpose for Reading {
    fn is_conclusive(&self) -> bool {
        self.0.is_some()
    }
}

pub(super) fn verify(case: &Case<'_>, reviewer: &Reviewer<'_>, findings: &mut [Finding]) {
    let (settings, rules) = (&case.config.review.verification, case.rules());
    let mut due: Vec<&mut Finding> =
        findings.iter_mut().filter(|finding| settings.enabled && gate::would_block(&rules, finding)).collect();
    due.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    due.truncate(settings.max_calls as usize);
    let verifications =
        parallel::map(&due, case.config.review.concurrency.get() as usize, |finding| examine(case, reviewer, finding));
    for (finding, verification) in due.into_iter().zip(verifications) {
        if verification.verdict == Judgement::Refuted {
            (finding.status, finding.note) = (Status::Refuted, Some(verification.reason.clone()));
        }
        finding.verification = Some(verification);
    }
}

fn examine(case: &Case<'_>, reviewer: &Reviewer<'_>, finding: &Finding) -> Verification {
    let (locale, workspace) = (case.config.review.language, &case.workspace);
    // Each of the three parts gets a share of a small window.
    let most = reviewer.facts.window.map_or(MAX_PART_BYTES, |window| (window as usize * 3 / 4).min(MAX_PART_BYTES));
    let quoted = finding.excerpt.as_ref().map_or("", |excerpt| &excerpt.text);
    let mut text = format!("# The finding\n{}:{}", printable_line(&finding.file), finding.line);
    text.push_str(if finding.side == Side::Old { " (a removed line)\n" } else { "\n" });
    text.push_str(&prompt::quoted(&format!("{}\n{quoted}", finding.message)));
    if let Some(section) = case.guidance.cited(&finding.rule, &finding.file) {
        text.push_str(&format!("\n# The team's rule that it cites\n{}\n", clip(&section.text, most)));
    }

    let changed = change::find(&workspace.files, &finding.file);
    let mut line = finding.line;
    if let Some(file) = changed {
        let mark = format!("\n{} {}", finding.line, if finding.side == Side::Old { '-' } else { '+' });
        if let Some(hunk) = file.hunks().iter().find(|hunk| hunk.contains(&mark)) {
            let start = hunk.floor_char_boundary(hunk.find(&mark).unwrap_or(0).saturating_sub(most / 2));
            let start = hunk[..start].rfind('\n').map_or(0, |at| at + 1);
            text.push_str(&format!("\n# The diff there\n{}\n", clip(&hunk[start..], most)));
        }
        let removal = file.edits.iter().find(|edit| finding.side == Side::Old && edit.old.end >= finding.line);
        line = removal.map_or(line, |edit| edit.new.start + 1);
    }
    let file = workspace.snapshot.read(&finding.file).unwrap_or_default();
    let mut code = Vec::from_iter(around(&finding.file, &file, line, most));
    code.extend(
        context::definitions(workspace, &finding.file, &format!("{}\n{quoted}", finding.message), most)
            .unwrap_or_default(),
    );
    text.extend(code.iter().map(prompt::excerpt));

    let system = Redacted::new(&[include_str!("../../prompts/verify.md"), deliberation::language(locale)].concat());
    let opening = Opening {
        id: format!("verifier {}", finding.fingerprint),
        toolbox: &Toolbox::default(),
        system,
        question: Redacted::new(&text),
    };
    let talk = reviewer.talk(case, &opening, |conversation| {
        let reply = conversation.deliberate()?;
        Ok(Reading(usable_text(&reply).and_then(|text| extract(text, "verdict")).ok()))
    });
    let doubt = |reason: &str| Verification {
        verdict: Judgement::Uncertain,
        reason: Redacted::new(reason),
        quote: Redacted::default(),
    };
    let Answer { verdict, reason, quote } = match talk.result {
        Ok(Reading(Some(answer))) => answer,
        Ok(Reading(None)) => return doubt(&say!(locale, "verifier-unusable")),
        Err(halt) => return doubt(&halt.into_problem(locale).detail),
    };
    let quote = prose(quote.as_deref().unwrap_or_default());
    // Removed code is not among these: what is gone guards nothing.
    let is_in = |lines: &Lines| {
        let squeezed = Squeezed::new(lines);
        let is_telling = |needle: &&String| needle.chars().filter(|c| c.is_alphanumeric()).count() >= MIN_QUOTE_LETTERS;
        readings(&quote, Side::New).iter().filter(is_telling).any(|needle| !squeezed.find(needle, lines).is_empty())
    };
    let exists = || {
        is_in(&file)
            || code.iter().any(|snippet| is_in(&Lines::new(snippet.text.to_string())))
            || workspace.files.iter().any(|file| file.fate == change::Fate::Review && is_in(file.new.shown()))
    };
    if verdict == Judgement::Refuted && !exists() {
        return doubt(&say!(locale, "verifier-unfounded"));
    }
    Verification { verdict, reason: prose(reason.as_deref().unwrap_or_default()), quote }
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
