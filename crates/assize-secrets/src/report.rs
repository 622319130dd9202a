//! Lists the rules, and picks the secrets to report as findings.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use crate::formats::table::FORMATS;
use crate::formats::token_format::Format;
use crate::formats::{jwk, keys, signed_urls, urls};
use crate::named::generic;
use crate::{KEY_STORE, Secret, SecretRule, Syntax, logins, search};

/// Lists every rule once. Token formats that share an id are one rule.
pub fn rules() -> impl Iterator<Item = SecretRule> {
    static SHAPES: OnceLock<Vec<String>> = OnceLock::new();
    let by_rule = || FORMATS.chunk_by(|a, b| a.id == b.id);
    let describe = |same: &[Format]| same.iter().map(Format::describe).collect::<Vec<_>>().join("; or ");
    let shapes = SHAPES.get_or_init(|| by_rule().map(describe).collect());
    let listed = by_rule().map(|same| &same[0]).zip(shapes);
    listed
        .map(|(format, shape)| SecretRule { id: format.id, title: format.title, severity: format.severity, shape })
        .chain([keys::RULE, jwk::RULE, signed_urls::SAS, signed_urls::WORKFLOW, urls::RULE, generic::RULE])
        .chain([KEY_STORE, logins::RULE])
}

/// Finds the credentials in `text`, in order. Where matches overlap, the most specific rule is reported.
pub fn detect(text: &str, syntax: Syntax) -> Vec<Secret> {
    let matches = search::matches(text, syntax, None);
    let mut secrets: Vec<Secret> = matches.into_iter().filter_map(|found| found.report).collect();
    secrets.sort_by_key(Secret::precedence);
    let mut by_start: BTreeMap<usize, Secret> = BTreeMap::new();
    for new in secrets {
        let previous = by_start.range(..new.range.end).next_back();
        let overlaps = previous.is_some_and(|(_, old)| old.range.end > new.range.start);
        if !overlaps {
            by_start.insert(new.range.start, new);
        }
    }
    by_start.into_values().collect()
}
