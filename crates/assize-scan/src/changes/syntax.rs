//! Finds syntax errors that a change introduces.

use ast_grep_language::SupportLang::{
    self, Go, Java, JavaScript, Json, Php, Python, Ruby, Rust, Tsx, TypeScript, Yaml,
};
use serde::de::IgnoredAny;
use tree_sitter::Tree;

use crate::code::Code;
use crate::dependencies::is_lockfile;
use crate::gap::Gap;
use crate::paths::{is_test_or_example, is_workflow};
use crate::{Target, yaml};

/// The languages whose grammars accept nearly all real code. With other grammars, most errors would be false positives.
const RELIABLE_GRAMMARS: [SupportLang; 9] = [Go, Java, JavaScript, Php, Python, Ruby, Rust, Tsx, TypeScript];
/// A larger file is generated, and is not worth parsing for a warning.
const MAX_BYTES: usize = 1 << 20;
/// A JSON file with one of these in its path may have comments and trailing commas.
const LENIENT_JSON_PATHS: [&str; 6] = ["tsconfig", "jsconfig", ".vscode/", "devcontainer", "eslintrc", ".jsonc"];
/// The endings of the kinds of Python node that can contain a block.
const PYTHON_BLOCK_PARENTS: [&str; 5] = ["statement", "definition", "clause", "block", "module"];

/// Returns the line of the file's first syntax error, unless the old version had an error too.
pub(super) fn new_error(
    file: Target<'_>,
    scripts: &[Code<'_>],
    old: Option<Target<'_>>,
    old_scripts: &[Code<'_>],
) -> Result<Option<u32>, Gap> {
    // A script inside a page is often a template.
    let Some(code) = scripts.first().filter(|code| code.unwrapped.script.is_verbatim()) else { return Ok(None) };
    // A new example or fixture may be broken on purpose.
    let should_check = match code.language {
        Json | Yaml => old.is_some() || is_workflow(file.path),
        language => RELIABLE_GRAMMARS.contains(&language) && (old.is_some() || !is_test_or_example(file.path)),
    };
    if !should_check || code.text().len() > MAX_BYTES || is_lockfile(file.path) {
        return Ok(None);
    }
    let Some(line) = first_error(code)? else { return Ok(None) };
    if let Some(old_code) = old_scripts.first()
        && first_error(old_code)?.is_some()
    {
        return Ok(None);
    }
    if is_false_positive(code, code.target().text.line(line)) { Ok(None) } else { Ok(Some(line)) }
}

/// Whether an error on this line comes from a template, another dialect, or a merge conflict, which has its own rule.
fn is_false_positive(code: &Code<'_>, line: &str) -> bool {
    // In JSX, `={{` starts an object and not a template.
    let is_template = line.replace("={{", "").contains("{{") || line.contains("{%");
    let is_other_dialect = line.contains("export type *") || code.text().contains("@flow");
    let has_conflict = code.text().contains("<<<<<<< ");
    is_template || is_other_dialect || has_conflict || is_lenient_json(code)
}

fn is_lenient_json(code: &Code<'_>) -> bool {
    if code.language != Json {
        return false;
    }
    let is_comment = |line: &str| ["//", "/*"].iter().any(|mark| line.trim_start().starts_with(mark));
    LENIENT_JSON_PATHS.iter().any(|name| code.target().path.contains(name)) || code.text().lines().any(is_comment)
}

/// Returns the line of the first syntax error. Code that is too large or too costly to parse has one on line 1.
fn first_error(code: &Code<'_>) -> Result<Option<u32>, Gap> {
    let line = match code.language {
        Json => serde_json::Deserializer::from_str(code.text())
            .into_iter::<IgnoredAny>()
            .find_map(Result::err)
            .map(|error| error.line() as u32),
        Yaml => match yaml::Yaml::parse(code.text()) {
            Err(Gap::Unparsed { line }) => Some(line),
            _ => None,
        },
        language => match code.tree() {
            Ok(tree) => first_error_offset(tree, language).map(|offset| code.file_line(offset)),
            Err(Gap::Overdue) => return Err(Gap::Overdue),
            Err(_) => Some(1),
        },
    };
    Ok(line.map(|line| line.clamp(1, code.target().text.count())))
}

fn first_error_offset(tree: &Tree, language: SupportLang) -> Option<usize> {
    let mut errors = Vec::new();
    assize_syntax::visit(tree.root_node(), |node, _| {
        // Python's grammar accepts an empty block, though Python does not.
        let is_empty_block = node.kind() == "block" && node.child_count() == 0;
        if node.is_error() || node.is_missing() || is_empty_block {
            errors.push(node.byte_range());
        }
        if node.has_error() {
            return true;
        }
        language == Python && PYTHON_BLOCK_PARENTS.iter().any(|ending| node.kind().ends_with(ending))
    });
    // An error node may span the whole file. The innermost one that ends first is the most precise.
    let first_end = errors.iter().map(|range| range.end).min()?;
    errors.iter().rfind(|range| range.end == first_end).map(|range| range.start)
}
