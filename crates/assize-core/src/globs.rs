//! Path patterns in configuration files, such as `*.snap` or `vendor/`.

use std::str::FromStr;

use globset::{GlobBuilder, GlobSet};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A path pattern with the rules of `.gitignore`.
///
/// A pattern without a `/` matches at any depth, and a pattern that matches a folder matches everything inside it.
#[derive(Clone, Debug)]
pub struct Glob {
    pattern: String,
    matcher: GlobSet,
}

impl Glob {
    pub fn as_str(&self) -> &str {
        &self.pattern
    }

    /// Whether the pattern names exactly the file at `path`, rather than matching it by a wildcard or a parent folder.
    pub fn names(&self, path: &str) -> bool {
        let has_same_file_name = self.pattern.trim().rsplit('/').next() == path.rsplit('/').next();
        has_same_file_name && !self.pattern.contains(['*', '?', '[', '{']) && self.matches(path)
    }

    /// Whether the pattern matches `path`, which is `/`-separated and relative to the repository's root.
    pub fn matches(&self, path: &str) -> bool {
        self.matcher.is_match(path)
    }
}

/// Whether any of `globs` matches `path`.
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
        let is_anchored = trimmed.trim_end_matches('/').contains('/');
        let prefix = if is_anchored { "" } else { "**/" };
        let mut globs = Vec::new();
        // A pattern that ends in `/` matches only folders, never a file of that name.
        if !trimmed.ends_with('/') {
            globs.push(format!("{prefix}{body}"));
        }
        globs.push(format!("{prefix}{}/**", body.trim_end_matches("/**")));
        let matcher = compile(&globs).map_err(|error| format!("bad pattern `{pattern}`: {}", error.kind()))?;
        Ok(Self { pattern: pattern.to_owned(), matcher })
    }
}

/// Compiles `globs` into one matcher, in which `*` does not match a `/`.
fn compile(globs: &[String]) -> Result<GlobSet, globset::Error> {
    let mut compiled = Vec::new();
    for glob in globs {
        compiled.push(GlobBuilder::new(glob).literal_separator(true).build()?);
    }
    GlobSet::new(compiled)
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
