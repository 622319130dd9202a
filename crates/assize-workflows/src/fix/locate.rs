//! Finds, in the current version of a file, the lines that a fix was written for.
//!
//! A line such as `return False` appears in many functions, so the lines around it have to match too.

use assize_core::Finding;
use assize_core::finding::DiffLine;
use assize_core::text::Lines;
use assize_secrets::without_numbers;

/// How many lines are compared on each side of the finding. Lines without a letter or a digit are skipped.
const CONTEXT_LINES: usize = 2;

/// A place in the file that has the finding's lines.
struct Candidate {
    first_line: u32,
    /// On how many sides, from 0 to 2, the surrounding lines match the record.
    matching_sides: usize,
}

/// Returns the first and last line of the finding in `text`, which must be redacted. It is `None` if there is any doubt.
pub(super) fn locate(finding: &Finding, text: &Lines) -> Option<(u32, u32)> {
    let extra_lines = finding.end_line.checked_sub(finding.line)?;
    let excerpt = finding.excerpt.as_ref()?;
    let recorded_first_line = excerpt.text.split('\n').next()?;
    let recorded_before =
        nearest_lines(excerpt.diff.iter().rev().filter(|line| line.new.is_some_and(|number| number < finding.line)));
    let recorded_after =
        nearest_lines(excerpt.diff.iter().filter(|line| line.new.is_some_and(|number| number > finding.end_line)));

    let mut candidates = Vec::new();
    for first_line in 1..=text.count() {
        // Comparing the first line is cheap, and rules out nearly every place.
        if !is_same_line(text.line(first_line), recorded_first_line) || !finding.fix_fits(text, first_line) {
            continue;
        }
        let before = (1..first_line).rev().map(|number| text.line(number));
        let after = (first_line + extra_lines + 1..=text.count()).map(|number| text.line(number));
        let matching_sides = usize::from(context_matches(&recorded_before, before))
            + usize::from(context_matches(&recorded_after, after));
        candidates.push(Candidate { first_line, matching_sides });
    }

    let best = candidates.iter().map(|candidate| candidate.matching_sides).max()?;
    let has_recorded_context = !recorded_before.is_empty() || !recorded_after.is_empty();
    if has_recorded_context && best == 0 {
        return None;
    }
    candidates.retain(|candidate| candidate.matching_sides == best);
    if let [Candidate { first_line, .. }] = candidates[..] {
        return Some((first_line, first_line + extra_lines));
    }
    // Among equally good matches, the one that has not moved is taken.
    if best > 0 && candidates.iter().any(|candidate| candidate.first_line == finding.line) {
        return Some((finding.line, finding.end_line));
    }
    None
}

/// Returns the first few of `lines` that have a letter or a digit.
fn nearest_lines<'e>(lines: impl Iterator<Item = &'e DiffLine>) -> Vec<&'e str> {
    lines.map(|line| line.text.as_str()).filter(|line| has_word(line)).take(CONTEXT_LINES).collect()
}

/// Whether `lines` start with the `recorded` lines, of which there must be at least one.
fn context_matches<'t>(recorded: &[&str], lines: impl Iterator<Item = &'t str>) -> bool {
    if recorded.is_empty() {
        return false;
    }
    let mut lines = lines.filter(|line| has_word(line));
    recorded.iter().all(|recorded| lines.next().is_some_and(|line| is_same_line(line, recorded)))
}

fn has_word(line: &str) -> bool {
    line.contains(char::is_alphanumeric)
}

/// Compares a line with its recorded form. A record has only the start of a long line, followed by `…`.
fn is_same_line(line: &str, recorded: &str) -> bool {
    let line = line.trim_start_matches('\u{feff}');
    let recorded = without_numbers(recorded);
    line == recorded || recorded.strip_suffix('…').is_some_and(|start| line.starts_with(start))
}
