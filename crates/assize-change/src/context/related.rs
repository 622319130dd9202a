//! Finds the code that bears on a finding: the accused function, its callers and callees, and the definitions that it
//! names. Only such code can refute the finding, and only an edit to it can fix the finding.
//!
//! Names are matched as text. The lines of a file that are outside every function count as one function.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use assize_core::finding::Side;
use assize_core::short_hash;
use assize_syntax::{identifiers, is_prose, is_test_path};

use super::accused::{Accused, function_of, has_file_name, is_imported, lines_of, own_names};
use super::heuristics::is_distinctive;
use super::source::ParsedFile;
use super::{Claim, Context};
use crate::FileChange;
use crate::net::lines_with_code_edits;

const BLOCK_HASH_DIGITS: usize = 6;

/// The code that bears on one finding.
pub struct RelatedCode<'c> {
    context: &'c Context,
    /// The finding's text.
    text: String,
    accused: Vec<Accused>,
}

/// A related function that the change edits.
pub struct Block<'c> {
    /// A hash of its code. White space, comments and the file that it is in do not affect it.
    pub hash: String,
    /// The code of each of its lines.
    pub code: Vec<&'c str>,
}

impl Context {
    pub fn related_to(&self, claim: &Claim<'_>) -> RelatedCode<'_> {
        let is_code_name = |word: &&str| {
            is_distinctive(word) || claim.text.contains(&format!("{word}(")) || claim.text.contains(&format!("`{word}"))
        };
        let mut named: BTreeSet<&str> = identifiers(claim.text).collect();
        named.retain(is_code_name);

        let mut accused: Vec<Accused> = Vec::new();
        for place in claim.places.iter().chain(claim.evidence) {
            let file = self.workspace.find(&place.file);
            let now = self.in_new_version(place);
            let mut versions = vec![(self.open(&now.file), &now, false)];
            if let Some(file) = file.filter(|file| place.side == Side::Old || file.is_deleted()) {
                versions.push((Some(ParsedFile::new(file.path(), file.old.shown().clone())), place, true));
            }
            for (source, place, is_removed) in versions {
                let Some(source) = source else { continue };
                let function = function_of(&source, place.line);
                let is_same = |other: &&mut Accused| {
                    other.source.path == source.path && other.function == function && other.is_removed == is_removed
                };
                if let Some(same) = accused.iter_mut().find(is_same) {
                    same.own_names.extend(own_names(&source, place));
                    continue;
                }
                let mut new = Accused::new(source, place, is_removed, file);
                let is_disputed = |name: &&str| {
                    new.used_names.contains(*name) && (named.contains(name) || is_imported(&new.source, name))
                };
                new.disputed_names = identifiers(claim.text).filter(is_disputed).map(str::to_owned).collect();
                new.used_names.extend(named.iter().map(|name| (*name).to_owned()));
                accused.push(new);
            }
        }
        RelatedCode { context: self, text: claim.text.to_owned(), accused }
    }

    /// Returns the new version of a file, or `None` if the model may not see it.
    pub(super) fn open(&self, path: &str) -> Option<Arc<ParsedFile>> {
        match (self.files.get(path), self.workspace.find(path)) {
            (Some(cache), Some(file)) if !file.is_notice() => {
                Some(Arc::clone(cache.source.get_or_init(|| ParsedFile::new(path, file.new.shown().clone()))))
            }
            _ => Some(ParsedFile::new(path, self.workspace.snapshot.read(path).ok()?)),
        }
    }
}

impl<'c> RelatedCode<'c> {
    /// Returns the related lines in the new version of a file.
    pub fn lines_in(&self, path: &str) -> BTreeSet<u32> {
        let Some(source) = self.context.open(path) else { return BTreeSet::new() };
        let mut lines = BTreeSet::new();
        for accused in &self.accused {
            // A test shows what someone expects of the code, and guards against nothing.
            if is_test_path(path) && !is_test_path(&accused.source.path) {
                continue;
            }
            // Nor does a description of it.
            if is_prose(path) && !is_prose(&accused.source.path) && !accused.is_deleted && !accused.names_file(path) {
                continue;
            }
            // A deleted file leaves no function to start from.
            if accused.is_deleted {
                return (1..=source.lines.count()).collect();
            }
            lines.extend(accused.own_and_calling_lines(&source, self.context.workspace.find(path)));
            lines.extend(accused.defining_lines(&source));
            if accused.is_in(&source) {
                lines.extend(accused.supporting_lines(&self.text));
            } else if accused.names_file(path) || has_file_name(&self.text, path) {
                lines.extend(lines_of(&source, None));
            }
        }
        lines
    }

    /// Returns the related functions that the change edits.
    pub fn edited_blocks(&self) -> Vec<Block<'c>> {
        let mut blocks = Vec::new();
        for file in self.context.workspace.files_to_review() {
            let Some(source) = self.context.open(file.path()) else { continue };
            let mut by_function: BTreeMap<Option<u32>, Vec<u32>> = BTreeMap::new();
            for line in self.lines_in(file.path()) {
                by_function.entry(function_of(&source, line)).or_default().push(line);
            }
            if by_function.is_empty() {
                continue;
            }
            let edited = lines_with_code_edits(file);
            by_function.retain(|_, lines| lines.iter().any(|line| edited.contains(line)));
            blocks.extend(by_function.values().map(|lines| Block::new(file, lines)));
        }
        blocks
    }
}

impl<'c> Block<'c> {
    fn new(file: &'c FileChange, lines: &[u32]) -> Self {
        let indents = file.new.indents(file.path());
        let all_code = file.new.code_only(file.path());
        let mut code = Vec::new();
        let mut text = String::new();
        let mut last_indent = None;
        for index in lines.iter().map(|line| *line as usize - 1) {
            let Some(line) = all_code.get(index).filter(|line| !line.is_empty()) else { continue };
            let indent = indents.and_then(|indents| indents.get(index));
            if last_indent.is_some() && indent != last_indent {
                text.push(if indent > last_indent { '>' } else { '<' });
            }
            last_indent = indent;
            text.push_str(line);
            code.push(line.as_str());
        }
        Self { hash: short_hash(text)[..BLOCK_HASH_DIGITS].to_owned(), code }
    }
}
