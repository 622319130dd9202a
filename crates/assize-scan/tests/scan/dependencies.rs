//! Tests the checks of lockfiles and manifests.

use super::*;

#[test]
fn every_kind_of_lockfile_is_compared_with_its_old_version() {
    assert_cases(include_str!("cases/lockfiles.txt"));
}

#[test]
fn a_lockfile_that_can_no_longer_be_read_is_unchecked() {
    let outcome = scan_diff("--- package-lock.json\n {\n+  <<<\n }\n");
    assert_unfinished(&outcome, Reason::ScannerInvalidOutput, "package-lock.json: line 2 cannot be parsed");
    assert!(found(&scan_diff("--- fixtures/yarn.lock\n+not a lockfile\n")).is_empty());
}

#[test]
fn added_and_upgraded_packages_are_listed() {
    let [old, new] = ["a v1 h1:a\nb v1 h1:b\nc v1 h1:c\n", "a v1 h1:a\nb v2 h1:x\nb v2/go.mod h1:y\nd v1 h1:d\n"]
        .map(|text| Lines::new(text.into()));
    let target = Target::new("go.sum", &new, &[]);
    assert_eq!(
        assize_scan::dependency_changes(target, Some(OldVersion::new("go.sum", &old, &[]))),
        ["b v1 -> v2", "d v1"]
    );
}

#[test]
fn only_files_that_could_be_parsed_are_listed_as_checked() {
    let files = [
        ("a/yarn.lock", "not a lockfile\n"),
        ("a/package.json", "{\n"),
        ("go.sum", "a v1 h1:a\n"),
        ("package.json", "{}\n"),
    ];
    files.iter().fold(Change::default(), |change, (path, text)| change.add(path, text)).scan(|job| {
        let scan = assize_scan::builtin_scan(job, &Default::default(), None, &|_| {});
        assert_eq!(Vec::from_iter(&scan.rules), ["go.sum", "package.json"]);
        scan.outcome
    });
}

#[test]
fn a_manifest_has_to_parse() {
    assert_cases(include_str!("cases/manifests.txt"));
}
