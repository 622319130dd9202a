//! Summarises which names a changed file uses and edits. The summary decides whether an earlier review of the file can
//! be reused after other files have changed.

use std::collections::{BTreeMap, BTreeSet};

use assize_core::short_hash;
use assize_syntax::{Definition, Language, identifiers, is_constructor_name, is_import, stem};

use super::Context;
use super::changed::{ChangedPart, ShownLines};
use super::heuristics::is_comment;
use super::paths::module_name;
use super::source::ParsedFile;
use crate::FileChange;

/// What the review of one file depends on, and what the reviews of other files may depend on.
///
/// Names are compared as plain words, so an unrelated name with the same spelling also matches. The only cost of such a
/// match is that a file is reviewed again.
pub struct Footprint {
    /// A hash of the diff and of the edited functions, without their line numbers.
    pub view: String,
    /// The words in the diff and in the edited functions.
    pub uses: BTreeSet<String>,
    /// A hash of each edited or removed definition, keyed by the name that its callers write.
    pub edits: BTreeMap<String, String>,
}

impl Context {
    pub fn footprint(&self, file: &FileChange) -> Footprint {
        let whole_file =
            self.changed_part(&ShownLines { file, old: 0..file.old.raw.count(), new: 0..file.new.raw.count() });
        let reviewed = reviewed_text(&whole_file);

        let mut edits = edited_definitions(&whole_file);
        // A removed or renamed definition has no text in the new version, but its callers are still affected.
        for symbol in self.changed_symbols(&whole_file) {
            edits.entry(&symbol.name).or_default();
        }
        // Code refers to settings and data by the name of their file.
        if Language::of_path(file.path()).is_none() {
            edits.extend(identifiers(stem(file.path())).map(|word| (word, reviewed.clone())));
        }
        Footprint {
            uses: identifiers(&reviewed).map(str::to_owned).collect(),
            edits: edits.into_iter().map(|(name, text)| (name.to_owned(), short_hash(text))).collect(),
            view: short_hash(reviewed),
        }
    }
}

/// Returns the words by which other files imported a file that the change deletes or renames.
pub fn lost_names(file: &FileChange) -> impl Iterator<Item = &str> {
    let is_deleted_or_renamed = file.git.new.is_none() || file.old_path() != file.path();
    identifiers(if is_deleted_or_renamed { module_name(file.old_path()) } else { "" })
}

/// Returns the file's status, its diff without line numbers, and its edited functions.
fn reviewed_text(part: &ChangedPart<'_>) -> String {
    let file = part.file;
    let mut text = file.status();
    for line in file.diff().lines() {
        text.push('\n');
        text.push_str(line.trim_start_matches(|c: char| c.is_ascii_digit()));
    }
    for function in part.edited_functions() {
        text.push_str(definition_text(&part.source, function));
    }
    // The diff of a sampled file leaves lines out, so a hash of the whole file stands in for them.
    if file.is_sampled() {
        text.push_str(&short_hash(file.new.shown().text()));
    }
    text
}

/// Returns the text of each definition or top-level assignment that an edit touches, by name.
fn edited_definitions<'p>(part: &'p ChangedPart<'_>) -> BTreeMap<&'p str, String> {
    let source = &*part.source;
    let mut texts: BTreeMap<&str, String> = BTreeMap::new();
    let mut seen_name_lines = BTreeSet::new();
    for edit in &part.file.edits {
        // A removal has no line in the new version, so the line before it is used instead.
        let first_line = if edit.new.is_empty() { edit.new.start } else { edit.new.start + 1 };
        for line in first_line..=edit.new.end {
            if let Some(definition) = source.outline().enclosing(line) {
                if seen_name_lines.insert(definition.name_line) {
                    let text = texts.entry(name_for_callers(source, definition)).or_default();
                    text.push_str(definition_text(source, definition));
                }
            } else if let Some(name) = assigned_name(source.lines.line(line)) {
                texts.entry(name).or_default().push_str(source.lines.line(line));
            }
        }
    }
    texts
}

fn definition_text<'s>(source: &'s ParsedFile, definition: &Definition) -> &'s str {
    source.lines.span(definition.start_line, definition.end_line)
}

/// Callers write the name of the class to call its constructor.
fn name_for_callers<'s>(source: &'s ParsedFile, definition: &'s Definition) -> &'s str {
    match source.owner(definition) {
        Some(class) if is_constructor_name(&definition.name) => class,
        _ => &definition.name,
    }
}

/// Returns the `LIMIT` of a line such as `LIMIT: int = 3`.
fn assigned_name(line: &str) -> Option<&str> {
    let (target, _) = line.split_once('=')?;
    if is_import(line) || is_comment(line) {
        return None;
    }
    identifiers(target.split(':').next()?).next_back()
}
