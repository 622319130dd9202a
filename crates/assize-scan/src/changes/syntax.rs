//! Finds syntax errors that a change introduces. Code that our grammar merely does not know is not one.

use ast_grep_language::SupportLang::{
    self, Go, Java, JavaScript, Json, Php, Python, Ruby, Rust, Tsx, TypeScript, Yaml,
};
use serde::de::IgnoredAny;

use crate::code::Code;
use crate::dependencies::is_lockfile;
use crate::gap::Gap;
use crate::paths::{is_test_or_example, is_workflow};
use crate::{Target, yaml};

/// The languages that are checked. In others, a preprocessor may make valid code look broken.
const RELIABLE_GRAMMARS: [SupportLang; 9] = [Go, Java, JavaScript, Php, Python, Ruby, Rust, Tsx, TypeScript];
/// A larger file is generated, and is not worth parsing for a warning.
const MAX_BYTES: usize = 1 << 20;
/// A JSON file with one of these in its path may have comments and trailing commas.
const LENIENT_JSON_PATHS: [&str; 6] = ["tsconfig", "jsconfig", ".vscode/", "devcontainer", "eslintrc", ".jsonc"];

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
    let old_code = old_scripts.first();
    let Some(line) = first_error(code, old_code.map_or("", Code::text))? else { return Ok(None) };
    if let Some(old_code) = old_code
        && first_error(old_code, "")?.is_some()
    {
        return Ok(None);
    }
    if is_false_positive(code, code.target().text.line(line)) { Ok(None) } else { Ok(Some(line)) }
}

/// Whether an error on this line comes from a template or from a merge conflict, which has its own rule.
fn is_false_positive(code: &Code<'_>, line: &str) -> bool {
    // In JSX, `={{` starts an object and not a template.
    let is_template = line.replace("={{", "").contains("{{") || line.contains("{%");
    let has_conflict = code.text().contains("<<<<<<< ");
    is_template || has_conflict || is_lenient_json(code)
}

fn is_lenient_json(code: &Code<'_>) -> bool {
    if code.language != Json {
        return false;
    }
    let is_comment = |line: &str| ["//", "/*"].iter().any(|mark| line.trim_start().starts_with(mark));
    LENIENT_JSON_PATHS.iter().any(|name| code.target().path.contains(name)) || code.text().lines().any(is_comment)
}

/// Returns the line of the first syntax error.
fn first_error(code: &Code<'_>, old_text: &str) -> Result<Option<u32>, Gap> {
    let line = match code.language {
        Json => serde_json::Deserializer::from_str(code.text())
            .into_iter::<IgnoredAny>()
            .find_map(Result::err)
            .map(|error| error.line() as u32),
        Yaml => match yaml::Yaml::parse(code.text()) {
            Err(Gap::Unparsed { line }) => Some(line),
            _ => None,
        },
        _ => match code.parsed() {
            Ok(parsed) => parsed.defect(code.text(), old_text).map(|offset| code.file_line(offset)),
            Err(Gap::Overdue) => return Err(Gap::Overdue),
            Err(_) => None,
        },
    };
    Ok(line.map(|line| line.clamp(1, code.target().text.count())))
}
