//! Secrets stay out of every output.

use crate::support::*;

const PASSWORD: &str = "Zq8vN2mKx7Lp4Rt9";

fn rule(pattern: &str) -> String {
    format!("id: seen\nlanguage: python\nseverity: error\nmessage: Found $VALUE\nrule: {{pattern: '{pattern}'}}\n")
}

#[test]
fn a_rules_message_does_not_repeat_a_secret_that_it_matched() {
    let (repo, model) = (Repo::with_base(&[(".assize/rules/a.yml", &rule("$NAME = $VALUE"))]), Model::approving());
    let run = repo.write("db.py", format!("password = \"{PASSWORD}\"\n")).commit().review().model(&model).run();
    assert_has(&run.stdout, "Found");
    [run.blocks().everything(), model.received_text()].iter().for_each(|text| assert_lacks(text, PASSWORD));
}

#[test]
fn nothing_of_a_secret_file_is_shown_under_any_of_its_names() {
    let content = format!("OWNER=keep-out\nBOT={}\nSITE=keep-out\n", token());
    for name in [".env", ".env.backup", "id_rsa.backup", "server.key~"] {
        let (repo, model) = (Repo::with_change(""), Model::approving());
        let run = repo.write(name, &content).commit().review().model(&model).run().blocks();
        [run.everything(), model.received_text()].iter().for_each(|text| assert_lacks(text, "keep-out"));
    }
    let (repo, model) = (Repo::with_change_over(&[(".env", "OWNER=keep-out\n")]), Model::approving());
    repo.git(&["mv", ".env", "settings.txt"]);
    repo.commit().review().model(&model).run().passes();
    assert_lacks(&model.received_text(), "keep-out");
}

#[test]
fn a_credential_in_a_name_is_a_finding_and_is_not_repeated() {
    let (repo, model) = (Repo::with_change(""), Model::approving());
    repo.write(&format!("keys/{}.py", token()), "x = 1\n").commit();
    for format in ["text", "markdown", "json"] {
        let run = repo.review().model(&model).args(&["--format", format]).run().blocks();
        [run.everything(), model.received_text()].iter().for_each(|text| assert_lacks(text, &token()));
    }
}
