use assize_syntax::{code_lines, outline, scripts};

/// Each line that holds `run`, as `language:line of the file:text`.
fn runs(path: &str, text: &str) -> Vec<String> {
    let mut found = Vec::new();
    for script in scripts(path, text).unwrap() {
        let lines = (1..).zip(script.text.lines()).filter(|(_, line)| line.contains("run"));
        found.extend(lines.map(|(n, line)| format!("{}:{}:{line}", script.file_type.name(), script.file_line(n))));
    }
    found
}

#[test]
fn script_tags_are_found_however_they_are_written() {
    for (path, text, expected) in [
        ("a.html", "<p>run</p>\n<SCRIPT\n defer>\nrun()\n</SCRIPT >", "javascript:4:run()"),
        ("a.vue", "<script setup lang='ts' generic=\"T extends A<B>\">run()</script>", "typescript:1:run()"),
        ("a.svelte", "{\"<!--\"}\r\n<script>// a\rrun()\r\n</script>", "javascript:2:run()"),
        ("a.htm", "<script type=application/json>run</script><script lang=python>run()", "javascript:1:run()"),
        (
            "a.html",
            "<script data-type='json' type=module>x('</scripts>');run()</script>",
            "javascript:1:x('</scripts>');run()",
        ),
        ("a.astro", "---\nrun()\n---\n<p>run</p>", "typescript:2:run()"),
    ] {
        assert_eq!(runs(path, text), [expected], "{text}");
    }
    assert!(scripts("a.html", &"<script>".repeat(1000)).is_err());
}

#[test]
fn a_notebooks_cells_keep_their_lines() {
    let notebook = r#"{"metadata": {"kernelspec": {"name": "python3", "language": "julia"}}, "cells": [
        {"cell_type": "markdown", "source": ["run"]},
        {"cell_type": "code", "source": ["!run\n",
            "%timeit -n 3 \u0072un(1)\n"]},
        {"cell_type": "code", "source": "%%time\nr = 1\rrun(2)"},
        {"cell_type": "code", "source": ["%%js\n", "ru", "n(3)"]}]}"#;
    assert_eq!(runs("a.ipynb", notebook), ["python:4:run(1)", "python:5:run(2)", "javascript:6:run(3)"]);
    assert_eq!(scripts("a.ipynb", "{\n\"cells\": [").unwrap_err().line, 2);
}

#[test]
fn a_carriage_return_ends_a_line_only_where_the_language_says_so() {
    assert_eq!(runs("a.py", "a\n# b\rrun()\r\n"), ["python:2:run()"]);
    assert_eq!(runs("a.go", "// b\rrun()"), ["go:1:// b\rrun()"]);
}

#[test]
fn an_outline_sees_through_a_shebang_and_a_wrapper() {
    for (path, text) in [("tool", "#!/usr/bin/env python\ndef pay(): pass"), ("a.vue", "<script>\nfunction pay() {}")] {
        let found = outline(path, text);
        assert_eq!((found.parsed, &*found.definitions[0].name, found.definitions[0].name_line), (true, "pay", 2));
    }
}

#[test]
fn comments_and_prose_are_not_code() {
    for (path, text) in [
        ("a.py", "# safe here\n\"\"\"\ncheck(user)\n\"\"\"\ncheck(user)  # why\n'all is well'\n"),
        ("a.js", "/*\n check(user)\n */ `\nsafe here`\ncheck(user) // why\n}\n"),
        ("a.kt", "/* safe\ncheck(user)\n*/\n\"safe here\"\ncheck(user) // why\nthis is quite safe\n"),
        ("a.vue", "<p>\ncheck(user)\n</p>\n<script>\ncheck(user)\n</script>"),
        ("a.unknown", "; safe\n-- safe\n# safe\nIt has been checked.\ncheck(user)\n"),
    ] {
        assert_eq!(code_lines(path, text, |_| true), [(5, "check(user)".to_owned())], "{path}");
    }
    assert!(code_lines("README.md", "check(user)\n", |_| true).is_empty());
}
