//! Guesses an outline without a grammar: from headings in Markdown, and from keywords and indentation in code.

use crate::file_type::{FileType, TextOutline};
use crate::outline::{Definition, DefinitionKind, Outline, line_number};
use crate::paths::extension;
use crate::signature::{one_line, signature};
use crate::words::is_word_char;

/// The words that may come before a definition's keyword.
const MODIFIERS: &str = "pub pub(crate) public private protected internal fileprivate open final abstract static \
    override async suspend inline export default data sealed case local mutating unsafe operator infix implicit partial";
/// The starts of the comment and attribute lines that belong to the definition below them.
const PREAMBLE_MARKERS: [&str; 7] = ["//", "/*", "* ", "*/", "#", "@", "--"];

pub(crate) fn outline(path: &str, text: &str) -> Outline {
    let style = FileType::of_file(path, text).last().map_or(TextOutline::Keywords, |found| found.text_outline);
    let definitions = match style {
        TextOutline::Nothing => Vec::new(),
        TextOutline::Headings => headings(text),
        TextOutline::Shell => code_definitions(text, true),
        // A file without an extension may be a shell script.
        TextOutline::Keywords => code_definitions(text, extension(path).is_empty()),
    };
    Outline { definitions, ..Outline::default() }
}

/// Collects definitions that nest by depth. The depth is the indentation in code, and the level of a heading.
#[derive(Default)]
struct Nesting {
    definitions: Vec<Definition>,
    /// The depth and index of each definition that has not ended yet, outermost first.
    open: Vec<(usize, usize)>,
}

impl Nesting {
    /// Ends every open definition at `depth` or deeper.
    fn close(&mut self, depth: usize, end_line: u32) {
        while let Some((_, index)) = self.open.pop_if(|(open_depth, _)| *open_depth >= depth) {
            self.definitions[index].end_line = end_line;
        }
    }

    fn open(&mut self, depth: usize, kind: DefinitionKind, name: &str, head: &str, start_line: u32, name_line: u32) {
        let parent = self.open.last().map(|&(_, index)| index);
        let kind = kind.inside(parent.map(|index| self.definitions[index].kind));
        self.open.push((depth, self.definitions.len()));
        self.definitions.push(Definition {
            name: one_line(name),
            kind,
            parent,
            start_line,
            name_line,
            signature_end_line: name_line,
            end_line: name_line,
            signature: signature(head),
        });
    }
}

fn headings(text: &str) -> Vec<Definition> {
    let mut nesting = Nesting::default();
    let mut open_fence = None;
    let mut last_text_line = 0;
    for (row, line) in text.lines().enumerate() {
        let trimmed = line.trim();
        if trimmed.is_empty() {
            continue;
        }
        let number = line_number(row);
        if let Some(fence) = open_fence {
            if trimmed.starts_with(fence) {
                open_fence = None;
            }
        } else if let Some(fence) = opening_fence(trimmed) {
            open_fence = Some(fence);
        } else if let Some((level, title)) = heading(line) {
            nesting.close(level, last_text_line);
            nesting.open(level, DefinitionKind::Heading, title, trimmed, number, number);
        }
        last_text_line = number;
    }
    nesting.close(0, last_text_line);
    nesting.definitions
}

/// Returns the run of `mark` characters at the start of `text`.
fn leading_run(text: &str, mark: char) -> &str {
    &text[..text.len() - text.trim_start_matches(mark).len()]
}

/// Returns the backticks or tildes with which a line opens a code block.
fn opening_fence(line: &str) -> Option<&str> {
    let fence = ['`', '~'].into_iter().map(|mark| leading_run(line, mark)).find(|run| run.len() >= 3)?;
    let is_inline_code = line[fence.len()..].contains('`');
    if is_inline_code { None } else { Some(fence) }
}

/// Returns the level and the title of a heading such as `## Title` or `## Title ##`.
fn heading(line: &str) -> Option<(usize, &str)> {
    let is_indented_code = line.starts_with("    ");
    let trimmed = line.trim();
    let level = leading_run(trimmed, '#').len();
    let title = &trimmed[level..];
    if is_indented_code || !(1..=6).contains(&level) || !title.starts_with([' ', '\t']) {
        return None;
    }
    Some((level, title.trim_end_matches('#').strip_suffix(' ').unwrap_or(title)))
}

fn code_definitions(text: &str, may_be_shell: bool) -> Vec<Definition> {
    let mut nesting = Nesting::default();
    let mut preamble_line = None;
    let mut last_code_line = 0;
    for (row, line) in text.lines().enumerate() {
        let code = line.trim();
        if code.is_empty() {
            preamble_line = None;
            continue;
        }
        let number = line_number(row);
        let declaration = declaration(code, may_be_shell);
        if declaration.is_none() && is_preamble(code) {
            preamble_line.get_or_insert(number);
            continue;
        }
        let depth = line.len() - line.trim_start().len();
        if code.starts_with('}') || code == "end" {
            // This line is the last line of the definition at its own depth.
            nesting.close(depth + 1, last_code_line);
            nesting.close(depth, number);
        } else if code.starts_with(['{', ')']) {
            // `) {` and a brace on its own line continue the definition at their depth.
            nesting.close(depth + 1, last_code_line);
        } else {
            nesting.close(depth, last_code_line);
        }
        if let Some((kind, name)) = declaration {
            let head = code.split_once('{').map_or(code, |(head, _)| head);
            nesting.open(depth, kind, name, head, preamble_line.unwrap_or(number), number);
        }
        preamble_line = None;
        last_code_line = number;
    }
    nesting.close(0, last_code_line);
    nesting.definitions
}

fn is_preamble(code: &str) -> bool {
    code == "*" || PREAMBLE_MARKERS.iter().any(|marker| code.starts_with(marker))
}

/// Returns the kind and the name of what a trimmed line declares.
fn declaration(code: &str, may_be_shell: bool) -> Option<(DefinitionKind, &str)> {
    let (keyword_kind, mut rest) = split_keywords(code);
    if keyword_kind == Some(DefinitionKind::Function) {
        // Type parameters come before the name in Kotlin, and a receiver does in Go.
        if rest.starts_with('<') {
            rest = rest.split_once("> ")?.1;
        } else if code.starts_with("func (") {
            rest = rest.split_once(") ")?.1;
        }
    }
    let path = rest.split(|c| !is_word_char(c) && !"-.:".contains(c)).next()?;
    let name = path.rsplit(['.', ':']).find(|part| !part.is_empty())?;
    let kind = match keyword_kind {
        Some(kind) => kind,
        // Outside a shell script, a bare `name()` is a call.
        None if may_be_shell && opens_shell_function(&rest[path.len()..]) => DefinitionKind::Function,
        None => return None,
    };
    name.starts_with(|c: char| c.is_alphabetic() || c == '_').then_some((kind, name))
}

/// Skips the modifiers and keywords at the start of a line. Returns the kind of the last keyword, and the rest.
fn split_keywords(code: &str) -> (Option<DefinitionKind>, &str) {
    let mut kind = None;
    let mut rest = code;
    while let Some((word, after)) = rest.split_once([' ', '\t']) {
        match keyword_kind(word) {
            Some(found) => kind = Some(found),
            None if kind.is_none() && is_modifier(word) => {}
            None => break,
        }
        rest = after.trim_start();
    }
    (kind, rest)
}

fn is_modifier(word: &str) -> bool {
    word.starts_with('@') || MODIFIERS.split(' ').any(|modifier| modifier == word)
}

fn opens_shell_function(after_name: &str) -> bool {
    let Some(body) = after_name.trim_start().strip_prefix("()") else { return false };
    body.is_empty() || body.trim_start().starts_with(['{', '('])
}

fn keyword_kind(word: &str) -> Option<DefinitionKind> {
    Some(match word {
        "fn" | "fun" | "func" | "function" | "def" | "defp" | "sub" | "proc" => DefinitionKind::Function,
        "class" | "struct" | "enum" | "interface" | "trait" | "protocol" | "object" | "actor" | "typealias" => {
            DefinitionKind::Type
        }
        "impl" | "extension" => DefinitionKind::Impl,
        "module" | "defmodule" | "namespace" | "mod" => DefinitionKind::Module,
        "defmacro" | "macro_rules!" => DefinitionKind::Macro,
        _ => return None,
    })
}
