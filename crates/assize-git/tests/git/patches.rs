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
        assert!(sandbox.refusal("", &patch(bad)).contains("cannot be applied"));
    }
}
