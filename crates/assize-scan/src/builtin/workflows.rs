//! Text that an outsider wrote, pasted into a workflow's script by `${{ }}` before the script is parsed.

use assize_core::{Finding, Locale, Severity};

use crate::Target;
use crate::catalog::CodeRule;
use crate::paths::is_workflow;

const RULE: &str = "code/workflow-script-injection";

/// Endings of `github.event.*` fields that anyone with an account can fill.
const OPEN_FIELDS: [&str; 10] = [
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
/// Endings of fields that are an outsider's only under some triggers, or after a merge.
const EXPOSED_FIELDS: [&str; 12] = [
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
const PREDICATES: [&str; 5] = ["contains(", "startswith(", "endswith(", "==", "!="];

pub(super) fn check(target: Target<'_>, locale: Locale) -> Vec<Finding> {
    if !is_workflow(target.path) {
        return Vec::new();
    }
    let judge = |(number, script): (u32, &str)| {
        let expressions = script.split("${{").skip(1).map(|rest| rest.split("}}").next().unwrap_or(rest));
        let severity = expressions.filter_map(danger).max().filter(|_| target.adds_any(number, number))?;
        Some(Finding { severity, ..CodeRule::named(RULE).finding(target.path, (number, number), locale) })
    };
    script_lines(target.text.text()).into_iter().filter_map(judge).collect()
}

/// The numbered lines of each step's `run` and `with.script`, found by indentation.
fn script_lines(text: &str) -> Vec<(u32, &str)> {
    let mut scripts = Vec::new();
    let mut parents: Vec<(usize, &str)> = Vec::new();
    // The column of the key whose scalar is being read, whether it is a script, and whether `#` is text in it.
    let mut scalar: Option<(usize, bool, bool)> = None;
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let is_comment = line.trim_start().starts_with('#');
        if let Some((column, is_script, is_block)) = scalar
            && line.len() - line.trim_start().len() > column
        {
            scripts.extend((is_script && (is_block || !is_comment)).then_some((number, line)));
            continue;
        }
        let entry = line.trim_start_matches([' ', '-']);
        let Some((key, value)) = entry.split_once(':').filter(|_| !is_comment) else { continue };
        let column = line.len() - entry.len();
        let key = key.trim().trim_matches(['"', '\'']);
        let value = value.trim();
        parents.truncate(parents.partition_point(|(outer, _)| *outer < column));
        let parent = parents.last().map_or("", |(_, name)| name);
        let is_script = matches!((parent, key), ("steps", "run") | ("with", "script"));
        if is_script {
            let is_quoted = value.starts_with(['"', '\'']);
            scripts.push((number, if is_quoted { value } else { value.split(" #").next().unwrap_or(value) }));
        } else if parent == "steps" && (key.starts_with('{') || key == "with") {
            let inline = ["{run:", " run:", "{script:", " script:"].iter().find_map(|key| entry.split_once(key));
            scripts.extend(inline.map(|(_, rest)| (number, rest.split(" env:").next().unwrap_or(rest))));
        }
        let has_scalar = is_script || !(value.is_empty() || value.starts_with(['#', '&']));
        scalar = has_scalar.then_some((column, is_script, value.starts_with(['|', '>'])));
        parents.push((column, key));
    }
    scripts
}

/// How sure it is that an expression's value holds an outsider's text.
fn danger(expression: &str) -> Option<Severity> {
    let expression = expression.to_ascii_lowercase().replace("['", ".").replace("']", "");
    // Of `a && b` only `b` can come out as text, and a comparison gives a boolean.
    let values = expression.split("||").filter_map(|choice| choice.rsplit("&&").next());
    values
        .filter(|value| !value.trim_start().starts_with('!') && !PREDICATES.iter().any(|test| value.contains(test)))
        .flat_map(|value| value.split('\'').step_by(2))
        .flat_map(|code| code.split([' ', '(', ')', ',']))
        .filter_map(|name| {
            let is_among =
                |ends: &[&str]| name.starts_with("github.event.") && ends.iter().any(|end| name.ends_with(end));
            if is_among(&OPEN_FIELDS) {
                // JSON is a sound literal in a JavaScript step, though not in a shell.
                Some(if expression.contains("tojson(") { Severity::Warning } else { Severity::Error })
            } else {
                (is_among(&EXPOSED_FIELDS) || name == "github.head_ref").then_some(Severity::Warning)
            }
        })
        .max()
}
