//! `assize scan`.

use crate::support::*;

const FLOW: &str = "import os\nos.system(request.args['a'])\n";

fn found(run: &Run) -> Vec<String> {
    let audit = run.audit();
    let findings = audit["findings"].as_array().unwrap().iter();
    findings.map(|found| ["file", "severity"].map(|key| found[key].as_str().unwrap()).join(" ")).collect()
}

#[test]
fn a_scan_checks_the_files_on_disk_and_asks_no_model() {
    let (repo, model) = (
        Repo::with_base(&[("app/old.py", FLOW), ("lib/a.py", "a = 1\n"), (".gitignore", "out/\n")]),
        Model::approving(),
    );
    repo.write("lib/tool.bin", b"\x7fELF\0\0\0\x01\x02\x03\x04\xff")
        .write("out/made.py", FLOW)
        .write("lib/new.py", "eval(a)\n");
    let scan = |paths: &[&str]| repo.assize(&["scan"]).args(paths).model(&model).recorded();
    assert_eq!(found(&scan(&[]).run().blocks()), ["app/old.py error", "lib/new.py warning"]);
    let run = scan(&["."]).dir(repo.path("lib")).run().passes();
    assert_eq!(
        (run.reviewed(), run.skipped("ignored")),
        (vec!["lib/a.py".into(), "lib/new.py".into()], vec!["lib/tool.bin: binary".into()])
    );
    scan(&["../app/old.py", "a.py"]).dir(repo.path("lib")).run().blocks();
    assert_has(&run.stdout, "whole files");
    assert!(model.requests().is_empty());

    scan(&["typo"]).run().refuses(&["cannot scan", "typo"]);
    scan(&["out"]).run().refuses(&["out", "no file that git would list"]);
    scan(&[".."]).run().refuses(&["outside"]);
}

#[test]
fn a_folder_that_is_in_no_repository_can_be_scanned() {
    let repo = Repo::empty();
    repo.write_outside("plain/a.py", FLOW);
    repo.assize(&["scan"]).dir(repo.outside("plain")).recorded().run().blocks();
}
