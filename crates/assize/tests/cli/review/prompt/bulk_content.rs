//! Pictures, data, generated files and repeats cost few tokens, and hide no code.

use base64::Engine;
use serde_json::json;

use crate::support::*;

fn picture() -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let bytes: Vec<u8> = b"\x89PNG\r\n\x1a\n".iter().copied().chain((0..90_000).map(|_| random.u8(..))).collect();
    base64::engine::general_purpose::STANDARD.encode(bytes)
}

fn rows(odd: &str) -> String {
    let row = |n: u32| if n == 4321 { odd.to_owned() } else { format!("{{\"name\": \"city {n}\", \"people\": {n}}}") };
    format!("[\n{}\n]\n", (0..6000).map(row).collect::<Vec<_>>().join(",\n"))
}

#[test]
fn a_picture_is_a_placeholder_and_a_finding_can_quote_it() {
    let repo = Repo::with_base(&[]);
    repo.write("a.py", format!("x = 1\nshow(\"{}\", size=0)\n", picture())).commit();
    let hash = &assize_core::short_hash(picture().trim_end_matches('='))[..8];
    let line = &format!("show(\"[base64 left out: image/png, 90006 bytes, hash {hash}]=\", size=0)");
    let found = json!({"file": "a.py", "severity": "error", "message": "No size", "quote": line, "fix": "show()"});
    let model = Model::replying([Reply::call("read_file", json!({"path": "a.py"})), Reply::issues(&[found])]);
    let audit = repo.review().model(&model).run().blocks().audit();
    assert_eq!(model.requests()[1].text().matches(line).count(), 2);
    assert!(model.requests().iter().all(|request| request.text().len() < 8000));
    assert!(audit["findings"][0]["line"] == 2 && audit["findings"][0]["fix"].is_null());
}

#[test]
fn much_data_is_scanned_whole_and_sampled_with_its_odd_lines() {
    let repo = Repo::with_base(&[]);
    repo.write("cities.json", rows("{\"hook\": \"run-me\"}"));
    let model = Model::approving();
    let run = repo.assize(&["review", "--uncommitted"]).recorded().model(&model).run().passes();
    assert_eq!((run.reviewed().len(), run.skipped("ignored")), (0, vec!["cities.json: sampled".to_owned()]));
    assert_has(&run.stdout, "the model read a sample");
    assert!(model.received_text().len() < 12_000 && model.received_text().contains("4323 +{\"hook\": \"run-me\"}"));
    let saved = repo.write_outside("saved.json", run.audit().to_string());
    repo.git(&["clean", "-qf"]);
    repo.assize(&["verify", &saved]).run().exits(0);

    let down = Model::replying([Reply::error(401, "no")]);
    repo.write("cities.json", rows("0")).commit().review().model(&down).run().inconclusive("provider_failure");
    repo.write("cities.json", rows(&format!("\"{}\"", token()))).commit().review().model(&model).run().blocks();
}

#[test]
fn code_settings_and_small_edits_are_never_sampled() {
    let skill = (".assize/skills/data.md", "---\npaths: [ruled/**]\n---\n## Real cities\nOnly real ones.\n");
    let repo = Repo::with_base(&[skill, ("edited.json", &rows("0"))]);
    let script = format!("<svg onmouseover='go()'>{}</svg>", rows("0"));
    let files = [
        "edited.json",
        "package.json",
        ".vscode/tasks.json",
        "requirements/a.txt",
        "rows.js",
        "rows.yml",
        "ruled/a.json",
    ]
    .map(|path| (path, rows("1")));
    for (path, content) in files.into_iter().chain([("code.json", rows("run()")), ("a.svg", script)]) {
        repo.write(path, content);
    }
    let run = repo.commit().review().model(&Model::approving()).run().passes();
    assert_eq!(run.reviewed().len(), 9, "{:?}", run.skipped("ignored"));
}

#[test]
fn the_base_says_what_is_generated_unless_there_is_a_policy() {
    let marks = "\u{feff}dist/** linguist-generated=true\r\ndist/own.js -linguist-generated\r\n";
    let repo = Repo::with_base(&[(".gitattributes", marks), ("web/.gitattributes", "* linguist-vendored\n")]);
    for path in ["dist/a.js", "dist/own.js", "web/b.js", "web/package.json", "c.js"] {
        repo.write(path, format!("// {path}\n"));
    }
    repo.write("web/package.json", "{}\n");
    let model = Model::approving();
    let run = repo.commit().review().model(&model).run().passes();
    assert_eq!(run.skipped("ignored"), ["dist/a.js: scan_only", "web/b.js: scan_only"]);
    assert_lacks(&model.received_text(), "// dist/a.js");

    repo.write_outside("policy/.assize/config.yml", "");
    let run = repo.review().model(&model).env("ASSIZE_POLICY", repo.outside("policy")).run().passes();
    assert_eq!(run.reviewed().len(), 5);
    repo.write("dist/a.js", format!("key = '{}'\n", token())).commit().review().model(&model).run().blocks();
}

#[test]
fn a_change_that_calls_files_generated_is_read_and_warned_of() {
    let repo = Repo::with_change("");
    let model = Model::approving();
    let run = repo
        .write(".gitattributes", "*.md text\n*.py linguist-generated\n")
        .commit()
        .review()
        .model(&model)
        .run()
        .passes();
    assert_has(&model.received_text(), ADDED_LINE);
    let finding = &run.audit()["findings"][0];
    assert_eq!(
        json!([finding["rule"], finding["file"], finding["line"]]),
        json!(["gate/loosened", ".gitattributes", 2])
    );
}

#[test]
fn a_file_that_leaves_a_generated_folder_is_read_whole() {
    let repo = Repo::with_base(&[(".gitattributes", "dist/** linguist-generated\n"), ("dist/a.js", "never_read()\n")]);
    repo.git(&["mv", "dist/a.js", "a.js"]);
    let model = Model::approving();
    repo.commit().review().model(&model).run().passes();
    assert_has(&model.received_text(), "+never_read()");
}

#[test]
fn a_long_repeated_edit_is_shown_once_and_what_differs_around_it_stays() {
    let edit = "check(user, permission='orders.read', audit=True)\n".repeat(20);
    let base = [("a.py", "same()\n"), ("b.py", "same()\n"), ("c.py", "other()\n"), ("d.sh", "same()\n")];
    let (same, other) = (format!("same()\n{edit}"), format!("other()\n{edit}"));
    let prompt = first_prompt(&base, &[("a.py", &same), ("b.py", &same), ("c.py", &other), ("d.sh", &same)]);
    assert_eq!(prompt.matches("\n2 +check(user").count(), 2, "{prompt}");
    assert_has(&prompt, "# b.py (modified)\n@@\n@@ from line 1: the same 21 diff lines as from a.py:1\n");
    assert_has(&prompt, "1  other()\n@@ from line 2: the same 20 diff lines as from a.py:2\n");
}

#[test]
fn in_a_hook_the_staged_attributes_have_no_say() {
    let repo = Repo::with_base(&[(".gitattributes", "dist/** linguist-generated\n")]);
    repo.write("src/.gitattributes", "* linguist-generated\n").write("src/a.py", "a = 1\n").git(&["add", "-A"]);
    let review = repo.assize(&["review", "--staged"]).recorded().env("GIT_INDEX_FILE", repo.path(".git/index"));
    assert_eq!(review.model(&Model::approving()).run().passes().reviewed(), ["src/.gitattributes", "src/a.py"]);
}

#[test]
fn an_edit_does_not_drown_in_a_new_indentation() {
    let (before, after) = (rows("{\"name\": \"a\", \"people\": 1}"), rows("{\"name\": \"a\", \"people\": 777777}"));
    let prompt = first_prompt(&[("cities.json", &before)], &[("cities.json", &after.replace('\n', "\n  "))]);
    assert!(prompt.contains("777777") && prompt.len() < 2000, "{prompt}");
}

#[test]
fn attributes_that_only_set_a_language_hide_nothing() {
    let marks =
        "* linguist-generated\nweb/** -linguist-generated\n*.js linguist-vendored\n*.min.css linguist-vendored\n";
    let repo = Repo::with_base(&[(".gitattributes", marks)]);
    repo.write("a.py", "a = 1\n").write("web/b.js", "b = 1\n").write("web/c.min.css", "c {}\n").commit();
    assert_eq!(repo.review().model(&Model::approving()).run().passes().reviewed(), ["a.py", "web/b.js"]);
}

#[test]
fn a_new_order_of_attributes_is_warned_of() {
    let (all, own) = ("gen/** linguist-generated\n", "gen/own.py -linguist-generated\n");
    let repo = Repo::with_base(&[(".gitattributes", &format!("{all}{own}"))]);
    let run = repo.write(".gitattributes", format!("{own}{all}")).commit().review().run().passes();
    assert_eq!(run.audit()["findings"][0]["rule"], "gate/loosened");
}
