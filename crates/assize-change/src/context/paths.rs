//! What the paths of two files say about how their code is related.

use assize_syntax::{Conventions, Language, file_name, folder, is_folder_module, stem};

/// Returns the name by which other files import this file, such as `pay` for `pay.py` or `pay/src/lib.rs`.
pub(super) fn module_name(path: &str) -> &str {
    let stem = stem(path);
    if is_folder_module(stem) || Conventions::of_exact_extension(path).folder_is_module {
        folder(path).rsplit('/').find(|part| !matches!(*part, "" | "src")).unwrap_or(stem)
    } else {
        stem
    }
}

/// Returns the number of steps up and down from the folder of one file to the folder of the other.
pub(super) fn folder_distance(one: &str, other: &str) -> usize {
    let parts = |path| folder(path).split('/').filter(|part| !part.is_empty());
    let shared = parts(one).zip(parts(other)).take_while(|(a, b)| a == b).count();
    parts(one).count() + parts(other).count() - 2 * shared
}

/// Whether code in `other` can call code in `path`, judging by their extensions.
pub(super) fn are_related_languages(path: &str, other: &str) -> bool {
    let Some(other_extension) = extension_as_written(other) else { return false };
    if extension_as_written(path) == Some(other_extension) {
        return true;
    }
    let Some(language) = Language::of_path(path) else { return false };
    language.related_extensions().iter().any(|related| related.eq_ignore_ascii_case(other_extension))
}

fn extension_as_written(path: &str) -> Option<&str> {
    file_name(path).rsplit_once('.').map(|(_, extension)| extension)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_is_named_after_its_file_or_its_folder() {
        let paths = ["a/pay.py", "pay/__init__.py", "pay/src/lib.rs", "x/pay/card.go", "pay.d.ts", "pay/index.ts"];
        assert_eq!(paths.map(module_name), ["pay"; 6]);
    }

    #[test]
    fn distance_counts_folders() {
        assert_eq!(
            [
                folder_distance("a.py", "b.py"),
                folder_distance("a/b/c.py", "a/d/e.py"),
                folder_distance("a.py", "x/b.py")
            ],
            [0, 2, 1]
        );
    }

    #[test]
    fn only_related_languages_call_each_other() {
        assert!(are_related_languages("a.ts", "b.JSX") && are_related_languages("a.swift", "b.swift"));
        assert!(!are_related_languages("a.ts", "b.py") && !are_related_languages("Makefile", "LICENSE"));
    }
}
