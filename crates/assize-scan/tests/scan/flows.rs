//! Tests the data-flow analysis.

use super::*;

/// A line that ends in `=> SEVERITY VULNERABILITY` must have that finding, and no other line may have any.
#[test]
fn flows_are_found_where_the_cases_mark_them_and_nowhere_else() {
    let mut failures = Vec::new();
    for (path, text) in [
        ("app.py", include_str!("cases/python.txt")),
        ("app.ts", include_str!("cases/typescript.txt")),
        ("app.go", include_str!("cases/go.txt")),
        ("App.java", include_str!("cases/java.txt")),
        ("page.tsx", include_str!("cases/browser.txt")),
        ("store.py", include_str!("cases/built/python.txt")),
        ("store.ts", include_str!("cases/built/typescript.txt")),
        ("store.go", include_str!("cases/built/go.txt")),
        ("Store.java", include_str!("cases/built/java.txt")),
        ("store.rs", include_str!("cases/built/rust.txt")),
    ] {
        let outcome = Change::default().add(path, text).scan(builtin);
        assert_eq!(outcome.problem(), None);
        for (number, line) in (1..).zip(text.lines()) {
            let here = outcome.findings().iter().filter(|finding| finding.line == number);
            let found: Vec<_> = here
                .map(|finding| format!("{} {}", finding.severity, finding.rule.rsplit('-').next().unwrap()))
                .collect();
            let expected = line.split_once("# => ").or(line.split_once("// => ")).map_or("", |(_, mark)| mark);
            if found.join(", ") != expected {
                failures.push(format!("{path}:{number}: {found:?} on {line}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_flow_counts_when_the_change_makes_it_and_shows_its_steps() {
    assert_cases(include_str!("cases/flows.txt"));
    let outcome = scan_diff(
        "--- a.py\n+who = request.args['who']\n query = 'DELETE FROM t WHERE a = ' + who\n db.execute(query)\n",
    );
    assert!(
        outcome.findings()[0].message.ends_with("`request.args.who` (1) → `who` (1) → `query` (2) → `execute` (3).")
    );
}

#[test]
fn the_steps_after_a_spread_keep_their_lines() {
    let text = "const flags = ['-e', '-c'];\nspawn(\n  'sh',\n  ...flags,\n  req.body.script,\n  options,\n);\n";
    let changed_line = |line: u32| found(&Change::default().edit("a.js", text, line..line + 1).scan(builtin));
    assert_eq!(changed_line(5), ["a.js:2 error code/js-request-to-shell"]);
    assert!(changed_line(6).is_empty());
}

#[test]
fn a_string_that_is_built_before_the_call_names_its_line() {
    let outcome = scan_diff("--- a.html\n+<script>\n+q = 'DELETE FROM t WHERE a = ' + who;\n+db.run(q);\n+</script>\n");
    assert_eq!(found(&outcome), ["a.html:3 warning code/js-sql-string"]);
    assert!(outcome.findings()[0].message.ends_with("on line 2."));
}

#[test]
fn code_that_is_too_tangled_to_follow_is_unchecked() {
    let helper = |n| format!("def f{n}(x):\n    f{}(x + 'a')\n    f{}(x + 'b')\n", n + 1, n + 1);
    let text = (0..60).map(helper).collect::<String>() + "f0(request.args['a'])\n";
    assert_unfinished(&Change::default().add("a.py", &text).scan(builtin), Reason::ScannerInvalidOutput, "work limit");
    let long_sum = format!("requests.get(request.args['a']{})\n", " + 'b'".repeat(3000));
    assert_eq!(
        found(&Change::default().add("a.py", &long_sum).scan(builtin)),
        ["a.py:1 warning code/python-request-to-url"]
    );
}
