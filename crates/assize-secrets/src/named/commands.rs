//! Passwords that a program's own flag or an SQL phrase names: `curl -u`, `mysql -p` and `IDENTIFIED BY`.

use std::ops::Range;

use memchr::memmem;

use super::names::Name;
use super::strings::literal_at;
use super::{Form, Value};
use crate::bytes::{is_blank, is_quote, run_end, skip_blanks};

/// How a flag takes its password.
#[derive(Clone, Copy)]
enum Takes {
    /// `-p password`
    NextWord,
    /// `-ppassword`. After a space comes something else.
    Attached,
    /// `-u user:password`
    Login,
}

/// What starts a command, and the flags of it that take a password.
const COMMANDS: [(&str, &[&str], Takes); 8] = [
    ("curl", &["-u", "--user", "-U", "--proxy-user"], Takes::Login),
    ("mysql", &["-p"], Takes::Attached),
    ("mariadb", &["-p"], Takes::Attached),
    ("sshpass", &["-p"], Takes::NextWord),
    (" login", &["-p"], Takes::NextWord),
    ("mongo", &["-p"], Takes::NextWord),
    ("sqlcmd", &["-P"], Takes::NextWord),
    ("redis-cli", &["-a"], Takes::NextWord),
];
/// How far a command is read.
const REACH: usize = 2048;

pub(super) fn read<'t>(text: &'t str, take: &mut impl FnMut(Name<'t>, Value)) {
    let bytes = text.as_bytes();
    for (program, flags, takes) in COMMANDS {
        let mut read_to = 0;
        for at in memmem::find_iter(bytes, program) {
            if at < read_to {
                continue;
            }
            let words = words_of_command(text, at);
            read_to = words.last().map_or(at, |word| word.end);
            if let Some(password) = words
                .iter()
                .enumerate()
                .find_map(|(index, word)| password_of(text, word, words.get(index + 1), flags, takes))
            {
                take(Name::PASSWORD, Value::on_one_line(password, Form::Unquoted));
            }
        }
    }
    for phrase in ["IDENTIFIED ", "identified "] {
        for at in memmem::find_iter(bytes, phrase) {
            if let Some(value) = identified_by(bytes, at + phrase.len()) {
                take(Name::PASSWORD, value);
            }
        }
    }
}

/// The words from `start` to the end of the command, without their quotes. It may be a list of strings in code.
fn words_of_command(text: &str, start: usize) -> Vec<Range<usize>> {
    let bytes = &text.as_bytes()[..text.floor_char_boundary(start + REACH)];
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

fn password_of(
    text: &str,
    word: &Range<usize>,
    next: Option<&Range<usize>>,
    flags: &[&str],
    takes: Takes,
) -> Option<Range<usize>> {
    let written = &text[word.clone()];
    let argument = flags.iter().find_map(|flag| {
        let is_short = !flag.starts_with("--");
        // Short flags may be joined, as in `-sSu`.
        let ends_group = is_short
            && matches!(takes, Takes::Login)
            && written.strip_prefix('-').is_some_and(|group| group.bytes().all(|byte| byte.is_ascii_alphabetic()))
            && written.ends_with(&flag[1..]);
        if written == *flag || ends_group {
            // The quote in `-p'password'` starts a word of its own.
            let is_attached = next.is_some_and(|next| next.start <= word.end + 1 && !text[word.end..].starts_with(' '));
            return next.filter(|_| is_attached || !matches!(takes, Takes::Attached)).cloned();
        }
        let rest = written.strip_prefix(flag)?;
        let rest = if is_short { rest } else { rest.strip_prefix('=')? };
        (!matches!(takes, Takes::NextWord)).then(|| word.end - rest.len()..word.end)
    })?;
    match takes {
        Takes::Login => {
            let (user, password) = text[argument.clone()].split_once(':')?;
            // Some services take a key as the user, and no password.
            let key = argument.start..argument.start + user.len();
            Some(if password.is_empty() && user.len() >= 16 {
                key
            } else {
                argument.end - password.len()..argument.end
            })
        }
        Takes::NextWord | Takes::Attached => {
            let is_ports = text[argument.clone()]
                .split_once(':')
                .is_some_and(|(a, b)| [a, b].iter().all(|port| port.parse::<u16>().is_ok()));
            (!is_ports).then_some(argument)
        }
    }
}

/// The password in `BY 'password'` or `WITH plugin BY 'password'`. Oracle writes it without quotes.
fn identified_by(bytes: &[u8], mut at: usize) -> Option<Value> {
    for _ in 0..3 {
        let start = skip_blanks(bytes, at);
        at = run_end(bytes, start, |byte| byte.is_ascii_graphic() && !b"'\"".contains(&byte));
        if !bytes[start..at].eq_ignore_ascii_case(b"by") {
            continue;
        }
        let value = skip_blanks(bytes, at);
        if let Some(literal) = literal_at(bytes, value).filter(|_| bytes[value] != b'`') {
            return Some(literal.into_value(bytes, Form::Quoted));
        }
        let word = value..run_end(bytes, value, |byte| byte.is_ascii_graphic() && !b";'\"".contains(&byte));
        return (&bytes[start..at] == b"BY").then(|| Value::on_one_line(word, Form::Unquoted));
    }
    None
}
