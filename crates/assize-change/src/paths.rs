//! Answers questions about a path that need neither the file's content nor the configuration.

use assize_core::Redacted;
use assize_syntax::{Content, FileType, extension, file_name};

/// Tools such as CI run or obey the files in these folders without any code referring to them.
const AUTO_LOADED_FOLDERS: [&str; 12] = [
    ".assize/",
    ".aurumcode/",
    ".buildkite/",
    ".circleci/",
    ".forgejo/workflows/",
    ".gitea/workflows/",
    ".githooks/",
    ".github/actions/",
    ".github/workflows/",
    ".gitlab/",
    ".husky/",
    ".woodpecker/",
];
/// Tools run or obey the files with these names without any code referring to them.
const AUTO_LOADED_NAMES: &str = ".drone.yml .gitattributes .gitlab-ci.yml .gitmodules .npmrc .pre-commit-config.yaml \
    .travis.yml .woodpecker.yml action.yaml action.yml agents.md appveyor.yml azure-pipelines.yml \
    bitbucket-pipelines.yml build.rs cargo.toml claude.md cloudbuild.yaml codeowners compose.yaml compose.yml \
    conftest.py copilot-instructions.md dependabot.yml docker-compose.yaml docker-compose.yml dockerfile jenkinsfile \
    makefile package.json pom.xml pyproject.toml setup.py sitecustomize.py";

/// Whether a file at `path` is run, either as source code or by a tool that loads it automatically.
pub(crate) fn is_code(path: &str) -> bool {
    let is_source = FileType::of_path(path).is_some_and(|file_type| file_type.content() == Content::Code);
    is_source || auto_load_location(path).is_some()
}

/// Returns the part of `path` that makes a tool load the file automatically, or `None` if no tool does.
///
/// That is the folder for a workflow, which runs under any name, and the whole path for every other file. A rename
/// that keeps this location does not change how the file is loaded.
pub(crate) fn auto_load_location(path: &str) -> Option<&str> {
    let name = file_name(path);
    if has_word(AUTO_LOADED_NAMES, name) {
        // Most of these names take effect in one folder only, so the folder matters too.
        return Some(path);
    }
    if !AUTO_LOADED_FOLDERS.iter().any(|folder| path.starts_with(folder)) && !path.starts_with(".gitlab-ci") {
        return None;
    }
    let folder = &path[..path.len() - name.len()];
    let is_workflow_folder = folder.ends_with("/workflows/") || folder == ".woodpecker/";
    if is_workflow_folder && has_word("yml yaml", &extension(path)) { Some(folder) } else { Some(path) }
}

/// Returns the folders that contain `path`, outermost first: `a/b/c.rs` gives the empty root, `a/` and `a/b/`.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    std::iter::once("").chain(path.match_indices('/').map(|(slash, _)| &path[..=slash]))
}

/// Whether the space-separated list `words` contains `word`, ignoring ASCII letter case.
pub(crate) fn has_word(words: &str, word: &str) -> bool {
    words.as_bytes().split(|byte| *byte == b' ').any(|listed| listed.eq_ignore_ascii_case(word.as_bytes()))
}

/// Returns `path` with any credential in it redacted, for use in output.
pub fn redacted_path(path: &str) -> String {
    Redacted::new(path).into_string()
}

/// Whether the path itself contains a credential.
pub fn contains_credential(path: &str) -> bool {
    redacted_path(path) != path
}
