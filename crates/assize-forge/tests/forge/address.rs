//! Tests how the forge, the repository and the pull request are found. Only a mock on loopback receives requests.

use assize_forge::{Address, Forge, Kind, pull_in_ci};

use crate::mock::{Mock, token};
use crate::variables;

#[test]
fn each_event_names_its_pull() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (event, number) in [
        (r#"{"pull_request": {"number": 3}}"#, Some(3)),
        (r#"{"issue": {"number": 4, "pull_request": {}}}"#, Some(4)),
        (r#"{"issue": {"number": 4, "pull_request": null}}"#, None),
        (r#"{"workflow_run": {"pull_requests": [{"number": 5}]}}"#, Some(5)),
    ] {
        std::fs::write(&file, event).unwrap();
        assert_eq!(pull_in_ci(&variables(&[("GITHUB_EVENT_PATH", file.path().to_str().unwrap())])), number);
    }
    assert_eq!(pull_in_ci(&variables(&[("CI_MERGE_REQUEST_IID", "6")])), Some(6));
    assert_eq!(pull_in_ci(&variables(&[("CI_OPEN_MERGE_REQUESTS", "a/b!7")])), Some(7));
    assert_eq!(pull_in_ci(&variables(&[("CI_OPEN_MERGE_REQUESTS", "a/b!7,a/b!8")])), None);
}

#[test]
fn the_token_goes_only_to_a_named_or_public_server() {
    let pull = Mock::start(Kind::GITHUB).forge.pull(1).unwrap();
    let token = token();
    let url = |kind, remote: &str, set: &[(&str, &str)]| {
        let address = Address { kind, repo: None, remote_url: Some(remote.into()) };
        let set = [set, &[("ASSIZE_FORGE_TOKEN", token.as_str())]].concat();
        Forge::connect(address, &variables(&set), None).map(|forge| forge.git_access(&pull).url).ok()
    };
    assert_eq!(url(None, "git@github.com:a/b.git", &[]).unwrap(), "https://github.com/a/b.git");
    assert_eq!(url(None, "ssh://git@gitlab.com:22/a/b/c", &[]).unwrap(), "https://gitlab.com/a/b/c.git");
    assert_eq!(url(Some(Kind::GITHUB), "https://github.com.invalid/a/b", &[]), None);
    assert_eq!(url(None, "https://github.com/a/../b", &[]), None);
    let named = [("ASSIZE_FORGE_URL", "https://git.invalid/x/")];
    assert_eq!(
        url(Some(Kind::GITEA), "https://u:p@git.invalid/x/a/b", &named).unwrap(),
        "https://git.invalid/x/a/b.git"
    );
    let ci = [("GITLAB_CI", "true"), ("CI_SERVER_URL", "https://ci.invalid"), ("CI_PROJECT_PATH", "g/p")];
    assert_eq!(url(None, "https://other.invalid/a/b", &ci).unwrap(), "https://ci.invalid/g/p.git");
}

#[test]
fn a_forge_is_named_in_any_case_and_a_typo_lists_the_names() {
    assert_eq!(" Forgejo".parse(), Ok(Kind::GITEA));
    assert!("gitlb".parse::<Kind>().unwrap_err().ends_with("`gitlab` (valid: github, gitlab, gitea, forgejo)"));
    let error = Forge::connect(Address::default(), &variables(&[]), None).err().unwrap();
    assert!(error.to_string().ends_with("pass --forge github, gitlab or gitea"));
}

#[test]
fn a_ci_that_imitates_github_is_not_taken_for_github() {
    let pull = Mock::start(Kind::GITHUB).forge.pull(1).unwrap();
    let ci = [
        ("GITHUB_ACTIONS", "true"),
        ("FORGEJO_ACTIONS", "true"),
        ("FORGEJO_SERVER_URL", "https://forgejo.invalid"),
        ("GITHUB_REPOSITORY", "a/b"),
        ("GITHUB_TOKEN", "any"),
    ];
    let access = Forge::connect(Address::default(), &variables(&ci), None).unwrap().git_access(&pull);
    assert_eq!(access.url, "https://forgejo.invalid/a/b.git");
    assert!(access.header.is_some());
}
