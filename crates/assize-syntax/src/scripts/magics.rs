//! IPython's own commands in a notebook's cell.

use super::Script;
use crate::FileType;

/// IPython's commands that run the Python which follows them.
const RUNNING_MAGICS: [&str; 6] = ["time", "timeit", "prun", "debug", "capture", "memit"];

/// A cell with IPython's own lines made plain code. None if it is in a language that is not in the table.
pub(super) fn without_magics(cell: Script<'static>) -> Option<Script<'static>> {
    let first_line = cell.text.trim_start().strip_prefix("%%").and_then(|rest| rest.lines().next());
    let mut words = first_line.unwrap_or_default().split_whitespace().filter(|word| !word.starts_with('-'));
    let (file_type, is_guessed) = match words.next().filter(|command| !RUNNING_MAGICS.contains(command)) {
        None => (cell.file_type, false),
        Some("writefile" | "file") => (FileType::of_path(words.next()?)?, false),
        Some("script") => (FileType::of_shebang(&format!("#!{}", words.next()?))?, false),
        // Most other commands run their cell as Python, in some way of their own.
        Some(command) => FileType::named(command).map_or((cell.file_type, true), |named| (named, false)),
    };
    let mut text = String::with_capacity(cell.text.len());
    let mut open = Open::default();
    for line in cell.text.lines() {
        let code = line.trim_start();
        let is_magic = !open.goes_on() && code.starts_with(['%', '!', '?']);
        if is_magic && (file_type == cell.file_type || code.starts_with("%%")) {
            text.extend([&line[..line.len() - code.len()], run_by_magic(code).unwrap_or("0")]);
        } else {
            text.push_str(line);
            open.read(line);
        }
        text.push('\n');
    }
    Some(Script { file_type, text: text.into(), is_doubtful: is_guessed, ..cell })
}

/// What Python's lines so far leave open. A line that goes on with it may start with `%` or `!=`, and is no command.
#[derive(Default)]
struct Open {
    brackets: usize,
    quote: Option<&'static str>,
    has_backslash: bool,
}

impl Open {
    fn goes_on(&self) -> bool {
        self.brackets > 0 || self.quote.is_some() || self.has_backslash
    }

    fn read(&mut self, line: &str) {
        let mut rest = line.as_bytes();
        while let Some(byte) = rest.first() {
            let starts = |mark: &&str| rest.starts_with(mark.as_bytes());
            let quote = match self.quote {
                Some(open) => Some(open).filter(starts),
                None => ["\"\"\"", "'''", "\"", "'"].into_iter().find(starts),
            };
            match (byte, self.quote) {
                _ if quote.is_some() => self.quote = self.quote.xor(quote),
                (b'#', None) => break,
                (b'(' | b'[' | b'{', None) => self.brackets += 1,
                (b')' | b']' | b'}', None) => self.brackets = self.brackets.saturating_sub(1),
                _ => {}
            }
            rest = rest.get(quote.map_or(if *byte == b'\\' { 2 } else { 1 }, str::len)..).unwrap_or_default();
        }
        self.has_backslash = line.ends_with('\\');
        self.quote.take_if(|quote| quote.len() == 1 && !line.ends_with('\\'));
    }
}

/// The `f(x)` of `%timeit -n 3 f(x)`.
fn run_by_magic(line: &str) -> Option<&str> {
    let (name, mut rest) = line.strip_prefix('%')?.trim_start_matches('%').split_once(' ')?;
    while let Some((word, after)) = rest.split_once(' ')
        && (word.starts_with('-') || word.bytes().all(|byte| byte.is_ascii_digit()))
    {
        rest = after;
    }
    RUNNING_MAGICS.contains(&name).then_some(rest)
}
