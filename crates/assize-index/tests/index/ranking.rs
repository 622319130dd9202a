//! Tests of terms, chunks and the order of hits.

use assize_index::{IndexError, terms};

use crate::Project;

#[test]
fn identifiers_are_split_and_stemmed() {
    let of = |text| {
        let mut found = Vec::new();
        terms(text, |term| found.push(term.to_owned()));
        found.join(" ")
    };
    assert_eq!(of("parseHTTPRequests(URLs)"), "pars http request parsehttprequest url");
    assert_eq!(of("__parse_http_request"), of("ParseHttpRequest"));
    assert_eq!(of("Ação 检索"), "ação 检 索");
}

#[test]
fn a_definition_outranks_its_uses() {
    let project = Project::indexed(&[
        ("a.py", "load_plan(load_plan(1))\nload_plan(2)\n"),
        ("b.py", "def load_plan(number):\n    return open(number).read()\n"),
    ]);
    assert_eq!(project.paths("load_plan"), ["b.py", "a.py"]);
    assert_eq!(project.paths("how are plans loaded"), ["b.py", "a.py"]);
    assert!(project.paths("zebra").is_empty());
}

#[test]
fn names_count_and_tests_come_last_unless_asked_for() {
    let code = "def expire(session):\n    session.clear()\n";
    let project = Project::indexed(&[("a_test.py", code), ("b.py", code), ("c.py", code), ("session.py", code)]);
    assert_eq!(project.paths("expire session"), ["session.py", "b.py", "c.py", "a_test.py"]);
    assert_eq!(project.paths("expire tests")[0], "a_test.py");
}

#[test]
fn chunks_follow_definitions_however_the_file_was_saved() {
    let function = |name| format!("def {name}():\n{}\n", "    total = compute(total)\n".repeat(35));
    let clean = ["first", "second", "third"].map(function).concat();
    let saved = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let hits = Project::indexed(&[("a.py", &clean), ("b.py", &saved)]).search("second").hits;
    let spans: Vec<_> = hits.iter().map(|hit| (hit.start_line, hit.end_line, hit.score)).collect();
    assert_eq!(spans, [(38, 73, 1.0); 2]);
    assert!(hits[0].text.as_str().starts_with("def second():\n"));
}

#[test]
fn mmr_prefers_a_different_hit_to_a_copy() {
    let copy = "def retry_request(request):\n    return retry(request)\n";
    let project =
        Project::indexed(&[("a.py", copy), ("b.py", copy), ("c.py", "# Jitter before we retry a request.\n")]);
    let second = |lambda| project.try_search("main", "retry request", lambda).unwrap().hits.remove(1).path;
    assert_eq!([second(None), second(Some(1.0)), second(Some(0.3))], ["b.py", "b.py", "c.py"]);
    for (text, lambda) in [("retry", Some(1.5)), ("retry", Some(f64::NAN)), (" ? ", None)] {
        assert!(matches!(project.try_search("main", text, lambda), Err(IndexError::BadQuery(_))));
    }
}
