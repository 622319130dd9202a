use assize_syntax::{Language, MAX_PARSED_BYTES, MAX_SIGNATURE_CHARS, is_test_path, outline, uses};

#[test]
fn signatures_stop_at_the_body() {
    for (path, text, signature, end_line) in [
        ("a.py", "@d\ndef f(a,\n      b):\n    # Why\n    pass\n", "def f(a, b)", 3),
        ("a.ts", "export const f = async (\n a: A) => {\n};", "export const f = async ( a: A) =>", 2),
        ("a.java", "@A\npublic class B\n{\n}", "public class B", 2),
        ("a.go", "package a\ntype A struct {\n}", "type A struct", 2),
        ("a.rb", "def f(a)\nend", "def f(a)", 1),
    ] {
        let found = &outline(path, text).definitions[0];
        assert_eq!((found.signature.as_str(), found.signature_end_line), (signature, end_line));
    }
    let long = outline("a.py", &format!("def f({}): pass", "é, ".repeat(500)));
    assert_eq!(long.definitions[0].signature.chars().count(), MAX_SIGNATURE_CHARS);
}

#[test]
fn enclosing_is_innermost() {
    let found = outline("a.py", "class A:\n    def m():\n        pass\n    x = 1\nf()\n");
    let names = [0, 1, 3, 4, 5].map(|line| found.enclosing(line).map(|found| found.name.as_str()));
    assert_eq!(names, [None, Some("A"), Some("m"), Some("A"), None]);
}

#[test]
fn deep_nesting_is_parsed() {
    let found = outline("a.js", &format!("{}{}", "f(".repeat(20_000), ")".repeat(20_000)));
    assert_eq!(found.calls.len(), 20_000);
}

#[test]
fn long_or_costly_text_falls_back() {
    for rest in [" ".repeat(MAX_PARSED_BYTES), "/* ".repeat(20_000)] {
        let found = outline("a.js", &format!("function f() {{}}\n{rest}"));
        assert_eq!((found.parsed, found.definitions[0].name.as_str()), (false, "f"));
    }
}

#[test]
fn uses_are_whole_words_once_a_line() {
    let found: Vec<_> = uses("\u{feff}f(f)\r\nff éf f_\r\n\r\nif a.f", "f").collect();
    assert_eq!(found, [(1, "f(f)"), (4, "if a.f")]);
    assert_eq!(uses("a", "").count(), 0);
}

#[test]
fn paths_and_names() {
    for path in ["tests/a.rs", "a/b_test.go", "a.spec.ts", "test_a.py", "ATest.java", "A.Tests/B.cs"] {
        assert!(is_test_path(path), "{path}");
    }
    for path in ["latest.rs", "contest/a.py", "inspect.py", "TypeSpec.java"] {
        assert!(!is_test_path(path), "{path}");
    }
    assert_eq!(Language::from_name("C++"), Some(Language::Cpp));
    assert_eq!(Language::of_path("a.rs/b"), None);
}
