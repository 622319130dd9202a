//! Classifies a path by the configuration's patterns and by built-in lists of names, without reading the file.

use std::collections::{BTreeMap, BTreeSet};

use assize_config::Config;
use assize_core::globs::{Glob, any_matches};
use assize_core::overrule::Exception;
use assize_syntax::{FileType, extension};

use crate::paths::{has_word, is_code};
use crate::secret_names::{is_secret, possible_originals};

/// The kind of file that a path is, according to its name and the configuration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathClass {
    /// An ordinary file, which the model may read.
    Source,
    Lockfile,
    /// A file that `scan_only` matches, or that is marked as generated or vendored.
    ScanOnly,
    /// A file of secrets, such as `.env`.
    Secret,
    /// Code that only an untrusted pattern calls secret. It is hidden from the model, so it cannot pass a model review.
    SecretCode,
    /// A file that `ignore` matches.
    Ignored,
}

impl PathClass {
    pub fn is_secret(self) -> bool {
        matches!(self, Self::Secret | Self::SecretCode)
    }
}

/// The configuration's path patterns, together with what is known about the paths of one change.
#[derive(Clone, Default)]
pub struct PathRules {
    ignore: Vec<Glob>,
    scan_only: Vec<Glob>,
    /// Secret paths from a source that may hide anything from the model.
    trusted_secret: Vec<Glob>,
    /// Secret paths from a source that may not hide code from the model, such as a repository under a policy.
    untrusted_secret: Vec<Glob>,
    /// Whether an entry of `untrusted_secret` that names one file exactly, with no wildcard, is trusted anyway.
    trusts_exact_paths: bool,
    /// The new paths of renamed files that keep the class of their old path.
    pub(crate) inherited: BTreeMap<String, PathClass>,
    /// The changed files that the base's `.gitattributes` marks as generated or vendored.
    pub(crate) generated: BTreeSet<String>,
    /// The paths that skills apply to.
    pub(crate) skill_paths: Vec<Glob>,
    /// The unexpired exceptions that accept a binary file by its hash.
    pub(crate) binary_exceptions: Vec<Exception>,
}

impl PathRules {
    pub fn new(config: &Config) -> Self {
        Self {
            ignore: config.ignore.clone(),
            scan_only: config.scan_only.clone(),
            trusted_secret: config.deliberation.secret_paths.clone(),
            untrusted_secret: config.deliberation.untrusted_secret_paths.clone(),
            trusts_exact_paths: config.deliberation.trusts_exact_paths,
            ..Self::default()
        }
    }

    /// Classifies `path`. The first rule that applies wins.
    pub fn class(&self, path: &str) -> PathClass {
        if any_matches(&self.ignore, path) {
            PathClass::Ignored
        } else if let Some(class) = self.secret_class(path) {
            class
        } else if assize_scan::is_lockfile(path) {
            PathClass::Lockfile
        } else if self.matches_scan_only(path) {
            PathClass::ScanOnly
        } else if let Some(class) = self.inherited.get(path) {
            *class
        } else if self.generated.contains(path) && self.may_omit_bulk(path) {
            PathClass::ScanOnly
        } else {
            PathClass::Source
        }
    }

    /// Returns the hashes of the binary files that exceptions accept at `path`.
    pub(crate) fn accepted_hashes(&self, path: &str) -> impl Iterator<Item = &str> {
        self.binary_exceptions
            .iter()
            .filter(move |exception| exception.path.as_ref().is_none_or(|glob| glob.matches(path)))
            .filter_map(|exception| exception.sha256.as_deref())
    }

    /// Whether a source that may ignore files has declared that this file is only scanned, whatever it contains.
    pub(crate) fn is_declared_scan_only(&self, path: &str) -> bool {
        self.matches_trusted_secret(path) || self.matches_scan_only(path) || self.generated.contains(path)
    }

    pub(crate) fn matches_scan_only(&self, path: &str) -> bool {
        any_matches(&self.scan_only, path)
    }

    /// Whether the file may be sampled, or hidden from the model as generated, to save tokens.
    ///
    /// A file that a team has written a skill for is always read in full.
    pub(crate) fn may_omit_bulk(&self, path: &str) -> bool {
        !any_matches(&self.skill_paths, path)
    }

    /// Returns `Secret` or `SecretCode` if `path` is secret, even if it is also ignored.
    pub(crate) fn secret_class(&self, path: &str) -> Option<PathClass> {
        if is_secret(path) || self.is_declared_secret(path) {
            return Some(PathClass::Secret);
        }
        if !matches_file_or_original(&self.untrusted_secret, path) {
            return None;
        }
        let may_be_script = FileType::of_path(path).is_none() && extension(path).is_empty();
        if is_code(path) || may_be_script || self.has_catch_all_pattern_for(path) {
            Some(PathClass::SecretCode)
        } else {
            Some(PathClass::Secret)
        }
    }

    /// Whether an untrusted pattern is so broad that it matches a made-up path.
    ///
    /// Migrations and deployments are run too, so a pattern that covers every SQL or YAML file also counts for those.
    fn has_catch_all_pattern_for(&self, path: &str) -> bool {
        let extension = extension(path);
        let probe_extension = if has_word("sql yaml yml", &extension) { extension.as_str() } else { "at-all" };
        any_matches(&self.untrusted_secret, &format!("any/file.{probe_extension}"))
    }

    /// Whether a source that may hide code from the model has declared `path` secret.
    pub(crate) fn is_declared_secret(&self, path: &str) -> bool {
        if self.trusts_exact_paths && self.untrusted_secret.iter().any(|pattern| pattern.names(path)) {
            return true;
        }
        self.matches_trusted_secret(path)
    }

    fn matches_trusted_secret(&self, path: &str) -> bool {
        matches_file_or_original(&self.trusted_secret, path)
    }
}

/// Whether one of `patterns` matches `path`, or a file that `path` could be a backup copy of.
fn matches_file_or_original(patterns: &[Glob], path: &str) -> bool {
    !patterns.is_empty() && possible_originals(path).iter().any(|name| any_matches(patterns, name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_alone_decide_the_class() {
        let rules = PathRules::default();
        for (path, class) in [
            ("app/.env", PathClass::Secret),
            (".ENV.production", PathClass::Secret),
            ("certs/server.PEM", PathClass::Secret),
            (".env.example", PathClass::Source),
            (".env.js", PathClass::Source),
            (".env.sh", PathClass::Source),
            ("web/Package-Lock.json", PathClass::Lockfile),
            ("src/lock.rs", PathClass::Source),
        ] {
            assert_eq!(rules.class(path), class, "{path}");
        }
    }
}
