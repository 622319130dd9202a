//! Finds passwords and tokens in URLs.

use std::ops::Range;

use crate::bytes::{is_quote, run_end, text_before};
use crate::matches::Match;
use crate::named::names::Strength;
use crate::named::readable;
use crate::secret::URL_PASSWORD_ID;
use crate::{SecretRule, Severity, looks};

pub(crate) const RULE: SecretRule = SecretRule {
    id: URL_PASSWORD_ID,
    title: "Password in a URL",
    severity: Severity::Warning,
    shape: "scheme://user:password@host, with a password that is no placeholder",
};

const MIN_REPORTED_LEN: usize = 6;
const MAX_LOGIN_LEN: usize = 4096;
const MAX_PASSWORD_LEN: usize = 256;
const LOCAL_DOMAINS: [&str; 5] = [".test", ".invalid", ".local", ".localhost", ".docker.internal"];

/// The parts of `user:password@host`.
struct Login<'t> {
    user: &'t str,
    password: Range<usize>,
    host: &'t str,
}

pub(super) fn find(text: &str) -> Vec<Match> {
    let offsets_of = |marker| memchr::memmem::find_iter(text.as_bytes(), marker);
    let in_urls = offsets_of("://").filter_map(|at| password_after(text, at + "://".len()));
    let in_mysql_addresses = offsets_of("@tcp(").filter_map(|at| password_before(text, at));
    in_urls.chain(in_mysql_addresses).collect()
}

/// Matches the password in `user:password@tcp(host)`, which is the address format of Go's MySQL driver.
fn password_before(text: &str, end: usize) -> Option<Match> {
    let window = text_before(text, end, MAX_PASSWORD_LEN);
    let login = window.rsplit([' ', '\t', '\n', '"', '\'', '`']).next()?;
    let (_, password) = login.rsplit("://").next()?.split_once(':')?;
    let is_hidden = !readable::stays_readable(password, "", Strength::Strong);
    is_hidden.then(|| Match::unreported(end - password.len()..end))
}

/// Matches the password or the token in the URL whose `://` ends at `start`.
fn password_after(text: &str, start: usize) -> Option<Match> {
    let Some(Login { user, password: range, host }) = login_at(text, start) else { return token_at(text, start) };
    let password = &text[range.clone()];
    let is_real = is_real_password(password, user, host);
    if !is_real && readable::stays_readable(password, "", Strength::Strong) {
        return None;
    }
    Some(Match::new(vec![range.clone()], is_real.then(|| RULE.at(range))))
}

/// Whether a URL's password should be reported: it is random, or it is a plausible password for a remote host.
fn is_real_password(password: &str, user: &str, host: &str) -> bool {
    if password.len() < MIN_REPORTED_LEN || password.contains('/') {
        return false;
    }
    if looks::is_random(password) {
        return true;
    }
    password != user && is_remote(host) && !looks::is_placeholder_password(password)
}

/// Matches the token in `https://token@host`.
fn token_at(text: &str, start: usize) -> Option<Match> {
    let end = run_end(text.as_bytes(), start, |byte| byte.is_ascii_alphanumeric() || b"_-.%".contains(&byte));
    let is_token = text[end..].starts_with('@') && end - start >= 16 && readable::looks_secret(&text[start..end]);
    is_token.then(|| Match::unreported(start..end))
}

fn login_at(text: &str, start: usize) -> Option<Login<'_>> {
    let window = &text.as_bytes()[..text.len().min(start + MAX_LOGIN_LEN)];
    let in_url = |byte: u8| byte.is_ascii_graphic() && byte != b'\\' && !is_quote(byte);
    let mut end = run_end(window, start, |byte| in_url(byte) && byte != b'/');
    let (user, after_user) = text[start..end].split_once(':')?;
    // A slash in a password should be escaped, but often is not. After a port, a slash starts the path.
    let is_port = after_user.starts_with(['$', '{', '%']) || after_user.bytes().all(|byte| byte.is_ascii_digit());
    if !text[start..end].contains('@') && !is_port && !user.starts_with('[') {
        end = run_end(window, end, |byte| in_url(byte) && byte != b':');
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
        && !LOCAL_DOMAINS.iter().any(|ending| host.ends_with(ending))
}
