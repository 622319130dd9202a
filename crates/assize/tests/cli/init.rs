//! `assize init`.

use std::fs;

use serde_json::Value;

use crate::support::*;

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
fn init_adds_the_hooks_once_and_harms_nothing() {
    let repo = Repo::with_base(&[]);
    let read = |path: &str| fs::read_to_string(repo.path(path)).unwrap();
    let own = r#"{"model": "big", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "mine"}]}]}}"#;
    repo.write(".claude/settings.json", format!("\u{feff}{own}"));
    repo.write(".gemini/settings.json", "{\r\n\t// MY-COMMENT\r\n\t\"theme\": \"dark\"\r\n}\r\n");
    let init = || repo.assize(&["init", "--agent", "claude-code", "--agent", "codex", "--agent", "gemini-cli"]).run();
    init().exits(0);
    let claude: Value = serde_json::from_str(&read(".claude/settings.json")).unwrap();
    assert!(claude["model"] == "big" && claude["hooks"]["Stop"][0]["hooks"][0]["command"] == "mine");
    assert_has(&claude["hooks"]["Stop"][1].to_string(), "assize hook stop --agent claude-code");
    assert_has(&read(".codex/hooks.json"), "assize hook pre-tool --agent codex");
    let gemini = read(".gemini/settings.json");
    assert!(
        gemini.contains("// MY-COMMENT\r\n") && gemini.contains("AfterAgent") && gemini.contains("600000"),
        "{gemini}"
    );
    assert_has(&init().exits(0).stdout, "has the hooks already");
    assert!(read(".gemini/settings.json") == gemini && !repo.path(".assize").exists());

    for broken in ["{\"a\": ", "[]", "{\"hooks\": 1}", "{\"disableAllHooks\": true}"] {
        repo.write(".claude/settings.json", broken);
        init().refuses(&[".claude/settings.json is left as it is"]);
        assert_eq!(read(".claude/settings.json"), broken);
    }
}
