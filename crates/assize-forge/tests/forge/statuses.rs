//! Tests the commit status, GitLab pipelines and merge queues.

use assize_forge::{Address, Forge, Kind, StatusState};
use serde_json::{Value, json};

use crate::mock::{KINDS, Mock, token};
use crate::{audit, publish, valid_waivers, variables};

fn last(mock: &Mock) -> Value {
    mock.stored().statuses.last().unwrap().clone()
}

#[test]
fn the_status_links_to_the_summary() {
    for (kind, page) in [(Kind::GITHUB, "pull/1#issuecomment-"), (Kind::GITLAB, "-/merge_requests/1#note_")] {
        let mock = Mock::start(kind);
        publish(&mock.forge, &audit(&[]));
        mock.forge.set_status(&mock.forge.pull(1).unwrap(), StatusState::Success, "Pass").unwrap();
        let id = mock.stored().comments[0]["id"].clone();
        assert_eq!(last(&mock)["target_url"], format!("{}/dev/shop/{page}{id}", mock.url));
    }
}

#[test]
fn a_success_waits_for_every_open_pull_on_the_commit() {
    for kind in KINDS {
        let mock = Mock::start(kind);
        let run = |number, state| {
            let pull = mock.forge.pull(number).unwrap();
            mock.forge.set_status(&pull, StatusState::Pending, "").unwrap();
            let blocker = mock.forge.set_status(&pull, state, "").unwrap();
            (blocker, last(&mock)["state"].as_str().unwrap()[..4].to_owned())
        };
        run(2, StatusState::Pending);
        assert_eq!(run(1, StatusState::Success), (Some(2), "pend".into()));
        run(2, StatusState::Failure);
        assert_eq!(run(1, StatusState::Success), (Some(2), "fail".into()));
        assert_eq!(run(2, StatusState::Success), (None, "succ".into()));
        for (name, value) in
            [("state", json!("closed")), (if kind == Kind::GITHUB { "head" } else { "sha" }, json!({}))]
        {
            mock.stored().pull_overrides[1].clear();
            run(2, StatusState::Error);
            mock.stored().pull_overrides[1].insert(name.into(), value);
            assert_eq!(run(1, StatusState::Success), (None, "succ".into()));
        }
    }
}

fn in_ci(mock: &Mock, kind: Kind, set: &[(&str, &str)]) -> Forge {
    let address = Address { kind: Some(kind), repo: Some("dev/shop".into()), remote_url: None };
    let token = token();
    let set = [set, &[("ASSIZE_FORGE_URL", &mock.url), ("ASSIZE_FORGE_TOKEN", &token)]].concat();
    Forge::connect(address, &variables(&set), None).unwrap()
}

#[test]
fn gitlab_gets_no_status_that_would_not_count() {
    let mock = Mock::start(Kind::GITLAB);
    let is_sent = |forge: &Forge, pull_overrides: Value| {
        mock.stored().pull_overrides[0] = pull_overrides.as_object().unwrap().clone();
        mock.stored().statuses.clear();
        forge.set_status(&forge.pull(1).unwrap(), StatusState::Failure, "").unwrap();
        mock.stored().statuses.len() == 1
    };
    let pipeline =
        |sha: &str| json!({"id": 9, "sha": sha.repeat(40), "project_id": 5, "ref": "refs/merge-requests/1/merge"});
    assert!(!is_sent(&in_ci(&mock, Kind::GITLAB, &[("CI_MERGE_REQUEST_IID", "1")]), json!({})));
    assert!(is_sent(&in_ci(&mock, Kind::GITLAB, &[("CI_MERGE_REQUEST_IID", "2")]), json!({})));
    assert!(!is_sent(&mock.forge, json!({"project_id": 5, "source_project_id": 6})));
    assert!(!is_sent(&mock.forge, json!({"project_id": 5, "head_pipeline": pipeline("e")})));
    assert!(is_sent(&mock.forge, json!({"project_id": 5, "source_project_id": 6, "head_pipeline": pipeline("a")})));
    assert_eq!(last(&mock)["pipeline_id"], 9);
}

#[test]
fn a_gitlab_pipeline_reviews_only_its_own_commit_and_needs_no_status_for_a_waiver() {
    let mock = Mock::start(Kind::GITLAB);
    let branch = |commit: &str| {
        let set = [("CI_OPEN_MERGE_REQUESTS", "dev/shop!1,dev/shop!2"), ("CI_COMMIT_SHA", &commit.repeat(40))];
        in_ci(&mock, Kind::GITLAB, &set)
    };
    assert!(branch("e").pull(1).unwrap_err().to_string().contains("another commit"));
    let forge = branch("a");
    let waived = || valid_waivers(&forge).len();
    mock.say("lead", "/assize waive timeout too early");
    publish(&forge, &audit(&[]));
    assert_eq!(waived(), 0);
    mock.say("lead", "/assize waive timeout the provider is down");
    assert_eq!(waived(), 1);
}

#[test]
fn a_merge_group_stands_for_its_pull() {
    let mock = Mock::start(Kind::GITHUB);
    let file = tempfile::NamedTempFile::new().unwrap();
    let head_ref = "refs/heads/gh-readonly-queue/fix/pr-9/pr-1-abc";
    let group = json!({"head_ref": head_ref, "base_sha": "1".repeat(40), "head_sha": "2".repeat(40)});
    std::fs::write(&file, json!({"merge_group": group}).to_string()).unwrap();
    let set = [("GITHUB_EVENT_PATH", file.path().to_str().unwrap())];
    assert_eq!(assize_forge::pull_in_ci(&variables(&set)), Some(1));
    let forge = in_ci(&mock, Kind::GITHUB, &set);
    let queued = forge.queued(&forge.pull(1).unwrap()).unwrap().unwrap();
    assert_eq!((queued.base, queued.head), ("1".repeat(40), "2".repeat(40)));
    assert!(forge.queued(&forge.pull(2).unwrap()).unwrap().is_none());
}
