//! Finds passwords that are given by a program's flag or an SQL phrase: `curl -u`, `mysql -p` and `IDENTIFIED BY`.

use std::ops::Range;

use memchr::memmem;

use super::names::Name;
use super::strings::literal_at;
use super::value::{Form, Value};
use crate::bytes::{is_blank, is_quote, run_end, skip_blanks};

/// How a flag takes its password.
#[derive(Clone, Copy)]
enum FlagStyle {
    /// `-p password`
    NextWord,
    /// `-ppassword`. A word after a space is not the password.
    Attached,
    /// `-u user:password`
    Login,
}

/// Each entry has the text that starts a command, the flags that take a password, and how they take it.
const COMMANDS: [(&str, &[&str], FlagStyle); 8] = [
    ("curl", &["-u", "--user", "-U", "--proxy-user"], FlagStyle::Login),
    ("mysql", &["-p"], FlagStyle::Attached),
    ("mariadb", &["-p"], FlagStyle::Attached),
    ("sshpass", &["-p"], FlagStyle::NextWord),
    (" login", &["-p"], FlagStyle::NextWord),
    ("mongo", &["-p"], FlagStyle::NextWord),
    ("sqlcmd", &["-P"], FlagStyle::NextWord),
    ("redis-cli", &["-a"], FlagStyle::NextWord),
];
/// Only this much of a command is read.
const MAX_COMMAND_BYTES: usize = 2048;

pub(super) fn read<'t>(text: &'t str, on_value: &mut impl FnMut(Name<'t>, Value)) {
    let bytes = text.as_bytes();
    for (program, flags, style) in COMMANDS {
        let mut read_to = 0;
        for at in memmem::find_iter(bytes, program) {
            if at < read_to {
                continue;
            }
            let words = words_of_command(text, at);
            read_to = words.last().map_or(at, |word| word.end);
            let password_at = |index: usize| password_of(text, &words[index], words.get(index + 1), flags, style);
            if let Some(password) = (0..words.len()).find_map(password_at) {
                on_value(Name::PASSWORD, Value::on_one_line(password, Form::Unquoted));
            }
        }
    }
    for phrase in ["IDENTIFIED ", "identified "] {
        for at in memmem::find_iter(bytes, phrase) {
            if let Some(value) = identified_by(bytes, at + phrase.len()) {
                on_value(Name::PASSWORD, value);
            }
        }
    }
}

/// Returns the arguments of the command at `start`, without their quotes. The command may be a list of strings in code.
fn words_of_command(text: &str, start: usize) -> Vec<Range<usize>> {
    let bytes = &text.as_bytes()[..text.floor_char_boundary(start + MAX_COMMAND_BYTES)];
    let in_word = |byte: u8| !byte.is_ascii_whitespace() && !is_quote(byte);
    let mut words = Vec::new();
    let mut at = run_end(bytes, skip_blanks(bytes, start), in_word);
    // In `"curl", "-u"` this quote closes the program's name.
    at += usize::from(bytes.get(at).copied().is_some_and(is_quote));
    loop {
        at = run_end(bytes, at, |byte| is_blank(byte) || byte == b',');
        match bytes[at..] {
            [b'\\', b'\n' | b'\r', ..] => at = run_end(bytes, at + 1, |byte| byte.is_ascii_whitespace()),
            [] | [b'|' | b';' | b'&', ..] => return words,
            [first, ..] if first.is_ascii_whitespace() => return words,
            _ => {
                let literal = literal_at(bytes, at).filter(|literal| !text[literal.content.clone()].contains('\n'));
                let end = literal.as_ref().map_or_else(|| run_end(bytes, at, in_word), |literal| literal.end);
                if end == at {
                    return words;
                }
                words.push(literal.map_or(at..end, |literal| literal.content));
                at = end;
            }
        }
    }
}

/// Returns the password, if `word` is one of `flags`. `next` is the word after it.
fn password_of(
    text: &str,
    word: &Range<usize>,
    next: Option<&Range<usize>>,
    flags: &[&str],
    style: FlagStyle,
) -> Option<Range<usize>> {
    let argument = flags.iter().find_map(|flag| argument_of(text, word, next, flag, style))?;
    let halves = text[argument.clone()].split_once(':');
    match style {
        FlagStyle::Login => {
            let (user, password) = halves?;
            // Some services take an API key as the user, with no password.
            if password.is_empty() && user.len() >= 16 {
                return Some(argument.start..argument.start + user.len());
            }
            Some(argument.end - password.len()..argument.end)
        }
        FlagStyle::NextWord | FlagStyle::Attached => {
            let is_port = |half: &str| half.parse::<u16>().is_ok();
            let is_port_mapping = halves.is_some_and(|(host, container)| is_port(host) && is_port(container));
            if is_port_mapping { None } else { Some(argument) }
        }
    }
}

/// Returns the argument of `flag`, if `word` is that flag. The argument is the rest of `word`, or else `next`.
fn argument_of(
    text: &str,
    word: &Range<usize>,
    next: Option<&Range<usize>>,
    flag: &str,
    style: FlagStyle,
) -> Option<Range<usize>> {
    let written = &text[word.clone()];
    let is_short = !flag.starts_with("--");
    // Short flags may be joined, as in `-sSu`.
    let ends_group = is_short
        && matches!(style, FlagStyle::Login)
        && written.strip_prefix('-').is_some_and(|group| group.bytes().all(|byte| byte.is_ascii_alphabetic()))
        && written.ends_with(&flag[1..]);
    if written == flag || ends_group {
        let next = next?;
        // In `-p'password'`, the quote starts a new word although no space comes before it.
        let is_attached = next.start <= word.end + 1 && !text[word.end..].starts_with(' ');
        if matches!(style, FlagStyle::Attached) && !is_attached {
            return None;
        }
        return Some(next.clone());
    }
    if matches!(style, FlagStyle::NextWord) {
        return None;
    }
    let rest = written.strip_prefix(flag)?;
    let rest = if is_short { rest } else { rest.strip_prefix('=')? };
    Some(word.end - rest.len()..word.end)
}

/// Reads the password in `BY 'password'` or `WITH plugin BY 'password'`. Oracle writes it without quotes.
fn identified_by(bytes: &[u8], mut at: usize) -> Option<Value> {
    for _ in 0..3 {
        let start = skip_blanks(bytes, at);
        at = run_end(bytes, start, |byte| byte.is_ascii_graphic() && !b"'\"".contains(&byte));
        if !bytes[start..at].eq_ignore_ascii_case(b"by") {
            continue;
        }
        let value = skip_blanks(bytes, at);
        if let Some(literal) = literal_at(bytes, value)
            && bytes[value] != b'`'
        {
            return Some(literal.into_value(bytes, Form::Quoted));
        }
        let word = value..run_end(bytes, value, |byte| byte.is_ascii_graphic() && !b";'\"".contains(&byte));
        return (&bytes[start..at] == b"BY").then(|| Value::on_one_line(word, Form::Unquoted));
    }
    None
}
