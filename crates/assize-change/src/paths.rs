//! How a path is treated, judged by its name alone.

use std::collections::{BTreeMap, BTreeSet};

use assize_config::Config;
use assize_core::Redacted;
use assize_core::globs::{Glob, any_matches};
use assize_core::overrule::Exception;
use assize_syntax::{Content, FileType, extension, file_name};

use crate::secret_names::{is_secret, originals};

const LOCKFILES: &str = "bun.lock bun.lockb cabal.project.freeze cargo.lock composer.lock conda-lock.yml deno.lock \
    flake.lock gemfile.lock go.sum go.work.sum gradle.lockfile mix.lock npm-shrinkwrap.json package-lock.json \
    package.resolved packages.lock.json paket.lock pdm.lock pipfile.lock pixi.lock pnpm-lock.yaml podfile.lock \
    poetry.lock pubspec.lock renv.lock uv.lock yarn.lock .terraform.lock.hcl";
/// A file that lands in one of these is run or obeyed without anyone calling it.
const AUTOMATIC_FOLDERS: [&str; 12] = [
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
/// So is a file that gets one of these names.
const AUTOMATIC_NAMES: &str = ".drone.yml .gitattributes .gitlab-ci.yml .gitmodules .npmrc .pre-commit-config.yaml \
    .travis.yml .woodpecker.yml action.yaml action.yml agents.md appveyor.yml azure-pipelines.yml \
    bitbucket-pipelines.yml build.rs cargo.toml claude.md cloudbuild.yaml codeowners compose.yaml compose.yml \
    conftest.py copilot-instructions.md dependabot.yml docker-compose.yaml docker-compose.yml dockerfile jenkinsfile \
    makefile package.json pom.xml pyproject.toml setup.py sitecustomize.py";

/// What a path's name and the configuration say of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Source,
    Lockfile,
    ScanOnly,
    Secret,
    /// Code that only a doubted pattern calls secret. It is kept from the model, and so cannot pass a model's review.
    SecretCode,
    Ignored,
}

impl Class {
    pub fn is_secret(self) -> bool {
        matches!(self, Self::Secret | Self::SecretCode)
    }
}

/// The configuration's path patterns, with the built-in lists.
#[derive(Clone, Default)]
pub struct PathRules {
    ignore: Vec<Glob>,
    scan_only: Vec<Glob>,
    secret: Vec<Glob>,
    doubted_secret: Vec<Glob>,
    trusts_single_names: bool,
    /// Files that keep the class of the name that they had.
    inherited: BTreeMap<String, Class>,
    /// Changed files that the base calls generated or vendored.
    pub(crate) generated: BTreeSet<String>,
    /// The paths of skills. What a team has written rules for is read whole.
    pub(crate) read_whole: Vec<Glob>,
    /// The exceptions for binary files that hold today.
    pub(crate) accepted: Vec<Exception>,
}

impl PathRules {
    pub fn new(config: &Config) -> Self {
        Self {
            ignore: config.ignore.clone(),
            scan_only: config.scan_only.clone(),
            secret: config.deliberation.secret_paths.clone(),
            doubted_secret: config.deliberation.doubted_secret_paths.clone(),
            trusts_single_names: config.deliberation.trusts_single_names,
            ..Self::default()
        }
    }

    pub(crate) fn inherit(&mut self, path: String, class: Class) {
        self.inherited.insert(path, class);
    }

    pub fn class(&self, path: &str) -> Class {
        if any_matches(&self.ignore, path) {
            Class::Ignored
        } else if let Some(secret) = self.secrecy(path) {
            secret
        } else if lists(LOCKFILES, file_name(path)) {
            Class::Lockfile
        } else if any_matches(&self.scan_only, path) {
            Class::ScanOnly
        } else if let Some(class) = self.inherited.get(path) {
            *class
        } else if self.generated.contains(path) && self.may_spare(path) {
            Class::ScanOnly
        } else {
            Class::Source
        }
    }

    /// The hashes of the binary files that are accepted at `path`.
    pub(crate) fn accepted_at(&self, path: &str) -> impl Iterator<Item = &str> {
        let is_there = move |exception: &&Exception| exception.path.as_ref().is_none_or(|glob| glob.matches(path));
        self.accepted.iter().filter(is_there).filter_map(|exception| exception.sha256.as_deref())
    }

    /// Whether someone who may ignore files has said that this one is only to be scanned, whatever it holds.
    pub(crate) fn is_declared_opaque(&self, path: &str) -> bool {
        self.is_trusted_secret(path) || any_matches(&self.scan_only, path) || self.generated.contains(path)
    }

    /// Whether the model may be spared a file for its bulk.
    pub(crate) fn may_spare(&self, path: &str) -> bool {
        !any_matches(&self.read_whole, path)
    }

    /// How `path` is secret, if it is, whether or not it is ignored.
    pub(crate) fn secrecy(&self, path: &str) -> Option<Class> {
        if is_secret(path) || self.is_declared_secret(path) {
            return Some(Class::Secret);
        }
        let names = if self.doubted_secret.is_empty() { Vec::new() } else { originals(path) };
        names.iter().find(|name| any_matches(&self.doubted_secret, name))?;
        let may_be_script = FileType::of_path(path).is_none() && extension(path).is_empty();
        // Migrations and deployments are run too, so a pattern may not cover all of them either.
        let ending = Some(extension(path)).filter(|ending| lists("sql yaml yml", ending));
        let covers_anything =
            any_matches(&self.doubted_secret, &format!("any/file.{}", ending.as_deref().unwrap_or("at-all")));
        Some(if is_code(path) || may_be_script || covers_anything { Class::SecretCode } else { Class::Secret })
    }

    /// Whether someone who may keep code from the model has called `path` secret.
    pub(crate) fn is_declared_secret(&self, path: &str) -> bool {
        let is_named = || self.doubted_secret.iter().any(|pattern| pattern.names(path));
        self.trusts_single_names && is_named() || self.is_trusted_secret(path)
    }

    fn is_trusted_secret(&self, path: &str) -> bool {
        !self.secret.is_empty() && originals(path).iter().any(|name| any_matches(&self.secret, name))
    }
}

/// Whether a file of this name is often binary: a key store, an encrypted secret, or Bun's lock file.
pub(crate) fn may_be_opaque(path: &str) -> bool {
    is_secret(path) || lists("bun.lockb", file_name(path))
}

/// Whether a file of this name is run: as source code, or by a tool that looks for it.
pub(crate) fn is_code(path: &str) -> bool {
    FileType::of_path(path).is_some_and(|row| row.content() == Content::Code) || automatic_place(path).is_some()
}

/// What makes a tool find the file by itself: its folder, or its name.
pub(crate) fn automatic_place(path: &str) -> Option<&str> {
    let name = file_name(path);
    if lists(AUTOMATIC_NAMES, name) {
        // Most of these count in one folder only.
        Some(path)
    } else {
        let is_inside =
            AUTOMATIC_FOLDERS.iter().any(|folder| path.starts_with(folder)) || path.starts_with(".gitlab-ci");
        let folder = &path[..path.len() - name.len()];
        let is_any_name_run = folder.ends_with("/workflows/") || folder == ".woodpecker/";
        is_inside.then(|| if is_any_name_run && lists("yml yaml", &extension(path)) { folder } else { path })
    }
}

/// The folders that hold `path`, from the root inwards. Each but the root, which is empty, ends in a slash.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    [""].into_iter().chain(path.match_indices('/').map(|(at, _)| &path[..=at]))
}

/// Whether a list of words holds `word`, in any letter case.
pub(crate) fn lists(words: &str, word: &str) -> bool {
    words.as_bytes().split(|byte| *byte == b' ').any(|listed| listed.eq_ignore_ascii_case(word.as_bytes()))
}

/// A path as an output may show it.
pub fn shown_path(path: &str) -> String {
    Redacted::new(path).into_string()
}

/// Whether a credential is part of the path itself.
pub fn holds_secret(path: &str) -> bool {
    shown_path(path) != path
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_alone_decide_the_class() {
        let rules = PathRules::default();
        for (path, class) in [
            ("app/.env", Class::Secret),
            (".ENV.production", Class::Secret),
            ("certs/server.PEM", Class::Secret),
            (".env.example", Class::Source),
            (".env.js", Class::Source),
            (".env.sh", Class::Source),
            ("web/Package-Lock.json", Class::Lockfile),
            ("src/lock.rs", Class::Source),
        ] {
            assert_eq!(rules.class(path), class, "{path}");
        }
    }
}
