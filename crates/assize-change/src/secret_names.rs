//! The names of files that hold secrets, and of their copies.

use assize_syntax::{extension, file_name};

use crate::paths::{is_code, lists};

const SECRET_NAMES: &str = ".env .git-credentials .htpasswd .netrc .pgpass .pypirc _netrc id_dsa id_ecdsa id_ecdsa_sk \
    id_ed25519 id_ed25519_sk id_rsa";
const SECRET_EXTENSIONS: &str = "env jks kdbx key keystore p12 p8 pem pfx ppk tfstate";
const SECRET_PLACES: [&str; 3] = [".aws/credentials", ".docker/config.json", ".kube/config"];
/// `.env.example` documents settings, which a reviewer needs to read.
const NOT_SECRET_ENDINGS: &str = "dist example sample template";
/// What people, editors and tools add to the name of a copy.
const COPY_ENDINGS: &str =
    "back backup bak bk bkp copy old orig original prev previous rej save saved swo swp temp tmp";

/// Whether the built-in list takes `path` for a file of secrets, or a copy of one.
pub fn is_secret(path: &str) -> bool {
    originals(path).iter().any(|path| {
        let name = file_name(path).trim_start_matches('#');
        let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
        let is_dotenv = name.get(..5).is_some_and(|start| start.eq_ignore_ascii_case(".env."));
        lists(SECRET_NAMES, name)
            || lists(SECRET_EXTENSIONS, ending)
            || SECRET_PLACES.iter().any(|place| path.ends_with(place))
            // `.env.sh` and `.env.js` are scripts.
            || (is_dotenv && !is_example(path) && !is_code(path))
    })
}

/// Whether `path` holds settings that are reviewed, and often secrets among them: `.npmrc`, `prod.tfvars`, `secrets.yml`.
pub(crate) fn may_hold_secrets(path: &str) -> bool {
    let name = file_name(path).trim_start_matches('.');
    let stem = name.split('.').next().unwrap_or_default();
    let is_named_so =
        lists("credentials secret secrets", stem) && lists("ini json properties toml yaml yml", &extension(path));
    is_named_so || lists("npmrc dev.vars local.properties", name) || extension(path) == "tfvars"
}

pub(crate) fn is_example(path: &str) -> bool {
    lists(NOT_SECRET_ENDINGS, &extension(path))
}

/// `path`, and each name that it could be a copy of: `a.tfstate.17.backup` gives `a.tfstate.17` and `a.tfstate`.
pub(crate) fn originals(path: &str) -> Vec<String> {
    let mut names: Vec<String> = without_copy_marks(path).map(str::to_owned).collect();
    let (folder, name) = path.split_at(path.len() - file_name(path).len());
    if let Some((stem, ending)) = name.rsplit_once('.') {
        // Code with a mark before its extension still runs, and has to be read.
        let stems = without_copy_marks(stem).skip(1).filter(|_| !is_code(path));
        names.extend(stems.map(|stem| format!("{folder}{stem}.{ending}")));
        // An editor's swap file also gets a dot in front.
        let swapped = stem.strip_prefix('.').filter(|_| lists("swo swp", ending));
        names.extend(swapped.map(|name| format!("{folder}{name}")));
    }
    names
}

fn without_copy_marks<'p>(name: &'p str) -> impl Iterator<Item = &'p str> {
    let original = |copy: &&'p str| {
        let bare = copy.trim_end_matches(['~', '#', ')']);
        if bare.len() < copy.len() {
            return Some(bare);
        }
        let (stem, ending) = copy.rsplit_once(['.', '-', '_', ' ', '('])?;
        let is_digit = |c: char| c.is_ascii_digit();
        let is_stamp = ending.starts_with(is_digit) && ending.chars().all(|c| is_digit(c) || "TZ".contains(c));
        let is_copy = is_stamp || lists(COPY_ENDINGS, ending.trim_end_matches(is_digit));
        (is_copy && !stem.is_empty() && !stem.ends_with('/')).then(|| stem.trim_end_matches([' ', '-']))
    };
    std::iter::successors(Some(name), original)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_of_a_secret_file_is_one_too() {
        let copies = [
            "a.tfstate.backup",
            "a.tfstate.1712.backup",
            "id_rsa~",
            "#.env#",
            ".env_old",
            "k.pem.BAK2",
            "id_rsa (1)",
            "id_rsa - Copy",
            ".kube/config.2024-01-31",
            ".id_rsa.swp",
            ".docker/config.old.json",
        ];
        assert!(copies.iter().all(|path| is_secret(path)));
        assert!(
            !["backup.py", "key.old", "a.key/1", "id_rsa.pub", "main.rs.orig", ".env.example"]
                .iter()
                .any(|path| is_secret(path))
        );
    }
}
