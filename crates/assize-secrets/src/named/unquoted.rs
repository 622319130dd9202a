//! Values without quotes: where they end, and whether they are literals or code.

use std::ops::Range;

use super::assignments::Place;
use super::expressions::{Start, literals};
use super::names::{self, ENDINGS, Kind, is_secret_word, words};
use super::strings::literal_at;
use super::templates::is_template;
use super::{Form, Value};
use crate::bytes::{is_blank, is_line_end, is_quote, line_end, run_end, skip_blanks, text_before, trimmed};
use crate::layers::encoded;
use crate::{Syntax, looks};

/// In a longer run without a space, such as minified code, only the letters and digits at its start are read.
pub(super) const LONGEST_WORD: usize = 256;
const MOST_LINES: usize = 200;

/// What stands before the name on its line, if that is short.
fn lead<'t>(place: &Place<'t>) -> Option<&'t str> {
    let before = text_before(place.text, place.name.start, LONGEST_WORD);
    let line = match before.rfind(['\n', '\r']) {
        Some(line_break) => &before[line_break + 1..],
        None if before.len() == place.name.start => before,
        None => return None,
    };
    // The name may be the end of a path, as in `spring.datasource.password`.
    Some(line.trim_end_matches(|letter: char| letter.is_ascii_alphanumeric() || "._-/:[]\"'".contains(letter)))
}

/// Whether the name starts its line, after any indentation, comment mark, dash of a list or `export`.
fn starts_line(place: &Place<'_>) -> bool {
    lead(place).is_some_and(|lead| {
        let word = lead.trim_matches([' ', '\t', '#', ';', '-', '\u{feff}']);
        ["", "export", "set"].contains(&word)
    })
}

/// The value in a line of a settings file, `name = value`, whose operator is at `at`.
pub(super) fn setting(place: &Place<'_>, at: usize) -> Option<Vec<Value>> {
    let bytes = place.bytes();
    let is_setting = place.syntax == Syntax::Settings && !place.is_in_string && starts_line(place);
    if !is_setting || !matches!(bytes.get(at), Some(b'=' | b':')) || bytes[at..].starts_with(b"://") {
        return None;
    }
    if let Some(values) = on_next_lines(place, at + 1) {
        return Some(values);
    }
    let value = rest_of_line(bytes, at + 1);
    let written = &place.text[value.clone()];
    let is_whole_literal = literal_at(bytes, value.start).is_some_and(|literal| {
        is_quote(bytes[value.start]) && (literal.end >= value.end || b" \t,;".contains(&bytes[literal.end]))
    });
    let is_list = (written.starts_with("[\"") || written.starts_with("['")) && written.ends_with(']');
    if is_whole_literal || is_list || is_call(written) {
        return Some(literals(place.text, value.start, Start::Value));
    }

    let mut values = vec![Value::on_one_line(value.clone(), Form::Unquoted)];
    match written.split_once(' ') {
        // In a script, `PASSWORD=value command` sets a variable for one command.
        Some((first, _)) if value.start == place.name.end + 1 && bytes[at] == b'=' && !is_template(written) => {
            values.push(Value::on_one_line(value.start..value.start + first.len(), Form::Unquoted));
        }
        // YAML names a value with `&anchor value`.
        Some((anchor, _)) if anchor.strip_prefix('&').is_some_and(looks::is_name) => {
            let rest = trimmed(bytes, value.start + anchor.len()..value.end);
            values = vec![quoted_or_not(bytes, rest)];
        }
        _ => {}
    }
    Some(values)
}

/// From `from` to the end of the line or its comment.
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

/// Settings files hold scripts too. `read_token()` and `os.environ["A"]` are code there, and `Tiger(blue)` is not.
fn is_call(value: &str) -> bool {
    let Some((callee, arguments)) = value.split_once(['(', '[']) else { return false };
    let callee = callee.trim_start_matches("await ");
    let is_function = callee.contains(['.', '_']) || arguments.starts_with([')', '"', '\'']);
    is_function && callee.len() > 2 && looks::is_name(callee) && value.trim_end_matches(';').ends_with([')', ']'])
}

/// The value below `name:`, if that line has nothing more but the mark of a YAML block or a backslash.
pub(super) fn on_next_lines(place: &Place<'_>, after_operator: usize) -> Option<Vec<Value>> {
    let bytes = place.bytes();
    let mark = skip_blanks(bytes, after_operator);
    let mark_length = match bytes[mark..] {
        [b'|' | b'>', b'-' | b'+', ..] => 2,
        [b'|' | b'>' | b'\\', ..] => 1,
        _ => 0,
    };
    if !is_line_end(bytes, mark + mark_length) {
        return None;
    }
    let lines = indented_lines(place, line_end(bytes, mark));
    let is_block = mark_length > 0 && bytes[mark] != b'\\';
    let first = run_end(bytes, mark + mark_length, |byte| byte.is_ascii_whitespace());

    if place.syntax == Syntax::Settings && is_block {
        return Some(vec![Value { lines, form: Form::Unquoted }]);
    }
    if place.syntax == Syntax::Settings && bytes[first..].starts_with(b"- ") {
        let items = lines.into_iter().take_while(|line| bytes[line.clone()].starts_with(b"- "));
        let items = items.map(|line| rest_of_line(bytes, line.start + 2));
        let is_mapping = |item: &Range<usize>| place.text[item.clone()].contains(": ") || bytes[item.end - 1] == b':';
        return Some(items.filter(|item| !is_mapping(item)).map(|item| quoted_or_not(bytes, item)).collect());
    }
    // What starts the next line may be the next name.
    if let Some(literal) = literal_at(bytes, first) {
        let is_name = matches!(bytes.get(skip_blanks(bytes, literal.end)), Some(b':' | b'='));
        let is_docstring = bytes[first..].starts_with(b"\"\"\"");
        return Some(if is_name || is_docstring { Vec::new() } else { literals(place.text, first, Start::Value) });
    }
    let word = first..run_end(bytes, first, |byte| !byte.is_ascii_whitespace() && !is_quote(byte));
    let written = &place.text[word.clone()];
    let stands_alone = is_line_end(bytes, word.end) || b"#\"".contains(&bytes[skip_blanks(bytes, word.end)]);
    if !stands_alone || written.ends_with(':') || written.trim_end_matches('=').contains('=') {
        return Some(Vec::new());
    }
    let is_indented = lines.first().is_some_and(|line| line.start == first) && !written.starts_with(['#', '[']);
    let form = if place.syntax == Syntax::Settings && is_indented { Form::Unquoted } else { Form::MaybeCode };
    let wrapped = Some(encoded::wrapped_lines(bytes, first)).filter(|lines| lines[0] == word);
    Some(vec![Value { lines: wrapped.unwrap_or_else(|| vec![word]), form }])
}

/// The lines after `from` that belong to the name: those indented deeper, and the items of a list below it.
fn indented_lines(place: &Place<'_>, mut from: usize) -> Vec<Range<usize>> {
    let bytes = place.bytes();
    let name_depth = lead(place).map_or(0, str::len);
    let mut lines = Vec::new();
    while lines.len() < MOST_LINES {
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

/// The word after an operator, anywhere in a line. `is_tight` says that it is written `name=value`.
pub(super) fn word(place: &Place<'_>, after_operator: usize, is_tight: bool) -> Option<Value> {
    let bytes = place.bytes();
    let mut start = skip_blanks(bytes, after_operator);
    let is_tight = is_tight && start == after_operator;
    if place.syntax == Syntax::Shell
        && after_operator == place.name.end + 1
        && !is_tight
        && bytes[place.name.end] == b'='
    {
        // `PASSWORD= command` sets nothing.
        return None;
    }
    if literal_at(bytes, start).is_some() {
        return None;
    }
    let scheme =
        ["Bearer ", "Basic ", "Token ", "token "].into_iter().find(|it| bytes[start..].starts_with(it.as_bytes()));
    start += scheme.map_or(0, str::len);
    let range = start..word_end(place, start, is_tight);
    let value = &place.text[range.clone()];

    let name = &place.text[place.name.clone()];
    let is_variable = is_tight && !name.contains(|letter: char| letter.is_ascii_lowercase());
    let is_passed_on = matches!(bytes.get(range.end), Some(b',' | b')' | b'(' | b'['));
    let is_last = is_line_end(bytes, range.end) || place.syntax == Syntax::Settings;
    let is_literal = match place.syntax {
        _ if scheme.is_some() || name.starts_with('-') => true,
        Syntax::Shell | Syntax::Settings if is_tight => !is_call(value) && !is_passed_on,
        Syntax::Shell | Syntax::Settings | Syntax::Prose if is_last => !looks_like_code(value),
        _ if is_tight && (place.is_in_string || is_variable) => !is_passed_on && !looks_like_code(value),
        _ => false,
    };
    Some(Value::on_one_line(range, if is_literal { Form::Unquoted } else { Form::MaybeCode }))
}

/// Where the word at `start` ends. Punctuation at its end belongs to what is around it.
fn word_end(place: &Place<'_>, start: usize, is_tight: bool) -> usize {
    let bytes = place.bytes();
    let near = &bytes[..bytes.len().min(start + LONGEST_WORD)];
    let is_script = matches!(place.syntax, Syntax::Shell | Syntax::Settings);
    let stops = |byte: u8| byte.is_ascii_whitespace() || is_quote(byte) || (byte == b'\\' && !is_script);
    let mut end = run_end(near, start, |byte| !stops(byte));
    if end - start == LONGEST_WORD {
        let body = run_end(bytes, start, |byte| byte.is_ascii_alphanumeric() || b"_-+/.~%".contains(&byte));
        return run_end(bytes, body, |byte| byte == b'=');
    }
    // In a URL or a connection string, `&` or `;` and a name start the next setting.
    let starts_setting = |at: &usize| {
        let name_end = run_end(near, at + 1, |byte| byte.is_ascii_alphanumeric() || b"_- ".contains(&byte));
        b";&".contains(&bytes[*at])
            && bytes.get(name_end) == Some(&b'=')
            && looks::is_name(place.text[at + 1..name_end].split(' ').next().unwrap_or_default())
            && name_end > at + 2
    };
    if is_tight && let Some(separator) = (start..end).find(starts_setting) {
        end = separator;
    }
    let count = |byte: u8, end: usize| bytes[start..end].iter().filter(|other| **other == byte).count();
    while end > start {
        let is_outside = match bytes[end - 1] {
            b',' | b';' | b'&' | b'\\' => true,
            b')' => count(b')', end) > count(b'(', end),
            b']' => count(b']', end) > count(b'[', end),
            b'}' => count(b'}', end) > count(b'{', end),
            _ => false,
        };
        if !is_outside {
            break;
        }
        end -= 1;
    }
    end
}

/// The word after a flag.
pub(super) fn argument(place: &Place<'_>, start: usize) -> Option<Value> {
    let range = start..word_end(place, start, false);
    let value = &place.text[range.clone()];
    let is_next_flag = value.strip_prefix('-').is_some_and(|rest| looks::is_name(rest.trim_start_matches('-')));
    let is_prose = value.len() < 4 && place.syntax != Syntax::Shell;
    let is_operator = !value.contains(char::is_alphanumeric);
    (!is_next_flag && !is_prose && !is_operator).then(|| Value::on_one_line(range, Form::Unquoted))
}

/// The value in `ENV NAME value`, or in a settings file's `name value`.
pub(super) fn after_keyword(place: &Place<'_>, start: usize) -> Option<Value> {
    let bytes = place.bytes();
    if place.is_in_string {
        return None;
    }
    let keyword = lead(place)?.trim().to_ascii_lowercase();
    let rest = rest_of_line(bytes, start);
    let is_one_word = !bytes[rest.clone()].iter().copied().any(is_blank);
    let is_value = match place.syntax {
        Syntax::Shell => ["env", "setenv", "setx"].contains(&keyword.as_str()) || keyword.starts_with("set -"),
        Syntax::Settings => is_one_word && (keyword.is_empty() || keyword.split(' ').any(|word| word == "login")),
        Syntax::Prose => is_one_word && keyword == "env",
        Syntax::Code => false,
    };
    let end = rest.end - usize::from(bytes[rest.clone()].ends_with(b";"));
    is_value.then(|| Value::on_one_line(rest.start..end, Form::Unquoted))
}

/// An expression with a sign that it is one: a dot, a call, an underscore, or a secret's name as a word.
fn looks_like_code(word: &str) -> bool {
    let has_sign = word.contains(['.', '(', '[', '_']) || word.starts_with(['$', '&', '*', ':', '@']);
    let is_name_of_secret = !word.contains('-') && !word.ends_with(|last: char| last.is_ascii_digit());
    looks::is_expression(word)
        && !is_typed_password(word)
        && (has_sign || (is_name_of_secret && words(word).any(is_secret_word)))
}

/// Whether a word is a literal even in a language that quotes its strings, as in a comment or a script inside one.
pub(super) fn cannot_be_code(word: &str) -> bool {
    let pieces = || word.split(|letter: char| !letter.is_ascii_alphanumeric());
    let has_random_piece = pieces().any(|piece| piece.len() >= 6 && !looks::is_made_of_words(piece));
    let is_passphrase = word.split('-').count() >= 3
        && word.split('-').all(|piece| piece.bytes().all(|byte| byte.is_ascii_alphanumeric()) && !piece.is_empty())
        && word.len() >= 12;
    let is_hex = looks::is_hex_key(word) && !word.starts_with("0x");
    is_hex || is_passphrase || is_typed_password(word) || (has_random_piece && looks::is_random(word))
}

/// Signs between letters and digits where no language has them, as in `Summer2024!Tiger` and `P@ssword`.
fn is_typed_password(word: &str) -> bool {
    let bytes = word.as_bytes();
    let is_inside = |three: &[u8]| {
        three[0].is_ascii_alphanumeric() && b"!@#".contains(&three[1]) && three[2].is_ascii_alphanumeric()
    };
    let ends_in_sign = matches!(bytes, [.., digit, b'!' | b'@' | b'#' | b'$'] if digit.is_ascii_digit());
    bytes.windows(3).any(is_inside) || ends_in_sign
}

/// Whether a value has no bracket and no operator, so that it is no longer expression.
pub(super) fn is_plain_word(value: &str) -> bool {
    value.trim_end_matches('=').bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-+/.~!@#$%^*".contains(&byte))
}

/// No digit, another secret's name as in `pkcs1.RSAPrivateKey`, or short pieces in one case as in `ctx.v2.tok_b64`.
pub(super) fn may_be_variable(value: &str) -> bool {
    let value = value.as_bytes();
    let is_plain = |piece: &[u8]| piece.iter().skip(1).filter(|byte| byte.is_ascii_uppercase()).count() <= 1;
    let pieces = || value.split(|byte| b"._-+*/".contains(byte));
    let ends_in = |&(name, _): &(&str, Kind)| name.len() > 4 && names::strip_ending(value, name).is_some();
    if !value.iter().any(u8::is_ascii_digit) || ENDINGS.iter().any(ends_in) {
        return true;
    }
    let is_constant = !value.iter().any(u8::is_ascii_lowercase);
    pieces().count() > 1 && pieces().all(|piece| piece.len() <= 10 && (is_constant || is_plain(piece)))
}
