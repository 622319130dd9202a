//! The flags that select a change, and how the coverage accounts for each changed path.

use std::fs;

use crate::support::*;

/// One file in each state: committed twice on the branch, staged and untracked. The base has moved on.
fn layered() -> Repo {
    let repo = Repo::with_base(&[("lib/base.py", "base = 0\n")]);
    repo.git(&["switch", "-q", "main"]);
    repo.write("upstream.py", "upstream = 9\n").commit().git(&["switch", "-q", "topic"]);
    repo.write("first.py", "first = 1\n").commit().write("second.py", "second = 2\n").commit();
    repo.write("staged.py", "staged = 3\n").git(&["add", "staged.py"]);
    repo.write("untracked.py", "untracked = 4\n");
    repo
}

#[test]
fn each_way_to_name_a_change_selects_its_files_and_leaves_the_repository_alone() {
    let repo = layered();
    let state = || (fs::read(repo.path(".git/index")).unwrap(), repo.git(&["count-objects"]), repo.git(&["show-ref"]));
    let before = state();
    for (flags, files) in [
        ("--base main", "first.py second.py"),
        ("--base main --head HEAD~1", "first.py"),
        ("--commit HEAD", "second.py"),
        ("--commit main~1", "lib/base.py"),
        ("--staged", "staged.py"),
        ("--uncommitted", "staged.py untracked.py"),
        ("--base main --uncommitted", "first.py second.py staged.py untracked.py"),
        ("", "first.py second.py staged.py untracked.py"),
    ] {
        let arguments: Vec<_> = flags.split_whitespace().collect();
        let run = repo.assize(&["review"]).args(&arguments).recorded().run().passes();
        assert_eq!(run.reviewed().join(" "), files, "{flags}");
    }
    assert_eq!(state(), before);
}

#[test]
fn a_patch_comes_from_a_file_or_stdin_and_must_apply() {
    let repo = Repo::with_change("");
    let patch = repo.git(&["diff", "main"]) + "\n";
    let file = repo.write_outside("change.patch", &patch);
    repo.assize(&["review", "--patch", &file]).recorded().run().refuses(&[CHANGED_FILE]);
    repo.git(&["switch", "-q", "main"]);
    for source in [file.as_str(), "-"] {
        let run = repo.assize(&["review", "--patch", source]).stdin(&patch).recorded().run().passes();
        assert_eq!(run.reviewed(), [CHANGED_FILE]);
    }
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_change_that_cannot_be_named_is_refused_before_any_model_call() {
    let (repo, model) = (Repo::with_change(""), Model::approving());
    repo.assize(&["review", "--base", "trunk"]).recorded().model(&model).run().refuses(&["trunk"]);
    repo.review().args(&["--staged"]).model(&model).run().refuses(&["--staged"]);
    repo.review().dir(repo.outside("home")).model(&model).run().refuses(&["repository"]);
    assert!(model.requests().is_empty());
}

#[test]
fn the_starting_folder_makes_no_difference() {
    let repo = layered();
    let review = || repo.assize(&["review", "--uncommitted"]).recorded();
    let from_root = review().run().passes().audit();
    for elsewhere in [review().dir(repo.path("lib")), review().dir(repo.outside("home")).args(&["-C", "../repo/lib"])] {
        assert_eq!(elsewhere.run().passes().audit()["coverage"], from_root["coverage"]);
    }
}

#[test]
fn an_empty_change_says_so_and_needs_no_model() {
    let run = Repo::with_base(&[("a.py", "a = 1\n")]).review().args(&["--require-model"]).run().passes();
    assert_has(&run.stdout, "empty");
}

#[test]
fn what_a_model_need_not_read_is_listed_with_its_reason() {
    let config = "ignore: [vendor/]\nscan_only: ['*.snap']\n";
    let repo = Repo::with_change_over(&[(".assize/config.yml", config), ("old.py", "WITHHELD = 1\n")]);
    repo.git(&["mv", "old.py", "new.py"]);
    repo.write("logo.png", b"\x89PNG\r\n\x1a\n".iter().copied().chain(0..=255).collect::<Vec<u8>>());
    for path in [".env", "go.sum", "page.snap", "vendor/lib.js"] {
        repo.write(path, format!("a {path} WITHHELD\n"));
    }
    repo.git(&["add", "-A"]);
    repo.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{},plugin", repo.git(&["rev-parse", "main"]))]);
    repo.git(&["update-index", "--chmod=+x", "shop/checkout.py"]);
    repo.git(&["commit", "-qm", "Add assets"]);

    let model = Model::approving();
    let run = repo.review().model(&model).run().passes();
    assert_eq!(run.reviewed(), [CHANGED_FILE]);
    assert_eq!(
        run.skipped("ignored").join(", "),
        ".env: secret_file, go.sum: lockfile, logo.png: media, new.py: rename, page.snap: scan_only, \
         plugin: submodule, shop/checkout.py: mode_change, vendor/lib.js: ignore"
    );
    assert_has(&model.received_text(), ADDED_LINE);
    assert_lacks(&model.received_text(), "WITHHELD");
}

#[test]
fn a_file_kept_from_the_model_is_still_scanned() {
    let repo = Repo::with_base(&[]);
    repo.write(".env", format!("BOT={}\n", token())).write("yarn.lock", format!("auth {}\n", token())).commit();
    let audit = repo.review().run().blocks().audit();
    let files: Vec<_> = audit["findings"].as_array().unwrap().iter().map(|finding| &finding["file"]).collect();
    assert_eq!(files, [".env", "yarn.lock"]);
}

#[test]
fn an_unreadable_binary_is_never_passed() {
    let repo = Repo::with_change("");
    repo.write("helper.so", (0..=255).collect::<Vec<u8>>()).commit();
    let run = repo.review().model(&Model::approving()).run().inconclusive("partial_coverage");
    assert_eq!(run.skipped("unreviewed"), ["helper.so: binary"]);
    assert_has(&run.stdout, "helper.so");
}

#[test]
fn source_is_read_whatever_its_name_bytes_or_attributes() {
    let repo = Repo::with_base(&[("drafts/ci.yml", "run: seen_workflow\n")]);
    let names = ["--help.py", "a \"b\" c.py", "line\nbreak.py", ":(glob)*.py", "注文.py"];
    for (index, name) in names.iter().enumerate() {
        repo.write(name, format!("seen_{index} = 1\n"));
    }
    repo.write(".gitattributes", "* -diff export-ignore\n").write("fake.png", "echo seen_picture\n");
    repo.write("zero.js", "// @generated \0\nseen_zero();\n").write("latin.py", b"# caf\xe9\nseen_latin = 1\n");
    fs::create_dir(repo.path(".github")).unwrap();
    fs::rename(repo.path("drafts"), repo.path(".github/workflows")).unwrap();
    repo.commit().write("zero.js", "only_on_disk();\n");

    let model = Model::approving();
    let reviewed = repo.review().model(&model).run().passes().reviewed();
    assert!(names.iter().all(|name| reviewed.iter().any(|path| path == name)), "{reviewed:?}");
    for mark in ["0", "1", "2", "3", "4", "picture", "zero", "latin", "workflow"] {
        assert_has(&model.received_text(), &format!("seen_{mark}"));
    }
    assert_lacks(&model.received_text(), "only_on_disk");
}

#[test]
fn a_review_against_the_remote_copy_of_a_stale_base_can_be_verified() {
    let repo = Repo::with_base(&[]);
    repo.write("theirs.py", "a = 1\n").commit().git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    repo.write("mine.py", "b = 1\n").commit();
    let run = repo.assize(&["review", "--base", "main"]).recorded_at(&repo.last_record()).run().passes();
    assert_eq!(run.reviewed(), ["mine.py"]);
    assert_has(&run.stdout, "against origin/main");
    repo.assize(&["verify", &repo.last_record()]).run().exits(0);
}

#[test]
fn a_full_temporary_folder_is_named() {
    let repo = layered();
    let patch = repo.write_outside("change.patch", repo.git(&["diff", "--staged"]) + "\n");
    fs::rename(repo.outside("bin/git"), repo.outside("git")).unwrap();
    let full = "echo 'fatal: unable to write loose object file: No space left on device' >&2; exit 128";
    repo.program(
        "git",
        &format!(r#"case " $* " in *" update-index "* | *" apply "*) {full};; esac; exec "$SANDBOX/git" "$@""#),
    );
    for flags in [&["--uncommitted"][..], &["--patch", &patch]] {
        repo.assize(&["review"]).args(flags).run().refuses(&["temporary folder", "is full", "TMPDIR"]);
    }
}
