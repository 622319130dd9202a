//! Tells the suppression comments that the base already had from those that a change brings, and disarms the latter.

mod directives;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use assize_core::finding::Side;
use assize_core::text::one_line;
use assize_syntax::comments;

use crate::changed::{Changed, Item, Pairing, Version, words};
use directives::Directive;

/// How far below a directive its code is looked for.
const MAX_LINES_TO_CODE: u32 = 20;

/// How a new directive is made harmless. Either way can upset a rule of style, but hardly the same one.
#[derive(Clone, Copy)]
pub(crate) enum Disarming {
    Removed,
    /// Other letters take its place, so that every line keeps its length.
    Overwritten,
}

/// A directive of the change's tree.
struct Suppression {
    directive: Directive,
    /// The line of the code that it is about.
    code_line: u32,
    text: String,
    is_new: bool,
    /// What the base had in its place, if the change rewrote it.
    former_text: Option<String>,
}

/// The directives in the changed files, by path.
pub(crate) struct Suppressions(BTreeMap<String, Vec<Suppression>>);

impl Suppressions {
    pub(crate) fn of(changed: &Changed) -> Self {
        let mut new = find(changed, Side::New);
        let old = if new.is_empty() { Vec::new() } else { find(changed, Side::Old) };
        let (old_items, new_items) = (items(changed, Side::Old, &old), items(changed, Side::New, &new));
        let mut pairing = Pairing::of_same_code(&old_items, &new_items, |_, _| true);
        let is_on_like_code = |from: usize, to: usize| {
            let (from, to) = (&old_items[from], &new_items[to]);
            from.shares_code_with(to) || from.common_words(to).is_some()
        };
        pairing.pair_edited(is_on_like_code);
        let is_kept: Vec<bool> = pairing.partners.iter().map(Option::is_some).collect();
        pairing.pair_rewritten(|from, to| {
            let (before, after) = (&old[from].1.directive, &new[to].1.directive);
            before.is_code == after.is_code && before.is_trailing == after.is_trailing && is_on_like_code(from, to)
        });
        let partners = pairing.partners;

        for (index, (_, suppression)) in new.iter_mut().enumerate() {
            let former = partners[index].map(|partner| &old[partner].1.text);
            suppression.is_new = !is_kept[index] && !former.is_some_and(|former| narrows(former, &suppression.text));
            suppression.former_text = former.cloned();
        }
        let mut by_path: BTreeMap<String, Vec<Suppression>> = BTreeMap::new();
        for (path, suppression) in new {
            by_path.entry(path.to_owned()).or_default().push(suppression);
        }
        by_path.values_mut().for_each(|of_file| keep_ends_of_old_ranges(of_file));
        Self(by_path)
    }

    /// Returns the paths of the files that have a new directive.
    pub(crate) fn paths_with_new(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(_, all)| all.iter().any(|one| one.is_new)).map(|(path, _)| path.as_str())
    }

    fn in_file(&self, path: &str) -> &[Suppression] {
        self.0.get(path).map_or(&[], Vec::as_slice)
    }

    /// Returns the directives on `line`, and the one that stands alone on the line before it.
    fn about(&self, path: &str, line: u32) -> impl Iterator<Item = &Suppression> {
        let all = self.in_file(path);
        let near = &all[all.partition_point(|one| one.directive.line + 1 < line)..];
        let near = near.iter().take_while(move |one| one.directive.line <= line);
        near.filter(move |one| one.directive.line == line || !one.directive.is_trailing)
    }

    pub(crate) fn has_new_about(&self, path: &str, line: u32) -> bool {
        self.about(path, line).any(|one| one.is_new)
    }

    /// Returns the texts of the directives about `line`, as far as the base had them.
    pub(crate) fn old_about(&self, path: &str, line: u32) -> impl Iterator<Item = &str> {
        self.about(path, line).filter_map(|one| if one.is_new { one.former_text.as_deref() } else { Some(&one.text) })
    }

    /// Whether it is a directive of the base that makes a program call a result on these lines suppressed.
    ///
    /// The new directives were disarmed, but a comment that the change adds there may be one of an unknown form.
    pub(crate) fn is_covered_by_base(&self, changed: &Changed, path: &str, first: u32, last: u32) -> bool {
        let Some(version) = changed.find(Side::New, path).and_then(|file| file.new.as_ref()) else { return true };
        let all = self.in_file(path);
        let is_old = |one: &Suppression| !one.is_new || one.former_text.is_some();
        if !all.iter().any(|one| is_old(one) && one.directive.line <= last) {
            return false;
        }
        let mut lines = comments(path, version.text.text()).into_iter().map(|it| version.text.line_at(it.bytes.start));
        !lines.any(|line| {
            let is_near = (first.saturating_sub(1)..=last).contains(&line);
            is_near && changed.adds_any(path, line, line) && !all.iter().any(|one| one.directive.line == line)
        })
    }

    /// Returns the file at `path` without its new directives. Every line keeps its number.
    ///
    /// `content` has the same offsets as the text in which the directives were found.
    pub(crate) fn disarm(&self, path: &str, content: &[u8], how: Disarming) -> Vec<u8> {
        let mut disarmed = Vec::with_capacity(content.len());
        let mut done = 0;
        for suppression in self.in_file(path).iter().filter(|one| one.is_new) {
            let (bytes, mut replacement) = suppression.replacement(content, how);
            let start = bytes.start.max(done);
            let lost_lines =
                line_breaks(&content[start..bytes.end]).saturating_sub(line_breaks(replacement.as_bytes()));
            let line_break = if content[start..bytes.end].contains(&b'\r') { "\r\n" } else { "\n" };
            replacement.push_str(&line_break.repeat(lost_lines));
            disarmed.extend_from_slice(&content[done..start]);
            disarmed.extend_from_slice(replacement.as_bytes());
            done = bytes.end;
        }
        disarmed.extend_from_slice(&content[done..]);
        disarmed
    }
}

impl Suppression {
    /// Returns the bytes to replace, and what takes their place.
    fn replacement(&self, content: &[u8], how: Disarming) -> (Range<usize>, String) {
        let Directive { bytes, is_code, whole_comment, is_trailing, .. } = &self.directive;
        let bytes = bytes.clone();
        // What the base's directive hid stays hidden.
        if let Some(former) = &self.former_text {
            let fits = line_breaks(former.as_bytes()) <= line_breaks(self.text.as_bytes());
            if fits {
                return (bytes, former.clone());
            }
            if !former.contains("//") {
                return (bytes, one_line(former));
            }
        }
        if *is_code {
            let comment = if self.text.ends_with("no_type_check") { "# Note." } else { "/* Note. */" };
            return (bytes, comment.to_owned());
        }
        match (how, whole_comment) {
            (Disarming::Overwritten, _) => (bytes, self.text.replace(char::is_alphanumeric, "o")),
            (Disarming::Removed, Some(comment)) if *is_trailing && ends_line(&content[comment.end..]) => {
                (content[..comment.start].trim_ascii_end().len()..comment.end, String::new())
            }
            (Disarming::Removed, _) => (bytes, "Note.".to_owned()),
        }
    }
}

fn line_breaks(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
}

fn ends_line(rest: &[u8]) -> bool {
    rest.iter().find(|byte| !b" \t".contains(byte)).is_none_or(|byte| b"\r\n".contains(byte))
}

fn find(changed: &Changed, side: Side) -> Vec<(&str, Suppression)> {
    let mut found = Vec::new();
    for version in changed.files.iter().filter_map(|file| file.on(side)) {
        for directive in directives::find(&version.path, &version.text) {
            let text = version.text.text()[directive.bytes.clone()].to_owned();
            let code_line = code_line(version, &directive);
            found.push((&*version.path, Suppression { directive, code_line, text, is_new: false, former_text: None }));
        }
    }
    found
}

/// Returns the directive's own line if that has code, or else the next line that has.
fn code_line(version: &Version, directive: &Directive) -> u32 {
    if directive.is_trailing {
        return directive.line;
    }
    let last = version.text.line_at(directive.bytes.end);
    let first = if directive.is_code { last + 1 } else { last };
    (first..first + MAX_LINES_TO_CODE).find(|line| !version.code(*line).is_empty()).unwrap_or(first)
}

/// Describes the directives for pairing. On a line of its own, the same text may cover far more than after code.
fn items<'a>(changed: &'a Changed, side: Side, found: &[(&'a str, Suppression)]) -> Vec<Item<'a, (String, bool)>> {
    let item = |(path, one): &(&'a str, Suppression)| {
        let key = (words(&one.text).collect::<Vec<_>>().join(" "), one.directive.is_trailing);
        changed.item(side, path, one.directive.line, one.code_line, key)
    };
    found.iter().map(item).collect()
}

/// Whether `new` only drops some of the rules that `old` lists. With none left, it would cover every rule.
fn narrows(old: &str, new: &str) -> bool {
    let old_words: BTreeSet<&str> = words(old).collect();
    let first_entry = old.split_once(',').map(|(first, _)| words(first).count());
    words(new).all(|word| old_words.contains(word)) && first_entry.is_some_and(|count| words(new).count() >= count)
}

/// A directive that ends a range goes only if the start of that range goes. Otherwise the range would grow.
fn keep_ends_of_old_ranges(of_file: &mut [Suppression]) {
    let mut open_tools = BTreeSet::new();
    for suppression in of_file {
        let name = words(&suppression.text).next().unwrap_or_default().to_lowercase();
        let tool = name.trim_end_matches("begin").trim_end_matches("end").to_owned();
        if suppression.directive.is_closing {
            suppression.is_new &= open_tools.remove(&tool);
        } else if suppression.is_new && suppression.former_text.is_none() {
            open_tools.insert(tool);
        }
    }
}
