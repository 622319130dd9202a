//! An outline without a grammar: headings in Markdown, and keywords with indentation in code.

use crate::outline::line_of;
use crate::paths::extension;
use crate::signature::{fold, signature};
use crate::uses::is_word;
use crate::{Content, Definition, FileType, Kind, Outline};

const MODIFIERS: &str = "pub pub(crate) public private protected internal fileprivate open final abstract static \
    override async suspend inline export default data sealed case local mutating unsafe operator infix implicit partial";

pub(crate) fn outline(path: &str, text: &str) -> Outline {
    let definitions = match FileType::of_file(path, text).last().map(|row| (row.name(), row.content())) {
        Some(("markdown", _)) => headings(text),
        Some(("shell", _)) => code(text, true),
        Some(("sql", _)) => code(text, false),
        Some(("css", _) | (_, Content::Data | Content::Prose)) => Vec::new(),
        _ => code(text, extension(path).is_empty()),
    };
    Outline { definitions, ..Outline::default() }
}

/// Definitions that nest by a depth: indentation or heading level.
#[derive(Default)]
struct Nesting {
    definitions: Vec<Definition>,
    open: Vec<(usize, usize)>,
}

impl Nesting {
    fn close(&mut self, depth: usize, end_line: u32) {
        while let Some((_, index)) = self.open.pop_if(|(own, _)| *own >= depth) {
            self.definitions[index].end_line = end_line;
        }
    }

    fn open(&mut self, depth: usize, kind: Kind, name: &str, head: &str, start_line: u32, line: u32) {
        let parent = self.open.last().map(|&(_, index)| index);
        let kind = kind.inside(parent.map(|index| self.definitions[index].kind));
        self.open.push((depth, self.definitions.len()));
        self.definitions.push(Definition {
            name: fold(name),
            kind,
            parent,
            start_line,
            name_line: line,
            signature_end_line: line,
            end_line: line,
            signature: signature(head),
        });
    }
}

fn headings(text: &str) -> Vec<Definition> {
    let mut nesting = Nesting::default();
    let mut fence = None;
    let mut last = 0;
    for (row, line) in text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        let code = line.trim();
        let run = |mark| code.strip_suffix(code.trim_start_matches(mark)).unwrap_or_default();
        let level = run('#').len();
        if let Some(open) = fence {
            fence = fence.filter(|_| !code.starts_with(open));
        } else if let Some(marks) = [run('`'), run('~')].into_iter().find(|marks| marks.len() >= 3) {
            fence = Some(marks).filter(|_| !code[marks.len()..].contains('`'));
        } else if (1..=6).contains(&level) && code[level..].starts_with([' ', '\t']) && !line.starts_with("    ") {
            let title = code[level..].trim_end_matches('#').strip_suffix(' ').unwrap_or(&code[level..]);
            nesting.close(level, last);
            nesting.open(level, Kind::Heading, title, code, line_of(row), line_of(row));
        }
        last = line_of(row);
    }
    nesting.close(0, last);
    nesting.definitions
}

fn code(text: &str, shell: bool) -> Vec<Definition> {
    let mut nesting = Nesting::default();
    let mut lead = None;
    let mut last = 0;
    for (row, line) in text.lines().enumerate() {
        let (code, number) = (line.trim(), line_of(row));
        let depth = line.len() - line.trim_start().len();
        let found = declared(code, shell);
        if code.is_empty() {
            lead = None;
        } else if found.is_none() && ["//", "/*", "* ", "*/", "#", "@", "--"].iter().any(|mark| code.starts_with(mark))
            || code == "*"
        {
            lead = lead.or(Some(number));
        } else {
            // `) {` and a brace on its own line continue the definition at their depth.
            let continues = code.starts_with(['{', ')']);
            let closes = code.starts_with('}') || code == "end";
            nesting.close(depth + usize::from(continues || closes), last);
            if closes {
                nesting.close(depth, number);
            }
            if let Some((kind, name)) = found {
                let head = code.split_once('{').map_or(code, |(head, _)| head);
                nesting.open(depth, kind, name, head, lead.unwrap_or(number), number);
            }
            lead = None;
            last = number;
        }
    }
    nesting.close(0, last);
    nesting.definitions
}

/// What a trimmed line declares.
fn declared(code: &str, shell: bool) -> Option<(Kind, &str)> {
    let mut rest = code;
    let mut kind = None;
    while let Some((word, after)) = rest.split_once([' ', '\t']) {
        match keyword(word) {
            Some(found) => kind = Some(found),
            None if kind.is_none() && (word.starts_with('@') || MODIFIERS.split(' ').any(|known| known == word)) => {}
            None => break,
        }
        rest = after.trim_start();
    }
    // A receiver comes before the name in Go, and type parameters do in Kotlin.
    if kind == Some(Kind::Function) && (rest.starts_with('<') || code.starts_with("func (")) {
        rest = rest.split_once(if rest.starts_with('<') { "> " } else { ") " })?.1;
    }
    let path = rest.split(|letter| !is_word(letter) && !"-.:".contains(letter)).next()?;
    let name = path.rsplit(['.', ':']).find(|part| !part.is_empty())?;
    let after = rest[path.len()..].trim_start();
    // Outside a shell script, a bare `name()` is a call.
    let opens_body =
        after.strip_prefix("()").is_some_and(|body| body.is_empty() || body.trim_start().starts_with(['{', '(']));
    let kind = kind.or((shell && opens_body).then_some(Kind::Function))?;
    name.starts_with(|letter: char| letter.is_alphabetic() || letter == '_').then_some((kind, name))
}

fn keyword(word: &str) -> Option<Kind> {
    Some(match word {
        "fn" | "fun" | "func" | "function" | "def" | "defp" | "sub" | "proc" => Kind::Function,
        "class" | "struct" | "enum" | "interface" | "trait" | "protocol" | "object" | "actor" | "typealias" => {
            Kind::Type
        }
        "impl" | "extension" => Kind::Impl,
        "module" | "defmodule" | "namespace" | "mod" => Kind::Module,
        "defmacro" | "macro_rules!" => Kind::Macro,
        _ => return None,
    })
}
