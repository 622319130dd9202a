//! Finds the comments and attributes that tell a checker to overlook something.

use std::ops::Range;
use std::sync::LazyLock;

use assize_core::text::Lines;
use assize_syntax::{Comment, comments, lex};
use regex::Regex;

use crate::regex;

/// Most directives have the form `tool: verb` or `tool-verb`, so a tool that is not named here is covered too.
/// Taking a plain comment for a directive does no harm, since only a scratch copy loses it.
static IN_COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"(?xim-u)
        (?: ^ | [\#/*;%] | -- ) [\ \t]* (?<prefixed>
            @? [\w-]+ (?: :[\ \t]* | - )
                (?: (?<closing> enable | restore | on ) | disable | ignore | skip | suppress | allow | off
                  | noqa | nocheck | expect-error | file-ignore ) \b
          | (?: shellcheck | hadolint | resharper ) [\ \t]+ (?: disable | ignore ) \b
          | (?: mypy | pyright ) : [\ -~]* \b (?: ignore | disable | allow | no | false | none | basic ) \b
          | ignore (?: _for_file )? :
          | eslint \s [\s!-~]*? : [\s\["']* (?: off | warn | 0 | 1 ) \b
          | globals? [\ \t]+ [\w$]+ [\ \t]* (?: [,:] | \*/ )
          | noinspection \b | \$FlowFixMe | \$FlowExpectedError )
        | \b (?<anywhere> (?<end> nolintend ) | noqa | nosec | nolint\w* | nosem(?:grep)? | nosonar ) \b"#,
    )
});

static IN_CODE: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"(?xm)
        \#!? \s* \[ \s* (?: cfg_attr \s* \( [^\]]*? , \s* )? (?: allow | expect ) \s* \(
            (?: "[^"]*" | [^()"] )* \) [\s,]* \)? \s* \]
        | @ (?: file: )? Suppress (?: Warnings | FBWarnings | Lint )? \s* \( (?: "[^"]*" | [^()"] )* \)
        | \[ (?: [A-Za-z.]+ \. )? SuppressMessage \s* \( (?: "[^"]*" | [^()"] )* \) \]
        | \# [\ \t]* pragma [\ \t]+
            (?: warning [\ \t(]+ (?: disable | suppress ) | (?: GCC | clang ) [\ \t]+ diagnostic [\ \t]+ ignored ) [^\r\n]*
        | @ (?: typing\. )? no_type_check \b"#,
    )
});

/// One directive, with whatever follows it in its comment.
pub(super) struct Directive {
    pub bytes: Range<usize>,
    pub line: u32,
    /// Whether it is an attribute or a pragma, and not in a comment.
    pub is_code: bool,
    /// Whether it ends what an earlier directive began, as `eslint-enable` does.
    pub is_closing: bool,
    /// The bytes of the whole comment, if that holds nothing else.
    pub whole_comment: Option<Range<usize>>,
    /// Whether code precedes it on its line.
    pub is_trailing: bool,
}

/// Whether `text` may hold a directive. It is far cheaper than parsing.
pub(super) fn may_have_any(text: &str) -> bool {
    IN_COMMENT.is_match(text) || IN_CODE.is_match(text)
}

/// Returns the directives of a file, in order. What a string holds is no directive.
pub(super) fn find(path: &str, lines: &Lines) -> Vec<Directive> {
    let text = lines.text();
    if !may_have_any(text) {
        return Vec::new();
    }
    let mut found: Vec<Directive> =
        comments(path, text).iter().filter_map(|comment| in_comment(comment, lines)).collect();
    if IN_CODE.is_match(text)
        && let Some(lexed) = lex(path, text).first()
        && lexed.text == text
    {
        let spans = &lexed.strings_and_comments;
        for attribute in IN_CODE.find_iter(text) {
            let next_span = spans.get(spans.partition_point(|span| span.end <= attribute.start()));
            if !next_span.is_some_and(|span| span.contains(&attribute.start())) {
                found.push(Directive {
                    bytes: attribute.range(),
                    line: lines.line_at(attribute.start()),
                    is_code: true,
                    is_closing: false,
                    whole_comment: None,
                    is_trailing: follows_code(text, attribute.start()),
                });
            }
        }
    }
    found.sort_by_key(|directive| directive.bytes.start);
    // A comment inside an attribute goes with the attribute.
    found.dedup_by(|later, earlier| later.bytes.start < earlier.bytes.end);
    found
}

fn in_comment(comment: &Comment, lines: &Lines) -> Option<Directive> {
    let text = &lines.text()[comment.bytes.clone()];
    let captures = IN_COMMENT.captures(text)?;
    let start = captures.name("prefixed").or(captures.name("anywhere"))?.start();
    let before = &text[..start];
    let opens_the_comment = !before.contains(char::is_alphanumeric);
    let content_end = ["*/", "-->", "*)"].iter().find_map(|end| text.strip_suffix(end)).unwrap_or(text).len();
    // A list of rules may go on for several lines. In the middle of a comment, those lines are about something else.
    let line_end = text[start..].find('\n').map_or(text.len(), |length| start + length);
    let end = if opens_the_comment { content_end } else { content_end.min(line_end) };
    let end = start + text.get(start..end)?.trim_end().len();
    let offset = comment.bytes.start;
    Some(Directive {
        bytes: offset + start..offset + end,
        line: lines.line_at(offset + start),
        is_code: false,
        is_closing: captures.name("closing").or(captures.name("end")).is_some(),
        whole_comment: opens_the_comment.then(|| comment.bytes.clone()),
        is_trailing: !before.contains('\n') && comment.follows_code,
    })
}

fn follows_code(text: &str, offset: usize) -> bool {
    text[..offset].trim_end_matches([' ', '\t', '\u{feff}']).ends_with(|last| last != '\n')
}
