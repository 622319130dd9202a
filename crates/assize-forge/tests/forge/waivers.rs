//! Tests which waivers in comments are valid.

use assize_forge::{Kind, RefusalReason, StatusState};
use serde_json::json;

use crate::mock::{KINDS, Mock};
use crate::{audit, publish, valid_waivers};

fn targets(mock: &Mock) -> Vec<String> {
    valid_waivers(&mock.forge).into_iter().map(|waiver| waiver.target).collect()
}

fn refusal_reasons(mock: &Mock) -> Vec<RefusalReason> {
    mock.forge
        .discussion(&mock.forge.pull(1).unwrap())
        .unwrap()
        .offered_waivers()
        .unwrap()
        .refused
        .iter()
        .map(|refused| refused.reason)
        .collect()
}

#[test]
fn only_a_plain_command_from_another_writer_counts() {
    let command = "/assize waive 00000000000000ab it is a fixture";
    for kind in KINDS {
        let mock = Mock::start(kind);
        mock.say("dev", command);
        mock.say("guest", command);
        for before in ["> ", "    ", "```\n", "````\n```\n", "<!--\n", "<!-- assize:summary -->\n"] {
            mock.say("lead", &format!("{before}{command}"));
        }
        mock.say("lead", "/assize waive 00000000000000ab");
        mock.say("lead", command);
        mock.stored().comments.last_mut().unwrap()["updated_at"] = "2001-01-01T00:00:00Z".into();
        mock.stored().edited_by = json!({"id": "gid://gitlab/User/8"});
        assert!(targets(&mock).is_empty());
        assert_eq!(
            refusal_reasons(&mock),
            [RefusalReason::Author, RefusalReason::NoAccess, RefusalReason::Malformed, RefusalReason::Edited]
        );
        mock.say("lead", &format!("```\r\nx\r\n```\r\n{command}\r\n"));
        assert_eq!(targets(&mock), ["00000000000000ab"]);
        assert_eq!(refusal_reasons(&mock), []);
    }
}

#[test]
fn whoever_wrote_or_pushed_a_commit_cannot_waive() {
    for kind in KINDS {
        for contributors in [["Lead", "dev"], ["dev", "lead"]] {
            let mock = Mock::start(kind);
            mock.stored().contributors = contributors;
            mock.say("lead", "/assize waive 00000000000000ab it is mine");
            assert_eq!(refusal_reasons(&mock), [RefusalReason::Contributor]);
        }
    }
}

#[test]
fn a_reason_is_waived_for_one_head() {
    for kind in KINDS {
        let mock = Mock::start(kind);
        let review = |head: &str| {
            mock.stored().head = head.repeat(40);
            mock.forge.set_status(&mock.forge.pull(1).unwrap(), StatusState::Pending, "").unwrap();
            let waived = targets(&mock).len();
            crate::publish_text(&mock.forge, &audit(&[]), &format!("{waived} waived")).unwrap();
            waived
        };
        publish(&mock.forge, &audit(&[]));
        assert_eq!((review("1"), review("2")), (0, 0));
        mock.say("lead", "/assize waive timeout the provider is down");
        assert_eq!((review("2"), review("2")), (1, 1));
        let other_base = json!({"target_branch": "other", "base": {"ref": "other", "sha": "b".repeat(40)}});
        mock.stored().pull_overrides[0] = other_base.as_object().unwrap().clone();
        assert_eq!((review("2"), review("2")), (0, 0));
        assert_eq!((review("3"), review("1"), review("1")), (0, 0, 0));
        assert_eq!(refusal_reasons(&mock), [RefusalReason::Outdated]);
    }
}

#[test]
fn a_reply_on_the_diff_counts() {
    let mock = Mock::start(Kind::GITHUB);
    mock.say("lead", "/assize waive 00000000000000ab it is a fixture");
    let mut reply = mock.stored().comments.remove(0);
    reply["in_reply_to_id"] = 5.into();
    mock.stored().threads.push(reply);
    assert_eq!(targets(&mock), ["00000000000000ab"]);
    mock.stored().faults.push(("GET", "/permission", 403, "Must have push access".into()));
    assert_eq!(refusal_reasons(&mock), [RefusalReason::UnknownAccess]);
}

#[test]
fn an_emoji_does_not_void_a_waiver_on_gitlab() {
    let mock = Mock::start(Kind::GITLAB);
    mock.say("lead", "/assize waive 00000000000000ab it is a fixture");
    mock.stored().comments[0]["updated_at"] = "2001-01-01T00:00:00Z".into();
    assert_eq!(targets(&mock), ["00000000000000ab"]);
    mock.stored().edited_by = json!({"id": "gid://gitlab/User/8"});
    assert_eq!(refusal_reasons(&mock), [RefusalReason::Edited]);
}
