//! Extracts the scripts of HTML, Vue, Svelte and Astro files.
//!
//! These formats disagree on what counts as a comment or a string around a tag, so every `<script` counts, wherever it
//! is. Reading too much costs little, while a skipped tag would be a place to hide code.

use super::script::{LineCounter, Script, Unreadable};
use crate::file_type::FileType;
use crate::languages::Language;

const OPENING_TAG: &str = "<script";
const CLOSING_TAG: &str = "</script";
/// A tag holds data instead of code if its `type` contains one of these words.
const DATA_TYPES: &str =
    "csv handlebars html importmap json markdown math/ plain shader speculationrules template xml yaml";
/// Nested tags repeat the same text. All scripts together may be at most this many times as long as the file.
const MAX_EXPANSION: usize = 16;

pub(super) fn scripts(text: &str) -> Result<Vec<Script<'static>>, Unreadable> {
    let lower = text.to_ascii_lowercase();
    let closing_tags = tag_offsets(&lower, CLOSING_TAG);
    let mut lines = LineCounter::new(text);
    let mut bytes_left = text.len() * MAX_EXPANSION;
    let mut previous_scripts_end = 0;
    let mut scripts = Vec::new();
    for start in tag_offsets(&lower, OPENING_TAG) {
        let line = lines.line_at(start);
        let tag = OpeningTag::parse(&lower[start + OPENING_TAG.len()..]);
        let body_start = start + OPENING_TAG.len() + tag.length;
        let next_closing_tag = closing_tags.get(closing_tags.partition_point(|offset| *offset < body_start));
        let end = next_closing_tag.copied().unwrap_or(text.len());
        bytes_left = bytes_left.checked_sub(end - start).ok_or(Unreadable { line })?;
        if let Some(language) = tag.language() {
            let first_line = line + text[start..body_start].matches('\n').count() as u32;
            let mut script = script_from_line(language.file_type(), first_line, &text[body_start..end]);
            script.is_doubtful = start < previous_scripts_end;
            scripts.push(script);
        }
        previous_scripts_end = previous_scripts_end.max(end);
    }
    Ok(scripts)
}

/// Returns Astro's front matter: the TypeScript from the first `---` to the next line that starts with `---`.
pub(super) fn front_matter(text: &str) -> Option<Script<'static>> {
    let (before, rest) = text.split_once("---")?;
    let closing_fence = ["\n---", "\r---"].iter().filter_map(|fence| rest.find(fence)).min();
    let end = closing_fence.map_or(rest.len(), |offset| offset + 1);
    let first_line = before.matches('\n').count() as u32 + 1;
    let mut script = script_from_line(Language::TypeScript.file_type(), first_line, &rest[..end]);
    script.is_doubtful = !before.trim_start_matches('\u{feff}').trim().is_empty();
    Some(script)
}

fn script_from_line(file_type: &'static FileType, first_line: u32, code: &str) -> Script<'static> {
    Script::from_pieces(file_type, (first_line..).zip(code.split_inclusive('\n')))
}

/// Returns the offsets at which `tag` appears with nothing added to its name. `<scripts>` is not `<script`.
fn tag_offsets(text: &str, tag: &str) -> Vec<usize> {
    let name_ends = |at: &usize| text[at + tag.len()..].starts_with([' ', '\t', '\n', '\r', '\x0c', '/', '>']);
    text.match_indices(tag).map(|(at, _)| at).filter(name_ends).collect()
}

/// The part of an opening tag after its name.
struct OpeningTag<'t> {
    attributes: Vec<(&'t str, &'t str)>,
    /// The length in bytes, including the final `>`.
    length: usize,
}

impl<'t> OpeningTag<'t> {
    fn parse(text: &'t str) -> Self {
        let mut attributes = Vec::new();
        let mut rest = text;
        loop {
            rest = rest.trim_start_matches(|c: char| c.is_ascii_whitespace() || c == '/');
            if rest.is_empty() || rest.starts_with('>') {
                return Self { attributes, length: (text.len() - rest.len() + 1).min(text.len()) };
            }
            let (name, after_name) = split_before(rest, |c| c.is_ascii_whitespace() || "/>=".contains(c));
            let (value, after_value) = match after_name.trim_ascii_start().strip_prefix('=') {
                Some(value) => split_value(value.trim_ascii_start()),
                None => ("", after_name),
            };
            attributes.push((name, value.trim()));
            rest = after_value;
        }
    }

    fn attribute(&self, wanted: &str) -> Option<&'t str> {
        self.attributes.iter().find(|(name, _)| *name == wanted).map(|(_, value)| *value)
    }

    /// Returns the language of the tag's content, or `None` for data and templates.
    fn language(&self) -> Option<Language> {
        // A browser ignores `lang`, so it may only select a language whose grammar also reads JavaScript.
        let declared = self.attribute("lang").and_then(Language::from_name);
        if matches!(declared, Some(Language::TypeScript | Language::Tsx)) {
            return declared;
        }
        let script_type = self.attribute("type").unwrap_or_default();
        // A template expression or a character reference may turn the type into anything.
        let is_literal = !script_type.contains(['{', '&']);
        if is_literal && DATA_TYPES.split(' ').any(|word| script_type.contains(word)) {
            None
        } else if matches!(script_type, "py" | "mpy" | "text/python") {
            Some(Language::Python)
        } else if script_type.contains("typescript") {
            Some(Language::TypeScript)
        } else {
            Some(Language::JavaScript)
        }
    }
}

fn split_before(text: &str, is_end: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(is_end).unwrap_or(text.len()))
}

/// Splits `text` into an attribute's value, without its quotes, and the text after the value.
fn split_value(text: &str) -> (&str, &str) {
    match text.chars().next() {
        Some(quote @ ('"' | '\'')) => text[1..].split_once(quote).unwrap_or((&text[1..], "")),
        _ => split_before(text, |c| c.is_ascii_whitespace() || c == '>'),
    }
}
