//! Recognises build output and temporary files, which are safe to delete because tools create them again.

use super::command::{Command, is_listed};

const BUILD_FOLDERS: &str = "build _build dist out target node_modules coverage htmlcov obj __pycache__ .venv \
    venv .tox .cache .pytest_cache .mypy_cache .ruff_cache .next .nuxt .turbo .gradle \
    .parcel-cache .svelte-kit .terraform .dart_tool Pods cmake-build-debug cmake-build-release test-results \
    playwright-report";
/// The `find -name` patterns of files that tools generate or leave behind.
const ARTIFACT_PATTERNS: &str = "*.pyc *.pyo *.o *.class *.orig *.rej *.swp *~ .DS_Store *.egg-info";

pub(super) fn is_build_folder(name: &str) -> bool {
    is_listed(BUILD_FOLDERS, name)
}

/// Whether a path is certainly a build folder, inside a build folder, or inside the system's temporary folder.
pub(super) fn is_artifact(path: &str) -> bool {
    let parts: Vec<_> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    if parts.contains(&"..") || path.starts_with('~') || path.contains(['$', '{']) {
        return false;
    }
    if path.starts_with('/') {
        return matches!(parts.as_slice(), ["tmp", _, ..] | ["var" | "private", "tmp", _, ..]);
    }
    parts.iter().any(|part| is_build_folder(part) || part.ends_with(".egg-info"))
}

/// Whether a `find` command acts only on artifacts, as `find . -name '*.pyc' -delete` does.
pub(super) fn finds_only_artifacts(find: &Command) -> bool {
    // With an alternative or a negation, `-name` no longer limits what is found.
    if find.args().iter().any(|arg| is_listed("-o -or ! -not ,", arg)) {
        return false;
    }
    let mut tests = find.args_with_previous().take_while(|(_, arg)| *arg != "-delete" && !arg.starts_with("-exec"));
    tests.any(|(option, name)| option == "-name" && is_artifact_name(name))
}

fn is_artifact_name(name: &str) -> bool {
    // `find` searches at every depth, where a plain name such as `build` or `out` may be a source folder.
    is_listed(ARTIFACT_PATTERNS, name) || (is_build_folder(name) && name.contains(['_', '.']))
}
