//! Extracts the code cells of a Jupyter notebook.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::magics::without_magics;
use super::script::{LineCounter, Script, Unreadable};
use crate::file_type::FileType;
use crate::languages::Language;

#[derive(Deserialize)]
struct Notebook<'t> {
    #[serde(default, borrow)]
    cells: Vec<Cell<'t>>,
    /// Version 3 of the notebook format keeps its cells in worksheets.
    #[serde(default, borrow)]
    worksheets: Vec<Notebook<'t>>,
    #[serde(default)]
    metadata: Value,
}

#[derive(Deserialize)]
struct Cell<'t> {
    cell_type: String,
    /// A string or a list of strings. It is left unparsed, so that its address gives its position in the file.
    #[serde(borrow, alias = "input")]
    source: Option<&'t RawValue>,
}

pub(super) fn cells(text: &str) -> Result<Vec<Script<'static>>, Unreadable> {
    if !starts_like_notebook(text) {
        return Ok(Vec::new());
    }
    let text = &*without_non_finite_numbers(text);
    let notebook: Notebook<'_> =
        serde_json::from_str(text).map_err(|error| Unreadable { line: error.line().max(1) as u32 })?;
    let Some(file_type) = kernel_language(&notebook.metadata) else { return Ok(Vec::new()) };

    let cells = notebook.cells.iter().chain(notebook.worksheets.iter().flat_map(|sheet| &sheet.cells));
    let mut lines = LineCounter::new(text);
    let mut scripts = Vec::new();
    for source in cells.filter(|cell| cell.cell_type == "code").filter_map(|cell| cell.source) {
        let json_strings: Vec<&RawValue> = serde_json::from_str(source.get()).unwrap_or_else(|_| vec![source]);
        let mut pieces = Vec::new();
        for json in json_strings {
            let offset = json.get().as_ptr().addr() - text.as_ptr().addr();
            let line = lines.line_at(offset);
            let piece: String = serde_json::from_str(json.get()).map_err(|_| Unreadable { line })?;
            pieces.push((line, piece));
        }
        let cell = Script::from_pieces(file_type, pieces.iter().map(|(line, piece)| (*line, piece.as_str())));
        if file_type.grammar() == Some(Language::Python) {
            scripts.extend(without_magics(cell));
        } else {
            scripts.push(cell);
        }
    }
    Ok(scripts)
}

/// A link to a notebook, or a template that starts with `{%`, `{{` or `{#`, cannot be run. It is not an error.
fn starts_like_notebook(text: &str) -> bool {
    let after_brace = text.trim_start_matches('\u{feff}').trim_start().strip_prefix('{');
    after_brace.is_some_and(|rest| !rest.starts_with(['%', '{', '#']))
}

/// Replaces `NaN` and `Infinity` with `0`. Python writes these words, but they are not valid JSON.
///
/// Only a word at the end of a line is replaced, because there it cannot be inside a string.
fn without_non_finite_numbers(text: &str) -> Cow<'_, str> {
    const NON_FINITE: [&str; 2] = ["NaN", "Infinity"];
    if !NON_FINITE.iter().any(|word| text.contains(word)) {
        return text.into();
    }
    let mut valid = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let content = line.trim_end().trim_end_matches(',');
        match NON_FINITE.iter().find_map(|word| content.strip_suffix(word)) {
            Some(before) => valid.extend([before, "0", &line[content.len()..]]),
            None => valid.push_str(line),
        }
    }
    valid.into()
}

/// Returns the language of the cells. The kernel's name decides what runs, so it overrides the declared language.
fn kernel_language(metadata: &Value) -> Option<&'static FileType> {
    let kernel = metadata["kernelspec"]["name"].as_str().unwrap_or("python");
    let declared = metadata["kernelspec"]["language"].as_str().or(metadata["language_info"]["name"].as_str());
    match declared {
        Some(language) if !language.is_empty() && !kernel.to_lowercase().contains("python") => {
            FileType::named(language)
        }
        _ => Some(Language::Python.file_type()),
    }
}
