//! What a fingerprint stands for, and so what an exception or a waiver accepts.

use assize_core::{sha256_hex, short_hash};

use crate::support::*;

const IMPORT: &str = "from flask import request\n";

/// The fingerprints of the findings that a new file with `text` gets, in the order of their lines.
fn fingerprints(path: &str, text: &str) -> Vec<String> {
    let audit = Repo::with_base(&[]).write(path, text).commit().review().run().blocks().audit();
    let findings = audit["findings"].as_array().unwrap();
    findings.iter().map(|finding| finding["fingerprint"].as_str().unwrap().to_owned()).collect()
}

fn private_key(seed: &str) -> String {
    let line = |number| -> String {
        let hex = sha256_hex(format!("{seed}{number}"));
        hex.chars().enumerate().map(|(at, c)| if at % 2 == 0 { (c as u8 % 20 + b'G') as char } else { c }).collect()
    };
    let label = ["PRIVATE", "KEY"].join(" ");
    format!("-----BEGIN {label}-----\n{}\n{}\n{}\n{}\n-----END {label}-----\n", line(1), line(2), line(3), line(4))
}

fn query(arguments: &str) -> String {
    format!(
        "{IMPORT}def f(db):\n    db.execute(\n        'select ' + request.args['id'],\n        {arguments},\n    )\n"
    )
}

fn view(name: &str) -> String {
    format!("def {name}():\n    eval(request.args['x'])\n")
}

#[test]
fn one_line_has_the_fingerprint_that_earlier_releases_gave_it() {
    let line = format!("BOT = '{}'", token());
    let expected = |number| short_hash(["secret/github-token", "bot.py", "new", &short_hash(&line), number].join("\0"));
    assert_eq!(fingerprints("bot.py", &format!("import os\n{line}\n{line}\n")), [expected("0"), expected("1")]);
}

#[test]
fn every_line_counts_and_white_space_does_not() {
    assert_ne!(fingerprints("a.pem", &private_key("a")), fingerprints("a.pem", &private_key("b")));
    let plain = fingerprints("v.py", &query("1"));
    assert_ne!(plain, fingerprints("v.py", &query("2")));
    assert_eq!(plain, fingerprints("v.py", &format!("\u{feff}{}", query("1").replace('\n', "\r\n\r\n"))));
}

#[test]
fn a_weak_password_on_a_later_line_cannot_be_guessed_from_the_fingerprint() {
    let of_query = |password: &str| fingerprints("v.py", &query(&format!("password='{password}'"))).remove(0);
    assert_eq!(of_query("hunter"), of_query("dragon"));
    assert_ne!(of_query("kQ7vX2mZp9LwR4tYb8Nc"), of_query("Zp9LwR4tYb8NckQ7vX2m"));
}

#[test]
fn an_exception_covers_no_copy_that_a_later_change_adds() {
    let accepted = format!("{IMPORT}{}", view("a"));
    let config = format!("exceptions: [{{fingerprint: '{}', reason: ours}}]", fingerprints("v.py", &accepted)[0]);
    let repo = Repo::with_base(&[(".assize/config.yml", &config), ("v.py", &accepted)]);
    repo.write("v.py", format!("{IMPORT}{}{}", view("b"), view("a"))).commit().review().run().blocks();
}

#[test]
fn a_fingerprint_of_an_earlier_release_is_answered_with_the_new_one() {
    let key = private_key("a");
    let first_line = short_hash(key.lines().next().unwrap());
    let old = short_hash(["secret/private-key", "a.pem", "new", &first_line, "0"].join("\0"));
    let new = fingerprints("a.pem", &key).remove(0);

    let config = format!("exceptions: [{{fingerprint: '{}', reason: ours}}]", old.to_uppercase());
    let run = Repo::with_base(&[(".assize/config.yml", &config)]).write("a.pem", &key).commit().review().run().blocks();
    assert_has(&run.stderr, &format!("write {new} in the exception"));

    let repo = Repo::with_base(&[]);
    let run = repo.write("a.pem", &key).commit().review().args(&["--waive", &old, "--because", "x"]).run().blocks();
    assert_has(&run.stderr, &format!("waive {new}"));
    assert_lacks(&run.stderr, "no effect");
    repo.review().args(&["--waive", &new, "--because", "x"]).run().exits(0);
}

#[test]
fn a_new_waiver_beside_a_remembered_one_verifies() {
    let repo = Repo::with_base(&[]);
    repo.write("a.pem", private_key("a")).write("b.pem", private_key("b")).commit();
    let findings = repo.review().run().blocks().audit()["findings"].take();
    let waiving = |index: usize| {
        repo.review().args(&["--waive", findings[index]["fingerprint"].as_str().unwrap(), "--because", "revoked"])
    };
    let first = repo.write_outside("first.json", waiving(0).run().blocks().audit().to_string());
    let second = waiving(1).args(&["--since", &first]).run().exits(0).audit();
    repo.assize(&["verify", &repo.write_outside("second.json", second.to_string())]).run().exits(0);
}
