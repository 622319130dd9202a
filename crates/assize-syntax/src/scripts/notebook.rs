//! The code cells of a Jupyter notebook.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::magics::without_magics;
use super::{LineCounter, Script, Unreadable};
use crate::{FileType, Language};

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
    // What does not even start as a notebook, such as a template of one or a link to one, cannot be run.
    let inside = text.trim_start_matches('\u{feff}').trim_start().strip_prefix('{');
    if inside.is_none_or(|inside| inside.starts_with(['%', '{', '#'])) {
        return Ok(Vec::new());
    }
    let text = &*without_odd_numbers(text);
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

/// Python writes `NaN` and `Infinity`, which JSON lacks. A bare word that ends a line is in no string.
fn without_odd_numbers(text: &str) -> Cow<'_, str> {
    const ODD: [&str; 2] = ["NaN", "Infinity"];
    if !ODD.iter().any(|word| text.contains(word)) {
        return text.into();
    }
    let mended = text.split_inclusive('\n').flat_map(|line| {
        let value = line.trim_end().trim_end_matches(',');
        let before = ODD.iter().find_map(|word| value.strip_suffix(word));
        before.map_or([line, "", ""], |before| [before, "0", &line[value.len()..]])
    });
    mended.collect::<String>().into()
}

/// The kernel's name decides what runs, and the rest only describes it.
fn kernel(metadata: &Value) -> Option<&'static FileType> {
    let name = metadata["kernelspec"]["name"].as_str().unwrap_or("python");
    let described = metadata["kernelspec"]["language"].as_str().or(metadata["language_info"]["name"].as_str());
    match described {
        Some(language) if !language.is_empty() && !name.to_lowercase().contains("python") => FileType::named(language),
        _ => Some(Language::Python.file_type()),
    }
}
