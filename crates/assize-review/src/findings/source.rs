//! Describes the code that a finding is about, for its fingerprint.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use assize_change::FileChange;
use assize_core::text::{Lines, one_line};
use assize_core::{Finding, Origin, short_hash};
use assize_secrets::{Syntax, cannot_be_guessed, hide};

/// One version of a file that has findings.
pub(super) struct Source<'a> {
    path: &'a str,
    raw: &'a Lines,
    /// The numbers of the lines that have each text.
    lines_by_text: HashMap<String, Vec<u32>>,
    /// Most findings are of one line, and never need this.
    hashable: OnceCell<Vec<String>>,
}

impl<'a> Source<'a> {
    pub(super) fn new(path: &'a str, raw: &'a Lines) -> Self {
        let mut lines_by_text: HashMap<String, Vec<u32>> = HashMap::new();
        for number in 1..=raw.count() {
            lines_by_text.entry(one_line(raw.line(number))).or_default().push(number);
        }
        Self { path, raw, lines_by_text, hashable: OnceCell::new() }
    }

    /// Hashes the first line before redaction, so that waiving one secret does not waive another on that line.
    pub(super) fn first_line_hash(&self, finding: &Finding) -> String {
        short_hash(one_line(self.raw.line(finding.line)))
    }

    /// Hashes all of the finding's lines. For one line, this is [`Self::first_line_hash`].
    pub(super) fn hash(&self, finding: &Finding) -> String {
        let mut text = one_line(self.raw.line(finding.line));
        let rest = self.rest(finding);
        if !rest.is_empty() {
            text.push_str(&format!("\n{rest}"));
        }
        short_hash(text)
    }

    /// Counts the copies of the finding's code that were in `file` before the change, and that it leaves alone.
    pub(super) fn old_copies(&self, finding: &Finding, file: &FileChange) -> usize {
        let starts = self.lines_by_text.get(&one_line(self.raw.line(finding.line)));
        let Some(starts) = starts.filter(|starts| starts.len() > 1) else { return 0 };
        let length = self.rest_len(finding);
        let rest_at = |start: u32| self.lines_after(start).take(length);
        let is_old =
            |start: u32| !file.touches(finding.side, start, start + finding.end_line.saturating_sub(finding.line));
        starts
            .iter()
            .filter(|start| is_old(**start) && (length == 0 || rest_at(**start).eq(rest_at(finding.line))))
            .count()
    }

    /// The finding's lines after the first, as one line.
    fn rest(&self, finding: &Finding) -> String {
        let is_about_a_secret = finding.origin == Origin::Analysis && finding.rule.starts_with("secret/");
        if is_about_a_secret || finding.end_line <= finding.line {
            return one_line(self.raw.span(finding.line.saturating_add(1), finding.end_line));
        }
        self.lines_after(finding.line).take(self.rest_len(finding)).collect::<Vec<_>>().join(" ")
    }

    /// How many of the finding's lines after the first are not blank.
    fn rest_len(&self, finding: &Finding) -> usize {
        let rest = self.raw.span(finding.line.saturating_add(1), finding.end_line);
        rest.lines().filter(|line| !line.trim().is_empty()).count()
    }

    /// The [hashable](hashable_line) lines after the line `number`, without the blank ones.
    fn lines_after(&self, number: u32) -> impl Iterator<Item = &str> {
        self.hashable().iter().skip(number as usize).map(String::as_str).filter(|line| !line.is_empty())
    }

    fn hashable(&self) -> &[String] {
        self.hashable.get_or_init(|| {
            let text = self.raw.text();
            let redacted = Lines::new(hide(text, Syntax::of_file(self.path, text)).into_owned());
            (1..=self.raw.count()).map(|number| hashable_line(self.raw.line(number), redacted.line(number))).collect()
        })
    }
}

/// The text of a line that may go into a hash. A weak password stays hidden, since the hash would confirm a guess.
fn hashable_line(raw: &str, redacted: &str) -> String {
    if raw == redacted {
        return one_line(raw);
    }
    let shown: HashSet<&str> = words(redacted).collect();
    let hides_a_strong_secret = words(raw).any(|word| !shown.contains(word) && cannot_be_guessed(word));
    one_line(if hides_a_strong_secret { raw } else { redacted })
}

/// The runs of base64 characters in `line`.
fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '+' | '/'))
}
