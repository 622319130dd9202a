//! Exceptions, waivers and the central policy.

use crate::support::*;

const CONFIG: &str = ".assize/config.yml";

fn leaking(config: &str) -> Repo {
    let repo = Repo::with_change(config);
    repo.write("bot.py", format!("BOT = '{}'\n", token())).commit();
    repo
}

fn fingerprint(run: &Run) -> String {
    run.audit()["findings"][0]["fingerprint"].as_str().unwrap().to_owned()
}

#[test]
fn an_exception_holds_on_its_paths_until_it_expires() {
    let exception = |path, expires| {
        format!("exceptions:\n  - {{rule: secret/*, path: {path}, reason: a fixture, expires: {expires}}}\n")
    };
    let run = leaking(&exception("bot.py", "2999-12-31")).review().run().passes();
    assert_eq!(run.audit()["findings"][0]["status"], "excepted");
    assert_has(&run.stdout, "a fixture");
    assert_lacks(&run.stdout, "No issues found.");
    let sarif = run.sarif()["runs"][0].take();
    assert_eq!(sarif["results"], serde_json::json!([]));
    assert_eq!(sarif["properties"]["setAside"][0]["suppressions"][0]["justification"], "a fixture");
    assert_has(&leaking(&exception("bot.py", "2001-01-01")).review().run().blocks().stdout, "2001-01-01");
    leaking(&exception("tests/", "2999-12-31")).review().run().blocks();
}

#[test]
fn an_incomplete_exception_is_refused() {
    for entry in [
        "{rule: secret/x, reason: r}",
        "{fingerprint: abc, reason: r}",
        "{rule: a, path: b, reason: r, expires: 31/01/2030}",
    ] {
        leaking(&format!("exceptions:\n  - {entry}\n")).review().run().refuses(&[&format!("{CONFIG}:2")]);
    }
}

#[test]
fn a_waiver_follows_a_moved_line_but_not_a_new_secret() {
    let repo = leaking("");
    let waive = ["--waive", &fingerprint(&repo.review().run().blocks()), "--because", "revoked"];
    repo.write("bot.py", format!("import os\n\nBOT = '{}'\n", token())).commit();
    let run = repo.review().args(&waive).run().exits(0).decides("waived");
    assert_eq!(run.audit()["gate"]["waivers"][0]["because"], "revoked");
    assert_lacks(&run.stdout, "No issues found.");
    repo.write("bot.py", format!("OTHER = '{}'\n", token())).commit();
    assert_has(&repo.review().args(&waive).run().blocks().stderr, "no effect");
}

#[test]
fn waiving_a_reason_waives_nothing_else() {
    let waive = ["--waive", "provider_failure", "--because", "outage"];
    let (repo, down) = (Repo::with_change(""), Model::replying([Reply::error(401, "no")]));
    repo.review().model(&down).args(&waive).run().exits(0).decides("waived");
    repo.review().model(&Model::replying([Reply::text("Hm.")])).args(&waive).run().inconclusive("model_parse_failure");
    leaking("").review().model(&down).args(&waive).run().blocks();
    Repo::with_change("gate: {waivers: false}\n").review().args(&waive).run().refuses(&["waivers"]);
    repo.review().args(&["--waive", "provider_falure", "--because", "x"]).run().refuses(&["provider_failure"]);
}

#[test]
fn under_a_policy_the_repository_cannot_narrow_the_review() {
    let repo = leaking("ignore: [bot.py]\ngate: {inconclusive: warn}\nreview: {language: pt-BR}\n");
    repo.review().run().passes();
    repo.write_outside("central/.assize/config.yml", "deliberation: {max_rounds: 4}\n");
    let run = repo.review().env("ASSIZE_POLICY", repo.outside("central")).run().blocks();
    assert_eq!(strings(&run.audit()["config"]["policy"]["replaced"]), ["gate", "ignore"]);
    assert_eq!(run.audit()["language"], "pt-BR");
}

#[test]
fn a_policys_scanner_is_required_and_its_rules_are_its_own() {
    let repo = Repo::with_change("");
    repo.write_outside("central/sast.yml", "rules: []\n");
    let scanner =
        "quality_gates:\n  scanners:\n    - {engine: semgrep, required: false, options: {rule_packs: [sast.yml]}}\n";
    repo.write_outside("central/.assize/config.yml", scanner);
    repo.review()
        .model(&Model::approving())
        .env("ASSIZE_POLICY", repo.outside("central"))
        .run()
        .inconclusive("sast_unavailable");
}

#[test]
fn a_policy_that_cannot_be_trusted_or_read_is_refused() {
    let repo = Repo::with_change("");
    repo.write("inside/.assize/config.yml", "");
    repo.write_outside("broken/.assize/config.yml", "\ngate: {fail: error}\n");
    repo.review().args(&["--policy", "inside"]).run().refuses(&["inside the reviewed tree"]);
    repo.review().env("ASSIZE_POLICY", repo.outside("broken")).run().refuses(&["broken/.assize/config.yml:2"]);
    repo.review().env("ASSIZE_POLICY", repo.outside("absent")).run().refuses(&["absent"]);
    repo.review().env("ASSIZE_POLICY", "").run().refuses(&["ASSIZE_POLICY"]);
}
