//! Describes the code that a finding is about, for its fingerprint.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use assize_core::text::{Lines, one_line};
use assize_core::{Finding, Origin, short_hash};
use assize_secrets::{Syntax, cannot_be_guessed, hide};

/// One version of a file that has findings.
pub(super) struct Source<'a> {
    path: &'a str,
    raw: &'a Lines,
    /// The numbers of the lines that have each text.
    lines_by_text: HashMap<String, Vec<u32>>,
    /// Most findings are of one line that stands once, and never need this.
    hashable: OnceCell<Vec<String>>,
    /// By the first line and the rest of a piece of code: each copy's block and line, sorted.
    copies: HashMap<String, Vec<(String, u32)>>,
    blocks: OnceCell<Vec<String>>,
}

impl<'a> Source<'a> {
    pub(super) fn new(path: &'a str, raw: &'a Lines) -> Self {
        let mut lines_by_text: HashMap<String, Vec<u32>> = HashMap::new();
        for number in 1..=raw.count() {
            lines_by_text.entry(one_line(raw.line(number))).or_default().push(number);
        }
        Self { path, raw, lines_by_text, hashable: OnceCell::new(), copies: HashMap::new(), blocks: OnceCell::new() }
    }

    /// Hashes the first line before redaction, so that waiving one secret does not waive another on that line.
    pub(super) fn first_line_hash(&self, finding: &Finding) -> String {
        short_hash(one_line(self.raw.line(finding.line)))
    }

    /// Hashes all of the finding's lines. If the file has copies of them, the hash also says which copy this is.
    ///
    /// For one line that stands once, this is [`Self::first_line_hash`].
    pub(super) fn hash(&mut self, finding: &Finding) -> String {
        let first_line = one_line(self.raw.line(finding.line));
        let mut text = first_line.clone();
        let rest = self.rest(finding);
        if !rest.is_empty() {
            text.push_str(&format!("\n{rest}"));
        }
        let hash = short_hash(text);
        match self.which_copy(&first_line, &hash, finding) {
            Some(copy) => short_hash(format!("{hash}\0{copy}")),
            None => hash,
        }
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

    /// Tells the finding's code from its copies in the file: by its block, and then as "2 of 3" within that block.
    ///
    /// A number alone would pass to another copy when one is added or removed, and an exception or a waiver with it.
    fn which_copy(&mut self, first_line: &str, hash: &str, finding: &Finding) -> Option<String> {
        let starts = self.lines_by_text.get(first_line).filter(|starts| starts.len() > 1)?;
        if !self.copies.contains_key(hash) {
            let length = self.rest_len(finding);
            let rest_at = |start: u32| self.lines_after(start).take(length);
            let copies = starts.iter().filter(|start| rest_at(**start).eq(rest_at(finding.line)));
            let mut copies: Vec<_> = copies.map(|start| (self.block_of(*start).to_owned(), *start)).collect();
            copies.sort();
            self.copies.insert(hash.to_owned(), copies);
        }
        let copies = self.copies.get(hash).filter(|copies| copies.len() > 1)?;
        let block = self.block_of(finding.line);
        let first = copies.partition_point(|(other, _)| other.as_str() < block);
        let end = copies.partition_point(|(other, _)| other.as_str() <= block);
        let index = copies[first..end].partition_point(|(_, start)| *start < finding.line);
        Some(format!("{block} {index} of {}", end - first))
    }

    /// A hash of the lines that the line `number` is indented under, such as those of its class and its function.
    fn block_of(&self, number: u32) -> &str {
        let blocks = self.blocks.get_or_init(|| {
            let mut blocks = Vec::new();
            // The indentation and the hash of each block that is still open.
            let mut open: Vec<(usize, String)> = Vec::new();
            for (number, text) in (1..).zip(self.hashable()) {
                if text.is_empty() {
                    blocks.push(String::new());
                    continue;
                }
                let line = self.raw.line(number);
                let indentation = line.len() - line.trim_start().len();
                open.truncate(open.partition_point(|(outer, _)| *outer < indentation));
                let block = open.last().map(|(_, hash)| hash.clone()).unwrap_or_default();
                open.push((indentation, short_hash(format!("{block}\0{text}"))));
                blocks.push(block);
            }
            blocks
        });
        blocks.get(number.saturating_sub(1) as usize).map_or("", String::as_str)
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
