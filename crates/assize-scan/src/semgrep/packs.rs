//! Semgrep's rule packs, and what can be learned from them without running Semgrep.

use std::collections::BTreeSet;

use assize_core::globs::Glob;
use assize_core::yaml::{self, FileError, MAX_FILE_BYTES};
use assize_syntax::FileType;
use serde::Deserialize;
use serde_json::{Map, Value};

/// A set of Semgrep rules.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RulePack {
    /// A rule file: its path as configured, from the repository's root, and its trusted content.
    File { path: String, content: Vec<u8> },
    /// A name in Semgrep's registry, such as `p/python`.
    Registry(String),
}

#[derive(Deserialize)]
struct Pack {
    rules: Vec<Rule>,
}

#[derive(Deserialize)]
struct Rule {
    #[serde(default)]
    languages: Vec<String>,
    paths: Option<Filter>,
    mode: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Filter {
    include: Vec<String>,
    exclude: Vec<String>,
}

impl RulePack {
    /// Returns `None` for a pack that is in the registry or is too large to parse.
    fn parse(&self) -> Option<Result<Pack, FileError>> {
        match self {
            Self::File { path, content } if content.len() as u64 <= MAX_FILE_BYTES => Some(yaml::parse(path, content)),
            _ => None,
        }
    }

    /// Returns an error if the file is not a list of rules. Only Semgrep can tell whether each rule is valid.
    pub fn parse_error(&self) -> Option<FileError> {
        self.parse()?.err()
    }

    /// Whether Semgrep may fetch rules for this pack. A rule in its `join` mode can name any address.
    pub fn may_fetch(&self) -> bool {
        match self.parse() {
            Some(Ok(pack)) => pack.rules.iter().any(|rule| rule.mode.as_deref() == Some("join")),
            _ => true,
        }
    }

    /// Returns the globs in the `paths:` filters of the pack's rules.
    pub fn path_patterns(&self) -> Vec<Glob> {
        let filters = self.rules().into_iter().filter_map(|rule| rule.paths);
        let patterns: BTreeSet<String> = filters.flat_map(|filter| [filter.include, filter.exclude].concat()).collect();
        patterns.iter().filter_map(|pattern| pattern.parse().ok()).collect()
    }

    /// Returns each rule's id with its definition, less the `message`, `metadata` and `fix`, for comparing two
    /// versions.
    ///
    /// A pack that is in the registry or cannot be parsed counts as a single rule.
    pub fn rules_by_id(&self) -> Vec<(String, Value)> {
        #[derive(Deserialize)]
        struct Whole {
            rules: Vec<Map<String, Value>>,
        }

        let (path, content) = match self {
            Self::Registry(name) => return vec![(name.clone(), Value::Null)],
            Self::File { path, content } => (path, content),
        };
        let Ok(Whole { rules }) = yaml::parse(path, content) else {
            return vec![(path.clone(), assize_core::sha256_hex(content).into())];
        };
        let without_wording = |mut rule: Map<String, Value>| {
            rule.retain(|key, _| !["message", "metadata", "fix"].contains(&key.as_str()));
            (rule.get("id").and_then(Value::as_str).unwrap_or_default().to_owned(), Value::Object(rule))
        };
        rules.into_iter().map(without_wording).collect()
    }

    /// Returns no rules for a pack that is in the registry, too large or invalid.
    fn rules(&self) -> Vec<Rule> {
        match self.parse() {
            Some(Ok(pack)) => pack.rules,
            _ => Vec::new(),
        }
    }
}

/// The extensions of the files that Semgrep must report as scanned.
///
/// Semgrep leaves a file out of its report both when no rule applies and when it silently skips the file. The two cases
/// can be told apart only if a rule certainly applies: one for a common language, in a local pack, without `paths:`.
pub(super) struct CoveredExtensions(BTreeSet<&'static str>);

impl CoveredExtensions {
    pub(super) fn of(packs: &[RulePack]) -> Self {
        let unfiltered = packs.iter().flat_map(RulePack::rules).filter(|rule| rule.paths.is_none());
        let mut extensions = BTreeSet::new();
        for language in unfiltered.flat_map(|rule| rule.languages) {
            let Some(file_type) = FileType::named(&language) else { continue };
            let is_common = file_type.grammar().is_some() || file_type.name() == "kotlin";
            if !is_common {
                continue;
            }
            extensions.extend(file_type.usual_extensions());
            // Semgrep treats TSX as TypeScript.
            if file_type.name() == "typescript" {
                extensions.insert("tsx");
            }
        }
        Self(extensions)
    }

    pub(super) fn covers(&self, path: &str) -> bool {
        path.rsplit_once('.').is_some_and(|(_, extension)| self.0.contains(extension))
    }
}
