//! Syntax errors that a change brings.

use ast_grep_language::SupportLang::{
    self, Go, Java, JavaScript, Json, Php, Python, Ruby, Rust, Tsx, TypeScript, Yaml,
};
use serde::de::IgnoredAny;

use crate::Target;
use crate::code::Code;
use crate::gap::Gap;
use crate::paths::{is_test_or_example, is_workflow};
use crate::yaml;

/// Their grammars accept nearly all real code.
const RELIABLE: [SupportLang; 9] = [Go, Java, JavaScript, Php, Python, Ruby, Rust, Tsx, TypeScript];
/// A larger file is generated, and not worth parsing for a warning.
const MAX_BYTES: usize = 1 << 20;

/// The line of the first error, if the old version had none.
pub(super) fn new_error(
    file: Target<'_>,
    scripts: &[Code<'_>],
    old: Option<Target<'_>>,
    old_scripts: &[Code<'_>],
) -> Result<Option<u32>, Gap> {
    // A script inside a page is often a template, and a new example or fixture may be broken on purpose.
    let Some(code) = scripts.first().filter(|code| code.unwrapped.script.is_verbatim()) else { return Ok(None) };
    let is_due = match code.language {
        Json | Yaml => old.is_some() || is_workflow(file.path),
        language => RELIABLE.contains(&language) && (old.is_some() || !is_test_or_example(file.path)),
    };
    if !is_due || code.text().len() > MAX_BYTES || crate::dependencies::is_lockfile(file.path) {
        return Ok(None);
    }
    let Some(line) = first_error(code)? else { return Ok(None) };
    let was_broken = old_scripts.first().map(first_error).transpose()?.flatten().is_some();
    Ok((!was_broken && !is_excused(code, code.target().text.line(line))).then_some(line))
}

/// Whether an error on this line says nothing: it is a template's, another dialect's, or a conflict that has its own rule.
fn is_excused(code: &Code<'_>, line: &str) -> bool {
    const LENIENT_JSON: [&str; 6] = ["tsconfig", "jsconfig", ".vscode/", "devcontainer", "eslintrc", ".jsonc"];
    let (path, text) = (code.target().path, code.text());
    let is_lenient = || {
        LENIENT_JSON.iter().any(|name| path.contains(name))
            || text.lines().any(|line| ["//", "/*"].iter().any(|mark| line.trim_start().starts_with(mark)))
    };
    let is_template = line.replace("={{", "").contains("{{") || line.contains("{%");
    is_template
        || line.contains("export type *")
        || text.contains("@flow")
        || text.contains("<<<<<<< ")
        || code.language == Json && is_lenient()
}

fn first_error(code: &Code<'_>) -> Result<Option<u32>, Gap> {
    let line = match code.language {
        Json => serde_json::Deserializer::from_str(code.text())
            .into_iter::<IgnoredAny>()
            .find_map(Result::err)
            .map(|error| error.line() as u32),
        Yaml => yaml::Yaml::parse(code.text())
            .err()
            .and_then(|gap| if let Gap::Unparsed { line } = gap { Some(line) } else { None }),
        _ => match code.tree() {
            Ok(tree) => {
                let mut errors = Vec::new();
                assize_syntax::visit(tree.root_node(), |node, _| {
                    errors.extend((node.is_error() || node.is_missing()).then(|| node.byte_range()));
                    // Python's grammar lets a block be empty.
                    errors.extend((node.kind() == "block" && node.child_count() == 0).then(|| node.byte_range()));
                    node.has_error()
                        || code.language == Python
                            && ["statement", "definition", "clause", "block", "module"]
                                .iter()
                                .any(|end| node.kind().ends_with(end))
                });
                // An error may span the file, and one inside it says more.
                let first_end = errors.iter().map(|range| range.end).min();
                errors.iter().rfind(|range| Some(range.end) == first_end).map(|range| code.file_line(range.start))
            }
            Err(Gap::Overdue) => return Err(Gap::Overdue),
            Err(_) => Some(1),
        },
    };
    Ok(line.map(|line| line.clamp(1, code.target().text.count())))
}
