//! Reads the `${{ }}` expressions of a workflow, and works out whether their values hold an outsider's text.

use std::ops::Range;

use assize_core::Severity;
use github_actions_expressions::call::Function;
use github_actions_expressions::op::BinOp;
use github_actions_expressions::{Expr, SpannedExpr};

const OPENER: &str = "${{";
const CLOSER: &str = "}}";
/// GitHub refuses a longer expression. The limit also bounds the depth of the syntax tree.
const MAX_EXPRESSION_BYTES: usize = 21_000;
/// No field of an event is nested more deeply.
const MAX_KEYS: usize = 8;
/// The names of the context that holds the event: on GitHub, Gitea and Forgejo.
const EVENT_CONTEXTS: [&str; 4] = ["github", "gitea", "forge", "forgejo"];

/// The endings of the `github.event.*` fields that anyone with an account can fill.
const UNTRUSTED_FIELDS: [&str; 12] = [
    "issue.title",
    "issue.body",
    "pull_request.title",
    "pull_request.body",
    "discussion.title",
    "discussion.body",
    "comment.body",
    "review.body",
    "event.*.title",
    "event.*.body",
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

/// A property whose text can become part of an expression's value.
pub(super) struct Property {
    /// The context and then each key, as in `["env", "TITLE"]`. A key that is computed is `*`.
    pub path: Vec<String>,
    /// Whether it goes through `toJSON`. JSON is a safe literal in a JavaScript step, though not in a shell.
    pub is_json: bool,
}

impl Property {
    /// Returns the name of the variable, if the property is `env.NAME`.
    pub fn variable(&self) -> Option<&str> {
        match self.path.as_slice() {
            [context, name] if context.eq_ignore_ascii_case("env") => Some(name),
            _ => None,
        }
    }

    /// Returns an error if the property is certainly an outsider's text, and a warning if it may be.
    pub fn severity(&self) -> Option<Severity> {
        let name = self.path.join(".").to_ascii_lowercase();
        let (_, field) = name.split_once('.').filter(|(context, _)| EVENT_CONTEXTS.contains(context))?;
        let is_among = |endings: &[&str]| field.starts_with("event.") && endings.iter().any(|end| field.ends_with(end));
        if is_among(&UNTRUSTED_FIELDS) {
            Some(Severity::Error)
        } else if is_among(&SOMETIMES_UNTRUSTED_FIELDS) || field == "head_ref" {
            Some(Severity::Warning)
        } else {
            None
        }
    }
}

/// Returns where the code of each expression stands in `text`, without its braces.
pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut end = 0;
    while let Some(offset) = text[end..].find(OPENER) {
        let start = end + offset + OPENER.len();
        end = start + code_length(&text[start..]);
        found.push(start..end);
    }
    found
}

/// Returns the number of bytes up to the first `}}` that is not inside a string.
fn code_length(text: &str) -> usize {
    let mut is_in_string = false;
    for (offset, found) in text.match_indices(['\'', '}']) {
        if found == "'" {
            is_in_string = !is_in_string;
        } else if !is_in_string && text[offset..].starts_with(CLOSER) {
            return offset;
        }
    }
    text.len()
}

/// Returns the properties whose text can become part of the value, or `None` if the expression is not valid.
pub(super) fn properties(code: &str) -> Option<Vec<Property>> {
    if code.len() > MAX_EXPRESSION_BYTES {
        return None;
    }
    let root = Expr::parse(code).ok()?;
    let mut found = Vec::new();
    // Each expression comes with the keys that are read from its value, as `title` is in `(a || b).title`.
    let mut pending = vec![(&root, Vec::new(), false)];
    while let Some((expr, keys, is_json)) = pending.pop() {
        match &expr.inner {
            Expr::Identifier(name) => {
                found.push(Property { path: [vec![name.as_str().to_owned()], keys].concat(), is_json });
            }
            Expr::Context(context) => {
                let (object, parts) = context.parts.split_first()?;
                pending.push((object, parts.iter().map(key).chain(keys).take(MAX_KEYS).collect(), is_json));
            }
            // In `a && b`, the value is `a` only if that is empty.
            Expr::BinExpr(both) if both.op == BinOp::And => pending.push((&both.rhs, keys, is_json)),
            Expr::BinExpr(either) if either.op == BinOp::Or => {
                pending.push((&either.rhs, keys.clone(), is_json));
                pending.push((&either.lhs, keys, is_json));
            }
            Expr::Call(call) => {
                for (position, argument) in call.args.iter().enumerate().rev() {
                    // `case` takes pairs of a condition and a value, and then a default.
                    let is_case_value = position % 2 == 1 || position + 1 == call.args.len();
                    match call.func {
                        Function::Case if is_case_value => pending.push((argument, keys.clone(), is_json)),
                        Function::Format | Function::Join => pending.push((argument, Vec::new(), is_json)),
                        Function::ToJSON => pending.push((argument, Vec::new(), true)),
                        Function::FromJSON => pending.push((argument, Vec::new(), false)),
                        _ => {}
                    }
                }
            }
            // Anything else is a literal or a boolean.
            _ => {}
        }
    }
    Some(found)
}

/// Returns every property that the code names, for an expression that the parser rejects.
pub(super) fn named_properties(code: &str) -> Vec<Property> {
    let dotted = code.replace('[', ".").replace([']', '\'', '"'], "");
    let names = dotted.split(|c: char| !c.is_alphanumeric() && !"._-*".contains(c));
    names.map(|name| Property { path: name.split('.').map(str::to_owned).collect(), is_json: false }).collect()
}

/// Returns the key in `.key` or `['key']`.
fn key(part: &SpannedExpr<'_>) -> String {
    match &part.inner {
        Expr::Identifier(name) => name.as_str().to_owned(),
        Expr::Index(index) if let Expr::Literal(literal) = &index.inner => literal.as_str().into_owned(),
        _ => "*".to_owned(),
    }
}
