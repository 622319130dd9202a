//! Tests the state in the summary comment, and the answers to replies.

use assize_core::memory::{EarlierReview, Memory, RememberedFinding, Reply};
use assize_core::{Finding, Severity, sha256_hex};
use assize_forge::{Address, Answer, Forge, Kind, StateProblem, StatusState};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use miniz_oxide::inflate::decompress_to_vec;
use serde_json::{Value, json};

use crate::mock::{KINDS, Mock};
use crate::{audit, connect, finding, publish, publish_with, variables};

fn memory() -> Memory {
    let mut memory = Memory::default();
    memory.paths.insert("app.py".into(), Some("read".into()));
    memory.findings.push(RememberedFinding::new(finding(1, (2, 3)), Vec::new()));
    memory
}

fn store(forge: &Forge, memory: &Memory) {
    publish_with(forge, &audit(&[]), &"A long summary.\n".repeat(9000), Some(memory), &[]).unwrap();
}

fn earlier_review(forge: &Forge) -> (EarlierReview, Option<StateProblem>) {
    forge.discussion(&forge.pull(1).unwrap()).unwrap().earlier_review().unwrap()
}

fn summary(mock: &Mock) -> String {
    mock.stored().comments[0]["body"].as_str().unwrap().to_owned()
}

#[test]
fn the_state_is_kept_with_the_summary_until_another_replaces_it() {
    for kind in KINDS {
        let mock = Mock::start(kind);
        assert!(matches!(earlier_review(&mock.forge), (EarlierReview { memory: None, .. }, None)));
        store(&mock.forge, &memory());
        publish(&mock.forge, &audit(&[]));
        let saved_by_a_browser = summary(&mock).replace('\n', "\r\n");
        mock.stored().comments[0]["body"] = saved_by_a_browser.into();
        let (kept, problem) = earlier_review(&mock.forge);
        assert_eq!((kept.is_trusted, problem, kept.memory.unwrap().findings.len()), (true, None, 1));
    }
}

#[test]
fn the_state_that_0_1_2_left_is_trusted_and_whole() {
    let stored = include_str!("records/summary-0.1.2.md");
    let mock = Mock::start(Kind::GITHUB);
    store(&mock.forge, &memory());
    mock.stored().comments[0]["body"] = stored.into();
    let address = Address { kind: Some(Kind::GITHUB), repo: Some("dev/shop".into()), remote_url: None };
    let pairs = [
        ("ASSIZE_FORGE_URL", mock.url.as_str()),
        ("ASSIZE_FORGE_TOKEN", "any"),
        ("ASSIZE_STATE_KEY", "the-key-of-the-stored-state"),
    ];
    let (kept, problem) = earlier_review(&Forge::connect(address, &variables(&pairs), None).unwrap());
    assert_eq!((kept.is_trusted, problem), (true, None));

    let packed = stored.lines().nth(1).unwrap().split(' ').nth(2).unwrap();
    let written = decompress_to_vec(&STANDARD.decode(packed).unwrap()).unwrap();
    // That release did not hide this password.
    let written = String::from_utf8(written).unwrap().replace("hunter22", "[REDACTED]");
    let mut opened = json!(kept.memory.unwrap());
    for finding in opened["findings"].as_array_mut().unwrap() {
        finding["places"][0].as_object_mut().unwrap().remove("is_of_raw_text");
    }
    assert_eq!(opened, serde_json::from_str::<Value>(&written).unwrap());
}

#[test]
fn only_our_key_vouches_for_a_state() {
    let mock = Mock::start(Kind::GITHUB);
    let with_key = |token, key| {
        let address = Address { kind: Some(Kind::GITHUB), repo: Some("dev/shop".into()), remote_url: None };
        let pairs = [("ASSIZE_FORGE_URL", mock.url.as_str()), ("ASSIZE_FORGE_TOKEN", token), ("ASSIZE_STATE_KEY", key)];
        Forge::connect(address, &variables(&pairs), None)
    };
    store(&mock.forge, &memory());
    let (kept, problem) = earlier_review(&connect(Kind::GITHUB, &mock.url, "the-token-of-the-next-job"));
    assert_eq!((kept.is_trusted, problem, kept.memory.is_some()), (false, Some(StateProblem::Unsigned), true));

    store(&with_key("first", "one-key-for-all-jobs").unwrap(), &memory());
    assert!(earlier_review(&with_key("second", "one-key-for-all-jobs\n").unwrap()).0.is_trusted);
    assert!(with_key("second", "short").err().unwrap().to_string().contains("ASSIZE_STATE_KEY is too short"));

    let forge = with_key("third", "one-key-for-all-jobs").unwrap();
    let mut retargeted = forge.pull(1).unwrap();
    retargeted.base_ref = "the-authors-own".into();
    assert!(!forge.discussion(&retargeted).unwrap().earlier_review().unwrap().0.is_trusted);

    // A stranger's copy of the comment is not ours.
    let copy = summary(&mock);
    mock.stored().comments.clear();
    mock.say("guest", &copy);
    assert!(earlier_review(&mock.forge).0.memory.is_none());

    // That of an account with write access is used, and not trusted.
    mock.say("lead", &copy);
    let (kept, problem) = earlier_review(&mock.forge);
    assert_eq!((kept.is_trusted, problem), (false, Some(StateProblem::OtherAccount)));
    assert_eq!(kept.memory.unwrap().findings.len(), 1);
}

#[test]
fn a_status_shows_that_a_state_was_deleted_or_rolled_back() {
    for kind in KINDS {
        let mock = Mock::start(kind);
        let review = |mut memory: Memory, reviews| {
            let forge = connect(kind, &mock.url, &crate::mock::token());
            memory.spent.reviews = reviews;
            store(&forge, &memory);
            forge.set_status(&forge.pull(1).unwrap(), StatusState::Failure, "Blocked").unwrap();
        };
        let lost = || Vec::from_iter(earlier_review(&mock.forge).0.memory.unwrap().lost);
        review(Memory::default(), 1);
        let first = summary(&mock);
        review(memory(), 2);
        assert!(lost().is_empty());

        mock.stored().head = "e".repeat(40);
        mock.stored().comments[0]["body"] = first.into();
        assert_eq!(lost(), ["0000000000000001"]);
        mock.stored().comments.clear();
        assert_eq!(lost(), ["0000000000000001"]);
        assert_eq!(earlier_review(&mock.forge).0.memory.unwrap().spent.reviews, 2);
    }
}

#[test]
fn without_statuses_the_thread_of_a_blocking_finding_shows_the_loss() {
    let mock = Mock::start(Kind::GITLAB);
    let found = audit(&[Finding { blocking: true, ..finding(1, (2, 3)) }]);
    publish_with(&mock.forge, &found, "Summary", Some(&memory()), &[]).unwrap();
    assert!(earlier_review(&mock.forge).0.memory.unwrap().lost.is_empty());
    mock.stored().comments.clear();
    assert_eq!(Vec::from_iter(earlier_review(&mock.forge).0.memory.unwrap().lost), ["0000000000000001"]);
}

#[test]
fn a_run_that_is_stopped_between_its_writes_loses_nothing() {
    let mock = Mock::start(Kind::GITHUB);
    let found = audit(&[Finding { blocking: true, ..finding(1, (2, 3)) }]);
    mock.stored().faults.push(("PATCH", "/issues/comments", 403, "stopped".into()));
    assert!(publish_with(&mock.forge, &found, "Summary", Some(&memory()), &[]).is_err());
    let kept = earlier_review(&mock.forge).0.memory.unwrap();
    assert_eq!((mock.stored().threads.len(), kept.findings.len(), kept.lost.len()), (1, 1, 0));
}

#[test]
fn a_damaged_or_oversized_state_counts_as_lost() {
    let mock = Mock::start(Kind::GITHUB);
    store(&mock.forge, &memory());
    let whole = summary(&mock);
    for (start, expected) in
        [("!", StateProblem::Damaged), ("AAAA", StateProblem::Damaged), (&"A".repeat(50_000), StateProblem::Oversized)]
    {
        mock.stored().comments[0]["body"] = whole.replace("assize:state ", &format!("assize:state {start}")).into();
        let (kept, problem) = earlier_review(&mock.forge);
        assert_eq!((kept.memory.unwrap().lost, problem), (Memory::all_lost().lost, Some(expected)));
    }
}

#[test]
fn a_large_memory_gives_up_all_else_before_a_finding_that_blocks() {
    let mock = Mock::start(Kind::GITHUB);
    let mut memory = memory();
    let many = |severity| {
        let random = move |id: u64| Finding { severity, rule: sha256_hex(id.to_string()), ..finding(id, (1, 1)) };
        (2..2000).map(move |id| RememberedFinding::new(random(id), Vec::new()))
    };
    memory.findings.extend(many(Severity::Info));
    store(&mock.forge, &memory);
    let kept = earlier_review(&mock.forge).0.memory.unwrap();
    assert_eq!((kept.findings.len(), &kept.paths["app.py"]), (1, &None));
    assert!(summary(&mock).len() < 65_536);

    memory.findings.extend(many(Severity::Error));
    store(&mock.forge, &memory);
    let kept = earlier_review(&mock.forge).0.memory.unwrap();
    assert_eq!(kept.findings[0].finding.fingerprint, memory.findings[0].finding.fingerprint);
    assert!(kept.findings.len() > 100 && kept.paths.is_empty() && !kept.lost.is_empty());
}

#[test]
fn a_reply_is_passed_on_until_it_is_answered_and_its_repeats_never() {
    for kind in KINDS {
        let mock = Mock::start(kind);
        let found = audit(&[finding(1, (2, 3))]);
        let answer = |replies: Vec<String>| {
            let answers = [Answer::new("0000000000000001", replies, "It stands.".into())];
            for _ in 0..2 {
                publish_with(&mock.forge, &found, "Summary", None, &answers).unwrap();
            }
            mock.stored().threads.iter().filter(|note| note["body"].as_str().unwrap().ends_with("It stands.")).count()
        };
        let texts =
            || earlier_review(&mock.forge).0.replies.iter().map(|reply| reply.text.to_string()).collect::<Vec<_>>();
        publish(&mock.forge, &found);
        for text in ["It is guarded.", "👍", "/assize waive 0000000000000001 mine", "it is  GUARDED!"] {
            mock.reply("dev", text);
        }
        assert_eq!(texts(), ["It is guarded."]);
        assert_eq!(answer(earlier_review(&mock.forge).0.replies.iter().map(Reply::id).collect()), 1);
        mock.reply("dev", "It is guarded");
        mock.reply("guest", "Look at the caller.");
        assert_eq!(texts(), ["Look at the caller."]);
        assert_eq!(answer(Vec::new()), 1);
    }
}
