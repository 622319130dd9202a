//! `assize init`, and the pre-commit hook.

use std::fs;
use std::path::Path;

use crate::support::{Repo, assert_has, assert_lacks, token};

const CONFIG: &str = ".assize/config.yml";
const CI_FILES: [&str; 4] = [
    ".github/workflows/assize.yml",
    ".gitlab/assize.yml",
    ".gitea/workflows/assize.yml",
    ".forgejo/workflows/assize.yml",
];

fn ci_files(repo: &Repo) -> Vec<&'static str> {
    CI_FILES.into_iter().filter(|path| repo.path(path).exists()).collect()
}

#[test]
fn the_configuration_requires_a_model_once_it_is_on_the_base() {
    let repo = Repo::with_base(&[("src/a.py", "a = 1\n")]);
    let run = repo.assize(&["init"]).dir(repo.path("src")).run().exits(0);
    assert_has(&run.stdout, "committed on the base");
    assert_has(&run.stdout, "--forge");
    assert!(repo.path(CONFIG).is_file());
    repo.assize(&["review", "--uncommitted"]).run().exits(0);
    repo.commit().write("src/a.py", "a = 2\n");
    assert_has(&repo.assize(&["review", "--uncommitted"]).run().exits(1).stdout, "model_unavailable");
}

#[test]
fn the_forge_is_found_from_the_host_of_origin() {
    let [github, gitlab, gitea, forgejo] = CI_FILES.map(Some);
    for (url, expected) in [
        ("git@github.com:team/gitlab.git", github),
        ("https://github@GitLab.example.com/team/app", gitlab),
        ("ssh://git@gitea:2222/team/app.git", gitea),
        ("https://codeberg.org/team/app", forgejo),
        ("https://git.example.com/github/app", None),
        ("../github/app", None),
        ("forge:team/app", forgejo),
    ] {
        let repo = Repo::empty();
        repo.git(&["remote", "add", "origin", url]);
        repo.git(&["config", "url.https://codeberg.org/.insteadOf", "forge:"]);
        repo.assize(&["init"]).run().exits(0);
        assert_eq!(ci_files(&repo), Vec::from_iter(expected), "{url}");
    }
}

#[test]
fn nothing_is_overwritten_or_hidden() {
    let repo = Repo::with_base(&[(".aurumcode/config.yml", "ignore: []\n"), (".gitlab-ci.yml", "# mine\n")]);
    repo.git(&["remote", "add", "origin", "git@github.com:team/app.git"]);
    assert_has(&repo.assize(&["init", "--forge", "GitLab"]).run().exits(0).stdout, "include:");
    assert_eq!(repo.git(&["status", "--porcelain", "-uall"]).trim(), "?? .gitlab/assize.yml");
    repo.write(".gitlab/assize.yml", "edited").write(".gitlab-ci.yml", "include: .gitlab/assize.yml\n");
    assert_lacks(&repo.assize(&["init", "--forge", "gitlab"]).run().exits(0).stdout, "include:");
    assert_eq!(fs::read_to_string(repo.path(".gitlab/assize.yml")).unwrap(), "edited");
}

#[test]
fn gitea_and_forgejo_keep_the_workflow_folder_that_is_in_use() {
    for (forge, folder) in [("gitea", ".github"), ("forgejo", ".github"), ("forgejo", ".gitea")] {
        let repo = Repo::with_base(&[(&format!("{folder}/workflows/test.yml"), "on: push\n")]);
        repo.assize(&["init", "--forge", forge]).run().exits(0);
        assert_eq!(ci_files(&repo), [format!("{folder}/workflows/assize.yml")]);
    }
}

#[test]
fn a_bad_place_is_refused_before_any_file_is_written() {
    let repo = Repo::with_base(&[(".github", "a file")]);
    assert_has(&repo.assize(&["init", "--forge", "github"]).run().exits(2).stderr, ".github/workflows/assize.yml");
    assert!(!repo.path(CONFIG).exists());
}

#[test]
#[ignore = "needs pre-commit"]
fn the_hook_stops_a_leak_and_lets_a_clean_commit_through() {
    let manifest = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../.pre-commit-hooks.yaml"));
    let hooks = Repo::with_base(&[(".pre-commit-hooks.yaml", &manifest.unwrap())]);
    let (source, commit) = (hooks.path(""), hooks.git(&["rev-parse", "HEAD"]));
    let config = format!("repos: [{{repo: {source:?}, rev: {:?}, hooks: [{{id: assize}}]}}]\n", commit.trim());
    let repo = Repo::with_base(&[(".pre-commit-config.yaml", &config), ("app.py", "a = 1\n")]);
    repo.real_program("pre-commit");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_assize"), repo.outside("bin/assize")).unwrap();
    assert!(repo.command("pre-commit").arg("install").output().unwrap().status.success());

    let commit_all = |content: &str| {
        let mut git = repo.write("app.py", content).command("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-am", "Change"]);
        let output = git.env("PATH", format!("{}:/usr/bin:/bin", repo.outside("bin").display())).output().unwrap();
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    };
    let (committed, said) = commit_all(&format!("key = \"{}\"\n", token()));
    assert!(!committed, "{said}");
    assert_has(&said, "secret/");
    let (committed, said) = commit_all("a = 2\n");
    assert!(committed, "{said}");
    assert_has(&said, "Passed");
}
