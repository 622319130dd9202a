use assize_core::memory::{EarlierReview, Memory, RememberedFinding, Reply};
use assize_core::{Finding, Severity, sha256_hex};
use assize_forge::{Address, Answer, Doubt, FollowUp, Forge, Kind};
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

fn keep(forge: &Forge, memory: &Memory) {
    let follow_up = FollowUp { memory: Some(memory), ..FollowUp::default() };
    publish_with(forge, &audit(&[]), &"A long summary.\n".repeat(9000), &follow_up).unwrap();
}

fn since(forge: &Forge) -> (EarlierReview, Option<Doubt>) {
    forge.discussion(&forge.pull(1).unwrap()).unwrap().since().unwrap()
}

fn summary(mock: &Mock) -> String {
    mock.stored().comments[0]["body"].as_str().unwrap().to_owned()
}

#[test]
fn the_state_is_kept_with_the_summary_until_another_replaces_it() {
    for kind in KINDS {
        let mock = Mock::start(kind);
        assert!(matches!(since(&mock.forge), (EarlierReview { memory: None, .. }, None)));
        keep(&mock.forge, &memory());
        publish(&mock.forge, &audit(&[]));
        let saved_by_a_browser = summary(&mock).replace('\n', "\r\n");
        mock.stored().comments[0]["body"] = saved_by_a_browser.into();
        let (kept, doubt) = since(&mock.forge);
        assert_eq!((kept.is_trusted, doubt, kept.memory.unwrap().findings.len()), (true, None, 1));
    }
}

#[test]
fn the_state_that_0_1_2_left_is_trusted_and_whole() {
    let stored = include_str!("records/summary-0.1.2.md");
    let mock = Mock::start(Kind::GitHub);
    keep(&mock.forge, &memory());
    mock.stored().comments[0]["body"] = stored.into();
    let address = Address { kind: Some(Kind::GitHub), repo: Some("dev/shop".into()), remote_url: None };
    let pairs = [
        ("ASSIZE_FORGE_URL", mock.url.as_str()),
        ("ASSIZE_FORGE_TOKEN", "any"),
        ("ASSIZE_STATE_KEY", "the-key-of-the-stored-state"),
    ];
    let (kept, doubt) = since(&Forge::connect(address, &variables(&pairs), None).unwrap());
    assert_eq!((kept.is_trusted, doubt), (true, None));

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
    let mock = Mock::start(Kind::GitHub);
    let with_key = |token, key| {
        let address = Address { kind: Some(Kind::GitHub), repo: Some("dev/shop".into()), remote_url: None };
        let pairs = [("ASSIZE_FORGE_URL", mock.url.as_str()), ("ASSIZE_FORGE_TOKEN", token), ("ASSIZE_STATE_KEY", key)];
        Forge::connect(address, &variables(&pairs), None)
    };
    keep(&mock.forge, &memory());
    let (kept, doubt) = since(&connect(Kind::GitHub, &mock.url, "the-token-of-the-next-job"));
    assert_eq!((kept.is_trusted, doubt, kept.memory.is_some()), (false, Some(Doubt::Unsigned), true));

    keep(&with_key("first", "one-key-for-all-jobs").unwrap(), &memory());
    assert!(since(&with_key("second", "one-key-for-all-jobs\n").unwrap()).0.is_trusted);
    assert!(with_key("second", "short").err().unwrap().to_string().contains("ASSIZE_STATE_KEY is too short"));

    let forge = with_key("third", "one-key-for-all-jobs").unwrap();
    let mut retargeted = forge.pull(1).unwrap();
    retargeted.base_ref = "the-authors-own".into();
    assert!(!forge.discussion(&retargeted).unwrap().since().unwrap().0.is_trusted);

    // A stranger's copy of the comment is not ours.
    let copy = summary(&mock);
    mock.stored().comments.clear();
    mock.say("dev", &copy);
    assert!(since(&mock.forge).0.memory.is_none());
}

#[test]
fn a_damaged_or_oversized_state_is_set_aside() {
    let mock = Mock::start(Kind::GitHub);
    keep(&mock.forge, &memory());
    let whole = summary(&mock);
    for (start, expected) in [("!", Doubt::Damaged), ("AAAA", Doubt::Damaged), (&"A".repeat(50_000), Doubt::Oversized)]
    {
        mock.stored().comments[0]["body"] = whole.replace("assize:state ", &format!("assize:state {start}")).into();
        let (kept, doubt) = since(&mock.forge);
        assert_eq!((kept.memory.is_none(), doubt), (true, Some(expected)));
    }
}

#[test]
fn a_large_memory_gives_up_all_else_before_a_finding_that_blocks() {
    let (mock, mut memory) = (Mock::start(Kind::GitHub), memory());
    let many = |severity| {
        let random = move |id: u64| Finding { severity, rule: sha256_hex(id.to_string()), ..finding(id, (1, 1)) };
        (2..2000).map(move |id| RememberedFinding::new(random(id), Vec::new()))
    };
    memory.findings.extend(many(Severity::Info));
    keep(&mock.forge, &memory);
    let kept = since(&mock.forge).0.memory.unwrap();
    assert_eq!((kept.findings.len(), &kept.paths["app.py"]), (1, &None));
    assert!(summary(&mock).len() < 65_536);

    memory.findings.extend(many(Severity::Error));
    keep(&mock.forge, &memory);
    let kept = since(&mock.forge).0.memory.unwrap();
    assert_eq!(kept.findings[0].finding.fingerprint, memory.findings[0].finding.fingerprint);
    assert!(kept.findings.len() > 100 && kept.paths.is_empty());
}

#[test]
fn a_reply_is_passed_on_until_it_is_answered_and_its_repeats_never() {
    for kind in KINDS {
        let (mock, found) = (Mock::start(kind), audit(&[finding(1, (2, 3))]));
        let answer = |replies: Vec<String>| {
            let mut follow_up = FollowUp::default();
            follow_up.answers.push(Answer::new("0000000000000001", replies, "It stands.".into()));
            (0..2).for_each(|_| _ = publish_with(&mock.forge, &found, "Summary", &follow_up).unwrap());
            mock.stored().threads.iter().filter(|note| note["body"].as_str().unwrap().ends_with("It stands.")).count()
        };
        let texts = || since(&mock.forge).0.replies.iter().map(|reply| reply.text.to_string()).collect::<Vec<_>>();
        publish(&mock.forge, &found);
        for text in ["It is guarded.", "👍", "/assize waive 0000000000000001 mine", "it is  GUARDED!"] {
            mock.reply("dev", text);
        }
        assert_eq!(texts(), ["It is guarded."]);
        assert_eq!(answer(since(&mock.forge).0.replies.iter().map(Reply::id).collect()), 1);
        mock.reply("dev", "It is guarded");
        mock.reply("guest", "Look at the caller.");
        assert_eq!(texts(), ["Look at the caller."]);
        assert_eq!(answer(Vec::new()), 1);
    }
}
