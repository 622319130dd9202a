//! Which files the rules are sure to apply to.
//!
//! Semgrep leaves a file out of its report both when no rule applies and when it passes over one silently. This tells
//! the two apart where that takes no guess: for a rule of a common language, in a local pack, with no `paths:` filter.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::RulePack;

/// The names of a language in rules, and its extensions.
const LANGUAGES: [(&[&str], &[&str]); 12] = [
    (&["javascript", "js"], &["js", "jsx"]),
    (&["typescript", "ts"], &["ts", "tsx"]),
    (&["python", "python2", "python3", "py"], &["py"]),
    (&["go", "golang"], &["go"]),
    (&["java"], &["java"]),
    (&["kotlin", "kt"], &["kt"]),
    (&["c"], &["c"]),
    (&["cpp", "c++"], &["cc", "cpp"]),
    (&["csharp", "c#"], &["cs"]),
    (&["php"], &["php"]),
    (&["ruby"], &["rb"]),
    (&["rust"], &["rs"]),
];

#[derive(Deserialize)]
struct Pack {
    rules: Vec<Rule>,
}

#[derive(Deserialize)]
struct Rule {
    #[serde(default)]
    languages: Vec<String>,
    paths: Option<IgnoredAny>,
}

/// The extensions of files that Semgrep has to report as scanned.
pub(super) struct Certain(BTreeSet<&'static str>);

impl Certain {
    pub(super) fn of(packs: &[RulePack]) -> Self {
        // Whether a pack is sound is for Semgrep to say.
        let readable = packs.iter().filter_map(|pack| match pack {
            RulePack::File { path, content } => assize_core::yaml::parse::<Pack>(path, content).ok(),
            RulePack::Registry(_) => None,
        });
        let unfiltered = readable.flat_map(|pack| pack.rules).filter(|rule| rule.paths.is_none());
        let named: BTreeSet<_> = unfiltered.flat_map(|rule| rule.languages).map(|name| name.to_lowercase()).collect();
        let used = LANGUAGES.iter().filter(|(names, _)| names.iter().any(|name| named.contains(*name)));
        Self(used.flat_map(|(_, extensions)| extensions.iter().copied()).collect())
    }

    pub(super) fn covers(&self, path: &str) -> bool {
        path.rsplit_once('.').is_some_and(|(_, extension)| self.0.contains(extension))
    }
}
