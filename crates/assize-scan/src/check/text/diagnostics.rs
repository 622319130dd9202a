//! Finds `file:line:column: message` and its variants in a program's output.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::check::Tree;
use crate::regex;

/// How many lines a message may be wrapped over.
const MAX_WRAPPED_LINES: usize = 12;
/// How far below a result of Clippy's the name of its lint is looked for.
const MAX_LINES_TO_LINT: usize = 60;

/// `a.py:1:2: text`, `a.py:1: text`, `a.ts:1:2 - text`, `a.md:1:2 text`, `a.ts(1,2): text` and `A.java:[1,2] text`.
static ON_ONE_LINE: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?x) ^ (?<indent> \s* ) (?: vet:\ | \[ (?<level> ERROR | WARNING ) \]\ )? (?<path> \S.*? )
        (?: : (?<line> [0-9]+ ) (?: [:.] (?<column> [0-9]+ ) (?: [-:.][0-9]+ )* (?: : | \ - | \ ) | : | \ - )
          | (?: \( | :\[ ) (?<line2> [0-9]+ ) (?: ,\ ? (?<column2> [0-9]+ ) [0-9,]* )? (?: \)\ ?: | \] )
          | :\ line\ (?<line3> [0-9]+ ) (?: ,\ col\ (?<column3> [0-9]+ ) , | : ) )
        (?<text> .* )",
    )
});
/// `a.py: error: text`
static ABOUT_A_FILE: LazyLock<Regex> = LazyLock::new(|| regex(r"^(?<path>\S[^:]*): (?<text>(?:error|warning): .*)"));
/// The line below a message of rustc's or ruff's: ` --> a.rs:1:2`.
static ARROW: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^ *--> (?<path>.+?)(?::cell [0-9]+)?:(?<line>[0-9]+):(?<column>[0-9]+)$"));
/// A row below the name of a file, as ESLint prints it: `  1:2  error  text  rule`.
static ROW: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"^ +(?<line>[0-9]+):(?<column>[0-9]+) +(?<level>error|warning|✖|⚠) +(?<text>.*?)(?:  +(?<rule>\S+))? *$")
});
/// The start of a message: `error:`, `error[E0308]:`, `error TS2322:` or `Error -`.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?xi) ^ \[? (?<level> (?: fatal\ )? error | fatal | warning | warn | note | info(?:rmation)? | hint | help | remark )
        (?: \[ (?<rule> [^\]\s]+ ) \] : | \ (?<rule2> [a-z]+[0-9]+ ) : | : | \] | \ - ) \s*",
    )
});
/// A rule in front of its message: `F401 [*] `, `C0114: ` or `invalid-syntax: `.
static LEADING_RULE: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^(?:(?<rule>[A-Z]{1,5}[0-9]{3,5}):?|(?<rule2>[a-z]+(?:-[a-z]+)+):) (?:\[\*\] )?"));
/// A rule after its message: `[union-attr]`, `[-Wunused]` or `[Error/no-var]`.
static TRAILING_RULE: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(?:^| +)\[(?:(?<level>Error|Warning)/?|-Werror[=,])?(?<rule>[-@a-z][-@/=+.A-Za-z0-9_]{2,})?\]$")
});
/// What follows the place in a frame of a traceback, or in a warning at run time.
static NO_MESSAGE: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^(?: ?in [\S]+$|in [`']| ?[\w.]*(?:Error|Exception)$| ?\w+Warning: | ?AssertionError)"));

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Label {
    Error,
    Warning,
    Note,
}

/// A result as it was printed. Its message is not redacted.
pub(super) struct Parsed<'t> {
    pub path: &'t str,
    pub line: Option<u32>,
    pub column: Option<u32>,
    pub label: Option<Label>,
    pub rule: Option<String>,
    pub message: String,
    /// The indexes of its lines in the output.
    pub printed_on: Range<usize>,
}

/// Returns everything in `lines` that has the form of a result, and names a file of the tree.
pub(super) fn parse<'t>(lines: &[&str], tree: &Tree<'t>) -> Vec<Parsed<'t>> {
    let mut found = Vec::new();
    let mut heading = None;
    for (index, line) in lines.iter().enumerate() {
        if let Some(path) = heading
            && let Some(row) = ROW.captures(line)
        {
            let mut parsed = Parsed::new(path, &row, &row["text"], index..index + 1);
            parsed.rule = row.name("rule").map(|rule| rule.as_str().to_owned());
            found.push(parsed);
        } else if let Some(parsed) = below_its_message(lines, index, tree).or_else(|| on_one_line(lines, index, tree)) {
            found.push(parsed);
        } else if !line.starts_with(' ') {
            heading = tree.file_named(line.trim_end());
        }
    }
    found
}

fn on_one_line<'t>(lines: &[&str], index: usize, tree: &Tree<'t>) -> Option<Parsed<'t>> {
    let in_tree = |pattern: &Regex| {
        let captures = pattern.captures(lines[index])?;
        Some((tree.file_named(&captures["path"])?, captures))
    };
    let (path, captures) = in_tree(&ON_ONE_LINE).or_else(|| in_tree(&ABOUT_A_FILE))?;
    let text = &captures["text"];
    // A compiler indents the context of an error. `grep -n` has indented code there, but no column.
    let is_context = text.starts_with("   ") && captures.name("column").is_some();
    if text.trim().is_empty() || is_context || NO_MESSAGE.is_match(text) {
        return None;
    }
    let end = index + 1 + wrapped_lines(text, &lines[index + 1..]);
    let whole_text = [&[text], &lines[index + 1..end]].concat().join(" ");
    let parsed = Parsed::new(path, &captures, &whole_text, index..end);
    // Test runners indent what a test logs, and the frames of a stack.
    let is_indented = captures.name("indent").is_some_and(|indent| !indent.is_empty());
    (!is_indented || (parsed.label.is_some() && parsed.column.is_some())).then_some(parsed)
}

/// Counts the lines over which `text` goes on. Only a message that ends in its rule, as mypy's do, shows that.
fn wrapped_lines(text: &str, following: &[&str]) -> usize {
    if TRAILING_RULE.is_match(text) || !LABEL.is_match(text.trim_start()) {
        return 0;
    }
    let goes_on = |line: &&&str| !line.is_empty() && !line.starts_with(' ') && !ON_ONE_LINE.is_match(line);
    let mut candidates = following.iter().take(MAX_WRAPPED_LINES).take_while(goes_on);
    candidates.position(|line| TRAILING_RULE.is_match(line)).map_or(0, |position| position + 1)
}

fn below_its_message<'t>(lines: &[&str], index: usize, tree: &Tree<'t>) -> Option<Parsed<'t>> {
    let arrow = ARROW.captures(lines[index])?;
    let path = tree.file_named(&arrow["path"])?;
    // The further lines of a message are indented.
    let first = (index.saturating_sub(MAX_WRAPPED_LINES)..index).rfind(|above| !lines[*above].starts_with(' '))?;
    let mut parsed = Parsed::new(path, &arrow, &lines[first..index].join(" "), first..index + 1);
    if parsed.label.is_none() && parsed.rule.is_none() {
        let (rule, message) = lines[first].split_once(": ").filter(|(rule, _)| !rule.contains(' '))?;
        (parsed.rule, parsed.message) = (Some(rule.to_owned()), message.to_owned());
    }
    let details = lines[index..].iter().take(MAX_LINES_TO_LINT).take_while(|line| !line.is_empty());
    let mut links = details.filter(|line| line.trim_start().starts_with("= help: for further information"));
    if let Some((_, lint)) = links.next().and_then(|link| link.rsplit_once('#')) {
        parsed.rule = Some(lint.to_owned());
    }
    Some(parsed)
}

impl<'t> Parsed<'t> {
    /// Takes the place from `captures`, and the label and the rule out of `text`.
    fn new(path: &'t str, captures: &Captures<'_>, text: &str, printed_on: Range<usize>) -> Self {
        let number = |names| first_of(captures, names).and_then(|digits| digits.parse().ok());
        let mut label = first_of(captures, &["level"]).map(label_named);
        let mut rule = None;
        let mut message = text.trim();
        for pattern in [&LABEL, &LEADING_RULE, &TRAILING_RULE] {
            let Some(part) = pattern.captures(message) else { continue };
            let (level, name) = (first_of(&part, &["level"]), first_of(&part, &["rule", "rule2"]));
            let adds_something = (label.is_none() && level.is_some()) || (rule.is_none() && name.is_some());
            if adds_something {
                label = label.or(level.map(label_named));
                rule = rule.or(name.map(str::to_owned));
                let bytes = part.get_match().range();
                message = if bytes.start == 0 { &message[bytes.end..] } else { &message[..bytes.start] };
            }
        }
        let line = number(&["line", "line2", "line3"]);
        let column = number(&["column", "column2", "column3"]);
        Self { path, line, column, label, rule, message: message.to_owned(), printed_on }
    }
}

fn first_of<'h>(captures: &Captures<'h>, names: &[&str]) -> Option<&'h str> {
    names.iter().find_map(|name| captures.name(name)).map(|found| found.as_str())
}

fn label_named(level: &str) -> Label {
    match level.to_lowercase().as_str() {
        "error" | "fatal error" | "fatal" | "✖" => Label::Error,
        "warning" | "warn" | "⚠" => Label::Warning,
        _ => Label::Note,
    }
}
