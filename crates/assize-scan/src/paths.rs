//! Classifies files by their paths, for the checks that treat some kinds of file differently.

use assize_syntax::{folder, is_test_path};

const WORKFLOW_FOLDERS: [&str; 3] = [".github/workflows/", ".gitea/workflows/", ".forgejo/workflows/"];

#[rustfmt::skip]
const EXAMPLE_FOLDERS: [&str; 14] = [
    "doc", "docs", "documentation", "example", "examples", "sample", "samples", "fixture", "fixtures", "__fixtures__",
    "mocks", "snapshots", "__snapshots__", "cassettes",
];
const EXAMPLE_SUFFIXES: [&str; 9] = ["md", "mdx", "rst", "adoc", "snap", "example", "sample", "template", "stories"];

/// Whether the file defines a workflow or an action for GitHub, Gitea or Forgejo.
pub(crate) fn is_workflow(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let Some(stem) = path.strip_suffix(".yml").or_else(|| path.strip_suffix(".yaml")) else { return false };
    WORKFLOW_FOLDERS.iter().any(|folder| stem.starts_with(folder)) || stem.rsplit('/').next() == Some("action")
}

/// Whether the file is a test, documentation, an example or a fixture.
///
/// In such a file, a password without a vendor's prefix is nearly always made up, and code may be broken on purpose.
pub(crate) fn is_test_or_example(path: &str) -> bool {
    is_test_path(path) || is_example(path)
}

/// Whether the file is in a folder of tests or of their data. Its own name does not count, as in `compose.test.yml`.
pub(crate) fn is_fixture(path: &str) -> bool {
    let folder = folder(path);
    is_test_path(&format!("{folder}/")) || folder.to_ascii_lowercase().contains("fixture")
}

/// Whether the file is in a folder of documentation or examples.
pub(crate) fn is_in_examples(path: &str) -> bool {
    is_example(&format!("{}/", folder(path)))
}

/// Whether the file is documentation, an example or a fixture.
pub(crate) fn is_example(path: &str) -> bool {
    let lower = path.to_ascii_lowercase();
    let (folders, file) = lower.rsplit_once('/').unwrap_or(("", &lower));
    // Below a JVM source root, folders name a package, so `com/example` is not a folder of examples.
    let mut folders = folders.split('/').take_while(|folder| !matches!(*folder, "com" | "org" | "net"));
    folders.any(|folder| EXAMPLE_FOLDERS.contains(&folder))
        || file.split('.').skip(1).any(|suffix| EXAMPLE_SUFFIXES.contains(&suffix))
}

#[cfg(test)]
mod tests {
    use super::is_test_or_example;

    #[test]
    fn only_tests_docs_and_fixtures_count_as_examples() {
        for path in ["tests/a.py", "src/a.test.ts", "Docs/conf.py", "README.md", ".env.example", "a/fixtures/b.json"] {
            assert!(is_test_or_example(path), "{path}");
        }
        for path in [".env", "src/latest.py", "src/main/java/com/example/App.java", "example.py", "docker/app.yml"] {
            assert!(!is_test_or_example(path), "{path}");
        }
    }
}
