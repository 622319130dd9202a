//! Removes IPython's magic commands, such as `%timeit` and `!ls`, from a notebook's cell.

use super::script::Script;
use crate::file_type::FileType;

/// The magic commands that run the Python code which follows them.
const PYTHON_RUNNERS: [&str; 6] = ["time", "timeit", "prun", "debug", "capture", "memit"];

/// Replaces each magic command with plain code, keeping the line numbers.
///
/// A first line such as `%%bash` changes the cell's language. Returns `None` if the cell is written to a file or passed
/// to an interpreter of an unknown type.
pub(super) fn without_magics(mut cell: Script<'static>) -> Option<Script<'static>> {
    let (file_type, is_guessed) = cell_language(&cell)?;
    let mut text = String::with_capacity(cell.text.len());
    let mut statement = OpenStatement::default();
    for line in cell.text.lines() {
        let code = line.trim_start();
        let looks_like_magic = !statement.continues() && code.starts_with(['%', '!', '?']);
        // In a cell of another language, only the `%%` line belongs to IPython.
        if looks_like_magic && (file_type == cell.file_type || code.starts_with("%%")) {
            let indentation = &line[..line.len() - code.len()];
            text.push_str(indentation);
            // `0` is a valid statement, so a block that has only a magic command still parses.
            text.push_str(code_run_by_magic(code).unwrap_or("0"));
        } else {
            text.push_str(line);
            statement.read_line(line);
        }
        text.push('\n');
    }
    cell.file_type = file_type;
    cell.text = text.into();
    cell.is_doubtful = is_guessed;
    Some(cell)
}

/// Returns the language that a cell's `%%` line selects, and whether that language is only a guess.
fn cell_language(cell: &Script<'_>) -> Option<(&'static FileType, bool)> {
    let first_line = cell.text.trim_start().strip_prefix("%%").and_then(|rest| rest.lines().next());
    let mut words = first_line.unwrap_or_default().split_whitespace().filter(|word| !word.starts_with('-'));
    let file_type = match words.next().filter(|command| !PYTHON_RUNNERS.contains(command)) {
        None => cell.file_type,
        Some("writefile" | "file") => FileType::of_path(words.next()?)?,
        Some("script") => FileType::of_shebang(&format!("#!{}", words.next()?))?,
        Some(command) => match FileType::named(command) {
            Some(named) => named,
            // Most other magic commands run their cell as Python in some way.
            None => return Some((cell.file_type, true)),
        },
    };
    Some((file_type, false))
}

/// Tracks whether a Python statement continues on the next line. Such a line is not a magic command, although it may
/// start with the operator `%` or `!=`.
#[derive(Default)]
struct OpenStatement {
    open_brackets: usize,
    open_quote: Option<&'static str>,
    ends_with_backslash: bool,
}

impl OpenStatement {
    fn continues(&self) -> bool {
        self.open_brackets > 0 || self.open_quote.is_some() || self.ends_with_backslash
    }

    fn read_line(&mut self, line: &str) {
        let mut rest = line.as_bytes();
        while let Some(&byte) = rest.first() {
            if let Some(quote) = self.leading_quote(rest) {
                self.open_quote = if self.open_quote.is_some() { None } else { Some(quote) };
                rest = &rest[quote.len()..];
                continue;
            }
            if self.open_quote.is_none() {
                match byte {
                    b'#' => break,
                    b'(' | b'[' | b'{' => self.open_brackets += 1,
                    b')' | b']' | b'}' => self.open_brackets = self.open_brackets.saturating_sub(1),
                    _ => {}
                }
            }
            let length = if byte == b'\\' { 2 } else { 1 };
            rest = rest.get(length..).unwrap_or_default();
        }
        self.ends_with_backslash = line.ends_with('\\');
        // Only a triple-quoted string continues without a backslash.
        if !self.ends_with_backslash && matches!(self.open_quote, Some("\"" | "'")) {
            self.open_quote = None;
        }
    }

    /// Returns the quote at the start of `rest` if it opens a string, or closes the open string.
    fn leading_quote(&self, rest: &[u8]) -> Option<&'static str> {
        let is_next = |quote: &&str| rest.starts_with(quote.as_bytes());
        match self.open_quote {
            Some(_) => self.open_quote.filter(is_next),
            None => ["\"\"\"", "'''", "\"", "'"].into_iter().find(is_next),
        }
    }
}

/// Returns the `f(x)` of `%timeit -n 3 f(x)`.
fn code_run_by_magic(line: &str) -> Option<&str> {
    let (name, mut rest) = line.strip_prefix('%')?.trim_start_matches('%').split_once(' ')?;
    while let Some((word, after)) = rest.split_once(' ')
        && (word.starts_with('-') || word.bytes().all(|byte| byte.is_ascii_digit()))
    {
        rest = after;
    }
    PYTHON_RUNNERS.contains(&name).then_some(rest)
}
