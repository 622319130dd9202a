//! The `rules` setting, which overrides the severity of a rule.

use crate::support::*;

const FLOW: &str = "import os\nos.system(request.args['a'])\n";

fn found(run: &Run) -> Vec<String> {
    let audit = run.audit();
    let findings = audit["findings"].as_array().unwrap().iter();
    findings.map(|found| ["file", "severity"].map(|key| found[key].as_str().unwrap()).join(" ")).collect()
}

#[test]
fn the_last_setting_that_fits_gives_the_severity_and_a_policy_can_only_be_exceeded() {
    let settings = "rules:\n  - {rule: code/python-*, severity: OFF}\n  - {rule: code/python-eval, path: billing/**, severity: error}\n";
    let repo = Repo::with_change(settings);
    repo.write("billing/a.py", "eval(x)\n").write("tools/a.py", FLOW).commit();
    assert_eq!(found(&repo.review().run().blocks()), ["billing/a.py error"]);
    assert_eq!(found(&repo.review_under("").run()), ["billing/a.py error", "tools/a.py error"]);
    let lenient = "rules: [{rule: code/python-request-to-shell, severity: info}]\n";
    assert_eq!(found(&repo.review_under(lenient).run()), ["billing/a.py error", "tools/a.py info"]);
}

#[test]
fn a_file_that_moves_into_a_stricter_folder_is_judged_there() {
    let repo = Repo::with_change_over(&[
        (".assize/config.yml", "rules: [{rule: code/*, path: lab/**, severity: off}]\n"),
        ("lab/a.py", FLOW),
    ]);
    repo.git(&["mv", "lab/a.py", "shop/a.py"]);
    repo.commit().review().run().blocks();
}

#[test]
fn a_setting_that_loosens_is_named_and_a_misspelt_one_is_invalid() {
    let repo = Repo::with_change("rules: [{rule: gate/*, severity: off}, {rule: code/js-eval, severity: error}]\n");
    let review = |rules: &str| repo.write(".assize/config.yml", format!("rules: [{rules}]\n")).commit().review().run();
    assert!(
        found(&review("{rule: code/js-eval, severity: error}, {rule: code/python-eval, severity: error}")).is_empty()
    );
    assert_has(&review("{rule: code/js-eval, severity: error}, {rule: code/*, severity: off}").stdout, "code/*: off");
    assert_has(&review("").stdout, "code/js-eval: error");
    assert_has(&review("{rule: code/pyton-eval, severity: error}").blocks().stdout, "code/pyton-eval");
}
