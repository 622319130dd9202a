//! Tests the inline comments and the summary.

use assize_core::finding::{Side, Status};
use assize_core::{Finding, Origin, Reason, Redacted, Severity};
use assize_forge::{Kind, StatusState};
use serde_json::json;

use crate::mock::{KINDS, Mock};
use crate::{audit, finding, publish, publish_text};

#[test]
fn a_finding_is_said_once_then_resolved_then_reopened() {
    for kind in KINDS {
        let mock = Mock::start(kind);
        mock.stored().is_actions = kind == Kind::GITHUB;
        let found = audit(&[finding(1, (2, 3)), finding(2, (5, 5)), finding(3, (7, 7))]);
        assert_eq!(publish(&mock.forge, &found), (3, 0, 0));
        assert_eq!(
            (publish(&mock.forge, &found), mock.writes()),
            ((0, 0, 0), if kind == Kind::GITHUB { 2 } else { 4 })
        );

        let mut inconclusive = audit(&[]);
        inconclusive.gate.reasons.push(Reason::Timeout);
        assert_eq!(publish(&mock.forge, &inconclusive), (0, 0, 0));
        assert_eq!(publish(&mock.forge, &audit(&[])), (0, 3, 0));
        assert!(mock.thread(2).ends_with("Resolved.\n\n> Divides by zero"));
        assert_eq!(mock.stored().threads[2]["resolved"] == true, kind == Kind::GITLAB);

        assert_eq!(publish(&mock.forge, &found), (3, 0, 0));
        assert!(!mock.thread(2).contains("Resolved."));
        let stored = mock.stored();
        assert_eq!((stored.threads.len(), stored.comments.len()), (3, 1));
    }
}

#[test]
fn a_model_finding_takes_over_the_comment_on_its_lines() {
    for kind in KINDS {
        let mock = Mock::start(kind);
        publish(&mock.forge, &audit(&[finding(1, (2, 3))]));
        assert_eq!(publish(&mock.forge, &audit(&[finding(2, (3, 4))])), (0, 0, 0));
        let scanned = Finding { origin: Origin::Sast, ..finding(3, (3, 3)) };
        assert_eq!(publish(&mock.forge, &audit(&[scanned])), (1, 1, 0));
    }
}

#[test]
fn what_cannot_go_inline_goes_to_the_summary() {
    for (kind, status) in [(Kind::GITHUB, 422), (Kind::GITLAB, 400)] {
        let mock = Mock::start(kind);
        mock.stored().faults.push(("POST", "/1/", status, "not in the diff".into()));
        let unverified = Finding { status: Status::Unverified, ..finding(3, (4, 4)) };
        let council = Finding { origin: Origin::Council, ..finding(4, (5, 5)) };
        let remark = Finding { severity: Severity::Info, blocking: false, ..finding(5, (6, 6)) };
        let found = audit(&[finding(1, (2, 2)), finding(2, (90, 90)), unverified, council, remark]);
        assert_eq!(publish(&mock.forge, &found), (0, 0, 5));
        let many: Vec<_> = (2..32).map(|line| finding(line.into(), (line, line))).collect();
        assert_eq!(publish(&mock.forge, &audit(&many)), (25, 0, 5));
    }
}

#[test]
fn gitlab_positions_name_the_versions_that_have_the_line() {
    let mock = Mock::start(Kind::GITLAB);
    let removed = Finding { side: Side::Old, ..finding(3, (2, 2)) };
    publish(&mock.forge, &audit(&[finding(1, (2, 2)), finding(2, (41, 41)), removed]));
    let stored = mock.stored();
    let lines = stored.threads.iter().map(|note| json!([note["position"]["old_line"], note["position"]["new_line"]]));
    assert_eq!(json!(lines.collect::<Vec<_>>()), json!([[null, 2], [3, 41], [2, null]]));
}

#[test]
fn only_an_exact_and_inert_fix_is_a_suggestion() {
    let posted = |kind, lines, fix: &str| {
        let mock = Mock::start(kind);
        publish(&mock.forge, &audit(&[Finding { fix: Some(Redacted::new(fix)), ..finding(1, lines) }]));
        mock.thread(0)
    };
    assert!(posted(Kind::GITHUB, (2, 3), "x = 1").ends_with("```suggestion\nx = 1\n```\n"));
    assert!(posted(Kind::GITLAB, (2, 3), "x = 1\n").ends_with("```suggestion:-1+0\nx = 1\n```\n"));
    assert!(!posted(Kind::GITHUB, (40, 50), "x = 1").contains("suggestion"));
    for fix in ["```\nx", "/merge", "<!-- assize:summary -->", "key = '[REDACTED]'"] {
        let body = posted(Kind::GITLAB, (2, 2), fix);
        assert!(!body.contains("suggestion") && !body.contains("\n/") && !body.contains("assize:summary"), "{body}");
    }
}

#[test]
fn the_summary_is_our_own_and_fits() {
    let mock = Mock::start(Kind::GITHUB);
    mock.say("dev", "<!-- assize:summary -->\nmine");
    mock.say("bot", "quoting\n<!-- assize:summary -->");
    publish(&mock.forge, &audit(&[]));
    publish_text(&mock.forge, &audit(&[]), &format!("````\n{}````", "é ```\n".repeat(20_000))).unwrap();
    let stored = mock.stored();
    let body = stored.comments[2]["body"].as_str().unwrap();
    assert!(stored.comments.len() == 3 && body.len() < 65_536 && body.ends_with("\n````\n\n…"));
}

#[test]
fn a_run_for_an_old_head_writes_nothing() {
    for kind in KINDS {
        let mock = Mock::start(kind);
        mock.stored().moves_head = true;
        assert!(publish_text(&mock.forge, &audit(&[finding(1, (2, 2))]), "").unwrap().head_moved);
        assert_eq!(mock.writes(), 0);
    }
}

#[test]
fn the_base_is_the_tip_and_our_status_is_no_check() {
    for kind in KINDS {
        let mock = Mock::start(kind);
        let pull = mock.forge.pull(1).unwrap();
        assert_eq!(pull.base, "c".repeat(40));
        mock.forge.set_status(&pull, StatusState::Success, &"é".repeat(200)).unwrap();
        assert!(mock.stored().statuses[0]["description"].as_str().unwrap().chars().count() <= 140);
        let lint =
            json!({"sha": pull.head, "name": "lint", "context": "lint", "state": "success", "status": "success"});
        mock.stored().statuses.push(lint);
        assert_eq!(mock.forge.finished_checks(&pull).unwrap(), ["lint: success"]);
    }
}

#[test]
fn a_review_that_is_refused_is_posted_comment_by_comment() {
    let mock = Mock::start(Kind::GITHUB);
    mock.stored().faults.extend([(); 2].map(|()| ("POST", "/reviews", 422, "not in the diff".into())));
    assert_eq!(publish(&mock.forge, &audit(&[finding(1, (2, 2)), finding(2, (3, 3)), finding(3, (4, 4))])), (2, 0, 1));
}

#[test]
fn a_change_that_is_too_large_to_list_still_gets_its_summary() {
    let mock = Mock::start(Kind::GITHUB);
    publish(&mock.forge, &audit(&[finding(1, (2, 2))]));
    mock.stored().faults.push(("GET", "/files", 422, "Sorry, this diff is taking too long to generate.".into()));
    assert_eq!(publish(&mock.forge, &audit(&[finding(1, (2, 2)), finding(2, (9, 9))])), (0, 0, 1));
    assert!(mock.stored().comments[0]["body"].as_str().unwrap().ends_with("1 more"));
}

#[test]
fn a_thread_says_how_its_finding_stands_now() {
    for kind in KINDS {
        let mock = Mock::start(kind);
        let show = |status, standing: &str| {
            let message = Redacted::new(&format!("Divides\n\n<sub>{standing}</sub>"));
            let counts = publish(&mock.forge, &audit(&[Finding { status, message, ..finding(1, (2, 2)) }]));
            assert!(mock.thread(0).ends_with(&format!("<sub>{standing}</sub>")), "{}", mock.thread(0));
            counts
        };
        assert_eq!(show(Status::Standing, "blocking"), (1, 0, 0));
        assert_eq!((show(Status::Waived, "waived"), show(Status::Waived, "waived")), ((0, 1, 1), (0, 0, 1)));
        assert_eq!(mock.stored().threads[0]["resolved"] == true, kind == Kind::GITLAB);
        assert_eq!((show(Status::Standing, "advice"), show(Status::Standing, "blocking")), ((1, 0, 0), (0, 0, 0)));
        publish(&mock.forge, &audit(&[]));
        assert!(mock.thread(0).ends_with("Resolved.\n\n> Divides"));
    }
}
