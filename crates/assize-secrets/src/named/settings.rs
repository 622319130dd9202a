//! Reads values that fill the rest of a line, or the lines below their name, as in settings files.

use std::ops::Range;

use super::code::is_call;
use super::expressions::{Start, literals};
use super::site::NameSite;
use super::strings::literal_at;
use super::value::{Form, Value};
use crate::bytes::{is_blank, is_line_end, is_quote, line_end, run_end, skip_blanks, text_before, trimmed};
use crate::layers::encoded;
use crate::looks::is_template;
use crate::{Syntax, looks};

/// A name that is further than this from the start of its line is not a setting.
const MAX_LINE_PREFIX_LEN: usize = 256;
const MAX_LINES: usize = 200;

/// Returns the text before the name on its line, or `None` if that text is too long.
fn line_prefix<'t>(site: &NameSite<'t>) -> Option<&'t str> {
    let before = text_before(site.text, site.name.start, MAX_LINE_PREFIX_LEN);
    let line = match before.rfind(['\n', '\r']) {
        Some(line_break) => &before[line_break + 1..],
        None if before.len() == site.name.start => before,
        None => return None,
    };
    // The name may be the end of a path, as in `spring.datasource.password`.
    Some(line.trim_end_matches(|letter: char| letter.is_ascii_alphanumeric() || "._-/:[]\"'".contains(letter)))
}

/// Whether the name starts its line, after any indentation, comment marker, list dash or `export`.
fn starts_line(site: &NameSite<'_>) -> bool {
    line_prefix(site).is_some_and(|line_prefix| {
        let word = line_prefix.trim_matches([' ', '\t', '#', ';', '-', '\u{feff}']);
        ["", "export", "set"].contains(&word)
    })
}

/// Reads the value in a settings file's `name = value` line, whose operator is at `at`.
pub(super) fn on_this_line(site: &NameSite<'_>, at: usize) -> Option<Vec<Value>> {
    let bytes = site.bytes();
    let is_setting = site.syntax == Syntax::Settings && !site.is_in_string && starts_line(site);
    if !is_setting || !matches!(bytes.get(at), Some(b'=' | b':')) || bytes[at..].starts_with(b"://") {
        return None;
    }
    if let Some(values) = on_next_lines(site, at + 1) {
        return Some(values);
    }
    let value = rest_of_line(bytes, at + 1);
    let written = &site.text[value.clone()];
    let is_whole_literal = literal_at(bytes, value.start).is_some_and(|literal| {
        is_quote(bytes[value.start]) && (literal.end >= value.end || b" \t,;".contains(&bytes[literal.end]))
    });
    let is_list = (written.starts_with("[\"") || written.starts_with("['")) && written.ends_with(']');
    if is_whole_literal || is_list || is_call(written) {
        return Some(literals(site.text, value.start, Start::Value));
    }

    let mut values = vec![Value::on_one_line(value.clone(), Form::Unquoted)];
    match written.split_once(' ') {
        // In a script, `PASSWORD=value command` sets a variable for one command.
        Some((first, _)) if value.start == site.name.end + 1 && bytes[at] == b'=' && !is_template(written) => {
            values.push(Value::on_one_line(value.start..value.start + first.len(), Form::Unquoted));
        }
        // YAML names a value with `&anchor value`, and gives it a type with `!!str value`.
        Some((anchor, _)) if anchor == "!!str" || anchor.strip_prefix('&').is_some_and(looks::is_name) => {
            let rest = trimmed(bytes, value.start + anchor.len()..value.end);
            values = vec![quoted_or_not(bytes, rest)];
        }
        _ => {}
    }
    Some(values)
}

/// Returns the text from `from` to the end of the line or the start of a comment, trimmed.
fn rest_of_line(bytes: &[u8], from: usize) -> Range<usize> {
    let line = trimmed(bytes, from..line_end(bytes, from));
    if bytes[line.clone()].starts_with(b"# ") {
        return line.start..line.start;
    }
    let comment = bytes[line.clone()].windows(2).position(|pair| is_blank(pair[0]) && b"#;".contains(&pair[1]));
    trimmed(bytes, line.start..comment.map_or(line.end, |offset| line.start + offset))
}

fn quoted_or_not(bytes: &[u8], range: Range<usize>) -> Value {
    match literal_at(bytes, range.start) {
        Some(literal) if is_quote(bytes[range.start]) => literal.into_value(bytes, Form::Quoted),
        _ => Value::on_one_line(range, Form::Unquoted),
    }
}

/// Reads the value below `name:`, if the rest of the name's line is empty, a YAML block marker or a backslash.
pub(super) fn on_next_lines(site: &NameSite<'_>, after_operator: usize) -> Option<Vec<Value>> {
    let bytes = site.bytes();
    let marker = skip_blanks(bytes, after_operator);
    let marker_length = match bytes[marker..] {
        [b'|' | b'>', b'-' | b'+', ..] => 2,
        [b'|' | b'>' | b'\\', ..] => 1,
        _ => 0,
    };
    if !is_line_end(bytes, marker + marker_length) {
        return None;
    }
    let lines = indented_lines(site, line_end(bytes, marker));
    let is_block = marker_length > 0 && bytes[marker] != b'\\';
    let first = run_end(bytes, marker + marker_length, |byte| byte.is_ascii_whitespace());

    if site.syntax == Syntax::Settings && is_block {
        return Some(vec![Value { lines, form: Form::Unquoted }]);
    }
    if site.syntax == Syntax::Settings && bytes[first..].starts_with(b"- ") {
        let items = lines.into_iter().take_while(|line| bytes[line.clone()].starts_with(b"- "));
        let items = items.map(|line| rest_of_line(bytes, line.start + 2));
        let is_mapping = |item: &Range<usize>| site.text[item.clone()].contains(": ") || bytes[item.end - 1] == b':';
        return Some(items.filter(|item| !is_mapping(item)).map(|item| quoted_or_not(bytes, item)).collect());
    }
    // A literal at the start of the next line may be the next name, and not a value.
    if let Some(literal) = literal_at(bytes, first) {
        let is_name = matches!(bytes.get(skip_blanks(bytes, literal.end)), Some(b':' | b'='));
        let is_docstring = bytes[first..].starts_with(b"\"\"\"");
        return Some(if is_name || is_docstring { Vec::new() } else { literals(site.text, first, Start::Value) });
    }
    let word = first..run_end(bytes, first, |byte| !byte.is_ascii_whitespace() && !is_quote(byte));
    let written = &site.text[word.clone()];
    let stands_alone = is_line_end(bytes, word.end) || b"#\"".contains(&bytes[skip_blanks(bytes, word.end)]);
    if !stands_alone || written.ends_with(':') || written.trim_end_matches('=').contains('=') {
        return Some(Vec::new());
    }
    let is_indented = lines.first().is_some_and(|line| line.start == first) && !written.starts_with(['#', '[']);
    let form = if site.syntax == Syntax::Settings && is_indented { Form::Unquoted } else { Form::MaybeCode };
    let wrapped = encoded::wrapped_lines(bytes, first);
    let lines = if wrapped[0] == word { wrapped } else { vec![word] };
    Some(vec![Value { lines, form }])
}

/// Returns the lines after `from` that belong to the name: lines indented deeper, and the items of a list below it.
fn indented_lines(site: &NameSite<'_>, mut from: usize) -> Vec<Range<usize>> {
    let bytes = site.bytes();
    let name_depth = line_prefix(site).map_or(0, str::len);
    let mut lines = Vec::new();
    while lines.len() < MAX_LINES {
        let start = from + if bytes[from..].starts_with(b"\r\n") { 2 } else { 1 };
        if start >= bytes.len() {
            break;
        }
        from = line_end(bytes, start);
        let line = trimmed(bytes, start..from);
        let depth = line.start - start;
        let is_item = depth == name_depth && bytes[line.clone()].starts_with(b"- ");
        if !line.is_empty() && depth <= name_depth && !is_item {
            break;
        }
        lines.push(line);
    }
    lines
}

/// Reads the value in `ENV NAME value`, or in a settings file's `name value`.
pub(super) fn after_keyword(site: &NameSite<'_>, start: usize) -> Option<Value> {
    let bytes = site.bytes();
    if site.is_in_string {
        return None;
    }
    let keyword = line_prefix(site)?.trim().to_ascii_lowercase();
    let rest = rest_of_line(bytes, start);
    let is_one_word = !bytes[rest.clone()].iter().copied().any(is_blank);
    // Examples are `SetEnv`, `proxy_set_header` and `aws configure set`.
    let is_set_command =
        keyword.rsplit(' ').next().is_some_and(|last| last == "setenv" || last.split('_').any(|word| word == "set"));
    let is_value = match site.syntax {
        Syntax::Shell | Syntax::Settings if is_set_command && is_one_word => true,
        Syntax::Shell => ["env", "setenv", "setx"].contains(&keyword.as_str()) || keyword.starts_with("set -"),
        Syntax::Settings => is_one_word && (keyword.is_empty() || keyword.split(' ').any(|word| word == "login")),
        Syntax::Prose => is_one_word && keyword == "env",
        Syntax::Code | Syntax::Translations => false,
    };
    let end = rest.end - usize::from(bytes[rest.clone()].ends_with(b";"));
    is_value.then(|| Value::on_one_line(rest.start..end, Form::Unquoted))
}
