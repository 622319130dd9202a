//! Recognises test files by their paths.

use crate::languages::Language;
use crate::paths::{extension, file_name, folder};
use crate::wildcard::matches_wildcard;

const TEST_FOLDERS: [&str; 9] =
    ["test", "tests", "__tests__", "__mocks__", "spec", "specs", "testdata", "e2e", "testsuite"];

/// Whether a path follows a common naming convention for tests, in any language.
pub fn is_test_path(path: &str) -> bool {
    folder(path).split('/').any(is_test_folder) || is_test_file(file_name(path))
}

fn is_test_folder(name: &str) -> bool {
    TEST_FOLDERS.iter().any(|folder| folder.eq_ignore_ascii_case(name)) || has_test_suffix(name)
}

fn is_test_file(file: &str) -> bool {
    let name = file.rsplit_once('.').map_or(file, |(name, _extension)| name);
    let lower = name.to_ascii_lowercase();
    if matches!(lower.as_str(), "test" | "tests") || lower.starts_with("test_") {
        return true;
    }
    if has_test_suffix(name) || ends_with_word(&lower, "spec") {
        return true;
    }
    // Outside these languages, a name such as `TypeSpec` is usually not a test.
    if name.ends_with("Spec") && matches!(extension(file).as_str(), "scala" | "groovy" | "kt") {
        return true;
    }
    let mut patterns = Language::ALL.iter().flat_map(|language| language.spec().test_files);
    patterns.any(|pattern| matches_wildcard(pattern, &lower))
}

/// Matches `FooTest`, `foo_test` and `Foo.Tests`, but not `latest`.
fn has_test_suffix(name: &str) -> bool {
    let singular = name.strip_suffix('s').unwrap_or(name);
    let lower = singular.to_ascii_lowercase();
    singular.ends_with("Test") || lower.ends_with("unittest") || ends_with_word(&lower, "test")
}

/// Whether `name` ends with a separator followed by `word`.
fn ends_with_word(name: &str, word: &str) -> bool {
    name.strip_suffix(word).is_some_and(|rest| rest.ends_with(['.', '_', '-']))
}
