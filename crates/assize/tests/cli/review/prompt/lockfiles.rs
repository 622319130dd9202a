//! What the model is told about a changed lockfile.

use crate::support::*;

#[test]
fn the_model_is_told_which_packages_are_new_and_the_record_repeats_it() {
    let (repo, model) = (Repo::with_base(&[("go.sum", "a.io/x v1.0.0 h1:a\n")]), Model::approving());
    repo.write("go.sum", "a.io/x v1.1.0 h1:b\nb.io/y v2.0.0 h1:c\n").write("a.go", "package a\n");
    let record = repo.outside("r.json").display().to_string();
    repo.assize(&["review", "--uncommitted"]).recorded_at(&record).model(&model).run().passes();
    assert_has(&model.received_text(), "go.sum: a.io/x v1.0.0 -> v1.1.0; b.io/y v2.0.0");
    repo.commit().assize(&["verify", &record]).run().exits(0);
}

#[test]
fn the_locked_versions_of_imported_libraries_are_given() {
    let toml = "[[package]]\nname = \"PyYAML\"\nversion = \"6.0\"\n[[package]]\nname = \"serde-json\"\nversion = \"1.2\"\n\
        [[package]]\nname = \"time\"\nversion = \"0.3\"\n";
    let npm = r#"{"packages":{"node_modules/@a/b":{"version":"2.0.0"},"node_modules/c/node_modules/@a/b":{"version":"1.0.0"}}}"#;
    let script = "import {\n  x,\n} from '@a/b/sub'\nimport y from './c'\n";
    let go = "package a\n\nimport (\n\t\"fmt\"\n\tz \"a.io/x/v2/sub\"\n)\n";
    let go_mod = "module m\nrequire (\n\ta.io/x v1.0.0\n\ta.io/x/v2 v2.1.0 // indirect\n)\n";
    for (lockfile, locked, file, code, expected) in [
        ("uv.lock", toml, "a.py", "import os, yaml\n", "PyYAML 6.0"),
        ("app/poetry.lock", toml, "a.py", "from yaml import load\n", "PyYAML 6.0"),
        ("Cargo.lock", toml, "a.rs", "use std::time;\nfn f() { serde_json::g(time::now()); }\n", "serde-json 1.2"),
        ("package-lock.json", npm, "a.ts", script, "@a/b 2.0.0"),
        ("yarn.lock", "\"@a/b@^2\":\n  version \"2.0.0\"\n", "a.js", "const b = require('@a/b')\n", "@a/b 2.0.0"),
        ("pnpm-lock.yaml", "lockfileVersion: '9.0'\npackages:\n  '@a/b@2.0.0': {}\n", "a.ts", script, "@a/b 2.0.0"),
        ("go.mod", go_mod, "a.go", go, "a.io/x/v2 v2.1.0"),
        ("go.mod", &format!("{go_mod}replace a.io/x/v2 => ../x\n"), "a.go", go, "a.io/x/v2 replaced by ../x"),
        ("go.sum", "a.io/x/v2 v2.0.0/go.mod h1:a\na.io/x/v2 v2.1.0 h1:b\n", "a.go", go, "a.io/x/v2 v2.1.0"),
    ] {
        let prompt = first_prompt(&[(lockfile, locked)], &[(&format!("app/{file}"), code)]);
        assert_has(&prompt, &format!("# Locked versions of imported libraries\n> {expected}\n"));
    }
}

#[test]
fn versions_from_an_uncommitted_lockfile_are_repeated_by_the_record() {
    let (repo, model) = (Repo::with_base(&[("go.sum", "a.io/x v1.0.0 h1:a\n")]), Model::approving());
    repo.write("go.sum", "a.io/x v1.1.0 h1:b\n").write("a.go", "package a\n\nimport \"a.io/x\"\n");
    let record = repo.outside("r.json").display().to_string();
    repo.assize(&["review", "--uncommitted"]).recorded_at(&record).model(&model).run().passes();
    assert_has(&model.received_text(), "> a.io/x v1.1.0");
    repo.commit().assize(&["verify", &record]).run().exits(0);
}
