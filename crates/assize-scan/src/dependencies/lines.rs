//! Reads any lockfile line by line, to find what a parser has left unread, and the sources that such lines name.

use std::collections::HashSet;

use super::lockfile::{Lockfile, host_of};
use crate::Target;
use crate::names::is_listed;

/// The keys that the parsers read, or that cannot change what is installed or run.
const KNOWN_KEYS: &str = "cacheKey category checksum conditions content-hash cpu dev devOptional extraneous file from \
    groups hasBin hasInstallScript hash inBundle integrity languageName libc linkType lock-version lockfileVersion \
    markers name optional os peer python-versions reference requires-python requiresBuild resolution resolved \
    resolved_reference revision sdist source type url version";
/// The keys of the lists that only refer to packages, which have entries of their own, or that the parsers read whole.
const KNOWN_LISTS: &str = "bundleDependencies cpu dependencies dependenciesMeta dev-dependencies devDependencies engines \
    extras files importers libc metadata optional-dependencies optionalDependencies os peerDependencies \
    peerDependenciesMeta requires requires-dev requires-dist resolution-markers snapshots specifiers \
    transitivePeerDependencies wheels";
/// The keys of text for people. An address there is not one that anything is fetched from.
const DESCRIPTIVE_KEYS: &str = "_readme Authors@R BugReports Description URL authors deprecated description extra \
    funding homepage license licenses support";
/// The starts of the addresses that have no `://`.
const SHORT_SCHEMES: [&str; 7] = ["git@", "github:", "file:", "link:", "portal:", "patch:", "exec:"];
/// A longer line has many keys, so its first one says nothing about it.
const MAX_LINE_BYTES: usize = 2000;

/// A line that is neither blank, a comment nor text for people.
pub(super) struct Line<'t> {
    pub number: u32,
    text: &'t str,
    is_in_known_list: bool,
}

/// A key that the following lines belong to, for as long as they are indented further.
struct OpenKey {
    indent: usize,
    is_known_list: bool,
    is_descriptive: bool,
}

/// Returns the first word of a line of JSON, YAML or TOML, or the last part of a TOML table's name.
fn key_of(line: &str) -> &str {
    if line.starts_with('[') {
        return line.trim_matches(['[', ']']).rsplit('.').next().unwrap_or_default();
    }
    line.trim_start_matches(['"', '\'']).split(['"', '\'', ':', '=', ' ']).next().unwrap_or_default()
}

/// Returns the lines of `text` that could matter. Lockfiles are written by tools, so indentation shows their structure.
pub(super) fn significant(text: &str) -> impl Iterator<Item = Line<'_>> {
    let mut open_keys: Vec<OpenKey> = Vec::new();
    (1..).zip(text.lines()).filter_map(move |(number, line)| {
        let text = line.trim();
        if text.is_empty() || text.starts_with('#') {
            return None;
        }
        // The keys of a TOML table are not indented under its heading, so here they are.
        let indent = if line.starts_with('[') { 0 } else { 1 + line.len() - line.trim_start().len() };
        while open_keys.pop_if(|open| open.indent >= indent).is_some() {}
        let key = key_of(text);
        let parent = open_keys.last();
        let is_in_known_list = parent.is_some_and(|parent| parent.is_known_list);
        let is_known_list = is_in_known_list || is_listed(key, KNOWN_LISTS);
        // In a list of packages, `support` is the name of one.
        let is_descriptive = parent.is_some_and(|parent| parent.is_descriptive)
            || (!is_in_known_list && is_listed(key, DESCRIPTIVE_KEYS));
        open_keys.push(OpenKey { indent, is_known_list, is_descriptive });
        (!is_descriptive).then_some(Line { number, text, is_in_known_list: is_known_list })
    })
}

/// Returns the lines that the change adds to `file` and that its parser, which made `parsed`, has not read.
pub(super) fn unread<'t>(file: Target<'t>, parsed: Option<&Lockfile>) -> Vec<Line<'t>> {
    let added = significant(file.text.text()).filter(|line| file.adds_any(line.number, line.number));
    match parsed {
        None => added.collect(),
        Some(lockfile) if lockfile.is_read_whole => Vec::new(),
        Some(lockfile) => {
            let urls = lockfile.packages.iter().flat_map(|package| &package.urls).map(String::as_str).collect();
            added.filter(|line| !line.is_covered(&urls)).collect()
        }
    }
}

impl<'t> Line<'t> {
    /// Whether the line has only keys that are known, and only addresses among the `urls` that the parser found.
    fn is_covered(&self, urls: &HashSet<&str>) -> bool {
        let text = self.text;
        let only_opens_or_closes =
            text.ends_with([':', '{', '[']) || text.starts_with('[') || !text.contains(char::is_alphanumeric);
        let is_known = only_opens_or_closes || self.is_in_known_list || is_listed(key_of(text), KNOWN_KEYS);
        is_known && text.len() <= MAX_LINE_BYTES && self.addresses().all(|address| urls.contains(address))
    }

    fn addresses(&self) -> impl Iterator<Item = &'t str> {
        let is_address = |word: &&str| {
            let after_name = word.split_once('@').map_or("", |(_, rest)| rest);
            let has_short_scheme = |text: &str| SHORT_SCHEMES.iter().any(|scheme| text.starts_with(scheme));
            word.contains("://") || word.contains(r":\/\/") || has_short_scheme(word) || has_short_scheme(after_name)
        };
        self.text.split([' ', '\t', '"', '\'', ',', '(', ')', '{', '}']).filter(is_address)
    }

    /// Returns the sources that the line names.
    pub fn hosts(&self) -> impl Iterator<Item = String> {
        self.addresses().filter_map(|address| match address.strip_prefix("git@") {
            Some(rest) => host_of(&format!("//{}", rest.replacen(':', "/", 1))),
            None => host_of(&address.replace(r"\/", "/")),
        })
    }
}
