//! Path patterns as people write them in configuration.

use std::str::FromStr;

use globset::{GlobBuilder, GlobSet};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A pattern read as `.gitignore` reads it: without a `/` it matches at any depth, and a folder covers its content.
#[derive(Clone, Debug)]
pub struct Glob {
    pattern: String,
    matcher: GlobSet,
}

impl Glob {
    pub fn as_str(&self) -> &str {
        &self.pattern
    }

    /// Whether it names the file at `path` itself, with no wildcard, and not a folder above it.
    pub fn names(&self, path: &str) -> bool {
        let name = self.pattern.trim().rsplit('/').next();
        name == path.rsplit('/').next() && !self.pattern.contains(['*', '?', '[', '{']) && self.matches(path)
    }

    /// Whether it covers a `/`-separated path from the repository's root.
    pub fn matches(&self, path: &str) -> bool {
        self.matcher.is_match(path)
    }
}

/// Whether any of `globs` covers `path`.
pub fn any_matches(globs: &[Glob], path: &str) -> bool {
    globs.iter().any(|glob| glob.matches(path))
}

impl FromStr for Glob {
    type Err = String;

    fn from_str(pattern: &str) -> Result<Self, String> {
        let trimmed = pattern.trim();
        let body = trimmed.trim_start_matches("./").trim_matches('/');
        if body.is_empty() || body.starts_with('!') {
            return Err(format!("`{pattern}` is not a path pattern: it is empty or negated with `!`"));
        }
        let depth = if trimmed.trim_end_matches('/').contains('/') { "" } else { "**/" };
        let itself = (!trimmed.ends_with('/')).then(|| format!("{depth}{body}"));
        let forms = itself.into_iter().chain([format!("{depth}{}/**", body.trim_end_matches("/**"))]);
        let globs: Result<Vec<_>, _> =
            forms.map(|form| GlobBuilder::new(&form).literal_separator(true).build()).collect();
        let matcher =
            globs.and_then(GlobSet::new).map_err(|error| format!("bad pattern `{pattern}`: {}", error.kind()))?;
        Ok(Self { pattern: pattern.to_owned(), matcher })
    }
}

impl<'de> Deserialize<'de> for Glob {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        crate::named::parse_string(deserializer)
    }
}

impl Serialize for Glob {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.pattern)
    }
}

impl schemars::JsonSchema for Glob {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Glob".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "string", "description": "A path pattern, read as in .gitignore."})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_read_as_in_gitignore() {
        for (pattern, path, expected) in [
            ("*.snap", "a/b/c.snap", true),
            ("vendor/", "a/vendor/x.js", true),
            ("vendor/", "vendor", false),
            ("/docs", "docs/a.md", true),
            ("/docs", "src/docs/a.md", false),
            ("src/*.ts", "src/deep/a.ts", false),
            ("private/**", "private/a/b", true),
            ("**", "anything/at/all", true),
        ] {
            assert_eq!(pattern.parse::<Glob>().unwrap().matches(path), expected, "{pattern} on {path}");
        }
        assert!("a[".parse::<Glob>().is_err() && "!a".parse::<Glob>().is_err());
    }
}
