//! One policy over many repositories, and the subject of a record.

use assize_core::sha256_hex;
use serde_json::json;

use crate::support::*;

const BINARY: &[u8] = b"\0\x01\x02\x03";
const STRICT_FOR_BILLING: &str = "repositories:\n  - match: 'Acme/bill*'\n    gate: {fail_on: warning}\n";

fn adding(config: &str, path: &str, content: impl AsRef<[u8]>) -> Repo {
    let repo = Repo::with_base(&[(".assize/config.yml", config)]);
    repo.write(path, content).commit();
    repo
}

fn leaking(config: &str) -> Repo {
    adding(config, "a.py", format!("t = \"{}\"\n", token()))
}

#[test]
fn the_name_is_the_operators_then_the_cis_then_origins() {
    let repo = adding("", "a.py", "eval(x)\n");
    let review = || repo.review_under(STRICT_FOR_BILLING);
    review().run().refuses(&["name is unknown", "--repo"]);
    repo.git(&["remote", "add", "origin", "clones/billing"]);
    review().run().refuses(&["name is unknown"]);
    repo.git(&["remote", "set-url", "origin", "git@example.invalid:acme/Billing.git"]);
    let run = review().run().blocks();
    assert_eq!(run.audit()["subject"]["repository"], "acme/Billing");
    assert_has(&run.stdout, "acme/bill*");

    for variable in ["GITHUB_REPOSITORY", "CI_PROJECT_PATH"] {
        review().env(variable, "acme/site").run().passes();
        review().env(variable, "acme/site").args(&["--repo", "acme/billing"]).run().blocks();
    }
    review().args(&["--repo", "billing"]).run().refuses(&["OWNER/NAME"]);
}

#[test]
fn entries_add_to_the_policy_in_order() {
    let policy = "ignore: [a.py]\nrepositories:\n- {match: 'acme/*', gate: {fail_on: warning}, ignore: [b.py]}\n\
        - {match: acme/site, gate: {waivers: false}}\n- {match: acme/sandbox, gate: {fail_on: error}}\n";
    let repo = adding("", "a.py", "eval(a)\n");
    repo.write("b.py", "eval(b)\n").write("c.py", "eval(c)\n").commit();
    let run = repo.review_under(policy).args(&["--repo", "acme/site"]).run().blocks();
    assert_eq!(run.skipped("ignored"), ["a.py: ignore", "b.py: ignore"]);
    assert_eq!(run.audit()["policy_matches"], json!(["acme/*", "acme/site"]));
    repo.review_under(policy).args(&["--repo", "acme/sandbox"]).run().passes();
}

#[test]
fn a_yaml_tag_takes_no_setting_away() {
    let repo = adding("", "a.py", "eval(x)\n");
    for policy in [
        "repositories: [{match: a.b/c, gate: !strict {fail_on: warning}}]",
        "repositories: [!strict {match: a.b/c, gate: {fail_on: warning}}]",
        "repositories: !strict [{match: a.b/c, gate: {fail_on: warning}}]",
        "!strict {repositories: [{match: a.b/c, gate: {fail_on: warning}}]}",
    ] {
        repo.review_under(policy).args(&["--repo", "a.b/c"]).run().blocks();
    }
}

#[test]
fn a_record_verifies_only_for_the_repository_that_it_was_judged_as() {
    let repo = adding("", "a.py", "eval(x)\n");
    let audit = repo.review_under(STRICT_FOR_BILLING).args(&["--repo", "acme/site"]).run().passes().audit();
    let verify = || repo.assize(&["verify", &repo.write_outside("saved.json", audit.to_string())]);
    assert_has(&verify().run().exits(1).stdout, "--repo");
    verify().args(&["--repo", "acme/site"]).run().exits(0);
    verify().args(&["--repo", "acme/billing"]).run().exits(3);
}

#[test]
fn the_keys_of_a_policy_are_refused_where_they_would_do_nothing() {
    for config in [STRICT_FOR_BILLING, "may_except: ['*']", "may_waive: [{rule: '*', by: []}]"] {
        Repo::with_change(config).review().run().refuses(&["only in a central policy"]);
    }
    for (policy, cause) in [
        ("may_waive: [{rule: 'secrets/*', by: [ada]}]", "no rule `secrets/*`"),
        ("may_waive: [{rule: secret, by: [ada]}]", "no rule `secret`"),
        ("may_waive: [{rule: partial-coverage, by: [ada]}]", "the nearest is `partial_coverage`"),
        ("may_waive: [{rule: binary, by: [ada]}]", "the nearest is `partial_coverage`"),
        ("may_waive: [{rule: 'secert/*', by: [ada]}]", "the nearest is `secret/*`"),
        ("may_waive: [{rule: 'aws-*', by: [ada]}]", "the nearest is `secret/aws-"),
        ("may_waive: [{rule: '**', by: [ada]}]", "only at its end"),
        ("may_waive: [{rule: inconclusive, by: [ada]}]", "write `*` for all"),
        ("may_waive: [{rule: Error, by: [ada]}]", "write `*` for all"),
        ("repositories: [{match: example.invalid/acme/pay}]", "write `acme/pay` for a host"),
        ("repositories: [{match: acme}]", "`acme/*` or `*/acme`"),
        ("repositories: [{match: 'a/b, c/d'}]", "fits no name"),
        ("repositories: [{match: 'a/b,c/d'}]", "fits no name"),
        ("repositories: [{match: 'acme/.*'}]", "fits no name"),
        ("may_waive: [{rule: 'timeout, partial_coverage', by: [ada]}]", "one rule for each entry"),
        ("may_waive: [{rule: coverage, by: [ada]}]", "the nearest is `partial_coverage`"),
        ("may_waive: [{rule: '*', by: ['@acme/security']}]", "is a team"),
        ("repositories: [{match: a/b, exceptions: [{rule: a, reason: b}]}]", "an exception needs"),
        ("repositories: [{match: a/b, gates: {}}]", "gates"),
    ] {
        Repo::with_change("").review_under(policy).run().refuses(&[cause]);
    }
}

#[test]
fn a_repository_excepts_only_what_the_policy_leaves_to_it() {
    let policy = "gate: {fail_on: warning}\nmay_except: ['code/*']\n";
    let everything = "exceptions: [{rule: '*', path: '**', reason: ours}]";
    adding(everything, "a.py", "eval(x)\n").review_under(policy).run().passes();
    adding(everything, "a.py", "eval(x)\n").review_under("gate: {fail_on: warning}").run().blocks();
    let audit = leaking(everything).review_under(policy).run().blocks().audit();
    assert_eq!(audit["config"]["policy"]["replaced"], json!(["exceptions"]));

    let by_fingerprint =
        format!("exceptions: [{{fingerprint: {}, reason: ours}}]", audit["findings"][0]["fingerprint"]);
    leaking(&by_fingerprint).review_under(policy).run().blocks();
    leaking(&by_fingerprint).review_under("may_except: ['secret/*']").run().passes();
}

#[test]
fn secrets_are_the_security_teams_alone() {
    let policy = "may_waive:\n- {rule: 'secret/*', by: ['@Ada', sec@example.invalid]}\n- {rule: '*', by: ['*']}\n";
    let repo = leaking("");
    let audit = repo.review_under(policy).run().blocks().audit();
    let waive = || {
        let fingerprint = audit["findings"][0]["fingerprint"].as_str().unwrap();
        repo.review_under(policy).args(&["--waive", fingerprint, "--because", "revoked"])
    };
    assert_has(
        &waive().env("GITHUB_ACTOR", "bob").run().blocks().stderr,
        "lets only @Ada, sec@example.invalid waive secret/",
    );
    let mut waived = waive().env("GITHUB_ACTOR", "ada").run().exits(0).decides("waived").audit();
    repo.git(&["config", "user.name", "ada"]);
    repo.git(&["config", "user.email", "bob@example.invalid"]);
    waive().run().blocks();
    repo.git(&["config", "user.email", "sec@example.invalid"]);
    waive().run().exits(0);

    repo.assize(&["verify", &repo.write_outside("saved.json", waived.to_string())]).run().exits(0);
    waived["gate"]["waivers"][0]["by"] = json!("bob");
    repo.assize(&["verify", &repo.write_outside("saved.json", waived.to_string())]).run().exits(3);
}

#[test]
fn a_reason_can_be_kept_from_everyone() {
    let repo = adding("", "tool.bin", BINARY);
    let waive = ["--waive", "partial_coverage", "--because", "ours"];
    repo.review_under("may_waive: [{rule: timeout, by: []}]").args(&waive).run().exits(0);
    let run = repo.review_under("may_waive: [{rule: '*', by: []}]").args(&waive).run().inconclusive("partial_coverage");
    assert_has(&run.stderr, "lets nobody waive");
}

#[test]
fn an_exception_accepts_one_binary_by_its_hash() {
    let (content, hash) = (BINARY, sha256_hex(BINARY));
    let config = |more: &str| {
        format!("exceptions: [{{path: tool.bin, sha256: {}, reason: built by us{more}}}]", hash.to_uppercase())
    };
    let repo = adding(&config(""), "tool.bin", content);
    assert_eq!(repo.review().run().passes().skipped("ignored"), ["tool.bin: excepted"]);
    repo.review_under("may_except: ['code/*']").run().inconclusive("partial_coverage");
    repo.review_under("may_except: [binary]").run().passes();

    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{hash}\nsize 6\n");
    adding(&config(""), "tool.bin", &pointer).review().run().passes();
    for (more, path, content) in [
        ("", "tool.bin", &b"\0\x01\x02\x04"[..]),
        ("", "other.bin", content),
        (", expires: 2001-01-01", "tool.bin", content),
        ("", "tool.bin", format!("{pointer}run me\n").as_bytes()),
    ] {
        adding(&config(more), path, content).review().run().inconclusive("partial_coverage");
    }
}

#[test]
fn every_record_names_its_subject() {
    let repo = Repo::with_change("");
    let mut audit = repo.review().args(&["--repo", "acme/shop"]).run().passes().audit();
    let subject = &audit["subject"];
    assert_eq!(subject["author"], "Test <test@example.invalid>");
    assert_eq!(subject["base_tree"], repo.git(&["rev-parse", "main^{tree}"]));
    assert_eq!(subject["head_tree"], repo.git(&["rev-parse", "HEAD^{tree}"]));
    assert!(subject["time"].as_str().unwrap().parse::<jiff::Timestamp>().is_ok());
    audit["subject"]["head_tree"] = subject["base_tree"].clone();
    assert_has(
        &repo.assize(&["verify", &repo.write_outside("saved.json", audit.to_string())]).run().exits(3).stdout,
        "head_tree",
    );

    let matter = repo.write_outside("matter.yml", "question: Ship it?\nsignals: [All tests pass.]\n");
    for command in
        [&["council", &matter][..], &["run", "--goal", &matter, "--plan", &repo.write_outside("plan.md", "Ship.")]]
    {
        let record = repo.assize(command).args(&["--offline", "--format", "json", "--repo", "acme/shop"]).run().json();
        assert_eq!(record["subject"]["repository"], "acme/shop");
    }
}

#[test]
fn an_alias_of_origin_is_spelt_out_and_a_mirror_is_not() {
    for (written, start, replacement) in [
        ("work:pay/api", "work:", "git@example.invalid:acme/"),
        ("https://example.invalid/acme/pay/api", "https://example.invalid/", "https://mirror.invalid/copies/"),
    ] {
        let repo = adding("", "a.py", "eval(x)\n");
        repo.git(&["remote", "add", "origin", written]);
        repo.git(&["config", &format!("url.{replacement}.insteadOf"), start]);
        repo.review_under("repositories: [{match: acme/pay/api, gate: {fail_on: info}}]").run().blocks();
    }
}

#[test]
fn a_match_fits_however_the_repository_is_written() {
    let repo = adding("", "a.py", "eval(x)\n");
    for url in ["git@example.invalid:acme/pay.git", "https://example.invalid/backup/pay"] {
        repo.git(&["config", "--add", "remote.origin.url", url]);
    }
    let under =
        |name: &str| repo.review_under(&format!("repositories: [{{match: '{name}', gate: {{fail_on: info}}}}]"));
    for name in ["acme/pay.git", "acme/pay/", "acme/pay/**", "@acme/pay", "https://example.invalid/acme/pay", "pay*"] {
        under(name).run().blocks();
    }
    assert_has(&under("acme/*").args(&["--repo", "other/acme"]).run().passes().stdout, "for other/acme");
    repo.review_under("may_except: ['*']\nrepositories: [{match: acme/pay, may_except: []}]")
        .run()
        .refuses(&["only adds"]);
    repo.review_under("may_waive: [{rule: 'gate/*', by: []}, {rule: model, by: []}, {rule: 'bandit:B*', by: []}]")
        .run()
        .passes();
}

#[test]
fn no_name_that_a_repository_chooses_lets_a_binary_past() {
    for (config, path) in [
        ("deliberation: {secret_paths: ['*.so']}", "x.so"),
        ("deliberation: {secret_paths: [x.so]}", "x.so"),
        ("", "yarn.lock"),
    ] {
        let run = adding(config, path, BINARY).review_under("{}").run().inconclusive("partial_coverage");
        assert_has(&run.stdout, "may_except");
    }
    adding("", "x.so", BINARY).review_under("deliberation: {secret_paths: ['*.so']}").run().passes();
    adding("", "keys.p12", [b"\x30\x82", BINARY].concat()).review_under("{}").run().blocks();
    for (path, signature) in [(".env.so", b"\x7fELF"), ("x.p12", b"PK\x03\x04")] {
        adding("", path, [signature, &BINARY.repeat(20)[..]].concat()).review().run().inconclusive("partial_coverage");
    }

    let accepted = format!("exceptions: [{{path: tests/x.so, sha256: {}, reason: ours}}]", sha256_hex(BINARY));
    for from in ["x.pem", "tests/x.so"] {
        let repo = adding(&accepted, from, BINARY);
        repo.git(&["mv", from, "x.so"]);
        repo.commit().assize(&["review", "--commit", "HEAD"]).run().exits(1);
    }
}

#[test]
fn what_cut_the_scan_short_is_waived_only_by_those_who_may_leave_files_unread() {
    let repo = adding("", "a.py", format!("{}eval(x)\n", format!("# {}\n", "padding ".repeat(128)).repeat(9000)));
    let waive = |person| {
        let review = repo.review_under("may_waive: [{rule: partial_coverage, by: [ada]}]").env("GITHUB_ACTOR", person);
        review.args(&["--waive", "scanner_invalid_output", "--because", "large"]).run()
    };
    assert_has(&waive("bob").inconclusive("scanner_invalid_output").stderr, "lets only ada waive partial_coverage");
    waive("ada").exits(0);
}
