//! The scripts of HTML, Vue, Svelte and Astro.
//!
//! These four disagree on what is a comment or a string around a tag. So every `<script` counts, wherever it stands:
//! reading too much costs little, and a tag that was passed over would be a place to hide code.

use super::{LineCounter, Script, Unreadable};
use crate::{FileType, Language};

const OPENING: &str = "<script";
const CLOSING: &str = "</script";
/// Words in the `type` of a tag that holds no code.
const DATA_TYPES: &str =
    "csv handlebars html importmap json markdown math/ plain shader speculationrules template xml yaml";
/// How many times over nested tags may repeat the text.
const MAX_REPEATS: usize = 16;

pub(super) fn scripts(text: &str) -> Result<Vec<Script<'static>>, Unreadable> {
    let lower = text.to_ascii_lowercase();
    let tags = |mark: &'static str| {
        let ends_name = |at: &usize| lower[at + mark.len()..].starts_with([' ', '\t', '\n', '\r', '\x0c', '/', '>']);
        lower.match_indices(mark).map(|(at, _)| at).filter(ends_name).collect::<Vec<_>>()
    };
    let closings = tags(CLOSING);
    let (mut scripts, mut lines) = (Vec::new(), LineCounter::new(text));
    let (mut room, mut covered) = (text.len() * MAX_REPEATS, 0);
    for start in tags(OPENING) {
        let line = lines.line_at(start);
        let tag = Tag::read(&lower[start + OPENING.len()..]);
        let body = start + OPENING.len() + tag.length;
        let end = closings.get(closings.partition_point(|at| *at < body)).copied().unwrap_or(text.len());
        room = room.checked_sub(end - start).ok_or(Unreadable { line })?;
        if let Some(file_type) = tag.file_type() {
            let first = line + text[start..body].matches('\n').count() as u32;
            let pieces = (first..).zip(text[body..end].split_inclusive('\n'));
            scripts.push(Script { is_doubtful: start < covered, ..Script::of_pieces(file_type, pieces) });
        }
        covered = covered.max(end);
    }
    Ok(scripts)
}

/// The TypeScript from the first `---` to the next line that starts with one.
pub(super) fn front_matter(text: &str) -> Option<Script<'static>> {
    let (before, rest) = text.split_once("---")?;
    let end = ["\n---", "\r---"].iter().filter_map(|fence| rest.find(fence)).min().map_or(rest.len(), |at| at + 1);
    let first = before.matches('\n').count() as u32 + 1;
    let script = Script::of_pieces(Language::TypeScript.file_type(), (first..).zip(rest[..end].split_inclusive('\n')));
    Some(Script { is_doubtful: !before.trim_start_matches('\u{feff}').trim().is_empty(), ..script })
}

/// An opening tag, from after its name.
struct Tag<'t> {
    attributes: Vec<(&'t str, &'t str)>,
    /// With its `>`.
    length: usize,
}

impl<'t> Tag<'t> {
    fn read(text: &'t str) -> Self {
        let is_space = |c: char| c.is_ascii_whitespace();
        let (mut rest, mut attributes) = (text, Vec::new());
        loop {
            rest = rest.trim_start_matches(|c| is_space(c) || c == '/');
            if rest.is_empty() || rest.starts_with('>') {
                return Self { attributes, length: (text.len() - rest.len() + 1).min(text.len()) };
            }
            let (name, after) = split_before(rest, |c| is_space(c) || "/>=".contains(c));
            let (value, after) = match after.trim_start_matches(is_space).strip_prefix('=') {
                Some(value) => split_value(value.trim_start_matches(is_space)),
                None => ("", after),
            };
            attributes.push((name, value.trim()));
            rest = after;
        }
    }

    /// None for data and templates.
    fn file_type(&self) -> Option<&'static FileType> {
        let value = |wanted: &str| self.attributes.iter().find(|(name, _)| *name == wanted).map(|(_, value)| *value);
        let kind = value("type").unwrap_or_default();
        let is_data = DATA_TYPES.split(' ').any(|word| kind.contains(word));
        let inferred = match kind {
            _ if is_data && !kind.contains(['{', '&']) => None,
            "py" | "mpy" | "text/python" => Some(Language::Python),
            _ if kind.contains("typescript") => Some(Language::TypeScript),
            _ => Some(Language::JavaScript),
        };
        // A browser ignores `lang`, so it can only choose among the languages that read JavaScript too.
        let named = value("lang").and_then(Language::from_name);
        named
            .filter(|named| matches!(named, Language::TypeScript | Language::Tsx))
            .or(inferred)
            .map(Language::file_type)
    }
}

fn split_before(text: &str, is_end: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(is_end).unwrap_or(text.len()))
}

/// An attribute's value, and what follows it.
fn split_value(text: &str) -> (&str, &str) {
    match text.chars().next() {
        Some(quote @ ('"' | '\'')) => text[1..].split_once(quote).unwrap_or((&text[1..], "")),
        _ => split_before(text, |c| c.is_ascii_whitespace() || c == '>'),
    }
}
