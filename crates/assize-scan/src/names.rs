//! Matches names against the patterns in the scanner's data files, such as `os.{system,popen} *.execute`.

use assize_syntax::matches_wildcard;
use serde::Deserialize;

/// Whether the space-separated `list` has exactly this word.
pub(crate) fn is_listed(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// A space-separated list of patterns. `{a,b}` gives alternatives, `*` matches any text, and letter case is ignored.
#[derive(Default, Deserialize)]
#[serde(from = "String")]
pub(crate) struct Names(Vec<String>);

impl From<String> for Names {
    fn from(patterns: String) -> Self {
        Self::new(&patterns)
    }
}

impl Names {
    pub fn new(patterns: &str) -> Self {
        Self(patterns.to_ascii_lowercase().split_whitespace().flat_map(expand_braces).collect())
    }

    /// Whether any pattern matches `name`, which must be in lower case.
    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|pattern| matches_wildcard(pattern, name))
    }

    /// Whether `word`, which must be in lower case, matches the part after the last dot of any pattern.
    pub fn ends_with(&self, word: &str) -> bool {
        let mut last_parts = self.0.iter().filter_map(|pattern| pattern.rsplit('.').next());
        last_parts.any(|part| part != "*" && matches_wildcard(part, word))
    }
}

/// Expands `os.{system,popen}` into `os.system` and `os.popen`.
fn expand_braces(pattern: &str) -> Vec<String> {
    if let Some((prefix, rest)) = pattern.split_once('{')
        && let Some((choices, suffix)) = rest.split_once('}')
    {
        choices.split(',').flat_map(|choice| expand_braces(&[prefix, choice, suffix].concat())).collect()
    } else {
        vec![pattern.to_owned()]
    }
}

#[cfg(test)]
mod tests {
    use super::Names;

    #[test]
    fn groups_and_stars_combine() {
        let names = Names::new("OS.{system,popen} *db.*order{,by} *quote*");
        for name in ["os.popen", "s.db.order", "db.where.orderby", "quote", "a.quote_all"] {
            assert!(names.has(name), "{name}");
        }
        for name in ["os", "my.os.popen", "shop.order", "db.orders", ""] {
            assert!(!names.has(name), "{name}");
        }
    }
}
