//! Finds script injection in workflows.
//!
//! A `${{ }}` expression is pasted into a step's script before the script is parsed. If its value is text that anyone
//! can write, such as the title of an issue, that text runs as code.

use assize_core::{Finding, Locale, Severity};

use crate::Target;
use crate::catalog::CodeRule;
use crate::paths::is_workflow;

const RULE: &str = "code/workflow-script-injection";

/// The endings of the `github.event.*` fields that anyone with an account can fill.
const UNTRUSTED_FIELDS: [&str; 10] = [
    "issue.title",
    "issue.body",
    "pull_request.title",
    "pull_request.body",
    "discussion.title",
    "discussion.body",
    "comment.body",
    "review.body",
    "workflow_run.display_title",
    "workflow_run.head_commit.message",
];
/// The endings of the fields that an outsider controls only under some triggers, or after a merge.
const SOMETIMES_UNTRUSTED_FIELDS: [&str; 12] = [
    ".head.ref",
    ".head.label",
    ".head_branch",
    ".head.repo.default_branch",
    ".head.repo.description",
    ".message",
    ".author.name",
    ".author.email",
    ".committer.name",
    ".committer.email",
    ".page_name",
    ".head_repository.description",
];
/// An expression that contains one of these gives a boolean, not text.
const PREDICATES: [&str; 5] = ["contains(", "startswith(", "endswith(", "==", "!="];

pub(super) fn check(target: Target<'_>, locale: Locale) -> Vec<Finding> {
    if !is_workflow(target.path) {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for (number, script) in script_lines(target.text.text()) {
        let expressions = script.split("${{").skip(1).map(|rest| rest.split("}}").next().unwrap_or(rest));
        if let Some(severity) = expressions.filter_map(injection_severity).max()
            && target.adds_any(number, number)
        {
            findings.push(Finding { severity, ..CodeRule::named(RULE).finding(target.path, (number, number), locale) });
        }
    }
    findings
}

/// A YAML scalar that may continue on the following lines.
#[derive(Clone, Copy)]
struct OpenScalar {
    /// The column of its key. Lines that are indented further belong to the scalar.
    key_column: usize,
    is_script: bool,
    /// In a block scalar (`|` or `>`), `#` is text and does not start a comment.
    is_block: bool,
}

/// Returns the lines of each step's `run` and `with.script`, with their numbers. It goes by indentation alone.
fn script_lines(text: &str) -> Vec<(u32, &str)> {
    let mut scripts = Vec::new();
    // The column and the name of each enclosing key.
    let mut parents: Vec<(usize, &str)> = Vec::new();
    let mut open_scalar: Option<OpenScalar> = None;
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let is_comment = line.trim_start().starts_with('#');
        let indent = line.len() - line.trim_start().len();
        if let Some(scalar) = open_scalar
            && indent > scalar.key_column
        {
            if scalar.is_script && (scalar.is_block || !is_comment) {
                scripts.push((number, line));
            }
            continue;
        }
        if is_comment {
            continue;
        }
        let entry = line.trim_start_matches([' ', '-']);
        let Some((key, value)) = entry.split_once(':') else { continue };
        let key_column = line.len() - entry.len();
        let key = key.trim().trim_matches(['"', '\'']);
        let value = value.trim();
        parents.truncate(parents.partition_point(|(column, _)| *column < key_column));
        let parent = parents.last().map_or("", |(_, name)| name);
        let is_script = matches!((parent, key), ("steps", "run") | ("with", "script"));
        let may_be_inline_step = parent == "steps" && (key.starts_with('{') || key == "with");
        if is_script {
            let is_quoted = value.starts_with(['"', '\'']);
            let script = if is_quoted { value } else { value.split(" #").next().unwrap_or(value) };
            scripts.push((number, script));
        } else if may_be_inline_step && let Some(script) = script_in_flow_mapping(entry) {
            scripts.push((number, script));
        }
        let opens_collection = value.is_empty() || value.starts_with(['#', '&']);
        open_scalar = if is_script || !opens_collection {
            Some(OpenScalar { key_column, is_script, is_block: value.starts_with(['|', '>']) })
        } else {
            None
        };
        parents.push((key_column, key));
    }
    scripts
}

/// Returns the script of a step that is written on one line, such as `{name: Greet, run: echo hi}`.
fn script_in_flow_mapping(entry: &str) -> Option<&str> {
    let (_, rest) = ["{run:", " run:", "{script:", " script:"].iter().find_map(|key| entry.split_once(key))?;
    rest.split(" env:").next()
}

/// Returns an error if the expression's value certainly contains an outsider's text, and a warning if it may.
fn injection_severity(expression: &str) -> Option<Severity> {
    let expression = expression.to_ascii_lowercase().replace("['", ".").replace("']", "");
    // In `a && b`, only `b` can become the resulting text.
    let results = expression.split("||").filter_map(|alternative| alternative.rsplit("&&").next());
    let outside_strings = results.filter(|result| !is_boolean(result)).flat_map(|result| result.split('\'').step_by(2));
    let names = outside_strings.flat_map(|code| code.split([' ', '(', ')', ',']));
    names.filter_map(|name| field_severity(name, &expression)).max()
}

fn is_boolean(expression: &str) -> bool {
    expression.trim_start().starts_with('!') || PREDICATES.iter().any(|predicate| expression.contains(predicate))
}

fn field_severity(name: &str, expression: &str) -> Option<Severity> {
    let is_among =
        |endings: &[&str]| name.starts_with("github.event.") && endings.iter().any(|end| name.ends_with(end));
    if is_among(&UNTRUSTED_FIELDS) {
        // JSON is a safe literal in a JavaScript step, though not in a shell.
        Some(if expression.contains("tojson(") { Severity::Warning } else { Severity::Error })
    } else if is_among(&SOMETIMES_UNTRUSTED_FIELDS) || name == "github.head_ref" {
        Some(Severity::Warning)
    } else {
        None
    }
}
