//! Tests a whole round of publishing and waiving against a real Gitea.

use assize_core::Finding;
use assize_forge::{Kind, RefusalReason, StatusState};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::real_gitea::Gitea;
use crate::{audit, connect, finding, publish, publish_text};

#[test]
#[ignore = "needs gitea"]
fn publishing_resolving_and_waiving_on_a_real_gitea() {
    let gitea = Gitea::start();
    let as_dev = |method, path: &str, body: Value| gitea.call("dev", method, path, body);
    let create = |path| json!({"operation": "create", "path": path, "content": STANDARD.encode("a\nb\nc\n")});
    as_dev(
        "POST",
        "repos/dev/shop/contents",
        json!({"new_branch": "x", "files": [create("app.py"), create("é b.py")]}),
    );
    as_dev("POST", "repos/dev/shop/pulls", json!({"title": "Halve", "head": "x", "base": "main"}));

    let forge = connect(Kind::GITEA, &gitea.url, gitea.token("bot"));
    let pull = forge.pull(1).unwrap();
    forge.set_status(&pull, StatusState::Pending, "Reviewing").unwrap();
    let found =
        audit(&[finding(1, (2, 3)), Finding { file: "é b.py".into(), ..finding(2, (1, 1)) }, finding(3, (9, 9))]);
    assert_eq!((publish(&forge, &found), publish(&forge, &found)), ((2, 0, 1), (0, 0, 1)));
    let reviews = "repos/dev/shop/pulls/1/reviews";
    assert_eq!(as_dev("GET", reviews, Value::Null).as_array().unwrap().len(), 1);
    // The review did not cover the second file.
    assert_eq!((publish(&forge, &audit(&[])), publish(&forge, &audit(&[]))), ((0, 1, 0), (0, 0, 0)));
    assert_eq!(publish(&forge, &found), (1, 0, 1));
    let comments = "repos/dev/shop/issues/1/comments";
    assert_eq!(as_dev("GET", comments, Value::Null).as_array().unwrap().len(), 1);

    as_dev("POST", comments, json!({"body": "/assize waive 0000000000000001 it is mine"}));
    gitea.call("lead", "POST", comments, json!({"body": "/assize waive timeout the provider is down"}));
    gitea.call("guest", "POST", comments, json!({"body": "/assize waive 0000000000000002 I only read"}));
    let reply = json!({"path": "app.py", "new_position": 3, "body": "/assize waive 0000000000000003 in the thread"});
    gitea.call("lead", "POST", reviews, json!({"event": "COMMENT", "comments": [reply]}));
    publish_text(&forge, &found, "Other").unwrap();
    let offers = forge.discussion(&pull).unwrap().offered_waivers().unwrap();
    let waivers: Vec<_> = offers.waivers.iter().map(|waiver| (waiver.target.as_str(), waiver.by.as_str())).collect();
    assert_eq!(waivers, [("timeout", "lead"), ("0000000000000003", "lead")]);
    assert_eq!(
        offers.refused.iter().map(|refused| refused.reason).collect::<Vec<_>>(),
        [RefusalReason::Author, RefusalReason::NoAccess]
    );

    // A second pull request with the same head and another base.
    as_dev("POST", "repos/dev/shop/branches", json!({"new_branch_name": "other"}));
    as_dev("POST", "repos/dev/shop/pulls", json!({"title": "Again", "head": "x", "base": "other"}));
    let combined = || as_dev("GET", &format!("repos/dev/shop/commits/{}/status", pull.head), Value::Null);
    forge.set_status(&pull, StatusState::Failure, "Blocked").unwrap();
    assert!(combined()["statuses"][0]["target_url"].as_str().unwrap().contains("/pulls/1#issuecomment-"));
    assert_eq!(forge.set_status(&forge.pull(2).unwrap(), StatusState::Success, "Pass").unwrap(), Some(1));
    assert_eq!(combined()["state"], "failure");
    forge.set_status(&pull, StatusState::Success, "Waived").unwrap();
    assert_eq!(combined()["state"], "success");
    assert!(forge.finished_checks(&pull).unwrap().is_empty());
}
