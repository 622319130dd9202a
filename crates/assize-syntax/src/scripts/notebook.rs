//! The code cells of a Jupyter notebook.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{LineCounter, Script, Unreadable};
use crate::{FileType, Language};

/// IPython's commands that run the Python which follows them.
const RUNNING_MAGICS: [&str; 6] = ["time", "timeit", "prun", "debug", "capture", "memit"];

#[derive(Deserialize)]
struct Notebook<'t> {
    #[serde(default, borrow)]
    cells: Vec<Cell<'t>>,
    /// Format 3 keeps its cells in these.
    #[serde(default, borrow)]
    worksheets: Vec<Notebook<'t>>,
    #[serde(default)]
    metadata: Value,
}

#[derive(Deserialize)]
struct Cell<'t> {
    cell_type: String,
    /// A string or a list of strings. Left unparsed, it still knows where in the file it is.
    #[serde(borrow, alias = "input")]
    source: Option<&'t RawValue>,
}

pub(super) fn cells(text: &str) -> Result<Vec<Script<'static>>, Unreadable> {
    if text.trim().is_empty() {
        return Ok(Vec::new());
    }
    let notebook: Notebook<'_> =
        serde_json::from_str(text).map_err(|error| Unreadable { line: error.line().max(1) as u32 })?;
    let Some(kernel) = kernel(&notebook.metadata) else { return Ok(Vec::new()) };
    let cells = notebook.cells.iter().chain(notebook.worksheets.iter().flat_map(|sheet| &sheet.cells));
    let mut lines = LineCounter::new(text);
    let mut scripts = Vec::new();
    for source in cells.filter(|cell| cell.cell_type == "code").filter_map(|cell| cell.source) {
        let mut pieces = Vec::new();
        for piece in serde_json::from_str(source.get()).unwrap_or_else(|_| vec![source]) {
            let line = lines.line_at(piece.get().as_ptr().addr() - text.as_ptr().addr());
            pieces.push((line, serde_json::from_str::<String>(piece.get()).map_err(|_| Unreadable { line })?));
        }
        let cell = Script::of_pieces(kernel, pieces.iter().map(|(line, piece)| (*line, piece.as_str())));
        scripts.extend(if kernel.grammar == Some(Language::Python) { without_magics(cell) } else { Some(cell) });
    }
    Ok(scripts)
}

/// The kernel's name decides what runs, and the rest only describes it.
fn kernel(metadata: &Value) -> Option<&'static FileType> {
    let name = metadata["kernelspec"]["name"].as_str().unwrap_or("python");
    let described = metadata["kernelspec"]["language"].as_str().or(metadata["language_info"]["name"].as_str());
    match described {
        Some(language) if !name.to_lowercase().contains("python") => FileType::named(language),
        _ => Some(Language::Python.file_type()),
    }
}

/// A cell with IPython's own lines made plain code. None if it is in a language that is not in the table.
fn without_magics(cell: Script<'static>) -> Option<Script<'static>> {
    let command = cell.text.trim_start().strip_prefix("%%").and_then(|rest| rest.split_whitespace().next());
    let file_type = match command.filter(|command| !RUNNING_MAGICS.contains(command)) {
        Some(language) => FileType::named(language)?,
        None => cell.file_type,
    };
    let mut text = String::with_capacity(cell.text.len());
    let mut depth = 0_usize;
    for line in cell.text.lines() {
        let code = line.trim_start();
        // Inside brackets, a line that starts with `%` or `!=` goes on with an expression.
        let is_magic = depth == 0 && code.starts_with(['%', '!', '?']);
        if is_magic && (file_type == cell.file_type || code.starts_with("%%")) {
            text.extend([&line[..line.len() - code.len()], run_by_magic(code).unwrap_or("0")]);
        } else {
            text.push_str(line);
            depth =
                (depth + line.matches(['(', '[', '{']).count()).saturating_sub(line.matches([')', ']', '}']).count());
        }
        text.push('\n');
    }
    Some(Script { file_type, text: text.into(), ..cell })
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
