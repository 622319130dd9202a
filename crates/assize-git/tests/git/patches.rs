//! Tests of applying patches.

use assize_git::ChangeSpec;

use crate::sandbox::Sandbox;

fn patch(bytes: impl Into<Vec<u8>>) -> ChangeSpec {
    ChangeSpec::Patch { patch: bytes.into(), onto: None }
}

#[test]
fn a_patch_applies_however_it_was_made_or_saved() {
    let sandbox = Sandbox::new();
    sandbox.sh(r"mkdir sub; printf 'a\nc\n' > sub/f; save f; printf 'a\nb \nc\n' > sub/f; save b
        git tag new; git reset -q --hard HEAD~; git config apply.whitespace fix");
    let plain = sandbox.sh("git diff HEAD new");
    let wide: Vec<u8> = format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms = [
        patch(&*plain),
        patch(wide),
        patch(plain.trim_end()),
        patch(format!("\u{feff}{}", plain.replace('\n', "\r\n"))),
        patch(sandbox.sh("git format-patch --stdout -1 new")),
        patch(sandbox.sh("git diff -U0 HEAD new")),
        patch(sandbox.sh("git diff --no-prefix HEAD new")),
    ];
    let before = sandbox.snapshot();
    for form in forms {
        assert_eq!(sandbox.changes("sub", &form), ["sub/f=a\nb \nc"], "{form:?}");
    }
    assert!(before == sandbox.snapshot());
}

#[test]
fn a_crlf_file_keeps_its_line_ends() {
    let sandbox = Sandbox::new();
    sandbox.sh(r"printf 'a\r\n' > f; save f; printf 'b\r\n' > f");
    let made = sandbox.sh("git diff");
    assert_eq!(sandbox.changes("", &patch(&*made)), ["f=b\r"]);
    assert_eq!(sandbox.changes("", &patch(made.replace('\r', "").replace('\n', "\r\n"))), ["f=b\r"]);
}

#[test]
fn nothing_is_empty_and_garbage_is_refused() {
    let sandbox = Sandbox::new();
    assert!(sandbox.changes("", &patch("\n")).is_empty());
    for bad in ["hello", "--- a/app.py\n+++ b/app.py\n@@ -1 +1 @@\n-other\n+two\n"] {
        assert!(sandbox.error_of("", &patch(bad)).contains("cannot be applied"));
    }
}

#[test]
fn a_patch_that_git_would_apply_in_part_is_refused() {
    let sandbox = Sandbox::new();
    let sound = "--- /dev/null\n+++ b/a.py\n@@ -0,0 +1 @@\n+x = 1\n";
    for rest in [
        "+y = 2\n",
        "\n-one\n",
        "-- \n+y = 2\n",
        "--- a/app.py\n+++ b/app.py\n+y = 2\n",
        "Binary files a/tool and b/tool differ\n",
        "Only in b: run.sh\n",
        "diff --cc app.py\n",
        "diff --git a/app.py b/app.py\n",
        "  --- a/app.py\n  +++ b/app.py\n  @@ -1 +1 @@\n  -one\n  +two\n",
        "From 0123456789 Mon Sep 17 00:00:00 2001\nContent-Transfer-Encoding: base64\n\nK3kgPSAy\n",
        "*** a/app.py\n--- b/app.py\n***************\n",
        "diff a/app.py b/app.py\n1a2\n> two\n",
    ] {
        assert!(sandbox.error_of("", &patch(format!("{sound}{rest}"))).contains("is in no hunk"), "{rest}");
    }
    assert_eq!(sandbox.changes("", &patch(format!("```diff\n{sound}```\nThanks.\n"))), ["a.py=x = 1"]);
}

#[test]
fn a_series_of_mails_may_say_anything_in_its_messages() {
    let sandbox = Sandbox::new();
    sandbox.sh(r"git tag old; printf -- '-- a\n\n++ b\n' > a; save a; printf '\0\1' > b; : > a; git add -A
        git commit -qm b -m '- one' -m '+ two'; git tag new; git reset -q --hard old");
    for command in ["git format-patch --stdout old..new", "git log -p --binary --stat --reverse old..new"] {
        assert_eq!(sandbox.changes("", &patch(sandbox.sh(command))), ["a=", "b=\0\u{1}"]);
    }
}
