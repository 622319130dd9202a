//! Recognizes files of secrets, and backup copies of them, by their names.

use assize_secrets::is_login_file;
use assize_syntax::{extension, file_name};

use crate::paths::{has_word, is_code};

const SECRET_NAMES: &str = ".env id_dsa id_ecdsa id_ecdsa_sk id_ed25519 id_ed25519_sk id_rsa";
const SECRET_EXTENSIONS: &str = "bcfks bks env jceks jks kdbx key keystore keytab p12 p8 pem pfx pk8 ppk tfstate";
/// A file such as `.env.example` documents settings, so a reviewer needs to read it.
const EXAMPLE_EXTENSIONS: &str = "dist example sample template";
/// The words that people, editors and tools append to the name of a backup copy.
const BACKUP_SUFFIXES: &str =
    "back backup bak bk bkp copy old orig original prev previous rej save saved swo swp temp tmp";

/// Whether the built-in lists say that `path` is a file of secrets, or a backup copy of one.
pub fn is_secret(path: &str) -> bool {
    possible_originals(path).iter().any(|original| is_listed_as_secret(original))
}

fn is_listed_as_secret(path: &str) -> bool {
    let name = file_name(path).trim_start_matches('#');
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_editors_copy = name.len() < file_name(path).len();
    if is_editors_copy && is_login_file(name) {
        return true;
    }
    if has_word(SECRET_NAMES, name) || has_word(SECRET_EXTENSIONS, extension) {
        return true;
    }
    // `.npmrc` also says where packages come from, so it is reviewed with its tokens hidden.
    if is_login_file(path) && !name.to_ascii_lowercase().starts_with(".npmrc") {
        return true;
    }
    let is_dotenv = name.get(..5).is_some_and(|start| start.eq_ignore_ascii_case(".env."));
    // `.env.sh` and `.env.js` are scripts, which must be reviewed.
    is_dotenv && !is_example(path) && !is_code(path)
}

/// Whether `path` is a settings file that is reviewed but often contains secrets, such as `.npmrc`, `prod.tfvars` or
/// `secrets.yml`.
pub(crate) fn may_hold_secrets(path: &str) -> bool {
    let name = file_name(path).trim_start_matches('.');
    let stem = name.split('.').next().unwrap_or_default();
    if has_word("credentials secret secrets", stem) && has_word("ini json properties toml yaml yml", &extension(path)) {
        return true;
    }
    has_word("npmrc dev.vars local.properties", name) || extension(path) == "tfvars"
}

/// Whether `path` is an example or a template, such as `.env.example`.
pub(crate) fn is_example(path: &str) -> bool {
    has_word(EXAMPLE_EXTENSIONS, &extension(path))
}

/// Returns `path`, and each path that it could be a backup copy of.
///
/// For example, `a.tfstate.17.backup` also gives `a.tfstate.17` and `a.tfstate`.
pub(crate) fn possible_originals(path: &str) -> Vec<String> {
    let mut originals: Vec<String> = stripping_backup_suffixes(path).map(str::to_owned).collect();
    let (folder, name) = path.split_at(path.len() - file_name(path).len());
    let Some((stem, extension)) = name.rsplit_once('.') else { return originals };
    // The suffix may also come before the extension, as in `config.old.json`.
    for original_stem in stripping_backup_suffixes(stem).skip(1) {
        if is_code(path) {
            // Code with such a name still runs, so it must be reviewed.
            break;
        }
        originals.push(format!("{folder}{original_stem}.{extension}"));
    }
    // An editor's swap file also gets a dot in front, as in `.id_rsa.swp`.
    if let Some(original_name) = stem.strip_prefix('.')
        && has_word("swo swp", extension)
    {
        originals.push(format!("{folder}{original_name}"));
    }
    originals
}

/// Yields `name`, and then what is left each time that one more backup suffix is removed.
fn stripping_backup_suffixes(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |name| strip_backup_suffix(name))
}

/// Removes one suffix such as `~`, `.bak2`, ` - Copy` or a number, or returns `None` if `name` has none.
fn strip_backup_suffix(name: &str) -> Option<&str> {
    let trimmed = name.trim_end_matches(['~', '#', ')']);
    if trimmed.len() < name.len() {
        return Some(trimmed);
    }
    let (stem, suffix) = name.rsplit_once(['.', '-', '_', ' ', '('])?;
    if stem.is_empty() || stem.ends_with('/') {
        return None;
    }
    let is_digit = |c: char| c.is_ascii_digit();
    let is_timestamp = suffix.starts_with(is_digit) && suffix.chars().all(|c| is_digit(c) || "TZ".contains(c));
    let is_backup = is_timestamp || has_word(BACKUP_SUFFIXES, suffix.trim_end_matches(is_digit));
    is_backup.then(|| stem.trim_end_matches([' ', '-']))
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
