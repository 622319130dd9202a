//! A policy's `repositories` section, which adds settings for the repositories whose name matches a pattern.

use assize_core::globs::Glob;
use assize_core::overrule::Exception;
use assize_core::subject::Remote;
use percent_encoding::percent_decode_str;
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::defaults::or_default;
use super::deliberation::Limits;
use super::gate::Gate;
use super::pack::Packs;
use super::review::Review;
use super::rules::RuleSetting;
use super::scanners::QualityGates;
use super::waivers::Waivers;

/// Settings for some repositories. A value replaces the policy's, and a list adds to it.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Repositories {
    /// A pattern for `OWNER/NAME`, in any letter case.
    #[serde(rename = "match", deserialize_with = "name_pattern")]
    pub(crate) pattern: Glob,
    #[serde(default, deserialize_with = "or_default")]
    pub(crate) review: Review,
    #[serde(default, deserialize_with = "or_default")]
    pub(crate) deliberation: Limits,
    #[serde(default, deserialize_with = "or_default")]
    pub(crate) quality_gates: QualityGates,
    #[serde(default, deserialize_with = "or_default")]
    pub(crate) gate: Gate,
    #[serde(default, deserialize_with = "or_default")]
    pub(crate) exceptions: Vec<Exception>,
    #[serde(default, deserialize_with = "or_default")]
    pub(crate) pack: Packs,
    #[serde(default, deserialize_with = "or_default")]
    pub(crate) ignore: Vec<Glob>,
    #[serde(default, deserialize_with = "or_default")]
    pub(crate) scan_only: Vec<Glob>,
    #[serde(default, deserialize_with = "or_default")]
    pub(crate) rules: Vec<RuleSetting>,
    #[serde(default, deserialize_with = "or_default")]
    pub(crate) may_except: Vec<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub(crate) may_waive: Vec<Waivers>,
}

impl Repositories {
    /// Whether this entry applies to the repository called `name`.
    pub(crate) fn matches(&self, name: &str) -> bool {
        self.pattern.matches(&comparable_name(name))
    }
}

/// A repository's name in lower case, without percent-encoding and without `.git`.
pub(crate) fn comparable_name(name: &str) -> String {
    let name = decoded(name);
    name.strip_suffix(".git").unwrap_or(&name).to_owned()
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().to_lowercase()
}

fn name_pattern<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Glob, D::Error> {
    let written = Glob::deserialize(deserializer)?.as_str().trim().to_lowercase();
    parse_name_pattern(&written).map_err(D::Error::custom)
}

/// Parses the value of `match`, which may also be written as a clone URL.
///
/// An ambiguous pattern is an error. If it missed the repository that it was meant for, that repository's settings
/// would be skipped silently.
fn parse_name_pattern(written: &str) -> Result<Glob, String> {
    let remote = Remote::parse(written);
    let path = remote.map_or(written, |remote| remote.path).trim_start_matches('@');
    let pattern = without_url_suffix(path);
    if is_list_or_regex(pattern) {
        return Err(format!("`{written}` fits no name; write `a/b`, `a/*` or `{{a/b,c/d}}`"));
    }
    let name = pattern.trim_end_matches('/');
    if !name.contains(['/', '*']) {
        return Err(format!("`{name}` may be an owner or a name; write `{name}/*` or `*/{name}`"));
    }
    if remote.is_none()
        && let Some((first, rest)) = split_possible_host(path)
    {
        let advice = format!("write `{rest}` for a host, or `https://HOST/{path}` for a group");
        return Err(format!("`{first}` may be a host or a group; {advice}"));
    }
    decoded(pattern).parse()
}

/// Removes `.git`, `/` or `/**` from the end of `path`, provided that what is left still has an owner and a name.
fn without_url_suffix(path: &str) -> &str {
    let mut stripped = [".git", "/", "/**"].into_iter().filter_map(|suffix| path.strip_suffix(suffix));
    stripped.find(|rest| rest.contains('/')).unwrap_or(path)
}

/// Whether `pattern` looks like a list (`a/b, c/d`) or a regular expression (`^a/.*`) instead of a glob.
fn is_list_or_regex(pattern: &str) -> bool {
    let is_list = pattern.contains(',') && !pattern.contains('{');
    is_list || pattern.contains([' ', '|', '^', '$']) || pattern.contains("/.*")
}

/// Splits a path such as `example.com/a/b`, whose first part could be a host name, into that part and the rest.
fn split_possible_host(path: &str) -> Option<(&str, &str)> {
    let (first, rest) = path.split_once('/')?;
    let looks_like_host = first.contains('.') && !first.contains('{');
    let has_owner_and_name = rest.trim_end_matches('/').contains('/');
    (looks_like_host && has_owner_and_name).then_some((first, rest))
}
