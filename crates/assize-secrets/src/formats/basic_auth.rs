//! Finds logins in HTTP's `Basic` scheme, however the header is set.

use memchr::memmem;

use super::token_format::Class;
use crate::bytes::run_end;
use crate::layers::encoded;
use crate::looks;
use crate::matches::Match;
use crate::named::generic::{self, RULE};

const SCHEME: &str = "Basic ";

pub(super) fn find(text: &str) -> Vec<Match> {
    memmem::find_iter(text.as_bytes(), SCHEME).filter_map(|at| login_at(text, at + SCHEME.len())).collect()
}

fn login_at(text: &str, start: usize) -> Option<Match> {
    let range = start..run_end(text.as_bytes(), start, |byte| Class::Base64.has(byte));
    let written = &text[range.clone()];
    let login = encoded::decode_ascii(written).filter(|login| login.contains(':'))?;
    let is_real = generic::is_login(login.trim_end()) && !looks::is_documented(written);
    Some(Match::new(vec![range.clone()], is_real.then(|| RULE.at(range))))
}
