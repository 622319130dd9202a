//! Tests the parsing of code that a grammar rejects.

use assize_syntax::{FileType, Parsed};

fn parse(text: &str) -> Parsed {
    let grammar = tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into();
    Parsed::new(&grammar, FileType::of_path("a.ts").unwrap(), text, None).unwrap()
}

fn unread(text: &str) -> Vec<&str> {
    parse(text).unread.into_iter().map(|range| &text[range]).collect()
}

#[test]
fn only_the_least_is_left_out() {
    assert_eq!(unread("\u{feff}// é\r\nimport defer * as a from 'a';\r\nf(a);\r\n"), ["defer"]);
    assert!(unread("const a = sql<{ id: number }[]>`select ${b}`;\nf(a);\n").is_empty());
    assert!(unread("interface A {\n  <B>(b: B): B\n  <C>(c: C): C\n}\n").is_empty());
}

#[test]
fn whatever_is_not_parsed_is_unread() {
    let text = "import defer * as é from 'a';\nfunction f(a: string) {\n  return g(`${a}`, /[(]/, \"\\\"\"); // )\n}\n";
    for (offset, c) in text.char_indices() {
        for broken in [text[..offset].to_owned(), format!("{}{}", &text[..offset], &text[offset + c.len_utf8()..])] {
            let parsed = parse(&broken);
            let reaches_end = parsed.unread.last().is_some_and(|last| last.end == broken.len());
            assert!(reaches_end || !parsed.tree.root_node().has_error(), "{broken}");
            assert!(parsed.defect(&broken, text).is_none_or(|defect| defect < broken.len()), "{broken}");
        }
    }
}

#[test]
fn a_gap_may_recur_hundreds_of_times() {
    let signatures = format!("interface A {{\n{}}}\n", "  <B, C>(b: B, c: C): B\n".repeat(300));
    let templates = "function f(a: string) {\n  return sql<{ id: number }[]>`select ${a}`;\n}\n".repeat(300);
    assert!(unread(&signatures).is_empty());
    assert!(unread(&templates).is_empty());
}
