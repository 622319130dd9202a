//! Telling lines of code from comments and prose.

use std::borrow::Cow;
use std::ops::Range;

use crate::file_type::Comments;
use crate::table::ANY;
use crate::{Content, FileType, Script, parse, scripts, visit};

/// Stands for white space inside a string, where it is part of the code.
pub const SPACE_IN_STRING: char = '␣';
/// Fewer letters than this, such as `if` or a brace, stand in any file and say nothing.
const MIN_LETTERS: usize = 4;
/// So many plain words in a row are a sentence.
const SENTENCE_WORDS: usize = 4;

/// What is not code in a text, in order.
type Wording = Vec<(Range<usize>, Kind)>;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Comment,
    Text,
}

/// Those of the `wanted` lines that hold code, each with its number and without its comments.
///
/// A line that holds only comments, strings, brackets or prose is left out.
pub fn code_lines(path: &str, text: &str, wanted: impl Fn(u32) -> bool) -> Vec<(u32, String)> {
    if FileType::of_file(path, text).is_empty() {
        return lines_of(text, &by_marks(text, ANY), true, &wanted);
    }
    let mut found = Vec::new();
    for (script, parsed) in parsed_scripts(path, text) {
        let wording = parsed
            .as_ref()
            .map_or_else(|| by_marks(&script.text, script.file_type.comments), |tree| by_tree(tree, &script.text));
        let lines = lines_of(&script.text, &wording, parsed.is_none(), &|line| wanted(script.file_line(line)));
        found.extend(lines.into_iter().map(|(line, code)| (script.file_line(line), code)));
    }
    found
}

/// The scripts of a file that are surely code, each with its tree if a grammar can read it.
fn parsed_scripts<'t>(
    path: &str,
    text: &'t str,
) -> impl Iterator<Item = (Script<'t>, Option<tree_sitter::Tree>)> + use<'t> {
    let is_code = |script: &Script<'_>| script.file_type.content != Content::Prose && !script.is_doubtful;
    scripts(path, text).unwrap_or_default().into_iter().filter(is_code).map(|script| {
        let parsed = script.file_type.grammar.and_then(|language| parse::if_cheap(language, &script.text));
        (script, parsed)
    })
}

/// A script, and the stretches of it that are no code.
pub struct Lexed<'t> {
    pub text: Cow<'t, str>,
    /// In order.
    pub strings_and_comments: Vec<Range<usize>>,
    /// Whether a grammar read it. Without one, a string of several lines passes for code.
    pub is_exact: bool,
}

/// The scripts of a file, but for prose.
pub fn lex<'t>(path: &str, text: &'t str) -> Vec<Lexed<'t>> {
    let mut found = Vec::new();
    for (script, parsed) in parsed_scripts(path, text) {
        let strings_and_comments = match &parsed {
            Some(tree) => without_interpolations(by_tree(tree, &script.text), tree),
            None => by_marks(&script.text, script.file_type.comments).into_iter().map(|(range, _)| range).collect(),
        };
        found.push(Lexed { text: script.text, strings_and_comments, is_exact: parsed.is_some() });
    }
    found
}

/// The stretches of `wording`, less the code inside strings such as `"$(date)"` and `f"{name}"`.
fn without_interpolations(wording: Wording, tree: &tree_sitter::Tree) -> Vec<Range<usize>> {
    let mut holes = Vec::new();
    visit(tree.root_node(), |node, _| {
        let is_hole = ["interpolation", "template_substitution", "command_substitution"].contains(&node.kind())
            && kind_at(&wording, node.start_byte()) == Some(Kind::Text);
        if is_hole {
            holes.push(node.byte_range());
        }
        !is_hole
    });
    let mut holes = holes.into_iter().peekable();
    let mut stretches = Vec::new();
    for (mut range, _) in wording {
        while let Some(hole) = holes.next_if(|hole| hole.end <= range.end) {
            stretches.push(range.start..hole.start);
            range.start = hole.end;
        }
        stretches.push(range);
    }
    stretches
}

/// Every line without its comments and white space. White space inside a string stays, as [`SPACE_IN_STRING`].
pub fn bare_lines(path: &str, text: &str) -> Vec<String> {
    let file_type = FileType::of_path(path).or_else(|| FileType::of_shebang(text));
    let wording = match file_type.filter(|file_type| file_type.content != Content::Prose) {
        None => Wording::new(),
        Some(file_type) => match file_type.grammar.and_then(|language| parse::if_cheap(language, text)) {
            Some(tree) => by_tree(&tree, text),
            None => by_marks(text, file_type.comments),
        },
    };
    let mut start = 0;
    let bare = |line: &str| {
        let first = start + line.len() - line.trim_start().len();
        start += line.len();
        let kept = line.trim().char_indices().filter_map(|(at, letter)| match kind_at(&wording, first + at) {
            Some(Kind::Comment) => None,
            Some(Kind::Text) if letter.is_whitespace() => Some(SPACE_IN_STRING),
            _ => Some(letter).filter(|letter| !letter.is_whitespace()),
        });
        kept.collect()
    };
    text.split_inclusive('\n').map(bare).collect()
}

fn kind_at(wording: &Wording, offset: usize) -> Option<Kind> {
    let next = wording.get(wording.partition_point(|(range, _)| range.end <= offset));
    next.filter(|(range, _)| range.contains(&offset)).map(|(_, kind)| *kind)
}

fn lines_of(text: &str, wording: &Wording, may_be_prose: bool, wanted: &dyn Fn(u32) -> bool) -> Vec<(u32, String)> {
    let (mut found, mut start) = (Vec::new(), 0);
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        if wanted(number) {
            let keeping = |keep: fn(Option<Kind>) -> bool| -> String {
                line.char_indices()
                    .filter(|(at, _)| keep(kind_at(wording, start + at)))
                    .map(|(_, letter)| letter)
                    .collect()
            };
            let bare = keeping(|kind| kind.is_none());
            let letters = bare.chars().filter(|letter| letter.is_alphanumeric()).count();
            let is_prose = is_sentence(&bare) || may_be_prose && is_wordy(&bare);
            if letters >= MIN_LETTERS && !is_prose {
                found.push((number, keeping(|kind| kind != Some(Kind::Comment)).trim().to_owned()));
            }
        }
        start += line.len();
    }
    found
}

/// Whether it is only words, from a capital to a full stop.
fn is_sentence(line: &str) -> bool {
    let line = line.trim();
    let is_word = |word: &str| word.trim_matches(|c| "(),.:;!".contains(c)).chars().all(char::is_alphanumeric);
    line.starts_with(char::is_uppercase) && line.ends_with(['.', '!']) && line.split_whitespace().all(is_word)
}

fn is_wordy(line: &str) -> bool {
    let is_word = |word: &&str| word.trim_end_matches([',', '.', ':', '!']).chars().all(char::is_alphabetic);
    !line.contains(['(', '{', '[', '=', ';', '$', '|'])
        && line.split_whitespace().filter(is_word).count() >= SENTENCE_WORDS
}

fn by_tree(tree: &tree_sitter::Tree, text: &str) -> Wording {
    let mut wording = Vec::new();
    let is_never = |node: tree_sitter::Node<'_>| {
        let condition = || node.child_by_field_name("condition").and_then(|found| text.get(found.byte_range()));
        node.kind() == "preproc_if" && condition() == Some("0")
    };
    visit(tree.root_node(), |node, parent| {
        let name = node.kind();
        let is_switched_off = parent.is_some_and(is_never) && !name.starts_with("preproc_el");
        let is_text = ["string", "heredoc", "nowdoc", "text", "uninterpreted"].iter().any(|word| name.contains(word));
        // A word that the parser could not place is no code either.
        let is_stray = node.child_count() == 0 && (node.is_error() || parent.is_some_and(|parent| parent.is_error()));
        let kind = match name {
            _ if name.contains("comment") || name == "hash_bang_line" || is_switched_off => Kind::Comment,
            _ if is_text && node.is_named() || is_stray => Kind::Text,
            _ => return true,
        };
        wording.push((node.byte_range(), kind));
        false
    });
    wording
}

fn by_marks(text: &str, comments: Comments) -> Wording {
    let (mut wording, mut at) = (Vec::new(), 0);
    while let Some(letter) = text[at..].chars().next() {
        let rest = &text[at..];
        let found = if let Some((open, close)) = comments.block.iter().find(|(open, _)| rest.starts_with(open)) {
            Some((
                rest[open.len()..].find(close).map_or(rest.len(), |end| open.len() + end + close.len()),
                Kind::Comment,
            ))
        } else if comments.line.iter().any(|mark| rest.starts_with(mark)) {
            Some((rest.find('\n').unwrap_or(rest.len()), Kind::Comment))
        } else if letter == '"' || letter == '\'' {
            Some((rest[1..].find([letter, '\n']).map_or(rest.len(), |end| end + 2), Kind::Text))
        } else {
            None
        };
        wording.extend(found.map(|(length, kind)| (at..at + length, kind)));
        at += found.map_or(letter.len_utf8(), |(length, _)| length);
    }
    wording
}
