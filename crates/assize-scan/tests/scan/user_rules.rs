//! Tests loading and running a repository's own rules.

use assize_core::yaml::FileError;
use assize_scan::UserRules;

use super::*;

const NO_LOG: &str = "id: no-log\nlanguage: JavaScript\nseverity: ERROR\nmessage: Logs $A\nnote: Use the logger.\nrule:\n  pattern: console.log($A)\n";

fn load(text: &str) -> Result<UserRules, FileError> {
    UserRules::load(&[("README.md".into(), b"# Rules: all".into()), (".assize/rules/own.yml".into(), text.into())])
}

#[test]
fn rules_as_people_save_them_keep_their_ids() {
    let text = format!(
        "\u{feff}# Ours\n---\n{NO_LOG}files: [src/**]\nignores: [{{glob: '*.GEN.js', caseInsensitive: true}}]\n---\n\
         language: PY\nrule: {{kind: global_statement}}\n---\nid: old\nseverity: Off\nlanguage: js\nrule: {{kind: number}}\n---\n"
    );
    let rules = load(&text.replace('\n', "\r\n")).unwrap();
    let code = "// ast-grep-ignore\nconsole.log(1);\n";
    let change = ["src/a.js", "src/a.gen.js", "b.js"].iter().fold(Change::default(), |all, path| all.add(path, code));
    let outcome = change.add("tests/a.py", "global x\n").scan(|job| crate::builtin_with(job, &rules));
    assert_eq!(found(&outcome), ["src/a.js:2 error no-log", "tests/a.py:1 info own"]);
    assert_eq!(&*outcome.findings()[0].message, "Logs 1");
    assert_eq!(outcome.findings()[0].help.as_deref(), Some("Use the logger."));
    assert_eq!(rules.describe().len(), 2);
}

#[test]
fn a_fault_names_its_line() {
    for (from, to, line, words) in [
        ("JavaScript", "scala", 10, "`scala`"),
        ("ERROR", "eror", 11, "`error`"),
        ("note:", "nots:", 13, "nots"),
        ("note: Use the logger.", "files: ['a[']", 13, "bad glob"),
        ("note: Use the logger.", "id: again", 13, "duplicate"),
        ("pattern: console.log($A)", "kind: no_such_kind", 15, "no_such_kind"),
        ("pattern: console.log($A)", "matches: missing", 15, "missing"),
        ("pattern: console.log($A)", "regex: a", 14, "kind"),
        ("no-log", "no-log", 9, "own.yml:1"),
        ("no-log", "code/js-eval", 9, "built-in"),
    ] {
        let error = load(&format!("{NO_LOG}---\n{}", NO_LOG.replace(from, to))).err().unwrap();
        assert!(error.line == line && error.message.contains(words), "{to}: {error}");
    }
}

#[test]
fn rules_can_be_written_for_languages_that_have_only_a_grammar() {
    for (language, rule, path, text) in [
        ("kotlin", "pattern: println($A)", "A.kt", "fun a() { println(1) }"),
        ("swift", "pattern: print($A)", "a.swift", "print(1)"),
        ("terraform", "pattern: force_destroy = $A", "a.tf", "a \"b\" {\n  force_destroy = true\n}"),
        ("yaml", "pattern: 'replicas: 1'", "a.yml", "spec:\n  replicas: 1"),
        ("json", "{kind: pair, regex: '^.debug'}", "a.json", "{\"debug\": true}"),
        ("bash", "pattern: rm -rf $A", "a.sh", "rm -rf out"),
    ] {
        let source = format!("id: own\nlanguage: {language}\nseverity: error\nrule:\n  {rule}\n");
        let rules = assize_scan::UserRules::load(&[("own.yml".to_owned(), source.into_bytes())]).unwrap();
        let outcome = Change::default().add(path, &format!("{text}\n")).scan(|job| crate::builtin_with(job, &rules));
        assert_eq!(found(&outcome).len(), 1, "{language}");
    }
}
