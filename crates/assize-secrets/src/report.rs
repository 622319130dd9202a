//! The secrets that are worth a finding, and the rules that name them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use crate::formats::table::{FORMATS, JWT};
use crate::formats::tokens::Format;
use crate::formats::{jwk, keys, signed_urls, urls};
use crate::named::generic;
use crate::{Syntax, search};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Warning,
    Error,
}

/// A credential in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    /// The rule that found it, such as `secret/github-token`.
    pub rule: &'static str,
    /// What it is, such as `GitHub token`.
    pub title: &'static str,
    pub severity: Severity,
    /// Its bytes in the text.
    pub range: Range<usize>,
}

impl Secret {
    /// Whether no vendor's prefix backs it, so that in a test or a manual it is most likely made up.
    pub fn is_generic(&self) -> bool {
        self.vagueness().is_some()
    }

    fn vagueness(&self) -> Option<usize> {
        [jwk::RULE.id, JWT, urls::RULE.id, generic::RULE.id].iter().position(|&id| id == self.rule)
    }

    /// The lowest is reported: the most specific rule, and then the most severe match.
    pub(crate) fn precedence(&self) -> impl Ord + use<> {
        (self.vagueness(), self.rule != keys::RULE.id, self.severity != Severity::Error)
    }
}

/// One kind of credential that is looked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SecretRule {
    pub id: &'static str,
    pub title: &'static str,
    /// The highest severity that the rule gives.
    pub severity: Severity,
    /// What a match looks like, such as `ghp_ and 36 letters or digits`.
    pub shape: &'static str,
}

impl SecretRule {
    pub(crate) fn at(&self, range: Range<usize>) -> Secret {
        Secret { rule: self.id, title: self.title, severity: self.severity, range }
    }
}

/// Every rule, each id once.
pub fn rules() -> impl Iterator<Item = SecretRule> {
    static SHAPES: OnceLock<Vec<String>> = OnceLock::new();
    let by_rule = || FORMATS.chunk_by(|a, b| a.id == b.id);
    let describe = |same: &[Format]| same.iter().map(Format::describe).collect::<Vec<_>>().join("; or ");
    let shapes = SHAPES.get_or_init(|| by_rule().map(describe).collect());
    let listed = by_rule().map(|same| &same[0]).zip(shapes);
    listed
        .map(|(format, shape)| SecretRule { id: format.id, title: format.title, severity: format.severity, shape })
        .chain([keys::RULE, jwk::RULE, signed_urls::SAS, signed_urls::WORKFLOW, urls::RULE, generic::RULE])
}

/// The credentials in `text`, in order. Where matches overlap, the most specific rule is the one reported.
pub fn detect(text: &str, syntax: Syntax) -> Vec<Secret> {
    let matches = search::matches(text, syntax, None);
    let mut secrets: Vec<Secret> = matches.into_iter().filter_map(|found| found.report).collect();
    secrets.sort_by_key(Secret::precedence);
    let mut by_start: BTreeMap<usize, Secret> = BTreeMap::new();
    for new in secrets {
        if by_start.range(..new.range.end).next_back().is_none_or(|(_, old)| old.range.end <= new.range.start) {
            by_start.insert(new.range.start, new);
        }
    }
    by_start.into_values().collect()
}
