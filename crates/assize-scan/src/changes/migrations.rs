//! Reports a database migration that deletes data on its way up, in SQL or through a migration framework.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use assize_core::finding::Side;
use assize_core::text::{Lines, one_line};
use assize_core::{Finding, Locale};
use assize_syntax::{extension, is_test_path, lex};
use regex::{Captures, Regex};

use super::Changed;
use crate::Target;
use crate::code::words;
use crate::counts::Counts;
use crate::names::Names;
use crate::regex;

/// A larger file is a dump of a database.
const MAX_BYTES: usize = 1 << 20;

// These patterns match a path in lower case with a `/` in front.
static MIGRATIONS: LazyLock<Names> = LazyLock::new(|| {
    Names::new("*migrat* */{alembic,evolutions,flyway,liquibase,drizzle}/* */db/changelog* */v*__*.sql *.up.sql")
});
static DOWN_FILES: LazyLock<Names> =
    LazyLock::new(|| Names::new("*{/,.,_,-}{down,undo,rollback,revert}.* */{down,undo,rollback,revert}/* */u*__*.sql"));

/// The start of an operation that deletes data.
static DESTRUCTIVE: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"(?xi-u)
        \b(?: drop \s+ (?:table|column|schema|database) \b
            | truncate \s+ (?: table \b | [\w."`]+ \s* (?:[;,"'`]|cascade|restart) )
            | alter \s+ table \s+ [\w."`]+ \s+ drop \s+ (?<dropped>[\w"`]+)
            | delete \s+ from \s+ [\w."`]+ \s* (?: ; | ["'] \s* \) | \z )
            | (?: drop_?(?:table|column|schema|collection|join_table)s?(?:_?if_?exists)? | dropIfExists | schema::drop
                | remove_?(?:column|reference|belongs_to|timestamps)s? | t\.remove | RemoveField | DeleteModel | truncate_tables?
              ) (?: \( | \ +[:"'\w] | : )
        )"#,
    )
});
/// What `ALTER TABLE … DROP` can remove without losing data.
const NOT_DATA: [&str; 8] = ["constraint", "index", "key", "primary", "foreign", "check", "unique", "default"];
/// After one of these, an operation is defined and not used.
const DEFINING_WORDS: [&str; 5] = ["def ", "class ", "func ", "fn ", "function "];
/// An operation that makes a table or a column. The second group is its name.
static CREATION: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"(?xi-u) \b( create \s+ (?:temp\w*\s+)? table | add \s+ column | rename \s+ to | create_?table | rename_?table [\s("':]+ \w+ )
        (?: \s+ if \s+ not \s+ exists )? [\s("'`:,]+ (?:\w+ ["`]? \. ["`]?)? (\w+)"#,
    )
});
/// Starts a step that does not run on the way up.
static DOWN_STEP: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"(?xim-u)
        ^ [\ \t]* (?:--|\#) [\ \t-]* (?: \+goose\ + | \+migrate\ + | migrate: | //\ ?@ | ! )? (?:downs?|undo|rollback) \b (?<section>)
        | \b (?: def | func | fn | function | const | void ) \ + (?:self\.)? _? (?:down|(?:downgrade|backward|reverse|revert|rollback|undo)\w*|down_\w+|(?-i:down[A-Z]\w*)) \b
        | \b (?: down | downgrade | rollback | reverse_sql | state_operations ) \ * (?: [(=:{] | do \b )
        | <rollback>"#,
    )
});
static UP_SECTION: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?im-u)^[ \t]*(?:--|#)[ \t-]*(?:\+goose +|\+migrate +|migrate:|!)?(?:ups?|changeset)\b"));

pub(crate) fn is_migration(path: &str) -> bool {
    let lower = format!("/{}", path.to_ascii_lowercase());
    let name = lower.rsplit('/').next().unwrap_or_default();
    let is_numbered_sql = name.starts_with(|c: char| c.is_ascii_digit()) && name.ends_with(".sql");
    (MIGRATIONS.has(&lower) || is_numbered_sql) && !DOWN_FILES.has(&lower) && !is_test_path(path)
}

pub(super) fn check(files: &[Changed<'_>], locale: Locale) -> Vec<Finding> {
    // An operation that the change removes in one place and adds in another was only moved or reformatted.
    let old_operations = files.iter().filter_map(|file| file.old).flat_map(changed_operations);
    let mut removed: Counts<String> = old_operations.map(|operation| operation.key).collect();
    let mut findings = Vec::new();
    for file in files {
        let mut operations = changed_operations(file.new);
        operations.retain(|operation| !removed.take(&operation.key));
        if let Some(first) = operations.first() {
            let quotes: Vec<String> = operations.iter().map(|operation| format!("`{}`", operation.code)).collect();
            findings.push(file.finding(
                "code/destructive-migration",
                &quotes.join(", "),
                Side::New,
                first.line,
                locale,
            ));
        }
    }
    findings
}

struct Operation {
    line: u32,
    code: String,
    /// Its first words, which stay when it is reformatted.
    key: String,
}

/// Returns the destructive operations on the changed lines of a migration's way up.
fn changed_operations(file: Target<'_>) -> Vec<Operation> {
    const KEY_WORDS: usize = 3;
    if !is_migration(file.path) || !file.has_added_lines() || file.text.text().len() > MAX_BYTES {
        return Vec::new();
    }
    let Some(text) = up_steps(file) else { return Vec::new() };
    let is_changed = |found: &Captures<'_>| {
        let bytes = found.get_match().range();
        file.adds_any(file.text.line_at(bytes.start), file.text.line_at(bytes.end - 1))
    };
    let mut created = HashMap::new();
    let mut renamed_to = HashSet::new();
    for creation in CREATION.captures_iter(&text).filter(is_changed) {
        let name = creation[2].to_ascii_lowercase();
        if creation[1].to_ascii_lowercase().starts_with("rename") {
            renamed_to.insert(name);
        } else {
            created.entry(name).or_insert(creation.get_match().start());
        }
    }
    let mut operations = Vec::new();
    for found in DESTRUCTIVE.captures_iter(&text).filter(is_changed) {
        let start = found.get_match().start();
        let line = file.text.line_at(start);
        let is_data =
            found.name("dropped").is_none_or(|word| !NOT_DATA.contains(&word.as_str().to_ascii_lowercase().as_str()));
        let is_definition = DEFINING_WORDS.iter().any(|word| text[..start].ends_with(word));
        if !is_data || is_definition {
            continue;
        }
        let code = statement_at(&text, start);
        let lower = code.to_ascii_lowercase();
        // A table is rebuilt by filling a new one and renaming it. What a migration made itself holds no old data.
        let is_scratch = target_name(&lower).is_some_and(|name| {
            renamed_to.contains(name) || created.get(name).is_some_and(|at| *at < start || lower.contains("exists"))
        });
        if !is_scratch {
            let key = words(&lower).take(KEY_WORDS).collect::<Vec<_>>().join(" ");
            operations.push(Operation { line, code, key });
        }
    }
    operations
}

/// Returns the statement or the call that starts at `start`, on one line.
fn statement_at(text: &str, start: usize) -> String {
    const MAX_STATEMENT_BYTES: usize = 200;
    let rest = &text[start..text.floor_char_boundary(start + MAX_STATEMENT_BYTES)];
    let line_end = rest.find('\n').unwrap_or(rest.len());
    let end = if rest[..line_end].trim_end().ends_with('(') {
        rest.find(')').map_or(line_end, |at| at + 1)
    } else {
        line_end
    };
    one_line(rest[..end].split(';').next().unwrap_or_default()).replace('`', "")
}

/// Returns the last name in an operation, which is the table or the column that goes.
fn target_name(code: &str) -> Option<&str> {
    words(code).filter(|word| !["cascade", "restrict", "if", "exists"].contains(word)).last()
}

/// Returns the file's text with its comments and down steps blanked, or `None` if it is not code.
fn up_steps(file: Target<'_>) -> Option<String> {
    let text = file.text.text();
    let lexed = lex(file.path, text).into_iter().find(|lexed| lexed.text.len() == text.len())?;
    let mut bytes = text.as_bytes().to_vec();
    let comments = lexed.strings_and_comments.into_iter().filter(|range| is_comment(text, range));
    let is_sql = extension(file.path) == "sql";
    for range in comments.chain(down_steps(file.text, is_sql)) {
        bytes[range].fill(b' ');
    }
    String::from_utf8(bytes).ok()
}

/// Tells a comment or a docstring from a string, which may hold SQL.
fn is_comment(text: &str, range: &Range<usize>) -> bool {
    let span = &text[range.clone()];
    if span.starts_with("\"\"\"") || span.starts_with("'''") {
        return !text[..range.start].trim_end().ends_with(['(', ',', '=', '[', '+']);
    }
    ["#", "//", "/*", "--", "<!--"].iter().any(|mark| span.starts_with(mark))
}

fn down_steps(lines: &Lines, is_sql: bool) -> Vec<Range<usize>> {
    let text = lines.text();
    let mut steps = Vec::new();
    let mut from = 0;
    while let Some(found) = DOWN_STEP.captures_at(text, from) {
        let marker = found.get_match();
        from = match (found.name("section").is_some(), is_sql) {
            (true, true) => UP_SECTION.find_at(text, marker.end()).map_or(text.len(), |up| up.start()),
            (false, false) => block_end(lines, marker.start()).max(marker.end()),
            _ => marker.end(),
        };
        steps.push(marker.start()..from);
    }
    steps
}

/// Returns the offset of the next line of code that is indented no more than the line at `start`.
fn block_end(lines: &Lines, start: usize) -> usize {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let first = lines.line_at(start);
    let level = indent(lines.line(first));
    // SQL in a string may stand at the margin.
    let is_sql = |line: &str| {
        words(line).next().is_some_and(|word| {
            ["DROP", "ALTER", "DELETE", "TRUNCATE", "CREATE"].iter().any(|verb| word.eq_ignore_ascii_case(verb))
        })
    };
    let ends_block = |line: &str| indent(line) <= level && words(line).next().is_some() && !is_sql(line);
    let next = (first + 1..=lines.count()).find(|number| ends_block(lines.line(*number))).unwrap_or(lines.count() + 1);
    lines.span(1, next - 1).len()
}
