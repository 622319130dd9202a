//! How a path is treated, judged by its name alone.

use assize_core::globs::{Glob, any_matches};
use assize_syntax::Language;

use crate::config::Config;

const LOCKFILES: &str = "bun.lock bun.lockb cabal.project.freeze cargo.lock composer.lock conda-lock.yml deno.lock \
    flake.lock gemfile.lock go.sum go.work.sum gradle.lockfile mix.lock npm-shrinkwrap.json package-lock.json \
    package.resolved packages.lock.json paket.lock pdm.lock pipfile.lock pixi.lock pnpm-lock.yaml podfile.lock \
    poetry.lock pubspec.lock renv.lock uv.lock yarn.lock .terraform.lock.hcl";
const SECRET_NAMES: &str = ".env .git-credentials .htpasswd .netrc .pgpass .pypirc _netrc id_dsa id_ecdsa id_ecdsa_sk \
    id_ed25519 id_ed25519_sk id_rsa";
const SECRET_EXTENSIONS: &str = "env jks kdbx key keystore p12 p8 pem pfx ppk tfstate";
const SECRET_PLACES: [&str; 3] = [".aws/credentials", ".docker/config.json", ".kube/config"];
/// `.env.example` documents settings and `.env.sh` is a script: a reviewer needs to read both.
const NOT_SECRET_ENDINGS: &str = "bash dist example sample sh template";
/// A file that lands in one of these is run or obeyed without anyone calling it.
const AUTOMATIC_PLACES: [&str; 9] = [
    ".assize/",
    ".buildkite/",
    ".circleci/",
    ".forgejo/workflows/",
    ".gitea/workflows/",
    ".github/actions/",
    ".github/workflows/",
    ".gitlab-ci",
    ".husky/",
];

/// What a path's name and the configuration say of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Source,
    Lockfile,
    ScanOnly,
    Secret,
    Ignored,
}

/// The configuration's path patterns, with the built-in lists.
#[derive(Clone, Default)]
pub(crate) struct PathRules {
    ignore: Vec<Glob>,
    scan_only: Vec<Glob>,
    secret: Vec<Glob>,
}

impl PathRules {
    pub(crate) fn new(config: &Config) -> Self {
        let secret = config.deliberation.secret_paths.clone();
        Self { ignore: config.ignore.clone(), scan_only: config.scan_only.clone(), secret }
    }

    pub(crate) fn class(&self, path: &str) -> Class {
        if any_matches(&self.ignore, path) {
            Class::Ignored
        } else if is_secret(path) || any_matches(&self.secret, path) {
            Class::Secret
        } else if lists(LOCKFILES, file_name(path)) {
            Class::Lockfile
        } else if any_matches(&self.scan_only, path) {
            Class::ScanOnly
        } else {
            Class::Source
        }
    }

    /// Whether content reviewed under one name needs no new look under the other.
    pub(super) fn treats_alike(&self, from: &str, to: &str) -> bool {
        let language = |path| Language::of_path(path).ok_or_else(|| extension(path));
        let automatic = |path: &str| AUTOMATIC_PLACES.iter().position(|place| path.starts_with(place));
        self.class(from) == self.class(to) && language(from) == language(to) && automatic(from) == automatic(to)
    }
}

/// Whether the built-in list takes `path` for a file of secrets.
pub(crate) fn is_secret(path: &str) -> bool {
    let name = file_name(path);
    let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
    let is_dotenv = name.get(..5).is_some_and(|start| start.eq_ignore_ascii_case(".env."));
    lists(SECRET_NAMES, name)
        || lists(SECRET_EXTENSIONS, ending)
        || SECRET_PLACES.iter().any(|place| path.ends_with(place))
        || (is_dotenv && !lists(NOT_SECRET_ENDINGS, ending) && Language::of_path(path).is_none())
}

/// Whether a list of words holds `word`, in any letter case.
pub(super) fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(super) fn extension(path: &str) -> Option<String> {
    file_name(path).rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase())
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
            ("web/Package-Lock.json", Class::Lockfile),
            ("src/lock.rs", Class::Source),
        ] {
            assert_eq!(rules.class(path), class, "{path}");
        }
    }

    #[test]
    fn some_renames_need_a_new_look() {
        let rules = PathRules::default();
        assert!(rules.treats_alike("a/x.py", "b/y.py"));
        assert!(!rules.treats_alike("notes.txt", "notes.sh"));
        assert!(!rules.treats_alike("docs/ci.yml", ".github/workflows/ci.yml"));
    }
}
