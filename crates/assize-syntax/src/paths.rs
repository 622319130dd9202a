//! What a path says about its file.

const TEST_FOLDERS: [&str; 9] =
    ["test", "tests", "__tests__", "__mocks__", "spec", "specs", "testdata", "e2e", "testsuite"];

/// The last part of a `/`-separated path.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The lower-case extension, or nothing.
pub fn extension(path: &str) -> String {
    file_name(path).rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase()).unwrap_or_default()
}

/// Whether a path follows a common convention for tests.
pub fn is_test_path(path: &str) -> bool {
    let (folders, file) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let lower = stem.to_ascii_lowercase();
    folders
        .split('/')
        .any(|folder| TEST_FOLDERS.contains(&folder.to_ascii_lowercase().as_str()) || is_named_test(folder))
        || matches!(lower.as_str(), "test" | "tests" | "conftest")
        || lower.starts_with("test_")
        || lower.ends_with(".cy")
        || is_named_test(stem)
        || lower.strip_suffix("spec").is_some_and(|rest| rest.ends_with(['.', '_', '-']))
        || (stem.ends_with("Spec") && matches!(extension(file).as_str(), "scala" | "groovy" | "kt"))
}

/// `FooTest`, `foo_test` or `Foo.Tests`, but not `latest`.
fn is_named_test(name: &str) -> bool {
    let name = name.strip_suffix('s').unwrap_or(name);
    let lower = name.to_ascii_lowercase();
    name.ends_with("Test")
        || lower.ends_with("unittest")
        || lower.strip_suffix("test").is_some_and(|rest| rest.ends_with(['.', '_', '-']))
}
