//! Tests which results of a command count, given those of the base and its suppression comments.

use assize_scan::Format;

use super::project::Project;
use super::*;

/// Reports each line with `bad`, unless it has `noqa`. Its message holds the number of the line and of the process.
const LINT: &str = r#"! grep -Hn bad "$@" | grep -v noqa | sed -E "s/^([^:]+:([0-9]+):).*(bad\w*).*/\1 error: \3 in line \2, run $$/" | grep ."#;

fn lint(project: &Project) -> Vec<String> {
    let outcome = project.run(Format::Any, &["sh", "-c", LINT, "sh", "{files}"], &[0]).outcome;
    found(&outcome).iter().map(|finding| finding.replace(" error lint:unnamed", "")).collect()
}

fn edit(old: &str, new: &str) -> Project {
    Project::default().edit("a.py", old, new)
}

#[test]
fn what_was_there_does_not_count() {
    for project in [
        edit("bad()\n", "a\nb\nbad()\n"),
        edit("bad()\n", "if a:\n    bad()\n"),
        edit("bad()\nfine\n", "bad()\r\nfine\r\n"),
        edit("bad()\na\nb\nc\n", "a\nb\nc\nbad()\n"),
        edit("bad()\n", "bad()  # noqa\n"),
        edit("x = bad(a, b)\n", "y = bad(a, b)\n"),
        edit("x = bad(a, b)\n", "x = bad(\n    a,\n    b,\n)\n"),
        edit("bad()\nbad()\n", "bad()\n"),
        edit("a\nbad()\n", "a\n").add("b.py", "bad()\n"),
        Project::default().rename("a.py", "b/c.py", "bad()\n"),
        Project::default().add("excluded/a.py", "bad()\n"),
    ] {
        assert_eq!(lint(&project), [""; 0]);
    }
}

#[test]
fn what_is_new_counts() {
    assert_eq!(lint(&edit("bad()\na\n", "bad()\na\nbad()\n")), ["a.py:3"]);
    assert_eq!(lint(&edit("bad1()\n", "bad2()\n")), ["a.py:1"]);
    assert_eq!(lint(&edit("x = bad(a)\n", "print(bad, b, c)\n")), ["a.py:1"]);
    assert_eq!(lint(&edit("bad(a)\nb\nc\n", "b\nc\nbad(d)\n")), ["a.py:3"]);
    assert_eq!(lint(&edit("bad()\n", "bad()\n").add("b.py", "bad()\n")), ["b.py:1"]);
    assert_eq!(lint(&edit("bad()  # noqa\n", "bad()\n")), ["a.py:1"]);

    let needs_b = "test -f b.py || ! echo 'a.py:1:1: b is gone'";
    let deletion = Project::default().keep("a.py", "import b\n").delete("b.py", "x\n");
    assert_eq!(found(&deletion.script(needs_b).outcome), ["a.py:1 error lint:unnamed"]);
}

#[test]
fn the_base_is_not_run_for_a_clean_change_and_proves_nothing_if_it_fails() {
    let project = edit("a\nb\n", "a\nc\n");
    assert_eq!(found(&project.clone().printing((127, ""), (0, ""))), [""; 0]);
    for base in [(127, "sh: lint: not found"), (2, "a.py:2: error: invalid syntax")] {
        let outcome = project.clone().printing(base, (1, "a.py:1: error: Old?\na.py:2: error: New"));
        assert_unfinished(&outcome, Reason::ScannerInvalidOutput, "may be old or new");
        assert_eq!(outcome.findings().iter().map(|finding| finding.line).collect::<Vec<_>>(), [2]);
    }
}

#[test]
fn a_new_file_is_not_blamed_for_the_old_one_that_it_imports() {
    let project = Project::default().keep("old.py", "x\n").add("new.py", "import old\n");
    let with_files = |script| project.run(Format::Any, &["sh", "-c", script, "sh", "{files}"], &[0]);
    let scan = with_files("cat \"$@\" && echo 'old.py:1: error: Bad'; exit 1");
    assert_eq!((found(&scan.outcome).len(), scan.checked), (0, ["new.py".to_owned()].into()));
    assert_eq!(found(&with_files("echo \"$1 is wrong\"; exit 1").outcome), ["new.py:1 error lint:failed"]);
    assert_unfinished(&with_files("echo no licence; exit 1").outcome, Reason::ScannerInvalidOutput, "no licence");
    assert_eq!(project.script("true").checked.len(), 0);
}

#[test]
fn an_excluded_file_does_not_fail_the_command() {
    let project = edit("a\n", "b\n").add("excluded/a.py", "x\n");
    assert_eq!(found(&project.printing((0, ""), (1, "excluded/a.py:1: error: Bad"))), [""; 0]);
}

#[test]
fn an_old_suppression_is_honoured_and_a_new_one_is_not() {
    assert_eq!(lint(&edit("bad()  # noqa\n", "if a:\n    bad()  # noqa\n")), [""; 0]);
    assert_eq!(lint(&edit("f(a, b)  # noqa\n", "f(a, b, bad)  # noqa\n")), [""; 0]);
    assert_eq!(lint(&edit("a\nbad()  # noqa\n", "a\n").add("b.py", "bad()  # noqa\n")), [""; 0]);
    assert_eq!(lint(&edit("a\n", "a  # noqa\n")), [""; 0]);
    assert_eq!(lint(&edit("bad()  # noqa\na\n", "bad()  # noqa\na\nbad()  # noqa\n")), ["a.py:3"]);
    assert_eq!(lint(&edit("f(a)  # noqa\n", "f(a)\nbad()  # noqa\n")), ["a.py:2"]);
}

/// Checks that the program finds `expected` at `path`.
#[track_caller]
fn assert_disarmed(path: &str, old: &str, new: impl AsRef<[u8]>, expected: impl AsRef<[u8]>) {
    let folder = tempfile::tempdir().unwrap();
    let seen = folder.path().join("seen");
    Project::default().delete(path, old).add(path, new).script(&format!("cp {path} {}", seen.display()));
    assert_eq!(std::fs::read(seen).unwrap().escape_ascii().to_string(), expected.as_ref().escape_ascii().to_string());
}

#[test]
fn new_suppressions_are_disarmed_and_nothing_else_changes() {
    for (path, new, expected) in [
        ("a.py", "a = '# noqa'  # NOQA: E1\r\nb  # type: ignore[x]\r\n", "a = '# noqa'\r\nb\r\n"),
        ("a.py", "\u{feff}# mypy: ignore-errors\nb  # why  # nosec\n", "\u{feff}# Note.\nb  # why  # Note.\n"),
        ("a.py", "\"\"\"\n# noqa\n\"\"\"\n# pylint: disable=all\n", "\"\"\"\n# noqa\n\"\"\"\n# Note.\n"),
        (
            "a.ts",
            "// @ts-nocheck\n/** @ts-ignore */\nf(`// @ts-ignore`)\n",
            "// Note.\n/** Note. */\nf(`// @ts-ignore`)\n",
        ),
        ("a.js", "/* eslint-disable\n  a */\nf()\n/* eslint-enable a */\n", "/* Note.\n */\nf()\n/* Note. */\n"),
        ("a.js", "/* eslint no-var: off */\nf() // eslint-disable-line\n", "/* Note. */\nf()\n"),
        ("a.vue", "<script>\nf() // eslint-disable-line\n</script>\n", "<script>\nf()\n</script>\n"),
        ("a.go", "//go:build ignore\npackage a //nolint:all\n", "//go:build ignore\npackage a\n"),
        (
            "a.rs",
            "#![allow(\n  a,\n)]\nconst A: &str = \"#[allow(a)]\";\n",
            "/* Note. */\n\n\nconst A: &str = \"#[allow(a)]\";\n",
        ),
        ("a.rs", "#[cfg_attr(all(), expect(a, reason = \")\"))] fn f() {}\n", "/* Note. */ fn f() {}\n"),
        ("A.java", "@SuppressWarnings(\"all\")\nclass A {}\n", "/* Note. */\nclass A {}\n"),
        ("a.c", "#pragma GCC diagnostic ignored \"-Wall\"\nint a; // NOLINT\n", "/* Note. */\nint a;\n"),
        ("a.sh", "# shellcheck disable=SC2086\necho $a\n", "# Note.\necho $a\n"),
    ] {
        assert_disarmed(path, "", new, expected);
    }
    assert_disarmed("a.py", "", b"a = '\xe9'  # noqa\n", b"a = '\xe9'\n");
    assert_disarmed("a.py", "f(a)  # noqa: A\n", "f(a)  # noqa: A, B\n", "f(a)  # noqa: A\n");
    assert_disarmed("a.py", "f(a)  # noqa: A, B\n", "f(a)  # noqa\n", "f(a)  # noqa: A, B\n");
    assert_disarmed("a.py", "f(a)  # noqa: A, B\n", "f(a)  # noqa: B\n", "f(a)  # noqa: B\n");
    assert_disarmed("a.rs", "#[allow(a)]\nfn f() {}\n", "#[allow(a, b)]\nfn f() {}\n", "#[allow(a)]\nfn f() {}\n");
    for (path, stricter) in
        [("a.rs", "#![warn(a)]\n"), ("a.py", "# mypy: disallow-any-expr\n"), ("a.js", "/* eslint a: 2 */\n")]
    {
        assert_disarmed(path, "", stricter, stricter);
    }
    let closed = "/* eslint-disable */\nf()\n/* eslint-enable */\n";
    assert_disarmed("a.js", "/* eslint-disable */\nf()\n", closed, closed);
}

#[test]
fn what_only_the_disarming_causes_does_not_count() {
    let project = edit("a\n", "a\nf(  # noqa\n    b)\n");
    assert_eq!(found(&project.script("! grep -Hn '($' a.py | sed 's/f(/ error: joinable/' | grep .").outcome), [""; 0]);
    assert_eq!(found(&project.script("! grep -q '($' a.py").outcome), [""; 0]);
    assert_eq!(
        found(&project.script("test $(wc -l < a.py) = 1 || grep -q noqa a.py || ! echo FAIL reads_it").outcome),
        [""; 0]
    );
}
