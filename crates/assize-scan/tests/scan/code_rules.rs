//! Runs the examples of every built-in rule, and tests what all structural rules have in common.

use assize_core::Severity;
use assize_scan::code_rules;

use super::*;

fn scan(path: &str, text: &str) -> Vec<String> {
    found(&Change::default().add(path, text).scan(builtin))
}

fn example_path(id: &str, language: &str) -> &'static str {
    if id.contains("workflow") {
        return ".github/workflows/a.yml";
    }
    match language {
        "python" => "a.py",
        "javascript" => "a.js",
        "typescript" => "a.ts",
        "tsx" => "a.tsx",
        "go" => "a.go",
        "java" => "A.java",
        "rust" => "a.rs",
        "cpp" => "a.cpp",
        "hcl" => "a.tf",
        "kotlin" => "A.kt",
        _ => "a.c",
    }
}

#[test]
fn every_rule_fires_alone_on_its_examples_and_not_on_the_others() {
    let mut failures = Vec::new();
    for (rule, translated) in code_rules(Locale::English).into_iter().zip(code_rules(Locale::Portuguese)) {
        assert!(!rule.fires_on.is_empty() && !rule.silent_on.is_empty(), "{}", rule.id);
        assert!(rule.message != translated.message && rule.fix != translated.fix, "{}", rule.id);
        let languages = if rule.languages.is_empty() { vec![String::new()] } else { rule.languages.clone() };
        let examples =
            rule.fires_on.iter().map(|text| (text, true)).chain(rule.silent_on.iter().map(|text| (text, false)));
        for (example, fires) in examples {
            for (language, ending) in languages.iter().flat_map(|language| [(language, "\n"), (language, "\r\n")]) {
                let text = format!("{example}\n").replace('\n', ending);
                let found = if example.starts_with("--- ") {
                    found(&scan_diff(&text))
                } else {
                    scan(example_path(&rule.id, language), &text)
                };
                let is_right = match found.as_slice() {
                    [only] if fires => only.ends_with(&format!(" {} {}", rule.severity, rule.id)),
                    all => !fires && !all.iter().any(|finding| finding.ends_with(&rule.id)),
                };
                if !is_right {
                    failures.push(format!("{} in {language} on {example:?}: {found:?}", rule.id));
                }
            }
        }
    }
    failures.dedup();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_match_counts_when_it_touches_an_added_line_whatever_the_comments_say() {
    let text = "eval(a);\n// ast-grep-ignore\neval(\n  b\n);\n";
    assert_eq!(found(&Change::default().edit("A.JS", text, 4..5).scan(builtin)), ["A.JS:3 warning code/js-eval"]);
    assert!(found(&Change::default().edit("a.js", text, 2..3).scan(builtin)).is_empty());
}

#[test]
fn rules_marked_silent_in_tests_skip_test_files() {
    let text = "pickle.loads(data)\nrequests.get(url, verify=False)\n";
    assert_eq!(scan("app.py", text).len(), 2);
    assert!(scan("tests/test_app.py", text).is_empty());
}

#[test]
fn a_file_that_a_triggered_rule_cannot_read_is_not_clean() {
    let nested = format!("eval({}x{});", "[".repeat(10_000), "]".repeat(10_000));
    let large = format!("eval(x);\n{}", "// filler\n".repeat(900_000));
    for (text, words) in [
        (&*nested, "deeply nested"),
        (&large, "larger than 8 MiB"),
        ("eval(((", "cannot read the code that a rule needs on line 1"),
    ] {
        let outcome = Change::default().edit("a.js", text, 1..2).scan(builtin);
        assert_unfinished(&outcome, Reason::ScannerInvalidOutput, words);
    }
    assert!(scan("a.js", "nothing suspicious ((( }").is_empty());
}

#[test]
fn doubtful_text_only_warns() {
    for (path, text) in [
        (".github/workflows/a.yml", "jobs:\n  a:\n    steps:\n      - run: git push origin ${{ github.head_ref }}\n"),
        ("README.md", "a\u{202e}b\n"),
        ("tests/a.py", "a = '\u{202e}b'\n"),
    ] {
        let outcome = Change::default().add(path, text).scan(builtin);
        assert_eq!(Vec::from_iter(outcome.findings().iter().map(|finding| finding.severity)), [Severity::Warning]);
    }
    assert!(scan("locales/he.yml", "hello: \u{202b}שלום\n").is_empty());
}
