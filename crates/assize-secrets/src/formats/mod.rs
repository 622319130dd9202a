//! Finds secrets that can be recognised by their shape alone.

mod basic_auth;
pub(crate) mod jwk;
pub(crate) mod keys;
pub(crate) mod signed_urls;
pub(crate) mod table;
pub(crate) mod token_format;
mod tokens;
pub(crate) mod urls;

use crate::matches::Match;

pub(crate) fn find(text: &str) -> Vec<Match> {
    let mut found = keys::find(text);
    found.extend(tokens::find(text).into_iter().map(Match::from));
    found.extend(signed_urls::find(text).into_iter().map(Match::from));
    found.extend(jwk::find(text));
    found.extend(urls::find(text));
    found.extend(basic_auth::find(text));
    found
}
