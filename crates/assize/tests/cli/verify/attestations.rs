//! Signed proof of a review, and the commits that it proves.

use std::fs;
use std::process::Command;

use assize_core::sha256_hex;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rcgen::KeyPair;
use serde_json::{Value, json};

use crate::support::*;

/// A repository with a key pair beside it.
struct Signer {
    repo: Repo,
    private: String,
    public: String,
    proof: String,
}

impl Signer {
    fn of(repo: Repo) -> Self {
        let key = KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap();
        let (public, proof) =
            (repo.write_outside("key.pub", key.public_key_pem()), repo.write_outside("proof.json", ""));
        Self { repo, private: key.serialize_pem(), public, proof }
    }

    /// Two commits that each edit a long file, reviewed and signed, with `main` checked out.
    fn of_a_branch() -> Self {
        let signer = Self::of(Repo::with_base(&[("a.py", &lines(&[]))]));
        for (message, edits) in [("One", &[(2, "two = 0")][..]), ("Two", &[(2, "two = 0"), (3, "three = 0")])] {
            signer.repo.write("a.py", lines(edits)).git(&["commit", "-qam", message]);
        }
        signer.attest(signer.repo.review()).run().passes();
        signer.repo.git(&["switch", "-q", "main"]);
        signer
    }

    fn attest(&self, review: Invocation) -> Invocation {
        review.args(&["--attest", &self.proof]).env("ASSIZE_SIGNING_KEY", &self.private)
    }

    fn verify(&self, commit: &str) -> Invocation {
        self.repo.assize(&["verify", &self.proof, "--key", &self.public, "--commit", commit])
    }

    fn envelope(&self) -> Value {
        serde_json::from_slice(&fs::read(&self.proof).unwrap()).unwrap()
    }

    fn statement(&self) -> Value {
        serde_json::from_slice(&STANDARD.decode(self.envelope()["payload"].as_str().unwrap()).unwrap()).unwrap()
    }

    /// Leaves only what a fresh clone of `main` has.
    fn forget_the_branch(&self) {
        self.repo.git(&["branch", "-qD", "topic"]);
        self.repo.git(&["reflog", "expire", "--expire=now", "--all"]);
        self.repo.git(&["gc", "-q", "--prune=now"]);
    }
}

fn lines(edits: &[(usize, &str)]) -> String {
    let line =
        |number| edits.iter().find(|edit| edit.0 == number).map_or(format!("n{number} = 1"), |edit| edit.1.to_owned());
    (1..=40).map(|number| line(number) + "\n").collect()
}

#[test]
fn the_statement_holds_the_decision_and_the_hashes() {
    let signer = Signer::of(Repo::with_change(""));
    let run = signer.attest(signer.repo.review_under("gate: {fail_on: warning}")).run().passes();
    let (statement, audit) =
        (signer.statement(), &run.records.iter().find(|it| it.0.ends_with("audit.json")).unwrap().1);
    assert_eq!(statement["subject"][0]["digest"]["sha256"], sha256_hex(audit));
    assert_eq!(statement["predicate"]["decision"], "pass");
    assert_eq!(statement["predicate"]["policy_sha256"], sha256_hex("gate: {fail_on: warning}"));

    let under = || signer.verify("HEAD").env("ASSIZE_POLICY", signer.repo.outside("central"));
    assert_has(&under().run().exits(0).stdout, "scanners only");
    signer.repo.write_outside("central/.assize/config.yml", "gate: {fail_on: info}");
    assert_has(&under().run().exits(3).stdout, "did not obey this policy");
}

#[test]
fn a_merge_a_squash_and_a_rebase_are_proved_though_the_same_file_has_changed() {
    for landing in
        [&["merge", "--no-edit", "topic"][..], &["merge", "--squash", "topic"], &["cherry-pick", "main..topic"]]
    {
        for (path, content) in [("b.py", String::new()), ("a.py", lines(&[(30, "theirs = 1")]))] {
            let signer = Signer::of_a_branch();
            let repo = &signer.repo;
            repo.write(path, content).commit().git(landing);
            landing.contains(&"--squash").then(|| repo.commit());
            signer.forget_the_branch();
            let objects = repo.git(&["count-objects", "-v"]);
            signer.verify("main").run().exits(0);
            signer.verify("main~1").run().exits(3);
            assert_eq!(repo.git(&["count-objects", "-v"]), objects);

            repo.write("more.py", "x = 1\n").git(&["add", "."]);
            repo.git(&["commit", "-q", "--amend", "--no-edit"]);
            signer.verify("main").run().exits(3);
        }
    }
}

#[test]
fn commits_that_came_after_the_review_and_cancel_out_are_not_proved() {
    let leak = format!("t = '{}'\n", token());
    for content in ["x = 1\n", &leak] {
        for landing in [&["merge", "--no-ff", "--no-edit", "topic"][..], &["merge", "--ff-only", "topic"]] {
            let signer = Signer::of_a_branch();
            let repo = &signer.repo;
            repo.git(&["switch", "-q", "topic"]);
            repo.write("b.py", content).commit().git(&["rm", "-q", "b.py"]);
            repo.commit().git(&["switch", "-q", "main"]);
            repo.git(landing);
            signer.forget_the_branch();
            signer.verify("main").run().exits(3);
        }
    }
}

#[test]
fn a_series_of_patches_is_proved_once_it_is_merged() {
    let signer = Signer::of_a_branch();
    let repo = &signer.repo;
    let mails = repo.write_outside("series.mbox", repo.git(&["format-patch", "--stdout", "main..topic"]) + "\n");
    signer.attest(repo.assize(&["review", "--patch", &mails]).recorded()).run().passes();
    repo.git(&["merge", "--no-ff", "--no-edit", "topic"]);
    signer.verify("main").run().exits(0);
}

#[test]
fn work_that_lands_in_commits_of_different_files_is_proved() {
    let signer = Signer::of(Repo::with_base(&[]));
    let repo = &signer.repo;
    repo.write("a.py", "a = 1\n").write("b.py", "b = 1\n").git(&["add", "."]);
    signer.attest(repo.assize(&["review", "--staged"])).run().exits(0);
    for path in ["a.py", "b.py"] {
        repo.git(&["commit", "-qm", path, path]);
    }
    repo.git(&["switch", "-q", "main"]);
    repo.git(&["merge", "--no-ff", "--no-edit", "topic"]);
    signer.verify("main").run().exits(0);
}

#[test]
fn a_key_that_lands_beside_the_reviewed_edits_is_found() {
    let before_a_rebase = Signer::of_a_branch();
    let repo = &before_a_rebase.repo;
    repo.write("b.py", format!("t = '{}'\n", token())).commit().git(&["rm", "-q", "b.py"]);
    repo.commit().git(&["cherry-pick", "main..topic"]);
    assert_has(&before_a_rebase.verify("main").run().exits(1).stdout, "b.py:1");

    let in_a_squash = Signer::of_a_branch();
    in_a_squash.repo.git(&["merge", "--squash", "topic"]);
    in_a_squash.repo.git(&["commit", "-qm", &format!("Use {}", token())]);
    assert_has(&in_a_squash.verify("main").run().exits(1).stdout, "COMMIT_EDITMSG");
}

#[test]
fn a_branch_that_was_brought_up_to_date_is_proved_with_its_waived_findings() {
    let signer = Signer::of(Repo::with_base(&[]));
    let repo = &signer.repo;
    repo.write("a.py", format!("t = '{}'\n", token())).commit().write("b.py", "b = 1\n").commit();
    let audit = repo.review().run().blocks().audit();
    let waive = ["--waive", audit["findings"][0]["fingerprint"].as_str().unwrap(), "--because", "revoked"];
    signer.attest(repo.review().args(&waive)).run().exits(0);
    repo.git(&["switch", "-q", "main"]);
    repo.write("other.py", "").commit().git(&["switch", "-q", "topic"]);
    repo.git(&["merge", "--no-edit", "main"]);
    repo.git(&["switch", "-q", "main"]);
    repo.git(&["merge", "--no-ff", "--no-edit", "topic"]);
    signer.verify("main").run().exits(0);
}

#[test]
fn a_signature_vouches_only_for_a_scanner_that_finished() {
    let signer = Signer::of(Repo::with_semgrep(true, "gate: {inconclusive: warn}"));
    signer.attest(signer.repo.review()).run().exits(0);
    assert_has(&signer.verify("HEAD").run().exits(1).stdout, "semgrep");
    signer.attest(signer.repo.fake_semgrep(&[]).review()).run().passes();
    signer.repo.program("semgrep", "exit 2");
    signer.verify("HEAD").run().exits(0);
}

#[test]
fn a_commit_that_also_undoes_anothers_work_is_not_proved() {
    let signer = Signer::of_a_branch();
    signer.repo.write("a.py", lines(&[(30, "guard = 1")])).commit();
    signer.repo.git(&["checkout", "topic", "--", "."]);
    signer.repo.commit();
    assert_has(&signer.verify("main").run().exits(3).stdout, "does not make the change");
}

#[test]
fn copying_the_headers_of_anothers_commit_does_not_make_it_ones_own() {
    let signer = Signer::of(Repo::with_base(&[("a.py", &lines(&[]))]));
    let repo = &signer.repo;
    repo.git(&["switch", "-q", "main"]);
    repo.write("a.py", lines(&[(30, "guard = 1")])).commit().git(&["switch", "-q", "topic"]);
    repo.write("a.py", lines(&[(2, "two = 0")])).git(&["commit", "-qa", "-C", "main"]);
    signer.attest(repo.review()).run().passes();
    repo.git(&["switch", "-q", "main"]);
    repo.git(&["checkout", "topic", "--", "."]);
    repo.commit();
    signer.verify("main").run().exits(3);
}

#[test]
fn no_merge_driver_has_a_say() {
    let signer = Signer::of_a_branch();
    let repo = &signer.repo;
    repo.write("a.py", lines(&[(30, "guard = 1")])).commit().git(&["checkout", "topic", "--", "."]);
    repo.commit().git(&["config", "merge.theirs.driver", "cp %B %A"]);
    repo.git(&["config", "merge.default", "theirs"]);
    repo.git(&["config", "core.attributesFile", &repo.write_outside("attributes", "* merge=theirs\n")]);
    signer.verify("main").run().exits(3);
}

#[test]
fn an_edit_is_not_proved_in_a_file_of_another_name() {
    let signer = Signer::of_a_branch();
    signer.repo.git(&["mv", "a.py", "b.py"]);
    signer.repo.commit().git(&["merge", "--no-edit", "topic"]);
    signer.verify("main").run().exits(3);
}

#[test]
fn a_merge_is_proved_though_part_of_it_came_first() {
    let signer = Signer::of(Repo::with_base(&[("a.py", &lines(&[]))]));
    let repo = &signer.repo;
    repo.write("fix.py", "fixed = 1\n").commit().write("a.py", lines(&[(2, "two = 0")])).commit();
    signer.attest(repo.review()).run().passes();
    repo.git(&["switch", "-q", "main"]);
    repo.write("fix.py", "fixed = 1\n").write("other.py", "").commit().git(&["merge", "--no-edit", "topic"]);
    signer.verify("main").run().exits(0);
    repo.git(&["commit", "-q", "--allow-empty", "-m", "Nothing"]);
    signer.verify("main").run().exits(3);
}

#[test]
fn a_tag_does_not_stand_in_for_a_branch() {
    let signer = Signer::of_a_branch();
    signer.repo.git(&["tag", "main", "topic"]);
    assert_has(&signer.verify("main").run().exits(2).stderr, "both a tag and a branch");
    signer.verify("refs/tags/main").run().exits(0);
    signer.repo.git(&["switch", "-q", "topic"]);
    assert_has(&signer.repo.review().run().exits(2).stderr, "refs/heads/main");

    let repo = Repo::with_change("");
    repo.git(&["branch", "-qu", "main"]);
    repo.assize(&["review", "--base", "@{u}"]).run().exits(0);
    repo.git(&["update-ref", "refs/remotes/origin/HEAD", "main"]);
    repo.git(&["tag", "origin"]);
    repo.assize(&["review", "--base", "origin"]).run().refuses(&["both a tag and a branch"]);
}

#[test]
fn a_rebase_with_an_altered_first_commit_is_not_proved() {
    let signer = Signer::of_a_branch();
    let repo = &signer.repo;
    repo.git(&["cherry-pick", "topic~1"]);
    repo.write("more.py", "x = 1\n").git(&["add", "."]);
    repo.git(&["commit", "-q", "--amend", "--no-edit"]);
    repo.git(&["cherry-pick", "topic"]);
    signer.verify("main").run().exits(3);
}

#[test]
fn the_same_lines_in_another_place_or_mode_are_another_change() {
    let signer = Signer::of_a_branch();
    signer.repo.write("a.py", lines(&[(12, "two = 0"), (13, "three = 0")])).commit();
    signer.verify("main").run().exits(3);
    signer.repo.git(&["reset", "-q", "--hard", "HEAD~1"]);
    signer.repo.git(&["merge", "--squash", "topic"]);
    signer.repo.git(&["update-index", "--chmod=+x", "a.py"]);
    signer.repo.git(&["commit", "-qm", "Squashed"]);
    signer.verify("main").run().exits(3);
}

#[test]
fn a_review_of_nothing_proves_no_commit_and_one_of_staged_work_proves_its_own() {
    let signer = Signer::of(Repo::with_change(""));
    signer.attest(signer.repo.assize(&["review", "--base", "HEAD"])).run().exits(0);
    signer.verify("HEAD").run().exits(3);
    signer.repo.write("b.py", "b = 1\n").git(&["add", "."]);
    signer.attest(signer.repo.assize(&["review", "--staged"])).run().exits(0);
    signer.verify("HEAD").run().exits(3);
    signer.repo.commit();
    signer.verify("HEAD").run().exits(0);
}

#[test]
fn a_review_that_stopped_the_change_cannot_be_edited_into_proof() {
    let signer = Signer::of(Repo::with_change(""));
    signer.attest(signer.repo.review().args(&["--require-model"])).run().exits(1);
    assert_has(&signer.verify("HEAD").run().exits(3).stdout, "did not let the change through");

    let (mut envelope, mut statement) = (signer.envelope(), signer.statement());
    statement["predicate"]["exit_code"] = json!(0);
    envelope["payload"] = json!(STANDARD.encode(statement.to_string()));
    let unsigned = json!({"payloadType": envelope["payloadType"], "payload": envelope["payload"], "signatures": []});
    for forged in [envelope, unsigned, statement] {
        fs::write(&signer.proof, forged.to_string()).unwrap();
        signer.verify("HEAD").run().exits(3);
    }
}

#[test]
fn proof_holds_for_one_key_and_one_repository() {
    let signer = Signer::of(Repo::with_change(""));
    signer.attest(signer.repo.review().args(&["--repo", "acme/sandbox"])).run().passes();
    signer.verify("HEAD").args(&["--repo", "Acme/Sandbox"]).run().exits(0);
    signer.verify("HEAD").args(&["--repo", "acme/billing"]).run().exits(3);
    signer.repo.assize(&["verify", &signer.proof]).run().refuses(&["--key"]);
    fs::write(&signer.public, KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap().public_key_pem()).unwrap();
    assert_has(&signer.verify("HEAD").run().exits(3).stdout, "not signed with this key");
}

#[test]
fn a_key_works_as_people_save_it_and_a_bad_one_is_refused_before_the_review() {
    let signer = Signer::of(Repo::with_change(""));
    let with = |key: &str| signer.attest(signer.repo.review()).env("ASSIZE_SIGNING_KEY", key).run();
    let as_saved = |pem: &str| format!("\u{feff}\r\n  {}", pem.replace('\n', "\r\n  "));
    with(&as_saved(&signer.private)).passes();
    fs::write(&signer.public, as_saved(&fs::read_to_string(&signer.public).unwrap())).unwrap();
    signer.verify("HEAD").run().exits(0);

    with("").refuses(&["needs ASSIZE_SIGNING_KEY"]);
    with("key.pem").refuses(&["not a file's name"]);
    with(&signer.private.replace("PRIVATE", "EC PRIVATE")).refuses(&["-topk8"]);
    with(&KeyPair::generate_for(&rcgen::PKCS_ED25519).unwrap().serialize_pem()).refuses(&["not a P-256 key"]);
}

#[test]
fn the_key_reaches_no_program_and_no_output() {
    let scanner = "quality_gates: {scanners: [{engine: sarif, options: {command: [lint]}}]}";
    let signer = Signer::of(Repo::with_change(scanner));
    let (repo, spy) = (&signer.repo, r#"export -p >> "$SANDBOX/seen""#);
    let git = fs::read_link(repo.outside("bin/git")).unwrap();
    fs::remove_file(repo.outside("bin/git")).unwrap();
    repo.program("git", &format!("{spy}; exec '{}' \"$@\"", git.display())).program("spy", spy);
    repo.program("lint", r#"echo "length:${#ASSIZE_SIGNING_KEY}${#A_COPY}" >&2"#);
    let goal = repo.write_outside("goal.md", "Note the environment.\n\n## Acceptance\n- `spy` succeeds\n");
    let model = Model::answering(|_| Reply::text(json!({"score": 0.9, "rationale": "Fine.", "cites": ["S1"]})));
    let mission = repo.assize(&["run", "--goal", &goal, "--plan", &goal, "--yes", "--", "spy"]).model(&model);

    let mut seen = String::new();
    for (command, code) in [(signer.attest(repo.review()), 1), (mission, 0)] {
        let run =
            command.env("ASSIZE_SIGNING_KEY", &signer.private).env("A_COPY", signer.private.replace('\n', " ")).run();
        seen += &run.exits(code).everything();
    }
    seen += &fs::read_to_string(repo.outside("seen")).unwrap();
    assert_has(&seen, "ASSIZE_FEEDBACK");
    assert_has(&seen, "length:00");
    assert_lacks(&(seen + &signer.statement().to_string()), signer.private.lines().nth(1).unwrap());
}

#[test]
#[ignore = "needs cosign"]
fn cosign_verifies_an_attestation_offline() {
    let signer = Signer::of(Repo::with_change(""));
    let record = signer.repo.last_record();
    signer.attest(signer.repo.assize(&["review", "--base", "main", "--audit", &record])).run().exits(0);
    let cosign = || {
        Command::new("cosign")
            .args(["verify-blob-attestation", "--key", &signer.public, "--signature", &signer.proof])
            .args(["--type", "urn:assize:review:1", "--insecure-ignore-tlog", "--new-bundle-format=false", &record])
            .env("HOME", signer.repo.outside("home"))
            // A request to anywhere would fail.
            .env("HTTPS_PROXY", "http://127.0.0.1:9")
            .output()
            .expect("cosign is not on PATH")
    };
    let output = cosign();
    assert!(output.status.success(), "{output:?}");
    fs::write(&record, fs::read_to_string(&record).unwrap() + "\n").unwrap();
    assert!(!cosign().status.success());
}
