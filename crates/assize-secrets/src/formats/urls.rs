//! Passwords in URLs.

use std::ops::Range;

use crate::bytes::{is_quote, run_end, text_before};
use crate::named::{Strength, readable};
use crate::search::Match;
use crate::{SecretRule, Severity, looks};

pub(crate) const RULE: SecretRule = SecretRule {
    id: "secret/url-password",
    title: "Password in a URL",
    severity: Severity::Warning,
    shape: "scheme://user:password@host, with a password that is no placeholder",
};

const SHORTEST_REPORTED: usize = 6;
const LONGEST_LOGIN: usize = 4096;
const LONGEST_PASSWORD: usize = 256;
const RESERVED_ENDINGS: [&str; 5] = [".test", ".invalid", ".local", ".localhost", ".docker.internal"];

/// The parts of `user:password@host`.
struct Login<'t> {
    user: &'t str,
    password: Range<usize>,
    host: &'t str,
}

pub(super) fn find(text: &str) -> Vec<Match> {
    let places = |sign| memchr::memmem::find_iter(text.as_bytes(), sign);
    let in_urls = places("://").filter_map(|at| password_after(text, at + "://".len()));
    in_urls.chain(places("@tcp(").filter_map(|at| password_before(text, at))).collect()
}

/// The password in `user:password@tcp(host)`, as Go's MySQL driver writes an address.
fn password_before(text: &str, end: usize) -> Option<Match> {
    let near = text_before(text, end, LONGEST_PASSWORD);
    let login = near.rsplit([' ', '\t', '\n', '"', '\'', '`']).next()?;
    let (_, password) = login.rsplit("://").next()?.split_once(':')?;
    let is_hidden = !readable::stays_readable(password, "", Strength::Strong);
    is_hidden.then(|| Match::new(std::iter::once(end - password.len()..end).collect(), None))
}

fn password_after(text: &str, start: usize) -> Option<Match> {
    let Some(Login { user, password: range, host }) = login_at(text, start) else { return token_at(text, start) };
    let password = &text[range.clone()];
    let is_real = password.len() >= SHORTEST_REPORTED
        && !password.contains('/')
        && (looks::is_random(password) || (password != user && is_remote(host) && !looks::is_stand_in(password)));
    if !is_real && readable::stays_readable(password, "", Strength::Strong) {
        return None;
    }
    Some(Match::new(vec![range.clone()], is_real.then(|| RULE.at(range))))
}

/// The token in `https://token@host`.
fn token_at(text: &str, start: usize) -> Option<Match> {
    let end = run_end(text.as_bytes(), start, |byte| byte.is_ascii_alphanumeric() || b"_-.%".contains(&byte));
    let is_token = text[end..].starts_with('@') && end - start >= 16 && readable::looks_secret(&text[start..end]);
    is_token.then(|| Match::new(std::iter::once(start..end).collect(), None))
}

fn login_at(text: &str, start: usize) -> Option<Login<'_>> {
    let near = &text.as_bytes()[..text.len().min(start + LONGEST_LOGIN)];
    let in_url = |byte: u8| byte.is_ascii_graphic() && byte != b'\\' && !is_quote(byte);
    let mut end = run_end(near, start, |byte| in_url(byte) && byte != b'/');
    let (user, after_user) = text[start..end].split_once(':')?;
    // A slash in a password should be escaped, and often is not. After a port, it starts the path.
    let is_port = after_user.starts_with(['$', '{', '%']) || after_user.bytes().all(|byte| byte.is_ascii_digit());
    if !text[start..end].contains('@') && !is_port && !user.starts_with('[') {
        end = run_end(near, end, |byte| in_url(byte) && byte != b':');
    }
    let (login, host) = text[start..end].rsplit_once('@')?;
    let (user, password) = login.split_once(':')?;
    let host = &host[..run_end(host.as_bytes(), 0, |byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte))];
    let from = start + user.len() + 1;
    Some(Login { user, password: from..from + password.len(), host })
}

fn is_remote(host: &str) -> bool {
    let host = host.to_ascii_lowercase();
    host.contains('.')
        && !host.contains("example")
        && !host.starts_with("127.")
        && host != "0.0.0.0"
        && !RESERVED_ENDINGS.iter().any(|ending| host.ends_with(ending))
}
